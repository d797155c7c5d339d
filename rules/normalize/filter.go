package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// filter returns the rows of n in which all the conditions are true.
func filter(n *plan.Node, conditions ...*plan.Scalar) *plan.Node {
	if len(conditions) == 0 || isEmpty(n) {
		return n
	}
	if below, ok := n.Op.(*plan.Filter); ok && !plan.AnyVolatile(below.Conjuncts...) {
		n, conditions = n.Inputs[0], slices.Concat(below.Conjuncts, conditions)
	}
	terms := distinct(conjuncts(each(conditions, withoutIsTrue)...))
	decideNullTests(terms, n.Logical.NotNull)
	decideByPins(terms)
	if slices.ContainsFunc(terms, neverTrue) {
		return noRows(n.Logical.Cols)
	}
	if terms = slices.DeleteFunc(terms, func(s *plan.Scalar) bool { return s.IsBool(true) }); len(terms) == 0 {
		return n
	}
	return plan.NewNode(&plan.Filter{Conjuncts: terms}, n)
}

// withoutIsTrue returns x for x IS TRUE, which keeps the same rows.
func withoutIsTrue(s *plan.Scalar) *plan.Scalar {
	if s != nil && s.Func == plan.NotDistinct && s.Args[1].IsBool(true) && s.Args[0].Type == s.Type && !s.Retest {
		return s.Args[0]
	}
	return s
}

// decideNullTests replaces IS [NOT] NULL by its result, for columns that have no NULL.
func decideNullTests(terms []*plan.Scalar, notNull props.ColSet) {
	for i, s := range terms {
		negated := s.Func == plan.Not
		if negated {
			s = s.Args[0]
		}
		if s.Func == plan.IsNull && notNull.Has(s.Args[0].Col) {
			terms[i] = plan.Bool(negated)
		}
	}
}

// decideByPins replaces a term by its result, if another gives its column a value:
//
//	a = 1 AND a < 5   =>   a = 1 AND TRUE
func decideByPins(terms []*plan.Scalar) {
	for i, pin := range terms[:min(len(terms), maxCompared)] {
		if _, value, ok := pin.Pins(); ok && pin.Func == plan.Eq && value.IsLiteral() {
			for k, s := range terms {
				if k == i || s.Cols() != pin.Cols() || !comparesWithLiterals(s) {
					continue
				}
				if result := fold(s.Substitute(func(*plan.Scalar) *plan.Scalar { return value })); result.IsLiteral() {
					terms[k] = result
				}
			}
		}
	}
}
