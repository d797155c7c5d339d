package normalize

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file reads the conditions of a running subquery as the partition, order and frame of a window.

// inequality is the condition inner f outer.
type inequality struct {
	f            plan.Func
	inner, outer *plan.Scalar
	// ties, if set, is the condition under which equal values pass too.
	ties *inequality
}

// correlate takes the conditions that read the outer columns, and reports whether a window can stand for them.
func (r *running) correlate(on []*plan.Scalar, outer props.ColSet) bool {
	var bounds []inequality
	for _, s := range on {
		c, ok := r.compared(s, outer)
		if s.Func == plan.Or {
			c, ok = r.comparedInTurn(s, outer)
		}
		switch {
		case !ok:
			return false
		case c.f == plan.Eq || c.f == plan.NotDistinct:
			r.inner, r.outer = append(r.inner, c.inner), append(r.outer, c.outer)
		default:
			bounds = append(bounds, c)
		}
		if c.f != plan.NotDistinct {
			r.counted = append(r.counted, notNull(c.inner))
		}
	}
	return r.bound(bounds)
}

// compared reads a comparison of an inner value with an outer one.
func (r *running) compared(s *plan.Scalar, outer props.ColSet) (c inequality, ok bool) {
	mirror, _ := comparison(s.Func)
	if mirror == "" && s.Func != plan.NotDistinct || s.Volatile {
		return c, false
	}
	c.f = s.Func
	if c.inner, c.outer, ok = sides(plan.Test(plan.Eq, s.Args...), r.rows.Logical.Cols, outer); ok && c.inner != s.Args[0] && mirror != "" {
		c.f = mirror
	}
	return c, ok && !c.inner.CanFail() && !c.inner.Type.Nested()
}

// comparedInTurn reads b.t < a.t OR b.t = a.t AND b.id <= a.id, and the same with >.
func (r *running) comparedInTurn(or *plan.Scalar, outer props.ColSet) (inequality, bool) {
	for i := 0; i < 2 && len(or.Args) == 2; i++ {
		first, ok := r.compared(or.Args[i], outer)
		tied := plan.Conjuncts(or.Args[1-i])
		if !ok || first.f != plan.Lt && first.f != plan.Gt || len(tied) != 2 || or.CanFail() {
			continue
		}
		for k := range tied {
			same, equates := r.compared(tied[k], outer)
			then, orders := r.compared(tied[1-k], outer)
			alike := map[plan.Func][]plan.Func{plan.Lt: {plan.Lt, plan.Le}, plan.Gt: {plan.Gt, plan.Ge}}[first.f]
			if equates && same.f == plan.Eq && same.inner.Equal(first.inner) && same.outer.Equal(first.outer) && orders && slices.Contains(alike, then.f) {
				first.ties = &then
				return first, true
			}
		}
	}
	return inequality{}, false
}

func (r *running) orderBy(inner, outer *plan.Scalar) {
	r.inner, r.outer, r.ordered = append(r.inner, inner), append(r.outer, outer), r.ordered+1
}

// breakTies orders the rows that tie so far by a further comparison, and returns that. An inner
// row with a NULL in it goes after all outer rows, as an outer one goes before all inner rows.
func (r *running) breakTies(c inequality) inequality {
	if !c.inner.NeverNull(r.rows.Logical.NotNull) {
		last, others := plan.Test(plan.IsNull, c.inner), plan.Bool(false)
		if r.descending {
			last, others = not(last), not(others)
		}
		r.orderBy(last, others)
	}
	r.orderBy(c.inner, c.outer)
	return c
}

// bound sets the order and the frame that the inequalities amount to, if any do.
func (r *running) bound(bounds []inequality) bool {
	if len(bounds) == 2 && bounds[0].outer.Cols() == bounds[1].outer.Cols() && size(bounds[0].outer) > size(bounds[1].outer) {
		bounds[0], bounds[1] = bounds[1], bounds[0]
	}
	if len(bounds) == 0 || len(bounds) > 2 || len(bounds) == 2 && (bounds[0].ties != nil || bounds[1].ties != nil) {
		return false
	}
	end := bounds[0]
	if end.f == plan.Ne {
		// An outer row with a NULL gets a partition of its own, in which no row counts.
		r.inner, r.outer = append(r.inner, plan.Test(plan.IsNull, end.inner)), append(r.outer, plan.Test(plan.IsNull, end.outer))
		r.orderBy(end.inner, end.outer)
		r.frame = &plan.Frame{Unit: plan.Range, Start: plan.Bound{Side: plan.Preceding}, End: plan.Bound{Side: plan.Following}, Exclude: plan.ExcludeGroup}
		r.excludes = true
		return len(bounds) == 1
	}
	r.descending = end.f == plan.Gt || end.f == plan.Ge
	if r.orderBy(end.inner, end.outer); end.ties != nil {
		end = r.breakTies(*end.ties)
	}
	strict, start := end.f == plan.Lt || end.f == plan.Gt, plan.Bound{Side: plan.Preceding}
	if len(bounds) == 1 {
		if strict {
			r.frame = &plan.Frame{Unit: plan.Groups, Start: start, End: plan.Bound{Side: plan.Preceding, Offset: plan.Int(1)}}
		}
		return true
	}
	far, near := r.reach(end, bounds[1])
	r.frame = &plan.Frame{Unit: plan.Range, Start: plan.Bound{Side: plan.Preceding, Offset: far}, End: plan.Bound{Side: plan.CurrentRow}}
	if strict {
		r.frame.End = plan.Bound{Side: plan.Preceding, Offset: near}
	}
	if end.inner.Type.HasDate() && (strict || bounds[1].f == plan.Lt || bounds[1].f == plan.Gt) {
		// A day from an infinite date is the same date, which a frame could not leave out.
		r.counted, r.excludes = append(r.counted, plan.Test("isfinite", end.inner)), end.inner.Type.HasClock()
	}
	return far != nil && (!r.excludes || max(end.inner.Type.Digits(), end.outer.Type.Digits()) <= 6)
}

// reach returns how far back from end the bound start lies, or nil if that is not fixed, and how
// far the value before end does.
func (r *running) reach(end, start inequality) (far, near *plan.Scalar) {
	back, inclusive, exclusive := plan.Sub, plan.Ge, plan.Gt
	if r.descending {
		back, inclusive, exclusive = plan.Add, plan.Le, plan.Lt
	}
	if start.inner.Func == plan.Cast && start.inner.Type.Kind == catalog.Timestamp && start.inner.Args[0].Type.Kind == catalog.Date {
		start.inner = start.inner.Args[0] // A date less an interval is a timestamp.
	}
	if !start.inner.Equal(end.inner) || start.outer.Func != back || !start.outer.Args[0].Equal(end.outer) || start.f != inclusive && start.f != exclusive {
		return nil, nil
	}
	by, t := start.outer.Args[1], end.inner.Type
	n, unit := spanOf(by)
	var short int64 // by how many of the least steps the band is
	if start.f == exclusive {
		short = 1
	}
	const mostDays = 1e6 // A frame computes with timestamps, whose range is less than that of dates.
	span := func(n int64, unit string) *plan.Scalar {
		return plan.Literal(fmt.Sprint(n, " ", unit), catalog.Interval.Type())
	}
	switch {
	case unit == "" || n <= 0:
	case t.Integral() && n > short:
		return plan.Int(n - short), plan.Int(1)
	case t.Kind == catalog.Date && n > short && n <= mostDays && unit == interval.Day:
		return span(n-short, "day"), span(1, "day")
	case t.Kind != catalog.Timestamp || by.Type.Kind != catalog.Interval || unit.Seconds() == 0:
	case short == 0:
		return by, span(1, "microsecond")
	case n*unit.Seconds() <= mostDays*interval.Day.Seconds():
		return span(n*unit.Seconds()*1e6-short, "microsecond"), span(1, "microsecond")
	}
	return nil, nil
}
