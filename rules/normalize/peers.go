package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// groupPeers runs windows over the totals of rows that tie in their order, where it matters
// only which rows result:
//
//	DISTINCT d, s (Window order by d, s := sum(x))   =>   DISTINCT d, s (Window order by d, s := sum(t) (Aggregate by d, t := sum(x)))
//
// The other columns that are needed become keys too. A frame still has all of a group or none.
func groupPeers(c *Context, n *plan.Node, need props.ColSet) *plan.Node {
	if groupWindows(c, n, need) != nil {
		return nil
	}
	var windows []plan.Window
	keys := need
	for ; is[*plan.Window](n); n = n.Inputs[0] {
		w := *n.Op.(*plan.Window)
		if w.Calls = those(w.Calls, func(call plan.WindowCall) bool { return keys.Has(call.Col) }); len(w.Calls) > 0 {
			windows, keys = append(windows, w), keys.Union(w.Order.Cols()).With(w.Partition...)
		}
	}
	keys = keys.Intersect(n.Logical.Cols)
	groups := &plan.Aggregate{Keys: keys.List()}
	if len(windows) == 0 || keys.Empty() || n.Logical.Unique(keys) || slices.ContainsFunc(windows, func(w plan.Window) bool { return !treatsPeersAlike(&w, n.Logical.Cols) }) ||
		!c.interchangeable(keys) {
		return nil
	}
	var results []plan.Item
	for i := range windows {
		results = append(results, c.overTotals(&windows[i], groups)...)
	}
	n = plan.NewNode(groups, n)
	for i := range slices.Backward(windows) {
		n = plan.NewNode(&windows[i], n)
	}
	return extend(n, results...)
}

// treatsPeersAlike reports whether w reads only cols, and each call needs no more than the
// totals of the rows that tie.
func treatsPeersAlike(w *plan.Window, cols props.ColSet) bool {
	return w.Uses().SubsetOf(cols) && !slices.ContainsFunc(w.Calls, func(call plan.WindowCall) bool {
		total := totalOf(call)
		merges := !call.Distinct && !call.IgnoreNulls && !total.Volatile() && restacks(&total) && total.Function().Order != function.Follows
		return !merges && call.Func != "dense_rank" || len(call.Order) > 0 || !hasWholePeers(w, &call)
	})
}

// hasWholePeers reports whether rows that tie have one frame, and are in a frame together.
func hasWholePeers(w *plan.Window, call *plan.WindowCall) bool {
	if fromFirst, toLast := w.Spans(call); call.Frame == nil || fromFirst && toLast {
		return true
	}
	f := call.Frame
	return f.Unit != plan.Rows && f.Exclude == "" && !slices.ContainsFunc([]*plan.Scalar{f.Start.Offset, f.End.Offset}, func(s *plan.Scalar) bool { return s != nil && !s.Constant() })
}

// totalOf returns the aggregate that a call computes on its frame.
func totalOf(c plan.WindowCall) plan.AggCall {
	return plan.AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Type: c.Type, Declared: c.Declared}
}

// overTotals has the calls of w merge totals, which it adds to groups. It returns what
// defines the columns that w then does not.
func (c *Context) overTotals(w *plan.Window, groups *plan.Aggregate) (results []plan.Item) {
	calls := w.Calls
	w.Calls = nil
	for _, call := range calls {
		if call.Func == "dense_rank" {
			w.Calls = append(w.Calls, call)
			continue
		}
		var merges plan.Aggregate
		results = append(results, c.restack(totalOf(call), groups, &merges)...)
		for _, merge := range merges.Calls {
			w.Calls = append(w.Calls, plan.WindowCall{Col: merge.Col, Func: merge.Func, Args: merge.Args, Frame: call.Frame, Type: merge.Type})
		}
	}
	return results
}
