package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// foldNot returns the simpler form of NOT s, or nil.
func foldNot(s *plan.Scalar) *plan.Scalar {
	if _, opposite := comparison(s.Func); opposite != "" {
		return plan.Test(opposite, s.Args...)
	}
	switch {
	case s.Null:
		return s
	case s.IsBool(true), s.IsBool(false):
		return plan.Bool(s.IsBool(false))
	case s.Func == plan.Not:
		return s.Args[0]
	case s.Func == plan.And:
		return connect(plan.Or, each(s.Args, not))
	case s.Func == plan.Or:
		return connect(plan.And, each(s.Args, not))
	}
	return nil
}

// not returns the negation of a folded expression.
func not(s *plan.Scalar) *plan.Scalar {
	if simpler := foldNot(s); simpler != nil {
		return simpler
	}
	return plan.Test(plan.Not, s)
}

// connect returns the AND or OR of one or more folded expressions.
func connect(f plan.Func, terms []*plan.Scalar) *plan.Scalar {
	return foldConnective(plan.Test(f, terms...))
}

// foldConnective flattens an AND or OR and drops the terms that decide nothing.
func foldConnective(s *plan.Scalar) *plan.Scalar {
	split, join, decisive := plan.Conjuncts, plan.AllOf, false
	if s.Func == plan.Or {
		split, join, decisive = plan.Disjuncts, plan.AnyOf, true
	}
	terms := distinct(split(s))
	if slices.ContainsFunc(terms, func(t *plan.Scalar) bool { return t.IsBool(decisive) }) {
		return plan.Bool(decisive)
	}
	if s.Func == plan.Or && len(terms) > 1 {
		if factored := factor(terms); factored != nil {
			return factored
		}
	}
	if len(terms) > 1 && slices.Equal(terms, s.Args) {
		return s
	}
	return join(terms...)
}

// factor returns the OR of terms with what they have in common taken out, or
// nil if that is nothing.
func factor(terms []*plan.Scalar) *plan.Scalar {
	common := plan.Conjuncts(terms[0])
	for _, term := range terms[1:] {
		own := plan.Conjuncts(term)
		if common = slices.DeleteFunc(common, func(s *plan.Scalar) bool { return !has(own, s) }); len(common) == 0 {
			return nil
		}
	}
	rest := each(terms, func(term *plan.Scalar) *plan.Scalar {
		return plan.AllOf(slices.DeleteFunc(plan.Conjuncts(term), func(s *plan.Scalar) bool { return has(common, s) })...)
	})
	// A term that can fail stays behind those that may guard it. If the rest can
	// fail too, either may be the guard.
	late, common := partition(common, canFail)
	if len(late) > 0 && slices.ContainsFunc(rest, canFail) {
		return nil
	}
	return connect(plan.And, slices.Concat(common, []*plan.Scalar{connect(plan.Or, rest)}, late))
}

// implied returns a condition on cols alone that cannot fail and is true wherever
// s is, or nil:
//
//	(a = 1 AND b = 2) OR (a = 3 AND b = 4)   implies   a = 1 OR a = 3
func implied(s *plan.Scalar, cols props.ColSet) *plan.Scalar {
	switch {
	case s.Volatile || !s.Cols().Intersects(cols):
		return nil
	case s.Cols().SubsetOf(cols) && !s.CanFail():
		return s
	case s.Func != plan.And && s.Func != plan.Or:
		return nil
	}
	var terms []*plan.Scalar
	for _, arg := range s.Args {
		if term := implied(arg, cols); term != nil {
			terms = append(terms, term)
		} else if s.Func == plan.Or {
			return nil
		}
	}
	if len(terms) == 0 {
		return nil
	}
	return connect(s.Func, terms)
}

// has reports whether list has a condition that is certain to agree with s.
func has(list []*plan.Scalar, s *plan.Scalar) bool {
	return !s.Volatile && slices.ContainsFunc(list, func(t *plan.Scalar) bool {
		if s.Cols() != t.Cols() {
			return false
		}
		return s.Equal(t) || s.Func == plan.Eq && t.Func == plan.Eq && s.Args[0].Equal(t.Args[1]) && s.Args[1].Equal(t.Args[0])
	})
}

// maxCompared bounds the search for a repeat, which keeps long lists linear.
const maxCompared = 64

// distinct drops repeated conditions from list, in place.
func distinct(list []*plan.Scalar) []*plan.Scalar {
	kept := list[:0]
	for _, s := range list {
		if !has(kept[:min(len(kept), maxCompared)], s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// conjuncts returns the terms of all the conditions, in a new slice.
func conjuncts(conditions ...*plan.Scalar) []*plan.Scalar {
	terms := make([]*plan.Scalar, 0, len(conditions))
	for _, s := range conditions {
		terms = addConjuncts(terms, s)
	}
	return terms
}

// addConjuncts appends the terms of s, which may be nil.
func addConjuncts(terms []*plan.Scalar, s *plan.Scalar) []*plan.Scalar {
	switch {
	case s == nil || s.IsBool(true):
		return terms
	case s.Func == plan.And:
		return append(terms, plan.Conjuncts(s)...)
	}
	return append(terms, s)
}

// partition returns the elements that pass a test, and the others.
func partition[T any](list []T, test func(T) bool) (yes, no []T) {
	for _, s := range list {
		if test(s) {
			yes = append(yes, s)
		} else {
			no = append(no, s)
		}
	}
	return yes, no
}

func isVolatile(s *plan.Scalar) bool { return s.Volatile }

// rejectedBy returns columns that are not NULL where all the conditions are true.
func rejectedBy(conditions []*plan.Scalar) props.ColSet {
	// A union for each condition would copy a large set each time.
	cols := make([]props.ColID, 0, 16)
	for _, s := range conditions {
		for c := range s.RejectsNulls().All() {
			cols = append(cols, c)
		}
	}
	return props.Cols(cols...)
}

// comparesWithLiterals reports whether s only compares one column with
// literals. It then has one result for all values that are equal, which 0.0 and
// -0.0 cast to text have not, and it cannot fail.
func comparesWithLiterals(s *plan.Scalar) bool {
	switch s.Func {
	case plan.And, plan.Or, plan.Not:
		return !slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Cols() != s.Cols() || !comparesWithLiterals(arg) })
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge, plan.In, plan.Like:
		return s.Args[0].Col != 0 && !slices.ContainsFunc(s.Args[1:], func(arg *plan.Scalar) bool { return !arg.IsLiteral() })
	}
	return false
}

// about returns a condition on one column as a condition on col.
func about(s *plan.Scalar, col props.ColID) *plan.Scalar {
	return s.Rename(func(props.ColID) props.ColID { return col })
}
