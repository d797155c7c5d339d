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
		partial, final, ok := a.Split(c.Columns)
		if !ok {
			return
		}
		states := c.Add(&plan.GroupLimit{Order: order, Count: first.Count, Func: "dense_rank"}, c.Add(partial, written(groups).Inputs[0]))
		top, merged := &plan.Limit{Count: l.Count, Offset: l.Offset, Order: order}, c.Add(final, states)
		if groups == in[0] {
			emitIfAsStrong(c, top, merged)
		} else {
			emitIfAsStrong(c, p, c.Add(top, merged))
		}
	})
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
