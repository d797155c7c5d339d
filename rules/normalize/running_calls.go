package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file frees the calls of a running subquery of the outer values that they read.

// paired is a call over a join, without the conditions by which it compares the two inputs.
type paired struct {
	plan.AggCall
	on []*plan.Scalar
	// otherwise, unless nil, is the literal that the other pairs give a sum, a min or a max.
	otherwise *plan.Scalar
	// ofLeft, unless nil, is the real call. It reads the left rows for which this one counts a pair.
	ofLeft *plan.AggCall
}

// pairedCall takes from the FILTER of a call, and from a CASE that does as much, the terms that read both inputs.
func pairedCall(call plan.AggCall, left, right props.ColSet) paired {
	both := func(s *plan.Scalar) bool { return s.Cols().Intersects(left) && s.Cols().Intersects(right) }
	p, terms := paired{AggCall: call}, plan.Conjuncts(call.Filter)
	if len(call.Args) == 1 && call.Args[0].Func == plan.Case && len(call.Args[0].Args) == 3 && call.Function().SkipsNulls && !isUnsafe(call) {
		when, then, otherwise := call.Args[0].Args[0], call.Args[0].Args[1], call.Args[0].Args[2]
		if slices.ContainsFunc(plan.Conjuncts(when), both) && then.Type == call.Args[0].Type && (otherwise.Null || countsOnce(call, otherwise)) {
			if p.Args, terms = []*plan.Scalar{then}, append(terms, plan.Conjuncts(when)...); !otherwise.Null {
				p.otherwise = otherwise
			}
		}
	}
	if on, rest := partition(terms, both); len(on) > 0 {
		p.on, p.Filter = on, allOf(rest...)
	}
	return p
}

// countsOnce reports whether a value is a literal that does as much to a call once as many times.
func countsOnce(call plan.AggCall, value *plan.Scalar) bool {
	n, ok := near.Amount(value)
	return ok && value.IsLiteral() && value.Type == call.Args[0].Type && call.Filter == nil && !call.Distinct &&
		(call.Func == "sum" && n == 0 || (call.Func == "min" || call.Func == "max") && isExact(value.Type))
}

// withOtherwise returns the result of a call for one left row, given that of the pairs which
// pass its conditions. lower returns the subquery of the pairs that pass some.
func (c *Context) withOtherwise(p paired, passed *plan.Scalar, lower func([]*plan.Scalar) *plan.Aggregate) *plan.Scalar {
	other, beats := plan.Literal(p.otherwise.Value, passed.Type), map[plan.Func]plan.Func{"min": plan.Lt, "max": plan.Gt}[p.Func]
	if x := p.Args[0]; x.IsLiteral() && !x.Null && (beats == "" || fold(plan.Test(beats, x, other)).IsBool(true)) {
		return plan.Call(plan.Coalesce, passed.Type, passed, other)
	}
	counts := plan.Test(plan.IsNull, passed)
	if beats != "" {
		counts = plan.AnyOf(counts, plan.Test(beats, other, passed))
	}
	// A left join gives a row with no match one pair, which does not pass.
	some := c.countInto(lower(p.on), p.Filter)
	others := plan.AnyOf(plan.Test(plan.Eq, some, plan.Int(0)), plan.Test(plan.Lt, some, c.countInto(lower(nil), nil)))
	return plan.Call(plan.Case, passed.Type, plan.AllOf(counts, others), other, passed)
}

// takesRowsOnce reports whether it makes no difference to a call how often a row is repeated.
func takesRowsOnce(call plan.AggCall) bool { return call.Distinct || ignoresRepeats(&call) }

// orOfLeft returns p, or a count of its pairs if it takes a value of the left input from them:
//
//	count(DISTINCT CASE WHEN b.t > a.t THEN a.id END)   =>   count(DISTINCT a.id) FILTER (a has such a pair)
func (c *Context) orOfLeft(p paired, j join, own props.ColSet) paired {
	if len(p.on) == 0 || p.otherwise != nil || len(p.Args) != 1 || !takesRowsOnce(p.AggCall) || isUnsafe(p.AggCall) {
		return p
	}
	call := p.AggCall
	call.Filter = nil
	for _, s := range j.on {
		// In a pair that passes, a key of the right input is that of the left.
		if a, b, ok := s.Equates(); ok && call.Distinct && c.Columns.Get(a).Type == c.Columns.Get(b).Type && c.interchangeable(props.Cols(a)) {
			if own.Has(b) {
				a, b = b, a
			}
			if own.Has(a) && call.Args[0].Col == b {
				call.Args = []*plan.Scalar{c.Columns.Ref(a)}
			}
		}
	}
	if call.Uses().Empty() || !call.Uses().SubsetOf(own) {
		return p
	}
	return paired{AggCall: plan.AggCall{Func: "count", Filter: p.Filter, Type: catalog.BigInt.Type()}, on: p.on, ofLeft: &call}
}

// fits reports whether a call can be computed for each left row of j, from the right rows that match it.
func (p paired) fits(j join) bool {
	call, right := p.AggCall, j.right.Logical.Cols
	if at := max(gapSide(call, right), factorSide(call, right)); at >= 0 && call.Args[0].Cols().Minus(right).SubsetOf(j.left.Logical.Cols) {
		call.Args = call.Args[0].Args[at : at+1]
	}
	return !call.Distinct && restacks(&call) && call.Uses().SubsetOf(right) && !isUnsafe(call) &&
		!slices.ContainsFunc(p.on, func(s *plan.Scalar) bool {
			return s.Volatile || s.CanFail() || !s.Cols().Minus(right).SubsetOf(j.left.Logical.Cols)
		}) &&
		(j.kind == plan.Inner || call.SkipsPadding() && p.otherwise == nil || rejectedBy(p.on).Intersects(right))
}

// withoutGaps returns a with the extremes of the inner values in place of those of their
// distance from an outer one, and what computes the latter:
//
//	min(b.t - a.t)   =>   least(min(b.t) - a.t, max(b.t) - a.t)
//
// If the difference fails for any value, it does for one of those two.
func (c *Context) withoutGaps(a *plan.Aggregate, inner props.ColSet) (plain *plan.Aggregate, gaps []plan.Item) {
	plain = &plan.Aggregate{}
	for _, call := range a.Calls {
		at := gapSide(call, inner)
		if at < 0 {
			plain.Calls = append(plain.Calls, call)
			continue
		}
		gap, x := call.Args[0], call.Args[0].Args[at]
		if gap.Func == "date_diff" {
			call.Filter = allOf(call.Filter, plan.Test("isfinite", x)) // It is NULL for the others.
		}
		ends := c.atExtremes(plain, call, at)
		gaps = append(gaps, plan.Item{Col: call.Col, Expr: plan.Call(map[plan.Func]plan.Func{"min": "least", "max": "greatest"}[call.Func], call.Type, ends...)})
	}
	return plain, gaps
}

// atExtremes adds to a the least and the greatest of one operand of a call's argument, and returns the argument for each.
func (c *Context) atExtremes(a *plan.Aggregate, call plan.AggCall, at int) []*plan.Scalar {
	return each([]plan.Func{"min", "max"}, func(f plan.Func) *plan.Scalar {
		args := slices.Clone(call.Args[0].Args)
		end := plan.AggCall{Col: c.Columns.New(string(f), args[at].Type), Func: f, Args: []*plan.Scalar{args[at]}, Filter: call.Filter, Type: args[at].Type}
		a.Calls, args[at] = append(a.Calls, end), c.Columns.Ref(end.Col)
		return call.Args[0].WithArgs(args...)
	})
}

// gapSide returns which operand reads the inner columns, in the min or max of a difference that
// only rises or only falls with that operand, and whose other operand is an outer value. Else it returns -1.
func gapSide(call plan.AggCall, inner props.ColSet) int {
	if call.Func != "min" && call.Func != "max" || len(call.Args) != 1 || call.Volatile() {
		return -1
	}
	switch gap := call.Args[0]; {
	case gap.Func == plan.Sub && gap.Type.Kind != catalog.Date: // An infinite date would hide an overflow.
	case gap.Func != "date_diff" || !slices.Contains([]string{"second", "minute", "hour", "day", "week", "month", "quarter", "year"}, gap.Args[0].Value):
		return -1
	}
	return innerOperand(call.Args[0], inner, func(t catalog.Type) bool { return isExact(t) || t.Kind == catalog.Date || t.Kind == catalog.Timestamp })
}

// innerOperand returns which of the last two arguments of s reads the inner columns alone, if the
// other reads only others, neither can fail, and their types fit. Else it returns -1.
func innerOperand(s *plan.Scalar, inner props.ColSet, fits func(catalog.Type) bool) int {
	last := len(s.Args) - 1
	for _, at := range [][2]int{{last, last - 1}, {last - 1, last}} {
		x, y := s.Args[at[0]], s.Args[at[1]]
		if x.Cols().SubsetOf(inner) && !y.Cols().Intersects(inner) && !x.Cols().Empty() && !y.Cols().Empty() && !x.CanFail() && !y.CanFail() && fits(x.Type) && fits(y.Type) {
			return at[0]
		}
	}
	return -1
}
