package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// distinctInputs drops the repeats from both inputs of a many-to-many join whose DISTINCT
// calls compare the two, as those for retention do. Each input computes its own values first:
//
//	Aggregate count(DISTINCT CASE WHEN day(b.t) = day(a.t) + 7 THEN a.k END) (a ⋈ b on k)
//	    =>   Aggregate count(DISTINCT CASE WHEN b.d = a.d + 7 THEN a.k END) (DISTINCT k, d := day(t) (a) ⋈ the same of b)
func distinctInputs(c *Context, n *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || !readsSet(a) {
		return n
	}
	in, items := n.Inputs[0], []plan.Item(nil)
	if p, ok := in.Op.(*plan.Project); ok && keepsSets(p) {
		in, items = in.Inputs[0], itemsIn(p.Items, a.Uses())
	}
	if !manyToMany(in) || !slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return call.Distinct && readsBoth(call, in) }) {
		return n
	}
	j := c.open(in)
	l := lowering{Context: c, sides: [2]*plan.Node{j.left, j.right}}
	j.on = each(j.on, l.lowered)
	items = each(items, func(item plan.Item) plan.Item { return plan.Item{Col: item.Col, Expr: l.lowered(item.Expr)} })
	top, _ := mapScalars(a, l.lowered).(*plan.Aggregate)
	read := top.Uses().Union(plan.ColsOf(j.on)).Union((&plan.Project{Items: items}).Uses())
	if j.left, j.right = l.distinct(0, read), l.distinct(1, read); j.left == nil || j.right == nil {
		return n
	}
	return plan.NewNode(top, extend(j.node(), items...))
}

// manyToMany reports whether n is an inner or left join on keys that are unique in neither input.
func manyToMany(n *plan.Node) bool {
	j, ok := n.Op.(*plan.Join)
	return ok && (j.Kind == plan.Inner || j.Kind == plan.Left) && keepsSets(j) && len(j.Keys) > 0 &&
		!n.Inputs[0].Logical.Unique(props.Cols(j.KeyCols(0)...)) && !n.Inputs[1].Logical.Unique(props.Cols(j.KeyCols(1)...))
}

// readsBoth reports whether a call reads columns of both inputs of a join.
func readsBoth(call plan.AggCall, join *plan.Node) bool {
	return call.Uses().Intersects(join.Inputs[0].Logical.Cols) && call.Uses().Intersects(join.Inputs[1].Logical.Cols)
}

// lowering has the inputs of a join compute the functions of their columns.
type lowering struct {
	*Context
	sides [2]*plan.Node
}

// lowered returns s with columns of the inputs for those functions. Each is NULL for NULL, so it may be padded.
func (l *lowering) lowered(s *plan.Scalar) *plan.Scalar {
	if len(s.Args) == 0 || s.Func == plan.Try { // TRY also catches the overflows that CanFail leaves out.
		return s
	}
	col := s.Cols().First()
	side := slices.IndexFunc(l.sides[:], func(in *plan.Node) bool { return in.Logical.Cols.Has(col) })
	if side < 0 || s.Cols().Len() > 1 || !s.NullOn().Has(col) || s.CanFail() || !s.Closed() || !plan.Interchangeable(s.Type) ||
		!slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Col == col }) {
		return s.WithArgs(each(s.Args, l.lowered)...)
	}
	l.sides[side], col = l.column(l.sides[side], s)
	return l.Columns.Ref(col)
}

// distinct returns the different rows of those columns of one input that are read, or nil.
func (l *lowering) distinct(side int, read props.ColSet) *plan.Node {
	in := l.sides[side]
	keys := read.Intersect(in.Logical.Cols)
	if keys.Empty() || in.Logical.Unique(keys) || !l.interchangeable(keys) {
		return nil
	}
	return plan.NewNode(&plan.Aggregate{Keys: keys.List()}, in)
}

// interchangeable reports whether the equal values of each column are the same in every way.
func (c *Context) interchangeable(cols props.ColSet) bool {
	return !slices.ContainsFunc(cols.List(), func(col props.ColID) bool { return !plan.Interchangeable(c.Columns.Get(col).Type) })
}
