package trinosql

import (
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// arithmetic writes an operator of package plan, which has DuckDB's meaning.
func (s scope) arithmetic(e *plan.Scalar) string {
	x, y, sign := e.Args[0], e.Args[1], " "+string(e.Func)+" "
	if e.Func == plan.Add && (y.Type.Kind == catalog.Date || x.Type.Kind == catalog.Interval) || e.Func == plan.Mul && y.Type.Kind == catalog.Interval {
		x, y = y, x
	}
	if e.Type.Kind == catalog.Interval && x.Type.HasDate() && digitsOf(e) > milliseconds {
		s.note("Trino rounds the difference of two timestamps to milliseconds")
	}
	switch {
	case x.Type.Kind == catalog.Date && y.Type.Kind == catalog.Date:
		return "date_diff('day', " + s.top(y) + ", " + s.top(x) + ")"
	case x.Type.Kind == catalog.Date && y.Type.Integral():
		return "date_add('day', " + strings.TrimPrefix(sign[1:], "+ ") + s.compared(y) + ", " + s.top(x) + ")"
	case x.Type.Kind == catalog.Date && y.Type.Kind == catalog.Time:
		return "CAST(CAST(" + s.top(x) + " AS VARCHAR) || ' ' || CAST(" + s.top(y) + " AS VARCHAR) AS TIMESTAMP(6))"
	case e.Type.HasClock() && y.Type.Kind == catalog.Interval:
		return s.shifted(e, x, y)
	case e.Func == plan.Mul && x.Type.Kind == catalog.Interval:
		return s.scaled(x, y)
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
