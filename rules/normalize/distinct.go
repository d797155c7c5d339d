package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// splitDistinct removes DISTINCT from aggregate calls, so that they can be done
// in steps. If all are on the same values, two aggregations do it:
//
//	Aggregate by k, count(DISTINCT x), sum(y)   =>   Aggregate by k, count(x), sum(s) (Aggregate by k, x, s := sum(y))
//
// Otherwise, or if another call cannot be computed from its own results, the
// first row of each value is marked:
//
//	Aggregate by k, count(DISTINCT x)   =>   Aggregate by k, count(x) FILTER (m) (MarkDistinct m := first of k, x)
func splitDistinct(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool { return call.Distinct }) {
		return n
	}
	in, calls := n.Inputs[0], slices.Clone(op.Calls)
	// values[i] are the columns on which call i is distinct, and sets those that differ.
	values := make([]props.ColSet, len(calls))
	var sets []props.ColSet
	seen, arguments := map[props.ColSet]bool{}, map[props.ColSet]bool{}
	stackable := true
	for i := range calls {
		call := &calls[i]
		if !call.Distinct || ignoresRepeats(call) || hasNoRepeats(call, op.Keys, n.Inputs[0]) {
			call.Distinct = false
			stackable = stackable && restacks(call)
			continue
		}
		if in = c.onColumns(call, in); call.Distinct {
			return n
		}
		if values[i] = call.Uses(); !seen[values[i]] {
			sets = append(sets, values[i])
		}
		seen[values[i]], arguments[plan.ColsOf(call.Args)] = true, true
	}
	if len(arguments) == 1 && stackable {
		set := sets[0]
		for _, other := range sets[1:] {
			set = set.Intersect(other)
		}
		return c.stacked(op.Keys, set, calls, values, in)
	}
	markers := map[props.ColSet]*plan.Scalar{}
	for _, set := range sets {
		markers[set] = c.Columns.Ref(c.Columns.New("first", catalog.Boolean.Type()))
		in = plan.NewNode(&plan.MarkDistinct{Keys: union(op.Keys, set.List()), Marker: markers[set].Col}, in)
	}
	for i := range calls {
		calls[i].Filter = allOf(calls[i].Filter, markers[values[i]])
	}
	return plan.NewNode(&plan.Aggregate{Keys: op.Keys, Calls: calls}, in)
}

// hasNoRepeats reports whether no two rows of a group agree on the arguments of a call.
func hasNoRepeats(call *plan.AggCall, keys []props.ColID, in *plan.Node) bool {
	cols := props.Cols(keys...)
	for _, arg := range call.Args {
		if col := shownColumn(arg, len(call.Args) == 1 && call.Function().SkipsNulls); col != 0 {
			cols = cols.With(col)
		}
	}
	if e, ok := in.Op.(*plan.Expand); ok && cols.Has(e.SetID) {
		// A set has each row once, and no call counts those that are made up.
		return in.Inputs[0].Logical.Unique(cols.Intersect(e.Pass))
	}
	return in.Logical.Unique(cols)
}

// shownColumn returns the column that s is, or zero. If orNull is set, s may also be a CASE of that column and NULL.
func shownColumn(s *plan.Scalar, orNull bool) props.ColID {
	if orNull && s.Func == plan.Case && len(s.Args) == 3 && s.Args[1].Null != s.Args[2].Null {
		return max(shownColumn(s.Args[1], true), shownColumn(s.Args[2], true))
	}
	return s.Col
}

// onColumns makes a DISTINCT call read its arguments and filter from columns,
// which it adds to in. It clears Distinct.
func (c *Context) onColumns(call *plan.AggCall, in *plan.Node) *plan.Node {
	column := func(s *plan.Scalar) *plan.Scalar {
		var col props.ColID
		in, col = c.column(in, s)
		return c.Columns.Ref(col)
	}
	call.Args = slices.Clone(call.Args)
	for i, arg := range call.Args {
		// A later literal is a parameter, such as a separator.
		if i == 0 || !arg.Constant() {
			call.Args[i] = column(arg)
		}
	}
	if call.Filter != nil {
		call.Filter = column(call.Filter)
	}
	call.Distinct = len(call.Args) == 0
	return in
}

// restacks reports whether a call can be computed from its results on parts of a group.
func restacks(call *plan.AggCall) bool {
	if len(call.Order) > 0 || len(call.Args) > 1 || call.Type.Kind == catalog.Unknown {
		return picksBy(call) != ""
	}
	switch f := call.Function(); f.Steps.State {
	case function.Result:
		return f.OnEmpty != function.EmptyUnknown
	case function.SumAndCount:
		return average.Is(call)
	}
	return false
}

// picksBy returns min or max if a call is min_by(x, y), max_by(x, y) or their like, and else "".
func picksBy(call *plan.AggCall) plan.Func {
	greatest, ok := wantsGreatest[string(call.Func)]
	switch {
	case !ok || call.Function().Selects || call.Declared != nil || len(call.Args) != 2 || isOrdered(*call) || isUnsafe(*call) ||
		!keptByArgMin(call.Type) || !plan.Interchangeable(call.Args[1].Type):
		return ""
	case greatest:
		return "max"
	}
	return "min"
}

// stacked groups on the keys and the distinct values, and then on the keys.
func (c *Context) stacked(keys []props.ColID, set props.ColSet, calls []plan.AggCall, values []props.ColSet, in *plan.Node) *plan.Node {
	lower, upper := &plan.Aggregate{Keys: union(keys, set.List())}, &plan.Aggregate{Keys: keys}
	var results []plan.Item
	for i, call := range calls {
		if values[i].Empty() {
			results = append(results, c.restack(call, lower, upper)...)
			continue
		}
		// A value counts if any of its rows passes the call's own filter.
		if !call.Filter.Cols().SubsetOf(set) {
			passes := plan.AggCall{Col: c.Columns.New("passes", call.Filter.Type), Func: "bool_or", Args: []*plan.Scalar{call.Filter}, Type: call.Filter.Type}
			lower.Calls, call.Filter = append(lower.Calls, passes), c.Columns.Ref(passes.Col)
		}
		upper.Calls = append(upper.Calls, call)
	}
	return extend(plan.NewNode(upper, plan.NewNode(lower, in)), results...)
}

// restack adds to lower the calls on parts of a group, and to upper those that merge
// their results. It returns what defines the call's column, unless upper does.
func (c *Context) restack(call plan.AggCall, lower, upper *plan.Aggregate) []plan.Item {
	// twice computes f below as a value of type part, and then above by merge.
	twice := func(f, merge plan.Func, part catalog.Type, out props.ColID) *plan.Scalar {
		below, total := call, c.Columns.Ref(out)
		below.Col, below.Func, below.Type = c.Columns.New(string(f), part), f, part
		lower.Calls = append(lower.Calls, below)
		upper.Calls = append(upper.Calls, plan.AggCall{Col: out, Func: merge, Args: []*plan.Scalar{c.Columns.Ref(below.Col)}, Type: total.Type})
		return total
	}
	count := func(f plan.Func) *plan.Scalar {
		return twice(f, "sum", catalog.BigInt.Type(), c.Columns.New("count", catalog.HugeInt.Type()))
	}
	f := call.Function()
	switch extreme := picksBy(&call); {
	case extreme != "":
		// Each part's winner competes with the value by which it won. A row with a NULL wins nothing.
		twice(call.Func, call.Func, call.Type, call.Col)
		by, merge := call.Args[1], &upper.Calls[len(upper.Calls)-1]
		best := plan.AggCall{Col: c.Columns.New(string(extreme), by.Type), Func: extreme, Args: []*plan.Scalar{by}, Filter: allOf(call.Filter, notNull(call.Args[0])), Type: by.Type}
		lower.Calls, merge.Args = append(lower.Calls, best), append(merge.Args, c.Columns.Ref(best.Col))
		return nil
	case f.OnEmpty == function.EmptyZero:
		return []plan.Item{{Col: call.Col, Expr: plan.Call(plan.Cast, call.Type, c.orZero(count(call.Func).Col))}}
	case f.Steps.State == function.SumAndCount:
		t := average.SumType(call.Args[0].Type)
		sum := twice("sum", "sum", t, c.Columns.New("sum", t))
		return []plan.Item{{Col: call.Col, Expr: average.Of(sum, count("count"))}}
	}
	twice(call.Func, plan.Func(f.Steps.Merge), call.Type, call.Col)
	return nil
}
