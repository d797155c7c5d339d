package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file has what the rules share that give a join a key by repeating the rows of one input.

// manyPairs is how many pairs a join must test for each row that it reads, to get such a key.
const manyPairs = 8

// mayGetKey reports whether j tests many pairs, and may have rows of its right input repeated.
func mayGetKey(j *plan.Join, in []*memo.Group) bool {
	left, right := in[0].Logical(), in[1].Logical()
	return len(j.Filter) > 0 && !j.Kind.Tracks(1) && !plan.AnyVolatile(j.Filter...) && j.Pairs(left, right) >= manyPairs*(left.Rows+right.Rows)
}

// repeatable returns the input of j that all of own are computed from, if j may have its rows
// repeated and other is computed from the other input. None may fail. Otherwise it returns -1.
func repeatable(j *plan.Join, in []*memo.Group, other *plan.Scalar, own ...*plan.Scalar) int {
	from := func(side int, s *plan.Scalar) bool {
		return !s.Cols().Empty() && s.Cols().SubsetOf(in[side].Logical().Cols) && !s.CanFail()
	}
	for side := range in {
		if (side == 1 || j.Kind == plan.Inner) && from(1-side, other) && !slices.ContainsFunc(own, func(s *plan.Scalar) bool { return !from(side, s) }) {
			return side
		}
	}
	return -1
}

// emitKeyed emits j over new inputs, with one more key.
func (c *Context) emitKeyed(j plan.Join, inputs []*memo.Group, values [2]*plan.Scalar) {
	out := c.Group().Logical().Cols
	var key [2]props.ColID
	for side, in := range inputs {
		var items []plan.Item
		cols := in.Logical().Cols
		key[side] = computed(c, values[side], cols, &items)
		inputs[side] = projected(c, in, cols.Intersect(out.Union(j.Uses()).With(key[side])), items)
	}
	j.Keys = append(slices.Clip(j.Keys), plan.JoinKey{Left: key[0], Right: key[1]})
	emitIfAsStrong(c, omitting(j, out, inputs...), inputs...)
}
