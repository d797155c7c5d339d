package search

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/slab"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Defer puts off adding alternatives to the group of the match until the search
// finds that one of them might win. It may never call apply.
//
// The rule promises that every plan which apply leads to computes all of inputs,
// and costs at least floor besides. The group must have a plan without them. apply
// works through the same Context, and may defer again. A pattern that looks into
// the group and accepts an expression there has all its deferred work done.
//
// Past the budget apply is called only for a goal that has no plan yet, and only if
// the rule is Essential and not TopDown. Such a rule's group needs no other plan.
func (c *Context) Defer(floor float64, apply func(), inputs ...*memo.Group) {
	const perUnit = 4
	s := c.s
	if s.deferralCount++; s.deferralCount%perUnit == 0 {
		s.spend(1)
	}
	d := s.deferredSlab.New()
	d.later, d.expr, d.own, d.below = d, c.match, floor, s.states(inputs)
	d.rule, d.group, d.apply = c.rule, c.group, apply
	d.essential = apply == nil || c.rule.Essential && !c.rule.TopDown
	s.wait(d)
}

// Postpone is [Context.Defer] for all that the rules which are not TopDown would do
// with the match. Only a TopDown rule may call it. The group needs no other plan:
// where it has none, the work is done even past the budget.
func (c *Context) Postpone(floor float64, inputs ...*memo.Group) {
	at := int(c.match.ID() - c.s.batchStart)
	if !c.rule.TopDown || at < 0 || at >= len(c.s.postponed) {
		c.s.fail(fmt.Errorf("rule %s may postpone only a match that it is the first to see", c.rule.Name))
		return
	}
	c.s.postponed[at] = true
	c.Defer(floor, nil, inputs...)
}

// Floor returns a price that the cost model puts no such step under, wherever it
// runs. It is for the promise that [Context.Defer] takes.
func (c *Context) Floor(op memo.Operator, out *props.Logical, inputs ...*props.Logical) float64 {
	c.s.logicals = append(c.s.logicals[:0], inputs...)
	return c.s.floorOfStep(op, out, c.s.logicals)
}

// deferred is work that a rule has put off.
type deferred struct {
	// candidate holds the rule's promise.
	candidate
	rule  *Rule
	group *memo.Group
	// apply is nil for an expression that was postponed.
	apply func()
	// essential work is done even past the budget, for a goal that has no plan yet.
	essential, done bool
}

// deferrals holds deferred work, of which a large join has many thousands.
type deferrals struct {
	deferredSlab  slab.Slab[deferred]
	deferredRefs  slab.Slab[*deferred]
	deferralCount int
}

func (s *searcher) wait(d *deferred) {
	state := s.state(d.group)
	state.deferred, state.waiting = s.deferredRefs.Append(state.deferred, d), state.waiting+1
}

// adoptDeferred hands the work of each group that was merged away to the group
// that took its place.
func (s *searcher) adoptDeferred() {
	for _, state := range s.groups {
		if state == nil || state.group.Current() == state.group {
			continue
		}
		for _, d := range state.deferred {
			if !d.done {
				s.wait(d)
			}
		}
		state.deferred, state.waiting = nil, 0
	}
}

func (s *searcher) run(d *deferred) {
	if d.done || s.err != nil {
		return
	}
	d.done = true
	s.state(d.group).waiting--
	if d.apply == nil {
		s.fireAll(s.shallow, d.expr)
		return
	}
	step := s.begin(d.rule, d.expr, d.group.Current())
	d.apply()
	s.end(step, Binding{Expr: d.expr})
}

// runDeferred does all of g's deferred work that the budget allows.
func (s *searcher) runDeferred(g *memo.Group) {
	state := s.state(g)
	for i := 0; i < len(state.deferred) && s.mayExplore(); i++ {
		s.run(state.deferred[i])
	}
}

// runPostponed lets every rule see the expressions that g has so far.
func (s *searcher) runPostponed(g *memo.Group) {
	for _, d := range s.state(g).deferred {
		if d.apply == nil {
			s.run(d)
		}
	}
}

// build replaces the candidate at a position, which is deferred work, by the
// candidates that the work adds.
func (s *searcher) build(g *memo.Group, at int) {
	state := s.state(g)
	c := state.candidates[at]
	state.candidates = slices.Delete(state.candidates, at, at+1)
	s.run(c.later)
	s.explore()
	s.consider(g, at, c.floor)
}

// expand leaves g with no deferred work.
func (s *searcher) expand(g *memo.Group) {
	state := s.survey(g)
	for at := 0; at < len(state.candidates) && s.err == nil; {
		if state.candidates[at].later == nil {
			at++
		} else {
			s.build(g, at)
		}
	}
}
