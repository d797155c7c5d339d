package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// FilterRanks drops the rows whose rank no call of an aggregate reads, as in a pivot:
//
//	Aggregate by k, max(CASE WHEN r = 2 THEN v END) (Window partition by k, r := rank() (x))
//	    =>   Aggregate ... (Filter r <= 2 (Window ... (x)))
//
// LimitRanks can then take the filter further. Each group must consist of whole
// partitions, so that it keeps a row.
func filterRanks() Rule {
	return On("FilterRanks", func(c *Context, a *plan.Aggregate, in []*memo.Group) {
		p, rows := underProjection(in[0])
		w, ok := written(rows).Op.(*plan.Window)
		if !ok || a.Step != plan.Whole || a.Early || mayFail(p) || !groupsPartitions(c, a, p, w) {
			return
		}
		for _, rank := range w.Calls {
			if !rank.Function().Ranks {
				continue
			}
			var last int64
			for _, call := range a.Calls {
				last = max(last, lastRead(rewritten(call, p.Inline), rank.Col))
			}
			if last > 0 && last < noBound {
				bound := &plan.Filter{Conjuncts: []*plan.Scalar{plan.Test(plan.Le, c.Columns.Ref(rank.Col), plan.Int(last))}}
				c.Emit(a, projected(c, c.Add(bound, rows), p.Pass, p.Items))
			}
		}
	})
}

// groupsPartitions reports whether each group of an aggregate over a projection of w consists of whole partitions.
func groupsPartitions(c *Context, a *plan.Aggregate, p *plan.Project, w *plan.Window) bool {
	return !slices.ContainsFunc(a.Keys, func(key props.ColID) bool {
		s := p.Inline(c.Columns.Ref(key))
		return !s.Cols().SubsetOf(w.GroupKeys()) || !s.RespectsEquality()
	})
}

// lastRead returns a rank in col past which no row counts for a call, or noBound.
func lastRead(call plan.AggCall, col props.ColID) int64 {
	switch {
	case call.Filter != nil && call.Filter.CanFail():
		return noBound
	case call.Filter != nil:
		if last := upperBound(call.Filter, col); last < noBound {
			return last
		}
	}
	if len(call.Args) == 0 || !call.Function().SkipsNulls || slices.ContainsFunc(call.Args[1:], (*plan.Scalar).CanFail) {
		return noBound
	}
	return caseBound(call.Args[0], col, func(result *plan.Scalar) bool { return result.Null })
}
