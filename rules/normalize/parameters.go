package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
)

// inlineParameters puts the constants of a one-row table in the place of its columns:
//
//	Filter a.t > p.since (a × (SELECT 5 AS since) p)   =>   Filter a.t > p.since (Project since := 5 (a))
//
// PushPredicates then makes filters on single tables of such conditions, which can
// skip partitions and be estimated.
func inlineParameters(c *Context, n *plan.Node) *plan.Node {
	rest, constants := c.withoutParameters(n)
	return extend(rest, constants...)
}

// withoutParameters returns a tree of inner joins without its tables of one row of
// constants, and the definitions of their columns.
func (c *Context) withoutParameters(n *plan.Node) (rest *plan.Node, constants []plan.Item) {
	if op, ok := n.Op.(*plan.Join); !ok || op.Kind != plan.Inner {
		return mapInputs(n, func(in *plan.Node) *plan.Node { return inlineParameters(c, in) }), nil
	}
	var inputs []*plan.Node
	for i, in := range n.Inputs {
		items := constantRow(in)
		// Of two such tables, one stays for the row.
		if items == nil || i == 1 && len(inputs) == 0 {
			in, items = c.withoutParameters(in)
			inputs = append(inputs, in)
		}
		constants = append(constants, items...)
	}
	if len(constants) == 0 {
		return over(n, inputs...), nil
	}
	j := c.open(n)
	j.on = each(conjuncts(each(j.on, (&plan.Project{Items: constants}).Inline)...), fold)
	if len(inputs) == 1 {
		return filter(inputs[0], j.on...), constants
	}
	j.left, j.right = inputs[0], inputs[1]
	return j.node(), constants
}

// maxParameter is the most terms of a constant that is copied to each of its uses.
const maxParameter = 16

// constantRow returns the definition of each column of n, if n is one row of constants.
func constantRow(n *plan.Node) (items []plan.Item) {
	switch op := n.Op.(type) {
	case *plan.Values:
		for i := 0; i < len(op.Cols) && len(op.Rows) == 1; i++ {
			items = append(items, plan.Item{Col: op.Cols[i], Expr: op.Rows[0][i]})
		}
	case *plan.Project:
		in := n.Inputs[0]
		below := &plan.Project{Items: constantRow(in)}
		if v, ok := in.Op.(*plan.Values); below.Items == nil && (!ok || len(v.Rows) != 1 || len(v.Cols) > 0) {
			return nil
		}
		items = itemsIn(below.Items, op.Pass)
		for _, item := range op.Items {
			items = append(items, plan.Item{Col: item.Col, Expr: fold(below.Inline(item.Expr))})
		}
	}
	if slices.ContainsFunc(items, func(item plan.Item) bool { return !item.Expr.Constant() || size(item.Expr) > maxParameter }) {
		return nil
	}
	return items
}
