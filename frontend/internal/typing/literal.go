package typing

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

// String returns a string literal.
func String(text string) *plan.Scalar { return plan.Literal(text, catalog.Varchar.Type()) }

// Integer returns an integer literal of the narrowest type, from integer up.
func Integer(n int64) *plan.Scalar {
	if n == int64(int32(n)) {
		return plan.Literal(strconv.FormatInt(n, 10), catalog.Integer.Type())
	}
	return plan.Int(n)
}

// Number returns the literal that a SQL number spells.
func Number(text string) (*plan.Scalar, error) {
	text = strings.ReplaceAll(text, "_", "")
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	types := []catalog.Type{catalog.Integer.Type(), catalog.BigInt.Type(), catalog.HugeInt.Type()}
	if pointed {
		types = nil
		if digits := len(whole) + len(fraction); digits <= catalog.MaxPrecision {
			types = []catalog.Type{catalog.DecimalType(digits, len(fraction))}
		}
	}
	for _, t := range types {
		if value, ok := exactly(text, t); ok {
			return plan.Literal(value, t), nil
		}
	}
	if value, ok := floating(text, catalog.Double.Type()); ok {
		return plan.Literal(value, catalog.Double.Type()), nil
	}
	return nil, fmt.Errorf("cannot read the number %.40s", text)
}

// isNull reports whether s is a NULL or a parameter that takes its type from its context.
func isNull(s *plan.Scalar) bool {
	return (s.Null || s.Func == plan.Parameter) && s.Type.Kind == catalog.Unknown
}

func isString(s *plan.Scalar) bool {
	return s.IsLiteral() && !s.Null && s.Type.Kind == catalog.Varchar
}

func isInteger(s *plan.Scalar) bool {
	return s.IsLiteral() && !s.Null && s.Type.Kind == catalog.Integer
}

func isExact(t catalog.Type) bool { return t.Integral() || t.Kind == catalog.Decimal }

func isNumber(t catalog.Type) bool { return t.Numeric() || t.Kind == catalog.Boolean }

func isTemporal(t catalog.Type) bool { return t.Kind >= catalog.Date && t.Kind <= catalog.Interval }

// fits reports whether s is a number that type t holds without loss.
func fits(s *plan.Scalar, t catalog.Type) bool {
	if !s.IsLiteral() || s.Null || !isExact(s.Type) || !isExact(t) {
		return false
	}
	_, ok := exactly(s.Value, t)
	return ok
}

// exactly spells a plain decimal number as a value of the exact type t, if no
// digit is lost. Equal values of one type are spelt alike.
func exactly(text string, t catalog.Type) (string, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole+fraction == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return "", false
	}
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(fraction) > int(t.Scale) || len(whole) > catalog.MaxPrecision+1 ||
		t.Kind == catalog.Decimal && len(whole) > int(t.Precision-t.Scale) {
		return "", false
	}
	value := whole
	if whole == "" {
		value = "0"
	}
	if negative && whole+fraction != "" {
		value = "-" + value
	}
	if t.Scale > 0 {
		value += "." + fraction + strings.Repeat("0", int(t.Scale)-len(fraction))
	}
	return value, t.Kind == catalog.Decimal || inRange(value, t)
}

func inRange(integer string, t catalog.Type) bool {
	bits := 8 * int(t.Width())
	if t.Kind == catalog.HugeInt {
		n, ok := new(big.Int).SetString(integer, 10)
		return ok && n.BitLen() < bits
	}
	_, err := strconv.ParseInt(integer, 10, bits)
	return err == nil
}

func floating(text string, t catalog.Type) (string, bool) {
	bits := 8 * int(t.Width())
	x, err := strconv.ParseFloat(text, bits)
	return strconv.FormatFloat(x, 'g', -1, bits), err == nil && strings.Trim(text, "0123456789.eE+-") == ""
}

// Cast returns s as a value of type t. A literal stays a literal if its new
// spelling is certain.
func Cast(s *plan.Scalar, t catalog.Type) (*plan.Scalar, error) {
	switch {
	case s.Type == t:
		return s, nil
	case s.Null:
		return plan.Null(t), nil
	case isNull(s):
		return plan.Call(plan.Parameter, t, s.Args...), nil
	case (s.Type.Nested() || t.Nested()) && s.Type.Kind != t.Kind && !convertsToAny(s.Type) && !convertsToAny(t) && t.Kind != catalog.Map && s.Type.Kind != catalog.Map,
		isNumber(s.Type) && isTemporal(t) || isTemporal(s.Type) && isNumber(t):
		return nil, fmt.Errorf("cannot cast %s to %s", s.Type, t)
	case !s.IsLiteral():
	case s.Type.Kind == catalog.Varchar || isExact(s.Type) && t.Numeric() || s.Type.Kind == catalog.Date && t.Kind == catalog.Timestamp:
		text := strings.TrimSpace(s.Value)
		if value, ok := respell(text, t); ok {
			return plan.Literal(value, t), nil
		}
		if s.Type.Kind == catalog.Varchar && malformed(text, t) {
			return nil, fmt.Errorf("%s is not a valid %s", s, t)
		}
	}
	return plan.Call(plan.Cast, t, s), nil
}

// convertsToAny reports whether a type may be cast to and from every other.
func convertsToAny(t catalog.Type) bool {
	return t.Kind == catalog.Unknown || t.Kind == catalog.Varchar || t.Kind == catalog.JSON
}

var dateSyntax = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?$`)

// respell returns the usual spelling of a value of type t, if text is plainly one.
func respell(text string, t catalog.Type) (string, bool) {
	switch {
	case isExact(t):
		return exactly(text, t)
	case t.Numeric():
		return floating(text, t)
	case t.Kind == catalog.Boolean:
		b, err := strconv.ParseBool(text)
		return strconv.FormatBool(b), err == nil
	case t.Kind == catalog.Date || t.Kind == catalog.Timestamp || t.Kind == catalog.TimestampTZ:
		return respellInstant(text, t)
	case t.Kind == catalog.Interval:
		return ofOneUnit(text)
	}
	return "", false
}

// ofOneUnit spells an interval such as "30 mins", "2h" or "01:30:00" as a number of one unit.
func ofOneUnit(text string) (string, bool) {
	terms, ok := interval.Terms(text)
	var seconds int64
	for _, t := range terms {
		n, err := strconv.ParseInt(t.Count, 10, 31)
		switch {
		case err != nil || t.Unit == interval.Millisecond:
			return "", false
		case len(terms) == 1:
			return fmt.Sprint(n, " ", t.Unit), true
		case t.Unit.Seconds() == 0 || t.Unit.Seconds() > interval.Hour.Seconds():
			return "", false // Months and days are kept apart from seconds.
		}
		seconds += n * t.Unit.Seconds()
	}
	return fmt.Sprint(seconds, " second"), ok && max(seconds, -seconds) < 1e9
}

// malformed reports whether text, which respell did not take, is certainly no
// value of type t. The engine judges the doubtful cases.
func malformed(text string, t catalog.Type) bool {
	word := strings.ToLower(strings.TrimLeft(text, "+-"))
	noDigit := !strings.ContainsAny(text, "0123456789")
	switch t.Kind {
	case catalog.Date, catalog.Timestamp:
		return dateSyntax.MatchString(text) && !strings.HasPrefix(text, "0000") || noDigit && word != "infinity" && word != "inf" && word != "epoch"
	case catalog.Real, catalog.Double:
		return noDigit && word != "nan" && word != "inf" && word != "infinity"
	default:
		return noDigit && (isExact(t) || t.Kind == catalog.Interval || t.Kind == catalog.Time)
	}
}
