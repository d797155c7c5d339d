package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// AggregateEarly takes a partial aggregate below joins and grouping sets, by
// grouping on the columns that those read as well:
//
//	Aggregate partial by b.g, sum(a.v) (a ⋈ b on k)
//	    =>   Aggregate intermediate by b.g (Aggregate partial by a.k, sum(a.v) (a) ⋈ b on k)
//
// A join that repeats a row repeats its state, which merges to the same result.
// Below the padded side of an outer join it is wrong for a call that counts the
// padded rows, as count(*) does.
//
// The rule adds each of the step's [places], and the joins above it are then
// reordered like any others.
func aggregateEarly() Rule {
	return Rule{Name: "AggregateEarly", Pattern: aggregateStep(plan.Partial), Apply: func(c *Context, match search.Binding) {
		a, ok := match.Op.(*plan.Aggregate)
		if !ok || a.Early || match.Inputs[0].Logical().Volatile || !hasPlaces(match.Inputs[0]) {
			return
		}
		partial, merge, ok := a.Split(c.Columns)
		if !ok {
			return
		}
		groupOnAnyValues(partial, merge)
		for d := range places(c, partial, match.Inputs[0]) {
			c.Emit(merge, d.rebuild(c, d.partial))
			if len(d.partial.Calls) == 0 || (d.fansOut() || d.meetsAnyway(c)) && statesAreResults(d.partial) {
				// The repeats on different workers can go too.
				c.Emit(merge, d.rebuild(c, &plan.Aggregate{Keys: d.partial.Keys, Calls: slices.Clone(d.partial.Calls), Early: true}))
			}
		}
	}}
}

// groupOnAnyValues turns each any_value of a column into a key of partial, so that
// the column may come from either side of a join. A value is its own state.
func groupOnAnyValues(partial, merge *plan.Aggregate) {
	keys, calls := props.Cols(partial.Keys...), partial.Calls
	partial.Calls = nil
	for i, call := range calls {
		if call.Func == "any_value" && call.Filter == nil && call.Args[0].Col != 0 {
			keys, merge.Calls[i].Args = keys.With(call.Args[0].Col), call.Args
		} else {
			partial.Calls = append(partial.Calls, call)
		}
	}
	partial.Keys = keys.List()
}

// SkipIntermediate drops a merge of states that another follows:
//
//	Aggregate final(Aggregate intermediate(x))   =>   Aggregate final(x)
//
// The two must be steps of one aggregate.
func skipIntermediate() Rule {
	pattern := aggregateStep(plan.Final)
	pattern.Inputs = []search.Pattern{aggregateStep(plan.Intermediate)}
	return Rule{Name: "SkipIntermediate", Pattern: pattern, Apply: func(c *Context, match search.Binding) {
		final, _ := match.Op.(*plan.Aggregate)
		merge, _ := match.Below[0].Op.(*plan.Aggregate)
		merges := func(f, m plan.AggCall) bool { return f.Args[0].Col == m.Col }
		if !slices.Equal(final.Keys, merge.Keys) || !slices.EqualFunc(final.Calls, merge.Calls, merges) {
			return
		}
		direct := &plan.Aggregate{Keys: final.Keys, Calls: slices.Clone(final.Calls), Step: plan.Final}
		for i := range direct.Calls {
			direct.Calls[i].Args = merge.Calls[i].Args
		}
		c.Emit(direct, match.Below[0].Inputs[0])
	}}
}

func aggregateStep(step plan.Step) search.Pattern {
	return search.Pattern{Accepts: func(op memo.Operator) bool {
		a, ok := op.(*plan.Aggregate)
		return ok && a.Step == step
	}}
}
