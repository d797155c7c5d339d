package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Column implements [props.ValueEstimates].
func (s *summary) Column(id props.ColID) props.ColumnEstimate {
	if l := s.only(); l != nil {
		return l.values(id).ColumnEstimate
	}
	return s.columns.get(id, func() props.ColumnEstimate {
		c := s.column(id).ColumnEstimate
		if len(s.partials) > 0 && c.NullFraction >= props.MinHeavyShare && c.NullFraction < 1 {
			c.NullFraction = s.thinner(id)(c.NullFraction)
		}
		return c
	})
}

// column describes a column in the rows that the joins leave.
func (s *summary) column(id props.ColID) column {
	if l := s.only(); l != nil {
		return l.values(id).named(id)
	}
	own := s.member(id)
	c := s.values(id).named(id)
	if own.leaf == nil {
		return c
	}
	c.Width = own.Width
	members := []member{own}
	if class := s.classOf(id); class != nil {
		if members = class.members; s.correlated() {
			c.Distinct = s.valuesLeft(class)
		}
	} else {
		s.inOverlap(&c, own.leaf)
	}
	common := min(c.Distinct, s.probed(id), s.lookedUp(id))
	for _, m := range members {
		rows := m.leaf.rows
		if len(members) > 1 || common < c.Distinct {
			rows *= min(1, common/m.Distinct)
		}
		alive, apart := s.alive(m.leaf), 1.0
		if alive < rows/2 && rows > 2*common {
			apart = s.apart(m)
		}
		c.Distinct = min(c.Distinct, surviving(common, rows*apart, alive*apart))
	}
	c.Distinct = max(1, c.Distinct)
	return c
}

// apart returns the share of a leaf's rows that differ in a column or in those by which
// joins drop rows. The others go or stay together, as the lines of a ticket do by its date.
func (s *summary) apart(m member) float64 {
	if !m.leaf.joinable() || m.vector() == nil {
		return 1
	}
	cols := []props.ColID{m.id}
	for i := range m.leaf.columns {
		if c := &m.leaf.columns[i]; c.id != m.id && s.matched(c.id) < c.Distinct/2 {
			cols = append(cols, c.id)
		}
	}
	if len(cols) != 2 {
		return 1
	}
	return m.leaf.distinct(cols) / m.leaf.rows
}

// probed returns the most values that semi joins leave in a column.
func (s *summary) probed(id props.ColID) float64 {
	most := float64(maxRows)
	for _, c := range s.conditions {
		if c.probe == nil || c.probe.kind != plan.Semi {
			continue
		}
		class := s.classOf(id)
		for _, k := range c.probe.keys {
			if k.Left == id || class != nil && class == s.classOf(k.Left) {
				most = min(most, c.probe.right.values(k.Right).Distinct)
			}
		}
	}
	return most
}

// matched returns the most values that inner and semi joins leave in a column.
func (s *summary) matched(id props.ColID) float64 {
	values := s.probed(id)
	if class := s.classOf(id); class != nil {
		return min(values, class.values.Distinct)
	}
	return values
}

// same reports whether two columns are one, or equated.
func (s *summary) same(a, b props.ColID) bool {
	if a == b {
		return true
	}
	class := s.classOf(a)
	return class != nil && class == s.classOf(b)
}

// among reports whether one of the keys is id, or equated with it.
func (s *summary) among(keys []props.ColID, id props.ColID) bool {
	return slices.ContainsFunc(keys, func(key props.ColID) bool { return s.same(key, id) })
}

// besides returns the keys that are not id, nor equated with it.
func (s *summary) besides(keys []props.ColID, id props.ColID) []props.ColID {
	return slices.DeleteFunc(slices.Clone(keys), func(key props.ColID) bool { return s.same(key, id) })
}

// part is the columns that one leaf gives to a combination, and how many
// combinations they take.
type part struct {
	leaf  *leaf
	cols  []props.ColID
	count float64
}

// Distinct implements [props.ValueEstimates].
func (s *summary) Distinct(cols []props.ColID) float64 {
	if len(cols) == 1 {
		c := column{ColumnEstimate: s.Column(cols[0])}
		return min(c.groups(), s.unthinned)
	}
	// So many columns tell all rows apart, and weighing them takes quadratic time.
	if len(cols) > 64 {
		return s.unthinned
	}
	set := props.Cols(cols...)
	if known, ok := s.distinct.find(func(c countedColumns) bool { return c.cols == set }); ok {
		return known.count
	}
	return s.distinct.add(countedColumns{set, s.combinations(set.List())}).count
}

// combinations takes leaves to be independent of each other. But no leaf gives
// more combinations than it has rows, even together with the leaves that it
// refers to by their keys.
func (s *summary) combinations(cols []props.ColID) float64 {
	if l := s.only(); l != nil {
		return l.distinct(cols)
	}
	parts := s.split(cols)
	least := 1.0
	for i := range parts {
		parts[i].count = s.count(&parts[i])
		least = max(least, parts[i].count)
	}
	largest, product := 1.0, 1.0
	for i, p := range parts {
		if at := slices.IndexFunc(parts[i+1:], func(q part) bool { return s.reference(q.leaf, p.leaf, 1) != 0 }); at >= 0 {
			q := &parts[i+1+at]
			if !q.leaf.keyedBy(q.cols) {
				q.count = max(q.count, p.count, drawn(q.count*p.count, s.alive(q.leaf)))
			}
			continue
		}
		largest, product = max(largest, p.count), min(product*p.count, maxRows)
	}
	mix := mixed{even: product}
	for _, p := range parts {
		if len(parts) > 1 && len(p.cols) == 1 {
			mix.weigh(s.values(p.cols[0]), p.count)
		}
	}
	count := mix.drawn(s.unthinned)
	most := s.referring(parts)
	if most == maxRows {
		most = s.withoutRepeats(parts)
	}
	return min(s.unthinned, max(least, min(max(largest, count), most)))
}

// withoutRepeats returns the rows that the joins would give if each sampled leaf
// had every combination of its part, and of the columns that it is joined by, only once.
func (s *summary) withoutRepeats(parts []part) float64 {
	if len(parts) < 2 || len(s.leaves) > mostJoined {
		return s.unthinned
	}
	var read props.ColSet
	left, lift := 1.0, s.observed
	for _, p := range parts {
		read = read.With(p.cols...)
	}
	for _, b := range s.equated {
		if read = read.With(b.id); b.id == b.class.members[0].id {
			lift += b.class.lift
		}
	}
	for _, c := range s.conditions {
		read = read.Union(c.reads)
	}
	for l := range s.inner {
		var cols []props.ColID
		for i := range l.columns {
			if read.Has(l.columns[i].id) {
				cols = append(cols, l.columns[i].id)
			}
		}
		if l.joinable() && len(cols) > 0 {
			left *= min(1, l.distinct(cols)/l.rows)
		}
	}
	// Heavy keys repeat most, so up to half of what they add goes with the repeats.
	return s.unthinned * left / math.Pow(max(0, lift).value(), (1-left)/2)
}

// referring returns how many combinations the columns take by which one sampled
// leaf refers to all the parts, for those have no more. Without such a leaf there
// is no bound.
func (s *summary) referring(parts []part) float64 {
	if len(parts) < 2 || !s.sampled {
		return maxRows
	}
	whole := part{leaf: slices.MaxFunc(s.leaves, func(a, b *leaf) int { return cmp.Compare(a.population, b.population) })}
	if !whole.leaf.joinable() {
		return maxRows
	}
	for _, p := range parts {
		if p.leaf == whole.leaf {
			whole.cols = append(whole.cols, p.cols...)
		} else if id := s.reference(whole.leaf, p.leaf, 2); id != 0 {
			whole.cols = append(whole.cols, id)
		} else {
			return maxRows
		}
	}
	slices.Sort(whole.cols)
	whole.cols = slices.Compact(whole.cols)
	return s.count(&whole)
}

// reference returns the column of from that leads to one row of to, by at most so
// many keys, or zero.
func (s *summary) reference(from, to *leaf, steps int) props.ColID {
	if !to.entity() || steps == 0 || s.classOf(to.key[0]) == nil {
		return 0
	}
	members := s.classOf(to.key[0]).members
	if at := slices.IndexFunc(members, func(m member) bool { return m.leaf == from }); at >= 0 {
		return members[at].id
	}
	for _, m := range members {
		if m.leaf != to {
			if id := s.reference(from, m.leaf, steps-1); id != 0 {
				return id
			}
		}
	}
	return 0
}

// split divides cols among the leaves, smallest leaf first. A class goes to a
// leaf that it is the key of, or else to the one that can take most of cols.
func (s *summary) split(cols []props.ColID) []part {
	classes, taken := make([][]member, 0, len(cols)), map[*leaf]int{}
	for i, id := range cols {
		members := s.members(id)
		if members == nil || s.among(cols[:i], id) {
			continue
		}
		classes = append(classes, members)
		for _, m := range members {
			taken[m.leaf]++
		}
	}
	merit := func(m member) int {
		takes := taken[m.leaf]
		if takes > 1 && m.leaf.entity() && m.leaf.key[0] == m.id {
			return len(cols) + takes
		}
		return takes
	}
	parts := make([]part, 0, min(len(classes), len(s.leaves)))
	for _, members := range classes {
		m := slices.MaxFunc(members, func(a, b member) int {
			return cmp.Or(cmp.Compare(merit(a), merit(b)), cmp.Compare(b.leaf.rows, a.leaf.rows))
		})
		at := slices.IndexFunc(parts, func(p part) bool { return p.leaf == m.leaf })
		if at < 0 {
			at, parts = len(parts), append(parts, part{leaf: m.leaf})
		}
		parts[at].cols = append(parts[at].cols, m.id)
	}
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.leaf.population, b.leaf.population), compareLeaves(a.leaf, b.leaf))
	})
	return parts
}

// count returns how many combinations the columns of a part take.
func (s *summary) count(p *part) float64 {
	slices.Sort(p.cols)
	// A join on one of the columns removes whole combinations, and others remove rows.
	product, left := 1.0, 1.0
	for _, id := range p.cols {
		c := column{ColumnEstimate: s.Column(id)}
		product = min(product*c.groups(), maxRows)
		left *= min(1, s.matched(id)/p.leaf.find(id).Distinct)
	}
	if len(p.cols) == 1 {
		return product
	}
	alive := s.alive(p.leaf)
	left = max(left, alive/p.leaf.rows)
	return max(1, min(product, surviving(left*p.leaf.distinct(p.cols), left*p.leaf.rows, alive)))
}
