package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// withNullSafeTests rewrites the conditions of a filter or a join in which tools
// spell out that NULL matches NULL, so that they can be keys:
//
//	a = b OR (a IS NULL AND b IS NULL)   =>   a IS NOT DISTINCT FROM b
//
// Where one side alone is NULL, the first is NULL and the second false. Only a
// condition cannot tell those apart.
func withNullSafeTests(op plan.Operator) plan.Operator {
	switch op := op.(type) {
	case *plan.Filter:
		if terms, changed := mapped(op.Conjuncts, nullSafeTests); changed {
			return &plan.Filter{Conjuncts: terms}
		}
	case *plan.Join:
		if terms, changed := mapped(op.Filter, nullSafeTests); changed {
			j := *op
			j.Filter = terms
			return &j
		}
	}
	return op
}

func nullSafeTests(s *plan.Scalar) *plan.Scalar {
	if s.Func == plan.And {
		if terms, changed := mapped(s.Args, nullSafeTests); changed {
			return s.WithArgs(terms...)
		}
	}
	if s.Func != plan.Or || len(s.Args) != 2 || s.Volatile || s.CanFail() {
		return s
	}
	for i, term := range s.Args {
		if a, b, ok := bothNull(term); ok {
			if equal := equalityOf(s.Args[1-i], a, b); equal != nil {
				return plan.Test(plan.NotDistinct, equal.Args...)
			}
		}
	}
	return s
}

// bothNull returns the operands of a IS NULL AND b IS NULL.
func bothNull(s *plan.Scalar) (a, b *plan.Scalar, ok bool) {
	if s.Func != plan.And || len(s.Args) != 2 || s.Args[0].Func != plan.IsNull || s.Args[1].Func != plan.IsNull {
		return nil, nil, false
	}
	return uncast(s.Args[0].Args[0]), uncast(s.Args[1].Args[0]), true
}

// equalityOf returns the term a = b of s, if its others only say that these are not NULL.
func equalityOf(s, a, b *plan.Scalar) *plan.Scalar {
	terms := slices.DeleteFunc(plan.Conjuncts(s), func(t *plan.Scalar) bool {
		return t.Func == plan.Not && t.Args[0].Func == plan.IsNull && slices.ContainsFunc([]*plan.Scalar{a, b}, uncast(t.Args[0].Args[0]).Equal)
	})
	if len(terms) != 1 || terms[0].Func != plan.Eq {
		return nil
	}
	x, y := terms[0].Args[0], terms[0].Args[1]
	if x.Type != y.Type || x.Type.Kind == catalog.Unknown || x.Type.Nested() {
		return nil
	}
	if x, y = uncast(x), uncast(y); x.Equal(a) && y.Equal(b) || x.Equal(b) && y.Equal(a) {
		return terms[0]
	}
	return nil
}

// uncast returns s without the casts at its top. One that cannot fail keeps NULL and only NULL.
func uncast(s *plan.Scalar) *plan.Scalar {
	for s.Func == plan.Cast {
		s = s.Args[0]
	}
	return s
}
