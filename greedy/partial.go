package greedy

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// worthwhileShare is the most of its input's bytes that an aggregation on one
// key may output, and still be split under the automatic strategy.
const worthwhileShare = 0.5

// splitter puts partial aggregations below the exchanges of a placed plan.
type splitter struct {
	columns   *plan.Columns
	estimator search.Estimator
	strategy  settings.PartialAggregation
}

// split returns a copy of the plan with each aggregation that is directly above
// an exchange done in two steps.
func (s splitter) split(n *plan.Node) *plan.Node {
	out := rebuild(n, n.Op)
	for _, in := range n.Inputs {
		out.Inputs = append(out.Inputs, s.split(in))
	}
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || op.Step != plan.Whole || !s.allows(op, n) {
		return out
	}
	if in := out.Inputs[0]; !exchanged(in) && (s.strategy != settings.SplitAlways || !movedBelow(in)) {
		return out
	}
	if partial, final, ok := op.Split(s.columns); ok {
		return rebuild(n, final, s.sink(partial, out.Inputs[0]))
	}
	return out
}

// allows reports whether the strategy splits the aggregation at n.
func (s splitter) allows(op *plan.Aggregate, n *plan.Node) bool {
	if s.strategy == settings.SplitAutomatically && len(op.Keys) == 1 {
		return n.Logical.Bytes() <= worthwhileShare*n.Inputs[0].Logical.Bytes()
	}
	return s.strategy != settings.SplitNever
}

// exchanged reports whether any rows of n come straight from an exchange.
func exchanged(n *plan.Node) bool {
	switch n.Op.(type) {
	case *plan.Exchange:
		return true
	case *plan.UnionAll:
		return slices.ContainsFunc(n.Inputs, exchanged)
	}
	return false
}

// movedBelow reports whether a union at or below n has moved rows for the operator
// above n. ALWAYS leaves no such aggregation whole, in either planner.
func movedBelow(n *plan.Node) bool {
	switch n.Op.(type) {
	case *plan.UnionAll:
		return exchanged(n) || slices.ContainsFunc(n.Inputs, movedBelow)
	case *plan.Project, *plan.Filter, *plan.Expand, *plan.Unnest, *plan.With, *plan.Ref:
		return len(n.Inputs) > 0 && movedBelow(n.Inputs[len(n.Inputs)-1])
	}
	return false
}

// sink returns n with a partial aggregation as far below its top as exchanges
// and unions let it go.
func (s splitter) sink(partial *plan.Aggregate, n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Exchange:
		if props.Cols(partial.Keys...).HasAll(op.Keys) {
			in := s.sink(partial, n.Inputs[0])
			return rebuild(in, op, in)
		}
	case *plan.UnionAll:
		if exchanged(n) {
			return s.sinkIntoBranches(partial, op, n.Inputs)
		}
	}
	return search.NewNode(s.estimator, partial, n)
}

// sinkIntoBranches returns a union of one partial aggregation for each branch.
func (s splitter) sinkIntoBranches(partial *plan.Aggregate, op *plan.UnionAll, branches []*plan.Node) *plan.Node {
	union := &plan.UnionAll{Cols: slices.Clone(partial.Keys)}
	for _, call := range partial.Calls {
		union.Cols = append(union.Cols, call.Col)
	}
	inputs := make([]*plan.Node, len(branches))
	for i, branch := range branches {
		down := func(c props.ColID) props.ColID { return op.Down(i, []props.ColID{c})[0] }
		from := op.Down(i, partial.Keys)
		own := &plan.Aggregate{Keys: props.Cols(from...).List(), Step: partial.Step}
		for _, call := range partial.Calls {
			call.Col = s.columns.Derived(call.Col, i+1, s.columns.Get(call.Col).Type)
			call.Args, call.Filter = slices.Clone(call.Args), call.Filter.Rename(down)
			for k, arg := range call.Args {
				call.Args[k] = arg.Rename(down)
			}
			own.Calls, from = append(own.Calls, call), append(from, call.Col)
		}
		union.From, inputs[i] = append(union.From, from), s.sink(own, branch)
	}
	return search.NewNode(s.estimator, union, inputs...)
}

// decomposable reports whether an aggregation can be done in two steps.
func decomposable(op *plan.Aggregate) bool {
	return !slices.ContainsFunc(op.Calls, func(c plan.AggCall) bool { _, ok := c.StateType(); return !ok })
}
