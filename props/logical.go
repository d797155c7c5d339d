package props

import "slices"

// Logical holds what is true of a result whichever plan computes it. Every
// fact but Cols may be left out: the zero value claims nothing.
type Logical struct {
	// Cols are the output columns.
	Cols ColSet
	// NotNull are the columns that are NULL in no row.
	NotNull ColSet
	// Constant are the columns with one value, perhaps NULL, in all rows.
	Constant ColSet
	// Equal are the classes of equivalent columns.
	Equal Classes
	// Keys are sets of columns on which no two rows agree, NULLs counting as
	// equal. An empty key means at most one row.
	Keys []ColSet
	// Volatile is set if computing the result twice may give different rows, so
	// that it must not be duplicated.
	Volatile bool
	// Reads are the shared subplans that the result may read.
	Reads SharedSet
	// Facts are the properties defined elsewhere.
	Facts []Fact

	Hints
	Estimate
}

// Hints say what the stored data under a result offers. They suggest
// requirements that are worth trying and never decide whether a plan is right.
type Hints struct {
	// Layouts are the partitionings that the inputs may have at no cost.
	Layouts []Partitioning
	// BucketCounts are the bucket counts of the tables below.
	BucketCounts []int
	// Sorted is set if a table below has sorted buckets.
	Sorted bool
	// ConstantKey is set if a join, an aggregate or a window below has a constant key.
	// A hash on that alone leaves all rows on one worker.
	ConstantKey bool
	// Replicable is set if every worker can compute the whole result from its
	// own copies of the tables.
	Replicable bool
}

// Unique reports whether no two rows agree on cols.
func (l *Logical) Unique(cols ColSet) bool {
	return slices.ContainsFunc(l.Keys, func(key ColSet) bool {
		for c := range key.All() {
			if !cols.Has(c) && !l.Constant.Has(c) && !slices.ContainsFunc(l.Equal, func(class ColSet) bool { return class.Has(c) && class.Intersects(cols) }) {
				return false
			}
		}
		return true
	})
}

// AtMostOneRow reports whether the result is known to have no second row.
func (l *Logical) AtMostOneRow() bool { return l.Unique(ColSet{}) }

// Closure returns the columns on which two rows must agree if they agree on
// cols: those, their equivalents and the constants.
func (l *Logical) Closure(cols ColSet) ColSet {
	return l.Equal.Closure(cols).Union(l.Constant)
}

// Restrict returns the facts about cols alone. A key or layout that loses a
// column keeps an equivalent one if it can. Facts and the estimate are not carried over.
func (l *Logical) Restrict(cols ColSet) Logical {
	out := *l
	out.Facts, out.Estimate = nil, Estimate{}
	if l.Cols.SubsetOf(cols) {
		return out
	}
	out.Cols = l.Cols.Intersect(cols)
	out.NotNull = l.NotNull.Intersect(cols)
	out.Constant = l.Constant.Intersect(cols)
	out.Equal = l.Equal.Restrict(cols)
	out.Keys, out.Layouts = nil, l.layoutsOver(cols)
	for _, key := range l.Keys {
		if key, ok := l.respell(key.Minus(l.Constant), cols); ok && !slices.Contains(out.Keys, key) {
			out.Keys = append(out.Keys, key)
		}
	}
	return out
}

// layoutsOver returns the layouts that can be spelt over cols. Those that come to be
// spelt alike are one, so that a chain of joins on one key does not pile them up.
func (l *Logical) layoutsOver(cols ColSet) []Partitioning {
	var out []Partitioning
	for _, layout := range l.Layouts {
		kept, ok := layout.Restrict(l, cols)
		if ok && !slices.Contains(kept.Keys, FixedKey) && (kept.Equal(layout) || !slices.ContainsFunc(out, kept.Equal)) {
			out = append(out, kept)
		}
	}
	return out
}

// respell rewrites key over cols, if each of its columns has an equivalent there.
func (l *Logical) respell(key, cols ColSet) (ColSet, bool) {
	kept := key.Intersect(cols)
	for c := range key.Minus(cols).All() {
		if c = l.Equal.Within(c, cols); c == 0 {
			return ColSet{}, false
		}
		kept = kept.With(c)
	}
	return kept, true
}

// SharedID names a subplan that is computed once and read in several places.
// Ids run from 0 to [MaxShared]-1.
type SharedID uint8

// MaxShared is the most shared subplans that one query can have.
const MaxShared = 64

// SharedSet is a set of shared subplans.
type SharedSet uint64

// Has reports whether id is in the set.
func (s SharedSet) Has(id SharedID) bool { return s&(1<<id) != 0 }

// With returns the set with id added.
func (s SharedSet) With(id SharedID) SharedSet { return s | 1<<id }

// Without returns the set with id removed.
func (s SharedSet) Without(id SharedID) SharedSet { return s &^ (1 << id) }
