package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// tallyValues lets an aggregate that needs all its values in one place, as a median does,
// be sent each value once with its count:
//
//	Aggregate by k, median(x), sum(y)
//	    =>   Aggregate by k, median(x), sum(s) FILTER (i = 1) (Unnest i of 1 to n (Aggregate by k, x, n := count(*), s := sum(y)))
//
// It pays where values repeat, as ages, scores and delays do.
func tallyValues(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(op.Calls, needsAllValues) || slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool {
		return call.Distinct || call.Volatile() || !restacks(&call) && !takesTallies(call)
	}) {
		return n
	}
	bigint := catalog.BigInt.Type()
	count := plan.AggCall{Col: c.Columns.New("rows", bigint), Func: "count", Type: bigint}
	repeat := plan.Item{Col: c.Columns.New("repeat", bigint), Expr: plan.Call("generate_series", catalog.ArrayOf(bigint), plan.Int(1), c.Columns.Ref(count.Col))}
	in, lower, upper := n.Inputs[0], &plan.Aggregate{Keys: op.Keys, Calls: []plan.AggCall{count}}, &plan.Aggregate{Keys: op.Keys}
	var results []plan.Item
	for _, call := range op.Calls {
		if !restacks(&call) {
			in = c.onColumns(&call, in)
			lower.Keys, upper.Calls = union(lower.Keys, call.Uses().List()), append(upper.Calls, call)
			continue
		}
		merged := len(upper.Calls)
		results = append(results, c.restack(call, lower, upper)...)
		for i := merged; i < len(upper.Calls); i++ {
			upper.Calls[i].Filter = plan.Test(plan.Eq, c.Columns.Ref(repeat.Col), plan.Int(1))
		}
	}
	return extend(plan.NewNode(upper, plan.NewNode(&plan.Unnest{Arrays: []plan.Item{repeat}}, plan.NewNode(lower, in))), results...)
}

func needsAllValues(call plan.AggCall) bool {
	return call.Declared == nil && call.Function().Steps.State == function.NoState
}

// takesTallies reports whether a call gives a result of its own from its rows in another order,
// with one of some equal values in place of each. Which zero a group has then depends on the order anyway.
func takesTallies(call plan.AggCall) bool {
	ordered := len(call.Order) > 0 || call.Function().Order == function.Follows && !needsAllValues(call)
	return call.Declared == nil && len(call.Args) > 0 && !ordered && !slices.ContainsFunc(call.Args, func(arg *plan.Scalar) bool {
		floating := arg.Type.Floating()
		return !arg.Constant() && !plan.Interchangeable(arg.Type) && !floating
	})
}
