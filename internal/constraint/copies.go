package constraint

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

// This file tells the query's own joins from those that a rule adds to drop rows early. Such a
// join reads a copy of a part of the plan, in which no hint can be met.

// JoinOf returns the join that op is or runs, or nil.
func JoinOf(op plan.Operator) *plan.Join {
	if j, ok := op.(plan.Joiner); ok {
		return j.AsJoin()
	}
	return nil
}

// IsCopy reports whether input i of x repeats a part of the plan.
func (r *Relations) IsCopy(x *memo.Expr, i int) bool { return isCopy(x.Op, x.Inputs, i, r.ofGroup) }

// isCopy is IsCopy for any kind of input. A copy has the column ids of what it repeats,
// which no two parts of a query share.
func isCopy[T any](op plan.Operator, inputs []T, i int, of func(T) *source) bool {
	j := JoinOf(op)
	return j != nil && !j.Kind.Outputs(i) && (j.Reducer || of(inputs[i]).cols.Intersects(of(inputs[1-i]).cols))
}

// isQueryJoin reports whether op is a join that combines the query's relations.
func isQueryJoin[T any](op plan.Operator, inputs []T, of func(T) *source) bool {
	return JoinOf(op) != nil && !isCopy(op, inputs, 0, of) && !isCopy(op, inputs, 1, of)
}

// combines is isQueryJoin for a choice.
func (r *Relations) combines(c *memo.Choice) bool { return isQueryJoin(c.Op, c.Inputs, r.ofGoal) }
