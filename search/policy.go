package search

import (
	"math"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// satisfiedNatively reports whether some expression of g's group, left to
// itself and run over its inputs' own best plans, delivers g's distribution.
// Under [Config.OnlyUnsatisfied] no exchange is then considered for g. To find
// out may take every choice of the group, so past the budget the answer is no. It
// stays so when a search that was cut short is resumed.
func (s *searcher) satisfiedNatively(g *memo.Goal) bool {
	known, ok := s.native[g]
	if resumed := s.config.Budget == 0 && len(s.limits) > 0; !ok && !resumed && !s.overBudget() {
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
			if s.overBudget() {
				return false
			}
			if n := s.overWinners(free, &choice); n != nil && n.Delivered.Distributed(want.Distribution, n.Logical) {
				return true
			}
		}
		return false
	}
	return false
}

// overWinners is extractChoice for a plan that is only read. It shares the plan of each goal
// among its uses, of which there may be exponentially many.
func (s *searcher) overWinners(g *memo.Goal, choice *memo.Choice) *memo.Node {
	inputs := make([]*memo.Node, len(choice.Inputs))
	for i, in := range choice.Inputs {
		if s.winners[in] == nil && s.solve(in, math.Inf(1)) {
			s.winners[in] = s.overWinners(in, in.Winner())
		}
		if inputs[i] = s.winners[in]; inputs[i] == nil {
			return nil
		}
	}
	n, err := Node(g, choice, inputs)
	s.fail(err)
	return n
}
