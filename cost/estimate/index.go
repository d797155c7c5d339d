package estimate

import (
	"math/bits"
	"slices"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A sample's index lists the rows of each value. This file uses it where that spares
// a pass over all the rows.

// scanShare is the share of a sample's rows from which a pass is as fast as the index.
const scanShare = 3

// rowSet has a bit for each row of a sample.
type rowSet [stats.MaxRows/64 + 1]uint64

func (s *rowSet) add(rows []uint16) {
	for _, row := range rows {
		s[row/64] |= 1 << (row % 64)
	}
}

func (s *rowSet) len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// within appends the rows that a selection has too, ascending.
func (s *rowSet) within(sampled *selection, into []uint16) []uint16 {
	for i, word := range s[:sampled.sample.Len()/64+1] {
		if sampled.passes != nil {
			word &= sampled.passes[i]
		}
		for ; word != 0; word &= word - 1 {
			into = append(into, uint16(i*64+bits.TrailingZeros64(word)))
		}
	}
	return into
}

// candidates returns the sampled rows that lie in the narrowest range to which the
// conjuncts confine a column, in the memory of into. It returns nil if none is narrow.
func (l *leaf) candidates(conjuncts []*plan.Scalar, into []uint16) []uint16 {
	if l.sampled == nil {
		return nil
	}
	ranges := map[*stats.Vector][2]int{}
	var fewest []uint16
	for _, s := range conjuncts {
		cols := s.Cols()
		v := l.find(cols.First()).vector()
		if cols.Len() != 1 || v == nil {
			continue
		}
		first, end, ok := codeRange(s, v)
		if !ok {
			continue
		}
		if before, ok := ranges[v]; ok {
			first, end = max(first, before[0]), min(end, before[1])
		}
		ranges[v] = [2]int{first, end}
		starts, rows := v.Index()
		if rows = rows[starts[min(first, end)]:starts[end]]; fewest == nil || len(rows) < len(fewest) {
			fewest = rows
		}
	}
	if fewest == nil || scanShare*len(fewest) > len(l.sampled.rows) {
		return nil
	}
	var set rowSet
	set.add(fewest)
	return set.within(l.sampled, into[:0])
}

// first returns the sampled rows that stand for so many of the first in an order, or
// nil if the sample lacks its column.
func (l *leaf) first(by props.SortKey, count float64) *selection {
	v := l.find(by.Col).vector()
	if v == nil {
		return nil
	}
	starts, sorted := v.Index()
	nulls, values := sorted[:starts[1]], slices.Clone(sorted[starts[1]:])
	if by.Descending {
		slices.Reverse(values)
	}
	if sorted = slices.Concat(values, nulls); by.NullsFirst {
		sorted = slices.Concat(nulls, values)
	}
	var rows []uint16
	for _, row := range sorted {
		if count > 0 && l.sampled.has(row) {
			rows, count = append(rows, row), count-float64(l.sampled.sample.Weights()[row])
		}
	}
	if slices.Sort(rows); len(rows) == 0 {
		return nil
	}
	return newSelection(l.sampled.sample, rows)
}

// matchable returns those of the first leaf's sampled rows whose key the last leaf's
// have, in the memory of into. It returns nil unless they are few.
func (m *matching) matchable(into []uint16) []uint16 {
	first, last := m.before.leaf.sampled, m.leaf.sampled
	if !m.unique || scanShare*len(last.rows) > min(len(first.rows), last.sample.Len()) {
		return nil
	}
	var set rowSet
	codes := m.key.own.CodesIn(m.key.other)
	starts, rows := m.key.other.Index()
	for _, row := range last.rows {
		if code := codes[m.key.own.Codes[row]]; code != 0 {
			set.add(rows[starts[code]:starts[code+1]])
		}
	}
	return set.within(first, into[:0])
}
