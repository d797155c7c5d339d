package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Some tests of a group only ask whether it has a row of some kind, as max(x) > 5 and
// count(*) FILTER (WHERE p) > 0 do. The groups that pass are those of the rows of that kind.

// witnessed applies such a test to the groups of a sampled table, if no filter has touched them.
func (l *leaf) witnessed(s *plan.Scalar) (*leaf, bool) {
	a := l.values(s.Cols().First()).aggregated
	if len(l.filters) > 0 || s.Cols().Len() != 1 || a == nil || !a.input.sampled || a.input.only() == nil {
		return nil, false
	}
	conjuncts := witness(a.call, s)
	if conjuncts == nil {
		return nil, false
	}
	rows := a.input.filter(conjuncts)
	out := l.resized(min(l.rows, l.rows*rows.groups(a.keys)/a.groups))
	for i := range out.columns {
		if c := &out.columns[i]; slices.Contains(a.keys, c.id) {
			c.Distinct = min(c.Distinct, rows.Column(c.id).Distinct)
		}
	}
	out.filters, out.sampled, out.inside, out.source = []*plan.Scalar{s}, nil, nil, max(l.source, props.FromUniform)
	return out.renew().madeFrom(rows.passing(a.keys, a.keys), true), true
}

// witness returns the conditions that some row of a group meets if and only if the result
// of call passes s, or nil if there are none such.
func witness(call *plan.AggCall, s *plan.Scalar) []*plan.Scalar {
	name, conjuncts := plainName(call), plan.Conjuncts(call.Filter)
	if name == "bool_or" && s.Col != 0 {
		return append(conjuncts, call.Args[0])
	}
	t, ok := asTest(s)
	if !ok || widened(t.subject).Col == 0 || len(t.against) != 1 {
		return nil
	}
	above, passes := t.f == plan.Gt || t.f == plan.Ge, valueTest(s)
	if passes == nil {
		return nil
	}
	oneNotZero := passes(number(1).Value) && !passes(number(0).Value)
	some := above && oneNotZero
	switch {
	case name == "count" && len(call.Args) == 0 && some:
		return conjuncts
	case len(call.Args) != 1:
	case name == "count" && some:
		return append(conjuncts, plan.Test(plan.Not, plan.Test(plan.IsNull, call.Args[0])))
	case name == "count_if" && some:
		return append(conjuncts, call.Args[0])
	case (name == "sum" && some || name == "max" && oneNotZero) && indicated(call.Args[0]) != nil:
		return append(conjuncts, indicated(call.Args[0]))
	case name == "max" && above, name == "min" && (t.f == plan.Lt || t.f == plan.Le):
		return append(conjuncts, plan.Test(t.f, call.Args[0], t.against[0]))
	}
	return nil
}

// indicated returns p for CASE WHEN p THEN 1 ELSE 0 END, or else nil.
func indicated(s *plan.Scalar) *plan.Scalar {
	if s = uncast(s); s.Func == plan.Case && len(s.Args) == 3 && s.Args[1].Value == "1" && (s.Args[2].Value == "0" || s.Args[2].Null) {
		return s.Args[0]
	}
	return nil
}
