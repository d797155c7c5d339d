package rules

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/joingraph"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// This file keeps the work on a query's regions within the budget.

// A region's orders take this much work for each unit of their size: as a rule, and
// if nothing is pruned.
const (
	usualWork = 2
	mostWork  = 6
)

// Finding greedy orders may take one in orderingShare of the budget, before variants go without.
const orderingShare = 10

// reserve sets work aside for the deferred orders of r. A region that has another's
// relations competes with it and shares its sets, so each relation is paid for once.
func (c *Context) reserve(r *region, groups map[joingraph.Set]*memo.Group) {
	if !r.lazy {
		return
	}
	all, fresh := r.graph.All(), 0
	for i := range all.All() {
		if notes := c.notes(groups[joingraph.Single(i)]); notes.joined == nil {
			notes.joined, fresh = r, fresh+1
		}
	}
	c.reserved += usualWork * r.orders.Size * max(1, fresh) / all.Len()
}

// variesLargeRegion reports whether a rule has made g out of the greedy order of a region that was
// too large to search, and to find that anew for each such variant would take most of the time. That is so if
// g has all but a few of its many relations from such regions, or if greedy orders have had their share of the budget.
func (c *Context) variesLargeRegion(g *joingraph.Graph, groups map[joingraph.Set]*memo.Group) bool {
	const many, few = 40, 2
	n, spent := g.All().Len(), c.ordering > max(c.Settings.Budget, settings.Default().Budget)/orderingShare
	if n <= many && !spent {
		return false
	}
	fresh, searched := 0, 0
	for i := range g.All().All() {
		if r := c.notes(groups[joingraph.Single(i)]).joined; r == nil {
			fresh++
		} else if r.orders.Complete {
			searched++
		}
	}
	return n > many && fresh+searched <= few || spent && 2*fresh <= n
}

// countingEstimator counts the estimates that an enumerator asks for, which make no group.
type countingEstimator struct {
	search.Estimator
	asked int
}

func (e *countingEstimator) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	e.asked++
	return e.Estimator.Estimate(op, out, inputs)
}
