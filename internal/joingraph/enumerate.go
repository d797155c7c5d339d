package joingraph

import (
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Pairs returns joins from which every order worth trying can be put together,
// each after those that make its inputs. If there are more than limit, it
// returns those of a heuristic and reports that they are not all. The inputs
// describe the relations.
func (g *Graph) Pairs(limit int, inputs []*props.Logical, estimator search.Estimator) (pairs []Pair, all bool) {
	count := 0
	g.connectedPairs(func(set, set) bool { count++; return count <= limit })
	if count > limit && len(g.relations) > 2 {
		return g.useful(g.heuristic(limit, inputs, estimator)), false
	}
	joins, buildable := make([][2]set, 0, count), g.singles()
	g.connectedPairs(func(a, b set) bool {
		if left, right, ok := g.orient(a, b); ok && buildable[a] && buildable[b] {
			joins, buildable[a.union(b)] = append(joins, [2]set{left, right}), true
		}
		return true
	})
	return g.useful(joins), true
}

func (g *Graph) singles() map[set]bool {
	buildable := map[set]bool{}
	for i := range g.relations {
		buildable[single(i)] = true
	}
	return buildable
}

// useful keeps the joins that lead to the whole. If none makes the whole, which
// odd conditions on outer joins can cause, it returns the written ones.
func (g *Graph) useful(joins [][2]set) []Pair {
	wanted := map[set]bool{g.everything(): true}
	var pairs []Pair
	for _, j := range slices.Backward(joins) {
		if wanted[j[0].union(j[1])] {
			wanted[j[0]], wanted[j[1]] = true, true
			pairs = append(pairs, g.pair(j[0], j[1]))
		}
	}
	if len(pairs) == 0 {
		return g.useful(g.written)
	}
	slices.Reverse(pairs)
	return pairs
}

// connectedPairs yields each pair of adjacent connected sets once, until yield
// returns false. It follows Moerkotte and Neumann, "Analysis of Two Existing and
// One New Dynamic Programming Algorithm" (VLDB 2006), section 3. For the chain
// a-b-c it finds b|c, a|b, a|bc and ab|c.
func (g *Graph) connectedPairs(yield func(a, b set) bool) {
	// complements pairs s with each connected set next to it whose relations
	// all come after the first of s.
	complements := func(s set) bool {
		excluded := s.union(upTo(s.first()))
		frontier := g.neighbours(s).minus(excluded)
		pair := func(other set) bool { return yield(s, other) }
		for i := range frontier.all() {
			if !g.grow(single(i), excluded.union(frontier.intersect(upTo(i))), pair) {
				return false
			}
		}
		return true
	}
	for i := len(g.relations) - 1; i >= 0 && g.grow(single(i), upTo(i), complements); i-- {
	}
}

// grow yields s and each connected superset that has nothing else of excluded,
// every set after its subsets. It reports whether yield never returned false.
func (g *Graph) grow(s, excluded set, yield func(set) bool) bool {
	return yield(s) && g.supersets(s, excluded, yield)
}

func (g *Graph) supersets(s, excluded set, yield func(set) bool) bool {
	frontier := g.neighbours(s).minus(excluded)
	for more := frontier.next(set{}); !more.empty(); more = frontier.next(more) {
		if !yield(s.union(more)) {
			return false
		}
	}
	for more := frontier.next(set{}); !more.empty(); more = frontier.next(more) {
		if !g.supersets(s.union(more), excluded.union(frontier), yield) {
			return false
		}
	}
	return true
}
