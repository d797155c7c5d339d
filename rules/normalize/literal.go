package normalize

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// evaluate returns the value of an operator or a cast on literals other than
// NULL, or nil if it is not certain what the engine would make of it.
func evaluate(s *plan.Scalar) *plan.Scalar {
	a, b := s.Args[0], s.Args[len(s.Args)-1]
	switch {
	case s.Func == plan.Cast || s.Func == plan.TryCast:
		return convert(a, s.Type)
	case !a.IsLiteral() || !b.IsLiteral():
		return nil
	case s.Func == plan.Concat && a.Type.Kind == catalog.Varchar && b.Type == a.Type:
		return plan.Literal(a.Value+b.Value, a.Type)
	case isExact(s.Type):
		return exactArithmetic(s.Func, a, b, s.Type)
	case s.Type.Kind == catalog.Double:
		return doubleArithmetic(s.Func, a, b)
	case s.Func == plan.Add && isInstant(b.Type):
		return shift(b, a, 1, s.Type)
	case s.Func == plan.Add:
		return shift(a, b, 1, s.Type)
	case s.Func == plan.Sub:
		return shift(a, b, -1, s.Type)
	}
	return nil
}

// convert returns a literal as a literal of type t with the same value, or nil.
func convert(s *plan.Scalar, t catalog.Type) *plan.Scalar {
	switch {
	case t.Kind == catalog.Unknown:
	case s.Type == t && s.IsLiteral():
		return s
	case isExact(t):
		if x, ok := exactValue(s); ok {
			return exactLiteral(x, t)
		}
	case t.Kind == catalog.Double:
		if x, ok := doubleValue(s); ok {
			return doubleLiteral(x)
		}
	case isInstant(t):
		if at, ok := instantValue(s); ok {
			return instantLiteral(at, t)
		}
	}
	return nil
}

// widens reports whether every value of type from is exactly one of type to.
func widens(from, to catalog.Type) bool {
	switch {
	case from.Integral() && to.Integral():
		return from.Kind <= to.Kind
	case isExact(from) && to.Kind == catalog.Decimal:
		return from.Scale <= to.Scale && wholeDigits(from) <= wholeDigits(to)
	}
	return from.Kind == catalog.Date && to.Kind == catalog.Timestamp
}

// compareLiterals orders two literals of one type, if it can.
func compareLiterals(a, b *plan.Scalar) (order int, ok bool) {
	switch {
	case !a.IsLiteral() || !b.IsLiteral() || a.Null || b.Null || a.Type != b.Type:
	case a.Type.Kind == catalog.Varchar, (a.IsBool(true) || a.IsBool(false)) && (b.IsBool(true) || b.IsBool(false)):
		return strings.Compare(a.Value, b.Value), true
	case isExact(a.Type):
		x, okA := exactValue(a)
		if y, okB := exactValue(b); okA && okB {
			return x.Cmp(y), true
		}
	case isInstant(a.Type):
		x, okA := instantValue(a)
		y, okB := instantValue(b)
		return x.Compare(y), okA && okB
	default:
		x, okA := doubleValue(a)
		y, okB := doubleValue(b)
		return cmp.Compare(x, y), okA && okB
	}
	return 0, false
}

func isExact(t catalog.Type) bool { return t.Integral() || t.Kind == catalog.Decimal }

// wholeDigits returns how many digits an exact type may have before the point.
func wholeDigits(t catalog.Type) int {
	if t.Kind == catalog.Decimal {
		return int(t.Precision - t.Scale)
	}
	return [...]int{catalog.TinyInt: 3, catalog.SmallInt: 5, catalog.Integer: 10, catalog.BigInt: 19, catalog.HugeInt: 39}[t.Kind]
}

func exactValue(s *plan.Scalar) (*big.Rat, bool) {
	if !s.IsLiteral() || !isExact(s.Type) || strings.Trim(s.Value, "-.0123456789") != "" {
		return nil, false
	}
	if _, fraction, _ := strings.Cut(s.Value, "."); len(fraction) > int(s.Type.Scale) {
		return nil, false
	}
	if n, err := strconv.ParseInt(s.Value, 10, 64); err == nil {
		return new(big.Rat).SetInt64(n), true
	}
	return new(big.Rat).SetString(s.Value)
}

// exactLiteral returns x as a value of an exact type, or nil if it is not one.
func exactLiteral(x *big.Rat, t catalog.Type) *plan.Scalar {
	if digits, exact := x.FloatPrec(); !exact || digits > int(t.Scale) {
		return nil
	}
	text := x.FloatString(int(t.Scale))
	whole, _, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
	if len(whole) > wholeDigits(t) || t.Integral() && x.Num().BitLen() >= 8*int(t.Width()) {
		return nil
	}
	return plan.Literal(text, t)
}

func exactArithmetic(f plan.Func, a, b *plan.Scalar, t catalog.Type) *plan.Scalar {
	x, okA := exactValue(a)
	y, okB := exactValue(b)
	switch {
	case !okA || !okB:
	case f == plan.Add:
		return exactLiteral(x.Add(x, y), t)
	case f == plan.Sub:
		return exactLiteral(x.Sub(x, y), t)
	case f == plan.Mul:
		return exactLiteral(x.Mul(x, y), t)
	case f == plan.Neg:
		return exactLiteral(x.Neg(x), t)
	}
	return nil
}

// doubleDigits is the most digits that every engine rounds to the same double.
const doubleDigits = 15

func doubleValue(s *plan.Scalar) (float64, bool) {
	if s.Type.Kind != catalog.Double && (!isExact(s.Type) || len(s.Value) > doubleDigits) {
		return 0, false
	}
	return s.Type.Ordinal(s.Value)
}

func doubleLiteral(x float64) *plan.Scalar {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return plan.Literal(strconv.FormatFloat(x, 'g', -1, 64), catalog.Double.Type())
}

func doubleArithmetic(f plan.Func, a, b *plan.Scalar) *plan.Scalar {
	x, okA := doubleValue(a)
	y, okB := doubleValue(b)
	switch {
	case !okA || !okB:
	case f == plan.Add:
		return doubleLiteral(x + y)
	case f == plan.Sub:
		return doubleLiteral(x - y)
	case f == plan.Mul:
		return doubleLiteral(x * y)
	case f == plan.Div:
		return doubleLiteral(x / y)
	case f == plan.Neg:
		return doubleLiteral(-x)
	}
	return nil
}
