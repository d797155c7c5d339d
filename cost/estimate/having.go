package estimate

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file finds how many groups pass a test of a count, a sum, a mean or an extreme,
// and how many rows pass such a test of their partition, or one of their rank.

// aggregated is the result of an aggregate call over the rows of its grouping's input.
type aggregated struct {
	*grouping
	call *plan.AggCall
	// Filters have left the results from low to high.
	low, high quantile
}

// quantile is a value of a result, given by the share of the groups that are below it,
// and the share of the input's rows that are in those.
type quantile struct{ groups, rows float64 }

func (g *grouping) result(call *plan.AggCall) *aggregated {
	return &aggregated{grouping: g, call: call, high: quantile{1, 1}}
}

// first reports whether a is a rank of which filters have left the lowest.
func (a *aggregated) first() bool { return a.call.Function().Ranks && a.low.rows == 0 }

// kept returns the share of the results that filters have left.
func (a *aggregated) kept() float64 {
	switch rows := a.high.rows - a.low.rows; {
	case a.first():
		// A partial step has dropped only rows that would not rank.
		return min(1, max(rows*a.input.unthinned, 1)/a.input.rows)
	case a.keepsRows:
		return max(rows, a.leastPassing())
	}
	return max(a.high.groups-a.low.groups, a.leastPassing())
}

// leastPassing returns the least share of the groups that a test is taken to keep.
// Whoever wrote it expects some, and less is known of values than of numbers of rows.
func (a *aggregated) leastPassing() float64 {
	if len(a.call.Args) == 0 {
		return 0.001
	}
	return 0.01
}

// leastEqual returns the least share of the rows in which two values are equal. Each is
// a result, or else nil. Results of the same rows are far
// from independent: each partition has a row with its own maximum, and min(x) = max(x) or
// count(*) = count(DISTINCT x) holds in every group of one row.
func leastEqual(a, b *aggregated) float64 {
	const some = 0.1
	if a == nil {
		a, b = b, a
	}
	switch {
	case a == nil:
		return 0
	case a.keepsRows && b == nil && a.call.Function().Selects:
		return min(1, a.groups/a.input.rows)
	case b == nil || a.grouping != b.grouping:
		return 0
	}
	single := 0.0
	for _, s := range a.sizes() {
		if s.rows == 1 && !a.keepsRows {
			single += s.share
		}
	}
	return max(some, min(single, 1-some))
}

// applyToAggregate is apply for the result of an aggregate. It fails for a test or a
// function that it knows nothing of.
func (t test) applyToAggregate(c *column) (share float64, ok bool) {
	a, holds := *c.aggregated, outcomes(t.f)
	if holds == [3]bool{} || t.f == plan.Ne || t.f == plan.Eq && !a.call.Type.Integral() {
		return 0, false
	}
	ok = true
	if !holds[0] {
		a.low, ok = a.below(t, !holds[1])
	}
	if !holds[2] {
		a.high, ok = a.below(t, holds[1])
	}
	if !ok {
		return 0, false
	}
	before := c.aggregated
	a.low = quantile{max(a.low.groups, before.low.groups), max(a.low.rows, before.low.rows)}
	a.high = quantile{min(a.high.groups, before.high.groups), min(a.high.rows, before.high.rows)}
	share = a.kept() / before.kept()
	rows := share * c.present()
	c.keep(share)
	c.aggregated = &a
	return rows, true
}

// below returns the place of the constant of t among the results, or that just after it.
func (a *aggregated) below(t test, orEqual bool) (q quantile, ok bool) {
	var given func(size) float64
	switch name := plainName(a.call); {
	case a.call.Function().Ranks:
		given = a.rankBelow(t, orEqual)
	case name != "count" && len(a.call.Args) != 1:
	case name == "min" || name == "max":
		given = a.extremeBelow(name == "max", t, orEqual)
	case name == "count" || name == "count_if" || name == "sum" || name == "avg":
		given = a.totalBelow(name, t, orEqual)
	}
	if given == nil {
		return q, false
	}
	rows := 0.0
	for _, s := range a.sizes() {
		share := s.share * given(s)
		q.groups, q.rows, rows = q.groups+share, q.rows+share*s.rows, rows+s.share*s.rows
	}
	return quantile{clampShare(q.groups), clampShare(q.rows / rows)}, true
}

// followResults corrects the keys of a leaf whose filters have picked groups or rows
// by their results. before is the leaf without the last filters.
func (l *leaf) followResults(before *leaf) {
	for i := range l.columns {
		a := l.columns[i].aggregated
		if a == before.columns[i].aggregated {
			continue
		}
		if a.call.Function().Ranks {
			l.placeRanked(a)
		}
		switch {
		case a.first():
			l.keepFirst(a.grouping)
		case !a.keepsRows && len(a.keys) == 1 && l.find(a.keys[0]) != nil:
			key := l.find(a.keys[0])
			key.favoured = max(key.favoured, (a.high.rows-a.low.rows)/a.kept())
		}
	}
}

// favourLargest corrects the key of a leaf that has the share of some groups in which a
// column is greatest, if that is a count or a sum. Those are the groups with most rows.
func (l *leaf) favourLargest(by props.ColID, share float64) {
	a := l.values(by).aggregated
	if a == nil || a.keepsRows || len(a.keys) != 1 || l.find(a.keys[0]) == nil {
		return
	}
	if name := plainName(a.call); name != "count" && name != "count_if" && name != "sum" {
		return
	}
	wanted := min(1, share) * a.kept()
	left, picked, all := wanted, 0.0, 0.0
	for _, s := range slices.SortedFunc(slices.Values(a.sizes()), func(a, b size) int { return cmp.Compare(b.rows, a.rows) }) {
		left, picked, all = max(0, left-s.share), picked+min(left, s.share)*s.rows, all+s.share*s.rows
	}
	key := l.find(a.keys[0])
	key.favoured = max(key.favoured, picked/wanted/all)
}

// favour returns how many times more rows of another member each value of m meets than an
// ordinary value would. Values that were picked for being common in one table are taken to
// be so in the others, as far as those have common values: who posts most has most badges.
func (m member) favour(members []member) float64 {
	most := 1.0
	for i := 0; i < len(members) && m.favoured > 1; i++ {
		if other := members[i]; other.shape.uneven() {
			most = max(most, min(m.favoured, other.commonest(m.Distinct)*other.Distinct/m.Distinct))
		}
	}
	return most
}
