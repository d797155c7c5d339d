package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

const (
	// pilotMargin is how many times the rows of the top-N each worker gives the pilot.
	pilotMargin = 2
	// leastMatched is the share of an input's rows that its joins must be expected to keep.
	// The fewer they keep, the likelier it is that the first rows are not among them.
	leastMatched = 0.5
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
func limitByPilot() Rule {
	return On("LimitByPilot", func(c *Context, l *plan.Limit, in []*memo.Group) {
		first := l.PartialStep()
		if first == nil || len(l.Order) == 0 || first.Count == 0 || first.Count > math.MaxInt32 || c.Settings.Workers == 1 {
			return
		}
		p := sortedSource(in[0], sortKeys(c, l.Order[:min(len(l.Order), mostPilotKeys)]))
		if !p.worthPiloting(c, first.Count) || in[0].Logical().Volatile || varies(in[0]) || variesIn(p.source, plan.ColsOf(p.keys)) {
			return
		}
		emitIfAsStrong(c, l, p.over(c, p.bounded(c, l.Order[:len(p.keys)], first.Count), 0))
	})
}

// sourcePath is the way from the input of a top-N down to the rows that have its first sort keys.
type sourcePath struct {
	steps  []pathStep
	source *memo.Group
	keys   []*plan.Scalar
}

// pathStep is an expression that is left by one of its inputs, with the sort keys as its output spells them.
type pathStep struct {
	*memo.Expr
	side int
	keys []*plan.Scalar
}

// drops reports whether some rows of the step's input may come to nothing.
func (s pathStep) drops() bool {
	switch op := s.Op.(type) {
	case *plan.Join:
		return op.Kind != plan.Left && op.Kind != plan.Mark
	case *plan.Project:
		return false
	}
	return true
}

// sortedSource follows the first sort key down to the input of the lowest join, through operators
// that treat each of its rows alone. It keeps the further keys as long as that input has them.
func sortedSource(g *memo.Group, keys []*plan.Scalar) (found sourcePath) {
	var steps []pathStep
	for size(keys) <= maxKeySize {
		step := pathStep{Expr: written(g), keys: keys}
		switch op := step.Op.(type) {
		case *plan.Project:
			keys = inlined(op, keys)
		case *plan.Filter:
		case *plan.Join:
			if op.Reducer {
				return sourcePath{}
			}
			if op.Kind == plan.Inner && !keys[0].Cols().SubsetOf(step.Inputs[0].Logical().Cols) {
				step.side = 1
			}
			if keys = comparableOn(keys, step.Inputs[step.side]); len(keys) == 0 || !op.Kind.Outputs(0) || op.Kind.Pads(0) {
				return found
			}
			found = sourcePath{append(steps, step), step.Inputs[step.side], keys}
		default:
			return found
		}
		steps, g = append(steps, step), step.Inputs[step.side]
	}
	return found
}

// comparableOn returns the first sort keys that can be computed and compared for every row of g.
func comparableOn(keys []*plan.Scalar, g *memo.Group) []*plan.Scalar {
	for i, key := range keys {
		if key.Constant() || key.CanFail() || !sortsAsCompared(key.Type) || !key.Cols().SubsetOf(g.Logical().Cols) {
			return keys[:i]
		}
	}
	return keys
}

// worthPiloting reports whether the source has many more rows than a pilot for n would read, and
// most of them pass. The pilot must not compute an aggregate or a window again.
func (p sourcePath) worthPiloting(c *Context, n int64) bool {
	top := slices.IndexFunc(p.steps, pathStep.drops)
	readsGroups := func(s pathStep) bool {
		return slices.ContainsFunc(s.Inputs, func(in *memo.Group) bool { return comesFrom(in, grouped) })
	}
	if top < 0 || slices.ContainsFunc(p.steps[top:], readsGroups) {
		return false
	}
	_, piloted := written(p.source).Op.(*plan.GroupLimit)
	rows := p.source.Logical().Rows
	return !piloted && rows >= leastDropped+pilotMargin*float64(n)*float64(c.Settings.Workers) && p.steps[top].Group().Logical().Rows >= leastMatched*rows
}

// over returns the steps from one position on, over other rows than the source's.
func (p sourcePath) over(c *Context, rows *memo.Group, from int) *memo.Group {
	for _, step := range slices.Backward(p.steps[from:]) {
		inputs := slices.Clone(step.Inputs)
		inputs[step.side] = rows
		rows = c.Add(step.Op, inputs...)
	}
	return rows
}

// bounded returns the source without the rows that sort after the nth of its pilot.
func (p sourcePath) bounded(c *Context, order props.Ordering, n int64) *memo.Group {
	few := earlyLimit{Context: c, Limit: &plan.Limit{Count: pilotMargin * n, Order: order}, ranks: "row_number"}.first(p.source, p.keys)
	// The steps above the last that drops rows can only repeat them.
	top := slices.IndexFunc(p.steps, pathStep.drops)
	keys := p.steps[top].keys[:len(order)]
	nth := earlyLimit{Context: c, Limit: &plan.Limit{Count: 1, Offset: n - 1, Order: order}}.first(p.over(c, few, top), keys)

	var after *plan.Scalar
	items := make([]plan.Item, len(keys))
	for i, key := range slices.Backward(p.keys) {
		items[i] = plan.Item{Col: c.Columns.Keyed("nth", fmt.Sprint("key ", i, " of row ", n, " by ", order), key.Type), Expr: keys[i]}
		after = sortsAfter(key, c.Columns.Ref(items[i].Col), order[i], key.NeverNull(p.source.Logical().NotNull), after)
	}
	return c.Add(&plan.Join{Kind: plan.Anti, Filter: []*plan.Scalar{after}, Reducer: true}, p.source, projected(c, nth, props.ColSet{}, items))
}

// sortsAfter returns the condition that x comes later than y in an order, or ties with it and
// meets a further condition, which may be nil.
func sortsAfter(x, y *plan.Scalar, by props.SortKey, neverNull bool, onTies *plan.Scalar) *plan.Scalar {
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
	if !neverNull {
		terms = append(terms, plan.AllOf(plan.Test(plan.IsNull, x), plan.Test(plan.Not, plan.Test(plan.IsNull, y))))
	}
	return plan.AnyOf(terms...)
}
