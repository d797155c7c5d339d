package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// nearness corrects the factors of some of the summary's conditions for the bands and ranges among them.
// One that reads a class may be spelt in several ways, and is left out.
func (s *summary) nearness(conditions []*condition) (change factor) {
	if s.vast || len(conditions) > mostObserved {
		return 0
	}
	var filters []*plan.Scalar
	for _, c := range conditions {
		if c.filter != nil {
			filters = append(filters, c.filter)
		}
	}
	bands := near.Bands(filters)
	change = narrowest(near.Ranges(filters, bands), func(r near.Range) factor {
		if slices.ContainsFunc(r.Low.Term.Cols().Union(r.High.Term.Cols()).List(), func(id props.ColID) bool { return s.classOf(id) != nil }) {
			return 0
		}
		l := s.member(r.Low.At.Cols().First()).leaf
		return enclosing(r, l, s.keysBetween(l, s.member(r.Value.Cols().First()).leaf), s)
	})
	for _, b := range bands {
		a, other := s.member(b.A.Cols().First()), s.member(b.B.Cols().First())
		if a.leaf == nil || other.leaf == nil || s.classOf(a.id) != nil || s.classOf(other.id) != nil {
			continue
		}
		change += narrowing(b, s, a.leaf == other.leaf || s.keysBetween(a.leaf, other.leaf) != nil)
	}
	return change
}

// keysBetween returns the columns of l that are equated with those of another leaf.
func (s *summary) keysBetween(l, other *leaf) (keys []props.ColID) {
	for i := 0; l != nil && i < len(l.columns); i++ {
		if class := s.classOf(l.columns[i].id); class != nil && slices.ContainsFunc(class.members, func(m member) bool { return m.leaf == other }) {
			keys = append(keys, l.columns[i].id)
		}
	}
	return keys
}

// passing returns the share of the matches of a probe's keys that pass its other terms.
// Bands are tried on its join of samples, which may be nil.
func (p *probe) passing(left *summary, j *joined) float64 {
	in, bands := pair{left, p}, near.Bands(p.filter)
	var share factor
	for _, s := range p.filter {
		share += factorOf(selectivity(s, in))
	}
	share += narrowest(near.Ranges(p.filter, bands), func(r near.Range) factor {
		l := cmp.Or(left.member(r.Low.At.Cols().First()).leaf, p.right)
		var keys []props.ColID
		for _, k := range p.keys {
			keys = append(keys, k.Left, k.Right)
		}
		return enclosing(r, l, slices.DeleteFunc(keys, func(id props.ColID) bool { return l.find(id) == nil }), in)
	})
	for _, b := range bands {
		prior := narrowing(b, in, len(p.keys) > 0)
		share += prior
		if j == nil || !j.holds(plan.ColsOf(b.Terms)) {
			continue
		}
		var tests []program
		for _, term := range b.Terms {
			tests, prior = append(tests, j.program(term, in)), prior+factorOf(max(selectivity(term, in), leastShare))
		}
		if !slices.ContainsFunc(tests, func(p program) bool { return p == nil }) {
			share += j.passing(tests, prior) - prior
		}
	}
	return share.value()
}

// holds reports whether the leaves of the join have all the columns.
func (j *joined) holds(cols props.ColSet) bool {
	return !slices.ContainsFunc(cols.List(), func(id props.ColID) bool { return j.holder(id) == nil })
}

// narrowing returns how much less a band keeps than its terms would if they were independent:
// each end of a time window keeps half the pairs, and both keep next to none. Rows that
// are related, as the events of one user, lie closer than others, and get the root of that.
func narrowing(b near.Band, in scope, related bool) factor {
	share, ok := bandShare(b, describe(b.A, in), describe(b.B, in))
	if !ok || slices.ContainsFunc(b.Terms, func(s *plan.Scalar) bool { return s.Func == plan.Eq }) {
		return 0
	}
	change := factorOf(max(share, leastShare))
	for _, term := range b.Terms {
		change -= factorOf(max(selectivity(term, in), leastShare))
	}
	if related {
		change /= 2
	}
	return min(0, change)
}

// Near returns the share of the pairs of rows whose values of a column differ by at most way.
// A window's cost asks for it.
func (s *summary) Near(id props.ColID, way float64) (share float64, ok bool) {
	c := s.column(id)
	if !c.Bounded || !(way >= 0) {
		return 0, false
	}
	const points = 16
	for i := range points {
		at := c.valueAt((float64(i) + 0.5) / points)
		share += c.shareBeyond(at+way, false, true) - c.shareBeyond(at-way, false, false)
	}
	return clampShare(c.present() * share / points), true
}

// bandShare returns the share of the pairs of two independent columns that lie in a band.
func bandShare(b near.Band, measured, around column) (share float64, ok bool) {
	if !measured.Bounded || around.Bounded && around.Domain > measured.Domain {
		b, measured, around = b.Reversed(), around, measured
	}
	if !measured.Bounded {
		return 0, false
	}
	present := measured.present() * around.present()
	if !around.Bounded {
		around, b.Min, b.Max = measured, (b.Min-b.Max)/2, (b.Max-b.Min)/2
	}
	const points = 16
	for i := range points {
		at := around.quantile((float64(i) + 0.5) / points)
		share += measured.shareBeyond(at+b.Max, false, true) - measured.shareBeyond(at+b.Min, false, false)
	}
	return present * max(share/points, leastUnmatched/measured.Domain), true
}

// quantile returns about the value of a bounded column below which a share of its values lie.
func (c *column) quantile(share float64) float64 {
	if s := c.shape; s != nil && s.scale != stats.Text && s.last-s.first > 2 {
		bucket, within := math.Modf(s.first + share*(s.last-s.first))
		return s.bounds[int(bucket)].Number*(1-within) + s.bounds[int(bucket)+1].Number*within
	}
	return c.Min + share*(c.Max-c.Min)
}
