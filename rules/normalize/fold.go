package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// foldConstants computes what does not depend on the row, and puts conditions
// in the form that later rules and the estimator expect:
//
//	DATE '1998-12-01' - INTERVAL '90' DAY   =>   TIMESTAMP '1998-09-02 00:00:00'
//	NOT (5 < a OR b)                        =>   a <= 5 AND NOT b
//	(a AND b) OR (a AND c)                  =>   a AND (b OR c)
//
// Every step holds with NULLs. Whatever would overflow, round or fail is left
// for the engine.
func foldConstants(_ *Context, n *plan.Node) *plan.Node {
	if op := withNullSafeTests(mapScalars(n.Op, fold)); op != n.Op {
		return plan.NewNode(op, n.Inputs...)
	}
	return n
}

// fold returns the simplest form of s, or s if that is it.
func fold(s *plan.Scalar) *plan.Scalar {
	if len(s.Args) == 0 {
		return s
	}
	if args, changed := mapped(s.Args, fold); changed {
		s = s.WithArgs(args...)
	}
	if simpler := foldCall(s); simpler != nil && simpler.Type == s.Type {
		return simpler
	}
	return s
}

// foldCall simplifies a call whose arguments are folded, or returns nil.
func foldCall(s *plan.Scalar) *plan.Scalar {
	switch s.Func {
	case plan.And, plan.Or:
		return foldConnective(s)
	case plan.Not:
		return foldNot(s.Args[0])
	case plan.IsNull:
		if s.Args[0].IsLiteral() {
			return plan.Bool(s.Args[0].Null)
		}
	case plan.NotDistinct:
		return foldNotDistinct(s.Args[0], s.Args[1])
	case plan.In:
		return foldIn(s)
	case plan.Case:
		return foldCase(s)
	case plan.Coalesce:
		return foldCoalesce(s)
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		return foldComparison(s)
	case plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Mod, plan.Neg, plan.Cast, plan.TryCast, plan.Like, plan.Concat:
		if s.Func == plan.Cast && s.Type.Kind == catalog.Varchar && s.Args[0].Type == s.Type {
			return s.Args[0]
		}
		if slices.ContainsFunc(s.Args, isNull) && s.Type.Kind != catalog.Unknown {
			return plan.Null(s.Type)
		}
		return evaluate(s)
	}
	return nil
}

func isNull(s *plan.Scalar) bool { return s.Null }

// neverTrue reports whether s is the literal FALSE or NULL.
func neverTrue(s *plan.Scalar) bool { return s.Null || s.IsBool(false) }

// comparison returns what holds of b and a, and what holds of a and b instead,
// when f holds of a and b. Both are "" unless f is a comparison.
func comparison(f plan.Func) (mirror, opposite plan.Func) {
	switch f {
	case plan.Eq:
		return plan.Eq, plan.Ne
	case plan.Ne:
		return plan.Ne, plan.Eq
	case plan.Lt:
		return plan.Gt, plan.Ge
	case plan.Le:
		return plan.Ge, plan.Gt
	case plan.Gt:
		return plan.Lt, plan.Le
	case plan.Ge:
		return plan.Le, plan.Lt
	}
	return "", ""
}

func foldComparison(s *plan.Scalar) *plan.Scalar {
	a, b := s.Args[0], s.Args[1]
	switch {
	case a.Null || b.Null:
		return plan.Null(s.Type)
	case a.IsLiteral() && b.IsLiteral():
		if order, ok := compareLiterals(a, b); ok {
			return plan.Bool(holds(s.Func, order))
		}
	case a.IsLiteral():
		mirror, _ := comparison(s.Func)
		return fold(plan.Test(mirror, b, a))
	case s.Func == plan.Eq && b.IsBool(true):
		return a
	default:
		return withoutCast(s)
	}
	return nil
}

// holds reports whether the comparison f is true of two values in that order.
func holds(f plan.Func, order int) bool {
	switch {
	case order < 0:
		return f == plan.Lt || f == plan.Le || f == plan.Ne
	case order > 0:
		return f == plan.Gt || f == plan.Ge || f == plan.Ne
	}
	return f == plan.Eq || f == plan.Le || f == plan.Ge
}

// withoutCast compares a widened value with literals in its own type, if they
// all fit it. Otherwise it returns nil.
func withoutCast(s *plan.Scalar) *plan.Scalar {
	cast := s.Args[0]
	if cast.Func != plan.Cast || !widens(cast.Args[0].Type, cast.Type) {
		return nil
	}
	args := []*plan.Scalar{cast.Args[0]}
	for _, arg := range s.Args[1:] {
		narrow := convert(arg, args[0].Type)
		if narrow == nil {
			return nil
		}
		args = append(args, narrow)
	}
	return fold(s.WithArgs(args...))
}

func foldNotDistinct(a, b *plan.Scalar) *plan.Scalar {
	switch {
	case a.Null:
		return fold(plan.Test(plan.IsNull, b))
	case b.Null:
		return fold(plan.Test(plan.IsNull, a))
	}
	if order, ok := compareLiterals(a, b); ok {
		return plan.Bool(order == 0)
	}
	return nil
}

func foldIn(s *plan.Scalar) *plan.Scalar {
	value, list := s.Args[0], s.Args[1:]
	if len(list) == 1 {
		return fold(plan.Test(plan.Eq, value, list[0]))
	}
	if !value.IsLiteral() {
		return withoutCast(s)
	}
	tests := each(list, func(item *plan.Scalar) *plan.Scalar { return plan.Test(plan.Eq, value, item) })
	if result := fold(plan.AnyOf(tests...)); result.IsLiteral() {
		return result
	}
	return nil
}

func foldCase(s *plan.Scalar) *plan.Scalar {
	var args []*plan.Scalar
	otherwise := s.Args[len(s.Args)-1]
	for i := 0; i < len(s.Args)-1; i += 2 {
		if s.Args[i].IsBool(true) {
			otherwise = s.Args[i+1]
			break
		}
		if !neverTrue(s.Args[i]) {
			args = append(args, s.Args[i], s.Args[i+1])
		}
	}
	switch {
	case len(args) != 2 || s.Type.Kind == catalog.Unknown:
	case args[0].Func == plan.Not && testsNull(args[0].Args[0], args[1]):
		return plan.Call(plan.Coalesce, s.Type, args[1], otherwise)
	case testsNull(args[0], otherwise):
		return plan.Call(plan.Coalesce, s.Type, otherwise, args[1])
	}
	return choice(s, append(args, otherwise))
}

// testsNull reports whether test is "column IS NULL". A CASE that picks the column
// where that is false is a COALESCE, which a full join can partition on.
func testsNull(test, column *plan.Scalar) bool {
	return column.Col != 0 && test.Func == plan.IsNull && test.Args[0].Col == column.Col
}

func foldCoalesce(s *plan.Scalar) *plan.Scalar {
	var args []*plan.Scalar
	for _, arg := range s.Args {
		if arg.Null {
			continue
		}
		if args = append(args, arg); arg.IsLiteral() {
			break
		}
	}
	if len(args) == 0 {
		args = s.Args[:1]
	}
	return choice(s, args)
}

// choice returns a CASE or COALESCE with only some of its arguments. If its
// type is unknown, the engine needs them all to find it.
func choice(s *plan.Scalar, args []*plan.Scalar) *plan.Scalar {
	switch {
	case s.Type.Kind == catalog.Unknown:
		return nil
	case len(args) == 1:
		return args[0]
	case len(args) < len(s.Args):
		return plan.Call(s.Func, s.Type, args...)
	}
	return nil
}
