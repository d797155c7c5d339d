package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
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
		if join, totals := totalsJoin(c, w, in[0]); totals != nil {
			emitIfAsStrong(c, omitting(join, c.Group().Logical().Cols, in[0], totals), in[0], totals)
		}
	})
}

// totalsJoin returns the join that stands for w over in, and its right input. That is
// nil if there is none, or JoinTotals is not for such a window.
func totalsJoin(c *Context, w *plan.Window, in *memo.Group) (join plan.Join, right *memo.Group) {
	totals := totalsOf(w)
	if totals == nil || c.Settings.Workers == 1 {
		return join, nil
	}
	source := belowWindows(in, totals.Uses())
	rows := source.Logical()
	if rows.Volatile || variesIn(source, totals.GroupKeys()) || rows.Rows < leastDropped {
		return join, nil
	}
	few := readsOneTable(source) && rows.Distinct(totals.Keys)*float64(c.Settings.Workers) < rows.Rows
	if !few && !hasHotPartition(&c.Settings, rows, totals.Keys) {
		return join, nil
	}
	keys, renamed := twinKeys(c, totals.Keys, rows.NotNull, fmt.Sprint("of the totals for ", w.Calls[0].Col))
	results := withoutDistinct(c, totals, source)
	return plan.Join{Kind: plan.Inner, Keys: keys}, projected(c, results, results.Logical().Cols.Without(totals.Keys...), renamed)
}

// totalsOf returns the aggregate that gives each partition's results, or nil unless
// every call of w reads its whole partition and, but for its DISTINCT, has a partial step.
func totalsOf(w *plan.Window) *plan.Aggregate {
	totals := &plan.Aggregate{Keys: props.Cols(w.Partition...).List()}
	for _, c := range w.Calls {
		f, call := c.Function(), plan.AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Filter: c.Filter, Order: c.Order, Type: c.Type, Declared: c.Declared}
		if _, steps := call.StateType(); !readsPartition(w, &c) || !steps || call.Volatile() || c.IgnoreNulls || f.Kind != function.Aggregate || f.Order == function.Follows {
			return nil
		}
		if call.Distinct = c.Distinct; c.Distinct && (len(c.Args) != 1 || c.Filter != nil) {
			return nil
		}
		totals.Calls = append(totals.Calls, call)
	}
	if len(totals.Calls) == 0 {
		return nil
	}
	return totals
}

// readsPartition reports whether the frame of a call of w is the whole partition.
func readsPartition(w *plan.Window, call *plan.WindowCall) bool {
	fromFirst, toLast := w.Spans(call)
	return fromFirst && toLast
}

// withoutDistinct returns a over g in a form that has steps. If all its calls are DISTINCT
// on one value, they read rows without repeats. Otherwise each DISTINCT call reads the
// rows that are marked as the first of their value.
func withoutDistinct(c *Context, a *plan.Aggregate, g *memo.Group) *memo.Group {
	plain := &plan.Aggregate{Keys: a.Keys, Calls: slices.Clone(a.Calls)}
	var items []plan.Item
	for i, call := range a.Calls {
		if call.Distinct {
			plain.Calls[i].Args = []*plan.Scalar{c.Columns.Ref(computed(c, call.Args[0], g.Logical().Cols, &items))}
			plain.Calls[i].Distinct = false
		}
	}
	g = projected(c, g, g.Logical().Cols, items)
	alike := !slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return !call.Distinct }) &&
		!slices.ContainsFunc(plain.Calls, func(call plan.AggCall) bool { return call.Uses() != plain.Calls[0].Uses() })
	if alike {
		return c.Add(plain, c.Add(&plan.Aggregate{Keys: plain.Uses().List()}, g))
	}
	for i, call := range plain.Calls {
		if a.Calls[i].Distinct {
			marker := c.Columns.Keyed("first", fmt.Sprint("for ", call.Col), catalog.Boolean.Type())
			g = c.Add(&plan.MarkDistinct{Keys: call.Uses().With(a.Keys...).List(), Marker: marker}, g)
			plain.Calls[i].Filter = c.Columns.Ref(marker)
		}
	}
	return c.Add(plain, g)
}

// belowWindows returns the rows of g without the windows that add none of cols. It leaves
// a long chain of them alone, since each link would get a join of its own.
func belowWindows(g *memo.Group, cols props.ColSet) *memo.Group {
	const mostWindows = 8
	rows := g
	for range mostWindows + 1 {
		_, below := underProjection(rows)
		e := written(below)
		if _, ok := e.Op.(*plan.Window); !ok || !cols.SubsetOf(e.Inputs[0].Logical().Cols) {
			return rows
		}
		rows = e.Inputs[0]
	}
	return g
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
