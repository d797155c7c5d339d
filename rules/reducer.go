package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/joingraph"
)

// ReduceBySemiJoin stands in for runtime filters where an engine has none. It sends
// the keys of a small input to a large one, which drops the rows that cannot match
// before they are aggregated or exchanged:
//
//	a ⋈ Aggregate by k (b)   =>   a ⋈ Aggregate by k (b ⋉ keys of a)
//	a ⟕ b                    =>   a ⟕ (b ⋉ keys of a)
//
// The second form is for the joins whose left input cannot be broadcast: left,
// semi, anti and mark. The small input is computed twice, so it must not be
// volatile. An input whose unmatched rows are returned cannot be reduced. The keys are
// not taken from an early aggregate, nor aggregated early: each place for one would
// give a new input to reduce by, with new places.
func reduceBySemiJoin() Rule {
	return On("ReduceBySemiJoin", func(c *Context, j *plan.Join, in []*memo.Group) {
		if filtersAtRunTime(&c.Settings) || len(j.Keys) == 0 || j.Reducer || c.Group().Logical().Volatile || c.Settings.JoinDistribution.Forced() {
			return
		}
		for side, large := range in {
			r, direct := reduction{c: c, small: in[1-side]}, side == 1 && j.Kind.Tracks(0)
			if !j.Kind.Discards(side) || !direct && !comesFrom(large, grouped) || reduced(large) || reduced(r.small) || varies(r.small) || aggregatedEarly(r.small) {
				continue
			}
			keys := make([]plan.JoinKey, len(j.Keys))
			for i, k := range j.Keys {
				keys[i] = plan.JoinKey{Left: k.Side(side), Right: k.Side(1 - side), NullSafe: k.NullSafe}
			}
			if fewer := r.push(large, keys, direct); fewer != nil {
				inputs := slices.Clone(in)
				inputs[side] = fewer
				c.Emit(j, inputs...)
			}
		}
	})
}

// mayReduce reports whether ReduceBySemiJoin may put a smaller input in place of one of
// a region's, so that no join there can promise to compute it.
func (c *Context) mayReduce(g *joingraph.Graph, groups map[joingraph.Set]*memo.Group) bool {
	if filtersAtRunTime(&c.Settings) {
		return false
	}
	for i := range g.All().All() {
		if comesFrom(groups[joingraph.Single(i)], grouped) {
			return true
		}
	}
	return !g.Inner()
}

// comesFrom reports whether any rows of g come straight from a group that fits.
func comesFrom(g *memo.Group, fits func(*memo.Group) bool) bool {
	switch e := written(g); e.Op.(type) {
	case *plan.Filter, *plan.Project, *plan.Ref, *plan.UnionAll:
		return slices.ContainsFunc(e.Inputs, func(in *memo.Group) bool { return comesFrom(in, fits) })
	}
	return fits(g)
}

// grouped reports whether g is an aggregate or a window, which join ordering
// cannot look into.
func grouped(g *memo.Group) bool {
	switch op := written(g).Op.(type) {
	case *plan.Aggregate:
		return !op.Step.Partial()
	case *plan.Window:
		return true
	}
	return false
}

// multiplies reports whether g is a tree of inner joins of which one returns more
// rows than it reads from either input.
func multiplies(g *memo.Group) bool {
	e := written(g)
	if j, ok := e.Op.(*plan.Join); !ok || j.Kind != plan.Inner {
		return false
	}
	return g.Logical().Rows > max(e.Inputs[0].Logical().Rows, e.Inputs[1].Logical().Rows) ||
		comesFrom(e.Inputs[0], multiplies) || comesFrom(e.Inputs[1], multiplies)
}

// costly reports whether rows are better dropped before g than after.
func costly(g *memo.Group) bool { return grouped(g) || multiplies(g) }

// reduction filters rows by the keys of small.
type reduction struct {
	c     *Context
	small *memo.Group
}

// push returns g without rows that find no match on keys, whose left columns are
// g's. It filters below every costly operator that it can pass, and else on top
// of g if that is worthwhile. It returns nil if no filter drops a row.
func (r reduction) push(g *memo.Group, keys []plan.JoinKey, worthwhile bool) *memo.Group {
	if !comesFrom(g, costly) {
		return r.filter(g, keys, worthwhile)
	}
	e := written(g)
	inputs, changed := slices.Clone(e.Inputs), false
	for i, in := range inputs {
		if below := keysBelow(e, i, keys); len(below) > 0 {
			if fewer := r.push(in, below, worthwhile || costly(g)); fewer != nil {
				inputs[i], changed = fewer, true
			}
		}
	}
	if !changed {
		return r.filter(g, keys, worthwhile)
	}
	if _, ok := e.Op.(*plan.Ref); ok {
		return inputs[0]
	}
	return r.c.Add(e.Op, inputs...)
}

// keysBelow returns those of keys on which input i of e can be filtered in place
// of its output.
func keysBelow(e *memo.Expr, i int, keys []plan.JoinKey) []plan.JoinKey {
	var below []plan.JoinKey
	for _, k := range keys {
		if k.Left = sourceOf(e.Op, i, k.Left); e.Inputs[i].Logical().Cols.Has(k.Left) {
			below = append(below, k)
		}
	}
	return below
}

// sourceOf returns the column of input i that op copies to col, if dropping the
// input rows with one value in it drops just the output rows with that value.
// Otherwise it returns zero.
func sourceOf(op plan.Operator, i int, col props.ColID) props.ColID {
	kept := false
	switch op := op.(type) {
	case *plan.Filter:
		kept = true
	case *plan.Ref:
		kept = !op.Once
	case *plan.Aggregate:
		kept = slices.Contains(op.Keys, col)
	case *plan.Window:
		kept = slices.Contains(op.Partition, col)
	case *plan.Join:
		if op.Kind == plan.Inner {
			return equated(op, i, col)
		}
	case *plan.UnionAll:
		return op.From[i][slices.Index(op.Cols, col)]
	case *plan.Project:
		if at := slices.IndexFunc(op.Items, func(item plan.Item) bool { return item.Col == col }); at >= 0 {
			return op.Items[at].Expr.Col
		}
		kept = true
	}
	if kept {
		return col
	}
	return 0
}

// equated returns the column of one input that a key of j equates with col, or
// else col.
func equated(j *plan.Join, side int, col props.ColID) props.ColID {
	if at := slices.IndexFunc(j.Keys, func(k plan.JoinKey) bool { return k.Side(1-side) == col }); at >= 0 {
		return j.Keys[at].Side(side)
	}
	return col
}

// filter returns g ⋉ the keys of small, or nil if that is expected to drop no row.
func (r reduction) filter(g *memo.Group, keys []plan.JoinKey, worthwhile bool) *memo.Group {
	semi, from := &plan.Join{Kind: plan.Semi, Keys: keys, Reducer: true}, r.small
	// A rule that reads an input twice can leave its columns on both sides.
	if !worthwhile || g.Logical().Cols.Intersects(from.Logical().Cols) {
		return nil
	}
	if rows := g.Logical().Rows; from.Logical().Rows >= rows || estimate(r.c, semi, g.Logical(), from.Logical()).Rows >= rows {
		return nil
	}
	switch cols := props.Cols(semi.KeyCols(1)...); {
	case !from.Logical().Unique(cols):
		from = r.c.Add(&plan.Aggregate{Keys: cols.List(), Early: true}, from)
	case cols != from.Logical().Cols:
		from = r.c.Add(&plan.Project{Pass: cols}, from)
	}
	return r.c.Add(semi, g, from)
}

// reduced reports whether a semi join has been put anywhere below g to drop rows early.
func reduced(g *memo.Group) bool {
	return holds(g, func(j *plan.Join) bool { return j.Reducer })
}

// aggregatedEarly reports whether a step of an aggregate that is above g is in it.
func aggregatedEarly(g *memo.Group) bool {
	return holds(g, func(a *plan.Aggregate) bool { return a.Early })
}

// holds reports whether g, as first written, has an operator that passes a test.
func holds[T plan.Operator](g *memo.Group, test func(T) bool) bool {
	e := written(g)
	op, ok := e.Op.(T)
	return ok && test(op) || slices.ContainsFunc(e.Inputs, func(in *memo.Group) bool { return holds(in, test) })
}
