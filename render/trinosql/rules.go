package trinosql

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// prunesPartitions keeps r to the joins whose dynamic filter Trino can be counted
// on to use: those on one key that is a partition column of the probe side. For
// other columns it skips only the row groups whose ranges allow, and tests no row.
func prunesPartitions(r rules.Rule) rules.Rule {
	apply := r.Apply
	r.Apply = func(c *rules.Context, match search.Binding) {
		j, ok := match.Op.(*plan.HashJoin)
		if ok && len(j.Keys) == 1 && (j.Kind == plan.Inner || len(j.Filter) == 0) && fromPartitions(match.Inputs[0], j.Keys[0].Left) {
			filtering := *c
			filtering.Settings.RuntimeFilters = settings.On
			apply(&filtering, match)
		}
	}
	return r
}

// fromPartitions reports whether a column of g is, or equals, one that a table is partitioned by.
func fromPartitions(g *memo.Group, col props.ColID) bool {
	e, equal := g.Exprs()[0], g.Logical().Equal.Closure(props.Cols(col))
	if scan, ok := e.Op.(*plan.Scan); ok {
		return scan.PartitionCols().Intersects(equal)
	}
	for i, in := range e.Inputs {
		cols := equal.Intersect(in.Logical().Cols)
		if u, ok := e.Op.(*plan.UnionAll); ok {
			cols = props.Cols(u.Down(i, []props.ColID{col})...)
		}
		if slices.ContainsFunc(cols.List(), func(c props.ColID) bool { return fromPartitions(in, c) }) {
			return true
		}
	}
	return false
}
