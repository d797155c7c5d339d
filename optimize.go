package weir

import (
	"context"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Optimize returns the cheapest plan for q, which it leaves untouched. It stops
// with the context's error if that is cancelled.
//
// If the budget cuts the search short, the plan is marked incomplete, and is
// the greedy planner's where that is cheaper. So it is, though complete, if all
// exchanges are to be materialized: Presto's semi joins stream theirs even then.
func (o *Optimizer) Optimize(ctx context.Context, q *plan.Query) (*Result, error) {
	normal, err := o.normalized(ctx, q, o.Settings)
	if err != nil {
		return nil, err
	}
	cluster := clusterFor(normal, o.Settings)
	r, err := o.search(ctx, normal, cluster)
	if err != nil {
		return nil, err
	}
	// A temporary table costs more than the exchange that it replaces. It pays
	// only by letting a step that is too large run a bucket at a time.
	if o.Settings.ExchangeMaterialization == "" && cluster.Grouped && o.tooLarge(r.Root) != nil {
		cluster.Temporary = temporaryBucketing(o.Settings)
		cluster.Hashes = append(cluster.Hashes, cluster.Temporary)
		stored, err := o.search(ctx, normal, cluster)
		if err != nil {
			return nil, err
		}
		if stored.Search.Complete || stored.Plan.Cost < r.Plan.Cost {
			r = stored
		}
	}
	mayInline := o.Settings.CTEMaterialization == "" && choosesSharing(q.Root)
	if r.Search.Complete && !mayInline && o.Settings.ExchangeMaterialization != settings.MaterializeAll {
		return r, nil
	}
	return o.noDearerThanGreedy(ctx, q, r, mayInline)
}

func (o *Optimizer) search(ctx context.Context, q *plan.Query, cluster search.Cluster) (*Result, error) {
	root, bound := rules.Prepare(q, o.Settings, o.Rules)
	found, err := search.Run(ctx, root, search.Config{
		Rules:           bound,
		Enforcers:       o.Enforcers,
		Estimator:       o.Estimator,
		Model:           o.Model,
		Cluster:         cluster,
		Budget:          o.Settings.Budget,
		NoPruning:       o.Settings.Pruning == settings.Off,
		OnlyUnsatisfied: o.Settings.EnforcerPolicy == settings.Unsatisfied,
		Observer:        o.Observer,
	})
	if err != nil {
		return nil, err
	}
	return o.result(found.Plan, q.Columns, found)
}

// noDearerThanGreedy returns r unless the greedy plan is cheaper. Greedy may fail
// on an operator from another package, which leaves r as it is.
//
// A CTE that the memo inlines is still a wall to rewrites and join order, and one
// that greedy inlines is not. If that may be why it wins, the search runs again
// with every CTE inlined first.
func (o *Optimizer) noDearerThanGreedy(ctx context.Context, q *plan.Query, r *Result, mayInline bool) (*Result, error) {
	const rounding = 1e-12 // The planners add the same costs in different orders.
	g, err := o.Greedy(ctx, q)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil || g.Plan.Cost*(1+rounding) >= r.Plan.Cost:
	case mayInline && r.Search.Complete:
		inlining := *o
		inlining.Settings.CTEMaterialization = settings.MaterializeNone
		inlined, err := inlining.Optimize(ctx, q)
		if err != nil || inlined.Plan.Cost < r.Plan.Cost {
			return inlined, err
		}
	default:
		r.Root, r.Plan = g.Root, g.Plan
		r.Plan.Complete = r.Search.Complete
	}
	return r, nil
}

// choosesSharing reports whether a query has a CTE that may be shared or inlined.
// One that a late rewrite inlines counts: it was a wall to the earlier ones.
func choosesSharing(root *plan.Node) bool {
	for n := range root.All() {
		if _, ok := n.Op.(*plan.With); ok {
			return true
		}
	}
	return false
}

// clusterFor returns what the settings let an engine do with the tables of q.
func clusterFor(q *plan.Query, s settings.Settings) search.Cluster {
	c := search.Cluster{Workers: s.Workers, Hashes: []*props.Bucketing{nil}, Grouped: s.GroupedExecution != settings.Off}
	if s.ExchangeMaterialization == settings.MaterializeAll {
		c.Temporary, c.AlwaysMaterialize = temporaryBucketing(s), true
		c.Hashes[0] = c.Temporary
	}
	if s.FoldBuckets != settings.Off {
		c.Common = commonBucketing(q)
	}
	return c
}

func temporaryBucketing(s settings.Settings) *props.Bucketing {
	return &props.Bucketing{Name: "temporary", Buckets: s.HashPartitionCount}
}

// commonBucketing returns a function that asks the connectors of q's tables.
func commonBucketing(q *plan.Query) func(a, b props.Bucketing) (props.Bucketing, bool) {
	var tables []*catalog.Table
	for n := range q.Root.All() {
		if scan, ok := n.Op.(*plan.Scan); ok && !slices.Contains(tables, scan.Table) {
			tables = append(tables, scan.Table)
		}
	}
	return func(a, b props.Bucketing) (props.Bucketing, bool) {
		for _, t := range tables {
			if common, ok := t.Reader().Common(a, b); ok {
				return common, true
			}
		}
		return props.Bucketing{}, false
	}
}
