package typing

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Use is the purpose for which values are brought to one type.
type Use uint8

// The uses of a common type.
const (
	// Choice is the result of CASE, COALESCE or a column of VALUES.
	Choice Use = iota
	// Equality also converts a string column to the other side's type.
	Equality
	// Inequality does not.
	Inequality
	// Union is a column of a set operation. Literals have their own types, and
	// anything converts to a string.
	Union
)

// Unify casts the values to their common type, which it also returns.
func Unify(use Use, values ...*plan.Scalar) ([]*plan.Scalar, catalog.Type, error) {
	t, err := Common(use, values...)
	if err != nil || t.Kind == catalog.Unknown {
		return values, t, err
	}
	out := make([]*plan.Scalar, len(values))
	for i, s := range values {
		if out[i], err = Cast(s, t); err != nil {
			return nil, t, err
		}
	}
	return out, t, nil
}

// Common returns the type to which all the values convert.
func Common(use Use, values ...*plan.Scalar) (catalog.Type, error) {
	if anyOpen(values) {
		return catalog.Type{}, nil
	}
	// Literals come last, to adapt to the type that the other values settle on.
	var t catalog.Type
	for pass := range 3 {
		for _, s := range values {
			if isNull(s) || rank(use, s) != pass || pass > 0 && adapts(use, s, t) {
				continue
			}
			wider, ok := widen(use, t, s.Type)
			if !ok {
				return t, fmt.Errorf("cannot %s %s and %s without a cast", use.verb(), t, s.Type)
			}
			t = wider
		}
	}
	return t, nil
}

// anyOpen reports whether a value has a type that the planner does not know.
func anyOpen(values []*plan.Scalar) bool {
	return slices.ContainsFunc(values, func(s *plan.Scalar) bool { return s.Type.Kind == catalog.Unknown && !isNull(s) })
}

func (u Use) compares() bool { return u == Equality || u == Inequality }

func (u Use) verb() string {
	if u.compares() {
		return "compare"
	}
	return "combine"
}

// rank is 0 for a value with a firm type, 1 for a number that may adapt, and 2
// for a string that may.
func rank(use Use, s *plan.Scalar) int {
	switch {
	case use == Union || !s.IsLiteral():
		return 0
	case isString(s):
		return 2
	case isInteger(s) || use.compares() && isExact(s.Type):
		return 1
	}
	return 0
}

// adapts reports whether the literal s takes the type t. A comparison has the
// same result in any type that holds both sides, so it spares a column the cast.
func adapts(use Use, s *plan.Scalar, t catalog.Type) bool {
	if isString(s) {
		return t.Kind != catalog.Unknown
	}
	return (use.compares() || t.Integral()) && fits(s, t)
}

// widen returns the type that holds values of types a and b.
func widen(use Use, a, b catalog.Type) (catalog.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a.Kind == catalog.Unknown:
		return b, true
	case a.Nested():
		return function.WidenMembers(a, b, func(a, b catalog.Type) (catalog.Type, bool) { return widen(use, a, b) })
	case a.Kind == catalog.Varchar && b.Kind == catalog.JSON:
		return b, true
	case a.Kind == b.Kind && isTemporal(a):
		return a.Kind.Type(), true
	case b.Kind == catalog.Decimal && a.Numeric():
		return widenDecimal(use, a, b), true
	case b.Numeric():
		return b, a.Numeric() || b.Integral() || use == Equality || use == Union
	case (a.Kind == catalog.Date || a.Kind == catalog.Timestamp) && (b.Kind == catalog.Timestamp || b.Kind == catalog.TimestampTZ):
		return b, true
	case a.Kind != catalog.Varchar && b.Kind != catalog.Varchar:
		return a, false
	case use == Union && b.Kind == catalog.Blob:
		return b, true
	case use == Union:
		return catalog.Varchar.Type(), true
	case a.Kind == catalog.Varchar:
		return b, use == Equality
	}
	return a, use == Equality
}

// widenDecimal keeps the digits of both types. If 38 are too few, a result
// gives up digits after the point, and a comparison those before it.
func widenDecimal(use Use, a, b catalog.Type) catalog.Type {
	x, y := asDecimal(a), asDecimal(b)
	whole, scale := max(x.whole(), y.whole()), max(x.scale, y.scale)
	if !use.compares() && a.Kind == catalog.Decimal {
		scale = min(scale, catalog.MaxPrecision-whole)
	}
	return catalog.DecimalType(whole+scale, scale)
}

// Compare returns the comparison f of two values, or In of a value and a list.
func Compare(f plan.Func, values ...*plan.Scalar) (*plan.Scalar, error) {
	use := Inequality
	if f == plan.Eq || f == plan.Ne || f == plan.NotDistinct || f == plan.In {
		use = Equality
	}
	args, _, err := Unify(use, values...)
	if err != nil {
		return nil, err
	}
	return plan.Test(f, args...), nil
}

// Pairwise returns the AND of a comparison of each pair of values.
func Pairwise(f plan.Func, left, right []*plan.Scalar) (*plan.Scalar, error) {
	if len(left) != len(right) {
		return nil, fmt.Errorf("cannot compare %d values with %d", len(left), len(right))
	}
	terms := make([]*plan.Scalar, len(left))
	for i := range left {
		var err error
		if terms[i], err = Compare(f, left[i], right[i]); err != nil {
			return nil, err
		}
	}
	return plan.AllOf(terms...), nil
}

// Opposite returns the comparison that is true where f is false, or "" if f is
// not a comparison.
func Opposite(f plan.Func) plan.Func {
	for _, pair := range [...][2]plan.Func{{plan.Eq, plan.Ne}, {plan.Lt, plan.Ge}, {plan.Gt, plan.Le}} {
		switch f {
		case pair[0]:
			return pair[1]
		case pair[1]:
			return pair[0]
		}
	}
	return ""
}

// Condition returns s as a boolean.
func Condition(s *plan.Scalar) (*plan.Scalar, error) {
	if s.Type.Kind > catalog.Varchar {
		return nil, fmt.Errorf("a condition must be boolean, not %s", s.Type)
	}
	return Cast(s, catalog.Boolean.Type())
}

// Case returns a CASE from pairs of condition and result, then the ELSE result.
func Case(args ...*plan.Scalar) (*plan.Scalar, error) {
	last := len(args) - 1
	results := make([]*plan.Scalar, 0, last/2+1)
	for i := 1; i < last; i += 2 {
		results = append(results, args[i])
	}
	results, t, err := Unify(Choice, append(results, args[last])...)
	if err != nil {
		return nil, err
	}
	out := make([]*plan.Scalar, len(args))
	for i := 0; i < last; i += 2 {
		if out[i], err = Condition(args[i]); err != nil {
			return nil, err
		}
		out[i+1] = results[i/2]
	}
	out[last] = results[last/2]
	return plan.Call(plan.Case, t, out...), nil
}

// Choose returns a call of f, which returns one of its arguments.
func Choose(f plan.Func, args ...*plan.Scalar) (*plan.Scalar, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("%s needs an argument", f)
	}
	args, t, err := Unify(Choice, args...)
	if err != nil {
		return nil, err
	}
	return plan.Call(f, t, args...), nil
}

// NullIf returns NULLIF(a, b), in which a appears twice.
func NullIf(a, b *plan.Scalar) (*plan.Scalar, error) {
	// A NULLIF of another only adds an arm, or a chain would double at each link.
	var arms []*plan.Scalar
	if last := len(a.Args) - 1; a.Func == plan.Case && a.Args[last].Type == a.Type && !a.Args[last].IsLiteral() && givesNulls(a.Args[:last]) {
		arms, a = a.Args[:last], a.Args[last]
	}
	equal, err := Compare(plan.Eq, a, b)
	if err != nil {
		return nil, err
	}
	return plan.Call(plan.Case, a.Type, append(slices.Clip(arms), equal, plan.Null(a.Type), a)...), nil
}

// givesNulls reports whether each pair of a condition and a result gives NULL.
func givesNulls(arms []*plan.Scalar) bool {
	for arm := range slices.Chunk(arms, 2) {
		if !arm[1].Null {
			return false
		}
	}
	return true
}

// Between returns s BETWEEN low AND high, in which s appears twice. All three are
// compared in one type. That matters only to a quoted literal, or if the type rounds.
func Between(s, low, high *plan.Scalar) (*plan.Scalar, error) {
	args := []*plan.Scalar{s, low, high}
	t, err := Common(Inequality, args...)
	for i, arg := range args {
		if err == nil && t.Kind != catalog.Unknown && (isString(arg) || t.Numeric() && !isExact(t)) {
			args[i], err = Cast(arg, t)
		}
	}
	if err != nil {
		return nil, err
	}
	above, err := Compare(plan.Ge, args[0], args[1])
	if err != nil {
		return nil, err
	}
	below, err := Compare(plan.Le, args[0], args[2])
	if err != nil {
		return nil, err
	}
	return plan.AllOf(above, below), nil
}
