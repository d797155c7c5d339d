package search

import (
	"context"
	"math"
	"slices"

	"github.com/weir/weir/memo"
)

// A constraint is part of a goal. The search hands it to the inputs of each choice,
// and an input that it does not concern has the ordinary goal. So the winner under
// constraints is as exact as any, and shares all the work that it can.

// Refusal says why a plan does not obey a constraint.
type Refusal uint8

// The refusals. The zero value is for a constraint that was obeyed.
const (
	// Impossible: no plan obeys it.
	Impossible Refusal = iota + 1
	// Conflicting: none does that also obeys those before it.
	Conflicting
	// Abandoned: the budget ran out before one was found.
	Abandoned
)

// Constraints returns those of the search, for a rule that leaves out alternatives
// and must keep the ones that they ask for.
func (c *Context) Constraints() []memo.Constraint { return c.s.config.Constraints }

// Obeying returns the goal of the whole query under further constraints, solved, or
// nil if no plan obeys them.
func (r *Result) Obeying(ctx context.Context, constraints ...memo.Constraint) (*memo.Goal, error) {
	g := r.Memo.Constrained(r.Root, r.s.conjunctions.of(r.Root.Constraint(), constraints...))
	if solved, err := r.Solve(ctx, g); !solved || err != nil {
		return nil, err
	}
	return g, nil
}

// obey returns root under as many of the constraints as it can obey, the earlier
// first, and the refusal of each. The attempt to obey them all has the whole budget.
// If it fails the others share as much again: each may take half of what is left, or
// a small part of the whole if that is more.
func (s *searcher) obey(root *memo.Goal) (*memo.Goal, []Refusal) {
	constraints, start := s.config.Constraints, s.work
	refusals := make([]Refusal, len(constraints))
	// An ordinary goal has a plan at hand when the budget ends, but a constrained one may have none.
	const grace = 250_000
	whole, abandoned := max(0, s.remaining())+grace, false
	within := func(work int, c memo.Constraint, failure Refusal) Refusal {
		s.work, s.nextPoll, s.attemptEnd = start, start, start+work
		solved := s.solve(s.memo.Constrained(root, c), math.Inf(1))
		// The goals that one attempt has given up look impossible to the next.
		switch abandoned = abandoned || s.abandons(); {
		case solved:
			return 0
		case abandoned:
			return Abandoned
		}
		return failure
	}
	left := whole
	attempt := func(c memo.Constraint, failure Refusal) Refusal {
		refusal := within(max(left/2, whole/(4*len(constraints))), c, failure)
		left -= s.work - start
		return refusal
	}
	kept := s.conjunctions.of(nil, constraints...)
	first := within(whole, kept, Impossible)
	if first == 0 {
		return s.memo.Constrained(root, kept), refusals
	}
	kept = nil
	for i, c := range constraints {
		if refusals[i] = first; len(constraints) > 1 {
			refusals[i] = attempt(c, Impossible)
		}
		if refusals[i] == 0 {
			refusals[i] = attempt(s.conjunctions.of(kept, c), Conflicting)
		}
		if refusals[i] == 0 {
			kept = s.conjunctions.of(kept, c)
		}
	}
	if s.work = start; abandoned && kept != nil {
		s.meet(workLimit)
	}
	return s.memo.Constrained(root, kept), refusals
}

// abandons reports whether to stop looking for a plan that obeys.
func (s *searcher) abandons() bool { return s.config.Budget > 0 && s.work > s.attemptEnd }

// searchConstrained is [Site.search] for a goal with a constraint. It keeps the winner of
// the unconstrained goal if that obeys, and where there is no budget finds that first.
func (site *Site) searchConstrained() {
	s, group := site.s, site.goal.Group()
	free := s.memo.Constrained(site.goal, nil)
	if s.config.Budget == 0 && !s.solve(free, site.best.limit) {
		site.best.missed = s.lowerBound(free)
		return
	}
	if free.State() == memo.Solved && winnerObeys(free, site.goal.Constraint()) {
		site.best.lead(*free.Winner(), free.Cost())
		return
	}
	site.askEnforcers()
	site.askCandidates()
	// Past a limit no deferred work is done, but it may hold the only plans that obey.
	if !site.best.found && s.state(group).waiting > 0 && !s.mayExplore() && !s.abandons() {
		s.expand(group)
		site.askCandidates()
	}
}

func winnerObeys(g *memo.Goal, c memo.Constraint) bool {
	if c == nil {
		return true
	}
	for below := range c.Inputs(g, g.Winner()) {
		if slices.EqualFunc(g.Winner().Inputs, below, winnerObeys) {
			return true
		}
	}
	return false
}

// tryConstrained tries a choice once for each way to hand the goal's constraint down.
func (site *Site) tryConstrained(free memo.Choice) {
	s, choice := site.s, free
	choice.Inputs = make([]*memo.Goal, len(free.Inputs))
	for below := range site.goal.Constraint().Inputs(s.memo.Constrained(site.goal, nil), &free) {
		if s.spend(1); s.err != nil || s.abandons() {
			return
		}
		for i, in := range free.Inputs {
			choice.Inputs[i] = s.memo.Constrained(in, below[i])
		}
		if site.listing {
			site.record(choice)
		} else {
			site.compete(choice)
		}
	}
}
