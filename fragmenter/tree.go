package fragmenter

import (
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/search"
)

// clone copies the nodes of a tree, in two allocations. Operators and logical
// properties are shared.
func clone(root *plan.Node) *plan.Node {
	count := size(root)
	a := arena{nodes: make([]plan.Node, count), edges: make([]*plan.Node, count-1)}
	return a.copy(root)
}

func size(n *plan.Node) int {
	count := 1
	for _, in := range n.Inputs {
		count += size(in)
	}
	return count
}

// arena holds the nodes and input lists that a clone has yet to use.
type arena struct {
	nodes []plan.Node
	edges []*plan.Node
}

func (a *arena) copy(n *plan.Node) *plan.Node {
	out, arity := &a.nodes[0], len(n.Inputs)
	*out = *n
	out.Inputs = a.edges[:arity:arity]
	a.nodes, a.edges = a.nodes[1:], a.edges[arity:]
	for i, in := range n.Inputs {
		out.Inputs[i] = a.copy(in)
	}
	return out
}

// cuts reports whether input i of n will be the root of another fragment.
func cuts(n *plan.Node, i int) bool {
	switch n.Op.(type) {
	case plan.Remote:
		return true
	case *plan.With:
		return i == 0
	}
	return false
}

// members appends the nodes of the fragment that n will be in, from n down,
// each after its inputs. An exchange belongs to the fragment that it feeds.
func members(list []*plan.Node, n *plan.Node) []*plan.Node {
	for i, in := range n.Inputs {
		if !cuts(n, i) {
			list = members(list, in)
		}
	}
	return append(list, n)
}

// eachFragment calls do with the members of each fragment of an uncut tree,
// feeders first, and with the node that takes its rows, which is nil at the top.
func eachFragment(root, consumer *plan.Node, do func(nodes []*plan.Node, consumer *plan.Node) error) error {
	nodes := members(nil, root)
	for _, n := range nodes {
		for i, in := range n.Inputs {
			if !cuts(n, i) {
				continue
			}
			if err := eachFragment(in, n, do); err != nil {
				return err
			}
		}
	}
	return do(nodes, consumer)
}

// deliver sets Delivered on each node in turn.
func deliver(nodes ...*plan.Node) error {
	for _, n := range nodes {
		op, ok := n.Op.(search.Physical)
		if !ok {
			return fmt.Errorf("%s is not a physical operator", n.Op.Name())
		}
		var err error
		if n.Delivered, err = op.Deliver(n.Logical, n.Inputs); err != nil {
			return fmt.Errorf("%s: %w", op.Name(), err)
		}
	}
	return nil
}
