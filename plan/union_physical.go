package plan

import (
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Require implements [search.Physical]. Rows of different inputs are together
// only if one function placed them all, so Together is met by asking each input
// for one exact partitioning.
func (u *UnionAll) Require(site *search.Site, want *props.Required) {
	if !unordered(site, want) {
		return
	}
	if want.Kind != props.Together {
		u.offer(site, want.Distribution)
		return
	}
	d := want.Distribution
	d.Kind, d.Spread = props.Exact, false
	offer := func(f *props.Bucketing, keys []props.ColID) {
		if d.Lifespans == 0 || f != nil && f.Buckets == int(d.Lifespans) {
			d.Partitioning = props.Partitioning{Func: f, Keys: keys}
			u.offer(site, d)
		}
	}
	for _, f := range site.Cluster.Hashes {
		for _, keys := range subsets(want.Keys) {
			offer(f, keys)
		}
	}
	within := site.Out.Closure(props.Cols(want.Keys...))
	for _, layout := range site.Out.Layouts {
		if within.HasAll(layout.Keys) {
			for _, f := range functionsFor(site.Cluster, layout, site.Out.Layouts) {
				offer(f, layout.Keys)
			}
		}
	}
}

func (u *UnionAll) offer(site *search.Site, d props.Distribution) {
	needs := make([]props.Required, len(u.From))
	for i := range needs {
		needs[i].Distribution = d
		if d.Keyed() {
			needs[i].Keys = u.Down(i, d.Keys)
		}
	}
	site.Offer(u, needs...)
}

// Deliver implements [search.Physical].
func (u *UnionAll) Deliver(_ *props.Logical, inputs []*Node) (props.Delivered, error) {
	d := props.Delivered{Placement: inputs[0].Delivered.Placement}
	for i, in := range inputs {
		if err := ordinary(inputs, i); err != nil {
			return d, err
		}
		if in.Delivered.Placement != d.Placement {
			return d, &search.Unmet{Input: i, Need: needing(d.Requirement())}
		}
	}
	for _, p := range inputs[0].Delivered.Partitionings {
		if p, ok := u.common(inputs, p); ok {
			d.Partitionings = append(d.Partitionings, p)
		}
	}
	return d, nil
}

// common returns the output's partitioning by the function of first, if every
// input has one on columns that become the same output columns.
func (u *UnionAll) common(inputs []*Node, first props.Partitioning) (props.Partitioning, bool) {
	// possible holds, for each key, the output columns that it may yet be.
	possible := slices.Repeat([]props.ColSet{props.Cols(u.Cols...)}, len(first.Keys))
	out := props.Partitioning{Func: first.Func}
	for i, in := range inputs {
		options := in.Delivered.Partitionings
		if i == 0 {
			options = []props.Partitioning{first}
		}
		at := slices.IndexFunc(options, func(p props.Partitioning) bool {
			return p.Func.Equal(first.Func) && u.narrow(possible, i, in.Logical, p.Keys)
		})
		if at < 0 {
			return out, false
		}
		if p := options[at]; p.Nulls != props.NullsTogether && !in.Logical.NotNull.HasAll(p.Keys) {
			out.Nulls = props.NullsAnywhere
		}
	}
	for _, cols := range possible {
		out.Keys = append(out.Keys, cols.First())
	}
	return out, true
}

// narrow keeps in possible the columns that the keys of input i become. If
// that would leave a key with none, it changes nothing and fails.
func (u *UnionAll) narrow(possible []props.ColSet, i int, in *props.Logical, keys []props.ColID) bool {
	if len(keys) != len(possible) {
		return false
	}
	narrowed := make([]props.ColSet, len(keys))
	for k, key := range keys {
		for j, from := range u.From[i] {
			if possible[k].Has(u.Cols[j]) && in.Equal.Same(from, key) {
				narrowed[k] = narrowed[k].With(u.Cols[j])
			}
		}
		if narrowed[k].Empty() {
			return false
		}
	}
	copy(possible, narrowed)
	return true
}
