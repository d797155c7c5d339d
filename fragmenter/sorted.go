package fragmenter

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/search"
)

// useOrder replaces the operators of a grouped fragment by forms that keep no
// hash table, wherever sorted buckets already give those what they need.
func useOrder(nodes []*plan.Node) error {
	for _, n := range nodes {
		if op := ordered(n); op != nil && n.Delivered.Lifespans != 0 {
			if _, err := op.Deliver(n.Logical, n.Inputs); err == nil {
				n.Op = op
			}
		}
		if err := deliver(n); err != nil {
			return err
		}
	}
	return nil
}

// ordered returns the form of n's operator that relies on stored order, or nil.
func ordered(n *plan.Node) search.Physical {
	if slices.ContainsFunc(n.Inputs, func(in *plan.Node) bool { return !in.Logical.Sorted }) {
		return nil
	}
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		if !op.Step.Partial() {
			streaming := *op
			streaming.Streaming = true
			return &streaming
		}
	case *plan.HashJoin:
		if op.Mergeable() {
			return &plan.MergeJoin{Join: op.Join}
		}
	}
	return nil
}
