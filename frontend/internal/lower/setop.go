package lower

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Table is a draft with an ordered list of distinct columns.
type Table struct {
	Node *plan.Node
	Cols []props.ColID
}

// Branch is an input of a set operation: a draft, and an expression over it for
// each column of the result.
type Branch struct {
	Node   *plan.Node
	Values []*plan.Scalar
}

// Align casts the branches of a set operation to the same types.
func Align(columns *plan.Columns, names []string, branches []Branch) ([]Table, error) {
	for _, b := range branches {
		if len(b.Values) != len(names) {
			return nil, fmt.Errorf("the branches of a set operation have %d and %d columns", len(names), len(b.Values))
		}
	}
	tables, stages := make([]Table, len(branches)), make([]Stage, len(branches))
	for c, name := range names {
		values := make([]*plan.Scalar, len(branches))
		for i, b := range branches {
			values[i] = b.Values[c]
		}
		values, _, err := typing.Unify(typing.Union, values...)
		if err != nil {
			return nil, fmt.Errorf("column %d of a set operation: %w", c+1, err)
		}
		for i, value := range values {
			col := value.Col
			if col == 0 || slices.Contains(tables[i].Cols, col) {
				col = stages[i].Compute(columns, name, value)
			}
			tables[i].Cols = append(tables[i].Cols, col)
		}
	}
	for i, b := range branches {
		tables[i].Node = stages[i].Over(b.Node)
	}
	return tables, nil
}

// UnionAll returns the rows of all the aligned tables.
//
// Where a column's type is unknown, the engine may convert the branches, whose
// equal values then hash and compare differently before the union and after it.
// A cast to the unknown type, which changes no value, keeps the planners from
// taking such a column's partitioning or aggregation into the branches.
func UnionAll(columns *plan.Columns, names []string, tables []Table) Table {
	union, stages := &plan.UnionAll{}, make([]Stage, len(tables))
	for _, t := range tables {
		union.From = append(union.From, slices.Clone(t.Cols))
	}
	var after Stage
	var cols []props.ColID
	for c, name := range names {
		untyped := func(s *Stage, col props.ColID) props.ColID {
			return s.Compute(columns, name, plan.Call(plan.Cast, catalog.Type{}, columns.Ref(col)))
		}
		typ := columns.Get(tables[0].Cols[c]).Type
		if slices.ContainsFunc(tables, func(t Table) bool { return columns.Get(t.Cols[c]).Type != typ }) {
			typ = catalog.Type{}
		}
		for i, from := range union.From {
			if columns.Get(from[c]).Type != typ {
				from[c] = untyped(&stages[i], from[c])
			}
		}
		col := columns.New(name, typ)
		if union.Cols = append(union.Cols, col); typ.Kind == catalog.Unknown {
			col = untyped(&after, col)
		}
		cols = append(cols, col)
	}
	inputs := make([]*plan.Node, len(tables))
	for i, t := range tables {
		inputs[i] = stages[i].Over(t.Node)
	}
	return Table{after.Over(Draft(union, inputs...)), cols}
}

// Distinct returns each row of t once.
func Distinct(t Table) Table { return Table{Draft(&plan.Aggregate{Keys: t.Cols}, t.Node), t.Cols} }

// Match returns INTERSECT (Semi) or EXCEPT (Anti) of two aligned tables. With
// all set, the copies of a row are numbered and matched one to one.
func Match(columns *plan.Columns, kind plan.JoinKind, all bool, left, right Table) Table {
	cols := left.Cols
	if all {
		left, right = numbered(columns, left), numbered(columns, right)
	} else {
		left = Distinct(left)
	}
	join := &plan.Join{Kind: kind}
	for i, c := range left.Cols {
		join.Filter = append(join.Filter, plan.Test(plan.NotDistinct, columns.Ref(c), columns.Ref(right.Cols[i])))
	}
	return Table{Draft(join, left.Node, right.Node), cols}
}

func numbered(columns *plan.Columns, t Table) Table {
	node, number := RowNumber(columns, t.Node, t.Cols, nil)
	return Table{node, append(slices.Clone(t.Cols), number)}
}

// RowNumber adds a column that numbers the rows of each partition.
func RowNumber(columns *plan.Columns, input *plan.Node, partition []props.ColID, order props.Ordering) (*plan.Node, props.ColID) {
	call := plan.WindowCall{Col: columns.New("row_number", catalog.BigInt.Type()), Func: "row_number", Type: catalog.BigInt.Type()}
	return Draft(&plan.Window{Partition: partition, Order: order, Calls: []plan.WindowCall{call}}, input), call.Col
}
