package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// LimitEnds lets each worker keep only the rows that come first in one of several
// orders of a partition, as its first and last rows do:
//
//	Filter a = 1 OR z = 1 (Window z := rank() by t DESC (Window a := rank() by t (x)))
//	    =>   Filter ... (Window ... (Window ... (GroupLimit rank <= 1 by t DESC or by t (x))))
//
// A rank past the limit then comes out too low, but still past it. So ranks may only be compared
// with literals, and the rule starts from the projection or the aggregate that drops them.
func limitEnds() Rule {
	return Rule{Name: "LimitEnds", Pattern: either[*plan.Project, *plan.Aggregate](), Apply: func(c *Context, match search.Binding) {
		a, _ := match.Op.(*plan.Aggregate)
		p, rows := underProjection(match.Inputs[0])
		if own, ok := match.Op.(*plan.Project); ok {
			p, rows = own, match.Inputs[0]
		}
		var conjuncts []*plan.Scalar
		if f, ok := written(rows).Op.(*plan.Filter); ok {
			conjuncts, rows = f.Conjuncts, written(rows).Inputs[0]
		}
		r := rankingsOf(rows)
		if _, limited := written(r.input).Op.(*plan.GroupLimit); limited || len(r.windows) < 2 {
			return
		}
		if a != nil && (a.Step != plan.Whole || a.Early || mayFail(p)) {
			return
		}
		// A pivot needs a row of each partition, so no filter may drop the first ones.
		onlyFirst := slices.ContainsFunc(conjuncts, r.bounds) || a != nil && len(conjuncts) == 0 && r.pivots(c, p, a)
		count := r.compared(slices.Concat(conjuncts, readAbove(c, p, a)))
		if !onlyFirst || count == 0 || count == noBound {
			return
		}
		if rows = r.limited(c, count); len(conjuncts) > 0 {
			rows = c.Add(&plan.Filter{Conjuncts: conjuncts}, rows)
		}
		if a != nil {
			rows = projected(c, rows, p.Pass, p.Items)
		}
		c.Emit(match.Op, rows)
	}}
}

// readAbove returns what an aggregate computes from the input of a projection, or if it is nil, what the projection does.
func readAbove(c *Context, p *plan.Project, a *plan.Aggregate) (read []*plan.Scalar) {
	cols := p.Pass
	if a == nil {
		for _, item := range p.Items {
			read = append(read, item.Expr)
		}
	} else {
		cols = a.GroupKeys()
		for _, call := range a.Calls {
			call = rewritten(call, p.Inline)
			read, cols = slices.Concat(read, call.Args, plan.Conjuncts(call.Filter)), cols.Union(call.Order.Cols())
		}
	}
	for col := range cols.All() {
		read = append(read, p.Inline(c.Columns.Ref(col)))
	}
	return read
}

// rankings are windows, one on another from the top, that only rank the rows of one partitioning.
type rankings struct {
	windows []*plan.Window
	ranks   props.ColSet
	input   *memo.Group
}

func rankingsOf(g *memo.Group) rankings {
	r := rankings{input: g}
	for {
		w, ok := written(g).Op.(*plan.Window)
		if !ok || !r.takes(w) {
			return r
		}
		for _, call := range w.Calls {
			r.ranks = r.ranks.With(call.Col)
		}
		r.windows, r.input = append(r.windows, w), written(g).Inputs[0]
		// A projection that only drops columns may stand between two.
		p, below := underProjection(r.input)
		if len(p.Items) > 0 {
			return r
		}
		g = below
	}
}

// takes reports whether w, which lies below the windows, is one more of their kind.
func (r *rankings) takes(w *plan.Window) bool {
	unfit := func(call plan.WindowCall) bool {
		return !call.Function().Ranks || slices.ContainsFunc(r.windows, func(above *plan.Window) bool { return above.Uses().Has(call.Col) })
	}
	return len(w.Order) > 0 && (len(r.windows) == 0 || w.GroupKeys() == r.windows[0].GroupKeys()) && !slices.ContainsFunc(w.Calls, unfit)
}

// compared returns the greatest literal that the expressions compare a rank with, or noBound if they use one otherwise.
func (r *rankings) compared(list []*plan.Scalar) (most int64) {
	for _, s := range list {
		switch {
		case r.ranks.Has(s.Col):
			return noBound
		case !s.Cols().Intersects(r.ranks):
		case slices.Contains([]plan.Func{plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge, plan.In}, s.Func) && r.ranks.Has(s.Args[0].Col):
			for _, literal := range s.Args[1:] {
				n, ok := literal.Count()
				if !ok {
					return noBound
				}
				most = max(most, n)
			}
		default:
			most = max(most, r.compared(s.Args))
		}
	}
	return most
}

// bounds reports whether a condition holds only where some rank is low.
func (r *rankings) bounds(s *plan.Scalar) bool {
	if s.Func == plan.Or {
		return !slices.ContainsFunc(s.Args, func(term *plan.Scalar) bool { return !r.bounds(term) })
	}
	return slices.ContainsFunc(r.ranks.List(), func(rank props.ColID) bool { return upperBound(s, rank) < noBound })
}

// pivots reports whether an aggregate of whole partitions reads only the rows where some rank is low.
func (r *rankings) pivots(c *Context, p *plan.Project, a *plan.Aggregate) bool {
	readsAll := func(call plan.AggCall) bool {
		call = rewritten(call, p.Inline)
		return !slices.ContainsFunc(r.ranks.List(), func(rank props.ColID) bool { return lastRead(call, rank) < noBound })
	}
	return groupsPartitions(c, a, p, r.windows[0]) && !slices.ContainsFunc(a.Calls, readsAll)
}

// limited returns the rankings of the rows that are among the first so many in one of their orders.
func (r *rankings) limited(c *Context, count int64) *memo.Group {
	limit := &plan.GroupLimit{Partition: r.windows[0].Partition, Order: r.windows[0].Order, Count: count, Func: "row_number"}
	for i, w := range r.windows {
		if i > 0 {
			limit.Also = append(limit.Also, w.Order)
		}
		for _, call := range w.Calls {
			if f := plan.Func(call.Function().Name); f == "dense_rank" || limit.Func == "row_number" {
				limit.Func = f
			}
		}
	}
	rows := c.Add(limit, r.input)
	for _, w := range slices.Backward(r.windows) {
		rows = c.Add(w, rows)
	}
	return rows
}
