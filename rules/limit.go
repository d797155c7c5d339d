package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

// LimitEarly takes the first rows of the preserved input before an outer join:
//
//	TopN n by a.x (a ⟕ b)   =>   TopN n by a.x (TopN n by a.x (a) ⟕ b)
//
// Each of those rows yields at least one, so no later row can be among the first.
// The limit passes as many left and mark joins as it can.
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
		if g := (earlyLimit{c, first}).below(in[0], keys, false); g != nil {
			c.Emit(l, g)
		}
	})
}

// earlyLimit is a limit on its way down a plan.
type earlyLimit struct {
	*Context
	*plan.Limit
}

// below returns g with only the rows that come of the first ones of some input, in
// the order of keys. If it has passed a join, that input may be g itself. It
// returns nil if there is no such input, or it is limited already.
func (l earlyLimit) below(g *memo.Group, keys []*plan.Scalar, passed bool) *memo.Group {
	for _, e := range g.Exprs() {
		switch op := e.Op.(type) {
		case *plan.Limit:
			if !op.Partial && op.Count != plan.NoLimit && op.Count <= l.Count {
				return nil
			}
		case *plan.Join:
			if (op.Kind == plan.Left || op.Kind == plan.Mark) && plan.ColsOf(keys).SubsetOf(e.Inputs[0].Logical().Cols) {
				return l.over(e, l.below(e.Inputs[0], keys, true))
			}
		case *plan.Project:
			inner := make([]*plan.Scalar, len(keys))
			for i, key := range keys {
				inner[i] = op.Inline(key)
			}
			if e == written(g) && !plan.AnyVolatile(inner...) && !slices.ContainsFunc(inner, (*plan.Scalar).Constant) && size(inner) <= maxKeySize {
				return l.over(e, l.below(e.Inputs[0], inner, passed))
			}
		}
	}
	if !passed || g.Logical().AtMostOneRow() {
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

// over returns e with another first input, or nil if that is nil.
func (l earlyLimit) over(e *memo.Expr, first *memo.Group) *memo.Group {
	if first == nil {
		return nil
	}
	return l.Add(e.Op, append([]*memo.Group{first}, e.Inputs[1:]...)...)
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
