package sql

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

// IntervalText returns the text of an interval that is a literal, or a cast of one.
func IntervalText(e *plan.Scalar) (string, bool) {
	if e.Type.Kind != catalog.Interval {
		return "", false
	}
	if e.Func == plan.Cast || e.Func == plan.TryCast {
		e = e.Args[0]
	}
	return e.Value, e.IsLiteral() && !e.Null
}

// HasMonths reports whether an expression shows that its value is an interval with months.
func HasMonths(e *plan.Scalar) bool {
	if text, ok := IntervalText(e); ok {
		totals, _ := interval.Totals(text)
		return len(totals) > 0 && totals[0].Unit == interval.Month
	}
	return e.Type.Kind == catalog.Interval &&
		(e.Type == catalog.YearToMonth() || e.Func == "to_months" || e.Func == "to_years" || slices.ContainsFunc(e.Args, HasMonths))
}
