package search

import (
	"math"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// slack widens bounds by a hair, so that rounding never prunes a winner.
const slack = 1 + 1e-12

// contest holds the best choice so far for a goal.
type contest struct {
	found  bool
	choice memo.Choice
	// limit is that choice's total, or the caller's bound until there is one.
	limit float64
	// missed is the least that anything which was pruned can cost.
	missed float64
	// insists is set while a choice is tried in full although the budget is spent.
	insists bool
}

// prunes reports whether something that costs at least floor can be skipped.
func (site *Site) prunes(floor float64) bool {
	if site.s.config.NoPruning || floor <= site.best.limit*slack {
		return false
	}
	site.best.missed = min(site.best.missed, floor)
	return true
}

// admits reports whether a choice of that total would take the lead. On a tie
// an expression beats an enforcer, and otherwise the earlier choice stays.
func (c *contest) admits(total float64, expr *memo.Expr) bool {
	return total < c.limit || total == c.limit && (!c.found || c.choice.Expr == nil && expr != nil)
}

func (c *contest) lead(choice memo.Choice, total float64) {
	choice.Inputs = append(c.choice.Inputs[:0], choice.Inputs...)
	c.found, c.choice, c.limit = true, choice, total
}

// solve reports whether g has a plan that costs at most bound. If it has, g is
// solved exactly: pruning drops only choices that cannot be the cheapest.
func (s *searcher) solve(g *memo.Goal, bound float64) bool {
	if s.lowerBound(g) > bound || g.State() == memo.Impossible || s.err != nil {
		return false
	}
	if g.State() == memo.Solved {
		return true
	}
	limit := bound
	if s.remaining() <= 0 {
		limit = math.Inf(1)
	}
	s.spend(1 + len(g.Required.Shared))
	site := s.enter(g)
	site.best.found, site.best.limit, site.best.missed = false, limit, math.Inf(1)
	site.search()
	switch {
	case site.best.found:
		s.memo.Solve(g, site.best.choice, site.best.limit)
	case math.IsInf(limit, 1):
		s.memo.RuleOut(g)
	case s.remaining() <= 0:
		s.memo.Bound(g, limit)
	case math.IsInf(site.best.missed, 1):
		s.memo.RuleOut(g)
	default:
		s.memo.Bound(g, max(limit, site.best.missed/slack))
	}
	s.leave()
	if s.config.Observer != nil {
		s.config.Observer(GoalSettled{Goal: g})
	}
	return g.State() == memo.Solved && g.Cost() <= bound
}

// search tries every choice for the site's goal. Enforcers go first: their
// input is usually solved already, so they give a tight bound at once.
func (site *Site) search() {
	if site.goal.Constraint() != nil {
		site.searchConstrained()
		return
	}
	if want := &site.goal.Required; !want.Bare && !want.Local() && (want.Kind == props.Any || want.Kind == props.Single) {
		site.searchThroughBare()
		return
	}
	site.askEnforcers()
	site.askCandidates()
}

// askCandidates tries the group's candidates, lowest floor first, and does the
// deferred work that might add a winner. What it learns raises the group's floor.
func (site *Site) askCandidates() {
	s, group := site.s, site.goal.Group()
	if f := site.goal.Required.Filter; f != nil && f.AboveJoins {
		return // Only an enforcer applies it.
	}
	state, lowest, dominates := s.survey(group), math.Inf(1), site.mayOutbid()
	spent := s.remaining() <= 0
	if spent && !site.best.found {
		site.askSurest()
	}
	for i := 0; i < len(state.candidates); i++ {
		c := state.candidates[i]
		if site.prunes(c.floor) || site.best.found && s.overBudget() {
			lowest = min(lowest, c.floor)
			break
		}
		switch {
		case dominates && site.outbid(c), !dominates && site.prunes(c.floorNow()):
		case c.later == nil:
			site.askExpr(c)
		case c.later.essential || s.mayExplore():
			s.build(group, i)
			i--
			continue
		}
		lowest = min(lowest, max(c.floor, c.floorNow()))
	}
	if !spent && s.remaining() <= 0 {
		site.askSurest()
	}
	state.floor = max(state.floor, lowest)
}

// searchThroughBare shares the work with the goal that exchanges ask for,
// which has the same choices but for the enforcers.
func (site *Site) searchThroughBare() {
	s, want := site.s, site.goal.Required
	if want.Kind == props.Single {
		site.askEnforcers()
	}
	want.Bare = true
	bare := s.memo.Goal(site.goal.Group(), want)
	if s.solve(bare, s.share(site.best.limit, 0)) && site.best.admits(bare.Cost(), bare.Winner().Expr) {
		site.best.lead(*bare.Winner(), bare.Cost())
	} else {
		site.best.missed = min(site.best.missed, s.lowerBound(bare))
	}
	if want.Kind != props.Single {
		site.askEnforcers()
	}
}

// mayLead reports whether an offer of the expression could still win, now that
// the goals of its inputs up to i are known. Most cannot, and are never priced.
func (site *Site) mayLead(i int) bool {
	s, least := site.s, site.asked.own
	for _, g := range site.goals[:i+1] {
		least += s.lowerBound(g)
	}
	for _, below := range site.asked.below[i+1:] {
		least += below.floor
	}
	if !site.prunes(least) {
		return true
	}
	const perUnit = 4
	if s.spared++; s.spared%perUnit == 0 {
		s.spend(1 + len(site.goal.Required.Shared))
	}
	return false
}

// compete solves the inputs of a choice and lets it lead if it is the cheapest.
func (site *Site) compete(choice memo.Choice) {
	s := site.s
	total, ok := site.total(&choice)
	if s.config.Observer != nil {
		seen := choice
		seen.Inputs = slices.Clone(choice.Inputs)
		s.config.Observer(ChoiceCosted{Goal: site.goal, Choice: seen, Total: total})
	}
	if ok && site.best.admits(total, choice.Expr) {
		site.best.lead(choice, total)
	}
	site.best.missed = min(site.best.missed, total)
}

// total returns the cost of a choice over its inputs' winners, unless it cannot lead.
func (site *Site) total(choice *memo.Choice) (float64, bool) {
	s, never := site.s, math.Inf(1)
	// rest is the least that the inputs not yet solved can cost.
	rest := 0.0
	for _, in := range choice.Inputs {
		if in.State() == memo.Impossible || in.State() != memo.Solved && site.best.found && !site.best.insists && s.overBudget() {
			return never, false
		}
		rest += s.lowerBound(in)
	}
	if site.prunes(choice.Cost + rest) {
		return never, false
	}
	total := choice.Cost
	for _, in := range choice.Inputs {
		rest = max(0, rest/slack-s.lowerBound(in))
		if !s.solve(in, s.share(site.best.limit, total+rest)) {
			site.best.missed = min(site.best.missed, total+s.lowerBound(in)+rest)
			return never, false
		}
		total += in.Cost()
	}
	return total, true
}

// lowerBound returns a cost that no plan for g is under.
func (s *searcher) lowerBound(g *memo.Goal) float64 {
	switch g.State() {
	case memo.Solved:
		return g.Cost()
	case memo.Impossible:
		return math.Inf(1)
	default:
	}
	state := s.state(g.Group())
	if f := g.Required.Filter; f == nil || f.AboveJoins {
		return max(g.Cost(), state.leastCost())
	}
	return max(g.Cost(), state.floor)
}

// share returns what is left of limit for one input once spent is paid.
func (s *searcher) share(limit, spent float64) float64 {
	if s.config.NoPruning || math.IsInf(limit, 1) {
		return math.Inf(1)
	}
	return limit*slack - spent
}
