package rules

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A key such as the month of a time has far fewer values than the column that it is computed
// from. So a partial step on its way down takes it along, for as long as one input has that column.

// coarseBelow returns the computed keys that can go on to the input of op that has the
// available columns, and the partial step without them.
func (d *descent) coarseBelow(op plan.Operator, side int, available props.ColSet) (rest *plan.Aggregate, coarse []plan.Item) {
	passes := true
	switch op := op.(type) {
	case *plan.Join:
		passes = !op.Kind.Pads(side)
	case *plan.Expand:
		passes = false
	case *plan.Project:
		for _, item := range op.Items {
			if s := item.Expr; slices.Contains(d.partial.Keys, item.Col) && s.Col == 0 && !s.Constant() && !s.CanFail() && s.RespectsEquality() {
				coarse = append(coarse, item)
			}
		}
	}
	for _, item := range d.coarse {
		if passes && item.Expr.Cols().SubsetOf(available) {
			coarse = append(coarse, item)
		}
	}
	if len(coarse)+len(d.coarse) == 0 {
		return d.partial, nil
	}
	return &plan.Aggregate{Keys: d.keysRead(defined(coarse)).Minus(defined(coarse)).List(), Calls: d.partial.Calls}, coarse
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
