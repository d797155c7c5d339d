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
func computeJoinKeys(c *Context, root *plan.Node) *plan.Node { return c.withKeys(root, nil) }

// operand is a side of an equality, and the column that holds it once it is computed.
type operand struct {
	expr *plan.Scalar
	col  props.ColID
}

// withKeys returns n with keys for its joins, and with the operands that the joins above
// want of it, the nearest join's first. They go down together, so each join is made once.
func (c *Context) withKeys(n *plan.Node, wanted []*operand) *plan.Node {
	var below [2][]*operand
	var here []*operand
	parted := false
	for _, o := range wanted {
		if side, ok := computingSide(n, o.expr); ok && !parted {
			below[side] = append(below[side], o)
		} else {
			// Once a projection parts the joins here, the others gain nothing by going lower.
			here, parted = append(here, o), parted || o.expr.Col == 0
		}
	}
	if is[*plan.Join](n) {
		n = c.joinWithKeys(n, below)
	} else {
		n = mapInputs(n, func(in *plan.Node) *plan.Node { return c.withKeys(in, nil) })
	}
	for _, o := range here {
		n, o.col = c.column(n, o.expr)
	}
	return n
}

// joinWithKeys is withKeys for a join, and the operands wanted of each of its inputs.
func (c *Context) joinWithKeys(n *plan.Node, wanted [2][]*operand) *plan.Node {
	var j join
	var terms []**plan.Scalar
	if op := n.Op.(*plan.Join); len(op.Filter) > 0 || op.Test != nil {
		j = c.open(n)
		terms = j.equalities(op)
	}
	if len(terms) == 0 {
		return over(n, c.withKeys(n.Inputs[0], wanted[0]), c.withKeys(n.Inputs[1], wanted[1]))
	}
	if j.left != n.Inputs[0] {
		wanted[0], wanted[1] = wanted[1], wanted[0]
	}
	var lefts, rights []*operand
	for _, s := range terms {
		right, left, _ := sides(*s, j.right.Logical.Cols, j.left.Logical.Cols)
		lefts, rights = append(lefts, &operand{expr: j.keySide(left, j.left)}), append(rights, &operand{expr: j.keySide(right, j.right)})
	}
	j.left, j.right = c.withKeys(j.left, append(lefts, wanted[0]...)), c.withKeys(j.right, append(rights, wanted[1]...))
	for i, s := range terms {
		*s = c.equal(lefts[i].col, rights[i].col, (*s).Func == plan.NotDistinct)
	}
	return j.node()
}

// equalities returns the places in j, which is op taken apart, of the terms that can be
// keys and are not yet. It adds a term for each equality that only hashes can match.
func (j *join) equalities(op *plan.Join) (terms []**plan.Scalar) {
	for _, s := range op.Filter {
		if hashes := equalHashes(s); hashes != nil && j.computable(hashes) {
			j.on = append(j.on, hashes)
		}
	}
	for i := len(op.Keys); i < len(j.on); i++ {
		if j.computable(j.on[i]) {
			terms = append(terms, &j.on[i])
		}
	}
	if j.test != nil && len(j.on) == 0 && j.computable(j.test) {
		terms = append(terms, &j.test)
	}
	return terms
}

// computable reports whether s equates the inputs in a known type.
func (j *join) computable(s *plan.Scalar) bool {
	return j.equatesInputs(s) && s.Args[0].Type.Kind != catalog.Unknown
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

// computingSide returns the input of n in which to compute s, if n is a join, so as not to
// part it from those above. If s can fail it stays above the joins that drop rows, unless
// that would leave them a cross join that no order can avoid.
func computingSide(n *plan.Node, s *plan.Scalar) (side int, ok bool) {
	if s.Col == 0 && reorderable(n) && (!s.CanFail() || keepsLeft(n) || hasCrossJoin(n)) {
		for side, in := range n.Inputs {
			if !n.Op.(*plan.Join).Kind.Pads(side) && s.Cols().SubsetOf(in.Logical.Cols) {
				return side, true
			}
		}
	}
	return 0, false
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
