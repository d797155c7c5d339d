// Package lower turns relational constructs into the planner's operators. The
// SQL and Substrait readers share it.
//
// A reader learns which columns a scan must read only after it has built the
// operators above. So it builds drafts, nodes without logical properties, and
// calls [Finish] on the whole tree.
package lower

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Draft returns op over inputs, without logical properties.
func Draft(op plan.Operator, inputs ...*plan.Node) *plan.Node {
	return &plan.Node{Op: op, Inputs: inputs}
}

// Later returns a draft of the node that build makes of the finished input.
func Later(input *plan.Node, build func(input *plan.Node) *plan.Node) *plan.Node {
	return Draft(&later{build: build}, input)
}

type later struct {
	plan.Operator
	build func(input *plan.Node) *plan.Node
}

// Finish returns the plan that a draft stands for.
func Finish(n *plan.Node) *plan.Node {
	if n.Logical != nil {
		return n
	}
	for i, in := range n.Inputs {
		n.Inputs[i] = Finish(in)
	}
	if l, ok := n.Op.(*later); ok {
		return l.build(n.Inputs[0])
	}
	return plan.NewNode(n.Op, n.Inputs...)
}

// Extend adds computed columns to the input's.
func Extend(input *plan.Node, items ...plan.Item) *plan.Node {
	if len(items) == 0 {
		return input
	}
	return Later(input, func(input *plan.Node) *plan.Node {
		return plan.NewNode(&plan.Project{Pass: input.Logical.Cols, Items: items}, input)
	})
}

// Keep returns the finished input with the given columns alone.
func Keep(input *plan.Node, cols props.ColSet) *plan.Node {
	if input.Logical.Cols == cols {
		return input
	}
	p, ok := input.Op.(*plan.Project)
	if !ok {
		return plan.NewNode(&plan.Project{Pass: cols}, input)
	}
	kept := &plan.Project{Pass: p.Pass.Intersect(cols)}
	for _, item := range p.Items {
		if cols.Has(item.Col) {
			kept.Items = append(kept.Items, item)
		}
	}
	return plan.NewNode(kept, input.Inputs...)
}

// Filter keeps the rows in which the condition, which may be nil, is true.
func Filter(input *plan.Node, condition *plan.Scalar) *plan.Node {
	conjuncts := plan.Conjuncts(condition)
	if len(conjuncts) == 0 {
		return input
	}
	return Draft(&plan.Filter{Conjuncts: conjuncts}, input)
}

// OneRow returns the input of a SELECT without FROM.
func OneRow() *plan.Node { return Draft(&plan.Values{Rows: [][]*plan.Scalar{{}}}) }

// Correlated reports whether a finished plan reads a column that it does not define.
func Correlated(root *plan.Node) bool {
	var used, defined props.ColSet
	for n := range root.All() {
		defined = defined.Union(n.Logical.Cols)
		if r, ok := n.Op.(plan.Reader); ok {
			used = used.Union(r.Uses())
		}
	}
	return !used.SubsetOf(defined)
}
