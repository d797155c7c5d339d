package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
)

// splitNotIn gives keys to a NOT IN on several columns, and pairs only the rows that have a NULL:
//
//	a ▷ b on t IS NOT FALSE   =>   ((a ▷ b on t) ▷ Filter has a NULL (b) on t IS NOT FALSE) ▷ b on a has a NULL AND t IS NOT FALSE
//
// The last join has a key too: whether the row of a has a NULL, and true for each row of b.
func splitNotIn(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || op.Kind != plan.Anti || len(op.Keys) > 0 || len(op.Filter) != 1 {
		return n
	}
	j, test := c.open(n), op.Filter[0]
	if test.Func != plan.Coalesce || len(test.Args) != 2 || !test.Args[1].IsBool(true) || test.CanFail() || !mayCopy(j.right) {
		return n
	}
	terms := plan.Conjuncts(test.Args[0])
	var hasNull [2][]*plan.Scalar
	for _, s := range terms {
		right, left, ok := sides(s, j.right.Logical.Cols, j.left.Logical.Cols)
		if !ok || left.Type.Nested() {
			return n
		}
		hasNull[0], hasNull[1] = append(hasNull[0], plan.Test(plan.IsNull, left)), append(hasNull[1], plan.Test(plan.IsNull, right))
	}
	left, unknown := c.column(j.left, plan.AnyOf(hasNull[0]...))
	all, always := c.column(j.right, plan.Bool(true))
	out := join{kind: plan.Anti, left: left, right: j.right, on: terms}.node()
	for _, part := range []join{{right: filter(j.right, plan.AnyOf(hasNull[1]...))}, {right: all, on: []*plan.Scalar{c.equal(unknown, always, false)}}} {
		right, names, err := c.duplicate(part.right)
		if err != nil {
			return n
		}
		out = join{kind: plan.Anti, left: out, right: right, on: each(slices.Concat(part.on, j.on), names.scalar)}.node()
	}
	return keep(out, n.Logical.Cols)
}
