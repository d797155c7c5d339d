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
	"errors"
	"slices"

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
	// Operators holds a value of each physical operator of your own, so that the
	// commands of package cli can read saved plans that have it.
	Operators []plan.Operator
	// Facts derive logical properties of your own, for rules, the estimator and the
	// model to read.
	Facts []search.FactRule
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

// validate checks the optimizer's parts and the query.
func (o *Optimizer) validate(q *plan.Query) error {
	if err := o.Settings.Validate(); err != nil {
		return err
	}
	if o.Estimator == nil || o.Model == nil {
		return errors.New("the optimizer needs an estimator and a cost model")
	}
	if slices.ContainsFunc(o.Facts, func(rule search.FactRule) bool { return rule == nil }) {
		return errors.New("the optimizer has a nil function among its facts")
	}
	if q == nil || q.Root == nil || q.Columns == nil {
		return errors.New("the query needs a root and its columns")
	}
	if _, ok := q.Root.Op.(*plan.Output); !ok {
		return errors.New("the root of a query must be an Output, not " + q.Root.Op.Name())
	}
	return nil
}
