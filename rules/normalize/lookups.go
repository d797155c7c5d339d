package normalize

import "github.com/weir/weir/plan"

// totalBeforeLookups takes the totals of all the rows before the left joins that only add
// columns to them. A page of the rows can then be cut before those joins too:
//
//	Window n := count(*) (a LEFT JOIN b on a.y = b.id)   =>   Window n := count(*) (a) LEFT JOIN b on a.y = b.id
func totalBeforeLookups(_ *Context, n *plan.Node) *plan.Node {
	w, ok := n.Op.(*plan.Window)
	if !ok || len(w.Partition)+len(w.Order) > 0 || n.Logical.Volatile {
		return n
	}
	var below func(in *plan.Node) *plan.Node
	below = func(in *plan.Node) *plan.Node {
		if j, ok := in.Op.(*plan.Join); ok && j.Kind == plan.Left && keepsLeftRows(j, in.Inputs[1]) && w.Uses().SubsetOf(in.Inputs[0].Logical.Cols) {
			return over(in, below(in.Inputs[0]), in.Inputs[1])
		}
		return over(n, in)
	}
	return below(n.Inputs[0])
}
