package estimate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/weir/weir/props"
)

// mostSampled is the most leaves whose samples correct one estimate.
const mostSampled = 32

// leafSet is a set of positions in a tree.
type leafSet uint32

func (s leafSet) first() int     { return bits.TrailingZeros32(uint32(s)) }
func (s leafSet) len() int       { return bits.OnesCount32(uint32(s)) }
func (s leafSet) has(i int) bool { return s>>i&1 != 0 }

// tree puts the sampled leaves of a summary in an order that depends only on the
// set: the largest table first, and then always the largest that joins an earlier
// one, by a key of many values if any does. The size of the join is the product of each
// leaf's fan-out given those before it, and the samples measure that on a few of its nearest neighbours.
type tree struct {
	n     int
	nodes [mostSampled]node
	// order lists the nodes as they are joined.
	order [mostSampled]uint8
	// classes are those that join sampled leaves.
	classes  [2 * mostSampled]treeClass
	nClasses int
}

type node struct {
	leaf *leaf
	// parent is the earlier node that shares most classes with it, or -1.
	parent               int
	neighbours, children leafSet
	// keyed are the neighbours by a class of many values, unlike a type or a flag.
	keyed leafSet
	// pair is its join with the parent.
	pair *joined
}

type treeClass struct {
	*class
	leaves leafSet
}

// plant fills in the tree of s, and reports whether it has several nodes.
func (t *tree) plant(s *summary) bool {
	for _, l := range s.leaves {
		if l.joinable() && t.n < mostSampled && !s.pads(l) {
			t.nodes[t.n] = node{leaf: l, parent: -1}
			t.n++
		}
	}
	if t.n < 2 {
		return false
	}
	nodes := t.nodes[:t.n]
	slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(b.leaf.population, a.leaf.population) })
	for _, b := range s.equated {
		if b.id == b.class.members[0].id && t.nClasses < len(t.classes) {
			t.addClass(s, b.class)
		}
	}
	var placed, reached, keyed leafSet
	for at := range nodes {
		i := cmp.Or(keyed&^placed, reached&^placed, ^placed).first()
		most := 0
		parents := cmp.Or(nodes[i].keyed&placed, nodes[i].neighbours)
		for _, j := range t.order[:at] {
			if parents.has(int(j)) {
				if n := t.shared(i, int(j)); n > most {
					nodes[i].parent, most = int(j), n
				}
			}
		}
		if p := nodes[i].parent; p >= 0 {
			nodes[p].children |= 1 << i
			nodes[i].pair = nodes[p].leaf.alone().then(nodes[i].leaf, t.links(i, 1<<p)).pair()
		}
		t.order[at], placed, reached, keyed = uint8(i), placed|1<<i, reached|nodes[i].neighbours, keyed|nodes[i].keyed
	}
	return true
}

// picksExtremes reports whether l is joined with the max or min of its groups by a class, and
// few rows tie for that. About a row is left of each value, however many the sample shows.
func (s *summary) picksExtremes(l *leaf, by *class) bool {
	const fewTies = 100
	for _, key := range by.members {
		if groups := key.leaf; groups.grouped && !groups.joinable() {
			for i := range groups.columns {
				if extreme := &groups.columns[i]; extreme.selected && slices.ContainsFunc(s.members(extreme.id), func(m member) bool {
					return m.leaf == l && fewTies*m.Domain > l.population
				}) {
					return true
				}
			}
		}
	}
	return false
}

func (t *tree) addClass(s *summary, c *class) {
	// fine has the leaves with few rows for each value.
	var leaves, fine leafSet
	constant := true
	for _, m := range c.members {
		constant = constant && m.Domain <= 1
		if i := t.index(m.leaf); i >= 0 && m.vector() != nil && c.values.NullFraction == 0 && !s.picksExtremes(m.leaf, c) {
			if leaves |= 1 << i; m.Domain/m.kept >= math.Sqrt(m.leaf.population) {
				fine |= 1 << i
			}
		}
	}
	if leaves.len() < 2 {
		return
	}
	t.classes[t.nClasses] = treeClass{c, leaves}
	t.nClasses++
	// Rows that all have one value meet as in a cross join, which samples tell nothing of.
	for rest := leaves; rest != 0 && !constant; rest &= rest - 1 {
		n := &t.nodes[rest.first()]
		if n.neighbours, n.keyed = n.neighbours|leaves, n.keyed|fine; fine.has(rest.first()) {
			n.keyed |= leaves
		}
	}
}

func (t *tree) index(l *leaf) int {
	for i := range t.n {
		if t.nodes[i].leaf == l {
			return i
		}
	}
	return -1
}

func (t *tree) shared(i, j int) (n int) {
	for _, c := range t.classes[:t.nClasses] {
		if c.leaves.has(i) && c.leaves.has(j) {
			n++
		}
	}
	return n
}

// links returns the columns on which a node is matched with earlier ones.
func (t *tree) links(i int, earlier leafSet) (on links) {
	n := 0
	for _, c := range t.classes[:t.nClasses] {
		if c.leaves.has(i) && c.leaves&earlier != 0 && n < mostLinks {
			on[n].own, on[n].other = c.sampledIn(t.nodes[i].leaf), c.sampledIn(t.nodes[(c.leaves&earlier).first()].leaf)
			// The order of classes depends on their other members.
			for k := n; k > 0 && on[k].own < on[k-1].own; k-- {
				on[k], on[k-1] = on[k-1], on[k]
			}
			n++
		}
	}
	return on
}

func (c *class) sampledIn(l *leaf) props.ColID {
	for _, m := range c.members {
		if m.leaf == l && m.vector() != nil {
			return m.id
		}
	}
	return 0
}

// neutral reports whether a node only looks up a row that is nearly always there,
// and so neither depends on what else is joined nor bears on it.
func (n *node) neutral() bool {
	const near = factorUnit / 8
	return n.pair.unique && n.leaf.rows >= 0.97*n.leaf.population && n.pair.correction > -near && n.pair.correction < near &&
		n.pair.fanout() > -2*near
}

// around adds to a connected set those of the given nodes that bear on it most.
// It stays connected in the tree, and neighbours of near come first.
func (t *tree) around(set, among leafSet, near int) leafSet {
	for set.len() < mostJoined {
		var candidates leafSet
		for members := set; members != 0; members &= members - 1 {
			n := &t.nodes[members.first()]
			if n.parent >= 0 {
				candidates |= 1 << n.parent
			}
			for rest := n.children & among &^ set; rest != 0; rest &= rest - 1 {
				if t.tells(rest.first(), among, mostJoined-set.len()) {
					candidates |= 1 << rest.first()
				}
			}
		}
		if candidates &^= set; candidates == 0 {
			break
		}
		set |= 1 << cmp.Or(candidates&t.nodes[near].neighbours, candidates).first()
	}
	return set
}

// tells reports whether a node changes the rows of its parent, or leads to one that
// does within so many nodes, and leaves enough of them to measure on.
func (t *tree) tells(i int, among leafSet, room int) bool {
	n := &t.nodes[i]
	if room == 0 || n.pair.hits < fewHits {
		return false
	}
	for rest := n.children & among; n.neutral() && rest != 0; rest &= rest - 1 {
		if t.tells(rest.first(), among, room-1) {
			return true
		}
	}
	return !n.neutral()
}

// context returns the earlier nodes on whose join a node's fan-out is measured.
func (t *tree) context(i int, earlier leafSet) leafSet {
	n := &t.nodes[i]
	set := leafSet(1) << n.parent
	if t.crowded(i) {
		return set
	}
	// A class that the parent lacks closes a cycle, whose other end is needed too.
	for _, c := range t.classes[:t.nClasses] {
		if c.leaves.has(i) && c.leaves&earlier != 0 && c.leaves&set == 0 {
			set = cmp.Or(t.connected(set|1<<(c.leaves&earlier).first()), set)
		}
	}
	if n.neutral() && set.len() == 1 {
		return set
	}
	return t.around(set, earlier, i)
}

// crowded reports whether a node joins by a key that many share. Any few of those may be
// a context in some set, and to measure them all would take too long.
func (t *tree) crowded(i int) bool {
	const many = 8
	return slices.ContainsFunc(t.classes[:t.nClasses], func(c treeClass) bool { return c.leaves.has(i) && c.leaves.len() > many })
}

// connected returns a set with the nodes that connect it, or none if those are too many.
func (t *tree) connected(set leafSet) leafSet {
	rest := set
	for at := t.n - 1; rest.len() > 1; at-- {
		if i := int(t.order[at]); rest.has(i) {
			if t.nodes[i].parent < 0 {
				return 0
			}
			rest = rest&^(1<<i) | 1<<t.nodes[i].parent
			set |= rest
		}
	}
	if set.len() > mostJoined {
		return 0
	}
	return set
}

// join returns the join of the samples of a connected set.
func (t *tree) join(set leafSet) (j *joined) {
	var earlier leafSet
	for _, i := range t.order[:t.n] {
		switch {
		case !set.has(int(i)):
			continue
		case j == nil:
			j = t.nodes[i].leaf.alone()
		default:
			j = j.then(t.nodes[i].leaf, t.links(int(i), earlier))
		}
		earlier |= 1 << i
	}
	return j
}
