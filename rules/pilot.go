package rules

import (
	"fmt"
	"math"
	"slices"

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
// Ties with the nth row stay, so a limit on the ranks of all rows may stand for the top-N.
func limitByPilot() Rule {
	return Rule{Name: "LimitByPilot", Pattern: either[*plan.Limit, *plan.GroupLimit](), Apply: func(c *Context, match search.Binding) {
		order, n := firstRows(match.Op)
		if len(order) == 0 || n == 0 || n > math.MaxInt32 || c.Settings.Workers == 1 || match.Inputs[0].Logical().Volatile {
			return
		}
		p := sortedSource(match.Inputs[0], sortKeys(c, order[:min(len(order), mostPilotKeys)]))
		if each := p.pilotRows(c, n); each > 0 && p.fills(c, order[0], n, each) && p.repeatable() {
			emitIfAsStrong(c, match.Op, p.over(c, p.bounded(c, order[:len(p.keys)], n, each), 0))
		}
	}}
}

// firstRows returns the order of which op needs only the first n rows and their ties, if there is one.
func firstRows(op plan.Operator) (order props.Ordering, n int64) {
	if l, ok := op.(*plan.Limit); ok && l.PartialStep() != nil {
		return l.Order, l.PartialStep().Count
	}
	if l, ok := op.(*plan.GroupLimit); ok && l.Func == "rank" && len(l.Partition)+len(l.Also)+len(l.Distinct) == 0 {
		return l.Order, l.Count
	}
	return nil, 0
}

// pilotRows returns how many rows each worker gives a pilot for n. It is zero unless the source has many more,
// and enough of them pass. An aggregate or a window would take an exchange to compute again.
func (p sourcePath) pilotRows(c *Context, n int64) int64 {
	top := slices.IndexFunc(p.steps, pathStep.drops)
	if top < 0 || comesFrom(p.source, grouped) {
		return 0
	}
	rows, workers := p.source.Logical().Rows, float64(c.Settings.Workers)
	matched := p.steps[p.pilotTop()].Group().Logical().Rows / rows
	each := math.Ceil(float64(n) * max(leastMargin, usualMargin/workers/min(1, matched)))
	_, below := underProjection(p.source)
	if _, piloted := written(below).Op.(*plan.GroupLimit); piloted || matched < leastMatched || rows < leastDropped+each*workers {
		return 0
	}
	return int64(each)
}

// fills reports whether a pilot is expected to have an nth row. The first rows of the source
// may pass far less often than the others, as the users with most reputation lack posts.
func (p sourcePath) fills(c *Context, by props.SortKey, n, each int64) bool {
	var items []plan.Item
	rows := p.source.Logical()
	if by.Col = computed(c, tried(p.keys)[0], rows.Cols, &items); len(items) > 0 {
		rows = estimate(c, &plan.Project{Pass: rows.Cols, Items: items}, rows)
	}
	rows = estimate(c, &plan.Limit{Count: each * int64(c.Settings.Workers), Order: props.Ordering{by}}, rows)
	for _, step := range slices.Backward(p.steps[p.pilotTop():]) {
		inputs := memo.Logicals(nil, step.Inputs)
		inputs[step.side] = rows
		rows = estimate(c, step.Op, inputs...)
	}
	return rows.Rows >= leastMargin*float64(n)
}

// bounded returns the source without the rows that sort after the nth of its pilot.
func (p sourcePath) bounded(c *Context, order props.Ordering, n, each int64) *memo.Group {
	few := earlyLimit{Context: c, Limit: &plan.Limit{Count: each, Order: order}, ranks: "row_number"}.first(p.source, tried(p.keys))
	top, items := p.pilotTop(), make([]plan.Item, len(order))
	nth := &plan.Limit{Count: 1, Offset: n - 1, Order: slices.Clone(order)}
	var after *plan.Scalar
	for i, key := range slices.Backward(tried(p.keys)) {
		col := c.Columns.Keyed("nth", fmt.Sprint("key ", i, " of row ", n, " by ", order), key.Type)
		items[i], nth.Order[i].Col = plan.Item{Col: col, Expr: p.steps[top].keys[i]}, col
		// A row on which a key fails must stay, to raise its error, and looks like one with NULL.
		ignoreNulls := p.keys[i].CanFail() && !order[i].NullsFirst || key.NeverNull(p.source.Logical().NotNull)
		after = sortsAfter(key, c.Columns.Ref(col), order[i], ignoreNulls, after)
	}
	bound := c.Add(nth, projected(c, p.over(c, few, top), props.ColSet{}, items))
	return c.Add(&plan.Join{Kind: plan.Anti, Filter: []*plan.Scalar{after}, Reducer: true}, p.source, bound)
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
