// Package newrule adds an exploration rule.
package newrule

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
)

// SemiToInner offers an inner join for a semi join:
//
//	a SEMI JOIN b on a.k = b.k   =>   a JOIN (DISTINCT b.k) on a.k = b.k
//
// It would be wrong with a further condition, such as a.x < b.x: several
// distinct rows of b could then match one row of a, and repeat it.
func SemiToInner() rules.Rule {
	return rules.On("SemiToInner", func(c *rules.Context, j *plan.Join, in []*memo.Group) {
		if j.Kind != plan.Semi || len(j.Keys) == 0 || len(j.Filter) > 0 {
			return
		}
		keys := props.Cols(j.KeyCols(1)...)
		distinct := c.Add(&plan.Aggregate{Keys: keys.List()}, in[1])
		c.Emit(&plan.Join{Kind: plan.Inner, Keys: j.Keys, Omit: j.Omit.Union(keys)}, in[0], distinct)
	})
}
