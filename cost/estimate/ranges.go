package estimate

import (
	"math"

	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/props"
)

// narrowest adds up what ranges change, but of those that share a term only the one that keeps least.
func narrowest(ranges []near.Range, change func(near.Range) factor) (total factor) {
	changes := make([]factor, len(ranges))
	for i, r := range ranges {
		changes[i] = change(r)
	}
	for i, r := range ranges {
		beaten := false
		for k, other := range ranges {
			shares := r.Low.Term == other.Low.Term || r.High.Term == other.High.Term
			beaten = beaten || shares && (changes[k] < changes[i] || changes[k] == changes[i] && k < i)
		}
		if !beaten {
			total += changes[i]
		}
	}
	return total
}

// enclosing returns how much less a range keeps than its terms would if they were independent.
// Its ends must be those of one row of l, and its value of another leaf. keys are those on
// which l is joined too.
func enclosing(r near.Range, l *leaf, keys []props.ColID, in scope) factor {
	value := describe(r.Value, in)
	if l == nil || !l.has(r.Low.At.Cols().Union(r.High.At.Cols())) || l.has(r.Value.Cols()) || !value.Bounded {
		return 0
	}
	low, high := max(selectivity(r.Low.Term, in), leastShare), max(selectivity(r.High.Term, in), leastShare)
	share, ok := l.covers(r, &value)
	if !ok && (describe(r.Low.At, in).selected || describe(r.High.At, in).selected) {
		return 0 // Extremes lie far apart, though they have the same values as their column.
	} else if !ok {
		// No value is both below its range and above it.
		share = max(low+high-value.present(), math.Sqrt(low*high/l.population))
	}
	if len(keys) > 0 {
		// The ranges of a key mostly follow each other, and span its values.
		share = max(share, value.present()*l.distinct(keys)/l.rows)
	}
	return min(0, factorOf(max(share, leastShare))-factorOf(low)-factorOf(high))
}

// coveredRange is the share of some values that a leaf's ranges hold, on average.
type coveredRange struct {
	of    near.Range
	value column
	share float64
}

// covers returns the mean share of a column's rows that lie in the range of a sampled row.
func (l *leaf) covers(r near.Range, value *column) (share float64, ok bool) {
	if !l.joinable() || len(l.sampled.rows) == 0 {
		return 0, false
	}
	same := func(c coveredRange) bool {
		return c.value == *value && c.of.Low.Term.Equal(r.Low.Term) && c.of.High.Term.Equal(r.High.Term)
	}
	if known, ok := l.cache.covered.find(same); ok {
		return known.share, true
	}
	low, high := l.program(r.Low.At), l.program(r.High.At)
	if low == nil || high == nil {
		return 0, false
	}
	rows, weights, total := l.sampled.rows, l.sampled.sample.Weights(), 0.0
	for i := 0; i < len(rows); i += max(1, len(rows)/enoughHits) {
		from, to, weight := low(int(rows[i])), high(int(rows[i])), float64(weights[rows[i]])
		if total += weight; from.null && !r.Low.Open || to.null && !r.High.Open {
			continue
		}
		covered := 1.0
		if !to.null {
			covered = value.shareBeyond(to.Number, false, true)
		}
		if !from.null {
			covered -= value.shareBeyond(from.Number, false, false)
		}
		share += weight * max(0, covered)
	}
	return l.cache.covered.add(coveredRange{r, *value, value.present() * max(share/total, leastUnmatched/value.Domain)}).share, true
}
