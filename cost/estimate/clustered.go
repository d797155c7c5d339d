package estimate

import (
	"math"

	"github.com/weir/weir/catalog/stats"
)

// A filter often keeps or drops the rows of a value together, as one on the airline does those of
// an aircraft. It then leaves fewer values than as many rows at random would have. The model here
// gives each value its own chance of passing, from a beta distribution.

// clustered returns the values of c that the leaf's filters leave, or infinity if the sample shows
// neither that their rows go together nor how uneven they are. c must have no filter of its own.
func (l *leaf) clustered(c *column) float64 {
	whole := l.origin.find(c.id)
	if !c.stored() || c.kept < 1 || whole == nil || l.origin.sampled == nil || l.origin.sampled.passes != nil {
		return math.Inf(1)
	}
	together := l.sampled.together(c.vector())
	if measured := c.vector().Key != nil || l.sampled.sample.Whole(); together == 0 && (!measured || !whole.shape.uneven()) {
		return math.Inf(1)
	}
	all := []size{{rows: l.origin.rows * whole.present() / whole.Distinct, share: whole.Distinct}}
	if bands := l.origin.summary().frequencies(c.id); bands != nil {
		all = all[:0]
		for _, b := range bands[1:] {
			all = append(all, size{rows: max(1, b.share*l.origin.rows), share: b.values})
		}
	}
	// The filters that the sample cannot try drop rows at random.
	passed := min(l.rows/l.unsampled, l.origin.rows)
	left := whole.Distinct * valuesPassing(all, passed/l.origin.rows, together) / valuesPassing(all, 1, 0)
	return max(1, surviving(left, passed, l.rows))
}

// together returns the correlation in being selected of two rows with one value of a column. It
// is zero if chance may explain what a few rows of each of some values show.
func (s *selection) together(v *stats.Vector) float64 {
	const mostValues, mostRows, beyondChance = 512, 8, 3
	var sizes [mostRows + 1]size
	var seen, passed, tried float64
	starts, rows := v.Index()
	for code := 1; code+1 < len(starts); code += 1 + len(starts)/mostValues {
		own := rows[starts[code]:starts[code+1]]
		n, before := min(len(own), mostRows), passed
		if n < 2 {
			continue
		}
		for i := range n {
			if s.has(own[i*len(own)/n]) {
				passed++
			}
		}
		sizes[n], tried, seen = size{rows: float64(n), share: sizes[n].share + 1}, tried+float64(n), seen+min(1, passed-before)
	}
	if passed == 0 {
		return 0
	}
	// By chance, about so many rows pass beside another of their value.
	if beside := passed - valuesPassing(sizes[2:], passed/tried, 0); passed-seen < beside+beyondChance*math.Sqrt(1+min(beside, passed-beside)) {
		return 0
	}
	return crossing(func(together float64) bool { return valuesPassing(sizes[2:], passed/tried, together) > seen })
}

// valuesPassing returns how many values of those sizes keep a row, if a share of the rows pass.
// together is the correlation of two rows of one value, below 1.
func valuesPassing(sizes []size, share, together float64) (values float64) {
	logGamma := func(x float64) float64 { y, _ := math.Lgamma(x); return y }
	for _, s := range sizes {
		if s.share == 0 {
			continue
		}
		if together == 0 || share >= 1 {
			values += s.share * anyOf(share, s.rows)
			continue
		}
		all := 1/together - 1
		failing := all * (1 - share)
		values -= s.share * math.Expm1(logGamma(failing+s.rows)-logGamma(failing)+logGamma(all)-logGamma(all+s.rows))
	}
	return values
}
