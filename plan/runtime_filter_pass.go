package plan

import (
	"slices"

	"github.com/weir/weir/props"
)

// This file says which operators a runtime filter can pass, besides those that
// are [RowWise] or [GroupWise].

// FilterInput implements [search.Transparent].
func (*Filter) FilterInput(f *props.RuntimeFilter, _ int, _ []*props.Logical) *props.RuntimeFilter {
	return f
}

// FilterInput implements [search.Transparent].
func (*Sort) FilterInput(f *props.RuntimeFilter, _ int, _ []*props.Logical) *props.RuntimeFilter {
	return f
}

// FilterInput implements [search.Transparent].
func (*LocalExchange) FilterInput(f *props.RuntimeFilter, _ int, _ []*props.Logical) *props.RuntimeFilter {
	return f
}

// FilterInput implements [search.Transparent]. A temporary table is written
// before the join that makes the filter starts.
func (e *Exchange) FilterInput(f *props.RuntimeFilter, _ int, _ []*props.Logical) *props.RuntimeFilter {
	if e.Materialized && !f.NullsOnly {
		return nil
	}
	return f
}

// FilterInput implements [search.Transparent]. The producer has other readers.
func (*With) FilterInput(f *props.RuntimeFilter, i int, _ []*props.Logical) *props.RuntimeFilter {
	if i == 0 {
		return nil
	}
	return f
}

// FilterInput implements [search.Transparent].
func (*Ref) FilterInput(f *props.RuntimeFilter, _ int, _ []*props.Logical) *props.RuntimeFilter {
	return f
}

// FilterInput implements [search.Transparent].
func (u *UnionAll) FilterInput(f *props.RuntimeFilter, i int, _ []*props.Logical) *props.RuntimeFilter {
	return f.On(u.Down(i, f.Keys))
}

// FilterInput implements [search.Transparent].
func (g *GroupLimit) FilterInput(f *props.RuntimeFilter, _ int, inputs []*props.Logical) *props.RuntimeFilter {
	if keys, ok := respell(f.Keys, inputs[0], props.Cols(g.Partition...)); ok {
		return f.On(keys)
	}
	return nil
}

// FilterInput implements [search.Transparent].
func (p *Project) FilterInput(f *props.RuntimeFilter, _ int, _ []*props.Logical) *props.RuntimeFilter {
	if p.Pass.HasAll(f.Keys) {
		return f
	}
	keys := slices.Clone(f.Keys)
	for k, c := range keys {
		if at := slices.IndexFunc(p.Items, func(item Item) bool { return item.Col == c }); at >= 0 {
			keys[k] = p.Items[at].Expr.Col
		}
	}
	if slices.Contains(keys, 0) {
		return nil
	}
	return f.On(keys)
}

// FilterInput implements [search.Transparent]. A filter goes to the input that
// has its keys, and to the other too where the join equates them. It stays out
// of an input that may be padded, whose dropped rows would come back as NULLs.
// An input that the join filters itself is left to that filter, which is the finer
// for a source that has lost those keys.
func (j *HashJoin) FilterInput(f *props.RuntimeFilter, i int, inputs []*props.Logical) *props.RuntimeFilter {
	takes := func(side int) bool {
		return j.Kind.Outputs(side) && !j.Kind.Pads(side) && inputs[side].Cols.HasAll(f.Keys)
	}
	switch {
	case j.Drops[i] != nil:
		return nil
	case takes(i):
		return f
	case len(j.Merged) > 0:
		return j.unmerged(f, i)
	case !takes(1 - i):
		return nil
	}
	// The rows that could only match what the other input drops are not needed either.
	other := inputs[1-i]
	keys := make([]props.ColID, len(f.Keys))
	for k, c := range f.Keys {
		at := slices.IndexFunc(j.Keys, func(key JoinKey) bool { return other.Equal.Same(key.Side(1-i), c) })
		if at < 0 {
			return nil
		}
		keys[k] = j.Keys[at].Side(i)
	}
	return f.On(keys)
}

// unmerged returns a filter on a full join's merged keys as one on input i, or nil. Rows
// that match have one key, so those that pass keep all their matches.
func (j *Join) unmerged(f *props.RuntimeFilter, i int) *props.RuntimeFilter {
	keys := make([]props.ColID, len(f.Keys))
	for k, c := range f.Keys {
		at := slices.IndexFunc(j.Merged, func(m Merged) bool { return m.Col == c })
		if at < 0 {
			return nil
		}
		keys[k] = JoinKey{Left: j.Merged[at].Left, Right: j.Merged[at].Right}.Side(i)
	}
	return f.On(keys)
}

// Absorbs implements [search.Absorber]: a scan can skip whole partitions.
func (s *Scan) Absorbs(f *props.RuntimeFilter) bool {
	return !f.NullsOnly && s.PartitionCols().HasAll(f.Keys)
}

// FilterUsed returns the runtime filter that op applies, or nil.
func FilterUsed(op Operator) *ApplyFilter {
	switch op := op.(type) {
	case *ApplyFilter:
		return op
	case *Scan:
		return op.Skips
	}
	return nil
}
