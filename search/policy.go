package search

import (
	"math"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// satisfiedNatively reports whether some expression of g's group, left to
// itself and run over its inputs' own best plans, delivers g's distribution.
// Under [Config.OnlyUnsatisfied] no exchange is then considered for g.
func (s *searcher) satisfiedNatively(g *memo.Goal) bool {
	known, ok := s.native[g]
	if !ok {
		want := props.Required{Distribution: g.Required.Distribution, Shared: g.Required.Shared, Bare: true}
		known = s.deliversUnasked(g.Group(), want) && s.solve(s.memo.Goal(g.Group(), want), math.Inf(1))
		s.native[g] = known
	}
	return known
}

// deliversUnasked tries the group spread over the workers, or on one node if
// it cannot be spread.
func (s *searcher) deliversUnasked(group *memo.Group, want props.Required) bool {
	for _, d := range []props.Distribution{props.SpreadOut(), props.OnSingleNode()} {
		free := s.memo.Goal(group, props.Required{Distribution: d, Shared: want.Shared, Bare: true})
		if !s.solve(free, math.Inf(1)) {
			continue
		}
		for _, choice := range s.choices(free) {
			if n := s.extractChoice(free, &choice); n != nil && n.Delivered.Distributed(want.Distribution, n.Logical) {
				return true
			}
		}
		return false
	}
	return false
}
