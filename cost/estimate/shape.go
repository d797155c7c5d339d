package estimate

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/props"
)

// shape is what filters have left of a column's common values and histogram.
// Its shares are of the stored rows, so they count only in relation to total.
// It does not change once it is in a column.
type shape struct {
	scale stats.Scale
	// common ascends by value.
	common []stats.Common
	// rest is the share of the other values, and restValues their number.
	rest, restValues float64
	// bounds, if any, is their histogram, of which the buckets from first to last are left.
	bounds      []stats.Value
	first, last float64
	// total is the share of all values, and top that of the most common.
	total, top float64
	// squares is the sum of the squares of the common values' shares.
	squares float64
}

// storedShape returns the shape of a column that d describes.
func storedShape(d *stats.Distribution, c *column) *shape {
	s := (&shape{scale: d.Scale(), common: d.Common(), bounds: d.Histogram()}).summed()
	s.restValues = max(0, c.Distinct-float64(len(s.common)))
	// Without a histogram, what is left may only be rounding.
	if s.rest = max(0, c.present()-s.total); s.restValues == 0 && len(s.bounds) == 0 && s.rest < 0.01 {
		s.rest = 0
	} else {
		s.restValues = max(1, s.restValues)
	}
	if len(s.bounds) == 0 && c.Bounded && s.rest > 0 {
		s.bounds = []stats.Value{{Number: c.Min}, {Number: c.Max}}
	}
	s.last = max(0, float64(len(s.bounds)-1))
	if s.total += s.rest; s.total == 0 {
		return nil
	}
	return s
}

// listedShape returns the shape of a column of which only some common values
// are known, by their shares of the rows that are not NULL.
func listedShape(scale stats.Scale, common []stats.Common, c *column) *shape {
	if len(common) == 0 {
		return nil
	}
	slices.SortFunc(common, func(a, b stats.Common) int { return scale.Compare(a.Value, b.Value) })
	s := (&shape{scale: scale, common: common}).summed()
	s.rest, s.restValues = max(0, 1-s.total), max(1, c.Distinct-float64(len(common)))
	if s.total += s.rest; c.Bounded {
		s.bounds, s.last = []stats.Value{{Number: c.Min}, {Number: c.Max}}, 1
	}
	return s
}

func (s *shape) summed() *shape {
	total, top, squares := s.rest, 0.0, 0.0
	for i := range s.common {
		share := s.common[i].Share
		if total, squares = total+share, squares+share*share; share > top {
			top = share
		}
	}
	s.total, s.top, s.squares = total, top, squares
	return s
}

func (s *shape) values() float64 { return float64(len(s.common)) + s.restValues }

// uneven reports whether some value is far more common than the mean, and either
// is heavy or makes two rows a good deal likelier to agree.
func (s *shape) uneven() bool {
	return s != nil && s.top*s.values() > 2*s.total &&
		(s.top >= props.MinHeavyShare*s.total || (s.squares+s.rest*s.rest/max(1, s.restValues))*s.values() > 1.3*s.total*s.total)
}

// blurs reports whether the shape can tell little of the size of a part: that is mostly of
// values that are not listed, fills under two buckets, and the values are far from even.
func (s *shape) blurs(part *shape) bool {
	if !s.uneven() || part == nil {
		return false
	}
	unlisted := part.rest
	for _, v := range part.common {
		if _, listed := s.share(v.Value); !listed {
			unlisted += v.Share
		}
	}
	return unlisted > part.total/2 && unlisted*max(1, s.last-s.first) < 2*s.rest
}

// search returns how many common values are below v, or equal to it too.
func (s *shape) search(v stats.Value, orEqual bool) int {
	return sort.Search(len(s.common), func(i int) bool { return after(s.scale.Compare(s.common[i].Value, v), orEqual) })
}

func after(order int, orEqual bool) bool { return order > 0 || order == 0 && !orEqual }

// position returns how many buckets lie below v, or at it too.
func (s *shape) position(v stats.Value, orEqual bool) float64 {
	i := sort.Search(len(s.bounds), func(i int) bool { return after(s.scale.Compare(s.bounds[i], v), orEqual) })
	if i == 0 || i == len(s.bounds) {
		return float64(max(0, i-1))
	}
	low, high, within := s.bounds[i-1].Number, s.bounds[i].Number, 0.5
	if high > low {
		// An end bucket may reach out to a stray value such as 9999-12-31. Its
		// rows are then taken to lie as densely as those next to it.
		const stray = 100
		if n := len(s.bounds); n > 3 && i == n-1 && high-low > stray*(low-s.bounds[1].Number) && v.Number < high {
			return float64(i-1) + 0.9*clampShare((v.Number-low)/max(low-s.bounds[i-2].Number, 1e-9))
		}
		within = (v.Number/2 - low/2) / (high/2 - low/2)
	}
	return float64(i-1) + within
}

// beyond returns the part that is above v or below it, with v or without.
func (s *shape) beyond(v stats.Value, above, with bool) *shape {
	out, share := *s, rangeShare
	at := s.search(v, above != with)
	if above {
		out.common = s.common[at:]
	} else {
		out.common = s.common[:at]
	}
	if len(s.bounds) > 0 {
		cut := max(s.first, min(s.position(v, above != with), s.last))
		if above {
			out.first = cut
		} else {
			out.last = cut
		}
		if share = 0; s.last > s.first {
			share = (out.last - out.first) / (s.last - s.first)
		}
	}
	out.rest, out.restValues = s.rest*share, s.restValues*share
	return out.summed()
}

// shareBeyond returns the share of the rows that are in that part.
func (s *shape) shareBeyond(v stats.Value, above, with bool) float64 {
	return s.beyond(v, above, with).total / s.total
}

// within returns the part from low to high.
func (s *shape) within(low, high float64) *shape {
	// A histogram has no width at one point.
	if low == high {
		if share, common := s.share(stats.Value{Number: low}); !common && share > 0 {
			return &shape{scale: s.scale, rest: share, restValues: 1, total: share}
		}
	}
	return s.beyond(stats.Value{Number: low}, true, true).beyond(stats.Value{Number: high}, false, true)
}

// at returns the shape of one value: the first that is known and has a share of the rows at or below it.
func (s *shape) at(share float64) *shape {
	known := slices.Clone(s.bounds)
	for _, c := range s.common {
		known = append(known, c.Value)
	}
	slices.SortFunc(known, s.scale.Compare)
	i := sort.Search(len(known)-1, func(i int) bool { return s.beyond(known[i], false, true).total >= share*s.total })
	return (&shape{scale: s.scale, common: []stats.Common{{Value: known[i], Share: 1}}}).summed()
}

// placesText reports whether s is of text, and the other shape is of a single text.
func (s *shape) placesText(one *shape) bool {
	return s != nil && one != nil && s.scale == stats.Text && one.scale == stats.Text && len(one.common) == 1 && one.rest == 0
}

// share returns the share of one value, and whether it is a common one.
func (s *shape) share(v stats.Value) (share float64, common bool) {
	if i := s.search(v, false); i < len(s.common) && s.scale.Compare(s.common[i].Value, v) == 0 {
		return s.common[i].Share, true
	}
	if s.rest == 0 {
		return 0, false
	}
	share = s.rest / max(1, s.restValues)
	// A value that fills whole buckets is common, though no list says so.
	if len(s.bounds) > 2 && s.last > s.first && s.scale != stats.Text {
		buckets := min(s.position(v, true), s.last) - max(s.position(v, false), s.first)
		share = max(share, s.rest*buckets/(s.last-s.first))
	}
	return share, false
}

// only returns the part that has these values, which ascend and differ.
func (s *shape) only(values []stats.Value) *shape {
	out, others := &shape{scale: s.scale, common: make([]stats.Common, 0, len(values))}, 0.0
	for _, v := range values {
		share, common := s.share(v)
		if !common {
			share = min(share, s.rest-others)
			others += share
		}
		if share > 0 {
			out.common = append(out.common, stats.Common{Value: v, Share: share})
		}
	}
	return out.summed()
}

// passing returns the part that passes a test. The bounds serve as a sample of
// the values that are not common, and guess is their share that passes if none
// of the bounds, or all, can tell.
func (s *shape) passing(test func(stats.Value) bool, guess float64) *shape {
	out := *s
	out.common = nil
	for _, c := range s.common {
		if test(c.Value) {
			out.common = append(out.common, c)
		}
	}
	share := guess
	if len(s.bounds) > 2 {
		passed, tried := 0.0, 0.0
		for _, v := range s.bounds[int(s.first) : int(s.last)+1] {
			if tried++; test(v) {
				passed++
			}
		}
		share = (passed + guess) / (tried + 1)
	}
	out.rest, out.restValues = s.rest*share, s.restValues*share
	return out.summed()
}

// heavy returns the common values that have so great a share of the total.
func (s *shape) heavy(least float64) (list []stats.Common) {
	if s == nil || s.top < least*s.total {
		return nil
	}
	n := 0
	for i := range s.common {
		if s.common[i].Share >= least*s.total {
			n++
		}
	}
	list = make([]stats.Common, 0, n)
	for _, c := range s.common {
		if c.Share >= least*s.total {
			list = append(list, stats.Common{Value: c.Value, Share: c.Share / s.total})
		}
	}
	return list
}

// evenShare is the share from which a value is heavy even if all are alike.
const evenShare = 1.0 / 32

// leastHeavy returns the least share that makes one of so many values heavy.
func leastHeavy(values float64) float64 { return max(props.MinHeavyShare, min(evenShare, 2/values)) }

// standingOut returns the heavy values, by their shares of the rows that are not NULL.
func (c *column) standingOut() []stats.Common {
	if c.shape == nil {
		return nil
	}
	return c.shape.heavy(max(leastHeavy(c.shape.values()), props.MinHeavyShare/c.present()))
}

// heavyValues returns the heavy values of a column.
func (c *column) heavyValues() (list []props.HeavyValue) {
	common := c.standingOut()
	list = slices.Grow(list, len(common))
	for _, v := range common {
		list = append(list, props.HeavyValue{Value: v.Text, Share: v.Share * c.present()})
	}
	return heaviestFirst(list)
}

func heaviestFirst(list []props.HeavyValue) []props.HeavyValue {
	slices.SortStableFunc(list, func(a, b props.HeavyValue) int { return cmp.Compare(b.Share, a.Share) })
	return list
}

// reshape leaves the part of the column that has a shape, and returns the share
// of the rows that is left. That is never none, since statistics may be stale.
func (c *column) reshape(part *shape) float64 {
	whole := c.shape
	rows := c.present() * part.total / whole.total
	c.keep(part.values() / whole.values())
	if c.shape = part; part.values() < 1 || part.total == 0 {
		c.shape = nil
		rows = max(rows, whole.rest/max(1, whole.restValues)/whole.total/2, leastShare)
	}
	if part.rest == 0 && len(part.common) > 0 && part.scale != stats.Text {
		c.Min, c.Max, c.Bounded = part.common[0].Number, part.common[len(part.common)-1].Number, true
	}
	return min(1, rows)
}

// mixedShape returns the heavy values of a column c that takes so many rows from
// each of the parts.
func mixedShape(parts []column, rows []float64, c *column) *shape {
	var common []stats.Common
	var scale stats.Scale
	total := 0.0
	for i := range parts {
		p := &parts[i]
		total += rows[i] * p.present()
		list := p.standingOut()
		if v, ok := literalValue(p.literal); ok {
			list, scale = []stats.Common{{Value: v, Share: 1}}, p.literal.Type.Order()
		} else if len(list) > 0 {
			scale = p.shape.scale
		}
		for _, v := range list {
			v.Share *= rows[i] * p.present()
			common = append(common, v)
		}
	}
	slices.SortStableFunc(common, func(a, b stats.Common) int { return scale.Compare(a.Value, b.Value) })
	var sums []stats.Common
	for _, v := range common {
		if v.Share /= max(total, leastShare); len(sums) > 0 && scale.Compare(sums[len(sums)-1].Value, v.Value) == 0 {
			sums[len(sums)-1].Share += v.Share
		} else {
			sums = append(sums, v)
		}
	}
	return listedShape(scale, sums, c)
}

// extent returns the least and the greatest value, if they are known.
func (s *shape) extent() (low, high float64, ok bool) {
	low, high = math.Inf(1), math.Inf(-1)
	if n := len(s.common); n > 0 {
		low, high = s.common[0].Number, s.common[n-1].Number
	}
	if n := len(s.bounds); n > 0 {
		low, high = min(low, s.bounds[0].Number), max(high, s.bounds[n-1].Number)
	}
	return low, high, low <= high && (s.rest == 0 || len(s.bounds) > 0)
}

// span returns the number of values from low to high.
func (s *shape) span(low, high float64) float64 {
	from, to := stats.Value{Number: low}, stats.Value{Number: high}
	values := float64(max(0, s.search(to, true)-s.search(from, false)))
	if s.last > s.first {
		values += s.restValues * max(0, min(s.position(to, true), s.last)-max(s.position(from, false), s.first)) / (s.last - s.first)
	}
	return values
}
