package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
)

// runningJoin returns an aggregate over a join by an inequality as one over a running
// subquery, or nil if it is not of that form:
//
//	Aggregate by a.g, sum(b.v) (a ⋈ b on b.t < a.t)
//	    =>   Aggregate by a.g, sum(s) (Filter n > 0 (Apply(a, Aggregate s := sum(b.v), n := count(*) (Filter b.t < a.t (b)))))
//
// window turns the Apply into a window, or returns it as it is.
func (c *Context) runningJoin(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || len(a.Calls) == 0 {
		return nil
	}
	in, keys := n.Inputs[0], &plan.Project{}
	if p, ok := in.Op.(*plan.Project); ok {
		in, keys = in.Inputs[0], p
	}
	if op, ok := in.Op.(*plan.Join); !ok || op.Kind != plan.Inner && op.Kind != plan.Left || len(op.Filter) == 0 {
		return nil
	}
	j := c.open(in)
	out := c.perRow(a, keys.Items, j, window)
	if out == nil && j.kind == plan.Inner {
		j.left, j.right = j.right, j.left
		out = c.perRow(a, keys.Items, j, window)
	}
	return out
}

// perRow is runningJoin for the right input of j. The keys of a may be among items.
func (c *Context) perRow(a *plan.Aggregate, items []plan.Item, j join, window func(*plan.Node) *plan.Node) *plan.Node {
	own, other := j.left.Logical.Cols, j.right.Logical.Cols
	for _, item := range items {
		if item.Expr.Volatile || !item.Expr.Cols().SubsetOf(own) {
			return nil
		}
		own = own.With(item.Col)
	}
	ofLeft := func(call plan.AggCall) bool { return ignoresRepeats(&call) && call.Uses().SubsetOf(own) }
	fits := func(call plan.AggCall) bool {
		return ofLeft(call) || !call.Distinct && restacks(&call) && call.Uses().SubsetOf(other) && (j.kind == plan.Inner || call.SkipsPadding())
	}
	if !own.HasAll(a.Keys) || len(those(a.Calls, fits)) < len(a.Calls) || slices.ContainsFunc(a.Calls, isUnsafe) || j.canFail() {
		return nil
	}
	lower, upper := &plan.Aggregate{}, &plan.Aggregate{Keys: a.Keys}
	var results []plan.Item
	for _, call := range a.Calls {
		if ofLeft(call) {
			upper.Calls = append(upper.Calls, call)
		} else {
			results = append(results, c.restack(call, lower, upper)...)
		}
	}
	if len(lower.Calls) == 0 {
		return nil
	}
	var matched []*plan.Scalar
	if j.kind == plan.Inner {
		matched = append(matched, c.anyRow(lower))
	}
	apply := plan.NewNode(&plan.Apply{Kind: plan.Inner}, j.left, plan.NewNode(lower, plan.NewNode(&plan.Filter{Conjuncts: j.on}, j.right)))
	rows := window(apply)
	if rows == apply {
		return nil
	}
	return extend(plan.NewNode(upper, extend(filter(rows, matched...), items...)), results...)
}

// isUnsafe reports whether it matters on which rows a call's arguments are computed.
func isUnsafe(call plan.AggCall) bool { return call.Volatile() || call.CanFail() }
