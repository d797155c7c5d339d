package normalize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
)

// This file reads the conditions of a running subquery as the partition, order and frame of a window.

// correlate takes the conditions that read the outer query, and reports whether a window can stand for them.
func (r *running) correlate(on []*plan.Scalar) bool {
	var bounds []near.Comparison
	for _, s := range on {
		c, ok := near.Compared(s, r.rows.Logical.Cols)
		switch {
		case !ok:
			return false
		case c.Func == plan.Eq || c.Func == plan.NotDistinct:
			r.partitionBy(c.Own, c.Other)
		default:
			bounds = append(bounds, c)
		}
		if c.Func != plan.NotDistinct {
			r.counted = append(r.counted, notNull(c.Own))
		}
	}
	switch {
	case len(bounds) == 1 && bounds[0].Func == plan.Ne:
		r.allBut(bounds[0])
	case len(bounds) == 1:
		r.upTo(bounds[0])
	case len(bounds) == 2 && bounds[0].Ties == nil && bounds[1].Ties == nil:
		if bounds[0].Below() {
			slices.Reverse(bounds)
		}
		return bounds[0].Above() && bounds[1].Below() && (r.toDate(bounds[0], bounds[1]) || r.band(bounds[0], bounds[1]))
	default:
		return false
	}
	return true
}

// partitionBy must come before orderBy.
func (r *running) partitionBy(inner, outer *plan.Scalar) {
	r.inner, r.outer = append(r.inner, inner), append(r.outer, outer)
}

func (r *running) orderBy(inner, outer *plan.Scalar) {
	r.partitionBy(inner, outer)
	r.ordered++
}

// allBut frames the rows with another value than the outer one.
func (r *running) allBut(c near.Comparison) {
	// An outer row with a NULL gets a partition of its own, in which no row counts.
	r.partitionBy(plan.Test(plan.IsNull, c.Own), plan.Test(plan.IsNull, c.Other))
	r.orderBy(c.Own, c.Other)
	r.frame = &plan.Frame{Unit: plan.Range, Start: plan.Bound{Side: plan.Preceding}, End: plan.Bound{Side: plan.Following}, Exclude: plan.ExcludeGroup}
	r.excludes = true
}

// upTo frames the rows that pass one inequality.
func (r *running) upTo(c near.Comparison) {
	r.descending = c.Above()
	if r.orderBy(c.Own, c.Other); c.Ties != nil {
		// An inner row with a NULL goes after the outer rows that it ties with, as an outer one goes before.
		switch c = *c.Ties; {
		case c.Own.NeverNull(r.rows.Logical.NotNull):
		case r.descending:
			r.orderBy(notNull(c.Own), plan.Bool(true))
		default:
			r.orderBy(plan.Test(plan.IsNull, c.Own), plan.Bool(false))
		}
		r.orderBy(c.Own, c.Other)
	}
	if c.Strict() {
		r.frame = &plan.Frame{Unit: plan.Groups, Start: plan.Bound{Side: plan.Preceding}, End: plan.Bound{Side: plan.Preceding, Offset: plan.Int(1)}}
	}
}

// toDate frames the rows from the start of the outer value's month, or other period, if low says that.
func (r *running) toDate(low, high near.Comparison) bool {
	start := low.Other
	if low.Strict() || start.Function().Bare() != "date_trunc" || start.Declared != nil || len(start.Args) != 2 || !isInstant(start.Type) ||
		!slices.Contains([]string{"day", "week", "month", "quarter", "year"}, start.Args[0].Value) || !asDate(low.Own).Equal(high.Own) || !start.Args[1].Equal(high.Other) {
		return false
	}
	r.partitionBy(start.WithArgs(start.Args[0], high.Own), start)
	r.upTo(high)
	return true
}

// asDate returns a date without its cast to a timestamp, which it has where it is compared with
// a date plus an interval. It returns any other value as it is.
func asDate(s *plan.Scalar) *plan.Scalar {
	if s.Func == plan.Cast && s.Type.Kind == catalog.Timestamp && s.Args[0].Type.Kind == catalog.Date {
		return s.Args[0]
	}
	return s
}

// band frames the rows between two bounds, if each lies a fixed way from one outer value.
func (r *running) band(low, high near.Comparison) bool {
	inner := asDate(low.Own)
	from, outer, starts := r.edge(low, inner.Type)
	to, other, ends := r.edge(high, inner.Type)
	sides := []plan.BoundSide{plan.Preceding, plan.CurrentRow, plan.Following}
	if !starts || !ends || !inner.Equal(asDate(high.Own)) || !outer.Equal(other) || outer.Type != inner.Type || slices.Index(sides, from.Side) > slices.Index(sides, to.Side) {
		return false
	}
	if from.Offset != nil && to.Offset != nil && inMonths(from.Offset) != inMonths(to.Offset) {
		return false // DuckDB takes a month and 30 days for the same offset.
	}
	r.orderBy(inner, outer)
	r.frame = &plan.Frame{Unit: plan.Range, Start: from, End: to}
	if inner.Type.HasDate() && (low.Strict() || high.Strict()) {
		// A day from an infinite date is the same date, which a frame could not leave out.
		r.counted = append(r.counted, plan.Test("isfinite", inner))
	}
	return true
}

// edge returns the bound of a frame over values of type t that c amounts to, and the outer value that it counts from.
func (r *running) edge(c near.Comparison, t catalog.Type) (b plan.Bound, outer *plan.Scalar, ok bool) {
	outer, n, unit := c.Other, int64(0), interval.Day
	if (outer.Func == plan.Add || outer.Func == plan.Sub) && outer.Args[1].IsLiteral() {
		if n, unit = spanOf(outer.Args[1]); outer.Func == plan.Sub {
			n = -n
		}
		outer = outer.Args[0]
	}
	var step int64 // from the bound to the nearest value that passes
	if c.Strict() && c.Above() {
		step = 1
	} else if c.Strict() {
		step = -1
	}
	const mostYears = 10_000 // A frame computes with timestamps, whose range is less than that of dates.
	year := 366 * interval.Day.Seconds()
	switch {
	case unit == "" || !t.Integral() && max(n, -n)*cmp.Or(unit.Seconds(), year) > mostYears*year:
		return b, nil, false
	case t.Integral():
		return frameBound(n+step, plan.Int), outer, true
	case t.Kind == catalog.Date && unit == interval.Day:
		return frameBound(n+step, func(n int64) *plan.Scalar { return intervalOf("%d day", n) }), outer, true
	case t.Kind != catalog.Date && t.Kind != catalog.Timestamp || t.Digits() > 6:
		return b, nil, false
	}
	r.excludes = r.excludes || step != 0 || unit.Seconds() == 0 || t.Kind == catalog.Date
	if n == 0 {
		return frameBound(step, func(int64) *plan.Scalar { return intervalOf("1 microsecond") }), outer, true
	}
	return frameBound(n, func(length int64) *plan.Scalar {
		if step == 0 {
			return intervalOf("%d %s", length, unit)
		}
		return intervalOf("%d %s %d microsecond", length, unit, step*n/length)
	}), outer, true
}

func inMonths(offset *plan.Scalar) bool {
	return strings.Contains(offset.Value, string(interval.Month)) || strings.Contains(offset.Value, string(interval.Year))
}

// frameBound returns the bound that lies n after the current row. offset spells a positive n.
func frameBound(n int64, offset func(n int64) *plan.Scalar) plan.Bound {
	switch {
	case n < 0:
		return plan.Bound{Side: plan.Preceding, Offset: offset(-n)}
	case n > 0:
		return plan.Bound{Side: plan.Following, Offset: offset(n)}
	}
	return plan.Bound{Side: plan.CurrentRow}
}

func intervalOf(format string, args ...any) *plan.Scalar {
	return plan.Literal(fmt.Sprintf(format, args...), catalog.Interval.Type())
}
