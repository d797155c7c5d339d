package search

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Result is a finished search. Its methods go on working in the memo, with no
// budget, so they are not safe for concurrent use.
type Result struct {
	// Plan is the winner, with Delivered, Cost and Goal set on every node.
	Plan *memo.Node
	Memo *memo.Memo
	// Root is the goal of the whole query.
	Root *memo.Goal
	// Complete is false if the budget cut the search short.
	Complete bool
	// Work is how much of the budget was used.
	Work int

	s *searcher
}

// Refusals has an entry for each of [Config.Constraints].
func (r *Result) Refusals() []Refusal { return r.s.refusals }

// Limits say in what ways the budget cut the search short.
func (r *Result) Limits() []string {
	if r.Complete {
		return nil
	}
	return slices.Clone(r.s.limits)
}

// Choices returns every way to meet g, winners and losers alike, in a fixed
// order. The choices of their inputs, and so on down, span all plans for g. A
// choice may have an input that proves impossible.
func (r *Result) Choices(ctx context.Context, g *memo.Goal) ([]memo.Choice, error) {
	r.s.resume(ctx)
	return r.s.choices(g), r.s.err
}

// Expand does all the work that rules have deferred and pruning has spared, so
// that the memo holds every expression.
func (r *Result) Expand(ctx context.Context) error {
	r.s.resume(ctx)
	for i := 0; i < len(r.Memo.Exprs()) && r.s.err == nil; i++ {
		if g := r.Memo.Exprs()[i].Group(); g != nil {
			r.s.expand(g)
		}
	}
	return r.s.err
}

// Solve settles g, if pruning left it open, and reports whether it has a plan.
func (r *Result) Solve(ctx context.Context, g *memo.Goal) (bool, error) {
	r.s.resume(ctx)
	return r.s.solve(g, math.Inf(1)), r.s.err
}

// Node returns a choice for g as a node over the given plans for its inputs.
// It fails if the operator does not deliver what it offered.
func Node(g *memo.Goal, choice *memo.Choice, inputs []*memo.Node) (*memo.Node, error) {
	n := &memo.Node{Op: choice.Op, Inputs: inputs, Logical: g.Logical(), Cost: choice.Cost, Goal: g}
	op, ok := choice.Op.(Physical)
	if !ok {
		return nil, fmt.Errorf("%s is not a physical operator", choice.Op.Name())
	}
	var err error
	if n.Delivered, err = op.Deliver(n.Logical, inputs); err != nil {
		return nil, fmt.Errorf("%s refuses the inputs that it asked for: %w", op.Name(), err)
	}
	if !n.Delivered.Satisfies(&g.Required, n.Logical) {
		return nil, fmt.Errorf("%s was offered as %q but delivers %q", op.Name(), g.Required.Format(nil), n.Delivered.Format(nil))
	}
	return n, nil
}

// extractChoice returns the plan of a choice over its inputs' winners, or nil.
func (s *searcher) extractChoice(g *memo.Goal, choice *memo.Choice) *memo.Node {
	// A goal is copied for each of its uses, so a plan may be far larger than its memo.
	if s.fail(s.done()); s.err != nil {
		return nil
	}
	inputs := make([]*memo.Node, len(choice.Inputs))
	for i, in := range choice.Inputs {
		if !s.solve(in, math.Inf(1)) {
			return nil
		}
		if inputs[i] = s.extractChoice(in, in.Winner()); inputs[i] == nil {
			return nil
		}
	}
	n, err := Node(g, choice, inputs)
	if err != nil {
		s.fail(err)
	}
	return n
}

func (s *searcher) choices(g *memo.Goal) []memo.Choice {
	site := s.enter(g)
	defer s.leave()
	site.listing, site.list = true, nil
	seeded, inSeed := s.seeded[g]
	if inSeed && seeded.Expr != s.seedTop {
		return []memo.Choice{seeded}
	}
	s.expand(g.Group())
	for _, c := range s.survey(g.Group()).candidates {
		site.askExpr(c)
	}
	if site.askEnforcers(); inSeed {
		site.list = append(site.list, seeded)
	}
	return site.list
}

// record lists a choice, unless the same offerer has made it before.
func (site *Site) record(choice memo.Choice) {
	for _, known := range slices.Backward(site.list) {
		if known.Expr != choice.Expr {
			break
		}
		if slices.Equal(known.Inputs, choice.Inputs) && reflect.DeepEqual(known.Op, choice.Op) {
			return
		}
	}
	choice.Inputs = slices.Clone(choice.Inputs)
	site.list = append(site.list, choice)
}

// rootRequirement is what a client asks of a query: its rows in one place.
func rootRequirement() props.Required {
	return props.Required{Distribution: props.OnSingleNode(), Bare: true}
}
