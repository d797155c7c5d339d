package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// onQueryJoins returns a rule that is applied to the query's own joins, in each
// order, and not to those that other rules derive from them.
func onQueryJoins(name string, apply func(c *Context, j *plan.Join, inputs []*memo.Group)) Rule {
	return Rule{Name: name, Pattern: search.Match[*plan.Join](), Apply: func(c *Context, match search.Binding) {
		if j, ok := match.Op.(*plan.Join); ok && (match.Rule == "" || match.Rule == "EnumerateJoins") {
			apply(c, j, match.Inputs)
		}
	}}
}

// DistinctMatches drops the repeats from an input of which one match is as good
// as many, within each worker or over all:
//
//	a ⋉ b   =>   a ⋉ Aggregate by all columns (b)
//
// It is for semi, anti and mark joins; any other returns each match.
func distinctMatches() Rule {
	return onQueryJoins("DistinctMatches", func(c *Context, j *plan.Join, in []*memo.Group) {
		right := in[1].Logical()
		if j.Kind.Outputs(1) || right.Cols.Empty() || plan.AnyVolatile(j.Filter...) || plan.AnyVolatile(j.Test) || !repeats(right, right.Cols.List()) {
			return
		}
		c.Emit(j, in[0], c.Add(&plan.Aggregate{Keys: right.Cols.List()}, in[1]))
		if c.Settings.PartialAggregation != settings.SplitNever {
			c.Emit(j, in[0], c.Add(&plan.Aggregate{Keys: right.Cols.List(), Step: plan.Partial}, in[1]))
		}
	})
}

// repeats reports whether enough rows agree on cols for removing them to pay.
func repeats(l *props.Logical, cols []props.ColID) bool {
	return !l.Unique(props.Cols(cols...)) && l.Distinct(cols) <= worthReducing*l.Rows
}

// ReduceBySemiJoin sends the keys of a small input to a large one, which drops
// the rows that cannot match before they are aggregated or exchanged:
//
//	a ⋈ Aggregate by k (b)   =>   a ⋈ Aggregate by k (b ⋉ keys of a)
//	a ⟕ b                    =>   a ⟕ (b ⋉ keys of a)
//
// The second form is for the joins whose left input cannot be broadcast: left,
// semi, anti and mark. The small input is computed twice, so it must not be
// volatile. An input whose unmatched rows are returned cannot be reduced.
func reduceBySemiJoin() Rule {
	return onQueryJoins("ReduceBySemiJoin", func(c *Context, j *plan.Join, in []*memo.Group) {
		if len(j.Keys) == 0 || c.Group().Logical().Volatile || c.Settings.JoinDistribution.Forced() {
			return
		}
		for side, large := range in {
			r, direct := reduction{c: c, small: in[1-side]}, side == 1 && j.Kind.Tracks(0)
			if j.Kind.Tracks(side) && j.Kind != plan.Semi || !direct && !isGrouped(large) || !r.cheap() {
				continue
			}
			keys := make([]plan.JoinKey, len(j.Keys))
			for i, k := range j.Keys {
				keys[i] = plan.JoinKey{Left: k.Side(side), Right: k.Side(1 - side), NullSafe: k.NullSafe}
			}
			if reduced := r.push(large, keys, direct); reduced != nil {
				inputs := slices.Clone(in)
				inputs[side] = reduced
				c.Emit(j, inputs...)
			}
		}
	})
}

// isGrouped reports whether g may be the rows of an aggregate or a window, which
// join ordering cannot look into.
func isGrouped(g *memo.Group) bool {
	switch e := written(g); e.Op.(type) {
	case *plan.Aggregate, *plan.Window:
		return true
	case *plan.Filter, *plan.Project, *plan.Ref, *plan.UnionAll:
		return slices.ContainsFunc(e.Inputs, isGrouped)
	}
	return false
}

// reduction filters rows by the keys of small.
type reduction struct {
	c     *Context
	small *memo.Group
}

// cheap reports whether small has few enough joins to be computed twice. That
// also keeps the rule from firing on every order of a large join.
func (r reduction) cheap() bool {
	const mostJoins = 3
	return joinsIn(r.small, mostJoins+1) <= mostJoins
}

// joinsIn counts the joins at the top of g, up to most.
func joinsIn(g *memo.Group, most int) int {
	e := written(g)
	if _, ok := e.Op.(*plan.Join); !ok || most <= 0 {
		return 0
	}
	n := 1 + joinsIn(e.Inputs[0], most-1)
	return n + joinsIn(e.Inputs[1], most-n)
}

// push returns g without rows that find no match on keys, whose left columns are
// g's. It filters as far down as it can, and at the top of g only if that is
// worthwhile. It returns nil if no filter pays.
func (r reduction) push(g *memo.Group, keys []plan.JoinKey, worthwhile bool) *memo.Group {
	e := written(g)
	switch e.Op.(type) {
	case *plan.Aggregate, *plan.Window:
		worthwhile = true
	default:
		if !isGrouped(g) {
			return r.filter(g, keys, worthwhile)
		}
	}
	inputs, changed := slices.Clone(e.Inputs), false
	for i, in := range inputs {
		if below := keysBelow(e.Op, i, keys); len(below) > 0 {
			if reduced := r.push(in, below, worthwhile); reduced != nil {
				inputs[i], changed = reduced, true
			}
		}
	}
	if !changed {
		return nil
	}
	if _, ok := e.Op.(*plan.Ref); ok {
		return inputs[0]
	}
	return r.c.Add(e.Op, inputs...)
}

// keysBelow returns those of keys on which input i of op can be filtered in
// place of its output.
func keysBelow(op plan.Operator, i int, keys []plan.JoinKey) []plan.JoinKey {
	var below []plan.JoinKey
	for _, k := range keys {
		if k.Left = sourceOf(op, i, k.Left); k.Left != 0 {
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

// filter returns g ⋉ small, or nil if that drops fewer rows than it sends.
func (r reduction) filter(g *memo.Group, keys []plan.JoinKey, worthwhile bool) *memo.Group {
	semi, large, small := &plan.Join{Kind: plan.Semi, Keys: keys}, g.Logical(), r.small.Logical()
	if !worthwhile || small.Rows >= large.Rows {
		return nil
	}
	cols := props.Cols(semi.KeyCols(1)...)
	sent := small.Distinct(cols.List()) * float64(r.c.Settings.Workers)
	if sent >= large.Rows || sent+estimate(r.c, semi, large, small).Rows > worthReducing*large.Rows {
		return nil
	}
	switch {
	case repeats(small, cols.List()):
		return r.c.Add(semi, g, r.c.Add(&plan.Aggregate{Keys: cols.List()}, r.small))
	case cols != small.Cols:
		return r.c.Add(semi, g, r.c.Add(&plan.Project{Pass: cols}, r.small))
	}
	return r.c.Add(semi, g, r.small)
}
