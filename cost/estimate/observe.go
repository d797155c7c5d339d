package estimate

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file measures a summary's joins and conditions on the samples of its tree.

// mostObserved is the most conditions with which a join is measured. That takes time
// that is quadratic in their number.
const mostObserved = 256

// observe sets what the samples change of the row count.
func (s *summary) observe() {
	s.observed, s.measured = 0, 0
	if len(s.equated)+len(s.conditions) == 0 || s.vast || len(s.conditions) > mostObserved || !s.sampled && s.nested == 0 {
		return
	}
	var t tree
	several := t.plant(s)
	if s.observed = s.agreement(); s.nested > 0 {
		s.observed += t.lookInside(s)
	}
	if !several {
		return
	}
	var earlier leafSet
	for _, at := range t.order[:t.n] {
		i, n := int(at), &t.nodes[at]
		if earlier |= 1 << i; n.pair == nil {
			continue
		}
		best := n.pair
		if best.hits >= tellingHits {
			s.measured++
		}
		if context := t.context(i, earlier&^(1<<i)); context.len() > 1 && best.hits >= tellingHits {
			best = t.join(context).then(n.leaf, t.links(i, context)).measureFrom(n.pair)
		}
		s.observed += best.correction
	}
	s.observed += t.weighConditions(s)
	for _, c := range s.conditions {
		s.observed += t.weighProbe(s, c)
	}
}

// agreement returns what the samples change of the equalities of two columns of one leaf.
func (s *summary) agreement() (change factor) {
	for _, b := range s.equated {
		members := b.class.members
		for i := 1; b.id == members[0].id && i < len(members); i++ {
			if x, y := members[i-1], members[i]; x.leaf == y.leaf && x.leaf.joinable() && !b.class.nullSafe && x.vector() != nil && y.vector() != nil {
				change += agreeing(x, y)
			}
		}
	}
	return change
}

// agreed is what agreeing has returned for two columns of a leaf.
type agreed struct {
	x, y   props.ColID
	change factor
}

// agreeing is agreement for one pair. Every join that has their leaf asks for it.
func agreeing(x, y member) factor {
	known, ok := x.leaf.cache.agreed.find(func(a agreed) bool { return a.x == x.id && a.y == y.id })
	if !ok {
		known = x.leaf.cache.agreed.add(agreed{x.id, y.id, measureEquality(x, y)})
	}
	return known.change
}

func measureEquality(x, y member) factor {
	sampled, codes := x.leaf.sampled, x.vector().CodesIn(y.vector())
	if len(sampled.rows) == 0 {
		return 0
	}
	equal, weights := evidence{unit: sampled.unit()}, sampled.sample.Weights()
	for _, row := range sampled.rows {
		if code := codes[x.vector().Codes[row]]; code != 0 && code == y.vector().Codes[row] {
			equal.add(weights[row], 1/weights[row])
		}
	}
	expected := sampled.weight * classOf([]member{x, y}, false).factor.value()
	return factorOf(max(equal.correct(expected), min(expected, 0.5)) / expected)
}

// weighProbe returns what the samples change of the factor of a probe when they
// try it on the rows that the nearest joins leave, and not on one leaf's.
func (t *tree) weighProbe(s *summary, c *condition) factor {
	if c.pair == nil {
		return 0
	}
	i := t.index(c.pair.before.leaf)
	if i < 0 {
		return 0
	}
	context := t.around(1<<i, ^leafSet(0), i)
	if context.len() == 1 {
		return 0
	}
	j := t.join(context).then(c.probe.right, c.pair.links).measure(func(float64) factor { return c.pair.correction })
	if j.offered == 0 {
		return 0
	}
	joined := *c
	joined.settle(s, j)
	// Rare keys are seldom in both samples, so to miss them says little unless many were due.
	if c.probe.kind != plan.Left && joined.matched < c.matched && c.matched*j.offered < tellingHits*j.found.unit {
		return 0
	}
	change := joined.factor - c.factor
	for _, test := range s.conditions {
		if test.filter != nil && test.reads.Has(c.probe.mark) {
			share := func(matched float64) factor {
				return factorOf(max(selectivity(test.filter, marked{s, c.probe.mark, matched}), leastShare))
			}
			change += share(joined.matched) - share(c.matched)
		}
	}
	return change
}

// marked is the scope of a summary in which a mark is true in another share of the rows.
type marked struct {
	*summary
	mark    props.ColID
	matched float64
}

func (m marked) values(id props.ColID) column {
	if id == m.mark {
		return boolColumn(m.matched)
	}
	return m.summary.values(id)
}

// weighConditions returns what the samples change of the factors of the conditions.
func (t *tree) weighConditions(s *summary) (change factor) {
	joins, spelt := make([]*joined, len(s.conditions)), make([]*plan.Scalar, len(s.conditions))
	for i, c := range s.conditions {
		joins[i], spelt[i] = t.covering(s, c)
	}
	for i, j := range joins {
		if j == nil || slices.Contains(joins[:i], j) {
			continue
		}
		var covered []*condition
		var filters []*plan.Scalar
		for k, c := range s.conditions {
			if joins[k] == j {
				covered, filters = append(covered, c), append(filters, spelt[k])
			}
		}
		change += j.weigh(covered, filters, s)
	}
	return change
}

// tellingHits is the least evidence for which an estimate is said to be measured.
const tellingHits = 5

// covering returns the smallest join of samples that has all that a condition reads, or nil,
// and the condition over its columns. For one of a class, that may be any other of the class.
func (t *tree) covering(s *summary, c *condition) (*joined, *plan.Scalar) {
	if c.filter == nil {
		return nil, nil
	}
	var set leafSet
	var classes []*class
	for id := range c.reads.All() {
		switch m, class := s.member(id), s.classOf(id); {
		case m.known():
		case class != nil:
			classes = append(classes, class)
		case t.index(m.leaf) < 0:
			return nil, nil
		default:
			set |= 1 << t.index(m.leaf)
		}
	}
	if len(classes) == 0 {
		return t.joining(s, set), c.filter
	}
	if set = t.nearest(set, classes); set == 0 {
		return nil, nil
	}
	return t.joining(s, set), c.filter.Rename(func(id props.ColID) props.ColID {
		if class := s.classOf(id); class != nil && !s.member(id).known() {
			return class.sampledIn(t.nodes[(t.holding(class) & set).first()].leaf)
		}
		return id
	})
}

// holding returns the nodes whose samples have a column of a class.
func (t *tree) holding(c *class) (set leafSet) {
	for _, m := range c.members {
		if i := t.index(m.leaf); i >= 0 && m.vector() != nil {
			set |= 1 << i
		}
	}
	return set
}

// nearest returns the smallest connected set that has the given nodes and one of each class, or none.
func (t *tree) nearest(set leafSet, classes []*class) (best leafSet) {
	const mostClasses = 2
	if len(classes) == 0 {
		return t.connected(set)
	}
	for rest := t.holding(classes[0]); rest != 0 && len(classes) <= mostClasses; rest &= rest - 1 {
		found := t.nearest(set|1<<rest.first(), classes[1:])
		if found != 0 && (best == 0 || cmp.Or(cmp.Compare(found.len(), best.len()), cmp.Compare(found, best)) < 0) {
			best = found
		}
	}
	return best
}

// joining returns the join on which to try a condition that reads a set of nodes, or nil.
func (t *tree) joining(s *summary, set leafSet) *joined {
	if set.len() == 1 {
		// A test of one table against a subquery's value bears on its joins, as a filter does.
		set = t.around(set, ^leafSet(0), set.first())
	}
	if set.len() == 2 {
		// A table that no equality joins meets every row of the other.
		if a, b := &t.nodes[set.first()], &t.nodes[(set&(set-1)).first()]; !s.joinsByKey(a.leaf) || !s.joinsByKey(b.leaf) {
			return a.leaf.alone().then(b.leaf, links{})
		}
	}
	if set = t.connected(set); set.len() < 2 {
		return nil
	}
	return t.join(set)
}

// known reports whether a member is the one value of a subquery, and statistics tell which.
func (m member) known() bool {
	return m.leaf != nil && m.leaf.rows < 1+slack && !m.leaf.joinable() && m.single()
}

func (s *summary) joinsByKey(l *leaf) bool {
	return slices.ContainsFunc(s.equated, func(b binding) bool { return l.find(b.id) != nil })
}
