package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// LimitEarly takes the first rows of the preserved input before an outer join:
//
//	TopN n by a.x (a ⟕ b)   =>   TopN n by a.x (TopN n by a.x (a) ⟕ b)
//
// Each of those rows yields at least one, so no later row can be among the first.
// The limit passes as many left and mark joins as it can. It passes an aggregate that
// sorts on its keys, if those tell the rows of a apart: no group then has two of them.
func limitEarly() Rule {
	return On("LimitEarly", func(c *Context, l *plan.Limit, in []*memo.Group) {
		first := l.PartialStep()
		if first == nil {
			return
		}
		keys := make([]*plan.Scalar, len(l.Order))
		for i, k := range l.Order {
			keys[i] = c.Columns.Ref(k.Col)
		}
		if g := (earlyLimit{Context: c, Limit: first}).below(in[0], keys, false); g != nil {
			c.Emit(l, g)
		}
	})
}

// earlyLimit is a limit on its way down a plan.
type earlyLimit struct {
	*Context
	*plan.Limit
	// grouped are the keys of the aggregate that it has passed, if any.
	grouped props.ColSet
}

// limits reports whether op returns at most n rows by its count.
func limits(op plan.Operator, n int64) bool {
	l, ok := op.(*plan.Limit)
	return ok && !l.Partial && l.Count != plan.NoLimit && l.Count <= n
}

// below returns g with only the rows that come of the first ones of some input, in
// the order of keys. If it has passed a join, that input may be g itself. It
// returns nil if there is no such input, or it is limited already.
func (l earlyLimit) below(g *memo.Group, keys []*plan.Scalar, passed bool) *memo.Group {
	for _, e := range g.Exprs() {
		switch op := e.Op.(type) {
		case *plan.Limit:
			if limits(op, l.Count) {
				return nil
			}
		case *plan.Aggregate:
			if inner := sortKeysBelow(op, keys); e == written(g) && !passed && l.grouped.Empty() && len(inner) == len(keys) && op.Step == plan.Whole && len(op.Keys) > 0 {
				l.grouped = op.GroupKeys()
				return l.over(op, l.below(e.Inputs[0], inner, false))
			}
		case *plan.Join:
			if preserves(op, e.Inputs[0].Logical().Cols, keys) {
				return l.over(op, l.below(e.Inputs[0], keys, true), e.Inputs[1])
			}
		case *plan.Project:
			inner := make([]*plan.Scalar, len(keys))
			for i, key := range keys {
				inner[i] = op.Inline(key)
			}
			if e == written(g) && !plan.AnyVolatile(inner...) && !slices.ContainsFunc(inner, (*plan.Scalar).Constant) && size(inner) <= maxKeySize {
				return l.over(op, l.below(e.Inputs[0], inner, passed))
			}
		}
	}
	// The order that ends with such a join may not have been built.
	if p := l.notes(g).part; p != nil && !p.region.graph.Inner() {
		r := p.region
		for split := range r.orders.Splits(p.set) {
			if j := r.graph.Join(split); preserves(j, r.graph.Cols(split.Left()), keys) {
				return l.over(j, l.below(r.part(l.Context, split.Left()).group, keys, true), r.part(l.Context, split.Right()).group)
			}
		}
	}
	if !passed || g.Logical().AtMostOneRow() || !l.grouped.Empty() && !g.Logical().Unique(l.grouped) {
		return nil
	}
	var items []plan.Item
	first := &plan.Limit{Count: l.Count}
	for i, k := range l.Order {
		if k.Col = computed(l.Context, keys[i], g.Logical().Cols, &items); !first.Order.Cols().Has(k.Col) {
			first.Order = append(first.Order, k)
		}
	}
	cols := g.Logical().Cols
	return projected(l.Context, l.Add(first, projected(l.Context, g, cols, items)), cols, nil)
}

// sortKeysBelow returns sort keys on the output of a as those on its input, or fewer if one reads
// a result that is not just some row's value of a column.
func sortKeysBelow(a *plan.Aggregate, keys []*plan.Scalar) (inner []*plan.Scalar) {
	for _, key := range keys {
		key = key.Substitute(func(ref *plan.Scalar) *plan.Scalar {
			at := slices.IndexFunc(a.Calls, func(call plan.AggCall) bool {
				return call.Col == ref.Col && call.Function().Selects && len(call.Args) == 1 && call.Args[0].Col != 0 && call.Filter == nil
			})
			if at < 0 {
				return nil
			}
			return a.Calls[at].Args[0]
		})
		if !slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return key.Cols().Has(call.Col) }) {
			inner = append(inner, key)
		}
	}
	return inner
}

// preserves reports whether j returns every row of a left input that has the keys.
func preserves(j *plan.Join, left props.ColSet, keys []*plan.Scalar) bool {
	return (j.Kind == plan.Left || j.Kind == plan.Mark) && plan.ColsOf(keys).SubsetOf(left)
}

// over returns op over inputs, or nil if the first is nil.
func (l earlyLimit) over(op plan.Operator, inputs ...*memo.Group) *memo.Group {
	if inputs[0] == nil {
		return nil
	}
	return l.Add(op, inputs...)
}

// maxKeySize stops sort keys from doubling at each projection.
const maxKeySize = 256

func size(list []*plan.Scalar) int {
	n := len(list)
	for _, s := range list {
		n += size(s.Args)
	}
	return n
}
