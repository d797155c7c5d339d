package rules

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

// JoinTotalsLate is JoinTotals for a window that stands between a rank and its bound:
//
//	Filter r <= n (Window partition by k, s := sum(v) (Window r := rank() (x)))
//	    =>   Filter r <= n (Window r := rank() (x)) ⋈ Aggregate by k, s := sum(v) (x) on k
//
// The totals are still those of all rows, and LimitRanks can take the filter further.
func joinTotalsLate() Rule {
	return On("JoinTotalsLate", func(c *Context, f *plan.Filter, in []*memo.Group) {
		e := written(in[0])
		w, ok := e.Op.(*plan.Window)
		if !ok {
			return
		}
		p, ranked := underProjection(e.Inputs[0])
		var early, late []*plan.Scalar
		for _, s := range f.Conjuncts {
			if s.Cols().SubsetOf(p.Pass) && !s.Volatile && !s.CanFail() {
				early = append(early, s)
			} else {
				late = append(late, s)
			}
		}
		if rank, ok := written(ranked).Op.(*plan.Window); !ok || len(early) == 0 || rankLimit(rank, early) == nil || mayFail(p) {
			return
		}
		join, totals := totalsJoin(c, w, e.Inputs[0])
		if totals == nil {
			return
		}
		first := projected(c, c.Add(&plan.Filter{Conjuncts: early}, ranked), p.Pass, p.Items)
		if j := omitting(join, c.Group().Logical().Cols, first, totals); len(late) == 0 {
			emitIfAsStrong(c, j, first, totals)
		} else {
			emitIfAsStrong(c, &plan.Filter{Conjuncts: late}, c.Add(j, first, totals))
		}
	})
}
