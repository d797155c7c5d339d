package rules

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/search"
)

// GroupEarly is AggregateEarly for an engine that is given its plan as SQL, which
// has no partial step. It puts a whole aggregate below the joins:
//
//	Aggregate by b.g, sum(a.v) (a ⋈ b on k)
//	    =>   Aggregate final by b.g (Aggregate by a.k, sum(a.v) (a) ⋈ b on k)
//
// The state of every call must be its own result, as for a sum but not a mean.
// The rule is not among the [Default] ones, and takes the name of the one that it replaces.
func GroupEarly() Rule {
	return Rule{Name: "AggregateEarly", Pattern: aggregateStep(plan.Whole), Apply: func(c *Context, match search.Binding) {
		a, ok := match.Op.(*plan.Aggregate)
		if !ok || a.Early || !statesAreResults(a) || match.Inputs[0].Logical().Volatile {
			return
		}
		// The first states are left for the final aggregate, which may be split again.
		first, final, _ := a.Split(c.Columns)
		partial, merge, _ := first.Split(c.Columns)
		groupOnAnyValues(partial, merge)
		for i := range final.Calls {
			final.Calls[i].Args = merge.Calls[i].Args
		}
		for d := range places(c, partial, match.Inputs[0]) {
			c.Emit(final, d.rebuild(c, &plan.Aggregate{Keys: d.partial.Keys, Calls: slices.Clone(d.partial.Calls), Early: true}))
		}
	}}
}

// statesAreResults reports whether a whole aggregate can stand for a's partial step.
func statesAreResults(a *plan.Aggregate) bool {
	return !slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool {
		state, ok := call.StateType()
		return !ok || state.Kind == catalog.State
	})
}

// fansOut reports whether the place is under a join that returns far more rows than
// either input has. Each group that is left on several workers multiplies them.
func (d *descent) fansOut() bool {
	_, joined := d.op.(*plan.Join)
	return joined && d.above.input.Logical().Rows > 2*max(d.inputs[0].Logical().Rows, d.inputs[1].Logical().Rows)
}

// meetsAnyway reports whether the place is under a join that is likely to shuffle the states
// by their keys, since neither input is small enough to copy. Most are then repeats.
func (d *descent) meetsAnyway(c *Context) bool {
	j, joined := d.op.(*plan.Join)
	if !joined || len(j.Keys) == 0 || d.input.Logical().Rows < leastDropped {
		return false
	}
	states, other := d.rowsOf(c, d.partial), d.inputs[1-d.side].Logical().Rows
	return states >= leastDropped && max(states, other) <= min(states, other)*float64(c.Settings.Workers) && 2*d.rowsOf(c, &plan.Aggregate{Keys: d.partial.Keys}) < states
}
