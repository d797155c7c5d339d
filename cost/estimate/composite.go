package estimate

import (
	"cmp"
	"slices"

	"github.com/weir/weir/props"
)

// link is a column of one leaf that is equated with a member of another.
type link struct {
	own   *column
	other member
	// class has both, unless it is nil.
	class *class
}

// lift returns what the common values of the end in the keyed leaf add to the factor of
// the link, and what more they add to that of its class. l is the leaf of its own end.
func (k link) lift(l, keyed *leaf) (pair, further factor) {
	if k.own.shape.uneven() || k.other.shape.uneven() {
		pair = classOf(merged([]member{{k.own, l}}, []member{k.other}, 0, compareMembers), false).lift
	}
	if k.class == nil || len(k.class.members) < 3 || !k.class.uneven {
		return pair, 0
	}
	end := k.other.id
	if keyed == l {
		end = k.own.id
	}
	rest := slices.DeleteFunc(slices.Clone(k.class.members), func(m member) bool { return m.id == end })
	return pair, k.class.lift - classOf(rest, false).lift - pair
}

// compositeCorrection makes up for treating the columns of a composite key as
// independent. A key of a leaf is corrected against at most one larger leaf, so three
// tables joined on one key count it twice, as any tree of joins does.
func (s *summary) compositeCorrection() factor {
	var total factor
	links := make([]link, 0, 16)
	for _, l := range s.leaves {
		links = links[:0]
		for i := range l.columns {
			own := &l.columns[i]
			class := s.classOf(own.id)
			if class == nil {
				continue
			}
			for _, m := range class.partners() {
				if compareSizes(m.leaf, l) > 0 {
					links = append(links, link{own, m, class})
				}
			}
		}
		total += bestCorrection(l, links)
	}
	return total
}

func compareSizes(a, b *leaf) int {
	return cmp.Or(cmp.Compare(a.population, b.population), compareLeaves(a, b))
}

// partners returns the members that a leaf may share a composite key with. In a
// large class that is only the largest, lest all pairs be tried.
func (c *class) partners() []member {
	const many = 16
	if len(c.members) > many {
		return c.members[c.largest : c.largest+1]
	}
	return c.members
}

// bestCorrection returns the largest correction between l and any one leaf that it has several
// links to, and adds those for its other keys, which share a column at most. It reorders links.
func bestCorrection(l *leaf, links []link) (total factor) {
	slices.SortFunc(links, func(a, b link) int {
		return cmp.Or(compareLeaves(a.other.leaf, b.other.leaf), cmp.Compare(a.own.id, b.own.id), compareMembers(a.other, b.other))
	})
	type key struct {
		cols       props.ColSet
		correction factor
	}
	keys := make([]key, 0, 4)
	for len(links) > 1 {
		n, cols := 1, props.Cols(links[0].own.id)
		for ; n < len(links) && links[n].other.leaf == links[0].other.leaf; n++ {
			cols = cols.With(links[n].own.id)
		}
		if n > 1 {
			keys = append(keys, key{cols, correction(l, links[:n])})
		}
		links = links[n:]
	}
	slices.SortStableFunc(keys, func(a, b key) int { return cmp.Compare(b.correction, a.correction) })
	var used props.ColSet
	for _, k := range keys {
		if k.cols.Intersect(used).Len() <= 1 && !k.cols.SubsetOf(used) {
			total, used = total+k.correction, used.Union(k.cols)
		}
	}
	return total
}

// correction returns how many times more pairs of rows agree on all the links,
// which lead to one leaf, than would if the columns were independent.
func correction(l *leaf, links []link) factor {
	own, other := newJoint(l, len(links)), newJoint(links[0].other.leaf, len(links))
	var independent factor
	used := make([]link, 0, 8)
	// widest is the largest domain before the filters, which keep a share of the combinations.
	widest, kept := 1.0, 1.0
	var last, highest props.ColID
	for _, k := range links {
		// The links ascend by their own columns, and mostly by the others too.
		if k.own.id == last || k.other.id <= highest && slices.Contains(other.cols, k.other.id) {
			continue
		}
		last, highest = k.own.id, max(highest, k.other.id)
		own.add(k.own)
		other.add(k.other.column)
		domain, share := max(k.own.Domain, k.other.Domain), max(k.own.keptRows(), k.other.keptRows())
		independent, widest, kept = independent+factorOf(domain), max(widest, domain/share), kept*share
		used = append(used, k)
	}
	ownKey, otherKey := l.keyedBy(own.cols), other.leaf.keyedBy(other.cols)
	combinations := max(own.size(), other.size())
	switch {
	case own.selected || other.selected:
		// A group's extreme finds the row that it came from, and few others.
	case ownKey && !otherKey:
		combinations = own.size()
	case otherKey && !ownKey:
		combinations = other.size()
	}
	full := max(0, independent-factorOf(max(widest*kept, combinations, 1)))
	if !ownKey && !otherKey {
		// Nothing says that one side refers to the other, so go half way.
		return full / 2
	}
	// However common a value is in one column, a key has each combination once.
	keyed := l
	if !ownKey {
		keyed = other.leaf
	}
	var lift, further factor
	for _, k := range used {
		pair, more := k.lift(l, keyed)
		lift, further = lift+pair, further+more
	}
	return full - max(0, lift) - further
}

// joint is the domain of several columns of a leaf together.
type joint struct {
	leaf *leaf
	cols []props.ColID
	// domain is the product of the columns' own, and stored the number of rows
	// that hold values from those.
	domain, stored float64
	selected       bool
}

func newJoint(l *leaf, cols int) joint {
	return joint{leaf: l, cols: make([]props.ColID, 0, cols), domain: 1, stored: l.population}
}

func (j *joint) add(c *column) {
	j.cols = append(j.cols, c.id)
	j.domain, j.stored = j.domain*c.Domain, j.stored*c.keptRows()
	j.selected = j.selected || c.selected
}

func (j *joint) size() float64 { return min(j.domain, j.stored) }

// keptRows is kept as a share of the rows, which differs if values are uneven.
func (c *column) keptRows() float64 {
	if c.shape == nil || c.kept == 1 {
		return c.kept
	}
	return max(c.shape.total, leastShare)
}
