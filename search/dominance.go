package search

import (
	"math"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// A model's floors leave out the network, so they tell few join orders apart. The
// cost of a group of which nothing is required is a far closer bound, and is known
// once two of its goals are solved. This file prunes by it.

// Monotone promises that no requirement makes the group of the match cheaper than
// it is with none, but for a runtime filter that may pass joins, and that the group's
// own expressions put no such filter on a monotone input.
func (c *Context) Monotone() {
	l := c.group.Logical()
	c.s.state(c.group).monotone = l.Reads == 0 && !l.Replicable && len(c.s.config.Cluster.Lifespans(l)) == 0
}

// leastCost returns a cost that the group is not under, unless a filter passes its joins.
func (state *groupState) leastCost() float64 { return max(state.floor, state.least) }

// mayOutbid reports whether the goal's candidates are bounded by their inputs' least costs.
func (site *Site) mayOutbid() bool {
	f := site.goal.Required.Filter
	return site.state.monotone && !site.s.config.NoPruning && (f == nil || f.AboveJoins)
}

// outbid reports whether a candidate loses by what its inputs cost at best, which
// it solves them to learn.
func (site *Site) outbid(c *candidate) bool {
	s, least := site.s, c.own
	for _, in := range c.below {
		least += in.leastCost()
	}
	if len(c.below) > 2 || math.IsInf(site.best.limit, 1) {
		return site.prunes(least)
	}
	for _, in := range c.below {
		if in.monotone && !in.exact && least <= site.best.limit*slack {
			least -= in.leastCost()
			s.tighten(in, s.share(site.best.limit, least))
			least += in.leastCost()
		}
	}
	return site.prunes(least)
}

// tighten finds what a monotone group costs with no requirement, or that this is
// above bound.
func (s *searcher) tighten(state *groupState, bound float64) {
	g := state.group
	spread := s.memo.Goal(g, props.Required{Distribution: props.SpreadOut(), Bare: true})
	single := s.memo.Goal(g, props.Required{Distribution: props.OnSingleNode(), Bare: true})
	if s.solve(spread, bound) {
		bound = spread.Cost()
	}
	s.solve(single, bound)
	least := math.Inf(1)
	for _, free := range [...]*memo.Goal{spread, single} {
		if cost := s.lowerBound(free); free.State() != memo.Impossible && cost < least {
			least, state.exact = cost, free.State() == memo.Solved
		}
	}
	if !math.IsInf(least, 1) {
		state.least = least / slack
	}
}
