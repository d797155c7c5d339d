// Package enforcers provides the operators that change where rows are, or
// their order, or apply a join's filter, and do nothing else. No other rule makes one.
//
// An enforcer is offered whenever a goal asks for what it provides, and then
// competes on cost with the plans that deliver that by themselves. An exchange
// asks for a plan with no enforcer on top, so exchanges never stack, and one
// over an input that already satisfies the goal loses to that input.
package enforcers

import (
	"github.com/weir/weir/internal/streams"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Default returns the built-in enforcers: Gather, MergingGather, Hash,
// BucketHash, Broadcast, RoundRobin, Sort, SkewHash, Range, GatherInTurn and
// ApplyFilter.
func Default() []search.Enforcer {
	return []search.Enforcer{
		{Name: "Gather", Apply: gather},
		{Name: "MergingGather", Apply: mergingGather},
		{Name: "Hash", Apply: systemHash},
		{Name: "BucketHash", Apply: bucketHash},
		{Name: "Broadcast", Apply: broadcast},
		{Name: "RoundRobin", Apply: roundRobin},
		{Name: "Sort", Apply: sort},
		{Name: "LocalExchange", Apply: localExchange, Streams: streams.Require},
		{Name: "SkewHash", Apply: skewHash},
		{Name: "Range", Apply: byRanges},
		{Name: "GatherInTurn", Apply: gatherInTurn},
		{Name: "ApplyFilter", Apply: applyFilter, Filters: true},
	}
}

// movable reports whether want asks only for a distribution, and lets an
// exchange provide it.
func movable(want *props.Required) bool { return !want.Local() && !want.AsFound }

// offer tries an exchange over the group computed with distribution from, and
// over the group computed a bucket at a time.
func offer(site *search.Site, exchange *plan.Exchange, from props.Distribution) {
	site.Offer(exchange, props.Required{Distribution: from, Bare: true})
	for _, n := range site.Cluster.Lifespans(site.Out) {
		site.Offer(exchange, props.Required{Distribution: props.Distribution{Spread: true, Lifespans: int32(n)}, Bare: true})
	}
}

func routed(kind plan.RouteKind) *plan.Exchange {
	return &plan.Exchange{Routing: plan.Routing{Kind: kind}}
}

// gather brings spread rows to one node.
func gather(site *search.Site, want *props.Required) {
	if want.Kind == props.Single && movable(want) {
		offer(site, routed(plan.Gather), props.SpreadOut())
	}
}

// gathersInOrder reports whether want asks only for sorted rows on one node, and
// lets an exchange provide them.
func gathersInOrder(want *props.Required) bool {
	return want.Kind == props.Single && len(want.Order) > 0 && len(want.Grouped)+len(want.Extra) == 0 && !want.AsFound
}

// mergingGather brings sorted streams to one node and keeps their order.
func mergingGather(site *search.Site, want *props.Required) {
	if gathersInOrder(want) {
		exchange := routed(plan.Gather)
		exchange.Order = want.Order
		site.Offer(exchange, props.Required{Distribution: props.SpreadOut(), Order: want.Order})
	}
}

// broadcast copies every row to every worker.
func broadcast(site *search.Site, want *props.Required) {
	if want.Kind == props.Replicated && movable(want) {
		offer(site, routed(plan.Broadcast), props.Distribution{})
	}
}

// roundRobin deals out the rows of one node, or rows that come a bucket at a time.
func roundRobin(site *search.Site, want *props.Required) {
	if want.Kind == props.Any && want.Lifespans == 0 && movable(want) {
		offer(site, routed(plan.RoundRobin), props.OnSingleNode())
	}
}

// sort orders each stream. Rows sorted on some columns are also grouped on them.
func sort(site *search.Site, want *props.Required) {
	if len(want.Order)+len(want.Grouped) == 0 {
		return
	}
	sorted := props.Delivered{Order: orderFor(want)}
	if sorted.GroupedOn(want.Grouped, site.Out) {
		site.Offer(&plan.Sort{Order: sorted.Order}, props.Required{Distribution: want.Distribution, Extra: want.Extra})
	}
}
