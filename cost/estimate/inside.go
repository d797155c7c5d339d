package estimate

import (
	"math"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A union, an aggregate or a projection over a join has no sample, but what it is
// made from may. A join with it is then measured as one with those.

const (
	// mostBranches and mostNested bound the joins that one such measure takes.
	mostBranches, mostNested = 16, 3
	// mostPartners is the most leaves that one is tried with on a key.
	mostPartners = 4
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
	met    list[meeting]
}

// meeting is what samples change of the size of a join with another leaf.
type meeting struct {
	other      *leaf
	on         links
	correction factor
}

// madeFrom gives a new leaf its inside, if samples can be reached that way.
func (l *leaf) madeFrom(u *union, grouped bool) *leaf {
	nested, sampled := 0, false
	for _, b := range u.branches {
		nested, sampled = max(nested, b.nested), sampled || b.sampled || b.nested > 0
	}
	if sampled && nested < mostNested && len(u.branches) <= mostBranches {
		l.inside = &inside{union: u, whole: l, grouped: grouped, nested: nested + 1}
	}
	return l
}

// passing returns s as a union of one, whose columns cols are its own from.
func (s *summary) passing(cols, from []props.ColID) *union {
	return &union{cols: cols, branches: []unionBranch{{s, from}}}
}

// correction returns what samples change of the size of the join with a sampled leaf.
func (in *inside) correction(other *leaf, on links) factor {
	if known, ok := in.met.find(func(m meeting) bool { return m.other == other && m.on == on }); ok {
		return known.correction
	}
	return in.met.add(meeting{other, on, in.measure(other, on)}).correction
}

func (in *inside) measure(other *leaf, on links) factor {
	keys, left, rows := on.keys(), other.summary(), 0.0
	if in.grouped && len(keys) < len(in.cols) {
		return 0
	}
	for _, b := range in.branches {
		below := slices.Clone(keys)
		for i := range below {
			below[i].Right = in.down(b)(keys[i].Right)
		}
		switch {
		case b.member(keys[0].Left).leaf != nil:
			return 0 // A reducer may read a table again under the same columns.
		case in.grouped:
			semi := condition{probe: &probe{kind: plan.Semi, right: b.asLeaf(props.Cols(b.from...)), keys: below}}
			rows += other.rows * semi.weighed(left).matched
		default:
			rows += left.joinedOn(b.summary, below).finish().rows
		}
	}
	return factorOf(max(1, rows)) - max(0, left.joinedOn(in.whole.summary(), keys).total())
}

// joinedOn returns an inner join, to change and then finish.
func (s *summary) joinedOn(other *summary, keys []plan.JoinKey) *summary {
	out := crossed(s, other, len(keys))
	out.require(keys, nil)
	return out
}

// keys returns the links as those of a join with their own leaf on the right.
func (on links) keys() (keys []plan.JoinKey) {
	for _, link := range on {
		if link.own != 0 {
			keys = append(keys, plan.JoinKey{Left: link.other, Right: link.own})
		}
	}
	return keys
}

// lookInside returns what samples change of the joins of the leaves that have an inside.
// On each key such a leaf is measured with one other: the one that changes most.
func (s *summary) lookInside() (total factor) {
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
			var best meeting
			for _, m := range class.members {
				if on, ok := s.linksInside(l, m.leaf); ok {
					if c := l.inside.correction(m.leaf, on); math.Abs(float64(c)) > math.Abs(float64(best.correction)) {
						best = meeting{m.leaf, on, c}
					}
				}
			}
			total, met = total+best.correction, append(met, best.other)
		}
	}
	return total
}

// linksInside returns the columns that a leaf has from its inside and shares with a sampled one.
func (s *summary) linksInside(l, other *leaf) (on links, ok bool) {
	if !other.joinable() || s.pads(other) {
		return on, false
	}
	n := 0
	for _, id := range l.inside.cols {
		if class := s.classOf(id); class != nil && !class.nullSafe && n < mostLinks {
			if on[n].other = class.sampledIn(other); on[n].other != 0 {
				on[n].own, n = id, n+1
			}
		}
	}
	return on, n > 0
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
	// Where keys repeat on the right, half the change is taken to lie in the repeats.
	change := in.correction(best, on).value()
	f.matches *= change
	f.found = min(1, f.matches, f.found*math.Pow(change, (1+1/f.size)/2))
	f.size = max(1, f.matches/max(f.found, leastShare))
	return f
}
