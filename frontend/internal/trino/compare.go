package trino

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Comparable converts values so that an operator of package plan can compare them.
func Comparable(values ...*plan.Scalar) ([]*plan.Scalar, error) {
	unified, t, err := Unify(values...)
	if err == nil && t.Numeric() {
		// This converts a literal, where it can, in place of a column.
		unified, _, err = typing.Unify(typing.Inequality, values...)
	}
	return unified, err
}

// Compare returns a f b. Either may be in it twice.
func Compare(f plan.Func, a, b *plan.Scalar) (*plan.Scalar, error) {
	if isRow(a) && isRow(b) && len(a.Args) == len(b.Args) && (f == plan.Eq || f == plan.Ne || f == plan.NotDistinct) {
		return compareRows(f, a, b)
	}
	both, err := Comparable(a, b)
	if err != nil {
		return nil, err
	}
	a, b = both[0], both[1]
	switch t, equality := a.Type, f == plan.Eq || f == plan.Ne; {
	case t.Nested() && equality:
		return negatedIf(f == plan.Ne, own("$equal", catalog.Boolean.Type(), a, b)), nil
	case f == plan.NotDistinct:
		a, b = Key(a), Key(b)
	case t.Holds(catalog.Map, catalog.JSON) && !equality:
		return nil, fmt.Errorf("%s is not supported on values of type %s", f, t)
	case t.Nested():
		return own("$less", catalog.Boolean.Type(), ordered(f, a, b)...), nil
	case equality && mayBeNaN(a) && mayBeNaN(b):
		return negatedIf(f == plan.Ne, unlessNaN(plan.Test(plan.Eq, a, b), a, b)), nil
	case (f == plan.Gt || f == plan.Ge) && mayBeNaN(a):
		return unlessNaN(plan.Test(f, a, b), a, b), nil
	case (f == plan.Lt || f == plan.Le) && mayBeNaN(b):
		return unlessNaN(plan.Test(f, a, b), b, a), nil
	}
	return plan.Test(f, a, b), nil
}

// Key returns a value in the form in which equal ones are alike, as grouping needs them.
func Key(s *plan.Scalar) *plan.Scalar {
	if !s.Type.Holds(catalog.Map) {
		return s
	}
	return own("$sorted", s.Type, s)
}

// ordered returns the lesser side, the greater side, and whether they may be equal.
func ordered(f plan.Func, a, b *plan.Scalar) []*plan.Scalar {
	if f == plan.Gt || f == plan.Ge {
		a, b = b, a
	}
	return []*plan.Scalar{a, b, plan.Bool(f == plan.Le || f == plan.Ge)}
}

func isRow(s *plan.Scalar) bool { return s.Func == function.TrinoPrefix+"$row" }

func compareRows(f plan.Func, a, b *plan.Scalar) (*plan.Scalar, error) {
	each := f
	if f == plan.Ne {
		each = plan.Eq
	}
	terms := make([]*plan.Scalar, len(a.Args))
	for i := range terms {
		var err error
		if terms[i], err = Compare(each, a.Args[i], b.Args[i]); err != nil {
			return nil, err
		}
	}
	return negatedIf(f == plan.Ne, plan.AllOf(terms...)), nil
}

func negatedIf(negate bool, s *plan.Scalar) *plan.Scalar {
	if negate {
		return plan.Test(plan.Not, s)
	}
	return s
}

func mayBeNaN(s *plan.Scalar) bool {
	switch {
	case !s.Type.Floating() || s.IsLiteral() || s.Volatile && len(s.Args) == 0:
		return false
	case s.Func == plan.Cast:
		return mayBeNaN(s.Args[0])
	}
	return true
}

// unlessNaN makes a comparison false where one side is NaN, which for package plan is the greatest number.
func unlessNaN(comparison, side, other *plan.Scalar) *plan.Scalar {
	isNumber := plan.Test(plan.Le, side, plan.Literal("Infinity", side.Type))
	if !other.IsLiteral() || other.Null {
		isNumber = plan.AnyOf(isNumber, plan.Test(plan.IsNull, other))
	}
	return plan.AllOf(comparison, isNumber)
}

// Repeats reports whether [Compare] or [In] may have the value more than once.
func Repeats(s *plan.Scalar) bool { return mayBeNaN(s) || s.Type.Nested() }

// In returns value IN (list).
func In(value *plan.Scalar, list []*plan.Scalar) (*plan.Scalar, error) {
	if !value.Type.Nested() && !slices.ContainsFunc(list, mayBeNaN) {
		args, err := Comparable(append([]*plan.Scalar{value}, list...)...)
		return plan.Test(plan.In, args...), err
	}
	terms, err := EqualEach(value, list)
	if err != nil {
		return nil, err
	}
	if value.Type.Nested() && !value.Constant() && isLookedUp(list) {
		same, _ := Compare(plan.Eq, value, value) // It was compared with the list.
		terms = append(terms, plan.AllOf(plan.Test(plan.IsNull, same), plan.Null(catalog.Boolean.Type())))
	}
	return plan.AnyOf(terms...), nil
}

// EqualEach compares a value with each of a list. Numbers are compared in the one type that holds them all.
func EqualEach(value *plan.Scalar, list []*plan.Scalar) (terms []*plan.Scalar, err error) {
	all := append([]*plan.Scalar{value}, list...)
	if value.Type.Numeric() {
		all, err = Comparable(all...)
	}
	terms = make([]*plan.Scalar, len(list))
	for i := 0; i < len(terms) && err == nil; i++ {
		terms[i], err = Compare(plan.Eq, all[0], all[i+1])
	}
	return terms, err
}

// isLookedUp reports whether a list has several constants without a NULL in them, and nothing that
// varies. Trino then gives NULL for a row or an array with a NULL member, even if another member differs.
func isLookedUp(list []*plan.Scalar) bool {
	whole := slices.DeleteFunc(slices.Clone(list), holdsNull)
	return plan.ColsOf(list).Empty() && slices.ContainsFunc(whole, func(s *plan.Scalar) bool { return !s.Equal(whole[0]) })
}

func holdsNull(s *plan.Scalar) bool { return s.Null || slices.ContainsFunc(s.Args, holdsNull) }

// Condition returns s as a boolean, which nothing else converts to.
func Condition(s *plan.Scalar) (*plan.Scalar, error) {
	if s.Type.Kind != catalog.Boolean && !untyped(s) {
		return nil, fmt.Errorf("a condition must be boolean, not %s", TypeName(s.Type))
	}
	return coerce(s, catalog.Boolean.Type()), nil
}

// Case returns a CASE from pairs of condition and result, then the ELSE result.
func Case(args ...*plan.Scalar) (*plan.Scalar, error) {
	var results []*plan.Scalar
	for pair := range slices.Chunk(args, 2) {
		results = append(results, pair[len(pair)-1])
	}
	results, t, err := Unify(results...)
	out := make([]*plan.Scalar, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		if out[i] = results[i/2]; i%2 == 0 && i < len(args)-1 {
			out[i], err = Condition(args[i])
		}
	}
	if err != nil {
		return nil, err
	}
	return plan.Call(plan.Case, t, out...), nil
}
