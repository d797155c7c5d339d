package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// guardCalls keeps an argument that can fail from the rows that its call's FILTER
// leaves out, since engines compute the arguments first:
//
//	sum(CAST(s AS integer)) FILTER (p)   =>   sum(CASE WHEN p THEN CAST(s AS integer) END) FILTER (p)
func guardCalls(c *Context, n *plan.Node) *plan.Node {
	in := n
	guard := func(args *[]*plan.Scalar, filter **plan.Scalar) {
		if (*filter).Volatile {
			var col props.ColID
			in, col = c.column(in, *filter)
			*filter = c.Columns.Ref(col)
		}
		*args = guardedArgs(*args, *filter)
	}
	exposed := func(args []*plan.Scalar, filter *plan.Scalar) bool {
		return filter != nil && !slices.Equal(guardedArgs(args, filter), args)
	}
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		if slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool { return exposed(call.Args, call.Filter) }) {
			a := *op
			a.Calls, in = slices.Clone(a.Calls), n.Inputs[0]
			for i := range a.Calls {
				if call := &a.Calls[i]; exposed(call.Args, call.Filter) {
					guard(&call.Args, &call.Filter)
				}
			}
			return plan.NewNode(&a, in)
		}
	case *plan.Window:
		if slices.ContainsFunc(op.Calls, func(call plan.WindowCall) bool { return exposed(call.Args, call.Filter) }) {
			w := *op
			w.Calls, in = slices.Clone(w.Calls), n.Inputs[0]
			for i := range w.Calls {
				if call := &w.Calls[i]; exposed(call.Args, call.Filter) {
					guard(&call.Args, &call.Filter)
				}
			}
			return plan.NewNode(&w, in)
		}
	}
	return n
}

// guardedArgs guards a call's arguments. A constant that was not folded may fail
// in every row, but after the first argument it is a parameter.
func guardedArgs(args []*plan.Scalar, filter *plan.Scalar) []*plan.Scalar {
	out := each(args, func(arg *plan.Scalar) *plan.Scalar { return guarded(arg, filter) })
	if len(args) > 0 && args[0].Constant() && !args[0].IsLiteral() && args[0].Func != plan.Case {
		out[0] = plan.Call(plan.Case, args[0].Type, filter, args[0], plan.Null(args[0].Type))
	}
	return out
}

// guarded returns s where guard, which may be nil, is true. In other rows it
// returns a value that means nothing, and does not fail.
func guarded(s, guard *plan.Scalar) *plan.Scalar {
	if guard == nil || !s.CanFail() || s.Func == plan.Case && len(s.Args) == 3 && s.Args[0].Equal(guard) && s.Args[2].Null {
		return s
	}
	return plan.Call(plan.Case, s.Type, guard, s, plan.Null(s.Type))
}

// guardSubqueries tells a subquery that can fail in which rows its result is read:
//
//	Project CASE WHEN p THEN x END (Apply(a, x := q))   =>   Project CASE WHEN p THEN x END (Apply when p (a, x := q))
//
// COALESCE, AND, OR and an aggregate's FILTER guard as CASE does.
func guardSubqueries(_ *Context, root *plan.Node) *plan.Node {
	var d demand
	for n := range root.All() {
		if a, ok := n.Op.(*plan.Apply); ok && a.Guard == nil && subqueryCanFail(a, n.Inputs[1]) {
			d.results = d.results.Union(result(a, n))
		}
	}
	if d.results.Empty() {
		return root
	}
	d.paths = map[props.ColID][]path{}
	for n := range root.All() {
		d.operator(n)
	}
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		a, ok := n.Op.(*plan.Apply)
		if !ok || !result(a, n).Intersects(d.results) {
			return n
		}
		guard := d.guard(result(a, n), n.Inputs[0].Logical.Cols)
		if guard == nil {
			return n
		}
		return plan.NewNode(&plan.Apply{Kind: a.Kind, Mark: a.Mark, Test: guardedTest(a.Test, guard), Guard: guard}, n.Inputs...)
	})
}

// result returns the columns that hold the value of a subquery in an expression.
func result(a *plan.Apply, n *plan.Node) props.ColSet {
	switch a.Kind {
	case plan.Mark:
		return props.Cols(a.Mark)
	case plan.Single:
		return n.Inputs[1].Logical.Cols
	}
	return props.ColSet{}
}

func subqueryCanFail(a *plan.Apply, subquery *plan.Node) bool {
	return a.Kind == plan.Single && !subquery.Logical.AtMostOneRow() || a.Test.CanFail() || evaluates(subquery, fails)
}

// guardedTest guards the test of IN or ANY, so that an equality stays one.
func guardedTest(test, guard *plan.Scalar) *plan.Scalar {
	if !test.CanFail() {
		return test
	}
	if _, opposite := comparison(test.Func); opposite != "" || test.Func == plan.And {
		return test.WithArgs(each(test.Args, func(arg *plan.Scalar) *plan.Scalar { return guardedTest(arg, guard) })...)
	}
	return guarded(test, guard)
}

// path holds conditions that are all true where some part of an expression is reached.
type path []*plan.Scalar

// maxPath bounds a path, so that a long CASE takes linear time.
const maxPath = 64

func (p path) and(s *plan.Scalar) path {
	return append(slices.Clip(p[max(0, len(p)+1-maxPath):]), s)
}

// demand collects where the results of subqueries are read.
type demand struct {
	results props.ColSet
	paths   map[props.ColID][]path
}

func (d *demand) operator(n *plan.Node) {
	if _, ok := n.Op.(plan.Reader); !ok || is[*plan.With](n) {
		for _, in := range n.Inputs {
			d.read(in.Logical.Cols, nil)
		}
	}
	if !uses(n).Intersects(d.results) {
		return
	}
	op := n.Op
	if e, ok := op.(*plan.Expand); ok {
		op = &plan.Expand{Keys: e.Keys}
	} else if a, ok := op.(*plan.Aggregate); ok {
		for _, call := range a.Calls {
			d.read(call.Order.Cols(), nil)
			d.scalar(call.Filter, nil)
			for _, arg := range call.Args {
				d.scalar(arg, conjuncts(call.Filter))
			}
		}
		op = &plan.Aggregate{Keys: a.Keys}
	}
	bare := mapScalars(op, func(s *plan.Scalar) *plan.Scalar {
		d.scalar(s, nil)
		return plan.Null(s.Type)
	})
	// To pass a column on is not to read it.
	if r, ok := bare.(plan.Reader); ok && !is[*plan.Project](n) {
		d.read(r.Uses(), nil)
	}
}

func (d *demand) read(cols props.ColSet, at path) {
	for col := range cols.Intersect(d.results).All() {
		d.paths[col] = append(d.paths[col], at)
	}
}

func (d *demand) scalar(s *plan.Scalar, at path) {
	if !s.Cols().Intersects(d.results) {
		return
	}
	if s.Col != 0 {
		d.read(s.Cols(), at)
	}
	isNot := func(s *plan.Scalar, value bool) *plan.Scalar {
		return plan.Test(plan.Not, plan.Test(plan.NotDistinct, s, plan.Bool(value)))
	}
	for i, arg := range s.Args {
		if s.Func == plan.Case && i%2 == 1 {
			d.scalar(arg, at.and(s.Args[i-1]))
			at = at.and(isNot(s.Args[i-1], true))
			continue
		}
		switch d.scalar(arg, at); s.Func {
		case plan.Coalesce:
			at = at.and(plan.Test(plan.IsNull, arg))
		case plan.And, plan.Or:
			at = at.and(isNot(arg, s.Func == plan.Or))
		}
	}
}

// guard returns a condition on the columns known that cannot fail, and is true
// wherever one of cols is read: false if none ever is. It returns nil if that may be everywhere.
func (d *demand) guard(cols, known props.ColSet) *plan.Scalar {
	var ways []*plan.Scalar
	for col := range cols.All() {
		for _, p := range d.paths[col] {
			terms := those(p, func(s *plan.Scalar) bool { return !s.Volatile && s.Cols().SubsetOf(known) })
			if len(terms) == 0 {
				return nil
			}
			ways = append(ways, plan.AllOf(each(terms, plan.Lenient)...))
		}
	}
	return plan.AnyOf(ways...)
}

// fails reports whether n's own operator can fail.
func fails(n *plan.Node) bool {
	a, ok := n.Op.(*plan.Apply)
	return ok && a.Kind == plan.Single || holdsScalar(n, canFail)
}

// draws reports whether n's own operator calls a function such as random.
func draws(n *plan.Node) bool { return n.Logical.Volatile && holdsScalar(n, isRandom) }

// isRandom reports whether s is volatile for another reason than a call of error.
func isRandom(s *plan.Scalar) bool {
	return s.Volatile && s.Func != "error" && (!plan.AnyVolatile(s.Args...) || slices.ContainsFunc(s.Args, isRandom))
}

// holdsScalar reports whether an expression of n's own operator passes a test.
func holdsScalar(n *plan.Node, test func(*plan.Scalar) bool) (found bool) {
	mapScalars(n.Op, func(s *plan.Scalar) *plan.Scalar {
		found = found || test(s)
		return s
	})
	return found
}

// evaluates is contains for the operators that a subquery runs for each outer
// row, which those of a shared subplan are not.
func evaluates(n *plan.Node, test func(*plan.Node) bool) bool {
	switch n.Op.(type) {
	case *plan.Filter, *plan.Project, *plan.Join, *plan.Apply, *plan.Aggregate, *plan.Window, *plan.Expand, *plan.Limit, *plan.UnionAll, *plan.Values, plan.RowWise:
		return test(n) || slices.ContainsFunc(n.Inputs, func(in *plan.Node) bool { return evaluates(in, test) })
	}
	return false
}
