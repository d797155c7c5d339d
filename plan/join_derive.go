package plan

import (
	"slices"

	"github.com/weir/weir/props"
)

// Derive implements [Operator].
func (j *Join) Derive(inputs []*props.Logical) props.Logical {
	wide, out := j.widen(inputs[0], inputs[1])
	return wide.Restrict(out)
}

// OutputCols returns the columns that Derive would, at less cost.
func (j *Join) OutputCols(inputs []*props.Logical) props.ColSet {
	var out props.ColSet
	for side, in := range inputs {
		if j.Kind.Outputs(side) {
			out = out.Union(in.Cols)
		}
	}
	return out.Minus(j.Omit).Union(j.added())
}

// widen returns the facts about the joined rows before any column is dropped,
// and which columns are output.
func (j *Join) widen(left, right *props.Logical) (wide props.Logical, out props.ColSet) {
	sides := [2]*props.Logical{left, right}
	wide = combined(left, right)
	// A semi join's rows are some of an inner join's, so its condition holds.
	holds := j.Kind == Inner || j.Kind == Semi || j.Kind == RightSemi
	for side, in := range sides {
		if !holds && !j.Kind.Outputs(side) {
			continue
		}
		wide.Cols = wide.Cols.Union(in.Cols)
		wide.Equal = both(wide.Equal, in.Equal)
		wide.Layouts = both(wide.Layouts, in.Layouts)
		if !j.Kind.Pads(side) {
			wide.NotNull = wide.NotNull.Union(in.NotNull)
			wide.Constant = wide.Constant.Union(in.Constant)
		}
	}
	if holds {
		equal, notNull := make([][2]props.ColID, 0, 4), make([]props.ColID, 0, 4)
		for _, k := range j.Keys {
			equal = append(equal, [2]props.ColID{k.Left, k.Right})
			if !k.NullSafe {
				notNull = append(notNull, k.Left)
			}
		}
		wide.Equal, wide.NotNull = wide.Equal.Equate(equal...), wide.NotNull.With(notNull...)
		assume(&wide, j.Filter)
	}
	if AnyVolatile(j.Filter...) || AnyVolatile(j.Test) {
		wide.Volatile, wide.Replicable = true, false
	}
	for _, k := range j.Keys {
		wide.ConstantKey = wide.ConstantKey || left.Constant.Has(k.Left) || right.Constant.Has(k.Right)
	}
	if len(j.Keys) > 1 && j.Kind.Outputs(0) {
		wide.Layouts = withHint(wide.Layouts, j.KeyCols(0))
	}
	wide.Layouts = withoutMiddleHints(wide.Layouts)
	if !holds && len(wide.BucketCounts) > 0 {
		wide.Layouts = append(wide.Layouts, j.followedLayouts(sides)...)
		wide.Layouts = append(wide.Layouts, j.mergedLayouts(sides)...)
	}
	if j.Kind == Mark && j.Test == nil {
		wide.NotNull = wide.NotNull.With(j.Mark)
	}
	for i, m := range j.Merged {
		for _, other := range j.Merged[:i] {
			if left.Equal.Same(m.Left, other.Left) && right.Equal.Same(m.Right, other.Right) {
				wide.Equal = wide.Equal.Equate([2]props.ColID{m.Col, other.Col})
			}
		}
	}
	wide.Cols = wide.Cols.Union(j.added())
	wide.Keys = j.uniqueKeys(left, right)
	return wide, j.OutputCols(sides[:])
}

// both returns the items of a and then those of b. It copies them only if each has some.
func both[S ~[]T, T any](a, b S) S {
	switch {
	case len(b) == 0:
		return slices.Clip(a)
	case len(a) == 0:
		return slices.Clip(b)
	}
	return slices.Concat(a, b)
}

// maxLayouts is how many layouts a join has before it drops some.
const maxLayouts = 64

// withoutMiddleHints keeps a long chain of joins from piling up the hashes of every
// operator below. The rows are likely to be on one of the first, if all joins since
// have been broadcast, or else on one of the last. Buckets are all kept.
func withoutMiddleHints(layouts []props.Partitioning) []props.Partitioning {
	if len(layouts) <= maxLayouts {
		return layouts
	}
	first, last := maxLayouts/4, len(layouts)-maxLayouts/4
	buckets := without(layouts[first:last], func(p props.Partitioning) bool { return p.Func == nil })
	if len(buckets) == last-first {
		return layouts
	}
	return slices.Concat(layouts[:first], buckets, layouts[last:])
}

// followedLayouts returns the buckets that each input would have if it were
// lined up with a table under the other.
func (j *Join) followedLayouts(sides [2]*props.Logical) []props.Partitioning {
	var followed []props.Partitioning
	for side, in := range sides {
		for _, layout := range in.Layouts {
			if layout.Func == nil || !j.Kind.Outputs(1-side) {
				continue
			}
			other := props.Partitioning{Func: layout.Func}
			for _, c := range layout.Keys {
				if at := slices.IndexFunc(j.Keys, func(k JoinKey) bool { return in.Equal.Same(k.Side(side), c) }); at >= 0 {
					other.Keys = append(other.Keys, j.Keys[at].Side(1-side))
				}
			}
			if len(other.Keys) == len(layout.Keys) && !slices.ContainsFunc(sides[1-side].Layouts, other.Equal) {
				followed = append(followed, other)
			}
		}
	}
	return followed
}

// mergedLayouts returns the buckets that a full join's merged columns would have
// if it were lined up with a table under either input.
func (j *Join) mergedLayouts(sides [2]*props.Logical) []props.Partitioning {
	var layouts []props.Partitioning
	for side, in := range sides {
		for _, layout := range in.Layouts {
			merged := props.Partitioning{Func: layout.Func}
			for _, c := range layout.Keys {
				if at := slices.IndexFunc(j.Merged, func(m Merged) bool { return in.Equal.Same([2]props.ColID{m.Left, m.Right}[side], c) }); at >= 0 {
					merged.Keys = append(merged.Keys, j.Merged[at].Col)
				}
			}
			if layout.Func != nil && len(merged.Keys) == len(layout.Keys) && !slices.ContainsFunc(layouts, merged.Equal) {
				layouts = append(layouts, merged)
			}
		}
	}
	return layouts
}

// added returns the columns that the join defines.
func (j *Join) added() props.ColSet {
	var cols props.ColSet
	if j.Mark != 0 {
		cols = cols.With(j.Mark)
	}
	for _, m := range j.Merged {
		cols = cols.With(m.Col)
	}
	return cols
}

// maxKeys bounds how many unique keys are remembered for a result.
const maxKeys = 6

// uniqueKeys returns the keys of the joined rows.
func (j *Join) uniqueKeys(left, right *props.Logical) []props.ColSet {
	switch {
	case !j.Kind.Outputs(1):
		return left.Keys
	case !j.Kind.Outputs(0):
		return right.Keys
	case j.Kind == Full:
		return nil
	}
	var keys []props.ColSet
	if !j.Kind.Pads(0) && (j.Kind == Single || right.Unique(props.Cols(j.KeyCols(1)...))) {
		keys = append(keys, left.Keys...)
	}
	if !j.Kind.Pads(1) && left.Unique(props.Cols(j.KeyCols(0)...)) {
		keys = append(keys, right.Keys...)
	}
	if len(keys) == 0 && len(left.Keys) > 0 && len(right.Keys) > 0 {
		keys = append(keys, left.Keys[0].Union(right.Keys[0]))
	}
	return keys[:min(len(keys), maxKeys)]
}

// combined returns the facts that any operator over these inputs inherits.
func combined(inputs ...*props.Logical) props.Logical {
	var l props.Logical
	l.Replicable = true
	for _, in := range inputs {
		l.Volatile = l.Volatile || in.Volatile
		l.Reads |= in.Reads
		l.Sorted, l.ConstantKey = l.Sorted || in.Sorted, l.ConstantKey || in.ConstantKey
		l.Replicable = l.Replicable && in.Replicable
		for _, n := range in.BucketCounts {
			if !slices.Contains(l.BucketCounts, n) {
				l.BucketCounts = append(l.BucketCounts, n)
			}
		}
	}
	return l
}
