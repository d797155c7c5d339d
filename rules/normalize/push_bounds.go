package normalize

import (
	"cmp"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/frame"
	"github.com/weir/weir/internal/interval"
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
		first, exact := p.upToBound(op, s)
		return allOf(first, p.fromOn(op, s)), exact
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

// upToBound is rowsThatCount for a condition that keeps the first values of a window's order.
func (p pusher) upToBound(w *plan.Window, s *plan.Scalar) (counts *plan.Scalar, exact bool) {
	key := w.Order[0]
	bound := upTo(s, key)
	switch {
	case bound == nil || frame.Of(w).Later():
		return nil, false
	case key.Descending && bound.Args[0].Type.Floating():
		return nil, false // Trino sorts NaN first here, yet finds it greater than nothing.
	case key.NullsFirst:
		return plan.AnyOf(bound, plan.Test(plan.IsNull, p.Columns.Ref(key.Col))), false
	}
	return bound, s.Func != plan.Eq
}

// fromOn returns a condition for the rows that w reads from those that pass s, if that keeps the
// last values of its order and no call looks far back. Otherwise it returns nil.
//
//	Filter t >= 20 (Window order by t, calls over RANGE 6 PRECEDING (x))   =>   ... (Filter t >= 14 (x))
func (p pusher) fromOn(w *plan.Window, s *plan.Scalar) *plan.Scalar {
	key := w.Order[0]
	bound := upTo(s, props.SortKey{Col: key.Col, Descending: !key.Descending})
	if bound == nil || bound.Args[0].Type.Floating() {
		return nil
	}
	offsets, ok := frame.Back(w)
	if !ok {
		return nil
	}
	var read []*plan.Scalar
	if !key.NullsFirst && frame.Of(w).Later() {
		read = append(read, plan.Test(plan.IsNull, bound.Args[0]))
	}
	if len(offsets) == 0 {
		return connect(plan.Or, append(read, bound))
	}
	reached := plan.Ge
	if key.Descending {
		reached = plan.Le
	}
	for _, offset := range offsets {
		end := stepped(bound.Args[1], offset, key.Descending)
		if end == nil {
			return nil
		}
		read = append(read, plan.Test(reached, bound.Args[0], end))
	}
	return connect(plan.Or, read)
}

// stepped returns a literal that is an offset or more before a value, or after it, or nil.
func stepped(value, offset *plan.Scalar, after bool) *plan.Scalar {
	n, unit := spanOf(offset)
	if !offset.IsLiteral() || !value.IsLiteral() || unit == "" || n < 0 {
		return nil
	}
	if value.Type.Integral() {
		if after {
			n = -n
		}
		if end := fold(plan.Call(plan.Sub, value.Type, value, plan.Literal(strconv.FormatInt(n, 10), value.Type))); end.IsLiteral() {
			return end
		}
		return nil
	}
	// Whole days will do, and a month has at most 31.
	const day, longest = 24 * 60 * 60, 366
	seconds := cmp.Or(unit.Seconds(), map[interval.Unit]int64{interval.Millisecond: 1, interval.Month: 31 * day, interval.Year: longest * day}[unit])
	days := int((n*seconds + day - 1) / day)
	if !after {
		days = -days
	}
	at, ok := instantValue(value)
	if !ok {
		return nil
	}
	return instantLiteral(at.AddDate(0, 0, days), value.Type)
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
