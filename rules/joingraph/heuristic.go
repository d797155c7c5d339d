package joingraph

import (
	"cmp"
	"slices"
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
	maxEstimateWork = 100_000
)

// heuristic returns the joins of two greedy orders, one from the smallest
// relation and one from the largest.
func (g *Graph) heuristic(limit int) []Pair {
	bySize := slices.Collect(g.All().All())
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(g.Relation(a).Rows, g.Relation(b).Rows) })
	starts := slices.DeleteFunc(slices.Clone(bySize), func(i int) bool {
		return slices.ContainsFunc(g.outer, func(o outerJoin) bool { return o.needs.Minus(o.left).Has(i) })
	})
	starts = slices.Compact([]int{starts[0], starts[len(starts)-1]})
	n := len(bySize)
	if n > maxTwoOrders {
		starts = starts[:1]
	}
	var pairs []Pair
	for _, start := range starts {
		order := g.greedyOrder(start, bySize)
		if len(starts)*n*n*n/6 <= min(limit/2, maxIntervalPairs) {
			pairs = append(pairs, g.intervals(order)...)
		} else {
			pairs = append(pairs, g.leftDeep(order)...)
		}
	}
	return pairs
}

// greedyOrder keeps adding the neighbour that leaves the fewest rows.
func (g *Graph) greedyOrder(start int, bySize []int) []int {
	order, joined, n := []int{start}, Single(start), len(bySize)
	lookahead := min(maxLookahead, maxEstimateWork/(n*g.estimateWork()))
	if lookahead < 2 {
		return g.connectedOrder(start, bySize)
	}
	for {
		next := g.extensions(joined, bySize, lookahead)
		if len(next) == 0 {
			return order
		}
		for _, p := range next {
			g.Describe(p)
		}
		best := slices.MinFunc(next, func(a, b Pair) int { return cmp.Compare(g.Describe(a).Rows, g.Describe(b).Rows) })
		order, joined = append(order, best.Union().Minus(joined).first()), best.Union()
	}
}

// estimateWork returns the size of the graph, with each pair of a class as several
// conditions: an estimator may join the samples of any two, and of a third with those.
func (g *Graph) estimateWork() int {
	work := len(g.relations) + len(g.edges) + len(g.outer)
	for _, c := range g.classes {
		work += max(1, 3*c.relations.Len()*(c.relations.Len()-1)-5)
	}
	return work * g.breadth()
}

// extensions returns the joins of s with the first few candidates that can come next.
func (g *Graph) extensions(s Set, candidates []int, most int) []Pair {
	var out []Pair
	next := g.Neighbours(s)
	for _, i := range candidates {
		if len(out) == most {
			break
		}
		if !next.Has(i) {
			continue
		}
		if p, ok := g.Pair(s, Single(i)); ok {
			out = append(out, p)
		}
	}
	return out
}

// connectedOrder is the preferred order, but for relations that wait until a
// condition links them to those before.
func (g *Graph) connectedOrder(start int, preferred []int) []int {
	order, joined := []int{start}, Single(start)
	for {
		next := g.extensions(joined, preferred, 1)
		if len(next) == 0 {
			return order
		}
		order, joined = append(order, next[0].Union().Minus(joined).first()), next[0].Union()
	}
}

func (g *Graph) leftDeep(order []int) []Pair {
	var pairs []Pair
	joined := Single(order[0])
	for _, i := range order[1:] {
		p, _ := g.Pair(joined, Single(i))
		pairs, joined = append(pairs, p), p.Union()
	}
	return pairs
}

// intervals returns every join of two adjacent runs of order. These span the
// bushy trees that keep the order (Neumann and Radke, SIGMOD 2018, section 4.2).
func (g *Graph) intervals(order []int) []Pair {
	prefix := make([]Set, len(order)+1)
	for i, r := range order {
		prefix[i+1] = prefix[i].Union(Single(r))
	}
	var pairs []Pair
	made := map[Set]bool{}
	for length := 2; length <= len(order); length++ {
		for from := 0; from+length <= len(order); from++ {
			for split := from + 1; split < from+length; split++ {
				a, b := prefix[split].Minus(prefix[from]), prefix[from+length].Minus(prefix[split])
				if a.Len() > 1 && !made[a] || b.Len() > 1 && !made[b] {
					continue
				}
				if p, ok := g.Pair(a, b); ok {
					pairs, made[p.Union()] = append(pairs, p), true
				}
			}
		}
	}
	return pairs
}
