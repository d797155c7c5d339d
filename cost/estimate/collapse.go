package estimate

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/weir/weir/props"
)

// This file turns a summary into one leaf, for the operators that joins cannot pass.

// collapse returns the result as one leaf with the columns cols, and more.
func (s *summary) collapse(cols props.ColSet, more ...column) *leaf {
	columns := make([]column, 0, cols.Len()+len(more))
	for id := range cols.All() {
		columns = append(columns, s.column(id))
	}
	// Added columns mostly have the highest ids, which leaves little to sort.
	l := s.collapsedTo(cols, append(columns, more...))
	l.redescribed += len(columns)
	return l
}

// collapsedTo is collapse, given the description of each column.
func (s *summary) collapsedTo(cols props.ColSet, columns []column) *leaf {
	l := newLeaf(s.rows, columns)
	l.combinations, l.source, l.redescribed = s.Distinct, s.Source(s.rows), s.redescribed()
	if len(s.leaves) > 0 {
		// A join most often has the grain of its largest table.
		largest := slices.MaxFunc(s.leaves, func(a, b *leaf) int { return cmp.Compare(a.population, b.population) })
		l.population = max(l.rows, largest.population)
		if s.rows <= largest.rows*(1+slack) {
			l.key, l.numbered = s.speltIn(cols, largest.key), s.speltIn(cols, largest.numbered)
		}
	}
	if only := s.only(); only != nil {
		l.focus = only.focus
	}
	return l
}

// speltIn returns ids with each that cols lack replaced by an equal column that they
// have, if there is one. Which of them a join keeps depends on its order.
func (s *summary) speltIn(cols props.ColSet, ids []props.ColID) []props.ColID {
	ids = slices.Clone(ids)
	for i, id := range ids {
		members := s.members(id)
		if at := slices.IndexFunc(members, func(m member) bool { return cols.Has(m.id) }); at >= 0 && !cols.Has(id) {
			ids[i] = members[at].id
		}
	}
	return ids
}

// extended returns the result as one leaf with the columns cols and more, for an
// operator that only adds columns. A chain of such asks the first summary below
// it for combinations, and not each link in turn.
func (s *summary) extended(cols props.ColSet, more ...column) *leaf {
	var l *leaf
	if only := s.only(); only != nil && len(only.columns) == cols.Len() && only.has(cols) {
		l = s.collapsedTo(cols, only.columnsWith(more))
	} else {
		l = s.collapse(cols, more...)
	}
	l.continued = new(atomic.Bool)
	if l.below, l.belowCols = s, cols; s.only() != nil && s.only().below != nil && len(s.only().filters) == 0 {
		l.below, l.belowCols = s.only().below, s.only().belowCols
	}
	below, belowCols, rows := l.below, l.belowCols, l.rows
	l.combinations = func(wanted []props.ColID) float64 {
		if !belowCols.HasAll(wanted) {
			return rows
		}
		return below.Distinct(wanted)
	}
	return l
}

// redescribed returns how many columns were described anew on the longest way to a leaf of s.
func (s *summary) redescribed() (most int) {
	for _, l := range s.leaves {
		most = max(most, l.redescribed)
	}
	return most
}

// overgrown reports whether s ends a long chain of operators that each add a column. To
// collapse it at every link would take quadratic time and memory.
func (s *summary) overgrown() bool {
	const most = 1 << 14
	return s.redescribed() > most
}

// withColumns returns s with more columns, in a leaf of their own. That forgets
// what they were computed from.
func (s *summary) withColumns(more []column) *summary {
	out := s.copied()
	out.rows, out.unthinned, out.given = s.rows, s.unthinned, s.given
	out.attach(extraLeaf(s.rows, more))
	return out
}
