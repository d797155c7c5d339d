package weir

import (
	"context"
	"slices"

	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/internal/effort"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Optimize returns the cheapest plan for q, which it leaves untouched. It stops
// with the context's error if that is cancelled.
//
// If the budget cuts the search short, the plan is marked incomplete, and the
// greedy planner's enters the memo as a seed. The plan's origin says if that won.
//
// The plan obeys q.Hints. It has a warning for each hint that is unknown or cannot be obeyed.
func (o *Optimizer) Optimize(ctx context.Context, q *plan.Query) (*Result, error) {
	if err := o.validate(q); err != nil {
		return nil, err
	}
	forms, err := normalize.Forms(ctx, q, o.Settings, o.Rewrites)
	if err != nil {
		return nil, err
	}
	estimator, omitted := effort.Afford(o.Estimator, q, o.Settings)
	hints := constraint.Bind(q.Hints, forms, estimator)
	estimator = oncePerProducer(hints.Estimator)
	root, bound := rules.Prepare(forms[0], o.Settings, o.Rules)
	config := search.Config{
		Rules:           bound,
		Enforcers:       o.Enforcers,
		Facts:           o.Facts,
		Estimator:       estimator,
		Constraints:     hints.Constraints(),
		Model:           o.Model,
		Cluster:         o.cluster(forms[0]),
		Budget:          o.Settings.Budget,
		NoPruning:       o.Settings.Pruning == settings.Off,
		OnlyUnsatisfied: o.Settings.EnforcerPolicy == settings.Unsatisfied,
		Observer:        o.Observer,
	}
	for _, form := range forms[1:] {
		other, _ := rules.Prepare(form, o.Settings, nil)
		config.Equivalent = append(config.Equivalent, other)
	}
	seed := greedySeed{optimizer: o, estimator: estimator, query: &plan.Query{Root: q.Root, Columns: forms[0].Columns}}
	if o.Settings.Seed != settings.NoSeed {
		config.Seed = func() (*plan.Node, error) { return seed.plan(ctx) }
	}
	found, err := search.Run(ctx, root, config)
	if err != nil {
		return nil, err
	}
	refused := hints.Refused(constraint.Inquiry{Search: found, Settings: o.Settings, Enforcers: o.Enforcers})
	return o.result(q, found.Plan, forms[0].Columns, found, slices.Concat(hints.Warnings, omitted, refused, seed.warnings)...)
}
