package trinosql

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// milliseconds is how many digits of a second Trino's intervals keep.
const milliseconds = 3

// interval writes a literal, which in Trino is either months or a fixed length.
func (w *writer) interval(value string) string {
	totals, _ := interval.Totals(value)
	if len(totals) != 1 {
		return w.failf("Trino has no literal for the interval %s", Text(value))
	}
	count := strings.TrimPrefix(totals[0].Count, "-")
	if _, fraction, _ := strings.Cut(count, "."); len(fraction) > milliseconds {
		return w.failf("the interval %s is finer than Trino's milliseconds", Text(value))
	}
	return "INTERVAL " + strings.TrimSuffix(totals[0].Count, count) + Text(count) + " " + strings.ToUpper(string(totals[0].Unit))
}

// shifted adds an interval to a time, or takes it away. The months come first.
func (s scope) shifted(e, at, by *plan.Scalar) string {
	text, sign := s.as(at, e.Type), " "+string(e.Func)+" "
	months, fixed := split(by)
	if months != nil && e.Type.Kind == catalog.Time {
		return s.failf("adding months to a time of day has no translation for Trino")
	}
	if months != nil {
		text += sign + s.operand(months)
	}
	if fixed != nil {
		text += sign + s.operand(fixed)
	}
	return text
}

// split returns the months of an interval and the rest of it. Either may be nil.
func split(e *plan.Scalar) (months, rest *plan.Scalar) {
	if !sql.HasMonths(e) {
		return nil, e
	}
	if text, ok := sql.IntervalText(e); ok {
		totals, _ := interval.Totals(text)
		parts := make([]*plan.Scalar, 2)
		for i, t := range totals {
			parts[i] = plan.Literal(t.Count+" "+string(t.Unit), e.Type)
		}
		return parts[0], parts[1]
	}
	if !slices.Contains([]plan.Func{plan.Add, plan.Sub, plan.Neg, plan.Mul, plan.Case}, e.Func) || e.Volatile {
		return e, nil
	}
	// These work on each part by itself.
	monthly, others, mixed := slices.Clone(e.Args), slices.Clone(e.Args), false
	for i, arg := range e.Args {
		if arg.Type.Kind == catalog.Interval && !arg.Null {
			months, rest = split(arg)
			mixed = mixed || rest != nil
			monthly[i], others[i] = cmp.Or(months, plan.Literal("0 month", e.Type)), cmp.Or(rest, plan.Literal("0 day", e.Type))
		}
	}
	if !mixed {
		return e, nil
	}
	return plan.Call(e.Func, e.Type, monthly...), plan.Call(e.Func, e.Type, others...)
}

// mixesIntervals reports whether a has months, and b plainly has none.
func mixesIntervals(a, b *plan.Scalar) bool {
	return sql.HasMonths(a) && !sql.HasMonths(b) && (b.IsLiteral() && !b.Null || b.Func == plan.Sub && b.Args[0].Type.HasDate())
}

// operandsOf returns the arguments of an operator, with each NULL interval of the kind that the others are.
func operandsOf(e *plan.Scalar) []*plan.Scalar {
	if !sql.HasMonths(e) {
		return e.Args
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if arg.Null && arg.Type.Kind == catalog.Interval {
			args[i] = plan.Null(catalog.YearToMonth())
		}
	}
	return args
}

// scaled multiplies an interval. Trino drops a fraction of a month or of a
// millisecond, so a factor may have only digits that leave none.
func (s scope) scaled(span, factor *plan.Scalar) string {
	if factor.Type.Integral() || factor.Null {
		return s.operand(span) + " * " + s.operand(factor)
	}
	text, _ := sql.IntervalText(span)
	if totals, _ := interval.Totals(text); len(totals) == 1 && totals[0].Unit != interval.Month && factor.Type.Kind == catalog.Decimal {
		steps := "1" + strings.Repeat("0", int(factor.Type.Scale))
		step, _ := new(big.Rat).SetString(totals[0].Count + "e-" + strconv.Itoa(int(factor.Type.Scale)))
		if places, _ := step.Mul(step, big.NewRat(totals[0].Unit.Seconds(), 1)).FloatPrec(); places <= milliseconds {
			return s.interval(step.FloatString(places)+" second") + " * CAST(" + s.operand(factor) + " * " + steps + " AS BIGINT)"
		}
	}
	return s.failf("the product of an interval and this %s has no translation for Trino, which would drop a fraction", factor.Type)
}
