package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// keepsSets reports whether repeating rows of op's inputs only repeats rows of its output.
func keepsSets(op plan.Operator) bool {
	switch op := op.(type) {
	case *plan.Filter:
		return !plan.AnyVolatile(op.Conjuncts...)
	case *plan.Project:
		return !slices.ContainsFunc(op.Items, func(item plan.Item) bool { return item.Expr.Volatile })
	case *plan.Join:
		return !plan.AnyVolatile(op.Filter...) && !plan.AnyVolatile(op.Test)
	case *plan.UnionAll:
		return true
	}
	return false
}

// ignoresRepeats reports whether DISTINCT makes no difference to a call. It does to
// min(x, n), which lists the n least.
func ignoresRepeats(call *plan.AggCall) bool {
	return call.Function().IgnoresRepeats && len(call.Args) == 1
}

// readsSet reports whether repeating rows of a's input changes nothing.
func readsSet(a *plan.Aggregate) bool {
	return a.Step == plan.Whole && !slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return !call.Distinct && !ignoresRepeats(&call) || call.Volatile() })
}

// ungrouped returns the rows of a over in as a projection, if each group has one row and
// each call returns that row's value or counts it. Otherwise it returns nil.
func ungrouped(a *plan.Aggregate, in *plan.Node) *plan.Node {
	keys := props.Cols(a.Keys...)
	if keys.Empty() || !in.Logical.Unique(keys) {
		return nil
	}
	var items []plan.Item
	for _, call := range a.Calls {
		switch {
		case call.Volatile():
			return nil
		case call.Function().Selects && call.Filter == nil && len(call.Args) == 1 && call.Args[0].Type == call.Type:
			items = append(items, plan.Item{Col: call.Col, Expr: call.Args[0]})
		case mergeOf(&call) == "sum" && isExact(call.Type):
			items = append(items, plan.Item{Col: call.Col, Expr: ofOneRow(&call)})
		default:
			return nil
		}
	}
	return project(in, keys, items)
}
