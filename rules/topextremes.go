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
// The first row of each partition, picked by its row_number, is an extreme too.
func limitExtremes() Rule {
	return On("LimitExtremes", func(c *Context, l *plan.Limit, in []*memo.Group) {
		p, groups := underProjection(in[0])
		first := l.PartialStep()
		if len(l.Order) == 0 || first == nil || first.Count == 0 || c.Settings.Workers == 1 || groups.Logical().Rows < float64(first.Count)+leastDropped {
			return
		}
		top := &plan.Limit{Count: l.Count, Offset: l.Offset, Order: orderBelow(c, l.Order, p)}
		if slices.ContainsFunc(top.Order, func(k props.SortKey) bool { return k.Col == 0 }) {
			return
		}
		var leading *memo.Group
		switch op := written(groups).Op.(type) {
		case *plan.Aggregate:
			leading = leadingGroups(c, top, op, written(groups).Inputs[0])
		case *plan.Filter:
			leading, top.Order = leadingRows(c, top, op, written(groups).Inputs[0])
		}
		switch {
		case leading == nil:
		case groups == in[0]:
			emitIfAsStrong(c, top, leading)
		default:
			emitIfAsStrong(c, p, c.Add(top, leading))
		}
	})
}

// leadingGroups returns the groups of a among which top finds its own, or nil.
func leadingGroups(c *Context, top *plan.Limit, a *plan.Aggregate, rows *memo.Group) *memo.Group {
	value := leadingValue(a, top.Order[0], rows.Logical())
	if value == nil || a.Step != plan.Whole || !leads(c, rows, a.Keys) || len(a.Calls) > 1 && (rows.Logical().Volatile || variesIn(rows, a.GroupKeys())) {
		return nil
	}
	var items []plan.Item
	order := props.Ordering{top.Order[0]}
	order[0].Col = computed(c, value, rows.Logical().Cols, &items)
	order = append(order, slices.DeleteFunc(orderOfGroups(c, top.Order[1:], a.Keys), func(k props.SortKey) bool { return k.Col == order[0].Col })...)
	limit := &plan.GroupLimit{Order: order, Count: top.PartialStep().Count, Func: "rank", Distinct: a.Keys}
	leading := c.Add(limit, projected(c, rows, rows.Logical().Cols, items))
	if len(a.Calls) > 1 {
		leading = c.inGroupsOf(rows, leading, a)
	}
	return c.Add(a, leading)
}

// leadingRows is leadingGroups for a filter that keeps the first row of each partition of a window.
// It also returns the order that top must have: its own or the window's, whichever is longer.
func leadingRows(c *Context, top *plan.Limit, f *plan.Filter, numbered *memo.Group) (*memo.Group, props.Ordering) {
	w, ok := written(numbered).Op.(*plan.Window)
	if !ok || len(w.Calls) != 1 || w.Calls[0].Func != "row_number" || len(w.Order) == 0 || len(f.Conjuncts) != 1 {
		return nil, nil
	}
	test, rows, shared := f.Conjuncts[0], written(numbered).Inputs[0], min(len(w.Order), len(top.Order))
	if test.Func != plan.Eq && test.Func != plan.Le || test.Args[0].Col != w.Calls[0].Col || test.Args[1].Value != "1" ||
		!slices.Equal(w.Order[:shared], top.Order[:shared]) || !leads(c, rows, w.Partition) {
		return nil, nil
	}
	limit := &plan.GroupLimit{Order: w.Order, Count: top.PartialStep().Count, Func: "rank", Distinct: w.Partition}
	return c.Add(f, c.Add(w, c.Add(limit, rows))), slices.Concat(w.Order, top.Order[shared:])
}

// leads reports whether rows can be limited to those of the leading values of keys, and are not yet.
func leads(c *Context, rows *memo.Group, keys []props.ColID) bool {
	_, limited := written(rows).Op.(*plan.GroupLimit)
	return len(keys) > 0 && !limited && !witnessed(rows) &&
		!slices.ContainsFunc(keys, func(key props.ColID) bool { return !sortsAsCompared(c.Columns.Get(key).Type) })
}

// leadingValue returns the argument of the call that k sorts on, if a group then
// comes where the first of its rows would. Otherwise it is nil.
func leadingValue(a *plan.Aggregate, k props.SortKey, rows *props.Logical) *plan.Scalar {
	at := slices.IndexFunc(a.Calls, func(call plan.AggCall) bool { return call.Col == k.Col })
	if at < 0 {
		return nil
	}
	call := &a.Calls[at]
	if first := call.Func == "max" && k.Descending || call.Func == "min" && !k.Descending; !first || call.Declared != nil || len(call.Args) != 1 || call.Filter != nil {
		return nil
	}
	if value := call.Args[0]; !value.Volatile && sortsAsCompared(value.Type) && (!k.NullsFirst || value.NeverNull(rows.NotNull)) {
		return value
	}
	return nil
}
