package normalize

import (
	"time"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

const timestampLayout = time.DateTime + ".999999"

func isInstant(t catalog.Type) bool { return t.Kind == catalog.Date || t.Kind == catalog.Timestamp }

func instantValue(s *plan.Scalar) (time.Time, bool) {
	if !s.IsLiteral() || !isInstant(s.Type) {
		return time.Time{}, false
	}
	layout := timestampLayout
	if s.Type.Kind == catalog.Date {
		layout = time.DateOnly
	}
	at, err := time.Parse(layout, s.Value)
	return at, err == nil && at.Nanosecond()%1000 == 0
}

// instantLiteral returns at as a date or a timestamp, or nil if it is not one.
func instantLiteral(at time.Time, t catalog.Type) *plan.Scalar {
	switch {
	case at.Year() < 1 || at.Year() > 9999:
	case t.Kind == catalog.Timestamp:
		return plan.Literal(at.Format(timestampLayout), t)
	case t.Kind == catalog.Date && at.Equal(at.Truncate(24*time.Hour)):
		return plan.Literal(at.Format(time.DateOnly), t)
	}
	return nil
}

// shift returns instant + sign * by, where by is an interval of one unit or a
// number of days. It returns nil for anything else.
func shift(instant, by *plan.Scalar, sign int64, t catalog.Type) *plan.Scalar {
	at, ok := instantValue(instant)
	if !ok {
		return nil
	}
	n, unit := spanOf(by)
	switch n *= sign; {
	case unit == interval.Year:
		return instantLiteral(interval.AddMonths(at, int(12*n)), t)
	case unit == interval.Month:
		return instantLiteral(interval.AddMonths(at, int(n)), t)
	case unit.Seconds() == 0:
		return nil
	}
	return instantLiteral(time.Unix(at.Unix()+n*unit.Seconds(), int64(at.Nanosecond())).UTC(), t)
}

// spanOf reads an interval of one unit, or a whole number as days. The unit is "" for anything else.
func spanOf(s *plan.Scalar) (int64, interval.Unit) {
	switch {
	case s.Type.Integral():
		return interval.Whole(s.Value + " day")
	case s.Type.Kind == catalog.Interval:
		return interval.Whole(s.Value)
	}
	return 0, ""
}
