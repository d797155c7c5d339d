package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// reduceGroupingKeys stops grouping on columns that the other keys determine:
//
//	Aggregate by id, name (x)   =>   Aggregate by id, name := any_value(name) (x)
//
// One key always stays, or an empty input would give a row. So does a column on
// which the rows may be partitioned, since it can save an exchange.
func reduceGroupingKeys(c *Context, root *plan.Node) *plan.Node {
	var keys []props.ColID
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *plan.Join:
			for _, k := range op.Keys {
				keys = append(keys, k.Left, k.Right)
			}
		case *plan.Window:
			keys = append(keys, op.Partition...)
		}
	}
	placed := props.Cols(keys...)
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		op, ok := n.Op.(*plan.Aggregate)
		if !ok || op.Step != plan.Whole || len(op.Keys) < 2 || n.Inputs[0].Logical.Replicable {
			return n
		}
		return c.withoutDependentKeys(op, n, placed)
	})
}

func (c *Context) withoutDependentKeys(op *plan.Aggregate, n *plan.Node, placed props.ColSet) *plan.Node {
	in := n.Inputs[0]
	for _, layout := range in.Logical.Layouts {
		placed = placed.With(layout.Keys...)
	}
	facts := c.dependencies(nil, in, false)
	keys := props.Cols(op.Keys...)
	reduced := &plan.Aggregate{Calls: slices.Clip(op.Calls)}
	var restored []plan.Item
	for _, key := range slices.Backward(op.Keys) {
		others := keys.Without(key)
		if placed.Has(key) || others.Empty() || !determines(facts, others.Union(in.Logical.Constant), key) {
			continue
		}
		call := c.anyValue(key)
		keys, reduced.Calls = others, append(reduced.Calls, call)
		restored = append(restored, plan.Item{Col: key, Expr: c.Columns.Ref(call.Col)})
	}
	if len(restored) == 0 {
		return n
	}
	reduced.Keys = slices.DeleteFunc(slices.Clone(op.Keys), func(key props.ColID) bool { return !keys.Has(key) })
	return extend(plan.NewNode(reduced, in), restored...)
}

// filterByDependents tests before an aggregate the extremes of columns that its keys determine:
//
//	Filter max(name) = 'x' (Aggregate by id (a ⋈ b))   =>   Aggregate by id (a ⋈ Filter name = 'x' (b))
func filterByDependents(c *Context, n *plan.Node) *plan.Node {
	having, ok := n.Op.(*plan.Filter)
	if !ok {
		return n
	}
	a, ok := n.Inputs[0].Op.(*plan.Aggregate)
	if !ok || a.Step != plan.Whole || len(a.Keys) == 0 {
		return n
	}
	in, read := n.Inputs[0].Inputs[0], having.Uses()
	picks := those(a.Calls, func(call plan.AggCall) bool {
		return read.Has(call.Col) && call.Function().Selects && call.Filter == nil && len(call.Args) == 1 && call.Args[0].Col != 0 && call.Args[0].Type == call.Type
	})
	if len(picks) == 0 {
		return n
	}
	facts, values := c.dependencies(nil, in, false), []plan.Item{}
	for _, call := range picks {
		if determines(facts, a.GroupKeys().Union(in.Logical.Constant), call.Args[0].Col) {
			values = append(values, plan.Item{Col: call.Col, Expr: call.Args[0]})
		}
	}
	var below, above []*plan.Scalar
	for _, s := range having.Conjuncts {
		early, ok := inline(s, values)
		if ok && early != s && !s.Volatile && !s.CanFail() && s.RespectsEquality() && early.Cols().SubsetOf(in.Logical.Cols) {
			below = append(below, early)
		} else {
			above = append(above, s)
		}
	}
	if len(below) == 0 {
		return n
	}
	return filter(over(n.Inputs[0], c.pushInto(in, below)), above...)
}

// dependency says that rows which agree on from agree on to.
type dependency struct{ from, to props.ColSet }

func determines(facts []dependency, cols props.ColSet, col props.ColID) bool {
	for before := (props.ColSet{}); cols != before && !cols.Has(col); {
		before = cols
		for i := range facts {
			if facts[i].from.SubsetOf(cols) {
				cols = cols.Union(facts[i].to)
			}
		}
	}
	return cols.Has(col)
}

// dependencies appends those that hold among the columns of n and of the
// relations that it joins. If padded is set, they also hold with a row of NULLs.
func (c *Context) dependencies(facts []dependency, n *plan.Node, padded bool) []dependency {
	for _, key := range n.Logical.Keys {
		if !padded || key.Intersects(n.Logical.NotNull) {
			facts = append(facts, dependency{key, n.Logical.Cols})
		}
	}
	switch op := n.Op.(type) {
	case *plan.Filter, *plan.Window, *plan.Limit:
		return c.dependencies(facts, n.Inputs[0], padded)
	case *plan.Project:
		for _, item := range op.Items {
			if !padded && item.Expr.RespectsEquality() {
				facts = append(facts, dependency{item.Expr.Cols(), props.Cols(item.Col)})
			}
		}
		return c.dependencies(facts, n.Inputs[0], padded)
	case *plan.Join:
		for _, k := range op.Keys {
			if op.Kind == plan.Inner {
				left, right := props.Cols(k.Left), props.Cols(k.Right)
				facts = append(facts, dependency{left, right}, dependency{right, left})
			}
		}
		for side, in := range n.Inputs {
			if op.Kind.Outputs(side) {
				facts = c.dependencies(facts, in, padded || op.Kind.Pads(side))
			}
		}
	}
	return facts
}
