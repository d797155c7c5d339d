package search

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/weir/weir/internal/slab"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// candidate is a physical expression, or deferred work that may add some, with
// the least that a plan topped by it can cost.
type candidate struct {
	// expr is the expression, or the match of the rule that has deferred later.
	expr  *memo.Expr
	later *deferred
	// below are the inputs that every such plan computes.
	below []*groupState
	// own is the part of floor that the inputs' floors do not make up.
	own, floor float64
}

// floorNow returns the floor by what has since been learnt of the inputs.
func (c *candidate) floorNow() float64 {
	sum := c.own
	for _, in := range c.below {
		sum += in.floor
	}
	return sum
}

// surveys holds what is known of groups and their candidates.
type surveys struct {
	stateSlab     slab.Slab[groupState]
	stateRefs     slab.Slab[*groupState]
	candidateSlab slab.Slab[candidate]
	candidateRefs slab.Slab[*candidate]
}

// groupState is what a search knows of a group whatever is required of it.
type groupState struct {
	group *memo.Group
	// candidates are in the order of their floors, lowest first.
	candidates []*candidate
	// floor is a cost that no plan is under. It is infinite if there is no candidate.
	floor float64
	// monotone is set if no requirement makes the group cheaper than it is with
	// none. least is then a cost that it is not under with none, and its cost if exact.
	monotone, exact bool
	least           float64
	// deferred is all the work that rules have put off, of which waiting is not done.
	deferred []*deferred
	waiting  int
	// The first exprs expressions, and the first deferrals, have been considered.
	exprs, deferrals int

	// sure is found only past the budget.
	sure *sureChoice

	entered, left bool
	// solved is the searcher's count of that name when the group was left.
	solved int
}

func (s *searcher) state(g *memo.Group) *groupState {
	if id := int(g.ID()); id < len(s.groups) && s.groups[id] != nil {
		return s.groups[id]
	}
	return s.newState(g.Current())
}

func (s *searcher) states(groups []*memo.Group) []*groupState {
	states := s.stateRefs.Take(len(groups))
	for i, g := range groups {
		states[i] = s.state(g)
	}
	return states
}

func (s *searcher) newState(g *memo.Group) *groupState {
	id, state := int(g.ID()), s.stateSlab.New()
	s.groups = append(s.groups, make([]*groupState, max(0, id+1-len(s.groups)))...)
	state.group, s.groups[id] = g, state
	return state
}

// survey finds the candidates and floors of g and the groups below it. Merging
// can make a group its own input, as when a filter turns out to keep every
// row; an expression that closes such a cycle is no candidate. A group that is
// left with none is surveyed again once another has found some, which may be
// the one that it was waiting for.
func (s *searcher) survey(g *memo.Group) *groupState {
	state := s.state(g)
	again := state.left && len(state.candidates) == 0 && state.solved < s.solved
	if state.entered && !again {
		return state
	}
	state.entered, state.left, state.exprs, state.deferrals, state.floor = true, false, 0, 0, math.Inf(1)
	if s.consider(g, 0, 0); len(state.candidates) > 0 {
		state.floor = state.candidates[0].floor
		s.solved++
	}
	state.left, state.solved = true, s.solved
	return state
}

// consider makes candidates of what g has gained, and puts them in order among
// those from a position on. None is known to cost less than least.
func (s *searcher) consider(g *memo.Group, from int, least float64) {
	state := s.state(g)
	exprs, deferrals := g.Exprs()[state.exprs:], state.deferred[state.deferrals:]
	state.exprs, state.deferrals = len(g.Exprs()), len(state.deferred)
	state.candidates = s.candidateRefs.Grow(state.candidates, len(exprs)+len(deferrals))
	add := func(c *candidate) {
		for i, in := range c.below {
			if c.below[i] = s.survey(in.group); !c.below[i].left {
				return
			}
		}
		if c.floor = max(c.floorNow(), least); !math.IsInf(c.floor, 1) {
			list := state.candidates[from:]
			state.candidates = slices.Insert(state.candidates, from+sort.Search(len(list), func(i int) bool { return list[i].floor > c.floor }), c)
		}
	}
	for _, e := range exprs {
		if _, ok := e.Op.(Physical); ok {
			s.logicals = memo.Logicals(s.logicals[:0], e.Inputs)
			c := s.candidateSlab.New()
			c.expr, c.below, c.own = e, s.states(e.Inputs), s.floorOfStep(e.Op, g.Logical(), s.logicals)
			add(c)
		}
	}
	for _, d := range deferrals {
		if !d.done {
			add(&d.candidate)
		}
	}
}

func (s *searcher) floorOfStep(op memo.Operator, out *props.Logical, inputs []*props.Logical) float64 {
	if s.floor == nil {
		return 0
	}
	s.step = Step{Op: op, Out: out, Inputs: inputs}
	floor := s.floor.Floor(&s.step)
	if !(floor >= 0 && floor <= math.MaxFloat64) {
		s.fail(fmt.Errorf("cost model %T gives %s a floor of %v: a cost must be finite and not negative", s.floor, op.Name(), floor))
		return 0
	}
	return floor
}

// checkFloors notes a limit if the model charges a step of the winner less than its floor,
// as one does that embeds another and lowers its prices. Pruning may then have lost a plan.
func (s *searcher) checkFloors(winner *memo.Node) {
	if s.floor == nil || s.config.NoPruning || s.err != nil {
		return
	}
	const rounding = 1 + 1e-9
	for n := range winner.All() {
		if n.Goal != nil && s.floorOfStep(n.Op, n.Logical, n.InputLogicals()) > n.Cost*rounding {
			s.meet("the cost model's floor is above its price for " + n.Op.Name())
			return
		}
	}
}

// blame returns an error that names an operator at or below g that cannot run.
func (s *searcher) blame(g *memo.Group) error {
	for _, other := range s.memo.Groups() {
		state := s.state(other)
		physical := slices.ContainsFunc(other.Exprs(), func(e *memo.Expr) bool { _, ok := e.Op.(Physical); return ok })
		if state.entered && !physical && len(other.Exprs()) > 0 {
			return fmt.Errorf("%w: no rule implements %s", ErrNoPlan, other.Exprs()[0].Op.Name())
		}
	}
	return fmt.Errorf("%w: the rules and enforcers cannot meet what %s needs", ErrNoPlan, g.Exprs()[0].Op.Name())
}
