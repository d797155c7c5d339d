package normalize

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// countsAsExists stops counting the rows of a subquery whose count is only told from zero:
//
//	(SELECT count(x) FROM b WHERE p) > 0   =>   EXISTS (SELECT 1 FROM b WHERE p AND x IS NOT NULL)
//
// It can cost more, where the count would be taken once for many outer rows, or beside another.
func countsAsExists(c *Context, root *plan.Node) *plan.Node {
	mark := func(count props.ColID) props.ColID {
		return c.Columns.Keyed("exists", fmt.Sprint("for the count ", count), catalog.Boolean.Type())
	}
	s := substitution{with: func(test *plan.Scalar) *plan.Scalar {
		if some, ok := tellsFromZero(test); !ok {
			return nil
		} else if found := c.Columns.Ref(mark(test.Args[0].Col)); some {
			return found
		} else {
			return not(found)
		}
	}}
	for n := range root.All() {
		if a, ok := n.Op.(*plan.Apply); ok && a.Kind == plan.Single && countOf(n.Inputs[1]) != nil {
			s.cols = s.cols.Union(result(a, n))
		}
	}
	if s.cols.Empty() {
		return root
	}
	s.narrow(root)
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		a, ok := n.Op.(*plan.Apply)
		if !ok || a.Kind != plan.Single || !result(a, n).Intersects(s.cols) {
			return s.node(n)
		}
		count := countOf(n.Inputs[1])
		call := count.Op.(*plan.Aggregate).Calls[0]
		rows := filter(count.Inputs[0], slices.Concat(plan.Conjuncts(call.Filter), each(each(call.Args, notNull), fold))...)
		return plan.NewNode(&plan.Apply{Kind: plan.Mark, Mark: mark(result(a, n).First()), Guard: a.Guard}, n.Inputs[0], rows)
	})
}

// countOf returns the aggregate of a subquery that returns just a count of its rows, or nil.
func countOf(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project:
		if n.Logical.Cols.Len() == 1 && (len(op.Items) == 0 || n.Inputs[0].Logical.Cols.Has(op.Items[0].Expr.Col)) {
			return countOf(n.Inputs[0])
		}
	case *plan.Aggregate:
		if len(op.Keys) > 0 || len(op.Calls) != 1 {
			return nil
		}
		if call := op.Calls[0]; call.Func == "count" && !isUnsafe(call) {
			return n
		}
	}
	return nil
}

// tellsFromZero reports whether a comparison of a count with a literal asks only if there are
// some rows, or only if there are none.
func tellsFromZero(test *plan.Scalar) (some, ok bool) {
	if len(test.Args) != 2 || !test.Args[1].IsLiteral() || !test.Args[1].Type.Integral() {
		return false, false
	}
	switch f, bound := test.Func, test.Args[1].Value; bound {
	case "0":
		some = f == plan.Gt || f == plan.Ne
		return some, some || f == plan.Eq || f == plan.Le
	case "1":
		return f == plan.Ge, f == plan.Ge || f == plan.Lt
	}
	return false, false
}
