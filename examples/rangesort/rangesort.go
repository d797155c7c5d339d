// Package rangesort adds range partitioning, for a parallel sort. Each worker
// sorts one range of the first key, and the last node reads the workers in turn
// where it would otherwise merge them.
package rangesort

import (
	"github.com/weir/weir"
	"github.com/weir/weir/cost"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
)

// Install adds parallel sorting to o, and replaces its cost model.
func Install(o *weir.Optimizer) {
	o.Rules = append(o.Rules, rules.On("SortByRanges", sortByRanges))
	o.Enforcers = append(o.Enforcers, search.Enforcer{Name: "Range", Apply: enforce})
	o.Model = model{cost.NewModel(o.Settings)}
}

// sortByRanges offers Output(Concat(x)) for an Output(x) that is ordered by a
// number. It cuts the number's estimated range into even parts.
func sortByRanges(c *rules.Context, out *plan.Output, in []*memo.Group) {
	if _, done := in[0].Exprs()[0].Op.(*Concat); done || len(out.Order) == 0 || in[0].Logical().Values == nil {
		return
	}
	key := out.Order[0]
	ranges := Ranges{Key: key, Type: c.Columns.Get(key.Col).Type}
	values := in[0].Logical().Values.Column(key.Col)
	if !ranges.Type.Numeric() || !values.Bounded || values.Distinct < float64(c.Settings.Workers) {
		return
	}
	for i := 1; i < c.Settings.Workers; i++ {
		ranges.Cuts = append(ranges.Cuts, values.Min+(values.Max-values.Min)*float64(i)/float64(c.Settings.Workers))
	}
	c.Emit(out, c.Add(&Concat{Ranges: ranges, Order: out.Order}, in[0]))
}

// enforce offers an Exchange wherever ranges, and nothing else, are wanted.
func enforce(site *search.Site, want *props.Required) {
	if len(want.Extra) != 1 || len(want.Order)+len(want.Grouped) > 0 || !want.Distribution.Equal(props.SpreadOut()) {
		return
	}
	if ranges, ok := want.Extra[0].(Ranges); ok {
		site.Offer(&Exchange{ranges}, props.Required{Bare: true})
	}
}

// model prices a Concat as the plain gather that it is.
type model struct{ *cost.Model }

func (m model) Cost(step *search.Step) float64 {
	if _, ok := step.Op.(*Concat); ok {
		gather := *step
		gather.Op = &plan.Exchange{Routing: plan.Routing{Kind: plan.Gather}}
		return m.Model.Cost(&gather)
	}
	return m.Model.Cost(step)
}
