package normalize

import (
	"cmp"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// windowFirstRows is windowSubqueries for a subquery that takes the first of its rows, as in
// "the last price before each order":
//
//	Apply(a, TopN 1 by o (Filter b.t < a.t (b)))   =>   Apply(a, Aggregate first(b.x ORDER BY o) (Filter b.t < a.t (b)))
//
// A join that keeps the first match of each row is read as such a subquery.
func windowFirstRows(c *Context, root *plan.Node) *plan.Node {
	return c.windowed(root, func(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
		return cmp.Or(c.runningFirst(n, window), c.firstMatches(n, window))
	}, func(*running) bool { return true })
}

// firstMatches returns a filter on the number of a row's match as one over a window, or nil:
//
//	Filter r = 1 (Window r := row_number() by a.id, o (a ⋈ b on b.t < a.t))   =>   Apply(a, TopN 1 by o (Filter b.t < a.t (b)))
func (c *Context) firstMatches(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
	f, ok := n.Op.(*plan.Filter)
	if !ok {
		return nil
	}
	w, ok := n.Inputs[0].Op.(*plan.Window)
	if !ok || len(w.Calls) != 1 || w.Calls[0].Func != "row_number" {
		return nil
	}
	number, in := w.Calls[0].Col, n.Inputs[0].Inputs[0]
	keepsFirst := func(s *plan.Scalar) bool { return isFirst(s, number) }
	if op, ok := in.Op.(*plan.Join); !ok || op.Kind != plan.Inner && op.Kind != plan.Left || !slices.ContainsFunc(f.Conjuncts, keepsFirst) {
		return nil
	}
	j, partition := c.open(in), props.Cols(w.Partition...)
	if j.kind == plan.Inner && !partition.SubsetOf(j.left.Logical.Cols) {
		j.left, j.right = j.right, j.left
	}
	if !partition.SubsetOf(j.left.Logical.Cols) || !j.left.Logical.Unique(partition) {
		return nil
	}
	order := those(w.Order, func(k props.SortKey) bool { return j.right.Logical.Cols.Has(k.Col) })
	first := plan.NewNode(&plan.Limit{Count: 1, Order: order}, filter(j.right, j.on...))
	rows := c.runningFirst(plan.NewNode(&plan.Apply{Kind: j.kind}, j.left, first), window)
	if rows == nil {
		return nil
	}
	return over(n, extend(rows, plan.Item{Col: number, Expr: plan.Int(1)}))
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
	if !ok || limit.Count != 1 || limit.Offset != 0 || len(limit.Order) == 0 {
		return nil
	}
	var ties []*plan.Scalar
	if results.Len() > 1 && top.Logical.Volatile {
		// Where rows tie, two calls need not pick the same.
		read := top.Logical.Cols.Intersect(results.Union(p.Uses()))
		if read.Len() > mostTies || top.Inputs[0].Logical.Volatile {
			return nil
		}
		ties = c.tieBreakers(read, limit.Order)
	}
	first := &plan.Aggregate{}
	var items []plan.Item
	for col := range results.All() {
		value := p.Inline(c.Columns.Ref(col))
		if value.Type.Kind == catalog.Real {
			value = plan.Call(plan.Cast, catalog.Double.Type(), value)
		}
		call := c.bySettledKey(plan.AggCall{Col: c.Columns.New("first", value.Type), Func: "first", Args: []*plan.Scalar{value}, Order: limit.Order, Type: value.Type}, ties)
		if value = c.Columns.Ref(call.Col); value.Type != c.Columns.Get(col).Type {
			value = plan.Call(plan.Cast, c.Columns.Get(col).Type, value)
		}
		first.Calls, items = append(first.Calls, call), append(items, plan.Item{Col: col, Expr: value})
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

// mostTies bounds the columns that settle a tie, since the call for each repeats them all.
const mostTies = 32

// tieBreakers returns values that, after an order, tell apart any two rows that differ in cols.
// Values that are equal and differ, as 0.0 and -0.0 do, have different texts.
func (c *Context) tieBreakers(cols props.ColSet, order props.Ordering) (ties []*plan.Scalar) {
	for col := range cols.All() {
		if value := c.Columns.Ref(col); !plan.Interchangeable(value.Type) {
			ties = append(ties, plan.Call(plan.Cast, catalog.Varchar.Type(), value))
		} else if !order.Cols().Has(col) {
			ties = append(ties, value)
		}
	}
	return ties
}

// anyRow adds a count to a, and returns a test of whether a has read a row.
func (c *Context) anyRow(a *plan.Aggregate) *plan.Scalar {
	return plan.Test(plan.Gt, c.countInto(a, nil), plan.Int(0))
}

// countInto adds to a the count of its rows that pass a filter, which may be nil.
func (c *Context) countInto(a *plan.Aggregate, filter *plan.Scalar) *plan.Scalar {
	count := plan.AggCall{Col: c.Columns.New("matches", catalog.BigInt.Type()), Func: "count", Filter: filter, Type: catalog.BigInt.Type()}
	a.Calls = append(a.Calls, count)
	return c.Columns.Ref(count.Col)
}
