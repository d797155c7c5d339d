package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// inferPredicates copies what is known of a key's column in one input of a join
// to the other:
//
//	Filter a.x < 5 (a) ⋈ b on a.x = b.x   =>   Filter a.x < 5 (a) ⋈ Filter b.x < 5 (b)
//
// It would be wrong for an input whose rows count even without a match.
func inferPredicates(c *Context, n *plan.Node) *plan.Node {
	op, ok := n.Op.(*plan.Join)
	// In a chain each join's conditions pass all those below, which takes quadratic time.
	const mostPassed = 50_000
	if !ok || c.passed > mostPassed {
		return n
	}
	var inferred [2][]*plan.Scalar
	for _, k := range op.Keys {
		facts := [2][]*plan.Scalar{known(nil, n.Inputs[0], k.Left), known(nil, n.Inputs[1], k.Right)}
		for to := range 2 {
			if !dropsUnmatched(op.Kind, to) || len(facts[to]) >= maxCopies {
				continue
			}
			for _, s := range facts[1-to] {
				if s = about(s, k.Side(to)); len(inferred[to]) < maxCopies && !has(facts[to], s) && !has(inferred[to], s) && c.affords(s) {
					inferred[to] = append(inferred[to], s)
				}
			}
		}
	}
	left, right := c.pushInto(n.Inputs[0], inferred[0]), c.pushInto(n.Inputs[1], inferred[1])
	return over(n, left, right)
}

// known appends comparisons of col with literals that are true in every row of n.
func known(facts []*plan.Scalar, n *plan.Node, col props.ColID) []*plan.Scalar {
	switch op := n.Op.(type) {
	case *plan.Filter:
		for _, s := range op.Conjuncts {
			if comparesWithLiterals(s) && n.Logical.Equal.Same(col, s.Cols().First()) {
				facts = append(facts, about(s, col))
			}
		}
	case *plan.Project:
		at := slices.IndexFunc(op.Items, func(item plan.Item) bool { return item.Col == col })
		if at >= 0 && op.Items[at].Expr.Col != 0 {
			return append(facts, each(known(nil, n.Inputs[0], op.Items[at].Expr.Col), func(s *plan.Scalar) *plan.Scalar { return about(s, col) })...)
		}
	case *plan.Join:
		for side, in := range n.Inputs {
			if in.Logical.Cols.Has(col) && !op.Kind.Pads(side) {
				return known(facts, in, col)
			}
		}
		return facts
	case *plan.Aggregate, *plan.Window, *plan.Limit, *plan.MarkDistinct, *plan.Ref:
	default:
		return facts
	}
	if !n.Inputs[0].Logical.Cols.Has(col) {
		return facts
	}
	return known(facts, n.Inputs[0], col)
}
