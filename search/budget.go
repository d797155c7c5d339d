package search

import (
	"math"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// workLimit is the limit that a search meets when it has no work left.
const workLimit = "the work exceeded the budget"

// spend counts work, and now and then looks for cancellation.
func (s *searcher) spend(units int) {
	const pollEvery = 1024
	if s.work += units; s.work >= s.nextPoll {
		s.nextPoll = s.work + pollEvery
		s.fail(s.done())
	}
}

// spendOnKeys counts the work of a need that names many columns. To match them with those
// of an operator takes quadratic time.
func (s *searcher) spendOnKeys(n int) {
	const linear, square = 8, 256
	if n >= linear {
		s.spend(n/linear + n*n/square)
	}
}

// breadth returns how many groups that of op counts as: several, for a join on many columns.
func breadth(op memo.Operator, inputs []*props.Logical) int {
	const usual = 4
	if join, ok := op.(interface{ Uses() props.ColSet }); ok && len(inputs) == 2 {
		return max(1, join.Uses().Len()/usual)
	}
	return 1
}

func (s *searcher) remaining() int {
	if s.config.Budget == 0 {
		return math.MaxInt32
	}
	// A search that cannot be complete any more has less to gain.
	if len(s.limits) > 0 {
		return s.config.Budget/4 - s.work
	}
	return s.config.Budget - s.work
}

// overBudget reports whether the budget is spent, and if so marks the search incomplete.
func (s *searcher) overBudget() bool {
	if s.remaining() > 0 {
		return false
	}
	s.meet(workLimit)
	return true
}

// crowded reports whether the rules have had their share of the budget, and if so
// marks the search incomplete. Alternatives are no use without the work to cost them.
func (s *searcher) crowded() bool {
	const budgetForEach, exprsForEach = 64, 4
	switch most, added := s.config.Budget/budgetForEach, len(s.memo.Exprs())-s.given; {
	case s.config.Budget == 0:
		return false
	case s.made > most:
		s.meet("the rules made too many groups")
	case added > exprsForEach*most, len(s.limits) > 0 && added > most:
		s.meet("the rules made too many expressions")
	default:
		return false
	}
	return true
}

// mayExplore reports whether rules that are not essential may still add to the memo.
func (s *searcher) mayExplore() bool { return !s.overBudget() && !s.crowded() }

// meet records a limit.
func (s *searcher) meet(limit string) {
	if !slices.Contains(s.limits, limit) {
		s.limits = append(s.limits, limit)
	}
}

// sureChoice is the candidate of a group that has the lowest floor if nothing more is
// built. The candidate is nil, and the floor infinite, if all need deferred work.
type sureChoice struct {
	candidate *candidate
	floor     float64
}

func (state *groupState) surest() *sureChoice {
	if state.sure != nil {
		return state.sure
	}
	state.sure = &sureChoice{floor: math.Inf(1)}
	for _, c := range state.candidates {
		if c.later != nil || c.floor >= state.sure.floor {
			continue
		}
		floor := c.own
		for _, in := range c.below {
			floor += in.surest().floor
		}
		if floor < state.sure.floor {
			*state.sure = sureChoice{c, floor}
		}
	}
	return state.sure
}

// askSurest tries the group's surest candidate. Past the budget a goal takes the first
// plan that it finds, and the lowest floor is a poor guide to that: it may rest on
// deferred work that will never be done. So this candidate goes first, and a goal
// during which the budget ran out tries it last.
func (site *Site) askSurest() {
	if sure := site.state.surest(); sure.floor < site.best.limit {
		site.best.insists = site.best.found
		site.askExpr(sure.candidate)
		site.best.insists = false
	}
}
