package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// countFirsts counts the first row of each value, for a running count of distinct ones. That
// needs only totals of the earlier rows, so it can be divided among workers:
//
//	count(DISTINCT x) OVER (ORDER BY t)   =>   count(x) FILTER (r = 1) OVER (ORDER BY t), r := row_number() OVER (PARTITION BY x ORDER BY t)
func countFirsts(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Window)
	if !ok || len(op.Order) == 0 {
		return n
	}
	fits := func(call plan.WindowCall) bool {
		return countsValues(totalOf(call)) && len(call.Order) == 0 && fromFirstPeers(call.Frame)
	}
	if calls := len(those(op.Calls, fits)); calls == 0 || calls > maxSeparate {
		return n
	}
	in, w := n.Inputs[0], *op
	w.Calls = slices.Clone(op.Calls)
	for i, call := range w.Calls {
		if !fits(call) {
			continue
		}
		total := totalOf(call)
		in = c.onColumns(&total, in)
		bigint := catalog.BigInt.Type()
		number := plan.WindowCall{Col: c.Columns.New("row_number", bigint), Func: "row_number", Type: bigint}
		in = plan.NewNode(&plan.Window{Partition: union(op.Partition, total.Uses().List()), Order: op.Order, Calls: []plan.WindowCall{number}}, in)
		var first props.ColID
		in, first = c.column(in, allOf(total.Filter, plan.Test(plan.Eq, c.Columns.Ref(number.Col), plan.Int(1))))
		w.Calls[i].Args, w.Calls[i].Distinct, w.Calls[i].Filter = total.Args, false, c.Columns.Ref(first)
	}
	return plan.NewNode(&w, in)
}

// countsValues reports whether a call is count(DISTINCT x), and x may be computed for any row.
func countsValues(call plan.AggCall) bool {
	return call.Func == "count" && call.Distinct && call.Declared == nil && len(call.Args) == 1 && call.Args[0].Type.Kind != catalog.Unknown && !isUnsafe(call)
}

// fromFirstPeers reports whether a frame, which may be nil, has all the rows of its partition up to some place in the order.
func fromFirstPeers(f *plan.Frame) bool {
	return f == nil || f.Unit != plan.Rows && f.Start == plan.Bound{Side: plan.Preceding} && f.End != plan.Bound{Side: plan.Following} && f.Exclude == ""
}
