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
		p := sortedSource(c, in[0], c.Columns.Ref(l.Order[0].Col))
		if !p.worthPiloting(c, first.Count) || in[0].Logical().Volatile || varies(in[0]) {
			return
		}
		emitIfAsStrong(c, l, p.over(c, p.bounded(c, l.Order[0], first.Count), 0))
	})
}

// sourcePath is the way from the input of a top-N down to the rows that have its first sort key.
type sourcePath struct {
	steps  []pathStep
	source *memo.Group
	key    *plan.Scalar
}

// pathStep is an expression that is left by one of its inputs, with the sort key as its output spells it.
type pathStep struct {
	*memo.Expr
	side int
	key  *plan.Scalar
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

// sortedSource follows a sort key down through the operators that turn each row of
// one input into rows of its own, as far as the input of the lowest join.
func sortedSource(c *Context, g *memo.Group, key *plan.Scalar) (found sourcePath) {
	var steps []pathStep
	for size([]*plan.Scalar{key}) <= maxKeySize {
		step := pathStep{Expr: written(g), key: key}
		switch op := step.Op.(type) {
		case *plan.Project:
			key = op.Inline(key)
		case *plan.Filter:
		case *plan.Join:
			if op.Kind == plan.Inner && !key.Cols().SubsetOf(step.Inputs[0].Logical().Cols) {
				step.side = 1
			}
			switch {
			case op.Uses().Intersects(c.pilots):
				return sourcePath{}
			case !op.Kind.Outputs(0), op.Kind.Pads(0), !key.Cols().SubsetOf(step.Inputs[step.side].Logical().Cols):
				return found
			}
			found = sourcePath{append(steps, step), step.Inputs[step.side], key}
		default:
			return found
		}
		steps, g = append(steps, step), step.Inputs[step.side]
	}
	return found
}

// worthPiloting reports whether the source has many more rows than a pilot for n would read, and
// most of them pass. It must take no exchange to compute again, and statistics must tell where a bound on its key falls.
func (p sourcePath) worthPiloting(c *Context, n int64) bool {
	top := slices.IndexFunc(p.steps, pathStep.drops)
	if top < 0 || p.key.Constant() || p.key.CanFail() || !sortsAsCompared(p.key.Type) || comesFrom(p.source, grouped) {
		return false
	}
	rows := p.source.Logical()
	if _, piloted := written(p.source).Op.(*plan.GroupLimit); piloted ||
		rows.Rows < leastDropped+pilotMargin*float64(n)*float64(c.Settings.Workers) || p.steps[top].Group().Logical().Rows < leastMatched*rows.Rows {
		return false
	}
	var items []plan.Item
	key := computed(c, p.key, rows.Cols, &items)
	if len(items) > 0 {
		rows = estimate(c, &plan.Project{Items: items}, rows)
	}
	return rows.Values != nil && rows.Values.Column(key).Bounded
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
func (p sourcePath) bounded(c *Context, by props.SortKey, n int64) *memo.Group {
	first := func(limit func(props.Ordering) plan.Operator, g *memo.Group, key *plan.Scalar) (*memo.Group, props.ColID) {
		var items []plan.Item
		by.Col = computed(c, key, g.Logical().Cols, &items)
		return c.Add(limit(props.Ordering{by}), projected(c, g, g.Logical().Cols, items)), by.Col
	}
	few, _ := first(func(order props.Ordering) plan.Operator {
		return &plan.GroupLimit{Order: order, Count: pilotMargin * n, Func: "row_number"}
	}, p.source, p.key)
	// The steps above the last that drops rows can only repeat them.
	top := slices.IndexFunc(p.steps, pathStep.drops)
	nth, col := first(func(order props.Ordering) plan.Operator {
		return &plan.Limit{Count: 1, Offset: n - 1, Order: order}
	}, p.over(c, projected(c, few, p.source.Logical().Cols, nil), top), p.steps[top].key)

	bound := c.Columns.Keyed("nth", fmt.Sprint("row ", n, " of a pilot by ", by), p.key.Type)
	c.pilots = c.pilots.With(bound)
	after := sortsAfter(p.key, c.Columns.Ref(bound), by, p.source.Logical().NotNull)
	return c.Add(&plan.Join{Kind: plan.Anti, Filter: []*plan.Scalar{after}}, p.source, projected(c, nth, props.ColSet{}, []plan.Item{{Col: bound, Expr: c.Columns.Ref(col)}}))
}

// sortsAfter returns the condition that x comes later than y in an order.
func sortsAfter(x, y *plan.Scalar, by props.SortKey, notNull props.ColSet) *plan.Scalar {
	later := plan.Test(plan.Gt, x, y)
	if by.Descending {
		later = plan.Test(plan.Lt, x, y)
	}
	if x.NeverNull(notNull) {
		return later
	}
	if by.NullsFirst {
		x, y = y, x
	}
	return plan.AnyOf(later, plan.AllOf(plan.Test(plan.IsNull, x), plan.Test(plan.Not, plan.Test(plan.IsNull, y))))
}
