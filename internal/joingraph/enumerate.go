package joingraph

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Pairs returns joins from which every order worth trying can be put together,
// each after those that make its inputs. If there are more than limit, it
// returns those of a heuristic and reports that they are not all. The inputs
// describe the relations.
func (g *Graph) Pairs(limit int, inputs []*props.Logical, estimator search.Estimator) (pairs []Pair, all bool) {
	e := enumerator{Graph: g, left: limit, buildable: g.singles()}
	if e.run() {
		return g.useful(e.found), true
	}
	order := g.greedyOrder(inputs, estimator)
	if n := len(order); n*n*n/6 <= min(limit, maxIntervalPairs) {
		return g.useful(g.intervals(order)), false
	}
	return g.useful(g.leftDeep(order)), false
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

// enumerator visits each pair of adjacent connected sets once, as in
// Moerkotte and Neumann, "Analysis of Two Existing and One New Dynamic
// Programming Algorithm" (VLDB 2006), section 3. For the chain a-b-c it finds
// b|c, a|b, a|bc and ab|c.
type enumerator struct {
	*Graph
	buildable map[set]bool
	found     [][2]set
	// left counts down the pairs that may still be looked at.
	left int
}

func (e *enumerator) run() bool {
	for i := len(e.relations) - 1; i >= 0; i-- {
		e.complements(single(i))
		e.grow(single(i), upTo(i), e.complements)
	}
	return e.left >= 0
}

// grow visits each connected superset of s that has nothing else of excluded.
func (e *enumerator) grow(s, excluded set, visit func(set)) {
	frontier := e.neighbours(s).minus(excluded)
	for more := frontier.next(set{}); !more.empty() && e.left >= 0; more = frontier.next(more) {
		visit(s.union(more))
	}
	for more := frontier.next(set{}); !more.empty() && e.left >= 0; more = frontier.next(more) {
		e.grow(s.union(more), excluded.union(frontier), visit)
	}
}

// complements pairs s with each connected set next to it whose relations all
// come after the first of s.
func (e *enumerator) complements(s set) {
	if !e.buildable[s] {
		e.left--
		return
	}
	excluded := s.union(upTo(s.first()))
	frontier := e.neighbours(s).minus(excluded)
	visit := func(other set) { e.join(s, other) }
	for i := range frontier.all() {
		visit(single(i))
		e.grow(single(i), excluded.union(frontier.intersect(upTo(i))), visit)
	}
}

func (e *enumerator) join(a, b set) {
	e.left--
	if left, right, ok := e.orient(a, b); ok && e.buildable[b] {
		e.buildable[a.union(b)] = true
		e.found = append(e.found, [2]set{left, right})
	}
}

const (
	// maxIntervalPairs bounds the joins that the heuristic offers.
	maxIntervalPairs = 3000
	// lookahead is how many of the smallest relations the heuristic tries next.
	lookahead = 16
)

// greedyOrder starts at the smallest relation and keeps adding the neighbour
// that leaves the fewest rows.
func (g *Graph) greedyOrder(inputs []*props.Logical, estimator search.Estimator) []int {
	bySize := slices.Collect(g.everything().all())
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(inputs[a].Rows, inputs[b].Rows) })
	start := bySize[slices.IndexFunc(bySize, func(i int) bool { return g.relations[i].extension == nil })]
	order, joined, rows := []int{start}, single(start), inputs[start]
	for {
		best, bestRows := -1, rows
		for _, i := range g.joinable(joined, bySize, lookahead) {
			j, sides := g.Join(g.pair(joined, single(i))), []*props.Logical{rows, inputs[i]}
			out := j.Derive(sides)
			if out.Estimate = estimator.Estimate(j, &out, sides); best < 0 || out.Rows < bestRows.Rows {
				best, bestRows = i, &out
			}
		}
		if best < 0 {
			return order
		}
		order, joined, rows = append(order, best), joined.union(single(best)), bestRows
	}
}

// joinable returns the first few candidates that can be joined to s next.
func (g *Graph) joinable(s set, candidates []int, most int) []int {
	var out []int
	next := g.neighbours(s)
	for _, i := range candidates {
		if len(out) == most {
			break
		}
		if !next.has(i) {
			continue
		}
		if _, _, ok := g.orient(s, single(i)); ok {
			out = append(out, i)
		}
	}
	return out
}

// connectedOrder is the written order, but for relations that wait until a
// condition links them to those before.
func (g *Graph) connectedOrder() []int {
	written := slices.Collect(g.everything().all())
	order, joined := []int{0}, single(0)
	for {
		next := g.joinable(joined, written, 1)
		if len(next) == 0 {
			return order
		}
		order, joined = append(order, next[0]), joined.union(single(next[0]))
	}
}

func (g *Graph) leftDeep(order []int) [][2]set {
	var joins [][2]set
	joined := single(order[0])
	for _, i := range order[1:] {
		left, right, _ := g.orient(joined, single(i))
		joins, joined = append(joins, [2]set{left, right}), joined.union(single(i))
	}
	return joins
}

// intervals returns every join of two adjacent runs of order. These span the
// bushy trees that keep the order (Neumann and Radke, SIGMOD 2018, section 4.2).
func (g *Graph) intervals(order []int) [][2]set {
	prefix := make([]set, len(order)+1)
	for i, r := range order {
		prefix[i+1] = prefix[i].union(single(r))
	}
	var joins [][2]set
	buildable := g.singles()
	for length := 2; length <= len(order); length++ {
		for from := 0; from+length <= len(order); from++ {
			for split := from + 1; split < from+length; split++ {
				a, b := prefix[split].minus(prefix[from]), prefix[from+length].minus(prefix[split])
				if !buildable[a] || !buildable[b] || !g.neighbours(a).intersects(b) {
					continue
				}
				if left, right, ok := g.orient(a, b); ok {
					joins, buildable[a.union(b)] = append(joins, [2]set{left, right}), true
				}
			}
		}
	}
	return joins
}

// crosses reports whether the written tree joins two sets that nothing links.
func (g *Graph) crosses() bool {
	return slices.ContainsFunc(g.written, func(j [2]set) bool { return !g.neighbours(j[0]).intersects(j[1]) })
}

// logicals returns the logical properties of nodes.
func logicals(nodes []*plan.Node) []*props.Logical {
	return (&plan.Node{Inputs: nodes}).InputLogicals()
}
