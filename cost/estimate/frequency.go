package estimate

import (
	"cmp"
	"math"
	"slices"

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

// mixed is the combinations of some independent columns. An uneven column meets
// fewer of the others' values than an even one would.
type mixed struct {
	// uneven describes those of the uneven columns, and even counts those of the others.
	uneven []band
	even   float64
}

// weigh takes into account how uneven a column is, whose values are part of m.even.
func (m *mixed) weigh(c column, values float64) {
	if bands := c.bands(); bands != nil {
		m.uneven, m.even = crossBands(m.uneven, bands), m.even/values
	}
}

// crossBands describes the pairs of values of two independent columns. Nil stands for no column.
func crossBands(first, second []band) []band {
	if first == nil || second == nil {
		return slices.Concat(first, second)
	}
	var sums banding
	for _, a := range first {
		for _, b := range second {
			if share := a.share * b.share; share > 0 {
				sums.add(1/share, min(a.values*b.values, maxRows), a.values*b.values*share)
			}
		}
	}
	return sums.appendTo(nil, 1)
}

// drawn returns how many of the combinations turn up in so many rows.
func (m *mixed) drawn(rows float64) float64 {
	if m.uneven == nil {
		return drawn(m.even, rows)
	}
	return drawnWith(m.uneven, max(1, m.even), rows)
}

// banding sums up values whose shares are within a factor of two.
type banding [48]struct{ values, share float64 }

// add takes values that have a share between them, each so many times rarer than the commonest.
func (b *banding) add(rarer, values, share float64) {
	_, exponent := math.Frexp(rarer)
	sum := &b[max(0, min(exponent, len(b)-1))]
	sum.values, sum.share = sum.values+values, sum.share+share
}

func (b *banding) appendTo(bands []band, scale float64) []band {
	for _, sum := range b {
		if sum.values > 0 {
			bands = append(bands, band{sum.values, sum.share * scale / sum.values})
		}
	}
	return bands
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
	var listed banding
	scale, rarest := c.present()/s.total, s.top
	for _, v := range s.common {
		listed.add(s.top/v.Share, 1, v.Share)
		rarest = min(rarest, v.Share)
	}
	out = listed.appendTo(out, scale)
	// One or two values that stand out show no law for the others.
	const short = 3
	if s.rest == 0 || rarest == 0 || len(s.common) < short {
		return append(out, band{max(1, s.restValues), s.rest * scale / max(1, s.restValues)})
	}
	return append(out, tail(float64(len(s.common)), max(1, s.restValues), rarest*scale, s.rest*scale)...)
}

// commonest returns the share of the rows that are not NULL which so many of the most
// common values of an uneven column have.
func (c *column) commonest(values float64) (share float64) {
	bands := c.bands()[1:]
	slices.SortFunc(bands, func(a, b band) int { return cmp.Compare(b.share, a.share) })
	for _, b := range bands {
		share, values = share+min(values, b.values)*b.share, max(0, values-b.values)
	}
	return share / max(c.present(), leastShare)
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
