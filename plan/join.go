package plan

import (
	"slices"

	"github.com/weir/weir/props"
)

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
// Its type must be [Interchangeable], since a mirrored join prefers the other side.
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
	// Exists is set on a semi join that the query wrote with EXISTS and not with IN,
	// for planners that tell the two apart.
	Exists bool `json:"-"`
	// Reducer is set on a semi or anti join that only drops, early, rows that a join or a
	// limit above would. Its other input repeats a part of the plan, with the same column ids.
	Reducer bool `json:"-"`
	// Witness is set on a semi join that keeps the groups in which a copy of its rows, with the same
	// column ids, has a row that matters above. Unlike a reducer, it is reordered with the query's joins.
	Witness bool `json:"-"`
}

// Name implements [Operator].
func (*Join) Name() string { return "Join" }

// Joiner is an operator that computes a join. One that embeds a [Join] is.
type Joiner interface {
	Operator
	// AsJoin returns the logical join, over the same inputs.
	AsJoin() *Join
}

// AsJoin implements [Joiner].
func (j *Join) AsJoin() *Join { return j }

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
	return j.mirrorInto(new(Join))
}

// mirrorInto is apart so that Mirror is inlined, and a join that is only copied is not allocated.
func (j *Join) mirrorInto(m *Join) *Join {
	if j.Kind.Mirror() == "" {
		return nil
	}
	*m = Join{Kind: j.Kind.Mirror(), Keys: slices.Clone(j.Keys), Filter: j.Filter, Merged: slices.Clone(j.Merged), Omit: j.Omit, Reducer: j.Reducer, Witness: j.Witness}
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
// no keys it is a nested loop, and named so. Whether it is partitioned, broadcast, co-located
// or on one node follows from where its inputs are.
type HashJoin struct {
	// Makes, unless nil, is a runtime filter for one input. It comes first so that
	// the memo tells the variants of a join apart at once.
	Makes *JoinFilter `json:"runtime_filter,omitempty"`
	Join
	// Method steers the search and means nothing in a finished plan.
	Method JoinMethod `json:"-"`
	// Hot, unless nil, lists key values that are not hashed.
	Hot *HotJoin `json:"hot,omitempty"`
	// Pooled lets a join that returns build rows by whether they have a match run on
	// copies of them: of all, or with Hot of some. When the probe side ends, the workers
	// exchange a bit for each copy, and one of them returns the row if that is due.
	Pooled bool `json:"pooled,omitempty"`
	// Drops holds the filter to require of each input, if any: the one that the join
	// makes, or one that drops NULL keys. Like Method, it steers the search.
	Drops [2]*props.RuntimeFilter `json:"-"`
}

// Describe implements [Describer].
func (j *HashJoin) Describe(names props.Namer) string {
	text := j.Join.Describe(names)
	if j.Hot != nil {
		text += ", left side " + j.Hot.Left.String()
	}
	if j.Pooled {
		text += ", pools matches"
	}
	if j.Makes != nil {
		text += ", " + j.Makes.describe(names)
	}
	return text
}

// Name implements [Operator]. A join that has nothing to hash is a NestedLoopJoin.
func (j *HashJoin) Name() string {
	if j == nil || len(j.Keys) > 0 {
		return "HashJoin"
	}
	if j.Test != nil && j.Test.Func == Eq && len(j.Filter) == 0 {
		if _, _, ok := j.Test.Equates(); ok {
			return "HashJoin"
		}
	}
	return "NestedLoopJoin"
}

// MergeJoin joins inputs that are both sorted by the keys, in their order.
type MergeJoin struct {
	Join
}

// Name implements [Operator].
func (*MergeJoin) Name() string { return "MergeJoin" }
