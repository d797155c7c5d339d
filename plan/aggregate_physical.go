package plan

import (
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Require implements [search.Physical]. A streaming variant is offered where a
// table below has sorted buckets.
func (a *Aggregate) Require(site *search.Site, want *props.Required) {
	keys := props.Cols(a.Keys...)
	if a.Step.Partial() {
		if !want.Local() {
			passThrough(site, a, want, site.Inputs[0])
		}
		return
	}
	d, ok := keyed(site, want.Distribution, a.Keys)
	if !ok || !plain(site, want) {
		return
	}
	if site.Cluster.AlwaysSplit && site.Cluster.Workers > 1 && a.Step == Whole && a.splits() {
		// Only the final step may have rows moved for it.
		d.AsFound = true
	}
	if !want.Local() && !a.Streaming {
		site.Offer(a, needing(d))
	}
	if (a.Streaming || site.Inputs[0].Sorted && d.Lifespans != 0) && want.Order.Cols().With(want.Grouped...).SubsetOf(keys) {
		streaming := *a
		streaming.Streaming = true
		for _, order := range a.ordersFor(want, site.Out) {
			site.Offer(&streaming, props.Required{Distribution: d, Grouped: a.Keys, Order: order})
		}
	}
}

// ordersFor returns orders under which rows that are grouped on all keys meet want.
// To be grouped on some of the keys too, they must be sorted on those first.
func (a *Aggregate) ordersFor(want *props.Required, l *props.Logical) []props.Ordering {
	if have := (props.Delivered{Order: want.Order, Grouped: a.Keys}); have.GroupedOn(want.Grouped, l) {
		return []props.Ordering{want.Order}
	}
	if len(want.Order) > 0 {
		return nil
	}
	var orders []props.Ordering
	for _, nullsFirst := range []bool{false, true} {
		// Each column leads in one.
		for lead := range want.Grouped {
			order := props.Ascending(slices.Concat(want.Grouped[lead:], want.Grouped[:lead])...)
			for i := range order {
				order[i].NullsFirst = nullsFirst
			}
			orders = append(orders, order)
		}
	}
	return orders
}

// Deliver implements [search.Physical].
func (a *Aggregate) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	in, keys := inputs[0], props.Cols(a.Keys...)
	d := placed(in, keys)
	volatile := slices.ContainsFunc(a.Calls, func(c AggCall) bool { return c.Volatile() })
	if err := repeatable(inputs, volatile || a.Step.Partial()); err != nil {
		return d, err
	}
	if a.Streaming {
		if !in.Delivered.GroupedOn(a.Keys, in.Logical) {
			return d, &search.Unmet{Need: props.Required{Grouped: a.Keys}}
		}
		d = in.Delivered.Restrict(in.Logical, keys)
	}
	if a.Step.Partial() {
		return d, nil
	}
	return d, together(inputs, a.Keys)
}

// requireTogether offers an operator that adds columns to rows that are
// together on keys.
func requireTogether(site *search.Site, op search.Physical, want *props.Required, keys []props.ColID) {
	if d, ok := keyed(site, want.Distribution, keys); ok && unordered(site, want) {
		site.Offer(op, needing(d))
	}
}

func deliverTogether(inputs []*Node, keys []props.ColID, volatile bool) (props.Delivered, error) {
	d := placed(inputs[0], inputs[0].Logical.Cols)
	if err := repeatable(inputs, volatile); err != nil {
		return d, err
	}
	return d, together(inputs, keys)
}

// Require implements [search.Physical].
func (m *MarkDistinct) Require(site *search.Site, want *props.Required) {
	requireTogether(site, m, want, m.Keys)
}

// Deliver implements [search.Physical].
func (m *MarkDistinct) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	return deliverTogether(inputs, m.Keys, true)
}

// Require implements [search.Physical].
func (w *Window) Require(site *search.Site, want *props.Required) {
	if w.Ranged {
		w.requireRanges(site, want)
		return
	}
	requireTogether(site, w, want, w.Partition)
}

// Deliver implements [search.Physical].
func (w *Window) Deliver(out *props.Logical, inputs []*Node) (props.Delivered, error) {
	if w.Ranged {
		return w.deliverRanges(inputs)
	}
	return deliverTogether(inputs, w.Partition, out.Volatile && !inputs[0].Logical.Volatile)
}

// Require implements [search.Physical].
func (e *Expand) Require(site *search.Site, want *props.Required) {
	wide, kept := e.projection().widen(site.Inputs[0])
	d := want.Distribution
	switch {
	case want.Local() || want.Keyed() && e.Present != 0:
		return
	case want.Kind == props.Exact && !kept.HasAll(want.Keys):
		return
	case want.Kind == props.Together:
		// A column that some sets blank says nothing of the input row.
		if d.Keys = props.Cols(want.Keys...).Intersect(kept).List(); len(d.Keys) == 0 && !inOneBucket(&d, &wide) {
			return
		}
	}
	passThrough(site, e, &props.Required{Distribution: d}, &wide)
}

// Deliver implements [search.Physical].
func (e *Expand) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	d := props.Delivered{Placement: inputs[0].Delivered.Placement}
	if e.Present == 0 {
		wide, kept := e.projection().widen(inputs[0].Logical)
		d.Partitionings = inputs[0].Delivered.Partitionings
		d = d.Restrict(&wide, kept)
	}
	return d, ordinary(inputs, 0)
}
