package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
)

// flattenUnion makes one union of several:
//
//	UnionAll(a, UnionAll(b, c))   =>   UnionAll(a, b, c)
//
// Columns of unknown type are left alone, since the engine converts them at each level.
func flattenUnion(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.UnionAll)
	if !ok || !slices.ContainsFunc(n.Inputs, is[*plan.UnionAll]) || !typed(c.Columns, n.Logical.Cols) {
		return n
	}
	flat := &plan.UnionAll{Cols: op.Cols}
	var inputs []*plan.Node
	for i, in := range n.Inputs {
		nested, ok := in.Op.(*plan.UnionAll)
		if !ok {
			inputs, flat.From = append(inputs, in), append(flat.From, op.From[i])
			continue
		}
		for k, branch := range in.Inputs {
			inputs, flat.From = append(inputs, branch), append(flat.From, nested.Down(k, op.From[i]))
		}
	}
	return plan.NewNode(flat, inputs...)
}
