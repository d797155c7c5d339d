package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// computeJoinKeys makes a key of each equality between the inputs of a join, by
// computing its sides below:
//
//	a ⋈ b on CAST(a.x AS bigint) = b.y   =>   Project k := CAST(a.x AS bigint) (a) ⋈ b on k = b.y
//
// Both sides then hash one type. The test of IN gets its columns in the same way.
func computeJoinKeys(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	if !ok || len(op.Filter) == 0 && op.Test == nil {
		return n
	}
	j, changed := c.open(n), false
	onColumns := func(s *plan.Scalar) *plan.Scalar {
		right, left, ok := sides(s, j.right.Logical.Cols, j.left.Logical.Cols)
		if !ok || left.Type.Kind == catalog.Unknown || left.Cols().Empty() || !left.Cols().SubsetOf(j.left.Logical.Cols) {
			return s
		}
		var l, r props.ColID
		j.left, l = c.keyColumn(j.left, j.keySide(left, j.left))
		j.right, r = c.keyColumn(j.right, j.keySide(right, j.right))
		changed = true
		return c.equal(l, r, s.Func == plan.NotDistinct)
	}
	for _, s := range op.Filter {
		if hashes := equalHashes(s); hashes != nil {
			if key := onColumns(hashes); key != hashes {
				j.on = append(j.on, key)
			}
		}
	}
	for i := len(op.Keys); i < len(j.on); i++ {
		j.on[i] = onColumns(j.on[i])
	}
	if j.test != nil && len(j.on) == 0 {
		j.test = onColumns(j.test)
	}
	if !changed {
		return n
	}
	return j.node()
}

// keySide returns a side of an equality in the form in which to compute it
// from the input in. One that can fail is guarded by the terms of the condition
// that read in alone.
func (j *join) keySide(side *plan.Scalar, in *plan.Node) *plan.Scalar {
	if !side.CanFail() {
		return side
	}
	guards := those(j.on, func(t *plan.Scalar) bool { return !t.Volatile && !t.CanFail() && t.Cols().SubsetOf(in.Logical.Cols) })
	if len(guards) == 0 {
		return side
	}
	return guarded(side, plan.AllOf(guards...))
}

// keyColumn computes s below the joins at the top of n, so as not to part them.
// If s can fail it stays above those that drop rows, unless that would leave
// them a cross join that no order can avoid.
func (c *Context) keyColumn(n *plan.Node, s *plan.Scalar) (*plan.Node, props.ColID) {
	if s.Col == 0 && reorderable(n) && (!s.CanFail() || keepsLeft(n) || hasCrossJoin(n)) {
		for side, in := range n.Inputs {
			if !n.Op.(*plan.Join).Kind.Pads(side) && s.Cols().SubsetOf(in.Logical.Cols) {
				inputs := slices.Clone(n.Inputs)
				var col props.ColID
				inputs[side], col = c.keyColumn(in, s)
				return over(n, inputs...), col
			}
		}
	}
	return c.column(n, s)
}

// hasCrossJoin reports whether one of the joins at the top of n has no condition.
func hasCrossJoin(n *plan.Node) bool {
	return crosses(n) && !oneRow(n.Inputs[1]) || reorderable(n) && slices.ContainsFunc(n.Inputs, hasCrossJoin)
}

// mergeFullJoinKeys lets a full join define the COALESCE of a key's two
// columns, as USING needs, since its rows are partitioned on that:
//
//	Project k := COALESCE(a.x, b.x) (a FULL JOIN b on a.x = b.x)   =>   a FULL JOIN b, merging k
//
// No other COALESCE says where a row is. If a condition has made the join a left or an
// inner one, the COALESCE is its left key.
func mergeFullJoinKeys(c *Context, n *plan.Node) *plan.Node {
	p, ok := n.Op.(*plan.Project)
	if !ok || !slices.ContainsFunc(p.Items, func(item plan.Item) bool { return item.Expr.Func == plan.Coalesce }) {
		return n
	}
	below := n.Inputs[0]
	for is[*plan.Filter](below) {
		below = below.Inputs[0]
	}
	op, ok := below.Op.(*plan.Join)
	if !ok || op.Kind != plan.Full && op.Kind != plan.Left && op.Kind != plan.Inner {
		return n
	}
	j, pass := *op, p.Pass
	var rest []plan.Item
	for _, item := range p.Items {
		switch at := slices.IndexFunc(j.Keys, func(k plan.JoinKey) bool { return merges(item.Expr, k, j.Kind) }); {
		case at < 0:
			rest = append(rest, item)
		case j.Kind != plan.Full:
			rest = append(rest, plan.Item{Col: item.Col, Expr: c.Columns.Ref(j.Keys[at].Left)})
		default:
			j.Merged = append(slices.Clip(j.Merged), plan.Merged{Col: item.Col, Left: j.Keys[at].Left, Right: j.Keys[at].Right})
			pass = pass.With(item.Col)
		}
	}
	if slices.Equal(rest, p.Items) {
		return n
	}
	return project(replace(n.Inputs[0], below, plan.NewNode(&j, below.Inputs...)), pass, rest)
}

// merges reports whether s is the COALESCE of a key. A full join may be mirrored, and
// then gives the other of two equal values.
func merges(s *plan.Scalar, k plan.JoinKey, kind plan.JoinKind) bool {
	if s.Func != plan.Coalesce || len(s.Args) != 2 {
		return false
	}
	a, b := s.Args[0].Col, s.Args[1].Col
	if a == k.Left && b == k.Right {
		return kind != plan.Full || plan.Interchangeable(s.Type)
	}
	return a == k.Right && b == k.Left && plan.Interchangeable(s.Type)
}
