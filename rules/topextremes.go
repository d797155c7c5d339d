package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// LimitExtremes aggregates only the groups that lead on some worker, where a top-N
// wants those with the greatest max or the least min:
//
//	TopN n by m DESC (Aggregate by k, m := max(t) (x))
//	    =>   TopN n by m DESC (Aggregate by k, m := max(t) (GroupLimit n of distinct k by t DESC (x)))
//
// A group that is among the first of all is so where its extreme is. A later one may seem
// later still, so a projection waits until it is dropped. Other calls need all the
// rows of those groups, which a semi join picks from a second copy of x.
func limitExtremes() Rule {
	return On("LimitExtremes", func(c *Context, l *plan.Limit, in []*memo.Group) {
		p, groups := underProjection(in[0])
		a, ok := written(groups).Op.(*plan.Aggregate)
		first := l.PartialStep()
		if !ok || a.Step != plan.Whole || len(l.Order) == 0 || first == nil || first.Count == 0 ||
			c.Settings.Workers == 1 || groups.Logical().Rows < float64(first.Count)+leastDropped {
			return
		}
		rows, top := written(groups).Inputs[0], &plan.Limit{Count: l.Count, Offset: l.Offset, Order: orderBelow(c, l.Order, p)}
		if _, limited := written(rows).Op.(*plan.GroupLimit); limited || slices.ContainsFunc(top.Order, func(k props.SortKey) bool { return k.Col == 0 }) || c.witnessed(rows) {
			return
		}
		value := leadingValue(a, top.Order[0], rows.Logical())
		if value == nil || slices.ContainsFunc(a.Keys, func(key props.ColID) bool { return !sortsAsCompared(c.Columns.Get(key).Type) }) {
			return
		}
		var items []plan.Item
		order := props.Ordering{top.Order[0]}
		order[0].Col = computed(c, value, rows.Logical().Cols, &items)
		if ties := orderOfGroups(c, top.Order[1:], a.Keys); ties != nil {
			order = append(order, slices.DeleteFunc(ties, func(k props.SortKey) bool { return k.Col == order[0].Col })...)
		}
		leading := c.Add(&plan.GroupLimit{Order: order, Count: first.Count, Func: "rank", Distinct: a.Keys}, projected(c, rows, rows.Logical().Cols, items))
		if len(a.Calls) > 1 {
			if rows.Logical().Volatile || varies(rows) {
				return
			}
			leading = c.withKeysOf(rows, leading, a)
		}
		if groups == in[0] {
			emitIfAsStrong(c, top, c.Add(a, leading))
		} else {
			emitIfAsStrong(c, p, c.Add(top, c.Add(a, leading)))
		}
	})
}

// leadingValue returns the argument of the call that k sorts on, if a group then
// comes where the first of its rows would. Otherwise it is nil.
func leadingValue(a *plan.Aggregate, k props.SortKey, rows *props.Logical) *plan.Scalar {
	at := slices.IndexFunc(a.Calls, func(call plan.AggCall) bool { return call.Col == k.Col })
	if at < 0 {
		return nil
	}
	call := &a.Calls[at]
	if leads := call.Func == "max" && k.Descending || call.Func == "min" && !k.Descending; !leads || call.Declared != nil || len(call.Args) != 1 || call.Filter != nil {
		return nil
	}
	if value := call.Args[0]; !value.Volatile && sortsAsCompared(value.Type) && (!k.NullsFirst || value.NeverNull(rows.NotNull)) {
		return value
	}
	return nil
}
