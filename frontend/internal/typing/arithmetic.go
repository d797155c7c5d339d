package typing

import (
	"fmt"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

// decimal is the shape of an exact number.
type decimal struct{ precision, scale int }

func (d decimal) whole() int { return d.precision - d.scale }

func asDecimal(t catalog.Type) decimal {
	if t.Kind == catalog.Decimal {
		return decimal{int(t.Precision), int(t.Scale)}
	}
	digits := [...]int{catalog.TinyInt: 3, catalog.SmallInt: 5, catalog.Integer: 10, catalog.BigInt: 19, catalog.HugeInt: 38}
	return decimal{precision: digits[t.Kind]}
}

// wordPrecision is the most digits of a 64-bit decimal. A product of such
// decimals stays within it.
const wordPrecision = 18

// Negate returns -s.
func Negate(s *plan.Scalar) (*plan.Scalar, error) {
	if !s.Type.Numeric() && s.Type.Kind != catalog.Interval && s.Type.Kind != catalog.Unknown {
		return nil, fmt.Errorf("cannot negate a value of type %s", s.Type)
	}
	return plan.Call(plan.Neg, s.Type, s), nil
}

// Arithmetic returns a f b for Add, Sub, Mul, Div or Mod.
func Arithmetic(f plan.Func, a, b *plan.Scalar) (*plan.Scalar, error) {
	a, b = operand(a, b.Type), operand(b, a.Type)
	if f == plan.Add || f == plan.Sub {
		a, b = besideTime(f, a, b.Type), besideTime(f, b, a.Type)
	}
	switch {
	case a.Type.Kind == catalog.Unknown || b.Type.Kind == catalog.Unknown:
		return plan.Call(f, catalog.Type{}, a, b), nil
	case a.Type.Numeric() && b.Type.Numeric():
		t, err := numericResult(f, a.Type, b.Type)
		return plan.Call(f, t, a, b), err
	}
	kind := temporalResult(f, a.Type, b.Type)
	if kind == catalog.Unknown && (f == plan.Add || f == plan.Mul) {
		kind = temporalResult(f, b.Type, a.Type)
	}
	if kind == catalog.Unknown {
		return nil, fmt.Errorf("cannot compute %s %s %s without a cast", a.Type, f, b.Type)
	}
	return plan.Call(f, kind.Type(), a, b), nil
}

// operand adapts a literal to the type of the other operand.
func operand(s *plan.Scalar, other catalog.Type) *plan.Scalar {
	switch {
	case isNull(s) && other.Numeric():
		typed, _ := Cast(s, other) // which adapts to any type
		return typed
	case isInteger(s) && other.Integral() && fits(s, other):
		return plan.Literal(s.Value, other)
	}
	return s
}

// besideTime adapts a term of a sum or a difference to a temporal one. A string must plainly
// be an interval or, in a difference, a date.
func besideTime(f plan.Func, s *plan.Scalar, other catalog.Type) *plan.Scalar {
	if other.Kind == catalog.Date && s.Type.Integral() {
		return narrowed(s)
	}
	if !isString(s) || !isTemporal(other) {
		return s
	}
	t := s.Type
	if _, ok := interval.Terms(s.Value); ok && other.Kind != catalog.Date && (f == plan.Add || other.Kind != catalog.Time) {
		t = catalog.Interval.Type()
	} else if _, ok := respell(s.Value, other); ok && f == plan.Sub && other.HasDate() {
		t = other
	}
	s, _ = Cast(s, t) // which has just been read
	return s
}

func numericResult(f plan.Func, a, b catalog.Type) (catalog.Type, error) {
	kind := max(a.Kind, b.Kind)
	switch {
	case f == plan.Div && kind != catalog.Real:
		return catalog.Double.Type(), nil
	case kind != catalog.Decimal:
		return kind.Type(), nil
	}
	x, y := asDecimal(a), asDecimal(b)
	scale := max(x.scale, y.scale)
	precision := scale + max(x.whole(), y.whole())
	switch f {
	case plan.Mod:
		if precision > catalog.MaxPrecision {
			return catalog.Double.Type(), nil
		}
		return catalog.DecimalType(precision, scale), nil
	case plan.Mul:
		precision, scale = x.precision+y.precision, x.scale+y.scale
	default:
		precision++
	}
	if scale > catalog.MaxPrecision {
		return a, fmt.Errorf("the product needs %d digits after the point, and a decimal has at most %d", scale, catalog.MaxPrecision)
	}
	if f == plan.Mul && max(x.precision, y.precision) <= wordPrecision && scale < wordPrecision {
		precision = min(precision, wordPrecision)
	}
	return catalog.DecimalType(precision, scale), nil
}

// temporalResult returns the kind of a f b, or Unknown if it is not defined.
func temporalResult(f plan.Func, a, b catalog.Type) catalog.TypeKind {
	additive := f == plan.Add || f == plan.Sub
	switch {
	case a.Kind == catalog.Interval && b.Numeric() && (f == plan.Mul || f == plan.Div):
		return catalog.Interval
	case !additive:
	case a.Kind == catalog.Date && b.Integral() && b.Kind <= catalog.Integer:
		return catalog.Date
	case a.Kind == catalog.Date && (b.Kind == catalog.Interval || b.Kind == catalog.Time && f == plan.Add):
		return catalog.Timestamp
	case b.Kind == catalog.Interval && (a.HasDate() || a.Kind == catalog.Time || a.Kind == catalog.Interval):
		return a.Kind
	case f == plan.Sub && a.Kind == catalog.Date && b.Kind == catalog.Date:
		return catalog.BigInt
	case f == plan.Sub && a.HasDate() && b.HasDate():
		return catalog.Interval
	}
	return catalog.Unknown
}
