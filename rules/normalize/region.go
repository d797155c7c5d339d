package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
)

// widenJoinRegion lifts projections and filters from between two joins, so that
// the planners can order both:
//
//	Project x := a.y + 1 (a ⋈ b) ⋈ c   =>   Project x := a.y + 1 (a ⋈ b ⋈ c)
//
// It would be wrong for an input that the join pads or does not return.
func widenJoinRegion(c *Context, n *plan.Node) *plan.Node {
	if p, ok := n.Op.(*plan.Project); ok && is[*plan.Project](n.Inputs[0]) {
		return project(n.Inputs[0], p.Pass.Intersect(n.Inputs[0].Logical.Cols), p.Items)
	}
	if !reorderable(n) || !slices.ContainsFunc(n.Inputs, hidesJoin) {
		return n
	}
	return c.lift(c.open(n))
}

// hidesJoin reports whether n is a join under projections and filters that may be moved.
func hidesJoin(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Project:
		if slices.ContainsFunc(op.Items, func(item plan.Item) bool { return item.Expr.Volatile }) {
			return false
		}
	case *plan.Filter:
		if plan.AnyVolatile(op.Conjuncts...) || slices.ContainsFunc(op.Conjuncts, awaitsLenient) {
			return false
		}
	default:
		return false
	}
	return reorderable(n.Inputs[0]) || hidesJoin(n.Inputs[0])
}

// lift puts a join together below the operators that hide other joins from it.
func (c *Context) lift(j join) *plan.Node {
	input := &j.left
	if !hidesJoin(j.left) && j.kind == plan.Inner {
		input = &j.right
	}
	top := *input
	if !hidesJoin(top) {
		return j.node()
	}
	switch op := top.Op.(type) {
	case *plan.Filter:
		if j.canFail() {
			break
		}
		if *input = top.Inputs[0]; j.kind != plan.Inner {
			return filter(c.lift(j), op.Conjuncts...)
		}
		late, early := partition(op.Conjuncts, canFail)
		j.on = append(j.on, early...)
		return filter(c.lift(j), late...)
	case *plan.Project:
		if on, test, ok := j.inlined(op.Items); ok {
			before := j
			*input, j.on, j.test = top.Inputs[0], on, test
			lifted := c.lift(j)
			if len(op.Items) > manyItems && !is[*plan.Project](lifted) {
				was := before.node()
				return standingFor(was, &plan.Project{Pass: lifted.Logical.Cols.Intersect(was.Logical.Cols), Items: op.Items}, lifted)
			}
			return extend(lifted, op.Items...)
		}
	}
	return j.node()
}

// inlined returns the join's condition and test over the input of a projection,
// unless they read an item that can fail.
func (j *join) inlined(items []plan.Item) (on []*plan.Scalar, test *plan.Scalar, ok bool) {
	read := plan.ColsOf(j.on).Union(j.test.Cols())
	if slices.ContainsFunc(items, func(item plan.Item) bool { return read.Has(item.Col) && item.Expr.CanFail() }) {
		return nil, nil, false
	}
	for _, s := range j.on {
		if s, ok = inline(s, items); !ok {
			return nil, nil, false
		}
		on = addConjuncts(on, s)
	}
	test, ok = inline(j.test, items)
	return on, test, ok
}
