package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// windowFirstRows is windowSubqueries for a subquery that takes the first of its rows, as in
// "the last price before each order":
//
//	Apply(a, TopN 1 by o (Filter b.t < a.t (b)))   =>   Apply(a, Aggregate first(b.x ORDER BY o) (Filter b.t < a.t (b)))
func windowFirstRows(c *Context, root *plan.Node) *plan.Node {
	return c.windowed(root, c.runningFirst)
}

// runningFirst returns such an Apply as a window, or nil.
func (c *Context) runningFirst(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Apply)
	if !ok || a.Kind != plan.Left && a.Kind != plan.Inner || a.Guard != nil || fails(n.Inputs[1]) {
		return nil
	}
	results, top, p := n.Inputs[1].Logical.Cols, n.Inputs[1], &plan.Project{}
	if op, ok := top.Op.(*plan.Project); ok {
		top, p = top.Inputs[0], op
	}
	limit, ok := top.Op.(*plan.Limit)
	// Where rows tie, two calls need not pick the same.
	if !ok || limit.Count != 1 || limit.Offset != 0 || len(limit.Order) == 0 || results.Len() > 1 && top.Logical.Volatile {
		return nil
	}
	first := &plan.Aggregate{}
	var items []plan.Item
	for col := range results.All() {
		value := p.Inline(c.Columns.Ref(col))
		call := c.bySortKey(plan.AggCall{Col: c.Columns.New("first", value.Type), Func: "first", Args: []*plan.Scalar{value}, Order: limit.Order, Type: value.Type})
		first.Calls, items = append(first.Calls, call), append(items, plan.Item{Col: col, Expr: c.Columns.Ref(call.Col)})
	}
	if slices.ContainsFunc(first.Calls, isOrdered) || slices.ContainsFunc(first.Calls, isUnsafe) {
		return nil
	}
	var found []*plan.Scalar
	if a.Kind == plan.Inner {
		found = append(found, c.anyRow(first))
	}
	subquery := plan.NewNode(first, top.Inputs[0])
	if c.runningAt(plan.NewNode(&plan.Apply{Kind: plan.Inner}, n.Inputs[0], subquery)) == nil {
		return nil
	}
	// The subquery's own columns must not be in the way of the results that take their ids.
	subquery, names, err := c.duplicate(subquery)
	if err != nil {
		return nil
	}
	apply := plan.NewNode(&plan.Apply{Kind: plan.Inner}, n.Inputs[0], subquery)
	rows := window(apply)
	if rows == apply {
		return nil
	}
	for i := range items {
		items[i].Expr = names.scalar(items[i].Expr)
	}
	return project(filter(rows, each(found, names.scalar)...), n.Inputs[0].Logical.Cols, items)
}

// anyRow adds a count to a, and returns a test of whether a has read a row.
func (c *Context) anyRow(a *plan.Aggregate) *plan.Scalar {
	count := plan.AggCall{Col: c.Columns.New("matches", catalog.BigInt.Type()), Func: "count", Type: catalog.BigInt.Type()}
	a.Calls = append(a.Calls, count)
	return plan.Test(plan.Gt, c.Columns.Ref(count.Col), plan.Int(0))
}
