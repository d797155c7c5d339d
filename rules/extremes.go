package rules

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// MatchExtremes keeps of each key only the values that decide an inequality, where
// one match is as good as many:
//
//	a ⋉ b on k AND a.x < b.y    =>   a ⋉ Aggregate by k, m := max(y) (b) on k AND a.x < m
//	a ⋉ b on k AND a.x <> b.y   =>   ... on k AND (a.x <> min OR a.x <> max)
//
// It is for semi, anti and mark joins with one such term. Of two terms, different
// rows could pass each. The term of ALL, and the test of ANY, tell NULL from false,
// so the aggregate then also notes whether some y is NULL. If a second inequality breaks
// the ties of the first, a rank finds the rows that decide both.
func matchExtremes() Rule {
	return On("MatchExtremes", func(c *Context, j *plan.Join, in []*memo.Group) {
		if j.Kind != plan.Semi && j.Kind != plan.Anti && j.Kind != plan.Mark || len(j.Filter) == 0 && j.Test == nil {
			return
		}
		left, right := in[0].Logical(), in[1].Logical()
		terms := append(slices.Clip(j.Filter), j.Test)
		readsRight := func(s *plan.Scalar) bool { return s.Cols().Intersects(right.Cols) }
		at := slices.IndexFunc(terms, readsRight)
		if at < 0 || slices.ContainsFunc(terms[at+1:], readsRight) || plan.AnyVolatile(terms...) || right.Unique(props.Cols(j.KeyCols(1)...)) {
			return
		}
		// Without keys the aggregate has a row even if b has none, and the terms are tried on it.
		if len(j.Keys) == 0 && slices.ContainsFunc(terms, (*plan.Scalar).CanFail) {
			return
		}
		term := terms[at]
		if compared, ok := near.Compared(term, right.Cols); ok && compared.Ties != nil && at < len(j.Filter) {
			c.matchFirstRank(j, in, compared)
			return
		}
		lenient := term.Func == plan.Coalesce && len(term.Args) == 2 && term.Args[1].IsBool(true)
		if lenient {
			term = term.Args[0]
		}
		_, value, ok := across(term, left.Cols, right.Cols)
		if !ok || value.CanFail() || value.Type.Nested() {
			return
		}
		x := extremes{c, &plan.Aggregate{Keys: props.Cols(j.KeyCols(1)...).List()}, value}
		if terms[at] = x.decided(term); terms[at] == nil {
			return
		}
		reduced, last := *j, len(j.Filter)
		var guards []*plan.Scalar
		if lenient || at == last {
			all, some := x.withNulls(terms[at])
			if terms[at], guards = all, append(guards, some); lenient {
				terms[at] = plan.Test(plan.Coalesce, all, plan.Bool(true))
			}
		}
		reduced.Filter, reduced.Test = slices.Concat(terms[:last], guards), terms[last]
		emitIfAsStrong(c, &reduced, in[0], c.Add(x.aggregate, in[1]))
	})
}

// matchFirstRank emits j over those rows of each key that go furthest in a comparison which breaks its ties.
func (c *Context) matchFirstRank(j *plan.Join, in []*memo.Group, compared near.Comparison) {
	cols := in[1].Logical().Cols
	rank := c.Columns.Keyed("rank", j.Describe(nil), catalog.BigInt.Type())
	if cols.Has(rank) || !sortsAsCompared(compared.Own.Type) || !sortsAsCompared(compared.Ties.Own.Type) {
		return
	}
	w := &plan.Window{Partition: props.Cols(j.KeyCols(1)...).List(), Calls: []plan.WindowCall{{Col: rank, Func: "rank", Type: catalog.BigInt.Type()}}}
	var items []plan.Item
	for _, value := range []*plan.Scalar{compared.Own, compared.Ties.Own} {
		if col := computed(c, value, cols, &items); !w.Order.Cols().Has(col) {
			w.Order = append(w.Order, props.SortKey{Col: col, Descending: compared.Above()})
		}
	}
	first := &plan.Filter{Conjuncts: []*plan.Scalar{plan.Test(plan.Le, c.Columns.Ref(rank), plan.Int(1))}}
	emitIfAsStrong(c, j, in[0], c.Add(first, c.Add(w, projected(c, in[1], cols, items))))
}

// extremes is an aggregate of the values of one expression.
type extremes struct {
	*Context
	aggregate *plan.Aggregate
	value     *plan.Scalar
}

// result adds a call to the aggregate.
func (x extremes) result(f plan.Func, arg *plan.Scalar) *plan.Scalar {
	call := plan.AggCall{Col: x.Columns.Keyed(string(f), arg.String(), arg.Type), Func: f, Args: []*plan.Scalar{arg}, Type: arg.Type}
	x.aggregate.Calls = append(x.aggregate.Calls, call)
	return x.Columns.Ref(call.Col)
}

// decided returns the OR of a comparison over the values that are not NULL, or nil if
// their extremes do not tell.
func (x extremes) decided(term *plan.Scalar) *plan.Scalar {
	side := slices.Index(term.Args, x.value)
	var tests []*plan.Scalar
	for _, f := range deciders(term.Func, side) {
		args := slices.Clone(term.Args)
		args[side] = x.result(f, x.value)
		tests = append(tests, term.WithArgs(args...))
	}
	if len(tests) == 0 {
		return nil
	}
	return plan.AnyOf(tests...)
}

// withNulls returns what decided has as the OR over all the values, and a condition
// that fails for the one row that an aggregate without keys makes of no values.
func (x extremes) withNulls(decided *plan.Scalar) (all, some *plan.Scalar) {
	nulls := x.result("bool_or", plan.Test(plan.IsNull, x.value))
	return plan.AnyOf(decided, plan.AllOf(nulls, plan.Null(catalog.Boolean.Type()))), plan.Test(plan.Not, plan.Test(plan.IsNull, nulls))
}

// deciders returns the aggregates of argument 0 or 1 of f that pass it if any value does.
func deciders(f plan.Func, side int) []plan.Func {
	both := []plan.Func{"min", "max"}
	switch f {
	case plan.Lt, plan.Le:
		return both[side : side+1]
	case plan.Gt, plan.Ge:
		return both[1-side : 2-side]
	case plan.Ne:
		return both
	}
	return nil
}
