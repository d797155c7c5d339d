package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// tallyValues lets an aggregate that needs all its values in one place, as a median does,
// be sent each value once with its count:
//
//	Aggregate by k, median(x), sum(y)
//	    =>   Aggregate by k, median(x), sum(s) FILTER (i = 1) (Unnest i of 1 to n (Aggregate by k, x, n := count(*), s := sum(y)))
//
// It pays where values repeat, as ages, scores and delays do, and where the calls skip most
// rows: those are sent as one, which is not repeated.
func tallyValues(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Aggregate)
	merges := func(call plan.AggCall) bool { return !call.Distinct && restacks(&call) }
	if !ok || !slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool { return needsAllValues(call) || isOrdered(call) && skipsRows(call) }) ||
		slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool { return call.Volatile() || !merges(call) && !c.takesTallies(call) }) {
		return n
	}
	bigint := catalog.BigInt.Type()
	count := plan.AggCall{Col: c.Columns.New("rows", bigint), Func: "count", Type: bigint}
	repeat := plan.Item{Col: c.Columns.New("repeat", bigint), Expr: plan.Call("generate_series", catalog.ArrayOf(bigint), plan.Int(1), c.Columns.Ref(count.Col))}
	in, lower, upper := n.Inputs[0], &plan.Aggregate{Keys: op.Keys, Calls: []plan.AggCall{count}}, &plan.Aggregate{Keys: op.Keys}
	tallied := slices.DeleteFunc(slices.Clone(op.Calls), merges)
	sparse := len(those(tallied, skipsRows)) == len(tallied)
	first := c.Columns.Ref(repeat.Col)
	if sparse {
		first = plan.Call(plan.Coalesce, bigint, first, plan.Int(1))
	}
	var results []plan.Item
	var read []*plan.Scalar
	for _, call := range op.Calls {
		if !merges(call) {
			// Several calls without an order mostly share their values, which blanks would make different keys.
			distinct, blanks := call.Distinct, skipsRows(call) && (isOrdered(call) || len(tallied) == 1)
			if in = c.onColumns(&call, in); blanks {
				in = c.blankSkipped(&call, in)
			}
			call.Distinct, read = distinct, append(read, readBy(call))
			lower.Keys, upper.Calls = union(lower.Keys, call.Uses().List()), append(upper.Calls, call)
			continue
		}
		merged := len(upper.Calls)
		results = append(results, c.restack(call, lower, upper)...)
		for i := merged; i < len(upper.Calls); i++ {
			upper.Calls[i].Filter = plan.Test(plan.Eq, first, plan.Int(1))
		}
	}
	if sparse {
		lower.Calls[0].Filter = plan.AnyOf(read...)
	}
	return extend(plan.NewNode(upper, plan.NewNode(&plan.Unnest{Arrays: []plan.Item{repeat}, Left: sparse}, plan.NewNode(lower, in))), results...)
}

func needsAllValues(call plan.AggCall) bool {
	return call.Declared == nil && call.Function().Steps.State == function.NoState
}

// skipsRows reports whether a call has a FILTER, or a CASE that does as much.
func skipsRows(call plan.AggCall) bool {
	if call.Filter != nil || len(call.Args) == 0 {
		return call.Filter != nil
	}
	arg := call.Args[0]
	return call.Function().SkipsNulls && arg.Func == plan.Case && arg.Args[len(arg.Args)-1].Null
}

// readBy returns a condition that is true in the rows that count for a call which skips some.
func readBy(call plan.AggCall) *plan.Scalar {
	if call.Filter != nil {
		return call.Filter
	}
	return notNull(call.Args[0])
}

// blankSkipped makes a call on columns read others, which it adds to in. They are NULL in the rows that it skips.
func (c *Context) blankSkipped(call *plan.AggCall, in *plan.Node) *plan.Node {
	read, names := readBy(*call), renaming{}
	for col := range call.Uses().Minus(read.Cols()).All() {
		value := c.Columns.Ref(col)
		in, names[col] = c.column(in, plan.Call(plan.Case, value.Type, read, value, plan.Null(value.Type)))
	}
	*call = (&plan.Aggregate{Calls: []plan.AggCall{*call}}).Rename(names.col).(*plan.Aggregate).Calls[0]
	return in
}

// takesTallies reports whether a call gives a result of its own from its rows in another order,
// with one of some equal values in place of each. Which zero a median has depends on the order anyway.
func (c *Context) takesTallies(call plan.AggCall) bool {
	// A run of one value is the worst input for the sketch of approx_top_k.
	if call.Declared != nil || len(call.Args) == 0 || call.Func == "approx_top_k" {
		return false
	}
	if isOrdered(call) {
		return !call.Distinct && !slices.ContainsFunc(call.Args, func(arg *plan.Scalar) bool { return !plan.Interchangeable(arg.Type) }) &&
			!slices.ContainsFunc(call.Order, func(k props.SortKey) bool { return !sortsPlainly(c.Columns.Get(k.Col).Type) })
	}
	return (call.Function().Order != function.Follows || needsAllValues(call)) &&
		!slices.ContainsFunc(call.Args, func(arg *plan.Scalar) bool { return !arg.Constant() && !sortsPlainly(arg.Type) })
}

// sortsPlainly reports whether the values of a type that are equal are just those that tie in a sort.
func sortsPlainly(t catalog.Type) bool { return plan.Interchangeable(t) || t.Floating() }
