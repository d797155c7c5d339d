package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// join is a Join taken apart: never a right one, and with its keys among the
// other terms of its condition.
type join struct {
	kind        plan.JoinKind
	left, right *plan.Node
	on          []*plan.Scalar
	mark        props.ColID
	test        *plan.Scalar
	merged      []plan.Merged
	mirrored    bool
	exists      bool
	// guard is that of the Apply that the join stands for.
	guard *plan.Scalar
}

// open takes apart the Join at n. The columns that it omitted come back.
func (c *Context) open(n *plan.Node) join {
	op, left, right := n.Op.(*plan.Join), n.Inputs[0], n.Inputs[1]
	mirrored := op.Mirrored || op.Kind == plan.Right
	if op.Kind == plan.Right || op.Kind == plan.RightSemi || op.Kind == plan.RightAnti {
		op, left, right = op.Mirror(), right, left
	}
	j := join{kind: op.Kind, left: left, right: right, mark: op.Mark, test: op.Test, merged: op.Merged, mirrored: mirrored, exists: op.Exists}
	for _, k := range op.Keys {
		j.on = append(j.on, c.equal(k.Left, k.Right, k.NullSafe))
	}
	for _, s := range op.Filter {
		j.on = addConjuncts(j.on, s)
	}
	return j
}

func (c *Context) equal(a, b props.ColID, nullSafe bool) *plan.Scalar {
	if nullSafe {
		return plan.Test(plan.NotDistinct, c.Columns.Ref(a), c.Columns.Ref(b))
	}
	return plan.Test(plan.Eq, c.Columns.Ref(a), c.Columns.Ref(b))
}

// key returns the key that s is, if it equates a column of each input.
func (j *join) key(s *plan.Scalar) (plan.JoinKey, bool) {
	a, b, ok := s.Equates()
	left, right := j.left.Logical, j.right.Logical
	if right.Cols.Has(a) {
		a, b = b, a
	}
	nullSafe := s.Func == plan.NotDistinct && !left.NotNull.Has(a) && !right.NotNull.Has(b)
	return plan.JoinKey{Left: a, Right: b, NullSafe: nullSafe}, ok && left.Cols.Has(a) && right.Cols.Has(b)
}

// keys returns those among the terms of the condition.
func (j *join) keys() []plan.JoinKey {
	var keys []plan.JoinKey
	for _, s := range j.on {
		if k, ok := j.key(s); ok {
			keys = append(keys, k)
		}
	}
	return keys
}

// equatesInputs reports whether s can be a key, once its sides are computed.
func (j *join) equatesInputs(s *plan.Scalar) bool {
	_, left, ok := sides(s, j.right.Logical.Cols, j.left.Logical.Cols)
	return ok && !left.Cols().Empty() && left.Cols().SubsetOf(j.left.Logical.Cols)
}

// canFail reports whether the join's condition or test can.
func (j *join) canFail() bool { return slices.ContainsFunc(j.on, canFail) || j.test.CanFail() }

// node puts the join together.
func (j join) node() *plan.Node {
	op := &plan.Join{Kind: j.kind, Mark: j.mark, Test: j.test, Merged: j.merged, Mirrored: j.mirrored && j.kind == plan.Left}
	op.Exists = j.exists && j.kind == plan.Semi
	for _, s := range j.on {
		if k, ok := j.key(s); !ok {
			op.Filter = append(op.Filter, s)
		} else if !slices.Contains(op.Keys, k) {
			op.Keys = append(op.Keys, k)
		}
	}
	op.Filter = distinct(op.Filter)
	return plan.NewNode(op, j.left, j.right)
}

// sides returns the two values that s equates, if it is an equality in one
// type: one that reads cols but not others, and one that does not read cols.
func sides(s *plan.Scalar, cols, others props.ColSet) (own, other *plan.Scalar, ok bool) {
	if s.Func != plan.Eq && s.Func != plan.NotDistinct || s.Volatile {
		return nil, nil, false
	}
	own, other = s.Args[0], s.Args[1]
	if other.Cols().Intersects(cols) {
		own, other = other, own
	}
	return own, other, sameType(own, other) &&
		own.Cols().Intersects(cols) && !own.Cols().Intersects(others) && !other.Cols().Intersects(cols)
}

// reorderable reports whether n is a join that the planners can move.
func reorderable(n *plan.Node) bool {
	j, ok := n.Op.(*plan.Join)
	return ok && j.Kind != plan.Full && !plan.AnyVolatile(j.Filter...) && !plan.AnyVolatile(j.Test)
}
