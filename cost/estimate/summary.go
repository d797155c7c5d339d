package estimate

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// summary describes a result as a set of leaves and a set of predicates over
// them, and forgets the order in which they came. Its row count is
//
//	the rows of each leaf
//	× the selectivity of each class of equated columns
//	× a correction for leaves that meet on several columns
//	× a correction for keys whose ranges barely overlap
//	× the factor of each other condition
//	× a correction for conditions that hold two values near each other
//	× a correction for left joins that share an uneven key
//	× what the joins of the leaves' samples correct of all that
//
// and each term is a function of those sets alone. A condition that reads a
// column of a class sees the class, so it may be spelt over any member, and it
// is weighed again whenever the class grows.
//
// For orders ⋈ lineitem ⋈ partsupp, on the order key and on part and supplier:
//
//	1.5M × 6M × 800k  ×  1/1.5M × 1/200k × 1/10k  ×  (200k × 10k)/800k  =  6M
//
// A summary does not change once it is in an estimate.
type summary struct {
	factors
	// given is set if the row count itself was given.
	given bool
	// rows is the estimate, and unthinned what it would be without thinning.
	rows, unthinned float64

	heavy       byColumn[[]props.HeavyValue]
	columns     byColumn[props.ColumnEstimate]
	distinct    list[countedColumns]
	collapsed   list[collapsedLeaf]
	unpadded    list[unpadded]
	corrections list[*summary]
	living      atomic.Pointer[[]float64]
	// source is one more than that of the summary's own count, and ceiling the bits of
	// its ceiling. Each is zero until it is asked for.
	source  atomic.Uint32
	ceiling atomic.Uint64
}

// factors are what the row count of a summary is worked out from.
type factors struct {
	// leaves are those with columns, ordered by compareLeaves, and bare the others.
	leaves, bare []*leaf
	// equated ascends by column.
	equated []binding
	// conditions come after those whose columns they read.
	conditions []*condition

	// product covers the leaves and the classes, and composite the correction.
	product, composite factor
	// thinning is the work of partial steps, which drop rows but no group. Values
	// are counted as if they had not run, so a final step finds the same groups.
	thinning factor
	partials []*partial
	// observed is the samples' correction, and measured the number of joins for
	// which they had evidence.
	observed factor
	measured int
	// scale is what other estimators have corrected, and injected what given counts have.
	scale, injected factor
	// sampled is set if a leaf is joinable, shaped if one may know of heavy values,
	// and hot if a class is.
	sampled, shaped, hot bool
	// vast is set if a leaf stands for more than mostParts. Samples are then asked no more.
	vast bool
	// nested is the most that a leaf's inside is, or zero if none has one.
	nested int
}

// binding says which class a column is in.
type binding struct {
	id    props.ColID
	class *class
}

func compareBindings(a, b binding) int { return cmp.Compare(a.id, b.id) }

// crossed returns the cross product of two summaries, with room for so many
// keys. Like clone, it returns a summary to change and then finish.
func crossed(a, b *summary, keys int) *summary {
	return &summary{factors: factors{
		leaves:     merged(a.leaves, b.leaves, 0, compareLeaves),
		equated:    merged(a.equated, b.equated, 2*keys, compareBindings),
		conditions: slices.Concat(a.conditions, b.conditions),
		product:    a.product + b.product,
		composite:  a.composite + b.composite,
		thinning:   a.thinning + b.thinning,
		bare:       slices.Concat(a.bare, b.bare),
		partials:   slices.Concat(a.partials, b.partials),
		scale:      a.scale + b.scale,
		injected:   a.injected + b.injected,
		sampled:    a.sampled || b.sampled,
		shaped:     a.shaped || b.shaped,
		hot:        a.hot || b.hot,
		vast:       a.vast || b.vast,
		nested:     max(a.nested, b.nested),
	}}
}

// joinedOn returns an inner join, to change and then finish.
func (s *summary) joinedOn(other *summary, keys []plan.JoinKey) *summary {
	out := crossed(s, other, len(keys))
	out.require(keys, nil)
	return out
}

// clone returns a summary to change and then finish. Its list of leaves is shared.
func (s *summary) clone() *summary {
	out := s.copied()
	out.equated, out.conditions, out.observed, out.measured = slices.Clone(s.equated), slices.Clone(s.conditions), 0, 0
	return out
}

// merged returns the items of two sorted lists in order, with room for more.
func merged[T any](a, b []T, room int, compare func(T, T) int) []T {
	out := make([]T, 0, len(a)+len(b)+room)
	for len(a) > 0 && len(b) > 0 {
		if compare(a[0], b[0]) <= 0 {
			out, a = append(out, a[0]), a[1:]
		} else {
			out, b = append(out, b[0]), b[1:]
		}
	}
	return append(append(out, a...), b...)
}

// finish works out the row count.
func (s *summary) finish() *summary {
	s.observe()
	return s.multiply()
}

// total returns the row count before thinning, and without bounds.
func (s *summary) total() factor {
	total := s.product + s.composite + s.containedByJoins() + s.sharedFanout() + s.nearness(s.conditions) + s.observed + s.scale + s.injected
	for _, c := range s.conditions {
		total += c.factor
	}
	return total
}

// copied is clone for a change that leaves the leaves and predicates alone.
func (s *summary) copied() *summary {
	out := &summary{factors: s.factors}
	out.bare, out.partials = slices.Clip(s.bare), slices.Clip(s.partials)
	return out
}

// corrected returns the summary with another row count.
func (s *summary) corrected(rows float64) *summary {
	rows = clampRows(rows)
	if rows == s.rows {
		return s
	}
	if known, ok := s.corrections.find(func(c *summary) bool { return c.rows == rows }); ok {
		return known
	}
	if l := s.only(); l != nil {
		return s.corrections.add(l.resized(rows).sourced(s.Source(rows)).summary())
	}
	out := s.copied()
	out.scale += factorOf(rows / s.rows)
	out.multiply().rows, out.given = rows, s.given || s.overruled(rows)
	return s.corrections.add(out)
}

// multiply works out the row count from the factors.
func (s *summary) multiply() *summary {
	total := s.total()
	s.unthinned = clampRows(total.value())
	s.rows = s.unthinned
	if s.thinning != 0 {
		s.rows = clampRows((total + s.thinning).value())
	}
	return s
}

// attach adds the columns of l, and not its rows.
func (s *summary) attach(l *leaf) {
	if len(l.columns) > 0 {
		s.leaves, s.shaped = merged(s.leaves, []*leaf{l}, 0, compareLeaves), s.shaped || l.shaped
	}
}

// thinned returns the summary with at most so many rows, and all its groups by
// keys, each with at most perGroup rows.
func (s *summary) thinned(rows float64, keys []props.ColID, perGroup float64) *summary {
	out := s.copied()
	out.thinning += factorOf(min(1, rows/s.rows))
	out.multiply()
	out.partials = append(out.partials, &partial{input: s, keys: keys, perGroup: perGroup, rows: out.rows})
	return out
}

// only returns the leaf if the summary says no more than that one leaf does.
func (s *summary) only() *leaf {
	if len(s.leaves) == 1 && len(s.bare)+len(s.equated)+len(s.conditions)+len(s.partials) == 0 && s.rows == s.leaves[0].rows {
		return s.leaves[0]
	}
	return nil
}

// filter returns the summary of the rows that pass.
func (s *summary) filter(conjuncts []*plan.Scalar) *summary {
	conjuncts = plan.Selective(conjuncts)
	if l := s.only(); l != nil {
		var local, equalities []*plan.Scalar
		for _, c := range conjuncts {
			if key, ok := s.equality(c); ok && leastEqual(l.values(key.Left).aggregated, l.values(key.Right).aggregated) == 0 {
				equalities = append(equalities, c)
			} else {
				local = append(local, c)
			}
		}
		s, conjuncts = l.filter(local).summary(), equalities
	}
	if len(conjuncts) == 0 {
		return s
	}
	out := s.clone()
	out.require(nil, conjuncts)
	return out.finish()
}

// equality returns the key that c amounts to, if it equates two known columns.
func (s *summary) equality(c *plan.Scalar) (plan.JoinKey, bool) {
	a, b, ok := c.Equates()
	return plan.JoinKey{Left: a, Right: b, NullSafe: c.Func == plan.NotDistinct},
		ok && s.member(a).leaf != nil && s.member(b).leaf != nil
}

// require adds predicates. If there is just one key, it must join leaves that
// nothing has joined yet.
func (s *summary) require(keys []plan.JoinKey, conjuncts []*plan.Scalar) {
	mayShareColumns := len(keys) > 1
	stale := len(s.conditions)
	for _, c := range conjuncts {
		if key, ok := s.equality(c); ok {
			keys, mayShareColumns = append(slices.Clip(keys), key), true
		} else {
			s.conditions = append(s.conditions, &condition{reads: c.Cols(), filter: c})
		}
	}
	for _, key := range keys {
		if grown := s.equate(key); grown != nil {
			stale = grown.firstReader(s.conditions[:stale])
		}
	}
	if mayShareColumns {
		s.composite = s.compositeCorrection()
	}
	for i := stale; i < len(s.conditions); i++ {
		s.conditions[i] = s.conditions[i].weighed(s)
	}
}

// equate joins the classes of the key's columns, and returns the new class if
// anything changed.
func (s *summary) equate(key plan.JoinKey) *class {
	var members [2][]member
	var alone [2][1]member
	a, b := s.classOf(key.Left), s.classOf(key.Right)
	if a != nil && a == b {
		return nil
	}
	nullSafe, replaced := key.NullSafe, factor(0)
	for side, c := range [2]*class{a, b} {
		if c != nil {
			members[side], nullSafe, replaced = c.members, nullSafe && c.nullSafe, replaced+c.factor
			continue
		}
		if alone[side][0] = s.member(key.Side(side)); alone[side][0].leaf == nil {
			return nil
		}
		members[side] = alone[side][:]
	}
	joined := classOf(merged(members[0], members[1], 0, compareMembers), nullSafe)
	s.product, s.hot = s.product+joined.factor-replaced, s.hot || joined.hot()
	i, _ := s.binding(joined.members[0].id)
	for _, m := range joined.members {
		for i < len(s.equated) && s.equated[i].id < m.id {
			i++
		}
		if i < len(s.equated) && s.equated[i].id == m.id {
			s.equated[i].class = joined
		} else {
			s.equated = slices.Insert(s.equated, i, binding{m.id, joined})
		}
	}
	return joined
}

func (s *summary) binding(id props.ColID) (int, bool) {
	// Unlike slices.BinarySearchFunc, this is inlined with its function.
	i := sort.Search(len(s.equated), func(i int) bool { return s.equated[i].id >= id })
	return i, i < len(s.equated) && s.equated[i].id == id
}

// classOf returns the class of a column, or nil if it is equated with none.
func (s *summary) classOf(id props.ColID) *class {
	if i, found := s.binding(id); found {
		return s.equated[i].class
	}
	return nil
}

// member returns a column with its leaf, or the zero value.
func (s *summary) member(id props.ColID) member {
	// The leaves' ids seldom interleave, so of many it is mostly in the last that starts no higher.
	end := len(s.leaves)
	if end > fewLeaves {
		end = sort.Search(end, func(i int) bool { return s.leaves[i].columns[0].id > id })
	}
	for i := end - 1; i >= 0; i-- {
		if c := s.leaves[i].find(id); c != nil {
			return member{c, s.leaves[i]}
		}
	}
	return member{}
}

// members returns the members of a column's class, or the column alone.
func (s *summary) members(id props.ColID) []member { return s.membersOr(id, make([]member, 0, 1)) }

// membersOr is apart so that members is inlined, and the list of one stays on the caller's stack.
func (s *summary) membersOr(id props.ColID, alone []member) []member {
	if c := s.classOf(id); c != nil {
		return c.members
	}
	if m := s.member(id); m.leaf != nil {
		return append(alone, m)
	}
	return nil
}

// values implements scope. It leaves out what the row count does to Distinct,
// so a condition's weight does not depend on what else has been joined.
func (s *summary) values(id props.ColID) column {
	if c := s.classOf(id); c != nil {
		return c.values
	}
	m := s.member(id)
	if m.leaf == nil {
		return plainColumn(1, defaultWidth)
	}
	for _, c := range s.conditions {
		switch {
		case c.probe == nil:
		case c.probe.mark == id:
			return boolColumn(c.matched)
		case c.probe.right == m.leaf:
			return m.padded(c.unmatched() / c.factor.value())
		}
	}
	return *m.column
}

// width returns the size of a row of cols.
func (s *summary) width(cols props.ColSet) float64 {
	total := 0.0
	for _, l := range s.leaves {
		for i := range l.columns {
			if c := &l.columns[i]; cols.Has(c.id) {
				total += c.Width
			}
		}
	}
	if math.IsNaN(total) {
		return defaultWidth
	}
	return max(1, min(total, math.MaxUint32))
}

// Source implements [props.SourcedEstimates].
func (s *summary) Source(rows float64) props.Source {
	if s.given || s.overruled(rows) {
		return props.FromInjected
	}
	if s.source.Load() == 0 {
		s.source.Store(uint32(s.findSource()) + 1)
	}
	return props.Source(s.source.Load() - 1)
}

func (s *summary) findSource() props.Source {
	source, joins := props.FromInjected, -1
	for l := range s.inner {
		source, joins = max(source, l.source), joins+1
	}
	for _, c := range s.conditions {
		source = max(source, c.source)
	}
	if s.measured > 0 {
		if source = max(source, props.FromSample); s.measured >= joins {
			return source
		}
	}
	for _, b := range s.equated {
		if b.id == b.class.members[0].id {
			source = max(source, s.sourceOfClass(b.class))
		}
	}
	return source
}

// overruled reports whether a row count differs from the summary's by more than
// rounding, so that whoever gave it knew something else.
func (s *summary) overruled(rows float64) bool { return math.Abs(rows/s.rows-1) > slack }

func (s *summary) sourceOfClass(c *class) props.Source {
	unkeyed := 0
	for _, m := range c.members {
		if len(m.leaf.key) == 0 || !slices.Contains(m.leaf.key, m.id) ||
			slices.ContainsFunc(m.leaf.key, func(id props.ColID) bool { return s.classOf(id) == nil }) {
			unkeyed++
		}
	}
	switch {
	case unkeyed <= 1:
		return props.FromKey
	case c.values.guessed:
		return props.FromGuess
	case c.uneven:
		return props.FromHistogram
	}
	return props.FromUniform
}

// pads reports whether l is the right input of a left join.
func (s *summary) pads(l *leaf) bool { return s.padding(l) != nil }
