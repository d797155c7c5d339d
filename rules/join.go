package rules

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// HashJoin builds on the right input:
//
//	Join(a, b)   =>   HashJoin(a, b)
func hashJoin() Rule {
	return essential(On("HashJoin", func(c *Context, j *plan.Join, in []*memo.Group) {
		if !j.Mirrored || maySwap(&c.Settings, j.Mirror()) {
			buildOn(c, j, in, 1)
		}
	}))
}

// SwapHashJoin builds on the left input:
//
//	Join(a, b)   =>   HashJoin(b, a), with left and right exchanged in its kind
//
// A mark join has no mirror image. A forced distribution with a fixed order
// pins the sides, and a forced broadcast is not to be dodged by turning the
// join into one that cannot broadcast.
func swapHashJoin() Rule {
	return essential(On("SwapHashJoin", func(c *Context, j *plan.Join, in []*memo.Group) {
		if j.Mirrored || maySwap(&c.Settings, j) {
			buildOn(c, j, in, 0)
		}
	}))
}

// buildOn emits the hash join that builds on one input of j. Where orders are built
// on demand, so is an inner join that builds on its larger input.
func buildOn(c *Context, j *plan.Join, in []*memo.Group, side int) {
	probe, build := in[1-side], in[side]
	if p := c.notes(c.Group()).part; p == nil || !p.region.lazy || j.Kind != plan.Inner || build.Logical().Rows <= probe.Logical().Rows {
		c.Emit(hashed(c, j, build, side), probe, build)
		return
	}
	floor := c.floorsOf(probe).probe + c.floorsOf(build).build + c.floorsOf(c.Group()).write
	c.Defer(floor, func() { c.Emit(hashed(c, j, build, side), probe, build) }, probe, build)
}

func hashed(c *Context, j *plan.Join, build *memo.Group, side int) *plan.HashJoin {
	if side == 0 {
		j = j.Mirror()
	}
	return &plan.HashJoin{Join: *j, Method: method(&c.Settings, build)}
}

// maySwap reports whether a join may leave the sides that it was written with.
func maySwap(s *settings.Settings, written *plan.Join) bool {
	kind := written.Kind.Mirror()
	pinned := s.JoinDistribution.Forced() && !s.JoinReordering.ByCost()
	dodges := s.JoinDistribution == settings.Broadcast && kind.Tracks(1) && !written.Kind.Tracks(1)
	return kind != "" && !pinned && !dodges
}

// method returns the limit that the settings put on a join with that build
// side. As in Presto, a single row may always be broadcast.
func method(s *settings.Settings, build *memo.Group) plan.JoinMethod {
	switch {
	case s.JoinDistribution == settings.Broadcast:
		return plan.BroadcastOnly
	case s.JoinDistribution != settings.Partitioned && (s.MaxBroadcastSize == 0 || build.Logical().Bytes() <= float64(s.MaxBroadcastSize)):
		return ""
	case build.Logical().AtMostOneRow():
		return ""
	}
	return plan.PartitionedOnly
}

// MergeJoin joins without a hash table where both inputs have sorted buckets
// below them:
//
//	Join(a, b)   =>   MergeJoin(a, b)
//
// It is for inner and left joins on keys under which NULL matches nothing.
func mergeJoin() Rule {
	return On("MergeJoin", func(c *Context, j *plan.Join, in []*memo.Group) {
		if in[0].Logical().Sorted && in[1].Logical().Sorted && j.Mergeable() {
			c.Emit(&plan.MergeJoin{Join: *j}, in...)
		}
	})
}
