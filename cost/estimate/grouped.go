package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// sampleGroups gives the result of an aggregate a sample, if rows of its input's can stand
// for the groups: where each group has one row, or the sample is whole. input may be nil.
func (l *leaf) sampleGroups(input *leaf, a *plan.Aggregate) bool {
	if input == nil || !input.joinable() || len(input.sampled.rows) == 0 {
		return false
	}
	sampled, single := input.sampled, input.isOneRow() || len(a.Keys) > 0 && input.keyedBy(a.Keys)
	if !single {
		if sampled = input.firstOfEach(a.Keys); sampled == nil {
			return false
		}
	}
	for i := range a.Calls {
		call, c := &a.Calls[i], l.find(a.Calls[i].Col)
		// A call that picks a value can only pick that of a group's one row.
		if c.cells = nil; single && call.Function().Selects && len(call.Args) == 1 && call.Filter == nil {
			c.cells = input.values(call.Args[0].Col).cells
		}
	}
	l.sampled, l.unsampled, l.origin = sampled, l.rows/sampled.weight, input.origin
	l.renew()
	return true
}

// isOneRow reports whether the leaf has one row, and its sample has that.
func (l *leaf) isOneRow() bool { return l.joinable() && l.rows < 1.5 && len(l.sampled.rows) == 1 }

// firstOfEach returns a row for each combination of some columns, or nil unless the
// sample has all the leaf's rows.
func (l *leaf) firstOfEach(cols []props.ColID) *selection {
	lacks := func(id props.ColID) bool { return l.find(id).vector() == nil }
	if len(cols) == 0 || len(cols) > mostLinks || !l.sampled.sample.Whole() || l.unsampled < 1-slack || slices.ContainsFunc(cols, lacks) {
		return nil
	}
	keys := make([]uint64, len(l.sampled.rows))
	for _, id := range cols {
		codes := l.find(id).vector().Codes
		for i, row := range l.sampled.rows {
			keys[i] = keys[i]<<16 | uint64(codes[row])
		}
	}
	var rows []uint16
	seen := map[uint64]bool{}
	for i, row := range l.sampled.rows {
		if !seen[keys[i]] {
			seen[keys[i]], rows = true, append(rows, row)
		}
	}
	return newSelection(l.sampled.sample, rows)
}
