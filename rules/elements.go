package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

// JoinElements gives a key to a join that looks for a value of one input in an array of the other:
//
//	a ⋈ b on list_contains(b.ids, a.id)   =>   a ⋈ Unnest e of list_distinct(b.ids) (b) on a.id = e
//
// The value equals at most one of the distinct elements, so no pair is found twice.
func joinElements() Rule {
	return On("JoinElements", func(c *Context, j *plan.Join, in []*memo.Group) {
		for i, s := range j.Filter {
			array, value, ok := near.Among(s)
			if !ok || !mayGetKey(j, in) {
				continue
			}
			side := repeatable(j, in, value, array)
			if side < 0 {
				continue
			}
			element := plan.Item{Col: c.Columns.Keyed("element", fmt.Sprint(array, " for ", value), array.Type.Elem()), Expr: plan.Call("list_distinct", array.Type, array)}
			if in[0].Logical().Cols.Has(element.Col) || in[1].Logical().Cols.Has(element.Col) {
				continue // An earlier firing has made it.
			}
			var keys [2]*plan.Scalar
			if keys[side], keys[1-side] = c.Columns.Ref(element.Col), value; value.Type != array.Type.Elem() {
				keys[side] = plan.Call(plan.Cast, value.Type, keys[side])
			}
			inputs, rest := slices.Clone(in), *j
			inputs[side], rest.Filter = c.Add(&plan.Unnest{Arrays: []plan.Item{element}}, in[side]), slices.Concat(j.Filter[:i], j.Filter[i+1:])
			if kept := array.NullOn().Intersect(c.Group().Logical().NotNull); !kept.Empty() {
				rest.Filter = append(rest.Filter, plan.Test(plan.Not, plan.Test(plan.IsNull, array))) // The plan must show it.
			}
			c.emitKeyed(rest, inputs, keys)
			return
		}
	})
}
