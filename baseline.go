package weir

import (
	"context"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/greedy"
	"github.com/weir/weir/internal/joingraph"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Greedy returns the plan that Presto's AddExchanges makes of q, which it leaves
// untouched. It uses the rewrites, estimator and cost model that [Optimizer.Optimize]
// does, and neither rules nor enforcers. Unset settings take Presto's defaults.
func (o *Optimizer) Greedy(ctx context.Context, q *plan.Query) (*Result, error) {
	s := o.Settings
	if s.CTEMaterialization == "" {
		s.CTEMaterialization = settings.MaterializeNone
	}
	normal, err := o.normalized(ctx, q, s)
	if err != nil {
		return nil, err
	}
	root := normal.Root
	if s.JoinReordering == settings.EliminateCrossJoins {
		root, _ = joingraph.Connect(root, normal.Columns)
	}
	root, err = greedy.Plan(ctx, &plan.Query{Root: estimated(root, o.Estimator), Columns: normal.Columns}, s, o.Estimator)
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
	return o.result(root, normal.Columns, nil)
}

// estimated returns a copy of a plan with an estimate on every node.
func estimated(n *plan.Node, e search.Estimator) *plan.Node {
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = estimated(in, e)
	}
	return search.NewNode(e, n.Op, inputs...)
}
