package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file is about calls that count only the rows which meet a condition.

// filterByCalls drops early the rows that no call of an aggregate without keys counts:
//
//	Aggregate count(*) FILTER (p), max(CASE WHEN q THEN x END) (a ⋈ b)   =>   Aggregate ... (Filter p OR q (a ⋈ b))
func filterByCalls(_ *Context, n *plan.Node) *plan.Node {
	const mostConditions = 8
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || len(a.Keys) > 0 || len(a.Calls) == 0 || a.Step != plan.Whole {
		return n
	}
	var conditions []*plan.Scalar
	for i := range a.Calls {
		s := counted(&a.Calls[i])
		if s == nil || s.CanFail() || s.Volatile || !s.Cols().SubsetOf(n.Inputs[0].Logical.Cols) {
			return n
		}
		if !has(conditions, s) {
			conditions = append(conditions, s)
		}
	}
	moves := contains(n.Inputs[0], is[*plan.Join]) || slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return call.Distinct })
	if !moves || len(conditions) > mostConditions {
		return n
	}
	return over(n, filter(n.Inputs[0], connect(plan.Or, conditions)))
}

// counted returns a condition without which a row counts for nothing in a call, or nil.
func counted(call *plan.AggCall) *plan.Scalar {
	if call.Filter != nil {
		return call.Filter
	}
	if len(call.Args) != 1 || !call.Function().SkipsNulls {
		return nil
	}
	if s := call.Args[0]; s.Func == plan.Case && len(s.Args) == 3 && s.Args[2].Null {
		return s.Args[0]
	}
	return nil
}

// zeroAfterSums lets a sum skip the rows that an outer join pads, so that it can be taken before that join:
//
//	Aggregate by k, sum(CASE WHEN b.x > 5 THEN 1 ELSE 0 END) (a ⟕ b)
//	    =>   Project coalesce(s, 0) (Aggregate by k, s := sum(CASE WHEN b.x > 5 THEN 1 END) (a ⟕ b))
func zeroAfterSums(c *Context, n *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || len(a.Keys) == 0 || a.Step != plan.Whole {
		return n
	}
	in, out := n.Inputs[0], *a
	var items []plan.Item
	for i, call := range a.Calls {
		if call.Function().Bare() != "sum" || call.Declared != nil || call.Distinct || call.Filter != nil || !isExact(call.Type) {
			continue
		}
		arg := withoutZero(call.Args[0], in)
		if call.Args = []*plan.Scalar{arg}; arg == nil || !call.SkipsPadding() || !pads(in, arg) {
			continue
		}
		if items == nil {
			out.Calls = slices.Clone(a.Calls)
		}
		call.Col = c.Columns.New("sum", call.Type)
		out.Calls[i], items = call, append(items, plan.Item{Col: a.Calls[i].Col, Expr: c.orZero(call.Col)})
	}
	if items == nil {
		return n
	}
	sums := plan.NewNode(&out, in)
	return project(sums, sums.Logical.Cols.Intersect(n.Logical.Cols), items)
}

// withoutZero returns s with NULL for the zero that it falls back on, if s itself is never NULL in the rows of n. Otherwise it is nil.
func withoutZero(s *plan.Scalar, n *plan.Node) *plan.Scalar {
	switch {
	case s.Func == plan.Coalesce && len(s.Args) == 2 && isZero(s.Args[1]) && s.Args[0].Type == s.Type:
		return s.Args[0]
	case s.Func == plan.Case && len(s.Args) == 3 && isZero(s.Args[2]) && s.Args[1].NeverNull(n.Logical.NotNull.Union(s.Args[0].RejectsNulls())):
		return s.WithArgs(s.Args[0], s.Args[1], plan.Null(s.Type))
	}
	return nil
}

// pads reports whether s reads only an input that a left join in n pads, and of which a row may find several.
func pads(n *plan.Node, s *plan.Scalar) bool {
	switch op := n.Op.(type) {
	case *plan.Filter, *plan.Project:
		return pads(n.Inputs[0], s)
	case *plan.Join:
		if right := n.Inputs[1].Logical; op.Kind == plan.Left && s.Cols().SubsetOf(right.Cols) {
			return !right.Unique(props.Cols(op.KeyCols(1)...))
		}
		return pads(n.Inputs[0], s) || pads(n.Inputs[1], s)
	}
	return false
}
