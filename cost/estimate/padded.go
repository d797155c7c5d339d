package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file takes samples past a left join, to what reads its right input.

// padding returns the probe whose right input is l, or nil.
func (s *summary) padding(l *leaf) *condition {
	if at := slices.IndexFunc(s.conditions, func(c *condition) bool { return c.probe != nil && c.probe.right == l }); at >= 0 {
		return s.conditions[at]
	}
	return nil
}

// measuredPadding returns the left join that has brought in all of cols, if samples have measured it.
func (s *summary) measuredPadding(cols props.ColSet) *condition {
	l := s.member(cols.First()).leaf
	if l == nil || !l.has(cols) {
		return nil
	}
	if c := s.padding(l); c != nil && c.probe.kind == plan.Left && len(c.probe.filter) == 0 && (l.inside != nil || c.pair != nil && c.pair.hits >= tellingHits) {
		return c
	}
	return nil
}

// samplesAfterLeftJoin is samples for a probe whose keys come from the right input of a
// left join: it is tried on the matches of that.
func (p *probe) samplesAfterLeftJoin(left *summary) *joined {
	if len(p.keys) == 0 || len(p.keys) > mostLinks {
		return nil
	}
	var on links
	var cols props.ColSet
	for i, k := range p.keys {
		if k.NullSafe || left.member(k.Left).vector() == nil || left.classOf(k.Left) != nil {
			return nil
		}
		on[i].own, on[i].other, cols = k.Right, k.Left, cols.With(k.Left)
	}
	earlier := left.measuredPadding(cols)
	if earlier == nil || earlier.pair == nil || earlier.pair.slot+1 >= mostJoined || earlier.pair.holder(on[0].own) != nil || !p.keysSampled() {
		return nil
	}
	return earlier.pair.then(p.right, on).measure(func(float64) factor { return earlier.probe.right.alone().then(p.right, on).pair().correction })
}

// filteredLeaf is a leaf with one more filter.
type filteredLeaf struct {
	filter *plan.Scalar
	leaf   *leaf
}

// passingPadded returns the share of the rows that pass a filter on the right input of a
// left join: the matches that pass, and the rows without a match if NULLs do.
func (s *summary) passingPadded(filter *plan.Scalar) (float64, bool) {
	join := s.measuredPadding(filter.Cols())
	if join == nil {
		return s.passingAcross(filter)
	} else if filter.Func == plan.IsNull {
		return 0, false
	}
	onNulls := compiler(func(props.ColID) program { return func(int) datum { return null } }).bounded(filter)
	if onNulls == nil {
		return 0, false
	}
	narrower, right := *join.probe, join.probe.right
	known, ok := right.cache.filtered.find(func(f filteredLeaf) bool { return f.filter.Equal(filter) })
	if !ok {
		known = right.cache.filtered.add(filteredLeaf{filter, right.filter([]*plan.Scalar{filter})})
	}
	narrower.right = known.leaf
	rows := min(join.matches, (&condition{probe: &narrower}).weighed(s).matches)
	if onNulls(0).isTrue() {
		rows += 1 - join.matched
	}
	return min(1, rows/join.factor.value()), true
}

// passingAcross is passingPadded for a filter that reads the left input too.
func (s *summary) passingAcross(filter *plan.Scalar) (float64, bool) {
	for _, c := range s.conditions {
		if c.probe == nil || c.probe.kind != plan.Left || len(c.probe.filter) > 0 || c.pair == nil || c.pair.hits < tellingHits ||
			!c.pair.holds(filter.Cols()) || !filter.Cols().Intersects(c.probe.right.cols()) {
			continue
		}
		if m := c.pair.measureFilters([]*plan.Scalar{filter}, s); len(m.tested) > 0 {
			rows := c.matches*m.factor.value() + (1-c.matched)*selectivity(filter, unmatched{s, c.probe.right})
			return min(1, rows/c.factor.value()), true
		}
	}
	return 0, false
}

// unmatched is the scope of the rows in which a left join has padded a leaf.
type unmatched struct {
	*summary
	padded *leaf
}

func (u unmatched) values(id props.ColID) column {
	if c := u.padded.find(id); c != nil {
		return c.padded(1)
	}
	return u.summary.values(id)
}

// unpadded is a result taken apart into a core, with the columns cols, and the left joins
// that follow it.
type unpadded struct {
	core  *summary
	cols  props.ColSet
	joins []*condition
	// scale is what other estimators have corrected of the whole.
	scale factor
	// all and read are what it was asked for.
	all, read props.ColSet
}

// withoutLeftJoins takes off the left joins whose right inputs nothing reads, of a result with
// the columns all. So a ⟕ (b ⟕ c) has the estimate of (a ⟕ b) ⟕ c, which is the same rows.
// A result with a given count stays whole, so that the count holds.
func (s *summary) withoutLeftJoins(all, read props.ColSet) unpadded {
	out := unpadded{core: s, cols: all, all: all, read: read.Intersect(all)}
	if len(s.conditions) == 0 || len(s.partials) > 0 || s.injected != 0 {
		return out
	}
	if known, ok := s.unpadded.find(func(u unpadded) bool { return u.all == all && u.read == out.read }); ok {
		return known
	}
	core := s.clone()
	for _, b := range s.equated {
		read = read.With(b.id)
	}
	for i, c := range slices.Backward(s.conditions) {
		if !c.rejectsPadding() || c.probe.right.cols().Intersects(read) {
			read = read.Union(c.reads)
			continue
		}
		out.joins, out.cols = slices.Insert(out.joins, 0, c), out.cols.Minus(c.probe.right.cols()).Union(c.reads.Minus(c.probe.right.cols()))
		core.conditions = slices.Delete(core.conditions, i, i+1)
		core.leaves = slices.DeleteFunc(slices.Clone(core.leaves), func(l *leaf) bool { return l == c.probe.right })
	}
	if len(out.joins) > 0 {
		out.scale, core.scale = s.scale, 0
		if out.core = core.finish(); len(core.leaves) == 1 && len(core.bare)+len(core.equated)+len(core.conditions) == 0 {
			out.core = core.leaves[0].summary()
		}
	}
	return s.unpadded.add(out)
}

// rejectsPadding reports whether c is a left join in which a row of NULLs finds no match.
func (c *condition) rejectsPadding() bool {
	return c.probe != nil && c.probe.kind == plan.Left && slices.ContainsFunc(c.probe.keys, func(k plan.JoinKey) bool { return !k.NullSafe })
}
