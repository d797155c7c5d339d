package memo

import (
	"iter"

	"github.com/weir/weir/props"
)

// Operator is a step of a plan, without its inputs. Any package may define
// one. Operators are compared with [reflect.DeepEqual], and must not change
// once they are in a plan or a memo.
type Operator interface {
	// Name returns the kind of operator, such as "Filter".
	Name() string
	// Derive returns what is true of the output, given what is true of the
	// inputs. It leaves the estimate to an estimator.
	Derive(inputs []*props.Logical) props.Logical
}

// Node is an operator with its inputs: a plan as a tree.
type Node struct {
	Op     Operator
	Inputs []*Node
	// Logical describes the output.
	Logical *props.Logical

	// Delivered and Cost are set in a physical plan. Cost leaves out the inputs.
	Delivered props.Delivered
	Cost      float64
	// Goal is what the search asked of this node, if a search made it.
	Goal *Goal
}

// NewNode returns op over inputs, with its logical properties derived.
func NewNode(op Operator, inputs ...*Node) *Node {
	n := &Node{Op: op, Inputs: inputs}
	logical := op.Derive(n.InputLogicals())
	n.Logical = &logical
	return n
}

// InputLogicals returns the logical properties of the inputs.
func (n *Node) InputLogicals() []*props.Logical {
	out := make([]*props.Logical, len(n.Inputs))
	for i, in := range n.Inputs {
		out[i] = in.Logical
	}
	return out
}

// All yields the nodes of the tree, each before its inputs.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, in := range n.Inputs {
		if !in.walk(yield) {
			return false
		}
	}
	return true
}

// TotalCost returns the cost of the whole tree.
func (n *Node) TotalCost() float64 {
	total := n.Cost
	for _, in := range n.Inputs {
		total += in.TotalCost()
	}
	return total
}
