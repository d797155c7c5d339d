package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

const (
	// Each worker gives a pilot at least leastMargin times the rows of the top-N, and
	// together they give enough to expect usualMargin times as many of it.
	leastMargin, usualMargin = 2, 8
	// leastMatched is the share of an input's rows that its joins must be expected to keep.
	// The fewer they keep, the likelier it is that the first rows are not among them.
	leastMatched = 0.25
	// mostPiloted is the largest share of them that a pilot may read.
	mostPiloted = 0.25
	// mostPilotKeys bounds the sort keys that are compared. Rows that tie on those are kept.
	mostPilotKeys = 3
)

// LimitByPilot bounds the input of joins that may drop rows, below a top-N that sorts on it.
// A pilot joins only each worker's first rows of that input. If it has an nth row,
// nothing that sorts after that one can be among the first n:
//
//	TopN n by a.x (a ⋈ b)   =>   TopN n by a.x ((a ▷ nth on a.x > nth.x) ⋈ b)
//	    where nth is TopN 1 offset n-1 by a.x (GroupLimit 2n by a.x (a) ⋈ b)
//
// If it has none, the anti join drops nothing. So the rule needs no promise that
// rows have a match. The joins' inputs are computed twice, and both copies must agree.
// Ties with the nth row stay, so it also serves a limit on ranks, with an nth row for
// each partition, and the least or greatest value of each group.
func limitByPilot() Rule {
	pattern := search.Pattern{Accepts: func(op memo.Operator) bool {
		switch op.(type) {
		case *plan.Limit, *plan.GroupLimit, *plan.Aggregate:
			return true
		}
		return false
	}}
	return Rule{Name: "LimitByPilot", Pattern: pattern, Apply: func(c *Context, match search.Binding) {
		first, keys := firstRows(c, match.Op)
		if p, ok := first.pilot(match.Inputs[0], keys); ok {
			emitIfAsStrong(c, match.Op, p.over(c, p.bounded(), 0))
		}
	}}
}

// firstRows returns the rows that op needs of its input: the first by some keys, with their ties.
// There are no keys if it needs others too.
func firstRows(c *Context, op plan.Operator) (earlyLimit, []*plan.Scalar) {
	ranked := func(partition []props.ColID, order props.Ordering, n int64) earlyLimit {
		order = slices.DeleteFunc(slices.Clone(order), func(k props.SortKey) bool { return slices.Contains(partition, k.Col) })
		return earlyLimit{Context: c, Limit: &plan.Limit{Count: n, Order: slices.Concat(props.Ascending(partition...), order)}, partition: len(partition)}
	}
	switch op := op.(type) {
	case *plan.Limit:
		if first := op.PartialStep(); first != nil {
			return earlyLimit{Context: c, Limit: first}, sortKeys(c, op.Order)
		}
	case *plan.GroupLimit:
		if op.Func != "dense_rank" && len(op.Also)+len(op.Distinct) == 0 {
			l := ranked(op.Partition, op.Order, op.Count)
			return l, sortKeys(c, l.Order)
		}
	case *plan.Aggregate:
		if op.Step != plan.Whole || op.Early || len(op.Calls) != 1 {
			break
		}
		by := props.SortKey{Col: op.Calls[0].Col, Descending: op.Calls[0].Func == "max"}
		if value := leadingValue(op, by, &props.Logical{}); value != nil {
			l := ranked(op.Keys, props.Ordering{by}, 1)
			return l, append(sortKeys(c, l.Order[:l.partition]), value)
		}
	}
	return earlyLimit{}, nil
}

// pilot is a trial of the steps of a path, in which each worker has so many rows of each partition.
type pilot struct {
	sourcePath
	limit earlyLimit
	each  int64
}

// pilot returns that of a limit on g, if the source has many more rows than it would read, and enough
// of them pass. A source that is an aggregate or a window would take an exchange to compute again.
func (l earlyLimit) pilot(g *memo.Group, keys []*plan.Scalar) (pilot, bool) {
	if len(keys) <= l.partition || l.Count == 0 || l.Count > math.MaxInt32 || l.Settings.Workers == 1 || g.Logical().Volatile {
		return pilot{}, false
	}
	p := pilot{sourcePath: sortedSource(g, keys[:min(len(keys), l.partition+mostPilotKeys)], l.partition), limit: l}
	if !slices.ContainsFunc(p.steps, pathStep.drops) || comesFrom(p.source, grouped) {
		return p, false
	}
	rows, workers := p.source.Logical().Rows, float64(l.Settings.Workers)
	matched := p.steps[p.pilotTop()].Group().Logical().Rows / rows
	_, below := underProjection(p.source)
	if _, piloted := written(below).Op.(*plan.GroupLimit); piloted || matched < leastMatched || rows < leastDropped {
		return p, false
	}
	each := math.Ceil(float64(l.Count) * max(leastMargin, usualMargin/workers/min(1, matched)))
	p.each = int64(each)
	keyed, cols := p.keyed()
	small := each*workers*keyed.Distinct(cols[:l.partition]) <= mostPiloted*rows
	return p, small && (l.partition > 0 || p.fills(keyed, cols[0])) && p.repeatable()
}

// keyed describes the source with a column for each key.
func (p pilot) keyed() (rows *props.Logical, cols []props.ColID) {
	var items []plan.Item
	rows = p.source.Logical()
	for _, key := range tried(p.keys) {
		cols = append(cols, computed(p.limit.Context, key, rows.Cols, &items))
	}
	if len(items) > 0 {
		rows = estimate(p.limit.Context, &plan.Project{Pass: rows.Cols, Items: items}, rows)
	}
	return rows, cols
}

// fills reports whether the pilot is expected to have an nth row. The first rows of the source
// may pass far less often than the others, as the latest orders have no parcel yet.
func (p pilot) fills(rows *props.Logical, key props.ColID) bool {
	c, by := p.limit.Context, p.limit.Order[0]
	by.Col = key
	rows = estimate(c, &plan.Limit{Count: p.each * int64(c.Settings.Workers), Order: props.Ordering{by}}, rows)
	for _, step := range slices.Backward(p.steps[p.pilotTop():]) {
		inputs := memo.Logicals(nil, step.Inputs)
		inputs[step.side] = rows
		rows = estimate(c, step.Op, inputs...)
	}
	return rows.Rows >= leastMargin*float64(p.limit.Count)
}

// nth returns the pilot's nth row of each partition, which has a new column for each key.
func (p pilot) nth() (*memo.Group, props.Ordering) {
	c, few, top := p.limit.Context, p.limit, p.pilotTop()
	few.Limit, few.ranks = &plan.Limit{Count: p.each, Order: few.Order}, "row_number"
	order, role := slices.Clone(few.Order[:len(p.keys)]), fmt.Sprint(" of row ", p.limit.Count, " by ", few.Order, p.keys)
	items := make([]plan.Item, len(order))
	for i, key := range p.steps[top].keys[:len(order)] {
		order[i].Col = c.Columns.Keyed("nth", fmt.Sprint("key ", i, role), key.Type)
		items[i] = plan.Item{Col: order[i].Col, Expr: key}
	}
	rows := projected(c, p.over(c, few.first(p.source, tried(p.keys)), top), props.ColSet{}, items)
	if few.partition == 0 {
		return c.Add(&plan.Limit{Count: 1, Offset: p.limit.Count - 1, Order: order}, rows), order
	}
	number := c.Columns.Ref(c.Columns.Keyed("rank", "number"+role, catalog.BigInt.Type()))
	w := &plan.Window{Partition: order[:few.partition].Cols().List(), Order: order[few.partition:]}
	w.Calls = []plan.WindowCall{{Col: number.Col, Func: "row_number", Type: number.Type}}
	picked := c.Add(&plan.Filter{Conjuncts: []*plan.Scalar{plan.Test(plan.Eq, number, plan.Int(p.limit.Count))}}, c.Add(w, rows))
	return projected(c, picked, order.Cols(), nil), order
}

// bounded returns the source without the rows that sort after the nth.
func (p pilot) bounded() *memo.Group {
	c, rows := p.limit.Context, p.source.Logical()
	nth, order := p.nth()
	j := plan.Join{Kind: plan.Anti, Reducer: true}
	var items []plan.Item
	var after *plan.Scalar
	for i, key := range slices.Backward(tried(p.keys)) {
		if i < p.limit.partition {
			j.Keys = append(j.Keys, plan.JoinKey{Left: computed(c, key, rows.Cols, &items), Right: order[i].Col, NullSafe: !key.NeverNull(rows.NotNull)})
			continue
		}
		// A row on which a key fails must stay, to raise its error, and looks like one with NULL.
		ignoreNulls := p.keys[i].CanFail() && !order[i].NullsFirst || key.NeverNull(rows.NotNull)
		after = sortsAfter(key, c.Columns.Ref(order[i].Col), order[i], ignoreNulls, after)
	}
	j.Filter = []*plan.Scalar{after}
	keyed := projected(c, p.source, rows.Cols, items)
	return c.Add(omitting(j, rows.Cols, keyed, nth), keyed, nth)
}

// tried returns sort keys that give NULL where they would fail, as they may on a row that a join drops.
func tried(keys []*plan.Scalar) []*plan.Scalar {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if key.CanFail() {
			keys[i] = plan.Call(plan.Try, key.Type, key)
		}
	}
	return keys
}

// sortsAfter returns the condition that x comes later than y in an order, or ties with it and
// meets a further condition, which may be nil.
func sortsAfter(x, y *plan.Scalar, by props.SortKey, ignoreNulls bool, onTies *plan.Scalar) *plan.Scalar {
	terms := []*plan.Scalar{plan.Test(plan.Gt, x, y)}
	if by.Descending {
		terms[0] = plan.Test(plan.Lt, x, y)
	}
	if onTies != nil {
		terms = append(terms, plan.AllOf(plan.Test(plan.NotDistinct, x, y), onTies))
	}
	if by.NullsFirst {
		x, y = y, x
	}
	if !ignoreNulls {
		terms = append(terms, plan.AllOf(plan.Test(plan.IsNull, x), plan.Test(plan.Not, plan.Test(plan.IsNull, y))))
	}
	return plan.AnyOf(terms...)
}
