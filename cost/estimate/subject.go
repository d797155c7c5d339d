package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Subject says which tables and predicates a result stands for, whatever the
// order in which they were joined.
type Subject struct {
	Relations []Relation
	// Equal are the classes of columns that inner joins and filters equate.
	Equal [][]props.ColID
	// NullSafe has the columns of those classes in which NULL matches NULL.
	NullSafe props.ColSet
	// Predicates are the other conditions on the joined rows.
	Predicates []*plan.Scalar
	// Probes are the left, semi and anti joins, whose right inputs are not among
	// the Relations.
	Probes []Probe
}

// Relation is a table as one part of a query reads it.
type Relation struct {
	Scan *plan.Scan
	// Filter are the conjuncts that its rows have passed.
	Filter []*plan.Scalar
}

// Name returns the relation's alias, or else its table's name.
func (r Relation) Name() string { return nameOf(r.Scan) }

func nameOf(scan *plan.Scan) string {
	if scan.Alias != "" {
		return scan.Alias
	}
	return scan.Table.Name
}

// Probe is a left, semi or anti join.
type Probe struct {
	Kind   plan.JoinKind
	Keys   []plan.JoinKey
	Filter []*plan.Scalar
	Right  Subject
}

// SubjectOf returns what an estimate by the built-in estimator is of. It fails
// unless the result is made of tables, filters, projections and such joins as a
// [Subject] has: an aggregate, for one, has rows of its own.
func SubjectOf(e props.Estimate) (Subject, bool) {
	var subject Subject
	s, ok := e.Values.(*summary)
	ok = ok && subject.add(s)
	return subject, ok
}

func (subject *Subject) add(s *summary) bool {
	if len(s.partials) > 0 {
		return false
	}
	for l := range s.inner {
		if !subject.addLeaf(l) {
			return false
		}
	}
	for _, b := range s.equated {
		if b.id == b.class.members[0].id {
			cols := make([]props.ColID, len(b.class.members))
			for i, m := range b.class.members {
				cols[i] = m.id
			}
			if subject.Equal = append(subject.Equal, cols); b.class.nullSafe {
				subject.NullSafe = subject.NullSafe.With(cols...)
			}
		}
	}
	for _, c := range s.conditions {
		if c.probe == nil {
			subject.Predicates = append(subject.Predicates, c.filter)
			continue
		}
		p := Probe{Kind: c.probe.kind, Keys: slices.Clone(c.probe.keys), Filter: slices.Clone(c.probe.filter)}
		if !c.probe.plain() || !p.Right.addLeaf(c.probe.right) {
			return false
		}
		subject.Probes = append(subject.Probes, p)
	}
	return true
}

func (subject *Subject) addLeaf(l *leaf) bool {
	if l.scan != nil {
		subject.Relations = append(subject.Relations, Relation{l.scan, slices.Clone(l.filters)})
		return true
	}
	subject.Predicates = append(subject.Predicates, l.filters...)
	return l.from != nil && subject.add(l.from)
}

// plain reports whether the query asked for the join, and it adds no mark.
func (p *probe) plain() bool { return p.mark == 0 && !p.reducer }

// inner yields the leaves whose rows are multiplied.
func (s *summary) inner(yield func(*leaf) bool) {
	padded := map[*leaf]bool{}
	for _, c := range s.conditions {
		if c.probe != nil {
			padded[c.probe.right] = true
		}
	}
	for _, list := range [...][]*leaf{s.leaves, s.bare} {
		for _, l := range list {
			if !l.extra && !padded[l] && !yield(l) {
				return
			}
		}
	}
}
