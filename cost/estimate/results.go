package estimate

import (
	"math"
	"slices"

	"github.com/weir/weir/plan"
)

// This file gives the chance that the result of a group of some size is below a constant.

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
	c := describe(a.call.Args[0], a.grouping)
	present := c.present()
	if !c.Bounded || present == 0 {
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

// weighTruth sets the share of the groups in which c is true, if it is the result of
// bool_or or bool_and.
func (c *column) weighTruth() {
	a := c.aggregated
	name := plainName(a.call)
	if name != "bool_or" && name != "bool_and" || a.call.Filter != nil {
		return
	}
	holds, share := selectivity(a.call.Args[0], a.grouping), 0.0
	for _, s := range a.sizes() {
		if name == "bool_or" {
			share += s.share * anyOf(holds, s.rows)
		} else {
			share += s.share * math.Pow(holds, s.rows)
		}
	}
	c.truth = max(a.leastPassing(), min(share, 1-a.leastPassing()))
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
	if name == "count" && bound < 1 {
		if unmatched, ok := a.unmatched(); ok {
			return func(size) float64 { return unmatched * clampShare(math.Ceil(bound)) }
		}
	}
	apart, alone, own := a.apart(), 0.0, false
	if (name == "sum" || name == "avg") && uncast(a.call.Args[0]).Col != 0 && a.call.Filter == nil {
		alone, own = a.argumentBelow(t, orEqual)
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
	grouped := func(k plan.JoinKey) bool { return s.among(a.keys, k.Left) }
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
