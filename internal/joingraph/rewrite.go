package joingraph

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// workPerPair is the share of a search's budget set aside for each join that
// is enumerated: its expressions, and the choices that they offer.
const workPerPair = 20

// PairLimit returns how many joins may be enumerated within a budget.
func PairLimit(budget int) int { return budget / workPerPair }

// Connect rewrites each tree of joins in the form that its graph gives, in the
// written order but with no cross join that a condition can avoid. It returns
// the graphs by the operator at their top. The nodes have no estimates.
func Connect(root *plan.Node, columns *plan.Columns) (*plan.Node, map[*plan.Join]*Graph) {
	graphs := map[*plan.Join]*Graph{}
	r := rewriter{columns: columns, node: plan.NewNode, order: func(g *Graph) *plan.Node {
		joins := g.written
		if g.crosses() {
			joins = g.leftDeep(g.connectedOrder(0, slices.Collect(g.everything().all())))
		}
		nodes := g.Relations()
		var top *plan.Join
		for _, p := range g.useful(joins) {
			top = g.Join(p)
			nodes = append(nodes, make([]*plan.Node, g.Results()-len(nodes))...)
			nodes[p.Out] = plan.NewNode(top, nodes[p.Left], nodes[p.Right])
		}
		graphs[top] = g
		return nodes[g.Whole()]
	}}
	return r.rewrite(root), graphs
}

// Price returns the cost of one join, without its inputs.
type Price func(j *plan.Join, left, right, out *props.Logical) float64

// Reorder rewrites each tree of joins in the order with the least total price,
// among those that a search with that budget would try. Every node of root
// must have its estimate, and so has every node returned.
func Reorder(root *plan.Node, columns *plan.Columns, budget int, estimator search.Estimator, price Price) *plan.Node {
	node := func(op plan.Operator, inputs ...*plan.Node) *plan.Node {
		return search.NewNode(estimator, op, inputs...)
	}
	r := rewriter{columns: columns, node: node, order: func(g *Graph) *plan.Node {
		best := g.Relations()
		pairs, _ := g.Pairs(PairLimit(budget), logicals(best), estimator)
		best = append(best, make([]*plan.Node, g.Results()-len(best))...)
		costs := make([]float64, len(best))
		for _, p := range pairs {
			j, left, right, known := g.Join(p), best[p.Left], best[p.Right], best[p.Out]
			if known == nil {
				best[p.Out] = node(j, left, right)
			}
			cost := costs[p.Left] + costs[p.Right] + price(j, left.Logical, right.Logical, best[p.Out].Logical)
			if known == nil || cost < costs[p.Out] {
				best[p.Out].Op, best[p.Out].Inputs, costs[p.Out] = j, []*plan.Node{left, right}, cost
			}
		}
		return best[g.Whole()]
	}}
	return r.rewrite(root)
}

type rewriter struct {
	columns *plan.Columns
	node    func(plan.Operator, ...*plan.Node) *plan.Node
	// order returns a tree for the whole of a graph.
	order func(*Graph) *plan.Node
}

func (r *rewriter) rewrite(n *plan.Node) *plan.Node {
	if _, ok := reorderable(n); ok {
		g := takeApart(n, r.rewrite)
		tree := r.order(g)
		if p := g.restore(r.columns); p != nil {
			return r.node(p, tree)
		}
		return tree
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = r.rewrite(in)
	}
	if slices.Equal(inputs, n.Inputs) {
		return n
	}
	return r.node(n.Op, inputs...)
}
