package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// absorbWindows drops the windows below an aggregate that groups by their partition, if it only
// picks their results, or a value of each partition's first row:
//
//	Aggregate by k, sum(y), max(CASE WHEN r = 1 THEN x END) (Window partition by k order by t, r := row_number())
//	    =>   Aggregate by k, sum(y), first(x ORDER BY t)
func absorbWindows(c *Context, n *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || a.Step != plan.Whole || len(a.Keys) == 0 {
		return n
	}
	p, in := belowProjection(n.Inputs[0])
	var windows []*plan.Window
	ties := in.Logical.Volatile
	for ; is[*plan.Window](in) && props.Cols(in.Op.(*plan.Window).Partition...) == a.GroupKeys(); in = in.Inputs[0] {
		windows = append(windows, in.Op.(*plan.Window))
	}
	if windows == nil || !keepsSets(p) || !c.interchangeable(a.GroupKeys()) {
		return n
	}
	out, picks := &plan.Aggregate{Keys: a.Keys, Calls: slices.Clone(a.Calls)}, 0
	for i := range out.Calls {
		call := &out.Calls[i]
		if call.Args, call.Filter = each(call.Args, p.Inline), p.Inline(call.Filter); call.Uses().SubsetOf(in.Logical.Cols) {
			continue
		}
		if *call, ok = picked(*call, windows); !ok {
			return n
		}
		if call.Function().Order == function.Follows {
			picks++
		}
	}
	// The calls of a window agree on the order of rows that tie, and those of an aggregate need not.
	if ties && picks > 1 || !out.Uses().SubsetOf(in.Logical.Cols) {
		return n
	}
	return plan.NewNode(out, in)
}

// picked returns a call that only selects a result of one of the windows as a call on their input.
func picked(call plan.AggCall, windows []*plan.Window) (_ plan.AggCall, ok bool) {
	if f := call.Function(); !f.Selects || !f.SkipsNulls || len(call.Args) != 1 || isOrdered(call) || call.Args[0].Type != call.Type {
		return call, false
	}
	value, condition := call.Args[0], counted(&call)
	if condition != nil && call.Filter == nil {
		value = value.Args[1]
	}
	for _, w := range windows {
		for _, own := range w.Calls {
			switch {
			case condition == nil && value.Col == own.Col:
				total, ok := ofPartition(w, own)
				total.Col = call.Col
				return total, ok
			case condition != nil && own.Func == "row_number" && isFirst(condition, own.Col):
				first := plan.AggCall{Col: call.Col, Func: "first", Args: []*plan.Scalar{value}, Order: w.Order, Type: call.Type}
				return first, value.Type == call.Type && !value.CanFail() && !value.Volatile
			}
		}
	}
	return call, false
}

// isFirst reports whether a condition says that a row's number is 1.
func isFirst(s *plan.Scalar, number props.ColID) bool {
	return (s.Func == plan.Eq || s.Func == plan.Le) && s.Args[0].Col == number && s.Args[1].Value == "1"
}
