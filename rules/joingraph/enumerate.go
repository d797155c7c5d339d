package joingraph

import (
	"iter"
	"slices"
)

// Enumerator chooses the joins of a graph that a search may try. Their size should
// be within limit: one for each join, and [SetSize] for each set that they make.
type Enumerator func(g *Graph, limit int) Orders

// SetSize is about how many joins a search can prune in the time that it takes to
// describe and solve one set of relations.
const SetSize = 40

// Orders is a choice of joins from which whole orders can be put together.
type Orders struct {
	// Splits yields the joins that make a set. Each of their inputs is one
	// relation, or has splits of its own.
	Splits func(Set) iter.Seq[Pair]
	// Complete is set if no valid join was left out.
	Complete bool
	// Size is as the limit of an [Enumerator] counts it.
	Size int
}

// Exhaustive offers every valid order that needs no cross join which a condition
// can avoid. It finds the splits of a set only when asked for them. If they are
// larger than limit in all, it offers those of two greedy orders.
func Exhaustive(g *Graph, limit int) Orders {
	limit /= g.breadth()
	size := g.size(limit)
	if size > limit && len(g.relations) > 2 {
		return Listed(g.heuristic(limit))
	}
	if !g.simple && !g.canBuild(g.All()) {
		// An outer join may need a cross join that the conditions seem to avoid.
		return Orders{Splits: AsWritten(g, limit).Splits, Complete: true}
	}
	return Orders{Splits: g.splits, Complete: true, Size: size}
}

// breadth returns how many times longer than usual a join takes to describe, for having many keys.
func (g *Graph) breadth() int {
	const usual = 8
	keys := len(g.edges)
	for _, c := range g.classes {
		keys += len(c.members)
	}
	for _, o := range g.outer {
		keys += 2 * len(o.op.Keys)
	}
	return max(1, keys/len(g.relations)/usual)
}

// AsWritten offers only the tree's own joins.
func AsWritten(g *Graph, _ int) Orders { return Listed(g.written) }

// Listed offers the given joins. Each must come after one that makes each of its
// inputs, or it is left out.
func Listed(pairs []Pair) Orders {
	making, seen := map[Set][]Pair{}, map[Pair]bool{}
	made := func(s Set) bool { return s.Len() == 1 || len(making[s]) > 0 }
	for _, p := range pairs {
		if made(p.left) && made(p.right) && !seen[p] {
			making[p.Union()], seen[p] = append(making[p.Union()], p), true
		}
	}
	return Orders{Splits: func(s Set) iter.Seq[Pair] { return slices.Values(making[s]) }, Size: len(seen) + SetSize*len(making)}
}

// splits yields each valid join that makes s.
func (g *Graph) splits(s Set) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		g.cuts(s, Set{}, Set{}, s.lowest(), func(a, b Set) bool {
			if g.simple {
				return yield(Pair{a, b})
			}
			p, ok := g.Pair(a, b)
			return !ok || !g.canBuild(a) || !g.canBuild(b) || yield(p)
		})
	}
}

func (g *Graph) canBuild(s Set) bool {
	can, known := g.buildable[s]
	if !known {
		can = s.Len() == 1
		for range g.splits(s) {
			can = true
			break
		}
		g.buildable[s] = can
	}
	return can
}

// cuts yields each way to cut the connected set s into two connected parts, top
// down as in Fender and Moerkotte, "A New, Highly Efficient, and Easy To Implement
// Top-Down Join Enumeration Algorithm" (ICDE 2011). The first part is inside and
// some more, starting with one of next; barred stays in the second.
//
// A relation that joins the first part may leave the rest in pieces. One piece
// then remains the second part, and the others go with it: from a-b-c with b-d,
// adding b to {a} gives abd|c and abc|d. It reports whether yield never returned false.
func (g *Graph) cuts(s, inside, barred, next Set, yield func(a, b Set) bool) bool {
	for ; !next.empty(); next = next.Minus(next.lowest()) {
		for rest := s.Minus(inside).Minus(next.lowest()); !rest.empty(); {
			start := rest.lowest()
			if !barred.empty() {
				start = barred.lowest()
			}
			piece := g.reach(start, rest)
			if first := s.Minus(piece); barred.within(piece) {
				if !yield(first, piece) || !g.cuts(s, first, barred, g.Neighbours(first).intersect(piece).Minus(barred), yield) {
					return false
				}
			}
			if rest = rest.Minus(piece); !barred.empty() {
				break
			}
		}
		barred = barred.Union(next.lowest())
	}
	return true
}

// size returns the size of all connected sets and their pairs, or some number above
// limit. It counts them bottom up, by the DPccp of Moerkotte and Neumann, "Analysis
// of Two Existing and One New Dynamic Programming Algorithm" (VLDB 2006), section 3.
// For the chain a-b-c that finds b|c, a|b, a|bc and ab|c.
func (g *Graph) size(limit int) int {
	size := -SetSize * len(g.relations)
	pair := func(Set) bool { size++; return size <= limit }
	// complements pairs s with each connected set next to it whose relations
	// all come after the first of s.
	complements := func(s Set) bool {
		size += SetSize
		excluded := s.Union(upTo(s.first()))
		frontier := g.Neighbours(s).Minus(excluded)
		for i := range frontier.All() {
			if !g.grow(Single(i), excluded.Union(frontier.intersect(upTo(i))), pair) {
				return false
			}
		}
		return size <= limit
	}
	for i := len(g.relations) - 1; i >= 0 && g.grow(Single(i), upTo(i), complements); i-- {
	}
	return size
}

// grow yields s and each connected superset that has nothing else of excluded,
// every set after its subsets. It reports whether yield never returned false.
func (g *Graph) grow(s, excluded Set, yield func(Set) bool) bool {
	return yield(s) && g.supersets(s, excluded, yield)
}

func (g *Graph) supersets(s, excluded Set, yield func(Set) bool) bool {
	frontier := g.Neighbours(s).Minus(excluded)
	for more := frontier.next(Set{}); !more.empty(); more = frontier.next(more) {
		if !yield(s.Union(more)) {
			return false
		}
	}
	for more := frontier.next(Set{}); !more.empty(); more = frontier.next(more) {
		if !g.supersets(s.Union(more), excluded.Union(frontier), yield) {
			return false
		}
	}
	return true
}
