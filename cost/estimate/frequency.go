package estimate

import (
	"math"

	"github.com/weir/weir/props"
)

// band is some values of a column that are about equally common.
type band struct {
	// values is their number, and share that of each in all rows.
	values, share float64
}

// partialGroups returns the groups that so many workers find in all, each in a random
// share of the rows. The more uneven a key, the more of its rows meet their like.
func (s *summary) partialGroups(keys []props.ColID, groups, workers float64) float64 {
	rows := s.unthinned
	each := surviving(groups, rows, rows/workers)
	// With few groups, every worker has them all.
	for i := 0; i < len(keys) && each < 0.99*groups; i++ {
		c := s.values(keys[i])
		bands := c.bands()
		if bands == nil {
			continue
		}
		others := s.Distinct(s.besides(keys, keys[i]))
		// The other keys may go with this one. They count for as much as gives the groups.
		others = math.Pow(others, crossing(func(power float64) bool { return drawnWith(bands, math.Pow(others, power), rows) < groups }))
		each = min(each, drawnWith(bands, others, rows/workers)*min(1, groups/drawnWith(bands, others, rows)))
	}
	return max(groups, workers*each)
}

// drawnWith returns how many combinations turn up in so many rows, of a column with
// those bands and of others that have so many combinations, all equally common.
func drawnWith(bands []band, others, rows float64) (count float64) {
	for _, b := range bands {
		count += b.values * drawn(others, b.share*rows)
	}
	return count
}

// commonNulls is the share of NULLs that makes a column uneven.
const commonNulls = 0.1

// bands describes how common the column's values are, NULL among them. It returns nil
// if they are all about as common.
func (c *column) bands() []band {
	s := c.shape
	if !s.uneven() && c.NullFraction < commonNulls {
		return nil
	}
	out := []band{{1, c.NullFraction}}
	if !s.uneven() || len(s.common) == 0 || c.present() == 0 {
		return append(out, band{c.Distinct, c.present() / c.Distinct})
	}
	// Common values within a factor of two make one band.
	var listed [32]struct{ values, share float64 }
	scale, rarest := c.present()/s.total, s.top
	for _, v := range s.common {
		_, exponent := math.Frexp(s.top / v.Share)
		sum := &listed[max(0, min(exponent, len(listed)-1))]
		sum.values, sum.share, rarest = sum.values+1, sum.share+v.Share, min(rarest, v.Share)
	}
	for _, sum := range listed {
		if sum.values > 0 {
			out = append(out, band{sum.values, sum.share * scale / sum.values})
		}
	}
	if s.rest == 0 || rarest == 0 {
		return append(out, band{max(1, s.restValues), s.rest * scale / max(1, s.restValues)})
	}
	return append(out, tail(float64(len(s.common)), max(1, s.restValues), rarest*scale, s.rest*scale)...)
}

// tail spreads a share of the rows over the values that rank after the listed ones.
// Their shares are taken to fall from that of the rarest listed one by a power of the
// rank, as Zipf's law has it, and the power is the one that gives the right total.
func tail(listed, values, rarest, total float64) []band {
	const bands, steepest = 10, 4
	out, step := make([]band, bands), math.Pow((listed+values)/listed, 1.0/bands)
	fill := func(steepness float64) (sum float64) {
		fall := math.Pow(step, -steepness*steepest)
		rank, share := listed, rarest*math.Sqrt(fall)
		for i := range out {
			out[i] = band{rank * (step - 1), share}
			rank, share, sum = rank*step, share*fall, sum+out[i].values*share
		}
		return sum
	}
	scale := total / fill(crossing(func(steepness float64) bool { return fill(steepness) > total }))
	for i := range out {
		out[i].share *= scale
	}
	return out
}

// crossing returns about where, from 0 to 1, a test stops being true.
func crossing(below func(float64) bool) float64 {
	const finest = 1.0 / 256
	x := 0.5
	for step := 0.25; step >= finest; step /= 2 {
		if below(x) {
			x += step
		} else {
			x -= step
		}
	}
	return x
}
