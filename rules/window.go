package rules

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/frame"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// LimitRanks lets each worker drop the rows whose rank is already too high,
// before they are exchanged and sorted:
//
//	Filter r <= n (Window r := rank() (x))   =>   Filter r <= n (Window r := rank() (GroupLimit rank <= n (x)))
//
// A row's rank among some rows is never higher than among all. Every call of
// the window must read only the rows up to its own, as a lag or a running sum does, or a
// fixed number more, as a lead does.
// The row numbers of a single partition may also take a top-N, which can go further down.
// The rows that equal their partition's least or greatest value are those of rank 1.
// A top-N bounds a rank that it sorts by, and that of a single partition whose order it has.
// One that sorts first on keys of the partition needs only the first partitions.
// A row whose lag or lead is NULL is the first or the last, if no value is.
// The limit may go on below the left joins that add nothing to its order, or to a [rankedInput].
func limitRanks() Rule {
	return Rule{Name: "LimitRanks", Pattern: either[*plan.Filter, *plan.Limit](), Apply: func(c *Context, match search.Binding) {
		p, rows := &plan.Project{Pass: match.Inputs[0].Logical().Cols}, match.Inputs[0]
		top, sorts := match.Op.(*plan.Limit)
		if sorts {
			p, rows = underProjection(rows)
		}
		var kept *plan.Filter
		if f, ok := written(rows).Op.(*plan.Filter); ok && sorts {
			kept, rows = f, written(rows).Inputs[0]
		}
		w, ok := written(rows).Op.(*plan.Window)
		if !ok {
			return
		}
		var limit *plan.GroupLimit
		if sorts {
			limit = firstRanks(c, top, p, kept, w)
		} else if f, ok := match.Op.(*plan.Filter); ok {
			limit = cmp.Or(rankLimit(w, f.Conjuncts), impliedLimit(w, f.Conjuncts, rows.Logical()))
		}
		in := written(rows).Inputs[0]
		if limit == nil || hasGroupLimit(in, limit) || limits(written(in).Op, limit.Count) {
			return
		}
		emit := func(first *memo.Group) {
			ranked := c.Add(w, first)
			if kept != nil {
				ranked = c.Add(kept, ranked)
			}
			c.Emit(match.Op, projected(c, ranked, p.Pass, p.Items))
		}
		if emit(c.Add(limit, in)); len(limit.Partition) == 0 && limit.Func == "row_number" {
			emit(c.Add(&plan.Limit{Count: limit.Count, Order: limit.Order}, in))
		} else if early := ranksEarly(c, limit, in); early != nil {
			emit(c.Add(limit, early))
		}
		if ranked := rankedInput(c, limit, in); ranked != nil {
			emit(c.Add(limit, ranked))
		}
	}}
}

// hasGroupLimit reports whether g was made for limits, of which one has the partition of l.
func hasGroupLimit(g *memo.Group, l *plan.GroupLimit) bool {
	below, ok := written(g).Op.(*plan.GroupLimit)
	return ok && (slices.Equal(below.Partition, l.Partition) || hasGroupLimit(written(g).Inputs[0], l))
}

// firstRanks returns the limit on the input of w that leaves the rows which top takes of a
// projection of those that pass a filter, or nil. The filter may be nil.
func firstRanks(c *Context, top *plan.Limit, p *plan.Project, f *plan.Filter, w *plan.Window) *plan.GroupLimit {
	first := top.PartialStep()
	if first == nil || first.Count == 0 || len(top.Order) == 0 {
		return nil
	}
	order := orderBelow(c, top.Order, p)
	if slices.Contains(w.Partition, order[0].Col) && !mayFail(p) {
		return firstPartitions(c, order, first.Count, f, w)
	}
	if f != nil || frame.Of(w).Later() {
		return nil
	}
	if len(w.Partition) == 0 && len(w.Order) > 0 && len(order) >= len(w.Order) && slices.Equal(order[:len(w.Order)], w.Order) {
		return &plan.GroupLimit{Order: w.Order, Count: first.Count, Func: "rank"}
	}
	if order[0].Col == 0 || order[0].Descending {
		return nil
	}
	// A partition that has a higher rank has enough rows with a lower one.
	return rankLimit(w, []*plan.Scalar{plan.Test(plan.Le, c.Columns.Ref(order[0].Col), plan.Int(first.Count))})
}

// firstPartitions returns the limit that leaves the partitions of w with the first so many rows
// in an order, or nil unless the filter, which may be nil, keeps a row of each.
func firstPartitions(c *Context, order props.Ordering, count int64, f *plan.Filter, w *plan.Window) *plan.GroupLimit {
	limit := &plan.GroupLimit{Count: count, Func: "rank"}
	for _, k := range order {
		if !slices.Contains(w.Partition, k.Col) || !sortsAsCompared(c.Columns.Get(k.Col).Type) {
			break
		}
		if !limit.Order.Cols().Has(k.Col) {
			limit.Order = append(limit.Order, k)
		}
	}
	dropsFirst := func(s *plan.Scalar) bool {
		isRank := func(call plan.WindowCall) bool { return call.Col == s.Args[0].Col && call.Function().Ranks }
		if s.Func != plan.Eq && s.Func != plan.Le || !slices.ContainsFunc(w.Calls, isRank) {
			return true
		}
		n, ok := number(s.Args[1])
		return !ok || n < 1 || s.Func == plan.Eq && n > 1
	}
	if len(limit.Order) == 0 || f != nil && slices.ContainsFunc(f.Conjuncts, dropsFirst) {
		return nil
	} else if f != nil {
		limit.Func = "dense_rank"
	}
	return limit
}

// rankLimit returns the tightest limit that conjuncts put on a rank of w, or nil.
func rankLimit(w *plan.Window, conjuncts []*plan.Scalar) *plan.GroupLimit {
	var limit *plan.GroupLimit
	for _, call := range w.Calls {
		rank := call.Function()
		if !rank.Ranks {
			continue
		}
		if count := upperBound(plan.AllOf(conjuncts...), call.Col); count > 0 && count < noBound && (limit == nil || count < limit.Count) {
			limit = &plan.GroupLimit{Partition: w.Partition, Order: w.Order, Count: count, Func: plan.Func(rank.Name)}
		}
	}
	if limit == nil {
		return nil
	}
	switch reach := frame.Of(w); {
	case reach.All:
		return nil
	case reach.Ahead > 0 && limit.Func != "row_number": // The rows after many that tie have a high rank.
		limit.Count, limit.Func = limit.Count+reach.Ahead, "dense_rank"
	case reach.Peers && limit.Func == "row_number":
		limit.Count, limit.Func = limit.Count+reach.Ahead, "rank"
	default:
		limit.Count += reach.Ahead
	}
	return limit
}
