package rules

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// PoolMatches copies the build side of a right, full, right semi or right anti join,
// whole or for its hot keys, and has the workers tell each other which copies matched:
//
//	HashJoin right(a, b)   =>   HashJoin right(a as found, b on every worker), pooling matches
func poolMatches() Rule {
	return On("PoolMatches", func(c *Context, j *plan.HashJoin, in []*memo.Group) {
		probe, build := in[0].Logical(), in[1].Logical()
		if !j.Kind.Tracks(1) || !spreadsRows(&c.Settings, j) || probe.Rows < leastDropped || plan.AnyVolatile(j.Filter...) {
			return
		}
		pooled := *j
		pooled.Pooled = true
		// Only a filter that reaches into the probe side's own joins has an exchange to spare.
		filters := j.Drops[1] != nil || j.Drops[0] != nil && j.Drops[0].AboveJoins
		if j.Method != plan.PartitionedOnly && !filters && build.Rows < probe.Rows && build.Rows < mostCopied(c, probe, j.KeyCols(0)) {
			c.Emit(new(pooled), in...)
		}
		for _, hot := range hotJoins(c, &pooled, in) {
			if probed := &hot.Hot.Left; len(probed.Spread) > 0 || probed.SpreadsNull {
				c.Emit(hot, in...)
			}
		}
	})
}

// mostCopied bounds a build side that is copied whole. It must be tiny beside the
// probe side, or smaller than that side's commonest key, which a hash cannot divide.
func mostCopied(c *Context, probe *props.Logical, keys []props.ColID) float64 {
	if len(keys) == 0 {
		return probe.Rows
	}
	return probe.Rows * max(1/float64(tiny*c.Settings.Workers), heaviestShare(probe, keys, props.NullsAnywhere))
}
