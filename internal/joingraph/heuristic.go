package joingraph

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

const (
	// maxIntervalPairs bounds the joins that the heuristic offers.
	maxIntervalPairs = 6000
	// maxTwoOrders is the most relations for which it finds a second order.
	maxTwoOrders = 40
	// maxLookahead is how many of the smallest relations the heuristic tries
	// next. An estimate takes time in the size of the graph, so in a dense one it
	// tries fewer, to keep the product of the two within maxEstimateWork.
	maxLookahead    = 16
	maxEstimateWork = 400_000
)

// heuristic returns the joins of two greedy orders, one from the smallest
// relation and one from the largest.
func (g *Graph) heuristic(limit int, inputs []*props.Logical, estimator search.Estimator) [][2]set {
	bySize := slices.Collect(g.everything().all())
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(inputs[a].Rows, inputs[b].Rows) })
	starts := slices.DeleteFunc(slices.Clone(bySize), func(i int) bool { return g.relations[i].extension != nil })
	starts = slices.Compact([]int{starts[0], starts[len(starts)-1]})
	n := len(bySize)
	if n > maxTwoOrders {
		starts = starts[:1]
	}
	var joins [][2]set
	for _, start := range starts {
		order := g.greedyOrder(start, bySize, inputs, estimator)
		if len(starts)*n*n*n/6 <= min(limit, maxIntervalPairs) {
			joins = append(joins, g.intervals(order)...)
		} else {
			joins = append(joins, g.leftDeep(order)...)
		}
	}
	seen := map[[2]set]bool{}
	joins = slices.DeleteFunc(joins, func(j [2]set) bool { twice := seen[j]; seen[j] = true; return twice })
	slices.SortStableFunc(joins, func(a, b [2]set) int { return a[0].union(a[1]).size() - b[0].union(b[1]).size() })
	return joins
}

// greedyOrder keeps adding the neighbour that leaves the fewest rows.
func (g *Graph) greedyOrder(start int, bySize []int, inputs []*props.Logical, estimator search.Estimator) []int {
	order, joined, rows := []int{start}, single(start), inputs[start]
	n := len(bySize)
	lookahead := min(maxLookahead, maxEstimateWork/(n*(n+len(g.classes)+len(g.predicates))))
	if lookahead < 2 {
		return g.connectedOrder(start, bySize)
	}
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

// connectedOrder is the preferred order, but for relations that wait until a
// condition links them to those before.
func (g *Graph) connectedOrder(start int, preferred []int) []int {
	order, joined := []int{start}, single(start)
	for {
		next := g.joinable(joined, preferred, 1)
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
