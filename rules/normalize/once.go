package normalize

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// The rewrites in this file apply where it matters only which rows an operator returns,
// and not how often, as below DISTINCT. They would hold in an EXISTS too, but its join is
// mostly reduced by the outer keys, and a second form of it is slow to plan.

// setRewrite returns what can stand for n as a set of rows with the columns need, or nil.
type setRewrite func(c *Context, n *plan.Node, need props.ColSet) *plan.Node

// forSets returns a rule that tries a rewrite on the nodes that may fit it.
func forSets(name string, fits func(*plan.Node) bool, rewrite setRewrite) Rule {
	return whole(name, func(c *Context, root *plan.Node) *plan.Node {
		if !contains(root, fits) || !contains(root, takesSet) {
			return root
		}
		changed := false
		p := pruner{Context: c, shared: map[props.SharedID]props.ColSet{}, onSet: func(n *plan.Node, need props.ColSet) *plan.Node {
			if fits(n) {
				if out := rewrite(c, n, need); out != nil {
					changed = true
					return out
				}
			}
			return n
		}}
		if out := p.exactly(root, root.Logical.Cols); changed {
			return out
		}
		return root
	})
}

// takesSet reports whether n is an aggregate to which repeats make no difference.
func takesSet(n *plan.Node) bool {
	a, ok := n.Op.(*plan.Aggregate)
	return ok && readsSet(a)
}

// hasResidual reports whether n is an inner join that tests more than its keys.
func hasResidual(n *plan.Node) bool {
	j, ok := n.Op.(*plan.Join)
	return ok && j.Kind == plan.Inner && len(j.Filter) > 0
}

// matchOnce makes a semi join of a join that returns nothing of one input:
//
//	DISTINCT a.x (a ⋈ b on k AND a.t < b.t)   =>   DISTINCT a.x (a ⋉ b on k AND a.t < b.t)
//
// That takes join orders away. Where there are only keys, an early aggregate does as well.
func matchOnce(c *Context, n *plan.Node, need props.ColSet) *plan.Node {
	op, j := n.Op.(*plan.Join), c.open(n)
	if j.canFail() || !keepsSets(op) {
		return nil
	}
	for side, in := range n.Inputs {
		if !need.Intersects(in.Logical.Cols) && !in.Logical.Unique(props.Cols(op.KeyCols(side)...)) {
			return join{kind: plan.Semi, left: n.Inputs[1-side], right: in, on: j.on}.node()
		}
	}
	return nil
}

// groupWindows aggregates the partitions of which only the keys and the totals are read:
//
//	DISTINCT k, f (Window partition by k order by t, f := first_value(x))   =>   DISTINCT k, f (Aggregate by k, f := first(x ORDER BY t))
func groupWindows(c *Context, n *plan.Node, need props.ColSet) *plan.Node {
	keys := props.Cols(n.Op.(*plan.Window).Partition...)
	groups, picks, ties := &plan.Aggregate{Keys: keys.List()}, 0, n.Logical.Volatile
	for ; is[*plan.Window](n); n = n.Inputs[0] {
		w := n.Op.(*plan.Window)
		for _, call := range those(w.Calls, func(call plan.WindowCall) bool { return need.Has(call.Col) }) {
			total, ok := ofPartition(w, call)
			if !ok || props.Cols(w.Partition...) != keys {
				return nil
			}
			if groups.Calls = append(groups.Calls, total); total.Function().Order == function.Follows {
				picks++
			}
		}
	}
	// The calls of a window agree on the order of rows that tie, and those of an aggregate need not.
	if keys.Empty() || ties && picks > 1 || !groups.Uses().SubsetOf(n.Logical.Cols) || !need.Intersect(n.Logical.Cols).SubsetOf(keys) ||
		!c.interchangeable(keys) {
		return nil
	}
	return plan.NewNode(groups, n)
}

// ofPartition returns the aggregate that a call of w is, if it has one value in each partition.
func ofPartition(w *plan.Window, c plan.WindowCall) (call plan.AggCall, ok bool) {
	fromStart, toEnd := w.Spans(&c)
	hasFirst := fromStart && (toEnd || c.Frame == nil || c.Frame.End.Side == plan.CurrentRow)
	call = totalOf(c)
	switch f := c.Function(); {
	case len(c.Order) > 0: // A quantile's own order means one thing in a window, and another in an aggregate.
	case f.Kind == function.Aggregate:
		ok = toEnd && !c.IgnoreNulls && (f.Order != function.Follows || !c.Distinct)
	case c.Declared != nil:
	case f.Bare() == "first_value" && c.IgnoreNulls:
		call.Func, ok = "any_value", toEnd
	case f.Bare() == "first_value":
		call.Func, ok = "first", true
	case f.Bare() == "last_value":
		call.Func, ok = "last", toEnd && !c.IgnoreNulls
	}
	if call.Function().Order == function.Follows {
		call.Order = w.Order
	}
	return call, ok && hasFirst && !call.Volatile()
}
