package normalize

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// keyMarks gives keys to an IN on several columns, where nothing tells a NULL result from false:
//
//	Filter p OR m (a MARK JOIN b, m := any(a.x = b.x AND a.y = b.y))
//	    =>   Filter p OR m (a MARK JOIN b on a.x = b.x AND a.y = b.y, m := exists)
func keyMarks(c *Context, root *plan.Node) *plan.Node {
	if !contains(root, testsRow) {
		return root
	}
	return c.withKeyedMarks(root, root.Logical.Cols)
}

// testsRow reports whether n is a mark join whose test has several terms, which may be computed for any row.
func testsRow(n *plan.Node) bool {
	j, ok := n.Op.(*plan.Join)
	return ok && j.Test != nil && j.Test.Func == plan.And && !j.Test.Volatile && !j.Test.CanFail()
}

// withKeyedMarks may put false for NULL in the columns of n other than exact.
func (c *Context) withKeyedMarks(n *plan.Node, exact props.ColSet) *plan.Node {
	if testsRow(n) {
		if j := c.open(n); !exact.Has(j.mark) {
			j.on, j.test = addConjuncts(j.on, j.test), nil
			n = j.node()
		}
	}
	exact = exact.Union(readsExactly(n, exact))
	return mapInputs(n, func(in *plan.Node) *plan.Node { return c.withKeyedMarks(in, exact) })
}

// readsExactly returns the columns in which n tells NULL from false, if that is done above it in those of exact.
func readsExactly(n *plan.Node, exact props.ColSet) (cols props.ColSet) {
	switch op := n.Op.(type) {
	case *plan.Filter:
		return exactIn(plan.AllOf(op.Conjuncts...), true)
	case *plan.Join:
		rest := *op
		rest.Filter = nil
		return rest.Uses().Union(exactIn(plan.AllOf(op.Filter...), true))
	case *plan.Project:
		for _, item := range op.Items {
			cols = cols.Union(exactIn(item.Expr, !exact.Has(item.Col)))
		}
		return cols
	case *plan.Aggregate:
		for _, call := range op.Calls {
			cols = cols.Union(call.Order.Cols()).Union(exactIn(call.Filter, true))
			for _, arg := range call.Args {
				cols = cols.Union(exactIn(arg, false))
			}
		}
		return cols.With(op.Keys...)
	case *plan.Expand:
		return props.Cols(each(op.Keys, func(k plan.Mapping) props.ColID { return k.In })...)
	case *plan.With, *plan.Ref, *plan.Apply:
	case plan.Reader:
		return op.Uses()
	}
	for _, in := range n.Inputs {
		cols = cols.Union(in.Logical.Cols)
	}
	return cols
}

// exactIn returns the columns in which s tells NULL from false. Of a condition it matters only where it is true.
func exactIn(s *plan.Scalar, condition bool) (cols props.ColSet) {
	if s == nil || s.Col != 0 && condition {
		return cols
	}
	if len(s.Args) == 0 {
		return s.Cols()
	}
	for i, arg := range s.Args {
		tested := false
		switch s.Func {
		case plan.And, plan.Or:
			tested = condition
		case plan.Case:
			tested = condition || i%2 == 0 && i < len(s.Args)-1
		case plan.NotDistinct:
			tested = s.Args[1-i].IsBool(true)
		case plan.Coalesce:
			tested = len(s.Args) == 2 && s.Args[1].IsBool(false)
		}
		cols = cols.Union(exactIn(arg, tested))
	}
	return cols
}
