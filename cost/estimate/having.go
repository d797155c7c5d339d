package estimate

import (
	"math"
	"slices"

	"github.com/weir/weir/plan"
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

// kept returns the share of the results that filters have left.
func (a *aggregated) kept() float64 {
	switch rows := a.high.rows - a.low.rows; {
	case ranks(a.call.Func):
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
	switch name := plainName(a.call.Func); {
	case ranks(a.call.Func):
		given = rankBelow(t, orEqual)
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
		switch a := l.columns[i].aggregated; {
		case a == before.columns[i].aggregated:
		case ranks(a.call.Func) && a.low.rows == 0:
			l.keepFirst(a.grouping)
		case !a.keepsRows && len(a.keys) == 1 && l.find(a.keys[0]) != nil:
			key := l.find(a.keys[0])
			key.favoured = max(key.favoured, (a.high.rows-a.low.rows)/a.kept())
		}
	}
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

// apart returns how many independent values a group's rows are worth. Those of one
// customer or one order resemble each other, and the keys may even determine them.
func (a *aggregated) apart() func(rows float64) float64 {
	const determined = 1.05
	if a.input.Distinct(a.call.Uses().With(a.keys...).List()) < determined*a.groups {
		return func(float64) float64 { return 1 }
	}
	return func(rows float64) float64 { return math.Sqrt(max(1, rows)) }
}

// argumentBelow is below for the values of the call's argument, if they are known.
func (a *aggregated) argumentBelow(t test, orEqual bool) (share float64, ok bool) {
	if t.f = plan.Lt; orEqual {
		t.f = plan.Le
	}
	c := describe(a.call.Args[0], result{a.input})
	present := c.present()
	if len(a.call.Args) > 1 || !c.Bounded || present == 0 {
		return 0, false
	}
	return clampShare(t.apply(&c) / present), true
}

func (a *aggregated) extremeBelow(greatest bool, t test, orEqual bool) func(size) float64 {
	below, ok := a.argumentBelow(t, orEqual)
	if !ok {
		return nil
	}
	apart := a.apart()
	return func(s size) float64 {
		if greatest {
			return 1 - anyOf(1-below, apart(s.rows))
		}
		return anyOf(below, apart(s.rows))
	}
}

func (a *aggregated) totalBelow(name string, t test, orEqual bool) func(size) float64 {
	v, known := constantValue(t.against[0])
	x, ok := a.terms(name)
	if !ok || !known || a.call.Distinct {
		return nil
	}
	bound := v.Number
	if a.call.Type.Integral() {
		bound = between(bound, orEqual)
	}
	apart, alone, own := a.apart(), 0.0, false
	if (name == "sum" || name == "avg") && uncast(a.call.Args[0]).Col != 0 && a.call.Filter == nil {
		alone, own = a.argumentBelow(t, orEqual)
	}
	if unmatched, ok := a.unmatched(); ok && name == "count" && bound < 1 {
		return func(size) float64 { return unmatched * clampShare(math.Ceil(bound)) }
	}
	return func(s size) float64 {
		if own && (s.rows == 1 || name == "avg" && apart(s.rows) == 1) {
			return 1 - x.present*(1-alone)
		}
		// some is the share of the groups with a term that is not zero, which have n of them.
		some := anyOf(x.nonzero, s.rows)
		n, zero := s.rows*x.nonzero/max(some, leastShare), 0.0
		if bound > 0 || bound == 0 && orEqual {
			zero = 1 - some
		}
		mean := n * x.sum / max(x.nonzero, leastShare)
		variance := mean*mean*(math.Expm1(s.variance)+(1-x.nonzero)*(n-1)/(n*n)) + n*n*x.variance()/apart(n)
		if name == "avg" {
			n = max(1, s.rows*x.present)
			mean, variance = mean/n, variance/(n*n)
		}
		return zero + some*chanceUnder(bound, mean, variance)
	}
}

// unmatched returns the share of the groups in which a left join has padded every value
// of the call's argument, if the join's left keys are the grouping's. Such rows are groups
// of their own, and not spread among the others.
func (a *aggregated) unmatched() (share float64, ok bool) {
	if len(a.call.Args) != 1 || a.call.Filter != nil {
		return 0, false
	}
	s := a.input
	grouped := func(k plan.JoinKey) bool { return len(s.besides(a.keys, k.Left)) < len(a.keys) }
	for _, c := range s.conditions {
		if p := c.probe; p != nil && p.kind == plan.Left && p.right.find(a.call.Args[0].Col) != nil && slices.ContainsFunc(p.keys, grouped) {
			return c.unmatched(), true
		}
	}
	return 0, false
}

// between returns the point halfway between the whole numbers that are below x, or
// equal to it too, and the others.
func between(x float64, orEqual bool) float64 {
	if orEqual {
		return math.Floor(x) + 0.5
	}
	return math.Ceil(x) - 0.5
}

// chanceUnder returns the chance that a number is below a bound. One that is clearly
// positive is taken to be log-normal, and any other normal.
func chanceUnder(bound, mean, variance float64) float64 {
	const clearly = 100
	if mean > 0 && variance < clearly*mean*mean {
		variance = math.Log1p(variance / (mean * mean))
		bound, mean = math.Log(max(bound, 0)), math.Log(mean)-variance/2
	}
	if chance := math.Erfc((mean-bound)/math.Sqrt(2*variance)) / 2; !math.IsNaN(chance) {
		return chance
	}
	return 0.5
}

// grouping returns the groups of an aggregate over s, and the calls that its steps stand
// for. Those are nil if the first step is not known.
func (s *summary) grouping(a *plan.Aggregate, groups float64) (*grouping, []plan.AggCall) {
	g := &grouping{input: s, keys: a.Keys, groups: groups}
	if a.Step == plan.Whole {
		return g, a.Calls
	}
	for _, p := range s.partials {
		if p.startsWith(a) {
			g.input = p.input
			return g, p.op.Calls
		}
	}
	return g, nil
}

// startsWith reports whether p is the first step of a, and its last but one.
func (p *partial) startsWith(a *plan.Aggregate) bool {
	merges := func(first, last plan.AggCall) bool { return last.Args[0].Col == first.Col }
	return p.op != nil && p.op.Step == plan.Partial && !p.op.Early && slices.EqualFunc(p.op.Calls, a.Calls, merges)
}
