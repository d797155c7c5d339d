package weir

import (
	"cmp"
	"context"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/greedy"
	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/internal/effort"
	"github.com/weir/weir/internal/streams"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules/joingraph"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Greedy returns the plan that Presto's AddExchanges makes of q, which it leaves
// untouched. It uses the rewrites, estimator and cost model that [Optimizer.Optimize]
// does, and neither rules nor enforcers. Unset settings take Presto's defaults. Of the
// hints it takes ROWS, and warns of the others.
func (o *Optimizer) Greedy(ctx context.Context, q *plan.Query) (*Result, error) {
	if err := o.validate(q); err != nil {
		return nil, err
	}
	normal, err := o.greedyForm(ctx, q)
	if err != nil {
		return nil, err
	}
	estimator, omitted := effort.Afford(o.Estimator, q, o.Settings)
	hints := constraint.Bind(q.Hints, []*plan.Query{normal}, estimator)
	root, err := o.greedy(ctx, normal, oncePerProducer(hints.Estimator))
	if err != nil {
		return nil, err
	}
	return o.result(q, root, normal.Columns, nil, slices.Concat(hints.Warnings, omitted, hints.Ignored("the greedy planner takes no hint but ROWS"))...)
}

// greedyForm returns the normal form that the greedy planner starts from.
func (o *Optimizer) greedyForm(ctx context.Context, q *plan.Query) (*plan.Query, error) {
	s := o.Settings
	s.CTEMaterialization = cmp.Or(s.CTEMaterialization, settings.MaterializeNone)
	return normalize.Run(ctx, q, s, o.Rewrites)
}

// greedy returns the physical plan of the greedy planner, and adds to normal's columns.
func (o *Optimizer) greedy(ctx context.Context, normal *plan.Query, estimator search.Estimator) (*plan.Node, error) {
	s, root := o.Settings, normal.Root
	estimator = search.WithFacts(estimator, o.Facts)
	if s.JoinReordering != settings.KeepJoinOrder {
		root = joingraph.Connect(root, normal.Columns)
	}
	root, err := greedy.Plan(ctx, &plan.Query{Root: estimated(root, estimator), Columns: normal.Columns}, s, estimator)
	if err != nil {
		return nil, err
	}
	if root, err = fragmenter.Reassign(root); err != nil {
		return nil, err
	}
	if root, err = fragmenter.TagGrouped(root, s); err != nil {
		return nil, err
	}
	if _, err := search.Price(root, o.Model); err != nil {
		return nil, err
	}
	if s.TaskConcurrency > 1 {
		streams.AddExchanges(root, s.TaskConcurrency)
	}
	return root, nil
}

// greedySeed gives a search the greedy plan, over the search's own columns.
type greedySeed struct {
	optimizer *Optimizer
	estimator search.Estimator
	query     *plan.Query
	warnings  []string
}

// plan returns the seed. The greedy planner cannot run every operator that a rule
// can: the search then goes without, and its plan gets a warning.
func (s *greedySeed) plan(ctx context.Context) (*plan.Node, error) {
	var root *plan.Node
	normal, err := s.optimizer.greedyForm(ctx, s.query)
	if err == nil {
		root, err = s.optimizer.greedy(ctx, normal, s.estimator)
	}
	if err != nil {
		s.warnings = append(s.warnings, "the search had no seed: "+err.Error())
		return nil, ctx.Err()
	}
	*s.query.Columns = *normal.Columns
	return root, nil
}

// estimated returns a copy of a plan with an estimate on every node.
func estimated(n *plan.Node, e search.Estimator) *plan.Node {
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = estimated(in, e)
	}
	return search.NewNode(e, n.Op, inputs...)
}
