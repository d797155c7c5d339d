package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// searchArrays looks for a value in an array within its row, where a subquery would
// join each row with the elements of all the arrays:
//
//	x = ANY (SELECT * FROM UNNEST(a))   =>   list_contains(a, x), but NULL where a NULL may be x
func searchArrays(c *Context, n *plan.Node) *plan.Node {
	if is[*plan.Filter](n) || is[*plan.Join](n) {
		return withSearches(n)
	}
	a, ok := n.Op.(*plan.Apply)
	if !ok || a.Kind != plan.Mark || a.Test == nil {
		return n
	}
	outer := n.Inputs[0].Logical.Cols
	rows, test := c.puller(outer, n.Inputs[1], a.Guard).tested(n.Inputs[1], a.Test)
	u, ok := rows.Op.(*plan.Unnest)
	if !ok || len(u.Arrays) != 1 || u.Left || !is[*plan.Values](rows.Inputs[0]) || !oneRow(rows.Inputs[0]) || test.Func != plan.Eq {
		return n
	}
	array := u.Arrays[0]
	element, x, ok := sides(test, rows.Logical.Cols, outer)
	if !ok || !sameNumber(element, array.Col) || !plan.Interchangeable(x.Type) || x.CanFail() || array.Expr.CanFail() ||
		!array.Expr.Cols().Intersects(outer) || array.Expr.Cols().Intersects(rows.Logical.Cols) {
		return n
	}
	count := func(f plan.Func) *plan.Scalar { return plan.Call(f, catalog.BigInt.Type(), array.Expr) }
	unknown := plan.AllOf(plan.Test(plan.Gt, count("len"), plan.Int(0)), plan.AnyOf(plan.Test(plan.IsNull, x), plan.Test(plan.Lt, count("list_count"), count("len"))))
	found := plan.Call(plan.Case, test.Type, plan.Test("list_contains", array.Expr, x), plan.Bool(true), unknown, plan.Null(test.Type), plan.Bool(false))
	return extend(n.Inputs[0], plan.Item{Col: a.Mark, Expr: found})
}

// withSearches spells the tests of an array for one value as JoinElements reads them:
//
//	a @> [x]   =>   list_contains(a, x),   if x is never NULL, which every array would be taken to hold
func withSearches(n *plan.Node) *plan.Node {
	search := func(s *plan.Scalar) *plan.Scalar {
		if s.Func != "list_has_all" || s.Args[1].Func != "list_value" || len(s.Args[1].Args) != 1 {
			return s
		}
		x := s.Args[1].Args[0]
		found := plan.Test("list_contains", s.Args[0], x)
		if _, _, ok := near.Among(found); !ok || !slices.ContainsFunc(n.Inputs, func(in *plan.Node) bool { return x.NeverNull(in.Logical.NotNull) }) {
			return s
		}
		return found
	}
	if !holdsScalar(n, func(s *plan.Scalar) bool {
		return slices.ContainsFunc(plan.Conjuncts(s), func(s *plan.Scalar) bool { return search(s) != s })
	}) {
		return n
	}
	return plan.NewNode(mapScalars(n.Op, func(s *plan.Scalar) *plan.Scalar { return plan.AllOf(each(plan.Conjuncts(s), search)...) }), n.Inputs...)
}

// sameNumber reports whether s is a column, or that column as a wider whole number.
func sameNumber(s *plan.Scalar, col props.ColID) bool {
	return s.Col == col || s.Func == plan.Cast && s.Args[0].Col == col && s.Type.Integral() && widens(s.Args[0].Type, s.Type)
}
