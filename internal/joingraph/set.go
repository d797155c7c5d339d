package joingraph

import (
	"iter"
	"math/bits"
)

// maxRelations is the most relations in one graph. A larger tree of joins is
// cut into several graphs.
const maxRelations = 128

// set is a set of relations, by position.
type set struct{ lo, hi uint64 }

func single(i int) set {
	if i < 64 {
		return set{lo: 1 << i}
	}
	return set{hi: 1 << (i - 64)}
}

// upTo returns the relations 0 to i.
func upTo(i int) set {
	if i < 64 {
		return set{lo: 1<<(i+1) - 1}
	}
	return set{lo: ^uint64(0), hi: 1<<(i-63) - 1}
}

func (s set) union(t set) set       { return set{s.lo | t.lo, s.hi | t.hi} }
func (s set) intersect(t set) set   { return set{s.lo & t.lo, s.hi & t.hi} }
func (s set) minus(t set) set       { return set{s.lo &^ t.lo, s.hi &^ t.hi} }
func (s set) intersects(t set) bool { return s.lo&t.lo|s.hi&t.hi != 0 }
func (s set) within(t set) bool     { return s.minus(t).empty() }
func (s set) empty() bool           { return s == set{} }
func (s set) has(i int) bool        { return s.intersects(single(i)) }
func (s set) size() int             { return bits.OnesCount64(s.lo) + bits.OnesCount64(s.hi) }

func (s set) first() int {
	if s.lo != 0 {
		return bits.TrailingZeros64(s.lo)
	}
	return 64 + bits.TrailingZeros64(s.hi)
}

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for !s.empty() && yield(s.first()) {
			s = s.minus(single(s.first()))
		}
	}
}

// next returns the subset of s that follows sub in numeric order. It starts
// from the empty set, and ends with it.
func (s set) next(sub set) set {
	lo, borrow := bits.Sub64(sub.lo, s.lo, 0)
	hi, _ := bits.Sub64(sub.hi, s.hi, borrow)
	return set{lo & s.lo, hi & s.hi}
}
