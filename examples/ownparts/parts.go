package main

import (
	"fmt"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Sample is an operator that keeps a random share of its input's rows.
type Sample struct{ Percent float64 }

// Name implements [plan.Operator].
func (*Sample) Name() string { return "Sample" }

// Describe implements [plan.Describer].
func (s *Sample) Describe(props.Namer) string { return fmt.Sprint(s.Percent, "%") }

// Uses implements [plan.Reader], which lets unused columns be dropped below it.
func (*Sample) Uses() props.ColSet { return props.ColSet{} }

// Derive implements [plan.Operator]. Two copies would keep different rows.
func (*Sample) Derive(in []*props.Logical) props.Logical {
	out := *in[0]
	out.Volatile, out.Replicable = true, false
	return out
}

// Require implements [search.Physical]. Rows stay where and in the order they
// were, so whatever is wanted of the output is asked of the input.
func (s *Sample) Require(site *search.Site, want *props.Required) {
	if want.Kind != props.Replicated && want.Kind != props.Skewed && want.Nulls != props.NullsEverywhere {
		need := *want
		need.Bare = false
		site.Offer(s, need)
	}
}

// Deliver implements [search.Physical]. It refuses an input with copied rows.
func (*Sample) Deliver(_ *props.Logical, in []*plan.Node) (props.Delivered, error) {
	once := props.Distribution{Lifespans: in[0].Delivered.Lifespans}
	return in[0].Delivered, search.Need(in, 0, props.Required{Distribution: once})
}

// sampling is an estimator that knows Sample, and leaves the rest to another.
type sampling struct{ search.Estimator }

func (e sampling) Estimate(op plan.Operator, out *props.Logical, in []*props.Logical) props.Estimate {
	estimate := e.Estimator.Estimate(op, out, in)
	if s, ok := op.(*Sample); ok {
		estimate.Rows = max(1, in[0].Rows*s.Percent/100)
	}
	return estimate
}

// mirrored is a connector that stores a table once for each of its keys,
// bucketed on that key.
type mirrored struct {
	catalog.Hive
	keys []string
}

func (m mirrored) Layouts(*catalog.Table) []catalog.Layout {
	var layouts []catalog.Layout
	for _, key := range m.keys {
		layouts = append(layouts, catalog.Layout{Kind: catalog.Bucketed, Columns: []string{key}, Buckets: 32})
	}
	return layouts
}
