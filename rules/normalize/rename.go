package normalize

import (
	"cmp"
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// renaming gives some columns other ids.
type renaming map[props.ColID]props.ColID

func (r renaming) col(c props.ColID) props.ColID { return cmp.Or(r[c], c) }

func (r renaming) list(cols []props.ColID) []props.ColID { return each(cols, r.col) }

func (r renaming) set(cols props.ColSet) props.ColSet { return props.Cols(r.list(cols.List())...) }

func (r renaming) scalar(s *plan.Scalar) *plan.Scalar { return s.Rename(r.col) }

func (r renaming) order(order props.Ordering) props.Ordering {
	return each(order, func(k props.SortKey) props.SortKey {
		k.Col = r.col(k.Col)
		return k
	})
}

// fresh returns a renaming of cols to new ids.
func (c *Context) fresh(cols props.ColSet) renaming {
	r := renaming{}
	for col := range cols.All() {
		r[col] = c.Columns.Add(c.Columns.Get(col))
	}
	return r
}

// duplicate returns a copy of a plan that defines columns of its own.
func (c *Context) duplicate(n *plan.Node) (*plan.Node, renaming, error) {
	var cols props.ColSet
	for n := range n.All() {
		cols = cols.Union(n.Logical.Cols)
	}
	if c.Columns.Len()+cols.Len() > maxColumns {
		return nil, nil, fmt.Errorf("the subqueries need more than %d columns as joins", maxColumns)
	}
	r := c.fresh(cols)
	n, err := r.tree(n)
	return n, r, err
}

// maxColumns stops subqueries that each need a copy of all those before them.
const maxColumns = 100_000

// tree renames the columns throughout a plan.
func (r renaming) tree(n *plan.Node) (*plan.Node, error) {
	op, ok := r.operator(n.Op)
	if !ok {
		return nil, fmt.Errorf("a correlated subquery needs a copy of the operator %s, which cannot be made", n.Op.Name())
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		var err error
		if inputs[i], err = r.tree(in); err != nil {
			return nil, err
		}
	}
	return plan.NewNode(op, inputs...), nil
}

// operator renames the columns that op reads and defines, if it is built in.
func (r renaming) operator(op plan.Operator) (plan.Operator, bool) {
	switch op := mapScalars(op, r.scalar).(type) {
	case *plan.Filter:
		return op, true
	case *plan.Scan:
		s := *op
		s.Cols = each(s.Cols, func(c plan.ScanCol) plan.ScanCol { return plan.ScanCol{Col: r.col(c.Col), Index: c.Index} })
		return &s, true
	case *plan.Values:
		return &plan.Values{Cols: r.list(op.Cols), Rows: op.Rows}, true
	case *plan.Project:
		items := each(op.Items, func(item plan.Item) plan.Item { return plan.Item{Col: r.col(item.Col), Expr: item.Expr} })
		return &plan.Project{Pass: r.set(op.Pass), Items: items}, true
	case *plan.Join:
		return r.join(*op), true
	case *plan.Apply:
		return &plan.Apply{Kind: op.Kind, Mark: r.col(op.Mark), Test: op.Test}, true
	case *plan.Aggregate:
		return &plan.Aggregate{Keys: r.list(op.Keys), Step: op.Step, Calls: each(op.Calls, func(call plan.AggCall) plan.AggCall {
			call.Col, call.Order = r.col(call.Col), r.order(call.Order)
			return call
		})}, true
	case *plan.Window:
		return &plan.Window{Partition: r.list(op.Partition), Order: r.order(op.Order), Calls: each(op.Calls, func(call plan.WindowCall) plan.WindowCall {
			call.Col = r.col(call.Col)
			return call
		})}, true
	case *plan.MarkDistinct:
		return &plan.MarkDistinct{Keys: r.list(op.Keys), Marker: r.col(op.Marker)}, true
	case *plan.Expand:
		keys := each(op.Keys, func(k plan.Mapping) plan.Mapping { return plan.Mapping{In: r.col(k.In), Out: r.col(k.Out)} })
		return &plan.Expand{Keys: keys, Sets: each(op.Sets, r.set), Pass: r.set(op.Pass), SetID: r.col(op.SetID), Present: r.col(op.Present)}, true
	case *plan.Limit:
		l := *op
		l.Order = r.order(l.Order)
		return &l, true
	case *plan.UnionAll:
		return &plan.UnionAll{Cols: r.list(op.Cols), From: each(op.From, r.list)}, true
	case *plan.Ref:
		ref := *op
		ref.Cols = each(ref.Cols, func(c plan.Mapping) plan.Mapping { return plan.Mapping{In: c.In, Out: r.col(c.Out)} })
		ref.Omit = r.set(ref.Omit)
		return &ref, true
	}
	return nil, false
}

func (r renaming) join(j plan.Join) *plan.Join {
	j.Mark, j.Omit = r.col(j.Mark), r.set(j.Omit)
	j.Keys = each(j.Keys, func(k plan.JoinKey) plan.JoinKey {
		return plan.JoinKey{Left: r.col(k.Left), Right: r.col(k.Right), NullSafe: k.NullSafe}
	})
	j.Merged = each(j.Merged, func(m plan.Merged) plan.Merged {
		return plan.Merged{Col: r.col(m.Col), Left: r.col(m.Left), Right: r.col(m.Right)}
	})
	return &j
}
