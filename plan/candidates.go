package plan

import (
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// An operator that lines up several inputs must pick a function and keys for
// them. The candidates are finite: what its parent asks for, the layouts that
// its inputs hint at, and the subsets below.

const (
	// allSubsetsUpTo is the most keys of which every subset is tried.
	allSubsetsUpTo = 3
	// maxSingles is the most keys that are tried alone.
	maxSingles = 8
	// maxVaried is the most keys of one partitioning for which an equal key is tried.
	maxVaried = 32
)

// subsets returns the lists of keys worth partitioning on, the full list first.
func subsets[K any](keys []K) [][]K {
	n := len(keys)
	out := [][]K{keys}
	if n == allSubsetsUpTo {
		out = append(out, keys[:2], []K{keys[0], keys[2]}, keys[1:])
	}
	for i := 0; n > 1 && i < min(n, maxSingles); i++ {
		out = append(out, keys[i:i+1])
	}
	return out
}

// functionsFor returns the functions to try on the keys of a hinted layout:
// its own, and those that it has in common with the others.
func functionsFor(cluster *search.Cluster, layout props.Partitioning, others []props.Partitioning) []*props.Bucketing {
	if layout.Func == nil {
		return cluster.Hashes
	}
	out := []*props.Bucketing{layout.Func}
	for _, other := range others {
		if cluster.Common == nil || other.Func == nil {
			continue
		}
		if common, ok := cluster.Common(*layout.Func, *other.Func); ok && !slices.ContainsFunc(out, common.Equal) {
			out = append(out, &common)
		}
	}
	return out
}
