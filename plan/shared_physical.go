package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Require implements [search.Physical]. It tries the producer stored in each
// way that might suit the consumers, and tells the body's goals which.
func (w *With) Require(site *search.Site, want *props.Required) {
	if !plain(site, want) {
		return
	}
	producer := site.Inputs[0]
	offer := func(stored props.Distribution) {
		op := *w
		op.Stored, op.Useful = stored, nil
		body := *want
		body.Bare = true // an enforcer makes the same fragments above a With as below it
		body.Shared = append(slices.Clip(want.Shared), props.Shared{ID: w.ID, Stored: stored, Logical: producer})
		site.Offer(&op, needing(stored), body)
		for _, n := range site.Cluster.Lifespans(producer) {
			if stored.Lifespans = int32(n); stored.Kind != props.Single {
				site.Offer(&op, needing(stored), body)
			}
		}
	}
	for _, keys := range w.Useful {
		for _, f := range site.Cluster.Hashes {
			offer(props.Exactly(props.Partitioning{Func: f, Keys: keys}))
		}
	}
	for _, layout := range producer.Layouts {
		if layout.Func != nil {
			offer(props.Exactly(layout))
		}
	}
	offer(props.SpreadOut())
	offer(props.OnSingleNode())
}

// Deliver implements [search.Physical].
func (w *With) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	stored := w.Stored
	stored.Lifespans = inputs[0].Delivered.Lifespans
	return inputs[1].Delivered, search.Need(inputs, 0, needing(stored))
}

// Require implements [search.Physical]: the consumer runs its own copy.
func (r *Ref) Require(site *search.Site, want *props.Required) {
	// The copy must not count as sorted by what only it knows of those columns.
	sorted := want.Order.Cols().With(want.Grouped...)
	if !r.Once && (sorted.Empty() || showsAsMuch(site.Out, site.Inputs[0], sorted)) {
		passRows(site, r, want, site.Out)
	}
}

// showsAsMuch reports whether l has every constant and equality of cols that other has.
func showsAsMuch(l, other *props.Logical, cols props.ColSet) bool {
	return other.Constant.Intersect(cols).SubsetOf(l.Constant) &&
		!slices.ContainsFunc(other.Equal, func(class props.ColSet) bool {
			own := class.Intersect(l.Cols)
			return own.Intersects(cols) && !own.SubsetOf(l.Equal.Of(own.First()))
		})
}

// Deliver implements [search.Physical].
func (r *Ref) Deliver(out *props.Logical, inputs []*Node) (props.Delivered, error) {
	d := inputs[0].Delivered
	if r.Once {
		return d, fmt.Errorf("%s must be computed once", r.Label)
	}
	return spellOut(d, inputs[0].Logical, out), nil
}

// HoldsPlace implements [search.Placeholder].
func (*Ref) HoldsPlace(*props.Logical) bool { return true }

// Require implements [search.Physical]: it reads the producer if a [With] above
// has computed it.
func (s *SharedScan) Require(site *search.Site, want *props.Required) {
	for _, shared := range want.Shared {
		if shared.ID != s.ID {
			continue
		}
		op := &SharedScan{SharedRead: s.SharedRead, Stored: shared.Stored, Rows: shared.Logical.Rows}
		if d, err := op.Deliver(site.Out, nil); err == nil && d.Satisfies(want, site.Out) {
			site.Offer(op)
		}
	}
}

// Deliver implements [search.Physical].
func (s *SharedScan) Deliver(*props.Logical, []*Node) (props.Delivered, error) {
	d := props.Delivered{Placement: s.Stored.Placement()}
	if s.Stored.Kind != props.Exact {
		return d, nil
	}
	p := props.Partitioning{Func: s.Stored.Func, Nulls: s.Stored.Nulls}
	for _, key := range s.Stored.Keys {
		at := slices.IndexFunc(s.Cols, func(m Mapping) bool { return m.In == key })
		if at < 0 {
			return d, nil
		}
		p.Keys = append(p.Keys, s.Cols[at].Out)
	}
	d.Partitionings = []props.Partitioning{p}
	wide, out := s.widen()
	return d.Restrict(&wide, out), nil
}
