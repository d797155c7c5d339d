package verify

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/weir/weir"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/search"
)

// wander samples a memo that is too large to count, by taking a random choice for
// each goal from the root down. Any plan can come up, but not equally often.
func wander(ctx context.Context, winner *weir.Result, opts Options) ([]Trial, error) {
	dice := rand.New(rand.NewPCG(opts.Seed, 0))
	trials := make([]Trial, opts.Sampled)
	for i := range trials {
		trials[i].Name = fmt.Sprint("random plan ", i+1)
		root, err := randomPlan(ctx, winner.Search, winner.Search.Root, dice)
		if err == nil {
			trials[i].Plan, err = winner.Cut(root)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", trials[i].Name, err)
		}
	}
	return trials, nil
}

// randomPlan takes a goal that has a plan.
func randomPlan(ctx context.Context, r *search.Result, g *memo.Goal, dice *rand.Rand) (*memo.Node, error) {
	choices, err := r.Choices(ctx, g)
	if err != nil {
		return nil, err
	}
	choice := g.Winner()
	for _, i := range dice.Perm(len(choices)) {
		if ok, err := solvable(ctx, r, choices[i].Inputs); err != nil {
			return nil, err
		} else if ok {
			choice = &choices[i]
			break
		}
	}
	inputs := make([]*memo.Node, len(choice.Inputs))
	for i, in := range choice.Inputs {
		if inputs[i], err = randomPlan(ctx, r, in, dice); err != nil {
			return nil, err
		}
	}
	return search.Node(g, choice, inputs)
}

// solvable reports whether goals have plans. Solving has no budget, so after a long search
// that was cut short only the plans that it found count.
func solvable(ctx context.Context, r *search.Result, goals []*memo.Goal) (bool, error) {
	for _, g := range goals {
		if !r.Complete && r.Work > surveyed && g.Winner() == nil {
			return false, nil
		}
		if ok, err := r.Solve(ctx, g); !ok || err != nil {
			return false, err
		}
	}
	return true, nil
}
