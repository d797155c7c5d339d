package estimate

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
)

// Estimator predicts the size of results from catalog statistics. It keeps no
// state, and is safe for concurrent use.
//
// Every estimate is finite and at least one row. That of a join of up to 128 relations
// and conditions is the same, to the last bit, in whichever order they are joined.
//
// docs/estimates.md says how each statistic is used, and which guesses stand in
// for missing ones.
//
// An operator that the estimator does not know returns as many rows as its
// largest input, unless it is an [Operator]. A wrapper may change the Rows of
// an estimate: later estimates build on the new count, and keep all else.
type Estimator struct {
	workers float64
}

// Operator is implemented by an operator that brings its own estimate.
type Operator interface {
	// Estimate is given the operator's logical properties and those of its
	// inputs. It may ask e about other operators, such as the join that it
	// implements. If it leaves Values nil or Width zero, they are filled in from
	// the inputs' columns of the same ids.
	Estimate(e Estimator, out *props.Logical, inputs []*props.Logical) props.Estimate
}

// New returns the estimator for a cluster of s.Workers workers.
func New(s settings.Settings) Estimator { return Estimator{workers: float64(s.Workers)} }

// Estimate implements search.Estimator.
func (e Estimator) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	if own, ok := op.(Operator); ok {
		return completed(own.Estimate(e, out, inputs), out, inputs)
	}
	s := e.summarize(op, out, inputs)
	return props.Estimate{Rows: s.rows, Width: s.width(out.Cols), Values: s}
}

// completed fills in what an operator has left out of its own estimate.
func completed(own props.Estimate, out *props.Logical, inputs []*props.Logical) props.Estimate {
	own.Rows = clampRows(own.Rows)
	if own.Values != nil && own.Width > 0 {
		return own
	}
	l := unknownLeaf(out.Cols, inputs)
	s := l.resized(own.Rows).summary()
	if own.Values == nil {
		own.Values = s
	}
	if own.Width <= 0 {
		own.Width = s.width(out.Cols)
	}
	return own
}

func (e Estimator) summarize(op plan.Operator, out *props.Logical, inputs []*props.Logical) *summary {
	switch op := op.(type) {
	case *plan.Scan:
		return scanLeaf(op).summary()
	case *plan.Values:
		return valuesLeaf(op).summary()
	case *plan.SharedScan:
		return sharedLeaf(op).summary().filter(op.Filter)
	case *plan.Unexpanded:
		return e.unexpanded(op, out, producers{})
	case *plan.Filter:
		return summaryOf(inputs[0]).filterTwins(op.Conjuncts, inputs[0].Equal)
	case *plan.Project:
		return summaryOf(inputs[0]).project(op)
	case plan.Joiner:
		return joinSummary(op.AsJoin(), inputs[0], inputs[1])
	case *plan.Apply:
		return joinSummary(&plan.Join{Kind: op.Kind, Mark: op.Mark, Test: op.Test}, inputs[0], inputs[1])
	case *plan.Aggregate:
		return summaryOf(inputs[0]).aggregate(op, e.shares())
	case *plan.MarkDistinct:
		return summaryOf(inputs[0]).markDistinct(op, inputs[0].Cols)
	case *plan.Expand:
		return summaryOf(inputs[0]).expand(op)
	case *plan.Window:
		return summaryOf(inputs[0]).window(op, inputs[0].Cols)
	case *plan.Unnest:
		return summaryOf(inputs[0]).unnest(op, inputs[0].Cols)
	case *plan.Limit:
		return summaryOf(inputs[0]).limit(op, inputs[0].Cols, e.shares())
	case *plan.GroupLimit:
		return summaryOf(inputs[0]).groupLimit(op, e.shares())
	case *plan.UnionAll:
		return unionOf(op, inputs).leaf().summary()
	case *plan.Loop:
		return e.loop(op, inputs)
	case *plan.TableWriter:
		return unknownLeaf(out.Cols, nil).resized(e.shares()).sourced(props.FromCatalog).summary()
	case *plan.TableFinish:
		return unknownLeaf(out.Cols, nil).resized(1).sourced(props.FromCatalog).summary()
	case *plan.With:
		return summaryOf(inputs[1])
	case *plan.Ref, *plan.Output, *plan.Sort, *plan.LocalExchange, plan.Remote:
		return summaryOf(inputs[0])
	}
	return unknownLeaf(out.Cols, inputs).summary()
}

// shares returns the number of parts in which a partial step sees its input.
func (e Estimator) shares() float64 { return max(1, e.workers) }

// summaryOf returns the summary behind an input's estimate, or makes one if
// the estimate is not this estimator's.
func summaryOf(in *props.Logical) *summary {
	if s, ok := in.Values.(*summary); ok {
		return s.corrected(in.Rows)
	}
	return unknownLeaf(in.Cols, []*props.Logical{in}).summary()
}

// unknownLeaf describes a result of which only the columns and inputs are known.
func unknownLeaf(cols props.ColSet, inputs []*props.Logical) *leaf {
	rows := 0.0
	for _, in := range inputs {
		rows = max(rows, in.Rows)
	}
	if len(inputs) == 0 {
		rows = defaultRows
	}
	rows = clampRows(rows)
	columns := make([]column, 0, cols.Len())
	for c := range cols.All() {
		col := guessColumn(rows, defaultWidth)
		for _, in := range inputs {
			if in.Cols.Has(c) && in.Values != nil {
				col = newColumn(in.Values.Column(c))
			} else if in.Cols.Has(c) && in.Width > 0 {
				col.Width = in.Width / float64(in.Cols.Len())
			}
		}
		col.Distinct = min(col.Distinct, rows)
		columns = append(columns, col.named(c))
	}
	return newLeaf(rows, columns).sourced(props.FromGuess)
}
