package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// KeepPartitions computes windows only for the partitions that have a row which a filter above keeps:
//
//	Filter m = 5 (Window partition by k (x))   =>   Filter m = 5 (Window partition by k (x ⋉ Filter m = 5 (x) on k))
//
// The input is computed twice, so both copies must agree. The rule is for few such rows.
func keepPartitions() Rule {
	return On("KeepPartitions", func(c *Context, f *plan.Filter, in []*memo.Group) {
		above, rows, keys := underWindows(in[0])
		if keys.Empty() || c.Settings.Workers == 1 || rows.Logical().Rows < leastDropped || c.witnessed(rows) {
			return
		}
		terms := slices.DeleteFunc(slices.Clone(f.Conjuncts), func(s *plan.Scalar) bool {
			return !s.Cols().SubsetOf(rows.Logical().Cols) || s.Volatile || s.CanFail()
		})
		if len(terms) == 0 || rows.Logical().Volatile || varies(rows) {
			return
		}
		filter := &plan.Filter{Conjuncts: terms}
		if estimate(c, filter, rows.Logical()).Rows >= rows.Logical().Distinct(keys.List())/2 {
			return
		}
		g := c.withKeysOf(rows, c.Add(filter, rows), keys.List(), fmt.Sprint("of the rows kept of ", above[0].Group().Logical().Cols, terms))
		for _, e := range slices.Backward(above) {
			g = c.Add(e.Op, g)
		}
		emitIfAsStrong(c, f, g)
	})
}

// underWindows returns the windows at the top of g with the projections among them, the input
// of the last, and the columns of that by which all the windows are partitioned.
func underWindows(g *memo.Group) (above []*memo.Expr, rows *memo.Group, keys props.ColSet) {
	const most = 16
	var path []*memo.Expr
	for e := written(g); len(path) < most; e = written(e.Inputs[0]) {
		w, isWindow := e.Op.(*plan.Window)
		if _, isProject := e.Op.(*plan.Project); !isWindow && (!isProject || rows == nil) {
			break
		}
		if path = append(path, e); !isWindow {
			continue
		}
		if rows == nil {
			keys = props.Cols(w.Partition...)
		}
		above, rows, keys = path, e.Inputs[0], keys.Intersect(props.Cols(w.Partition...))
	}
	return above, rows, keys
}
