package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// pushPredicates moves each condition as far down as it can go:
//
//	Filter a.x = b.x AND a.y > 1 (a × b)   =>   Filter a.y > 1 (a) ⋈ b on a.x = b.x
//
// A condition passes an aggregation or a window if it keeps or drops whole
// groups, and never passes a limit. On the way, joins become simpler where the
// conditions allow it, and what can have no rows is removed.
func pushPredicates(c *Context, root *plan.Node) *plan.Node {
	return pusher{Context: c, everywhere: true}.push(root, nil, props.ColSet{})
}

// pushInto filters a plan whose own conditions have been pushed already.
func (c *Context) pushInto(n *plan.Node, conditions []*plan.Scalar) *plan.Node {
	return pusher{Context: c}.filtered(n, conditions, props.ColSet{})
}

type pusher struct {
	*Context
	// everywhere also visits the nodes that no condition reaches.
	everywhere bool
}

// push returns the rows of n in which the conditions, none of them volatile,
// are true. It may also drop the rows with a NULL in a column of rejected. A
// condition that can fail must be on its way to becoming a key.
func (p pusher) push(n *plan.Node, conditions []*plan.Scalar, rejected props.ColSet) *plan.Node {
	if len(conditions) == 0 && !p.everywhere {
		return n
	}
	if slices.ContainsFunc(conditions, neverTrue) {
		return noRows(n.Logical.Cols)
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		volatile, movable := partition(conjuncts(each(op.Conjuncts, withoutCase)...), isVolatile)
		return filter(p.filtered(n.Inputs[0], append(movable, conditions...), rejected), volatile...)
	case *plan.Project:
		return p.project(op, n, conditions, rejected)
	case *plan.Join:
		return p.join(n, conditions, rejected)
	case *plan.Apply:
		if op.Test != nil && slices.ContainsFunc(conditions, func(s *plan.Scalar) bool { return s.Col == op.Mark }) {
			n = testInside(*op, n)
		}
		below, above := partition(conditions, within(n.Inputs[0].Logical.Cols))
		return filter(over(n, p.push(n.Inputs[0], below, rejected), n.Inputs[1]), above...)
	case plan.RowWise:
		return p.rows(n, conditions, rejected)
	case plan.GroupWise:
		if keys := op.GroupKeys(); !keys.Empty() || is[*plan.Window](n) {
			return p.groups(n, keys, conditions, rejected)
		}
	case *plan.Expand:
		if op.Present == 0 {
			return p.expand(op, n, conditions)
		}
	case *plan.Limit:
		in := p.push(n.Inputs[0], nil, props.ColSet{})
		if op.Count == 0 || isEmpty(in) {
			return noRows(n.Logical.Cols)
		}
		return filter(over(n, in), conditions...)
	case *plan.UnionAll:
		return p.union(op, n, conditions, rejected)
	case *plan.Ref:
		return p.ref(op, n, conditions)
	}
	return filter(mapInputs(n, func(in *plan.Node) *plan.Node { return p.push(in, nil, props.ColSet{}) }), conditions...)
}

// within returns a test of whether an expression reads cols alone.
func within(cols props.ColSet) func(*plan.Scalar) bool {
	return func(s *plan.Scalar) bool { return s.Cols().SubsetOf(cols) }
}

func (p pusher) project(op *plan.Project, n *plan.Node, conditions []*plan.Scalar, rejected props.ColSet) *plan.Node {
	var below, above []*plan.Scalar
	for _, s := range conditions {
		if inlined, ok := inline(s, op.Items); ok && p.affordsInlined(s, inlined) {
			below = addConjuncts(below, withoutCase(inlined))
		} else {
			above = append(above, s)
		}
	}
	for _, item := range op.Items {
		if rejected.Has(item.Col) {
			rejected = rejected.Union(item.Expr.NullOn())
		}
	}
	switch in := p.filtered(n.Inputs[0], below, rejected); {
	case isEmpty(in):
		return noRows(n.Logical.Cols)
	case len(op.Items) == 0:
		return in
	case in != n.Inputs[0] || is[*plan.Project](in):
		n = project(in, op.Pass, op.Items)
	}
	return filter(n, above...)
}

// rows pushes through an operator that treats each row apart.
func (p pusher) rows(n *plan.Node, conditions []*plan.Scalar, rejected props.ColSet) *plan.Node {
	cols := n.Inputs[0].Logical.Cols
	below, above := partition(conditions, within(cols))
	in := p.push(n.Inputs[0], below, rejected.Union(rejectedBy(above)).Intersect(cols))
	if isEmpty(in) {
		return noRows(n.Logical.Cols)
	}
	return filter(over(n, in), above...)
}

// groups pushes through an operator that treats the rows of each value of keys
// apart. A condition that tells 0.0 from -0.0 would split a group.
func (p pusher) groups(n *plan.Node, keys props.ColSet, conditions []*plan.Scalar, rejected props.ColSet) *plan.Node {
	below, above := partition(conditions, func(s *plan.Scalar) bool { return s.Cols().SubsetOf(keys) && s.RespectsEquality() })
	above = slices.DeleteFunc(above, func(s *plan.Scalar) bool {
		counts, exact := p.rowsThatCount(n.Op, s)
		below = addConjuncts(below, counts)
		return exact
	})
	for _, s := range above {
		if s = implied(s, keys); s.RespectsEquality() {
			below = addConjuncts(below, s)
		}
	}
	in := p.push(n.Inputs[0], below, rejected.Union(rejectedBy(above)).Intersect(keys))
	if is[*plan.Window](n) && !keys.Empty() {
		in, above = p.wholePartitions(in, keys, above)
	}
	if isEmpty(in) {
		return noRows(n.Logical.Cols)
	}
	return filter(over(n, in), above...)
}

// wholePartitions pushes into the input of a window the conditions on columns that its partition determines,
// as the key of a table does the other columns. It returns the rest.
func (p pusher) wholePartitions(in *plan.Node, keys props.ColSet, conditions []*plan.Scalar) (*plan.Node, []*plan.Scalar) {
	var facts []dependency
	below, above := partition(conditions, func(s *plan.Scalar) bool {
		if !s.Cols().SubsetOf(in.Logical.Cols) || !s.RespectsEquality() {
			return false
		} else if facts == nil {
			facts = p.dependencies([]dependency{}, in, false)
		}
		return !slices.ContainsFunc(s.Cols().List(), func(col props.ColID) bool { return !determines(facts, keys, col) })
	})
	p.everywhere = false
	return p.push(in, below, props.ColSet{}), above
}

// expand pushes the conditions on keys that are in every grouping set.
func (p pusher) expand(op *plan.Expand, n *plan.Node, conditions []*plan.Scalar) *plan.Node {
	common, down := n.Logical.Cols, renaming{}
	for _, set := range op.Sets {
		common = common.Intersect(set)
	}
	for _, k := range op.Keys {
		down[k.Out] = k.In
	}
	below, above := partition(conditions, within(common))
	return filter(over(n, p.push(n.Inputs[0], each(below, down.scalar), props.ColSet{})), above...)
}

func (p pusher) union(op *plan.UnionAll, n *plan.Node, conditions []*plan.Scalar, rejected props.ColSet) *plan.Node {
	// The branches of a column of unknown type may differ in type, and so in how they compare.
	known := props.Cols(slices.DeleteFunc(slices.Clone(op.Cols), func(col props.ColID) bool { return p.Columns.Get(col).Type.Kind == catalog.Unknown })...)
	below, above := partition(conditions, func(s *plan.Scalar) bool { return s.Cols().SubsetOf(known) && p.affordsBranches(s, len(n.Inputs)) })
	rejectedHere := rejected.Intersect(n.Logical.Cols).List()
	kept := &plan.UnionAll{Cols: op.Cols}
	var inputs []*plan.Node
	for i, in := range n.Inputs {
		in = p.push(in, inBranch(op, i, below), props.Cols(op.Down(i, rejectedHere)...))
		if !isEmpty(in) || known != n.Logical.Cols {
			inputs, kept.From = append(inputs, in), append(kept.From, op.From[i])
		}
	}
	switch len(inputs) {
	case len(n.Inputs):
		return filter(over(n, inputs...), above...)
	case 0:
		return noRows(n.Logical.Cols)
	case 1:
		items := make([]plan.Item, len(op.Cols))
		for i, col := range op.Cols {
			items[i] = plan.Item{Col: col, Expr: p.Columns.Ref(kept.From[0][i])}
		}
		return project(inputs[0], props.ColSet{}, items)
	}
	return plan.NewNode(kept, inputs...)
}

// affordsBranches reports whether a condition may be copied into so many branches of a union.
// Each copy of a long one is estimated and printed apart.
func (c *Context) affordsBranches(s *plan.Scalar, branches int) bool {
	const short, few, most = 100, 4, 200_000
	terms := size(s)
	if branches <= few || terms <= short {
		return true
	}
	if c.copied+branches*terms > most {
		return false
	}
	c.copied += branches * terms
	return true
}

// inBranch returns conditions on a union's columns as ones on those of input i.
func inBranch(u *plan.UnionAll, i int, conditions []*plan.Scalar) []*plan.Scalar {
	down := func(col props.ColID) props.ColID { return u.From[i][slices.Index(u.Cols, col)] }
	return each(conditions, func(s *plan.Scalar) *plan.Scalar { return s.Rename(down) })
}

// ref filters both the read of a shared subplan and the copy that may replace it.
func (p pusher) ref(op *plan.Ref, n *plan.Node, conditions []*plan.Scalar) *plan.Node {
	in := p.push(n.Inputs[0], conditions, props.ColSet{})
	if isEmpty(in) {
		return noRows(n.Logical.Cols)
	}
	filtered := *op
	filtered.Filter = distinct(slices.Concat(op.Filter, conditions))
	return plan.NewNode(&filtered, in)
}
