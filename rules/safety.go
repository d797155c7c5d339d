package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// tellsEqualsApart reports whether j may match one row and not another that is
// equal to it, so that neither can stand for both.
func tellsEqualsApart(j *plan.Join) bool {
	return !j.Test.RespectsEquality() || !respectEquality(j.Filter)
}

// varies reports whether a second copy of g may have other values than the first.
func varies(g *memo.Group) bool { return variesIn(g, props.ColSet{}) }

// variesIn is varies for copies whose values of some columns are compared with each other.
// Unless those are stored ones, even the last bit of an average counts.
func variesIn(g *memo.Group, compared props.ColSet) bool {
	// A group may be reached in very many ways, as that of a CTE in a chain is.
	seen, level := map[*memo.Expr]bool{}, plan.Invariant
	var visit func(*memo.Group) bool
	visit = func(g *memo.Group) bool {
		e := written(g)
		if ref, ok := e.Op.(*plan.Ref); ok && ref.Once || len(e.Inputs) == 0 {
			compared = compared.Minus(g.Logical().Cols)
			return false
		}
		if seen[e] {
			return false
		}
		seen[e], level = true, max(level, plan.VariationOf(e.Op, e.Inputs[0].Logical()))
		return level > plan.VariesBySteps || slices.ContainsFunc(e.Inputs, visit)
	}
	return visit(g) || level == plan.VariesBySteps && !compared.Empty()
}

// respectEquality reports whether expressions give one result for all values that are equal.
func respectEquality(list []*plan.Scalar) bool {
	return !slices.ContainsFunc(list, func(s *plan.Scalar) bool { return !s.RespectsEquality() })
}
