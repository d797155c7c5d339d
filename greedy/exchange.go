package greedy

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
)

// route puts a streaming exchange on top of a plan.
func route(in placed, r plan.Routing) *plan.Node {
	return rebuild(in.node, &plan.Exchange{Routing: r}, in.node)
}

// gather brings the rows to one node, unless they are there.
func gather(in placed) placed {
	if in.single {
		return in
	}
	return placed{route(in, plan.Routing{Kind: plan.Gather}), actual{single: true}}
}

// deal spreads the rows evenly over the workers.
func deal(in placed) placed { return placed{node: route(in, plan.Routing{Kind: plan.RoundRobin})} }

// broadcast gives every worker all the rows.
func broadcast(in placed) *plan.Node {
	if local := readEverywhere(in.node); local != nil {
		return local
	}
	return route(in, plan.Routing{Kind: plan.Broadcast})
}

// readEverywhere returns a plan in which each worker computes all of n from its
// own copy of a table, or nil if n is more than a filtered replicated table.
func readEverywhere(n *plan.Node) *plan.Node {
	if !n.Logical.Replicable {
		return nil
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		for _, layout := range op.Table.Reader().Layouts(op.Table) {
			if layout.Kind == catalog.Replicated {
				whole := *op
				whole.Layout, whole.Place = layout, props.EveryWorker
				return rebuild(n, &whole)
			}
		}
	case *plan.Filter, *plan.Project:
		if in := readEverywhere(n.Inputs[0]); in != nil {
			return rebuild(n, op, in)
		}
	}
	return nil
}

// hashOn returns the partitioning that an operator picks for itself. A
// materialized exchange needs the function of a temporary table.
func (p *planner) hashOn(keys []props.ColID) partitioning {
	if p.settings.ExchangeMaterialization == settings.MaterializeAll {
		return partitioning{function: &props.Bucketing{Name: "temporary", Buckets: p.settings.HashPartitionCount}, keys: keys}
	}
	return partitioning{keys: keys}
}

// shuffle repartitions the rows, through a temporary table if the settings ask
// for that. With no keys it gathers them.
func (p *planner) shuffle(in placed, to partitioning) placed {
	if !to.known() {
		return gather(in)
	}
	op := &plan.Exchange{
		Routing:      to.routing(props.NullsTogether),
		Materialized: p.settings.ExchangeMaterialization == settings.MaterializeAll,
	}
	return placed{rebuild(in.node, op, in.node), actual{nodes: to, streams: to}}
}

func (p partitioning) routing(nulls props.Nulls) plan.Routing {
	return plan.Routing{Kind: plan.Hash, Partitioning: props.Partitioning{Func: p.function, Keys: p.keys, Nulls: nulls}}
}

// common returns a's keys under a function by which the rows of both a and b
// can be read with no exchange, if there is one.
func (p *planner) common(a, b partitioning) (partitioning, bool) {
	if a.function.Equal(b.function) {
		if b.connector == nil {
			a.connector = nil // What runs in step with b cannot be folded if b cannot.
		}
		return a, true
	}
	if p.settings.FoldBuckets != settings.On || a.connector == nil || b.connector == nil {
		return a, false
	}
	folded, ok := a.connector.Common(*a.function, *b.function)
	if ok {
		a.function = &folded
	}
	return a, ok
}
