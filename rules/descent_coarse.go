package rules

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A key such as the month of a time has far fewer values than the column that it is computed
// from. So a partial step on its way down takes it along, for as long as one input has that column.

// coarseBelow returns the computed keys that can go on to an input of op,
// and the partial step without them.
func (d *descent) coarseBelow(op plan.Operator, side int, below *props.Logical) (rest *plan.Aggregate, coarse []plan.Item) {
	passes := true
	switch op := op.(type) {
	case *plan.Join:
		passes = !op.Kind.Pads(side)
	case *plan.Expand:
		passes = false
	case *plan.Project:
		for _, item := range op.Items {
			if slices.Contains(d.partial.Keys, item.Col) && coarsens(item, d.input.Logical(), below) {
				coarse = append(coarse, item)
			}
		}
	}
	for _, item := range d.coarse {
		if passes && item.Expr.Cols().SubsetOf(below.Cols) {
			coarse = append(coarse, item)
		}
	}
	if len(coarse)+len(d.coarse) == 0 {
		return d.partial, nil
	}
	return &plan.Aggregate{Keys: d.keysRead(defined(coarse)).Minus(defined(coarse)).List(), Calls: d.partial.Calls}, coarse
}

// coarsens reports whether an item may be computed for any row, and is expected to have at most half
// the values of what it reads. out and in describe the output and the input of its projection.
func coarsens(item plan.Item, out, in *props.Logical) bool {
	s := item.Expr
	return s.Col == 0 && !s.Constant() && !s.CanFail() && s.RespectsEquality() && 2*out.Distinct([]props.ColID{item.Col}) <= in.Distinct(s.Cols().List())
}

// keysRead returns the columns that give the keys at this place, if some of the coarse ones are computed below it.
func (d *descent) keysRead(below props.ColSet) props.ColSet {
	cols := d.partial.GroupKeys()
	for _, item := range d.coarse {
		if !below.Has(item.Col) {
			cols = cols.Without(item.Col).Union(item.Expr.Cols())
		}
	}
	return cols
}

// projection returns what computes the coarse keys from the input.
func (d *descent) projection() *plan.Project {
	return &plan.Project{Pass: d.partial.Uses().Minus(defined(d.coarse)), Items: d.coarse}
}

// defined returns the columns of items.
func defined(items []plan.Item) (cols props.ColSet) {
	for _, item := range items {
		cols = cols.With(item.Col)
	}
	return cols
}
