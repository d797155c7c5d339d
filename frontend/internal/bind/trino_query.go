package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// trinoHeading returns the name of the entry at a position that has no alias:
// a column's or a field's as typed, or else _col0, _col1 and so on.
func trinoHeading(n *pg.Node, position int) string {
	if ref := n.GetColumnRef(); ref != nil {
		return nameOf(ref).name
	}
	if e := n.GetAIndirection(); e.GetArg().GetColumnRef() != nil && e.Indirection[0].GetString_() != nil {
		return lastWord(e.Indirection)
	}
	return fmt.Sprint("_col", position)
}

// rowStar returns an entry for each field in r.*, or none if r is not a column of a row type.
func (b *binder) rowStar(fields []field, ref *pg.ColumnRef) []*item {
	path := ref.Fields[:len(ref.Fields)-1]
	for end := len(path); end > 0; end-- {
		f, _ := b.find(fields, nameIn(path[:end]))
		if f == nil {
			continue
		}
		row, err := fieldsOf(b.read(f.source), path[end:])
		if err != nil || row.Type.Kind != catalog.Row {
			continue
		}
		var items []*item
		for i, member := range row.Type.Fields() {
			position := &pg.Node{Node: &pg.Node_AIndices{AIndices: &pg.A_Indices{Uidx: pg.MakeAConstIntNode(int64(i+1), ref.Location)}}}
			value := &pg.A_Indirection{Arg: pg.MakeColumnRefNode(path, ref.Location), Indirection: []*pg.Node{position}}
			if member.Name == "" {
				member.Name = fmt.Sprint("_col", i)
			}
			items = append(items, &item{name: member.Name, node: &pg.Node{Node: &pg.Node_AIndirection{AIndirection: value}}, key: -1})
		}
		return items
	}
	return nil
}

// trinoOutput returns the entry of the select list that a name means, or nil.
// Only ORDER BY sees them, outside aggregates, and there they hide the columns of FROM.
func (sc *scope) trinoOutput(c columnName) *item {
	if sc.clause != "ORDER BY" || sc.item != nil || c.table != "" {
		return nil
	}
	at := slices.IndexFunc(sc.block.items, func(it *item) bool { return it.star == nil && sameName(it.name, c.name) })
	if at < 0 {
		return nil
	}
	return sc.block.items[at]
}

// outputField returns the field that a dotted name means in a row of the select list, or nil.
func (b *binder) outputField(sc *scope, parts []*pg.Node) *plan.Scalar {
	if !b.inTrino() || len(parts) == 1 {
		return nil
	}
	if it := sc.trinoOutput(nameIn(parts[:1])); it != nil {
		if row, err := b.aliased(sc, it); err == nil {
			return rowField(row, parts[1:])
		}
	}
	return nil
}

// joinColumnsFirst puts the columns of USING before the others, in its order.
func joinColumnsFirst(fields []field, names []string) {
	rank := func(f field) int {
		if at := slices.IndexFunc(names, func(name string) bool { return sameName(f.name, name) }); at >= 0 && !f.hidden {
			return at
		}
		return len(names)
	}
	slices.SortStableFunc(fields, func(a, b field) int { return rank(a) - rank(b) })
}

// trinoRow returns the columns of a row of VALUES, in which a single value of a row type stands for its fields.
func trinoRow(values []*plan.Scalar) []*plan.Scalar {
	if len(values) != 1 || values[0].Type.Kind != catalog.Row {
		return values
	}
	if values[0].Func == function.TrinoPrefix+"$row" {
		return values[0].Args
	}
	fields := make([]*plan.Scalar, len(values[0].Type.Fields()))
	for i := range fields {
		fields[i] = plan.FieldOf(values[0], i)
	}
	return fields
}

// unifyBranches gives each column of a set operation the type that it has in Trino.
func unifyBranches(branches []lower.Branch, compared bool) error {
	for c := range branches[0].Values {
		column := make([]*plan.Scalar, len(branches))
		for i, branch := range branches {
			column[i] = branch.Values[c]
		}
		column, err := trino.UnifyInTurn(column)
		if err != nil {
			return fmt.Errorf("column %d of a set operation: %w", c+1, err)
		}
		for i, value := range column {
			if branches[i].Values[c] = value; compared {
				branches[i].Values[c] = trino.Key(value)
			}
		}
	}
	return nil
}

// grouped returns a value in the form in which those that the dialect takes for equal are alike.
func (b *binder) grouped(s *plan.Scalar) *plan.Scalar {
	if b.inTrino() {
		return trino.Key(s)
	}
	return s
}

// alikeColumns are the keys of a DISTINCT, some of which a stage computes.
type alikeColumns struct {
	stage lower.Stage
	keys  []props.ColID
}

// groupedColumns is grouped for the keys of a DISTINCT, or nil if it changes none.
func (b *binder) groupedColumns(keys []props.ColID) *alikeColumns {
	if !b.inTrino() {
		return nil
	}
	alike := &alikeColumns{keys: lower.Unique(keys)}
	for i, col := range alike.keys {
		if key := trino.Key(b.columns.Ref(col)); key.Col != col {
			alike.keys[i] = alike.stage.Compute(b.columns, "key", key)
		}
	}
	if alike.stage.Empty() {
		return nil
	}
	return alike
}

// firstOfEach keeps one row for each value of the keys, as it is.
func (a *alikeColumns) firstOfEach(columns *plan.Columns, n *plan.Node) *plan.Node {
	n, number := lower.RowNumber(columns, a.stage.Over(n), a.keys, nil)
	return lower.Filter(n, plan.Test(plan.Eq, columns.Ref(number), plan.Int(1)))
}

// trinoQuantified returns the test of IN or ANY between a value, or the members of a row, and a subquery's columns.
// A row's test is never NULL, and its NULL members match unless Trino makes a join of it.
func trinoQuantified(f plan.Func, left, right []*plan.Scalar, joined bool) (*plan.Scalar, error) {
	if len(left) > 1 && !joined {
		f = plan.NotDistinct
	}
	if len(left) != len(right) {
		return nil, fmt.Errorf("cannot compare %d values with %d", len(left), len(right))
	}
	terms := make([]*plan.Scalar, len(left))
	for i := range left {
		both, err := trino.Comparable(left[i], right[i])
		if err != nil {
			return nil, err
		}
		if terms[i] = plan.Test(f, both...); both[0].Type.Nested() {
			if terms[i], err = trino.Compare(f, both[0], both[1]); err != nil {
				return nil, err
			}
		}
	}
	if len(left) > 1 && joined {
		return plan.Test(plan.Coalesce, plan.AllOf(terms...), plan.Bool(false)), nil
	}
	return plan.AllOf(terms...), nil
}
