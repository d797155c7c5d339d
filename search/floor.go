package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weir/weir/memo"
)

// candidate is a physical expression with the least that a plan topped by it can cost.
type candidate struct {
	expr  *memo.Expr
	op    Physical
	floor float64
}

// groupState is what costing knows of a group whatever is required of it.
type groupState struct {
	// candidates are the physical expressions, lowest floor first.
	candidates []candidate
	// floor is the lowest of their floors, or infinite if there is none.
	floor         float64
	entered, left bool
	// solved is the searcher's count of that name when the group was left.
	solved int
}

func (s *searcher) candidates(g *memo.Group) []candidate { return s.groups[g.ID()].candidates }

// survey finds the candidates and floors of g and all groups below it. Merging
// can make a group its own input, as when a filter turns out to keep every
// row; an expression that closes such a cycle is no candidate. A group that is
// left with none is surveyed again once another has found some, which may be
// the one that it was waiting for.
func (s *searcher) survey(g *memo.Group) *groupState {
	state := &s.groups[g.ID()]
	again := state.left && len(state.candidates) == 0 && state.solved < s.solved
	if state.entered && !again {
		return state
	}
	*state = groupState{entered: true, floor: math.Inf(1)}
	for _, e := range g.Exprs() {
		op, ok := e.Op.(Physical)
		if !ok {
			continue
		}
		if floor := s.floorOfInputs(e); !math.IsInf(floor, 1) {
			state.candidates = append(state.candidates, candidate{expr: e, op: op, floor: floor + s.floorOfStep(e)})
		}
	}
	slices.SortFunc(state.candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.floor, b.floor), cmp.Compare(a.expr.ID(), b.expr.ID()))
	})
	if len(state.candidates) > 0 {
		state.floor = state.candidates[0].floor
		s.solved++
	}
	state.left, state.solved = true, s.solved
	return state
}

func (s *searcher) floorOfInputs(e *memo.Expr) float64 {
	sum := 0.0
	for _, in := range e.Inputs {
		below := s.survey(in)
		if !below.left {
			return math.Inf(1)
		}
		sum += below.floor
	}
	return sum
}

func (s *searcher) floorOfStep(e *memo.Expr) float64 {
	if s.floor == nil {
		return 0
	}
	s.logicals = memo.Logicals(s.logicals[:0], e.Inputs)
	s.step = Step{Op: e.Op, Out: e.Group().Logical(), Inputs: s.logicals}
	floor := s.floor.Floor(&s.step)
	if !(floor >= 0 && floor <= math.MaxFloat64) {
		s.fail(fmt.Errorf("cost model %T gives %s a floor of %v: a cost must be finite and not negative", s.floor, e.Op.Name(), floor))
		return 0
	}
	return floor
}

// blame returns an error that names an operator at or below g that cannot run.
func (s *searcher) blame(g *memo.Group) error {
	for _, other := range s.memo.Groups() {
		state := &s.groups[other.ID()]
		physical := slices.ContainsFunc(other.Exprs(), func(e *memo.Expr) bool { _, ok := e.Op.(Physical); return ok })
		if state.entered && !physical && len(other.Exprs()) > 0 {
			return fmt.Errorf("%w: no rule implements %s", ErrNoPlan, other.Exprs()[0].Op.Name())
		}
	}
	return fmt.Errorf("%w: the rules and enforcers cannot meet what %s needs", ErrNoPlan, g.Exprs()[0].Op.Name())
}
