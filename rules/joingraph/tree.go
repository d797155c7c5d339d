package joingraph

import (
	"reflect"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Connect rewrites each tree of joins in the form that its graph gives, in the
// written order but with no cross join that a condition can avoid. It makes
// no estimates.
func Connect(root *plan.Node, columns *plan.Columns) *plan.Node {
	r := rewriter{Tree: nodes(columns, nil), node: plan.NewNode, order: func(g *Graph, built map[Set]*plan.Node, join joiner) {
		pairs := g.written
		if slices.ContainsFunc(pairs, func(p Pair) bool { _, ok := g.Pair(p.left, p.right); return !ok }) {
			if order := g.connectedOrder(0, slices.Collect(g.All().All())); len(order) == len(g.relations) {
				pairs = g.leftDeep(order)
			}
		}
		for _, p := range pairs {
			built[p.Union()] = join(p)
		}
	}}
	return r.rewrite(root)
}

// Price returns the cost of one join, without its inputs.
type Price func(j *plan.Join, left, right, out *props.Logical) float64

// Reorder rewrites each tree of joins in the order with the least total price,
// among those that [Exhaustive] offers under limit. Every node of root must have
// its estimate, and so has every node returned.
func Reorder(root *plan.Node, columns *plan.Columns, limit int, estimator search.Estimator, price Price) *plan.Node {
	node := func(op plan.Operator, inputs ...*plan.Node) *plan.Node {
		return search.NewNode(estimator, op, inputs...)
	}
	r := rewriter{Tree: nodes(columns, estimator), limit: limit, node: node, order: func(g *Graph, built map[Set]*plan.Node, join joiner) {
		// A set keeps the estimate of its first order, which is the written one if
		// there is one. So it is in a memo.
		costs := map[Set]float64{}
		for _, p := range g.written {
			built[p.Union()] = join(p)
		}
		orders := Exhaustive(g, limit)
		var solve func(s Set) float64
		solve = func(s Set) float64 {
			if cost, solved := costs[s]; solved || s.Len() == 1 {
				return cost
			}
			for p := range orders.Splits(s) {
				cost, j := solve(p.left)+solve(p.right), g.Join(p)
				inputs := []*plan.Node{built[p.left], built[p.right]}
				if built[s] == nil {
					built[s] = node(j, inputs...)
				}
				cost += price(j, inputs[0].Logical, inputs[1].Logical, built[s].Logical)
				if best, known := costs[s]; !known || cost < best {
					built[s], costs[s] = &plan.Node{Op: j, Inputs: inputs, Logical: built[s].Logical}, cost
				}
			}
			return costs[s]
		}
		solve(g.All())
	}}
	return r.rewrite(root)
}

func nodes(columns *plan.Columns, estimator search.Estimator) Tree[*plan.Node] {
	return Tree[*plan.Node]{
		Open:    func(n *plan.Node) (plan.Operator, []*plan.Node) { return n.Op, n.Inputs },
		Logical: func(n *plan.Node) *props.Logical { return n.Logical },
		Columns: columns, Estimator: estimator,
	}
}

// rewriter replaces each tree of joins in a plan.
type rewriter struct {
	Tree[*plan.Node]
	limit int
	node  func(plan.Operator, ...*plan.Node) *plan.Node
	// order is given the relations in built, and adds a tree for all of them.
	order func(g *Graph, built map[Set]*plan.Node, join joiner)
}

// joiner returns the join of a pair whose sides are built.
type joiner func(Pair) *plan.Node

// remade returns op over inputs. If old, which may be nil, is the same operator
// over the same results, what is known of it is not worked out again.
func (r *rewriter) remade(old *plan.Node, op plan.Operator, inputs ...*plan.Node) *plan.Node {
	alike := func(a, b *plan.Node) bool { return a.Logical == b.Logical }
	if old == nil || !slices.EqualFunc(old.Inputs, inputs, alike) || !reflect.DeepEqual(old.Op, op) {
		return r.node(op, inputs...)
	}
	return &plan.Node{Op: op, Inputs: inputs, Logical: old.Logical}
}

func (r *rewriter) rewrite(n *plan.Node) *plan.Node {
	if g, written := r.Graph(n.Op, n.Inputs, r.limit); g != nil {
		built := map[Set]*plan.Node{}
		for i := range g.All().All() {
			built[Single(i)] = r.rewrite(written[Single(i)])
		}
		written[g.All()] = n
		r.order(g, built, func(p Pair) *plan.Node {
			return r.remade(written[p.Union()], g.Join(p), built[p.left], built[p.right])
		})
		if p := g.Restore(); p != nil {
			return r.node(p, built[g.All()])
		}
		return built[g.All()]
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = r.rewrite(in)
	}
	if slices.Equal(inputs, n.Inputs) {
		return n
	}
	return r.remade(n, n.Op, inputs...)
}
