package normalize

import (
	"slices"

	"github.com/weir/weir/internal/average"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// shareTotals computes a total from the groups that the query makes of the same rows, which it keeps:
//
//	... Aggregate by k, count(*) (x) ... Aggregate count(*) (x) ...
//	    =>   With g = Aggregate by k, n := count(*) (x): ... g ... Aggregate sum(n) (g) ...
//
// The total may have some of the keys, and must have only counts, sums, minima and maxima that the groups have.
func shareTotals(c *Context, root *plan.Node) *plan.Node {
	const mostAggregates = 16
	if c.Settings.CTEMaterialization != "" || !is[*plan.Output](root) {
		return root
	}
	all := aggregatesIn(root, nil)
	if len(all) < 2 || len(all) > mostAggregates {
		return root
	}
	// The finest groups come first, so that each total is made from those that stay.
	slices.SortStableFunc(all, func(a, b *plan.Node) int { return len(b.Op.(*plan.Aggregate).Keys) - len(a.Op.(*plan.Aggregate).Keys) })
	derived := map[*plan.Node]*plan.Node{}
	for i, total := range all {
		for _, groups := range all[:i] {
			if derived[total] == nil && derived[groups] == nil {
				derived[total] = c.totalOf(total, groups)
			}
		}
	}
	var rewrite func(*plan.Node) *plan.Node
	rewrite = func(n *plan.Node) *plan.Node {
		if derived[n] != nil {
			return derived[n]
		}
		return mapInputs(n, rewrite)
	}
	if next := rewrite(root); next != root {
		return shareRepeats(c, next)
	}
	return root
}

// aggregatesIn appends the aggregates of n that could be shared.
func aggregatesIn(n *plan.Node, all []*plan.Node) []*plan.Node {
	if is[*plan.Aggregate](n) && !n.Logical.Volatile {
		all = append(all, n)
	}
	for _, in := range searched(n) {
		all = aggregatesIn(in, all)
	}
	return all
}

// totalOf returns an aggregate as one of a copy of a finer one, or nil.
func (c *Context) totalOf(total, groups *plan.Node) *plan.Node {
	keys, calls, ok := c.placesIn(total, groups)
	if !ok {
		return nil
	}
	copied, _, err := c.duplicate(groups)
	if err != nil {
		return nil
	}
	coarse, fine, merged := total.Op.(*plan.Aggregate), copied.Op.(*plan.Aggregate), &plan.Aggregate{}
	var items []plan.Item
	for i, at := range keys {
		merged.Keys = merged.GroupKeys().With(fine.Keys[at]).List()
		items = append(items, plan.Item{Col: coarse.Keys[i], Expr: c.Columns.Ref(fine.Keys[at])})
	}
	for i, at := range calls {
		merge, result := c.merging(&fine.Calls[at])
		merged.Calls, items = append(merged.Calls, merge), append(items, plan.Item{Col: coarse.Calls[i].Col, Expr: result})
	}
	return project(plan.NewNode(merged, copied), props.ColSet{}, items)
}

// placesIn returns where a finer aggregate of the same rows has each key and call of a total.
func (c *Context) placesIn(total, groups *plan.Node) (keys, calls []int, ok bool) {
	coarse, fine := total.Op.(*plan.Aggregate), groups.Op.(*plan.Aggregate)
	own, rows := belowProjection(total.Inputs[0])
	other, model := belowProjection(groups.Inputs[0])
	names := renaming{}
	if len(coarse.Keys) >= len(fine.Keys) || len(coarse.Calls) == 0 || !isCopy(rows, model, names) {
		return nil, nil, false
	}
	same := func(a, b *plan.Scalar) bool {
		if a == nil || b == nil {
			return a == b
		}
		a = own.Inline(a)
		return a.Cols().SubsetOf(rows.Logical.Cols) && names.scalar(a).Equal(other.Inline(b))
	}
	for _, key := range coarse.Keys {
		keys = append(keys, slices.IndexFunc(fine.Keys, func(k props.ColID) bool { return same(c.Columns.Ref(key), c.Columns.Ref(k)) }))
	}
	for _, call := range coarse.Calls {
		calls = append(calls, slices.IndexFunc(fine.Calls, func(f plan.AggCall) bool {
			return f.Func == call.Func && mergeOf(&call) != "" && mergeOf(&f) != "" && same(call.Filter, f.Filter) && slices.EqualFunc(call.Args, f.Args, same)
		}))
	}
	// The groups may be asked for less often than the total, so nothing else of theirs may fail.
	fails := func(col props.ColID) bool { return other.Inline(c.Columns.Ref(col)).CanFail() }
	for i, call := range fine.Calls {
		if !slices.Contains(calls, i) && (isUnsafe(call) || mayOverflow(call) || slices.ContainsFunc(call.Uses().List(), fails)) {
			return nil, nil, false
		}
	}
	closed := isCopy(groups, groups, renaming{})
	return keys, calls, closed && !slices.Contains(keys, -1) && !slices.Contains(calls, -1) && !slices.ContainsFunc(fine.Keys, fails)
}

// mayOverflow reports whether a call can fail by itself, as a sum of very wide numbers can.
func mayOverflow(call plan.AggCall) bool {
	wide := func(s *plan.Scalar) bool { return isExact(s.Type) && !sumFits(s.Type) }
	return !call.Function().Infallible || !call.Function().Selects && slices.ContainsFunc(call.Args, wide)
}

// merging returns the call that merges the results of a count, sum, min or max, and the merged result in their type.
func (c *Context) merging(call *plan.AggCall) (merge plan.AggCall, result *plan.Scalar) {
	merge = plan.AggCall{Func: call.Func, Args: []*plan.Scalar{c.Columns.Ref(call.Col)}, Type: call.Type}
	if call.Function().Bare() != "count" {
		merge.Col = c.Columns.New(call.Function().Bare(), merge.Type)
		return merge, c.Columns.Ref(merge.Col)
	}
	merge.Func, merge.Type = "sum", average.SumType(call.Type)
	merge.Col = c.Columns.New("sum", merge.Type)
	return merge, plan.Call(plan.Cast, call.Type, c.orZero(merge.Col))
}

// belowProjection returns the projection that n is and its input, or else one that changes nothing and n.
func belowProjection(n *plan.Node) (*plan.Project, *plan.Node) {
	if p, ok := n.Op.(*plan.Project); ok {
		return p, n.Inputs[0]
	}
	return &plan.Project{Pass: n.Logical.Cols}, n
}
