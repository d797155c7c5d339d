package plan

import (
	"slices"

	"github.com/weir/weir/props"
)

// JoinKind says which rows a join returns.
type JoinKind string

// The kinds of join. A cross join is an inner join with no condition.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	// Semi and Anti return the left rows that have a match, or have none.
	Semi JoinKind = "semi"
	Anti JoinKind = "anti"
	// RightSemi and RightAnti are their mirror images. Only planners make them.
	RightSemi JoinKind = "right semi"
	RightAnti JoinKind = "right anti"
	// Mark returns each left row once, with a column that says if it has a match.
	Mark JoinKind = "mark"
	// Single, in an [Apply] only, is Left with an error on a second match.
	Single JoinKind = "single"
)

// Mirror returns the kind with its sides swapped, or "" if there is none.
func (k JoinKind) Mirror() JoinKind {
	switch k {
	case Inner, Full:
		return k
	case Left:
		return Right
	case Right:
		return Left
	case Semi:
		return RightSemi
	case RightSemi:
		return Semi
	case Anti:
		return RightAnti
	case RightAnti:
		return Anti
	}
	return ""
}

// Outputs reports whether the join returns the columns of input 0 or 1.
func (k JoinKind) Outputs(side int) bool {
	if side == 0 {
		return k != RightSemi && k != RightAnti
	}
	return k != Semi && k != Anti && k != Mark
}

// Pads reports whether the join may put NULLs in place of a row of input 0 or 1.
func (k JoinKind) Pads(side int) bool {
	return k == Full || side == 0 && k == Right || side == 1 && (k == Left || k == Single)
}

// Tracks reports whether the join must learn of each row of input 0 or 1 if it
// has a match. Such an input cannot be copied to several workers.
func (k JoinKind) Tracks(side int) bool {
	return k != Inner && k.Outputs(side) && k.Pads(1-side) == k.Outputs(1-side)
}

// JoinKey equates a column of each input. The two have one known type.
type JoinKey struct {
	Left  props.ColID `json:"left"`
	Right props.ColID `json:"right"`
	// NullSafe makes NULL match NULL.
	NullSafe bool `json:"null_safe,omitempty"`
}

// Side returns the key's column in input 0 or 1.
func (k JoinKey) Side(side int) props.ColID {
	if side == 0 {
		return k.Left
	}
	return k.Right
}

// Merged defines a column of a full join as COALESCE(Left, Right), for the two
// columns of one of its keys. Rows are partitioned on it if they were on the key.
type Merged struct {
	Col   props.ColID `json:"col"`
	Left  props.ColID `json:"left"`
	Right props.ColID `json:"right"`
}

// Join is the logical join of two inputs. Two rows match if they agree on the
// Keys and every conjunct of Filter is true. A whole condition may be put in
// Filter: normalisation finds the keys.
type Join struct {
	Kind   JoinKind  `json:"kind"`
	Keys   []JoinKey `json:"keys,omitempty"`
	Filter []*Scalar `json:"filter,omitempty"`
	// Mark is the column that a Mark join adds. Without Test it is EXISTS. With
	// Test it is the three-valued OR of Test over the matches, as IN and ANY are.
	Mark props.ColID `json:"mark,omitempty"`
	Test *Scalar     `json:"test,omitempty"`
	// Merged are the columns that a Full join adds.
	Merged []Merged `json:"merged,omitempty"`
	// Omit are columns of the inputs that are not passed on.
	Omit props.ColSet `json:"omit,omitzero"`
	// Mirrored is set on a Left join that the query wrote as a right one, for
	// planners that keep the written sides.
	Mirrored bool `json:"-"`
	// Reducer is set on a semi join that only drops, early, rows that a join above
	// would. Its other input repeats a part of the plan, with the same column ids.
	Reducer bool `json:"-"`
}

// Name implements [Operator].
func (*Join) Name() string { return "Join" }

// KeyCols returns the key columns of input 0 or 1, in order.
func (j *Join) KeyCols(side int) []props.ColID {
	cols := make([]props.ColID, len(j.Keys))
	for i, k := range j.Keys {
		cols[i] = k.Side(side)
	}
	return cols
}

// Mirror returns the same join over swapped inputs, or nil if there is none.
func (j *Join) Mirror() *Join {
	if j.Kind.Mirror() == "" {
		return nil
	}
	m := &Join{Kind: j.Kind.Mirror(), Keys: slices.Clone(j.Keys), Filter: j.Filter, Merged: slices.Clone(j.Merged), Omit: j.Omit, Reducer: j.Reducer}
	for i, k := range j.Keys {
		m.Keys[i].Left, m.Keys[i].Right = k.Right, k.Left
	}
	for i, c := range j.Merged {
		m.Merged[i].Left, m.Merged[i].Right = c.Right, c.Left
	}
	return m
}

// NullAwareKey returns the two columns of a Mark join that is a plain
// left IN (right), given the columns of its left input. Such a join can be
// partitioned if the right side's NULLs go to every worker.
func (j *Join) NullAwareKey(left props.ColSet) (JoinKey, bool) {
	if j.Test == nil || j.Test.Func != Eq || len(j.Keys)+len(j.Filter) > 0 {
		return JoinKey{}, false
	}
	a, b, ok := j.Test.Equates()
	if left.Has(b) {
		a, b = b, a
	}
	return JoinKey{Left: a, Right: b}, ok && left.Has(a) && !left.Has(b)
}

// Mergeable reports whether a [MergeJoin] can run the join: an inner or left
// one, on keys under which NULL matches nothing.
func (j *Join) Mergeable() bool {
	return (j.Kind == Inner || j.Kind == Left) && len(j.Keys) > 0 && !slices.ContainsFunc(j.Keys, func(k JoinKey) bool { return k.NullSafe })
}

// Uses implements [Reader].
func (j *Join) Uses() props.ColSet {
	keys := make([]props.ColID, 0, 8)
	for _, k := range j.Keys {
		keys = append(keys, k.Left, k.Right)
	}
	return ColsOf(j.Filter).Union(j.Test.Cols()).With(keys...)
}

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
		wide.Equal = append(wide.Equal, in.Equal...)
		wide.Layouts = append(wide.Layouts, in.Layouts...)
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
	if len(j.Keys) > 1 && j.Kind.Outputs(0) {
		wide.Layouts = withHint(wide.Layouts, j.KeyCols(0))
	}
	if !holds && len(wide.BucketCounts) > 0 {
		wide.Layouts = append(wide.Layouts, j.followedLayouts(sides)...)
	}
	if j.Kind == Mark && j.Test == nil {
		wide.NotNull = wide.NotNull.With(j.Mark)
	}
	wide.Cols = wide.Cols.Union(j.added())
	wide.Keys = j.uniqueKeys(left, right)
	return wide, j.OutputCols(sides[:])
}

// followedLayouts returns the buckets that each input would have if it were
// lined up with a table under the other.
func (j *Join) followedLayouts(sides [2]*props.Logical) []props.Partitioning {
	var followed []props.Partitioning
	for side, in := range sides {
		for _, layout := range in.Layouts {
			other := props.Partitioning{Func: layout.Func}
			for _, c := range layout.Keys {
				if at := slices.IndexFunc(j.Keys, func(k JoinKey) bool { return in.Equal.Same(k.Side(side), c) }); at >= 0 {
					other.Keys = append(other.Keys, j.Keys[at].Side(1-side))
				}
			}
			if layout.Func != nil && len(other.Keys) == len(layout.Keys) && j.Kind.Outputs(1-side) && !slices.ContainsFunc(sides[1-side].Layouts, other.Equal) {
				followed = append(followed, other)
			}
		}
	}
	return followed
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
		l.Sorted = l.Sorted || in.Sorted
		l.Replicable = l.Replicable && in.Replicable
		for _, n := range in.BucketCounts {
			if !slices.Contains(l.BucketCounts, n) {
				l.BucketCounts = append(l.BucketCounts, n)
			}
		}
	}
	return l
}

// Describe implements [Describer].
func (j *Join) Describe(names props.Namer) string {
	terms := make([]string, 0, len(j.Keys)+1)
	for _, k := range j.Keys {
		sign := " = "
		if k.NullSafe {
			sign = " IS NOT DISTINCT FROM "
		}
		terms = append(terms, names.Name(k.Left)+sign+names.Name(k.Right))
	}
	for _, s := range j.Filter {
		terms = append(terms, Test(And, s).Format(names))
	}
	kind := string(j.Kind)
	if j.Kind == Inner && len(terms) == 0 {
		kind = "cross"
	}
	merged := join(j.Merged, ", ", func(m Merged) string {
		return names.Name(m.Col) + " := coalesce(" + names.List([]props.ColID{m.Left, m.Right}) + ")"
	})
	return phrase(kind, clause("on", join(terms, " AND ", func(s string) string { return s })), describeMark(j.Mark, j.Test, names), merged)
}

func describeMark(mark props.ColID, test *Scalar, names props.Namer) string {
	switch {
	case mark == 0:
		return ""
	case test == nil:
		return names.Name(mark) + " := exists"
	}
	return names.Name(mark) + " := any(" + test.Format(names) + ")"
}

// Apply evaluates its right input once for each row of its left, whose columns
// the right may read. It is how subqueries and LATERAL are bound, correlated or
// not, and normalisation turns it into joins. Kind is Inner, Left, Semi, Anti,
// Mark or Single; Mark and Test are as in [Join].
type Apply struct {
	Kind JoinKind
	Mark props.ColID
	Test *Scalar
}

// Name implements [Operator].
func (*Apply) Name() string { return "Apply" }

// Uses implements [Reader].
func (a *Apply) Uses() props.ColSet { return a.Test.Cols() }

// Derive implements [Operator]. What is true of the right input for one left
// row need not hold across them, so only its non-NULL columns are trusted.
func (a *Apply) Derive(inputs []*props.Logical) props.Logical {
	right := combined(inputs[1])
	right.Cols, right.NotNull = inputs[1].Cols, inputs[1].NotNull
	if inputs[1].AtMostOneRow() {
		right.Keys = []props.ColSet{{}}
	}
	j := Join{Kind: a.Kind, Mark: a.Mark, Test: a.Test}
	l := j.Derive([]*props.Logical{inputs[0], &right})
	if a.Kind == Inner && len(right.Keys) > 0 {
		l.Keys = inputs[0].Keys
	}
	return l
}

// Describe implements [Describer].
func (a *Apply) Describe(names props.Namer) string {
	return phrase(string(a.Kind), describeMark(a.Mark, a.Test, names))
}

// JoinMethod limits how a join's inputs may be distributed.
type JoinMethod string

// The limits on a join's distribution. The empty string allows any.
const (
	// PartitionedOnly never copies the build side, unless the join has no key.
	PartitionedOnly JoinMethod = "partitioned"
	// BroadcastOnly never repartitions the probe side for this join's sake.
	BroadcastOnly JoinMethod = "broadcast"
)

// HashJoin builds a table of its right input and probes it with its left. With
// no keys it is a nested loop. Whether it is partitioned, broadcast, co-located
// or on one node follows from where its inputs are.
type HashJoin struct {
	Join
	// Method steers the search and means nothing in a finished plan.
	Method JoinMethod `json:"-"`
}

// Name implements [Operator].
func (*HashJoin) Name() string { return "HashJoin" }

// MergeJoin joins inputs that are both sorted by the keys, in their order.
type MergeJoin struct {
	Join
}

// Name implements [Operator].
func (*MergeJoin) Name() string { return "MergeJoin" }
