package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// rankedInput returns the many-to-many join that g is, or is a projection of, with only those rows of
// one input that can pass a limit above it. It returns nil if there is none.
//
//	limit row_number <= 1 by a.id, order b.t (a ⋈ b on k)   =>   a ⋈ Filter r <= 1 (Window partition by k, order t, r := row_number() (b))
//
// Rows that agree on all that the join and the partition read have the same partners, and
// with each of those they keep their order.
func rankedInput(c *Context, limit *plan.GroupLimit, g *memo.Group) *memo.Group {
	p, joined := underProjection(g)
	e := written(joined)
	j, ok := e.Op.(*plan.Join)
	if !ok || j.Kind != plan.Inner && j.Kind != plan.Left || tellsEqualsApart(j) || g.Logical().Volatile ||
		!limit.Uses().SubsetOf(p.Pass) || joined.Logical().Rows < manyToMany*largestRelation(joined) {
		return nil
	}
	for side, in := range slices.Backward(e.Inputs) {
		rows := in.Logical()
		w := &plan.Window{
			Partition: j.Uses().With(limit.Partition...).Intersect(rows.Cols).List(),
			Order:     slices.DeleteFunc(slices.Clone(limit.Order), func(k props.SortKey) bool { return !rows.Cols.Has(k.Col) }),
		}
		if j.Kind.Tracks(side) || len(w.Order) == 0 || len(w.Partition) == 0 || holdsRanks(in) ||
			rows.Rows < manyToMany*float64(limit.Count)*rows.Distinct(w.Partition) {
			continue
		}
		rank := c.Columns.Ref(c.Columns.Keyed("rank", fmt.Sprint(limit.Func, " in group ", in.ID(), " by ", w.Partition, w.Order), catalog.BigInt.Type()))
		w.Calls = []plan.WindowCall{{Col: rank.Col, Func: limit.Func, Type: rank.Type}}
		first := c.Add(&plan.Filter{Conjuncts: []*plan.Scalar{plan.Test(plan.Le, rank, plan.Int(limit.Count))}}, c.Add(w, in))
		inputs := slices.Clone(e.Inputs)
		inputs[side] = projected(c, first, rows.Cols, nil)
		return projected(c, c.Add(j, inputs...), p.Pass, p.Items)
	}
	return nil
}

// holdsRanks reports whether g was made for a filter of a window, or a projection of one.
func holdsRanks(g *memo.Group) bool {
	_, g = underProjection(g)
	if _, ok := written(g).Op.(*plan.Filter); !ok {
		return false
	}
	_, ok := written(written(g).Inputs[0]).Op.(*plan.Window)
	return ok
}
