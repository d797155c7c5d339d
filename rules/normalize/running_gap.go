package normalize

import (
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// withoutDifferences is withoutDifference for the terms of a condition, also inside a CASE.
func withoutDifferences(s *plan.Scalar, inner props.ColSet) *plan.Scalar {
	if s.Func != plan.And && s.Func != plan.Case {
		return withoutDifference(s, inner)
	}
	if args, changed := mapped(s.Args, func(arg *plan.Scalar) *plan.Scalar { return withoutDifferences(arg, inner) }); changed {
		return s.WithArgs(args...)
	}
	return s
}

// withoutDifference respells a bound on the difference of an inner and an outer time as a
// comparison of the two. It returns any other condition as it is.
//
//	b.t - a.t <= INTERVAL 7 DAY       =>   b.t <= a.t + INTERVAL 7 DAY
//	date_diff('day', a.t, b.t) <= 7   =>   date(b.t) <= date(a.t) + 7
func withoutDifference(s *plan.Scalar, inner props.ColSet) *plan.Scalar {
	if !slices.Contains([]plan.Func{plan.Eq, plan.Lt, plan.Le, plan.Gt, plan.Ge}, s.Func) || !s.Args[1].IsLiteral() || s.Volatile {
		return s
	}
	gap, compare := s.Args[0], s.Func
	if gap.Func != plan.Sub && (gap.Func != "date_diff" || gap.Declared != nil) {
		return s
	}
	const most = 100_000
	n, unit := spanOf(s.Args[1])
	at := innerOperand(gap, inner, func(t catalog.Type) bool { return t.Kind == catalog.Date || t == catalog.Timestamp.Type() })
	if at < 0 || unit.Seconds() == 0 || max(n, -n) > most {
		return s
	}
	last := len(gap.Args) - 1
	x, y := gap.Args[at], gap.Args[2*last-1-at]
	if subtracted := (gap.Func == plan.Sub) == (at == last); subtracted {
		compare, n = near.Mirrored(compare), -n
	}
	shift := plan.Literal(strconv.FormatInt(n, 10), catalog.Integer.Type())
	switch {
	case gap.Func == "date_diff" && last == 2 && gap.Args[0].Value == string(interval.Day):
		x, y = finiteDate(x), finiteDate(y)
	case gap.Func != plan.Sub || x.Type != y.Type:
		return s
	case x.Type.Kind == catalog.Date && gap.Type.Integral():
		// An infinite date is no days from itself, but equals itself with any number added.
		if !sameAtInfinity(compare, n) {
			return s
		}
	case x.Type.Kind == catalog.Timestamp:
		shift = intervalOf("%d %s", n, unit)
	default:
		return s
	}
	return plan.Test(compare, x, plan.Call(plan.Add, y.Type, y, shift))
}

// finiteDate returns the date of a time, or NULL if that is infinite.
func finiteDate(t *plan.Scalar) *plan.Scalar {
	date, value := catalog.Date.Type(), asDate(t)
	if value.Type != date {
		value = plan.Call(plan.Cast, date, value)
	}
	return plan.Call(plan.Case, date, plan.Test("isfinite", asDate(t)), value, plan.Null(date))
}

// sameAtInfinity reports whether comparing 0 with n gives what comparing two equal values does.
func sameAtInfinity(compare plan.Func, n int64) bool {
	return n == 0 || n > 0 && (compare == plan.Le || compare == plan.Gt) || n < 0 && (compare == plan.Ge || compare == plan.Lt)
}
