package rules

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
)

// LimitGroups lets each worker send only its first groups, where a limit sorts on
// keys of an aggregate, or on nothing:
//
//	TopN n by a (Aggregate by a, b (x))
//	    =>   TopN n by a, b (Aggregate final (GroupLimit dense_rank <= n by a, b (Aggregate partial (x))))
//
// A group that is among the first of all is so on each worker, and keeps all its
// states. A later one may lose some, so both limits have one order, and a projection
// waits until that group is dropped. With every key in the order, no ties are sent.
// Calls that have no partial step get the rows of the first groups.
func limitGroups() Rule {
	return On("LimitGroups", func(c *Context, l *plan.Limit, in []*memo.Group) {
		p, groups := underProjection(in[0])
		a, ok := written(groups).Op.(*plan.Aggregate)
		first := l.PartialStep()
		if !ok || a.Step != plan.Whole || first == nil || first.Count == 0 || c.Settings.PartialAggregation == settings.SplitNever ||
			c.Settings.Workers == 1 || groups.Logical().Rows < float64(first.Count)+leastDropped {
			return
		}
		order := orderOfGroups(c, orderBelow(c, l.Order, p), a.Keys)
		if order == nil {
			return
		}
		limit, top := &plan.GroupLimit{Order: order, Count: first.Count, Func: "dense_rank"}, &plan.Limit{Count: l.Count, Offset: l.Offset, Order: order}
		switch merged := inFirstGroups(c, limit, groups); {
		case merged == nil:
		case groups == in[0]:
			emitIfAsStrong(c, top, merged)
		default:
			emitIfAsStrong(c, p, c.Add(top, merged))
		}
	})
}

// inFirstGroups returns g, which is [withinGroups], with a limit on its groups before their rows first have
// to meet: between the steps of the lowest aggregate, or below it if it has none. It returns nil if there is one already.
func inFirstGroups(c *Context, limit *plan.GroupLimit, g *memo.Group) *memo.Group {
	op, in := written(g).Op, written(g).Inputs[0]
	a, aggregates := op.(*plan.Aggregate)
	// The results of a later group are wrong, so nothing that can fail may read them.
	if withinGroups(in, limit.Uses()) && (!aggregates || !slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return call.CanFail() })) {
		if in = inFirstGroups(c, limit, in); in == nil {
			return nil
		}
		return c.Add(op, in)
	}
	if _, limited := written(in).Op.(*plan.GroupLimit); limited {
		return nil
	}
	if aggregates {
		if partial, final, ok := a.Split(c.Columns); ok {
			return c.Add(final, c.Add(limit, c.Add(partial, in)))
		}
	}
	return c.Add(op, c.Add(limit, in))
}

// withinGroups reports whether g was made for an operator that brings together rows which agree on
// keys, and gives some rows for any. A projection may lie above it, unless that can fail.
func withinGroups(g *memo.Group, keys props.ColSet) bool {
	e := written(g)
	switch op := e.Op.(type) {
	case *plan.Aggregate:
		return op.Step == plan.Whole && keys.SubsetOf(op.GroupKeys())
	case *plan.MarkDistinct:
		return keys.SubsetOf(op.Uses())
	case *plan.Project:
		return keys.SubsetOf(op.Pass) && !mayFail(op) && withinGroups(e.Inputs[0], keys)
	}
	return false
}

// orderBelow returns an order on the output of p as one on its input. A key that p computes has column zero.
func orderBelow(c *Context, above props.Ordering, p *plan.Project) props.Ordering {
	order := slices.Clone(above)
	for i, k := range order {
		order[i].Col = p.Inline(c.Columns.Ref(k.Col)).Col
	}
	return order
}

// orderOfGroups returns an order on all the keys that refines another,
// or nil if that sorts on anything else.
func orderOfGroups(c *Context, above props.Ordering, keys []props.ColID) (order props.Ordering) {
	for _, k := range above {
		if !slices.Contains(keys, k.Col) {
			return nil
		}
		if !order.Cols().Has(k.Col) {
			order = append(order, k)
		}
	}
	if slices.ContainsFunc(keys, func(key props.ColID) bool { return !sortsAsCompared(c.Columns.Get(key).Type) }) {
		return nil
	}
	return append(order, props.Ascending(props.Cols(keys...).Minus(order.Cols()).List()...)...)
}

// sortsAsCompared reports whether a sort is sure to agree with the comparisons, groups
// and extremes of a type.
func sortsAsCompared(t catalog.Type) bool {
	return !t.Nested() && !t.Holds(catalog.Interval, catalog.Unknown)
}
