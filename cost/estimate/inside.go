package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A union, an aggregate or a projection over a join has no sample, but what it is
// made from may. A join with it is then measured as one with those.

const (
	// mostNested is the most levels that are opened, and mostOpened the most results on the
	// lowest of them. It also bounds their pairs, if both sides of a join are opened.
	mostNested, mostOpened = 3, 32
	// mostPartners is the most leaves that one is tried with on a key.
	mostPartners = 4
	// mostConditions is the most that a result may have and be opened, since each is
	// measured again with every leaf that is joined to it.
	mostConditions = 12
)

// inside is what a leaf is made from.
type inside struct {
	*union
	// whole is the leaf before any filter.
	whole *leaf
	// grouped is set if it has one row for each combination of the columns.
	grouped bool
	// nested counts the levels of leaves that have an inside, from this one down.
	nested int
	// opened counts the results that are joined if all those levels are opened.
	opened int
	met    list[meeting]
}

// meeting is what samples change of the size of a join with other leaves.
type meeting struct {
	other      *summary
	on         links
	correction factor
}

// madeFrom gives a new leaf its inside, if samples can be reached that way.
func (l *leaf) madeFrom(u *union, grouped bool) *leaf {
	nested, opened, sampled := 0, 0, false
	for _, b := range u.branches {
		if len(b.conditions) > mostConditions {
			return l
		}
		nested, opened, sampled = max(nested, b.nested), opened+1, sampled || b.sampled || b.nested > 0
		for _, below := range b.leaves {
			if below.inside != nil {
				opened += below.inside.opened - 1
			}
		}
		for _, c := range b.conditions {
			if c.probe != nil && c.probe.right.inside != nil {
				nested = max(nested, c.probe.right.inside.nested)
			}
		}
	}
	if sampled && nested < mostNested && opened <= mostOpened {
		l.inside = &inside{union: u, whole: l, grouped: grouped, nested: nested + 1, opened: opened}
		l.renew()
	}
	return l
}

// passing returns s as a union of one, whose columns cols are its own from.
func (s *summary) passing(cols, from []props.ColID) *union {
	return &union{cols: cols, branches: []unionBranch{{s, from}}}
}

// correction returns what samples change of the size of the join with other leaves.
func (in *inside) correction(other *summary, on links) factor {
	if known, ok := in.met.find(func(m meeting) bool { return m.other == other && m.on == on }); ok {
		return known.correction
	}
	return in.met.add(meeting{other, on, in.measure(other, on)}).correction
}

func (in *inside) measure(other *summary, on links) factor {
	keys, rows := on.keys(), 0.0
	if in.grouped && len(keys) < len(in.cols) {
		return 0
	}
	for _, b := range in.branches {
		below := slices.Clone(keys)
		for i := range below {
			below[i].Right = in.down(b)(keys[i].Right)
		}
		switch {
		case slices.ContainsFunc(other.leaves, func(l *leaf) bool { return b.member(l.columns[0].id).leaf != nil }):
			return 0 // A reducer may read a table again under the same columns.
		case in.grouped:
			rows += other.probedBy(&condition{probe: &probe{kind: plan.Semi, right: b.asLeaf(props.Cols(b.from...)), keys: below}}).finish().rows
		default:
			rows += other.joinedOn(b.summary, below).finish().rows
		}
	}
	return factorOf(max(1, rows)) - max(0, other.joinedOn(in.whole.summary(), keys).total()+other.observed)
}

// lookInside returns what samples change of the joins of the leaves that have an inside.
// On each key such a leaf is measured with one other: the one that changes most.
func (t *tree) lookInside(s *summary) (total factor) {
	for _, l := range s.leaves {
		if l.inside == nil || s.pads(l) {
			continue
		}
		var met []*leaf
		for _, id := range l.inside.cols {
			class := s.classOf(id)
			if class == nil || len(class.members) > 1+mostPartners || slices.ContainsFunc(class.members, func(m member) bool { return slices.Contains(met, m.leaf) }) {
				continue
			}
			var best factor
			var partner *leaf
			for _, m := range class.members {
				if other, on := t.partner(s, l, m.leaf); other != nil {
					if c := l.inside.correction(other, on); partner == nil || max(c, -c) > max(best, -best) {
						best, partner = c, m.leaf
					}
				}
			}
			total, met = total+best, append(met, partner)
		}
	}
	return total
}

// partner returns what a leaf's inside is joined with to measure its join with another
// leaf, and on which columns. That is the other with its nearest joins, or nil.
func (t *tree) partner(s *summary, l, other *leaf) (*summary, links) {
	var on links
	n := 0
	for _, id := range l.inside.cols {
		class := s.classOf(id)
		if class == nil || class.values.NullFraction > 0 || n == mostLinks {
			continue
		}
		if at := slices.IndexFunc(class.members, func(m member) bool { return m.leaf == other }); at >= 0 {
			on[n].own, on[n].other, n = id, class.members[at].id, n+1
		}
	}
	switch i := t.index(other); {
	case n == 0 || other == l || s.pads(other):
	case i >= 0:
		return t.join(t.around(1<<i, ^leafSet(0), i)).finished(), on
	case other.inside == nil || l.inside.opened*other.inside.opened > mostOpened:
	case !l.inside.grouped && (other.inside.grouped || compareLeaves(l, other) < 0):
		// Of two that have an inside, one is opened here and the other in each branch.
		return other.inside.whole.alone().finished(), on
	}
	return nil, on
}

// lookedInside corrects what a probe finds if its right input has an inside.
func (p *probe) lookedInside(f finds, left *summary) finds {
	in := p.right.inside
	if in == nil || slices.ContainsFunc(p.keys, func(k plan.JoinKey) bool { return !slices.Contains(in.cols, k.Right) }) {
		return f
	}
	best, on := p.keyedLeaf(left)
	if best == nil {
		return f
	}
	change := in.correction(best.alone().finished(), on).value()
	f.matches *= change
	f.found = min(1, f.matches, f.found*f.grown(change))
	if len(p.keys) == 1 && len(in.branches) == 1 && !in.grouped && left.classOf(p.keys[0].Left) == nil {
		f.found = min(f.found, in.mostFound(best, on[0].own, on[0].other))
	}
	f.size = max(1, f.matches/max(f.found, leastShare))
	return f
}

// mostFound returns the least share of the rows of a leaf whose key is found in any one of the
// sampled tables that a column of the inside comes from. Joins of those can only lose values.
func (in *inside) mostFound(l *leaf, own, key props.ColID) float64 {
	b, most := in.branches[0], 1.0
	for _, m := range b.members(in.down(b)(own)) {
		if m.leaf.joinable() && m.vector() != nil && m.leaf.find(l.columns[0].id) == nil && !b.pads(m.leaf) {
			c := &condition{probe: &probe{kind: plan.Semi, right: m.leaf, keys: []plan.JoinKey{{Left: key, Right: m.id}}}}
			most = min(most, c.weighed(l.alone().finished()).matched)
		}
	}
	return most
}
