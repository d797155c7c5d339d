package trinosql

import (
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// arithmetic writes an operator of package plan, which has DuckDB's meaning.
func (s scope) arithmetic(e *plan.Scalar) string {
	x, y, sign := e.Args[0], e.Args[1], " "+string(e.Func)+" "
	if e.Func == plan.Add && (y.Type.Kind == catalog.Date || x.Type.Kind == catalog.Interval) {
		x, y = y, x
	}
	if y.Func == plan.Cast && y.Type.Kind == catalog.Interval && y.Args[0].IsLiteral() && !y.Args[0].Null {
		y = plan.Literal(y.Args[0].Value, y.Type)
	}
	switch {
	case x.Type.Kind == catalog.Date && y.Type.Kind == catalog.Date:
		return "date_diff('day', " + s.top(y) + ", " + s.top(x) + ")"
	case x.Type.Kind == catalog.Date && y.Type.Integral():
		return "date_add('day', " + strings.TrimPrefix(sign[1:], "+ ") + s.compared(y) + ", " + s.top(x) + ")"
	case y.Type.Kind == catalog.Interval && y.IsLiteral() && !y.Null && e.Func != plan.Mul:
		return s.as(x, e.Type) + sign + strings.Join(s.interval(y.Value), sign)
	case y.Type.Kind == catalog.Interval && e.Func != plan.Mul:
		return s.as(x, e.Type) + sign + s.operand(y)
	case e.Type.Floating():
		return s.as(x, e.Type) + sign + s.as(y, e.Type)
	case e.Type.Kind == catalog.Interval && e.Func == plan.Div:
		return s.failf("the division of an interval has no translation for Trino")
	case e.Func == plan.Mod:
		if n, known := y.Type.Ordinal(y.Value); !known || n == 0 {
			return s.operand(x) + " % NULLIF(" + s.top(y) + ", 0)"
		}
	case e.Func == plan.Div:
		return s.failf("the division of %s by %s has no translation for Trino", x.Type, y.Type)
	}
	return s.operand(x) + sign + s.operand(y)
}

// as writes an operand as a value of type t.
func (s scope) as(e *plan.Scalar, t catalog.Type) string {
	if e.Type == t || t.Kind == catalog.Unknown {
		return s.operand(e)
	}
	return s.conversion(plan.Call(plan.Cast, t, e))
}

// conversion writes a cast so that it gives what DuckDB's does.
func (s scope) conversion(e *plan.Scalar) string {
	arg, from, to, keyword := e.Args[0], e.Args[0].Type, e.Type, strings.ToUpper(string(e.Func))
	x := s.top(arg)
	switch {
	case arg.IsLiteral() && !arg.Null && from.Integral() && to.Kind == catalog.Double:
		return s.operand(plan.Literal(arg.Value, to))
	case from == to, from.Kind == catalog.BigInt && to.Kind == catalog.HugeInt:
		return s.operand(arg)
	case from.HasClock() && to.HasClock(): // It rounds no digit away.
		to = to.WithDigits(max(from.Digits(), to.Digits()))
	case from.Kind == catalog.Varchar && to.HasClock():
		to = to.WithDigits(microseconds)
	case from.Floating() && to.Integral(): // Trino rounds a half away from zero, and DuckDB to even.
		v := s.fresh("x", true)
		x = "transform(ARRAY[" + x + "], " + v + " -> IF(abs(" + v + " - truncate(" + v + ")) = 0.5, 2 * round(" + v + " / 2), " + v + "))[1]"
	case from.Kind == catalog.Varchar && to.Integral(): // DuckDB rounds a fraction.
		x = s.convert(keyword, "trim("+x+")", catalog.DecimalType(catalog.MaxPrecision, 0))
	case from.Kind == catalog.Varchar && to.Kind == catalog.Decimal:
		x = "trim(" + x + ")"
	case from.Kind == catalog.Varchar && to.Kind == catalog.Date && !arg.IsLiteral(): // DuckDB drops a time of day.
		x = s.convert(keyword, x, catalog.Timestamp.Type().WithDigits(microseconds))
	case from.Kind == catalog.Varchar && (to.Kind == catalog.Interval || to.Kind == catalog.Blob) && arg.IsLiteral():
		return s.literal(&plan.Scalar{Type: to, Value: arg.Value, Null: arg.Null})
	case (from.Kind == catalog.Timestamp || from.Kind == catalog.Time) && to.Kind == catalog.Varchar: // DuckDB writes no trailing zeros.
		return "regexp_replace(CAST(" + s.cast(x, from.WithDigits(microseconds)) + ` AS VARCHAR), '\.?0*$')`
	case to.Kind == catalog.Varchar && (from.Floating() || from.Nested() || from.Kind == catalog.Interval || from.Kind == catalog.TimestampTZ || from.Kind == catalog.Blob),
		from.Kind == catalog.Varchar && (to.Nested() || to.Kind == catalog.Interval || to.Kind == catalog.JSON || to.Kind == catalog.Blob),
		from.Kind == catalog.JSON:
		return s.failf("the cast from %s to %s has no translation for Trino", from, to)
	}
	if from.Kind == catalog.Varchar && e.Func == plan.TryCast {
		s.note("Trino reads fewer spellings of a " + to.String() + " than DuckDB, and TRY_CAST gives NULL for the others")
	}
	return s.convert(keyword, x, to)
}
