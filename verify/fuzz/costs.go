package fuzz

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/enforcers"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify"
)

// rounding allows for planners that add the same costs in different orders.
const rounding = 1 + 1e-9

// compareCosts returns a fault if a complete search missed a cheaper plan: greedy's,
// or one that it pruned. An incomplete one promises nothing of its own.
func (t *test) compareCosts(ctx context.Context, o *weir.Optimizer, trials []verify.Trial) *fault {
	memo := trials[0].Plan
	if !memo.Complete {
		return nil
	}
	if memo.Origin != fragmenter.FromSearch {
		return &fault{Dearer, fmt.Errorf("the plan of a complete search has origin %q", memo.Origin), memo}
	}
	if t.compared = !t.others.WithoutGreedy && coversGreedy(o); t.compared && memo.Cost > trials[1].Plan.Cost*rounding {
		return &fault{Dearer, fmt.Errorf("the memo's plan costs %v, and greedy's %v", memo.Cost, trials[1].Plan.Cost), memo}
	}
	if t.number%4 != 1 || o.Settings.EnforcerPolicy == settings.Unsatisfied {
		return nil
	}
	unpruned := *o
	unpruned.Settings.Pruning, unpruned.Settings.Seed = settings.Off, settings.NoSeed
	r, err := unpruned.Optimize(ctx, t.query)
	if err != nil {
		return &fault{kind: FailsToPlan, err: fmt.Errorf("without pruning: %w", err)}
	}
	if memo.Cost > r.Plan.Cost*rounding {
		return &fault{PrunedAway, fmt.Errorf("the winner costs %v, and this plan %v", memo.Cost, r.Plan.Cost), r.Plan}
	}
	return nil
}

// coversGreedy reports whether o is meant to try every plan that greedy can make.
func coversGreedy(o *weir.Optimizer) bool {
	for _, builtin := range rules.Default() {
		if !slices.ContainsFunc(o.Rules, func(r rules.Rule) bool { return r.Name == builtin.Name }) {
			return false
		}
	}
	for _, builtin := range enforcers.Default() {
		if !slices.ContainsFunc(o.Enforcers, func(e search.Enforcer) bool { return e.Name == builtin.Name }) {
			return false
		}
	}
	return o.Settings.EnforcerPolicy != settings.Unsatisfied
}
