package normalize

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/frame"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// rowsThatCount returns a condition on the input of op outside which no row affects those that pass s, or nil:
//
//	Filter t < 5 (Window order by t, running calls (x))   =>   ... (Filter t < 5 (x))
//	Filter m > 5 (Aggregate by k, m := max(t) (x))        =>   ... (Filter t > 5 (x))
//
// It is exact if all the rows that op then returns pass s.
func (p pusher) rowsThatCount(op plan.Operator, s *plan.Scalar) (counts *plan.Scalar, exact bool) {
	switch op := op.(type) {
	case *plan.Window:
		if len(op.Order) == 0 {
			return nil, false
		}
		key := op.Order[0]
		bound := upTo(s, key)
		switch {
		case bound == nil || frame.Of(op).Later():
			return nil, false
		case key.Descending && bound.Args[0].Type.Floating():
			return nil, false // Trino sorts NaN first here, yet finds it greater than nothing.
		case key.NullsFirst:
			return plan.AnyOf(bound, plan.Test(plan.IsNull, p.Columns.Ref(key.Col))), false
		}
		return bound, s.Func != plan.Eq
	case *plan.Aggregate:
		if len(op.Calls) != 1 || len(op.Calls[0].Args) != 1 || op.Calls[0].Declared != nil || op.Calls[0].Volatile() || op.Calls[0].CanFail() {
			return nil, false
		}
		switch call := op.Calls[0]; call.Func {
		case "min", "max":
			if bound := upTo(s, props.SortKey{Col: call.Col, Descending: call.Func == "max"}); bound != nil && call.Type == call.Args[0].Type {
				return fold(bound.WithArgs(call.Args[0], bound.Args[1])), s.Func != plan.Eq && call.Filter == nil
			}
		case "bool_or":
			if s.Col == call.Col {
				return call.Args[0], call.Filter == nil
			}
		}
	}
	return nil, false
}

// upTo returns a comparison of a key with a constant that s implies, and that keeps the first
// values of the key's order. It returns nil if there is none.
func upTo(s *plan.Scalar, key props.SortKey) *plan.Scalar {
	if s.Cols() != props.Cols(key.Col) || s.CanFail() {
		return nil
	}
	c, ok := near.Compared(s, s.Cols())
	if !ok || c.Own.Col == 0 || c.Ties != nil || c.Own.Type.Kind == catalog.Interval {
		return nil
	}
	switch {
	case c.Func == plan.Eq && key.Descending:
		c.Func = plan.Ge
	case c.Func == plan.Eq:
		c.Func = plan.Le
	}
	if key.Descending && c.Above() || !key.Descending && c.Below() {
		return plan.Test(c.Func, c.Own, c.Other)
	}
	return nil
}
