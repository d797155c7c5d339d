package weir

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/cost"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// memoryLimit is a cost model that knows how much a worker can hold. For any other, the
// settings say.
type memoryLimit interface{ Fits(*search.Step) bool }

// cluster returns what the settings let an engine do with the tables of q.
func (o *Optimizer) cluster(q *plan.Query) search.Cluster {
	s := o.Settings
	c := search.Cluster{Workers: s.Workers, Streams: s.TaskConcurrency, Hashes: []*props.Bucketing{nil}, Grouped: s.GroupedExecution != settings.Off}
	c.SpreadNulls, c.Ranges = s.SkewPartitioning != settings.Off, s.RangePartitioning != settings.Off
	if s.ExchangeMaterialization == settings.MaterializeAll {
		c.Temporary, c.AlwaysMaterialize = temporaryBucketing(s), true
		c.Hashes[0] = c.Temporary
	}
	// A temporary table costs more than the exchange that it replaces. It pays only
	// by letting a step run a bucket at a time, which none needs if every result
	// could be held whole.
	if s.ExchangeMaterialization == "" && c.Grouped {
		model, ok := o.Model.(memoryLimit)
		if !ok {
			model = cost.NewModel(s)
		}
		c.Temporary = temporaryBucketing(s)
		c.Hashes = append(c.Hashes, c.Temporary)
		whole := props.Placement{Place: props.OneNode}
		sort := &search.Step{Op: &plan.Sort{}, Placement: whole, Inputs: []*props.Logical{nil}, From: []props.Placement{whole}}
		c.TooLarge = func(l *props.Logical) bool {
			sort.Out, sort.Inputs[0] = l, l
			return !model.Fits(sort)
		}
	}
	c.AlwaysSplit = s.PartialAggregation == settings.SplitAlways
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
