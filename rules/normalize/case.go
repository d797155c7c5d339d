package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// maxArms is the most WHENs of a CASE that is taken apart.
const maxArms = 8

// withoutCase returns a condition that is true where s is, with AND and OR for a CASE. Its terms
// can then go to their own tables, or be keys:
//
//	CASE WHEN p THEN 1 ELSE 0 END = 1   =>   p
//	CASE WHEN p THEN a.x = b.x ELSE q END   =>   p AND a.x = b.x OR p IS NOT TRUE AND q
//	greatest(x, y) > 5   =>   x > 5 OR y > 5
//
// A CASE that guards something which can fail stays.
func withoutCase(s *plan.Scalar) *plan.Scalar {
	if s.Func == plan.And || s.Func == plan.Or {
		if terms, changed := mapped(s.Args, withoutCase); changed {
			return connect(s.Func, terms)
		}
		return s
	}
	if terms := onAnyArgument(s); terms != nil {
		return connect(plan.Or, terms)
	}
	arms := testedArms(s)
	if arms == nil {
		return s
	}
	rest := arms[len(arms)-1]
	for i := len(arms) - 3; i >= 0; i -= 2 {
		when, then := arms[i], arms[i+1]
		if !then.IsBool(true) {
			rest = connect(plan.And, []*plan.Scalar{notTrue(when), rest})
		}
		rest = connect(plan.Or, []*plan.Scalar{connect(plan.And, []*plan.Scalar{when, then}), rest})
	}
	return rest
}

// onAnyArgument returns the comparison s for each argument of its greatest or least, if
// it is true where one of those is. Both functions skip NULLs.
func onAnyArgument(s *plan.Scalar) []*plan.Scalar {
	var extreme plan.Func
	switch s.Func {
	case plan.Gt, plan.Ge:
		extreme = "greatest"
	case plan.Lt, plan.Le:
		extreme = "least"
	default:
		return nil
	}
	of, bound := s.Args[0], s.Args[1]
	if of.Func != extreme || len(of.Args) > maxArms || !bound.Constant() || s.Volatile || s.CanFail() || !plan.Interchangeable(of.Type) ||
		slices.ContainsFunc(of.Args, func(arg *plan.Scalar) bool { return arg.Type != of.Type }) {
		return nil
	}
	return each(of.Args, func(arg *plan.Scalar) *plan.Scalar { return fold(s.WithArgs(arg, bound)) })
}

// testedArms returns the arguments of a CASE that is true where s is, or nil if s is no test of a
// CASE that is worth taking apart. No result is NULL.
func testedArms(s *plan.Scalar) []*plan.Scalar {
	choice, test := s, func(result *plan.Scalar) *plan.Scalar { return result }
	if mirror, _ := comparison(s.Func); mirror != "" || s.Func == plan.In {
		choice, test = s.Args[0], func(result *plan.Scalar) *plan.Scalar {
			return fold(s.WithArgs(slices.Concat([]*plan.Scalar{result}, s.Args[1:])...))
		}
	}
	if choice.Func != plan.Case || len(choice.Args) > 2*maxArms+1 || s.Volatile || s.CanFail() {
		return nil
	}
	arms := slices.Clone(choice.Args)
	for i, arm := range arms {
		if i%2 == 0 && i < len(arms)-1 {
			continue
		}
		if choice != s && !arm.IsLiteral() {
			return nil
		}
		switch arms[i] = test(arm); {
		case arms[i].Null:
			arms[i] = plan.Bool(false)
		case !arms[i].IsLiteral() && (choice != s || !slices.ContainsFunc(plan.Conjuncts(arm), equatesColumns)):
			return nil
		}
	}
	return arms
}

// equatesColumns reports whether s is an equality with columns on both sides.
func equatesColumns(s *plan.Scalar) bool {
	return s.Func == plan.Eq && !s.Args[0].Cols().Empty() && !s.Args[1].Cols().Empty()
}

// notTrue returns s IS NOT TRUE.
func notTrue(s *plan.Scalar) *plan.Scalar {
	if s.NeverNull(props.ColSet{}) {
		return not(s)
	}
	if comparesWithLiterals(s) && len(s.Args) == 2 && s.Args[0].Col != 0 && s.Args[1].IsLiteral() && !s.Args[1].Null {
		return plan.AnyOf(not(s), plan.Test(plan.IsNull, s.Args[0])) // Statistics and partitions can be read for this.
	}
	return plan.Test(plan.Not, plan.Test(plan.NotDistinct, s, plan.Bool(true)))
}
