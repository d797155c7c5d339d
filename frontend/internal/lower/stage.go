package lower

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Stage collects what must be computed before an operator can evaluate its
// expressions: subqueries, and values that it needs as columns.
type Stage struct {
	steps []step
}

// step is either an Apply of a subquery, or a projection.
type step struct {
	apply    *plan.Apply
	subquery *plan.Node
	// reads are the columns that the subquery and its test take from outside.
	reads props.ColSet

	items []plan.Item
	// defines are the columns that the step adds.
	defines props.ColSet
}

// Empty reports whether the stage computes nothing.
func (s *Stage) Empty() bool { return len(s.steps) == 0 }

// Apply adds a subquery that reads the given columns and yields the column result.
func (s *Stage) Apply(op *plan.Apply, subquery *plan.Node, reads props.ColSet, result props.ColID) {
	s.steps = append(s.steps, step{apply: op, subquery: subquery, reads: reads, defines: props.Cols(result)})
}

// Compute adds a column with the value of expr.
func (s *Stage) Compute(columns *plan.Columns, name string, expr *plan.Scalar) props.ColID {
	if s.Empty() || s.last().apply != nil || s.last().defines.Intersects(expr.Cols()) {
		s.steps = append(s.steps, step{})
	}
	col, last := columns.New(name, expr.Type), s.last()
	last.items, last.defines = append(last.items, plan.Item{Col: col, Expr: expr}), last.defines.With(col)
	return col
}

// Find returns the column that the stage already computes as expr, or zero.
func (s *Stage) Find(expr *plan.Scalar) props.ColID {
	for i := range s.steps {
		for _, item := range s.steps[i].items {
			if !expr.Volatile && item.Expr.Equal(expr) {
				return item.Col
			}
		}
	}
	return 0
}

func (s *Stage) last() *step { return &s.steps[len(s.steps)-1] }

// Over returns the stage's operators on top of input.
func (s *Stage) Over(input *plan.Node) *plan.Node {
	for i := range s.steps {
		input = s.steps[i].over(input)
	}
	return input
}

func (s *step) over(input *plan.Node) *plan.Node {
	if s.apply != nil {
		return Draft(s.apply, input, s.subquery)
	}
	return Extend(input, s.items...)
}

// Side is an input of a join.
type Side struct {
	Node *plan.Node
	Cols props.ColSet
}

// Join joins two inputs on a condition that needs the stage. It fails for a
// full join whose condition has a subquery on both inputs.
func (s *Stage) Join(kind plan.JoinKind, left, right Side, condition *plan.Scalar) (*plan.Node, bool) {
	if kind == plan.Inner && !s.Empty() {
		return Filter(s.Over(Draft(&plan.Join{Kind: kind}, left.Node, right.Node)), condition), true
	}
	// A subquery on one input alone is evaluated on that input, before the join.
	var pairwise Stage
	var paired props.ColSet
	for _, st := range s.steps {
		onLeft, onRight := st.reads.Intersects(left.Cols), st.reads.Intersects(right.Cols)
		switch {
		case st.apply == nil || onLeft && onRight || st.reads.Intersects(paired):
			pairwise.steps, paired = append(pairwise.steps, st), paired.Union(st.defines)
		case onLeft:
			left = Side{st.over(left.Node), left.Cols.Union(st.defines)}
		default:
			right = Side{st.over(right.Node), right.Cols.Union(st.defines)}
		}
	}
	if pairwise.Empty() {
		return Draft(&plan.Join{Kind: kind, Filter: plan.Conjuncts(condition)}, left.Node, right.Node), true
	}
	if kind == plan.Right {
		kind, left, right = plan.Left, right, left
	}
	return Draft(&plan.Apply{Kind: kind}, left.Node, Filter(pairwise.Over(right.Node), condition)), kind != plan.Full
}
