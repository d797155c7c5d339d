package rules

import (
	"fmt"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// JoinTotals computes the aggregates of whole partitions apart, so that the rows can
// stay where they are and no worker need hold a large partition:
//
//	Window partition by k, s := sum(v) (x)   =>   x ⋈ Aggregate by k, s := sum(v) (x) on k
//
// The input is computed twice, so both copies must agree. The rule is for a window
// with a hot partition, or over one table whose totals are few enough to broadcast.
func joinTotals() Rule {
	return On("JoinTotals", func(c *Context, w *plan.Window, in []*memo.Group) {
		rows, totals := in[0].Logical(), totalsOf(w)
		if totals == nil || c.Group().Logical().Volatile || varies(in[0]) || c.Settings.Workers == 1 || rows.Rows < leastDropped {
			return
		}
		few := readsOneTable(in[0]) && rows.Distinct(totals.Keys)*float64(c.Settings.Workers) < rows.Rows
		if !few && !hasHotPartition(&c.Settings, rows, totals.Keys) {
			return
		}
		join, results := plan.Join{Kind: plan.Inner}, c.Group().Logical().Cols.Minus(rows.Cols)
		var renamed []plan.Item
		for _, key := range totals.Keys {
			other := twin(c, key, fmt.Sprint("of the totals for ", w.Calls[0].Col))
			renamed = append(renamed, plan.Item{Col: other, Expr: c.Columns.Ref(key)})
			join.Keys = append(join.Keys, plan.JoinKey{Left: key, Right: other, NullSafe: !rows.NotNull.Has(key)})
		}
		right := projected(c, c.Add(totals, in[0]), results, renamed)
		emitIfAsStrong(c, omitting(join, c.Group().Logical().Cols, in[0], right), in[0], right)
	})
}

// totalsOf returns the aggregate that gives each partition's results, or nil unless
// every call of w reads its whole partition and has a partial step.
func totalsOf(w *plan.Window) *plan.Aggregate {
	totals := &plan.Aggregate{Keys: props.Cols(w.Partition...).List()}
	for _, c := range w.Calls {
		whole := len(w.Order) == 0
		if f := c.Frame; f != nil {
			whole = f.Start == plan.Bound{Side: plan.Preceding} && f.End == plan.Bound{Side: plan.Following} && f.Exclude == ""
		}
		call := plan.AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Order: c.Order, Type: c.Type, Declared: c.Declared}
		if _, steps := call.StateType(); !whole || !steps || c.IgnoreNulls || c.Function().Kind != function.Aggregate || c.Function().Order == function.Follows {
			return nil
		}
		totals.Calls = append(totals.Calls, call)
	}
	if len(totals.Calls) == 0 {
		return nil
	}
	return totals
}

// readsOneTable reports whether g only filters and projects a table.
func readsOneTable(g *memo.Group) bool {
	switch e := written(g); e.Op.(type) {
	case *plan.Filter, *plan.Project:
		return readsOneTable(e.Inputs[0])
	case *plan.Scan:
		return true
	}
	return false
}
