package estimate

import (
	"math"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// lookedUp returns the most values that semi and anti joins with tables that are sampled whole leave in a column.
func (s *summary) lookedUp(id props.ColID) float64 {
	most := float64(maxRows)
	for _, c := range s.conditions {
		p := c.probe
		if c.pair == nil || p.kind != plan.Semi && p.kind != plan.Anti {
			continue
		}
		if c.pair.slot > 1 || len(p.keys) != 1 || !s.same(p.keys[0].Left, id) || len(p.filter) > 0 || !p.right.sampled.sample.Whole() || p.right.unsampled < 1-slack {
			continue
		}
		// Each row that is left may have a value of its own, unless the sample shows otherwise.
		first, counts := c.pair.before.leaf, c.pair.valuesFound()
		values := first.find(c.pair.links[0].other).Distinct
		rows := first.rows / values
		switch all := counts.found.count + counts.missing.count; {
		case all == 0:
		case p.kind == plan.Semi:
			most = min(most, values*counts.found.correct(all*min(1, rows*c.matched))/all)
		default:
			most = min(most, values*counts.missing.correct(all*min(1, rows*c.unmatched()))/all)
		}
	}
	return most
}

// valueCounts are the values of a key that another table has, and those that it lacks.
type valueCounts struct{ found, missing evidence }

// valuesFound looks up the first leaf's values of the one key in the second's sample.
func (j *joined) valuesFound() valueCounts {
	j.lookedUp.Do(func() {
		own, first := j.leaf.find(j.links[0].own).vector(), j.before.leaf.find(j.links[0].other)
		other := first.vector()
		has, weights := make([]bool, len(own.Values)), make([]float64, len(other.Values))
		for _, row := range j.leaf.sampled.rows {
			has[own.Codes[row]] = own.Codes[row] != 0
		}
		var all, seen float64
		for _, row := range j.before.leaf.sampled.rows {
			code, weight := other.Codes[row], 1.0
			if other.Key != nil {
				weight /= float64(other.Key.Chance[code])
			}
			if code != 0 && weights[code] == 0 && !math.IsInf(weight, 1) {
				weights[code], all, seen = weight, all+weight, seen+1
			}
		}
		// Those seen stand for the values of which no row was drawn, or none that passes.
		scale, codes := max(1, first.Distinct/max(1, all)), other.CodesIn(own)
		unit := scale*all/max(1, seen) - 1
		j.values = valueCounts{evidence{unit: unit}, evidence{unit: unit}}
		for code, weight := range weights {
			switch w := float32(scale * weight); {
			case weight == 0:
			case has[codes[code]]:
				j.values.found.add(w, 1/w)
			default:
				j.values.missing.add(w, 1/w)
			}
		}
	})
	return j.values
}
