package plan

import (
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Require implements [search.Physical].
func (f *Filter) Require(site *search.Site, want *props.Required) {
	passRows(site, f, want, site.Out)
	if in := site.Inputs[0]; in.Sorted && want.Local() {
		f.offerAfterPinned(site, *want, site.Out.Constant.Minus(in.Constant).List())
	}
}

// offerAfterPinned also takes rows that are sorted first on the columns that the filter pins.
func (f *Filter) offerAfterPinned(site *search.Site, want props.Required, pinned []props.ColID) {
	if len(pinned) == 0 {
		return
	}
	if len(want.Order) > 0 {
		want.Order = append(props.Ascending(pinned...), want.Order...)
	}
	if len(want.Grouped) > 0 {
		want.Grouped = append(pinned, want.Grouped...)
	}
	passRows(site, f, &want, site.Out)
}

// Deliver implements [search.Physical].
func (f *Filter) Deliver(out *props.Logical, inputs []*Node) (props.Delivered, error) {
	// As with a join, an input that was taken out from under its [Ref] shows more than out does.
	return spellOut(keptRows(inputs[0], out, out.Cols), inputs[0].Logical, out), repeatable(inputs, AnyVolatile(f.Conjuncts...))
}

// Require implements [search.Physical].
func (p *Project) Require(site *search.Site, want *props.Required) {
	wide := site.Inputs[0]
	if len(p.Items) > 0 && (want.Keyed() || want.Local()) {
		facts := p.agreeing(wide)
		wide = &facts
	}
	passRows(site, p, want, wide)
}

// Deliver implements [search.Physical].
func (p *Project) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	wide, out := p.widen(inputs[0].Logical)
	volatile := slices.ContainsFunc(p.Items, func(item Item) bool { return item.Expr.Volatile })
	return keptRows(inputs[0], &wide, out), repeatable(inputs, volatile)
}

// HoldsPlace implements [search.Placeholder].
func (p *Project) HoldsPlace(input *props.Logical) bool {
	return len(p.Items) == 0 && p.Pass == input.Cols
}

func (o *Output) need() props.Required {
	return props.Required{Distribution: props.OnSingleNode(), Order: o.Order}
}

// Require implements [search.Physical].
func (o *Output) Require(site *search.Site, want *props.Required) {
	if want.Kind == props.Single && !want.Local() {
		site.Offer(o, o.need())
	}
}

// Deliver implements [search.Physical].
func (o *Output) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	return onOneNode(nil), search.Need(inputs, 0, o.need())
}
