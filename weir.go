// Package weir is a distributed query optimizer that searches join order and
// data distribution together.
//
// An [Optimizer] takes a logical plan, from package frontend or built in Go,
// and returns the cheapest distributed plan, cut into fragments:
//
//	normalise -> memo search, or greedy AddExchanges -> fragments
//
// It is assembled from parts that are all fields: rewrites, rules, enforcers,
// a row estimator and a cost model. [New] fills in the built-in ones. Append to
// a field, delete from it or replace it to try your own.
package weir

import (
	"context"
	"errors"

	"github.com/weir/weir/cost"
	"github.com/weir/weir/enforcers"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Optimizer plans queries. It keeps nothing from one query to the next, and is
// safe for concurrent use if its parts are. The built-in ones are.
type Optimizer struct {
	// Settings steer both planners. The built-in estimator and model copy what
	// they need in [New], so make a new Optimizer for another worker count,
	// memory limit or set of weights.
	Settings settings.Settings
	// Rewrites always help, and run before either planner.
	Rewrites []normalize.Rule
	// Rules add alternatives to the memo.
	Rules []rules.Rule
	// Enforcers add exchanges and sorts.
	Enforcers []search.Enforcer
	// Estimator and Model serve both planners.
	Estimator search.Estimator
	Model     search.CostModel
	// Observer, if set, is told of each step of the memo search.
	Observer search.Observer
}

// New returns an optimizer made of the built-in parts.
func New(s settings.Settings) *Optimizer {
	return &Optimizer{
		Settings:  s,
		Rewrites:  normalize.Rules(),
		Rules:     rules.Default(),
		Enforcers: enforcers.Default(),
		Estimator: cost.NewEstimator(s),
		Model:     cost.NewModel(s),
	}
}

// normalized checks the input, and returns a copy of q after the rewrites.
func (o *Optimizer) normalized(ctx context.Context, q *plan.Query, s settings.Settings) (*plan.Query, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if o.Estimator == nil || o.Model == nil {
		return nil, errors.New("the optimizer needs an estimator and a cost model")
	}
	if q == nil || q.Root == nil || q.Columns == nil {
		return nil, errors.New("the query needs a root and its columns")
	}
	if _, ok := q.Root.Op.(*plan.Output); !ok {
		return nil, errors.New("the root of a query must be an Output, not " + q.Root.Op.Name())
	}
	return normalize.Run(ctx, q, s, o.Rewrites)
}
