package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
)

// AggregateThroughUnion reduces each branch of a union where it is, so that
// branches in different places can be exchanged after the reduction:
//
//	Aggregate(UnionAll(a, b))   =>   Aggregate final(UnionAll(Aggregate partial(a), Aggregate partial(b)))
//
// It needs a state for every call, which DISTINCT and ordered calls lack.
func aggregateThroughUnion() Rule {
	return On("AggregateThroughUnion", func(c *Context, a *plan.Aggregate, in []*memo.Group) {
		if _, ok := written(in[0]).Op.(*plan.UnionAll); !ok || a.Step != plan.Whole || c.Settings.PartialAggregation == settings.SplitNever {
			return
		}
		if len(a.Calls)*len(written(in[0]).Inputs) > maxBranchCalls {
			return
		}
		if partial, final, ok := a.Split(c.Columns); ok {
			c.Emit(final, inBranches(c, partial, in[0]))
		}
	})
}

// maxBranchCalls bounds the calls of all the branches together, each of which needs a column.
const maxBranchCalls = 100_000

// written returns the expression that a group was made for.
func written(g *memo.Group) *memo.Expr { return g.Exprs()[0] }

// inBranches returns partial over g, or if g is a union, the union of partial
// over each branch.
func inBranches(c *Context, partial *plan.Aggregate, g *memo.Group) *memo.Group {
	u, ok := written(g).Op.(*plan.UnionAll)
	if !ok {
		return c.Add(partial, g)
	}
	union := &plan.UnionAll{Cols: slices.Clone(partial.Keys)}
	for _, call := range partial.Calls {
		union.Cols = append(union.Cols, call.Col)
	}
	branches := slices.Clone(written(g).Inputs)
	for i := range branches {
		down := func(col props.ColID) props.ColID { return u.From[i][slices.Index(u.Cols, col)] }
		from := u.Down(i, partial.Keys)
		own := &plan.Aggregate{Keys: props.Cols(from...).List(), Step: partial.Step}
		for _, call := range partial.Calls {
			call = rewritten(call, func(s *plan.Scalar) *plan.Scalar { return s.Rename(down) })
			call.Col = c.Columns.Derived(call.Col, i+1, c.Columns.Get(call.Col).Type)
			own.Calls, from = append(own.Calls, call), append(from, call.Col)
		}
		union.From, branches[i] = append(union.From, from), inBranches(c, own, branches[i])
	}
	return c.Add(union, branches...)
}

// rewritten returns call with f applied to its arguments and its filter.
func rewritten(call plan.AggCall, f func(*plan.Scalar) *plan.Scalar) plan.AggCall {
	call.Args, call.Filter = slices.Clone(call.Args), f(call.Filter)
	for i, arg := range call.Args {
		call.Args[i] = f(arg)
	}
	return call
}
