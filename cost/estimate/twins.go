package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// filterTwins is filter for a result with equal columns. A leaf does not know that one of its
// columns copies another, so a test of both would count twice, and a later join would
// depend on which of them it names.
func (s *summary) filterTwins(conjuncts []*plan.Scalar, equal props.Classes) *summary {
	tested := plan.ColsOf(conjuncts)
	if s.only() == nil || !slices.ContainsFunc(equal, tested.Intersects) {
		return s.filter(conjuncts)
	}
	first := func(id props.ColID) props.ColID { return equal.Of(id).Intersect(tested).First() }
	var once []*plan.Scalar
	for _, c := range plan.Selective(conjuncts) {
		if c.Cols().Len() == 1 {
			c = c.Rename(first)
		}
		if !slices.ContainsFunc(once, c.Equal) {
			once = append(once, c)
		}
	}
	passed := s.filter(once)
	if passed.only() == nil {
		return passed
	}
	out := *passed.only()
	out.columns, out.continued = slices.Clone(out.columns), nil
	for i, c := range out.columns {
		if twin := out.find(first(c.id)); twin != nil {
			out.columns[i] = twin.named(c.id)
		}
	}
	return out.renew().summary()
}
