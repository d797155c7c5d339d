package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// The rules in this file compute the input of windows twice, so both copies must agree.

// KeepPartitions computes windows only for the partitions that have a row which a filter above keeps:
//
//	Filter m = 5 (Window partition by k (x))   =>   Filter m = 5 (Window partition by k (x ⋉ Filter m = 5 (x) on k))
func keepPartitions() Rule {
	return On("KeepPartitions", func(c *Context, f *plan.Filter, in []*memo.Group) {
		w, ok := c.partitioned(in[0])
		if !ok {
			return
		}
		terms := slices.DeleteFunc(slices.Clone(f.Conjuncts), func(s *plan.Scalar) bool {
			return !s.Cols().SubsetOf(w.rows.Logical().Cols) || s.Volatile || s.CanFail()
		})
		if len(terms) > 0 {
			w.emitFor(c, f, &plan.Filter{Conjuncts: terms})
		}
	})
}

// LimitPartitions is KeepPartitions for a top-N. Its rows are among each worker's first, with their ties:
//
//	TopN n by t (Window partition by k (x))   =>   TopN n by t (Window partition by k (x ⋉ GroupLimit rank <= n by t (x) on k))
func limitPartitions() Rule {
	return On("LimitPartitions", func(c *Context, l *plan.Limit, in []*memo.Group) {
		w, ok := c.partitioned(in[0])
		if !ok {
			return
		}
		first := l.PartialStep()
		if first == nil || first.Count == 0 {
			return
		}
		order := l.Order
		if at := slices.IndexFunc(order, func(k props.SortKey) bool { return !w.rows.Logical().Cols.Has(k.Col) }); at >= 0 {
			order = order[:at]
		}
		if len(order) > 0 {
			w.emitFor(c, l, &plan.GroupLimit{Order: order, Count: first.Count, Func: "rank"})
		}
	})
}

// nearby is how many operators down these rules look.
const nearby = 16

// windowed is the windows at the top of a group.
type windowed struct {
	// steps are those windows and the projections among them, from the top down to rows.
	steps []*memo.Expr
	rows  *memo.Group
	// keys are the columns by which all of them are partitioned.
	keys props.ColSet
}

// partitioned returns the windows at the top of g, if they have many rows and a key in common.
func (c *Context) partitioned(g *memo.Group) (w windowed, ok bool) {
	steps := 0
	for e, depth := written(g), 1; depth <= nearby; e, depth = written(e.Inputs[0]), depth+1 {
		if window, isWindow := e.Op.(*plan.Window); isWindow {
			if steps == 0 {
				w.keys = props.Cols(window.Partition...)
			}
			steps, w.rows, w.keys = depth, e.Inputs[0], w.keys.Intersect(props.Cols(window.Partition...))
		} else if _, projects := e.Op.(*plan.Project); !projects {
			break
		}
	}
	if w.keys.Empty() || c.Settings.Workers == 1 || w.rows.Logical().Rows < leastDropped || c.thinned(w.rows) || w.rows.Logical().Volatile {
		return w, false
	}
	for e := written(g); len(w.steps) < steps; e = written(e.Inputs[0]) {
		w.steps = append(w.steps, e)
	}
	return w, true
}

// thinned reports whether a rule has already dropped rows of g for the windows above it.
func (c *Context) thinned(g *memo.Group) bool {
	for range nearby {
		e := written(g)
		if _, limits := e.Op.(*plan.GroupLimit); limits || witnessed(g) {
			return true
		} else if len(e.Inputs) == 0 {
			break
		}
		g = e.Inputs[0]
	}
	return false
}

// emitFor emits top over the partitions of the rows that pick returns, if those are few.
func (w windowed) emitFor(c *Context, top, pick plan.Operator) {
	rows, keys := w.rows.Logical(), w.keys.List()
	if estimate(c, pick, rows).Rows >= rows.Distinct(keys)/2 || variesIn(w.rows, w.keys) {
		return
	}
	g := c.withKeysOf(w.rows, c.Add(pick, w.rows), keys, fmt.Sprint("of the rows for ", pick.Name(), " ", plan.Describe(pick, nil)))
	for _, e := range slices.Backward(w.steps) {
		g = c.Add(e.Op, g)
	}
	emitIfAsStrong(c, top, g)
}
