package weir

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/remainder"
	"github.com/weir/weir/props"
)

// Observed is what a finished section left in its temporary table.
type Observed struct {
	Rows float64
	// Columns may leave out any column, which then keeps its estimate as far as
	// Rows allows.
	Columns map[props.ColID]ObservedColumn
}

// ObservedColumn counts the NULLs of a column, and its distinct values besides.
type ObservedColumn struct{ Distinct, Nulls float64 }

// Replan plans again what is left of r.Plan once some of its sections have run,
// with the planner that made r. finished holds what each of those sections wrote,
// by table. It must have every table that they read, too.
//
// The new plan is whole: it has the finished sections as they were, and their
// tables and columns keep their ids. Fragments and sections are numbered afresh.
// Join order, sides and distribution, and every exchange and sort that has not
// run, are chosen anew. A shared subplan stays shared.
func (r *Result) Replan(ctx context.Context, finished map[fragmenter.TableID]Observed) (*Result, error) {
	sizes := remainder.Sizes{}
	for _, table := range slices.Sorted(maps.Keys(finished)) {
		section := r.Plan.Writer(table)
		if section == nil {
			return nil, fmt.Errorf("no section of the plan writes table %d", table)
		}
		for _, need := range section.Needs {
			if _, ok := finished[r.Plan.Sections[need].Table]; !ok {
				return nil, fmt.Errorf("table %d cannot be finished before table %d, which it is made from", table, r.Plan.Sections[need].Table)
			}
		}
		var err error
		if sizes[table], err = finished[table].estimate(r.Plan.Written(table).Logical); err != nil {
			return nil, fmt.Errorf("table %d: %w", table, err)
		}
	}
	o := r.optimizer
	q, estimator, err := remainder.Of(r.Plan, sizes, o.Estimator)
	if err != nil {
		return nil, err
	}
	o.Rewrites, o.Estimator = nil, estimator
	planner := o.Optimize
	if r.Search == nil {
		planner = o.Greedy
	}
	again, err := planner(ctx, q)
	if err != nil {
		return nil, err
	}
	again.optimizer, again.Plan.Query = r.optimizer, r.Plan.Query
	return again, nil
}

// estimate corrects the estimate of the rows that were written.
func (o Observed) estimate(written *props.Logical) (props.Estimate, error) {
	within := func(x, most float64) bool { return x >= 0 && x <= most }
	if !within(o.Rows, math.MaxInt64) {
		return props.Estimate{}, fmt.Errorf("%v is not a number of rows", o.Rows)
	}
	rows, values := max(1, o.Rows), observedValues{}
	for c := range written.Cols.All() {
		column := props.ColumnEstimate{Distinct: rows, Width: written.Width / float64(written.Cols.Len())}
		if written.Values != nil {
			column = written.Values.Column(c)
		}
		if seen, ok := o.Columns[c]; ok {
			if !within(seen.Nulls, o.Rows) || !(seen.Distinct >= 0) {
				return props.Estimate{}, fmt.Errorf("column %d cannot have %v values and %v NULLs in %v rows", c, seen.Distinct, seen.Nulls, o.Rows)
			}
			column.Distinct, column.NullFraction = seen.Distinct, seen.Nulls/rows
		}
		column.Distinct = max(1, min(column.Distinct, rows))
		column.Domain = max(column.Domain, column.Distinct)
		values[c] = column
	}
	return props.Estimate{Rows: rows, Width: written.Width, Values: values}, nil
}

// observedValues describes columns that are taken to be independent.
type observedValues map[props.ColID]props.ColumnEstimate

func (v observedValues) Column(c props.ColID) props.ColumnEstimate { return v[c] }

func (v observedValues) Distinct(cols []props.ColID) float64 {
	product := 1.0
	for _, c := range cols {
		product = min(product*max(1, v[c].Distinct), math.MaxInt64)
	}
	return product
}
