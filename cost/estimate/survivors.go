package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file says how many rows and values of each leaf a join leaves.

// alive returns how many rows of l are part of some row of the result.
func (s *summary) alive(l *leaf) float64 {
	if len(s.equated)+len(s.conditions) == 0 {
		return max(1, min(l.rows, s.unthinned))
	}
	at, found := slices.BinarySearchFunc(s.leaves, l, compareLeaves)
	known := s.living.Load()
	if known == nil {
		known = new(s.survivors())
		s.living.Store(known)
	}
	if !found {
		return max(1, min(l.rows, s.unthinned))
	}
	return max(1, min((*known)[at], s.unthinned))
}

// survivors returns how many rows of each leaf its inner and semi joins leave.
func (s *summary) survivors() []float64 {
	rows := make([]float64, len(s.leaves))
	probed := s.probedValues()
	for at, l := range s.leaves {
		rows[at] = l.rows
		for i := range l.columns {
			c := &l.columns[i]
			values, first := c.Distinct, c.id
			if class := s.classOf(c.id); class != nil {
				values, first = class.values.Distinct, class.members[0].id
			}
			if most, ok := probed[first]; ok {
				values = min(values, most)
			}
			rows[at] *= min(1, values/c.Distinct)
		}
		// The values that are left may be the heavy ones. The result's rows show that.
		if heavier*rows[at] < s.unthinned && s.neverRepeats(l) {
			rows[at] = min(l.rows, s.unthinned)
		} else if s.correlated() {
			rows[at] = s.implied(l, rows[at])
		}
	}
	return rows
}

// probedValues is probed for all the columns that semi joins test, at once. A class
// goes by its first member.
func (s *summary) probedValues() (most map[props.ColID]float64) {
	for _, c := range s.conditions {
		if c.probe == nil || c.probe.kind != plan.Semi {
			continue
		}
		if most == nil {
			most = map[props.ColID]float64{}
		}
		for _, k := range c.probe.keys {
			first := k.Left
			if class := s.classOf(first); class != nil {
				first = class.members[0].id
			}
			most[first] = min(cmp.Or(most[first], maxRows), c.probe.right.values(k.Right).Distinct)
		}
	}
	return most
}

// heavier is how many times more rows than an even spread would leave are taken
// to show heavy values, and not the noise of a sample.
const heavier = 2

// fewLeaves is the most leaves among which keys are followed.
const fewLeaves = 8

// neverRepeats reports whether each row of l is in at most one row of the result:
// it refers to every other leaf by a key, and no join pads.
func (s *summary) neverRepeats(l *leaf) bool {
	return len(s.leaves) <= fewLeaves &&
		!slices.ContainsFunc(s.conditions, func(c *condition) bool { return c.probe != nil && c.probe.kind != plan.Semi }) &&
		!slices.ContainsFunc(s.leaves, func(other *leaf) bool { return other != l && s.reference(l, other, 2) == 0 })
}

// correlated reports whether samples show well more rows than independent filters would leave.
func (s *summary) correlated() bool {
	const well = factorUnit * 6 / 10 // a factor of 1.5
	return s.observed > well && len(s.leaves) <= fewLeaves && len(s.bare) == 0
}

// implied corrects the rows of l that were expected to be left, by how many it takes to make
// the result if each finds the usual number of partners. Where a row may find several, they
// may as well have found more each, so the estimate moves half of the way.
func (s *summary) implied(l *leaf, expected float64) float64 {
	partners, unique := s.partners(l)
	needed := s.unthinned / partners
	switch {
	case needed <= heavier*expected:
		return expected
	case unique:
		return min(l.rows, needed)
	}
	return min(l.rows, math.Sqrt(needed*expected))
}

// partners returns in how many rows of the result a row of l usually is, if it is in any,
// and whether its inner joins find it one partner each. That is infinite if keys do not tell.
func (s *summary) partners(l *leaf) (partners float64, unique bool) {
	partners, unique = 1, true
	reached := append(make([]*leaf, 0, fewLeaves), l)
	for {
		other, cols := s.nextJoined(reached)
		if other == nil {
			break
		}
		if cols == nil {
			return math.Inf(1), false
		}
		each := max(1, other.rows/other.distinct(cols))
		partners, unique, reached = partners*each, unique && each < 1.1, append(reached, other)
	}
	for _, c := range s.conditions {
		partners *= max(1, c.factor.value())
	}
	for _, b := range s.equated {
		if !unique && b.id == b.class.members[0].id {
			partners *= max(1, b.class.lift.value())
		}
	}
	return partners, unique
}

// nextJoined returns a leaf that has not been reached, if any, and its columns that are
// equated with theirs. It prefers one that has such columns.
func (s *summary) nextJoined(reached []*leaf) (next *leaf, cols []props.ColID) {
	isReached := func(m member) bool { return slices.Contains(reached, m.leaf) }
	for l := range s.inner {
		if cols != nil || slices.Contains(reached, l) {
			continue
		}
		next = l
		for _, b := range s.equated {
			if l.find(b.id) != nil && slices.ContainsFunc(b.class.members, isReached) {
				cols = append(cols, b.id)
			}
		}
	}
	return next, cols
}

// valuesLeft returns the values of a class in the result. They are those that its members
// are expected to have in common, unless the rows that are left of one need far more.
func (s *summary) valuesLeft(c *class) float64 {
	most, needed := float64(maxRows), 0.0
	for _, m := range c.members {
		most, needed = min(most, m.Distinct), max(needed, s.alive(m.leaf)*m.Distinct/m.leaf.rows)
	}
	if needed > heavier*c.values.Distinct {
		return min(most, needed)
	}
	return c.values.Distinct
}
