package search

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// A goal holds at most one runtime filter that is yet to be applied. Operators
// and ordinary enforcers never see it: the search asks them for the rest of the
// requirement, and hands the filter to their inputs if [FilterBelow] allows.

// Transparent is an operator through which a runtime filter can pass.
type Transparent interface {
	// FilterInput returns the filter to put on input i, or nil for none. Applied
	// to the inputs, those filters may change only output rows that f drops.
	FilterInput(f *props.RuntimeFilter, i int, inputs []*props.Logical) *props.RuntimeFilter
}

// Absorber is a leaf that can apply a runtime filter itself. It finds the filter in
// [Site.Filter], and its floor must allow for the rows that it then does not read.
type Absorber interface {
	Absorbs(f *props.RuntimeFilter) bool
}

// Filter returns the runtime filter that the operator being asked must see applied,
// or nil.
func (site *Site) Filter() *props.RuntimeFilter { return site.goal.Required.Filter }

// FilterBelow returns the filter that input i of op can take in place of f on
// its output, or nil. Besides a [Transparent] operator, a filter passes one that
// works row by row, and on its keys one that works group by group.
func FilterBelow(op memo.Operator, f *props.RuntimeFilter, i int, inputs []*props.Logical) *props.RuntimeFilter {
	var within props.ColSet
	moved := f.On
	switch op := op.(type) {
	case Transparent:
		return op.FilterInput(f, i, inputs)
	case interface{ RowWise() }:
		within = inputs[i].Cols
	case interface{ GroupKeys() props.ColSet }:
		within, moved = op.GroupKeys(), f.BelowGroups
	default:
		return nil
	}
	keys := make([]props.ColID, len(f.Keys))
	for k, c := range f.Keys {
		if keys[k] = inputs[i].Equal.Within(c, within); keys[k] == 0 {
			return nil
		}
	}
	return moved(keys)
}

// Dropped returns the share of input i that a filter from above will drop.
func (site *Site) Dropped(i int) float64 {
	if len(site.filters) == 0 || site.filters[i] == nil {
		return 0
	}
	return site.filters[i].Dropped
}

// unfiltered returns the goal's requirement without its filter and its streams.
func (site *Site) unfiltered() *props.Required {
	if site.goal.Required.Filter == nil && site.goal.Required.Streams == nil {
		return &site.goal.Required
	}
	site.rest = site.goal.Required
	site.rest.Filter, site.rest.Streams = nil, nil
	return &site.rest
}

// passFilter finds the filters for the inputs of op, and reports whether the
// goal has none, or op or an input takes it.
func (site *Site) passFilter(op memo.Operator) bool {
	f := site.goal.Required.Filter
	if site.filters = site.filters[:0]; f == nil {
		return true
	}
	if f.AboveJoins && site.enforcer == nil {
		return false
	}
	if leaf, ok := op.(Absorber); ok {
		return leaf.Absorbs(f)
	}
	for i := range site.Inputs {
		site.filters = append(site.filters, FilterBelow(op, f, i, site.Inputs))
	}
	return slices.ContainsFunc(site.filters, func(f *props.RuntimeFilter) bool { return f != nil })
}

// carriesFilter reports whether an offer leaves no input with two filters, and
// the goal's with an operator that applies it or hands it down.
func (site *Site) carriesFilter(op Physical, needs []props.Required) bool {
	switch {
	case site.goal.Required.Filter == nil || site.enforcer != nil && site.enforcer.Filters:
		site.filters = site.filters[:0]
	case site.enforcer != nil && !site.passFilter(op):
		return false
	}
	for i, f := range site.filters {
		if f != nil && needs[i].Filter != nil {
			return false
		}
	}
	return true
}

// filteredInputs describes the inputs of an offer with what their filters drop.
func (site *Site) filteredInputs() []*props.Logical {
	if !slices.ContainsFunc(site.goals, func(g *memo.Goal) bool { return g.Required.Filter != nil }) {
		return site.Inputs
	}
	site.filtered = site.filtered[:0]
	for _, g := range site.goals {
		site.filtered = append(site.filtered, g.Logical())
	}
	return site.filtered
}

// pendingFilter is the part of a [Site] that hands a filter down.
type pendingFilter struct {
	// rest is the requirement without the filter, and filters has one for each
	// input, or is empty. filtered is reused from offer to offer.
	rest     props.Required
	filters  []*props.RuntimeFilter
	filtered []*props.Logical
}
