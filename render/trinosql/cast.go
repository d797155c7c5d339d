package trinosql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// conversion writes a cast so that it gives what DuckDB's does.
func (s scope) conversion(e *plan.Scalar) string {
	arg, from, to, keyword := e.Args[0], e.Args[0].Type, e.Type, strings.ToUpper(string(e.Func))
	x := s.top(arg)
	switch {
	case arg.IsLiteral() && !arg.Null && from.Integral() && to.Kind == catalog.Double:
		return s.operand(plan.Literal(arg.Value, to))
	case from == to, from.Kind == catalog.BigInt && to.Kind == catalog.HugeInt:
		return s.operand(arg)
	case from.Kind == catalog.Varchar && (to.Kind == catalog.Interval || to.Kind == catalog.Blob) && arg.IsLiteral():
		return s.literal(&plan.Scalar{Type: to, Value: arg.Value, Null: arg.Null})
	case !convertible(from, to):
		return s.failf("the cast from %s to %s has no translation for Trino", from, to)
	case from.Kind == catalog.Varchar:
		return s.fromText(e, x)
	case from.HasClock() && to.HasClock(): // It rounds no digit away.
		to = to.WithDigits(max(digitsOf(arg), to.Digits()))
		if from.Kind == catalog.Timestamp && to.Kind == catalog.Time { // Trino's own cast can be a second off before 1970.
			x = "split_part(CAST(" + x + " AS VARCHAR), ' ', 2)"
		}
	case from.Floating() && to.Integral(): // Trino rounds a half away from zero, and DuckDB to even.
		v := s.fresh("x", true)
		x = "transform(ARRAY[" + x + "], " + v + " -> IF(abs(" + v + " - truncate(" + v + ")) = 0.5, 2 * round(" + v + " / 2), " + v + "))[1]"
	case from.Floating() && to.Kind == catalog.Decimal: // Trino rounds the shortest spelling, and DuckDB the scaled number.
		x = fmt.Sprintf("round(%s * 1E%d) / 1E%[2]d", s.as(arg, catalog.Double.Type()), to.Scale)
	case (from.Kind == catalog.Timestamp || from.Kind == catalog.Time) && to.Kind == catalog.Varchar: // DuckDB writes no trailing zeros.
		return "regexp_replace(CAST(" + s.cast(x, from.WithDigits(microseconds)) + ` AS VARCHAR), '\.?0*$')`
	case from.Kind == catalog.Decimal && from.Scale == from.Precision && to.Kind == catalog.Varchar: // DuckDB writes .5
		return "replace(CAST(" + x + " AS VARCHAR), '0.', '.')"
	}
	return s.convert(keyword, x, to)
}

// convertible reports whether [scope.conversion] can write a cast.
func convertible(from, to catalog.Type) bool {
	isNumber := func(t catalog.Type) bool { return t.Numeric() || t.Kind == catalog.Boolean }
	isTime := func(t catalog.Type) bool { return t.HasDate() || t.HasClock() || t.Kind == catalog.Interval }
	switch {
	case from.Nested() && to.Nested():
		return castsAlike(from, to)
	case to.Kind == catalog.Varchar:
		return !from.Floating() && !from.Nested() && !from.Holds(catalog.Interval, catalog.TimestampTZ, catalog.Blob, catalog.JSON)
	case from.Kind == catalog.Varchar:
		return !to.Nested() && !to.Holds(catalog.Interval, catalog.JSON, catalog.Blob)
	case from.Kind == catalog.Date && to.Kind == catalog.Time, isNumber(from) && isTime(to), isTime(from) && isNumber(to):
		return false
	}
	return from.Kind != catalog.JSON
}

// castsAlike reports whether Trino's own cast converts each member as DuckDB's does.
func castsAlike(from, to catalog.Type) bool {
	switch {
	case from == to || from.Kind == catalog.Unknown || to.Kind == catalog.Unknown:
		return true
	case from.Nested():
		// DuckDB pairs the fields of rows by name, and Trino by position.
		return from.Kind == to.Kind && slices.EqualFunc(from.Fields(), to.Fields(), func(a, b catalog.Field) bool {
			return (a.Name == "" || b.Name == "" || strings.EqualFold(a.Name, b.Name)) && castsAlike(a.Type, b.Type)
		})
	case from.Floating():
		return to.Floating() || to.Kind == catalog.Boolean
	case to.Kind == catalog.Varchar:
		return convertible(from, to) && !from.HasClock()
	}
	return from.Kind != catalog.Varchar && convertible(from, to)
}

// digitsOf returns how many digits of a second Trino may have for the times in an expression.
func digitsOf(e *plan.Scalar) int {
	digits := e.Type.Digits()
	switch {
	case strings.HasPrefix(string(e.Func), function.TrinoPrefix):
		return digits
	case e.IsLiteral():
		_, fraction, _ := strings.Cut(e.Value, ".")
		return max(digits, len(fraction)-len(strings.TrimLeft(fraction, "0123456789")))
	}
	for _, arg := range e.Args {
		if arg.Type.HasClock() {
			digits = max(digits, digitsOf(arg))
		} else if arg.Type.Kind == catalog.Varchar && (e.Func == plan.Cast || e.Func == plan.TryCast) {
			digits = max(digits, microseconds)
		}
	}
	return digits
}

// isoInstant matches the literals that [scope.fromText] has Trino read.
var isoInstant = regexp.MustCompile(`^ *\d{4}-\d\d?-\d\d?(?:[ T](?:[01]?\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?| [A-Z][\w/]+)?)? *$`)

// fromText writes a cast of the string x.
func (s scope) fromText(e *plan.Scalar, x string) string {
	arg, to, keyword := e.Args[0], e.Type, strings.ToUpper(string(e.Func))
	if e.Func == plan.TryCast {
		s.note("Trino reads fewer spellings of a " + to.String() + " than DuckDB, and TRY_CAST gives NULL for the others")
	}
	switch {
	case to.HasDate() && e.Func == plan.Cast && arg.IsLiteral() && !arg.Null && !isoInstant.MatchString(arg.Value):
		return s.failf("the %s %s has no translation for Trino", to, Text(arg.Value))
	case to.HasDate(): // Trino takes no T, and would round the digits that DuckDB drops.
		x = "regexp_replace(" + x + `, '(\d)[T ]([\d:]+(?:\.\d{1,6})?)\d*', '$1 $2')`
		if to.Kind == catalog.TimestampTZ { // Trino would keep the text's own zone.
			return "at_timezone(" + s.convert(keyword, x, to.WithDigits(microseconds)) + ", 'UTC')"
		}
		if x = s.convert(keyword, x, catalog.Timestamp.Type().WithDigits(microseconds)); to.Kind == catalog.Timestamp {
			return x
		}
	case to.Kind == catalog.Time:
		to = to.WithDigits(microseconds)
	case to.Integral(): // DuckDB rounds a fraction.
		x = s.convert(keyword, "trim("+x+")", catalog.DecimalType(catalog.MaxPrecision, 0))
	case to.Kind == catalog.Decimal:
		x = "trim(" + x + ")"
	case to.Kind == catalog.Boolean:
		x = "regexp_replace(regexp_replace(" + x + `, '(?i)^y(es)?\z', 't'), '(?i)^no?\z', 'f')`
	}
	return s.convert(keyword, x, to)
}
