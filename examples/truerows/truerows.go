// Package truerows plans with the row counts of earlier runs. A plan that gets
// better with them suffered from its estimates; one that does not is as good as
// the search and the cost model can make it.
package truerows

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/verify/sim"
)

// Estimator gives the true size of each result that a run has counted, and asks
// Guess about the others. It serves one query.
type Estimator struct {
	Guess search.Estimator
	rows  map[string]float64
}

// labelled rides on an estimate, and says which result it is of.
type labelled struct {
	props.ValueEstimates
	// relations are sorted, so that every order of joins gives the same list.
	relations []string
}

func (l labelled) key() string { return strings.Join(l.relations, ", ") }

// Estimate implements [search.Estimator].
func (e *Estimator) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	var label labelled
	bare := make([]*props.Logical, len(inputs))
	for i, in := range inputs {
		own, _ := in.Values.(labelled)
		label.relations = append(label.relations, own.relations...)
		bare[i] = new(*in)
		bare[i].Values = own.ValueEstimates
	}
	if j, ok := op.(*plan.Join); ok && j.Kind == plan.Inner {
		slices.Sort(label.relations)
	} else {
		label.relations = []string{op.Name() + " " + plan.Describe(op, nil) + out.Cols.String() + "(" + label.key() + ")"}
	}

	estimate := e.Guess.Estimate(op, out, bare)
	if rows, ok := e.rows[label.key()]; ok {
		estimate.Rows = rows
	}
	label.ValueEstimates = estimate.Values
	estimate.Values = label
	return estimate
}

// Learn runs a plan that was made with e, and remembers the rows of its
// operators. It reports whether any was new. If so, plan and learn again.
//
// An operator stops early below a full limit or a join with nothing to probe,
// so the highest count of a result is kept.
func (e *Estimator) Learn(ctx context.Context, db *sql.DB, p *fragmenter.Plan) (news bool, err error) {
	run, err := sim.Run(ctx, db, p, sim.Options{Profile: true})
	if err != nil {
		return false, err
	}
	if e.rows == nil {
		e.rows = map[string]float64{}
	}
	for _, f := range p.Fragments {
		for n := range f.Root.All() {
			label, ok := n.Logical.Values.(labelled)
			rows := max(1, float64(run.Operators[n].Total))
			if ok && n.Delivered.Place != props.EveryWorker && rows > e.rows[label.key()] {
				e.rows[label.key()], news = rows, true
			}
		}
	}
	return news, nil
}
