package rules

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// DistinctMatches drops the repeats from an input of which one match is as good
// as many, within each worker or over all:
//
//	a ⋉ b   =>   a ⋉ Aggregate by all columns (b)
//
// It is for semi, anti and mark joins; any other returns each match.
func distinctMatches() Rule {
	return On("DistinctMatches", func(c *Context, j *plan.Join, in []*memo.Group) {
		right := in[1].Logical()
		if j.Kind.Outputs(1) || j.Reducer || right.Cols.Empty() || tellsEqualsApart(j) || right.Unique(right.Cols) {
			return
		}
		if a, ok := written(in[1]).Op.(*plan.Aggregate); ok && a.Step.Partial() {
			return
		}
		// Presto aggregates the subquery of such an EXISTS, whatever the estimates.
		exists := len(j.Keys) > 0 && len(j.Filter) == 0 && (j.Exists || j.Kind == plan.Anti || j.Kind == plan.Mark && j.Test == nil)
		repeats := right.Distinct(right.Cols.List()) < allRows*right.Rows
		if exists || repeats {
			c.Emit(j, in[0], c.Add(&plan.Aggregate{Keys: right.Cols.List()}, in[1]))
		}
		if repeats && c.Settings.PartialAggregation != settings.SplitNever {
			c.Emit(j, in[0], c.Add(&plan.Aggregate{Keys: right.Cols.List(), Step: plan.Partial}, in[1]))
		}
	})
}
