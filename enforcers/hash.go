package enforcers

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// systemHash partitions rows by the engine's own hash.
func systemHash(site *search.Site, want *props.Required) {
	if want.Lifespans != 0 {
		return
	}
	partitionings(site, want, func(p props.Partitioning) {
		if p.Func == nil {
			offer(site, &plan.Exchange{Routing: plan.Routing{Kind: plan.Hash, Partitioning: p}}, props.Distribution{})
		}
	})
}

// skewHash is the system hash for all but some keys: the hot ones that a join
// lists, and NULL, which it deals out evenly where that is common and may be anywhere.
func skewHash(site *search.Site, want *props.Required) {
	if !movable(want) || want.Lifespans != 0 || want.Func != nil {
		return
	}
	common := func(c props.ColID) bool {
		return want.Nulls == props.NullsAnywhere && !site.Out.NotNull.Has(c) && site.Out.NullFraction(c)*float64(site.Cluster.Workers) >= props.CommonNulls
	}
	if want.Kind == props.Skewed || want.Kind == props.Exact && site.Cluster.SpreadNulls && slices.ContainsFunc(want.Keys, common) {
		offer(site, &plan.Exchange{Routing: plan.Routing{Kind: plan.Hash, Partitioning: want.Partitioning}}, props.Distribution{})
	}
}

// bucketHash partitions rows by a bucketing, to line them up with a table or
// to write them to a temporary one. Only a temporary table can then be read a
// bucket at a time.
func bucketHash(site *search.Site, want *props.Required) {
	partitionings(site, want, func(p props.Partitioning) {
		if p.Func == nil {
			return
		}
		routing := plan.Routing{Kind: plan.Hash, Partitioning: p}
		storable := site.Cluster.Temporary != nil && p.Nulls != props.NullsEverywhere
		if want.Lifespans == 0 && (!storable || want.Streamed || !site.Cluster.AlwaysMaterialize) {
			offer(site, &plan.Exchange{Routing: routing}, props.Distribution{})
		}
		if storable && (want.Lifespans == 0 || int(want.Lifespans) == p.Func.Buckets) {
			offer(site, &plan.Exchange{Routing: routing, Materialized: true, Grouped: want.Lifespans != 0}, props.Distribution{})
		}
	})
}

// partitionings yields those that an exchange might use to meet want. Rows are
// best brought together by all the keys, which spreads them most evenly; an
// operator above that wants fewer asks for fewer.
func partitionings(site *search.Site, want *props.Required, yield func(props.Partitioning)) {
	switch {
	case !movable(want):
	case want.Kind == props.Exact:
		p := want.Partitioning
		if p.Nulls == props.NullsAnywhere {
			p.Nulls = props.NullsTogether
		}
		yield(p)
	case want.Kind == props.Together:
		for _, f := range site.Cluster.Hashes {
			yield(props.Partitioning{Func: f, Keys: want.Keys})
		}
	}
}
