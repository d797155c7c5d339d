package rangesort

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Exchange sends each row to the worker that has its range.
type Exchange struct{ Ranges Ranges }

// Name implements [plan.Operator].
func (*Exchange) Name() string { return "RangeExchange" }

// Derive implements [plan.Operator].
func (*Exchange) Derive(in []*props.Logical) props.Logical { return *in[0] }

// Describe implements [plan.Describer].
func (e *Exchange) Describe(names props.Namer) string { return e.Ranges.Format(names) }

// Route implements [plan.Remote].
func (e *Exchange) Route() plan.Routing {
	return plan.Routing{Kind: plan.Computed, Target: e.Ranges.Worker()}
}

// Require implements [search.Physical]. Only the enforcer makes an Exchange.
func (*Exchange) Require(*search.Site, *props.Required) {}

// Deliver implements [search.Physical].
func (e *Exchange) Deliver(_ *props.Logical, in []*plan.Node) (props.Delivered, error) {
	d, err := e.Route().Deliver(in[0])
	d.Extra = []props.Property{e.Ranges}
	return d, err
}

// Concat brings sorted ranges to one node, a worker at a time.
type Concat struct {
	Ranges Ranges
	Order  props.Ordering
}

// Name implements [plan.Operator].
func (*Concat) Name() string { return "Concat" }

// Derive implements [plan.Operator].
func (*Concat) Derive(in []*props.Logical) props.Logical { return *in[0] }

// Route implements [plan.Remote]. The rows arrive as a merge would give them.
func (c *Concat) Route() plan.Routing { return plan.Routing{Kind: plan.Gather, Order: c.Order} }

func (c *Concat) need() props.Required {
	return props.Required{Distribution: props.SpreadOut(), Order: c.Order, Extra: []props.Property{c.Ranges}}
}

// Require implements [search.Physical].
func (c *Concat) Require(site *search.Site, want *props.Required) {
	result := props.Delivered{Placement: props.Placement{Place: props.OneNode}, Order: c.Order}
	if result.Satisfies(want, site.Out) {
		site.Offer(c, c.need())
	}
}

// Deliver implements [search.Physical].
func (c *Concat) Deliver(_ *props.Logical, in []*plan.Node) (props.Delivered, error) {
	if err := search.Need(in, 0, c.need()); err != nil {
		return props.Delivered{}, err
	}
	return c.Route().Deliver(in[0])
}
