package estimate

import (
	"math"
	"slices"
	"sync"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

const (
	// mostJoined is the most samples that are joined to measure a further join,
	// and mostLinks the most columns on which two are matched.
	mostJoined = 4
	mostLinks  = 4
	// enoughHits measure a count to a few per cent, and with fewer than fewHits
	// a measure is rough.
	enoughHits = 400
	fewHits    = 30
)

// joined is the join of the samples of a few leaves: of those of before, and
// then of leaf. Each is made once for a query, whichever groups need it, and its
// parts are computed on first use.
type joined struct {
	before *joined
	leaf   *leaf
	links  links
	// slot is the number of leaves before.
	slot int

	based, completed sync.Once
	base, complete   *summary

	matched sync.Once
	counts  counts

	measured, borrowed sync.Once
	// correction is what the samples change of the fan-out in base, and hits how
	// much evidence they had.
	correction factor
	hits       float64
	// unique is set if no row matches two of leaf.
	unique bool
	// found counts the rows before that have a match, out of offered.
	found   evidence
	offered float64

	// values is what valuesFound returns.
	lookedUp sync.Once
	values   valueCounts

	listed sync.Once
	tuples []tuple

	next       list[*joined]
	heavy      byColumn[[]props.HeavyValue]
	conditions list[measuredCondition]
}

// links equate columns of a leaf with those of earlier ones. The unused are zero.
type links [mostLinks]struct{ own, other props.ColID }

// keys returns the links as those of a join with their own leaf on the right.
func (on links) keys() (keys []plan.JoinKey) {
	for _, link := range on {
		if link.own != 0 {
			keys = append(keys, plan.JoinKey{Left: link.other, Right: link.own})
		}
	}
	return keys
}

// tuple is a row of each sample of a join. Of several matches in a sample it
// has one, picked by weight, which stands for them all.
type tuple struct {
	rows [mostJoined]uint16
	// parts is each row's share in weight. It depends on which of its keys are
	// known to have low hashes.
	parts [mostJoined]float32
	// weight is how many rows of the result it stands for, and chance that of its
	// being here.
	weight, chance float32
}

// then returns the join with one more leaf.
func (j *joined) then(l *leaf, on links) *joined {
	is := func(next *joined) bool { return next.leaf == l && next.links == on }
	if next, ok := j.next.find(is); ok {
		return next
	}
	return j.next.add(&joined{before: j, leaf: l, links: on, slot: j.slot + 1})
}

// summary returns the estimate of the join from single columns' statistics.
func (j *joined) summary() *summary {
	j.based.Do(func() {
		if j.base = j.leaf.summary(); j.before != nil {
			j.base = j.before.summary().joinedOn(j.base, j.links.keys())
		}
	})
	return j.base
}

// finished returns the estimate of the join, with all that samples say of it.
func (j *joined) finished() *summary {
	j.completed.Do(func() { j.complete = j.summary().clone().finish() })
	return j.complete
}

// holder returns the part of the join that brought in a column, or nil.
func (j *joined) holder(id props.ColID) *joined {
	for ; j != nil && j.leaf.find(id) == nil; j = j.before {
	}
	return j
}

// measure compares the fan-out of the last leaf with what is expected, which is
// the summary's, corrected by prior.
func (j *joined) measure(prior func(hits float64) factor) *joined {
	j.measured.Do(func() {
		m := j.count()
		j.hits, j.unique, j.found, j.offered = m.pairs.hits(), m.unique, m.found, m.offered
		if j.correction = prior(j.hits); m.offered == 0 {
			j.hits = 0
			return
		}
		if rest := 1 - m.refused; rest < 1 {
			// Only the other tuples can join. A prior below the summary's may have seen that already.
			j.correction, m.pairs.unit = min(j.correction, max(0, j.correction)+factorOf(rest)), m.pairs.unit*rest
		}
		expected := m.offered * (j.fanout() + j.correction).value() / j.leaf.unsampled
		// What two leaves have shown stands against a longer join with too few hits due to tell,
		// unless it has several that show far more rows.
		const several, far = 2, 20
		surprising := j.hits >= several && m.pairs.count > far*expected
		if j.slot > 1 && max(j.hits, expected/m.pairs.unit) < tellingHits && !surprising {
			return
		}
		// A join that is empty now may not be so for long.
		const nearlyNone = 0.3
		count := max(m.pairs.correct(expected), min(expected, nearlyNone))
		// A few tuples that weigh little leave it open whether one of the usual weight was missed.
		if light := min(expected, m.pairs.unit); j.slot > 1 && count < light && j.hits < fewHits {
			count = math.Sqrt(count * light)
		}
		if m.unique {
			count = min(count, max(expected, m.offered))
		}
		j.correction += factorOf(count / expected)
	})
	return j
}

// measureFrom is measure for a longer join than pair, of the same last leaf. With little
// evidence, it starts from the join with one leaf less before that.
func (j *joined) measureFrom(pair *joined) *joined {
	return j.measure(func(hits float64) factor {
		shorter := j.before.before
		needed := func(key plan.JoinKey) bool { return shorter.holder(key.Left) == nil }
		if hits >= fewHits || shorter.before == nil || slices.ContainsFunc(j.links.keys(), needed) {
			return pair.correction
		}
		return shorter.then(j.leaf, j.links).measureFrom(pair).correction
	})
}

// counts is what a matching has found.
type counts struct {
	offered float64
	// refused is the share of offered that cannot have a match. It is zero if there are many hits.
	refused      float64
	pairs, found evidence
	unique       bool
}

// count matches the last leaf, once.
func (j *joined) count() counts {
	j.matched.Do(func() { j.counts = j.countAnew() })
	return j.counts
}

// countAnew is count, which matches two whole samples once for a catalog.
func (j *joined) countAnew() counts {
	match := func() counts {
		m := newMatching(j)
		defer m.release()
		m.run(nil)
		c := counts{offered: m.offered, pairs: m.pairs(), found: m.existing(), unique: m.unique}
		if c.pairs.hits() < fewHits {
			c.refused = m.refused()
		}
		return c
	}
	first := j.before.leaf
	if j.slot > 1 || first.sampled.passes != nil || j.leaf.sampled.passes != nil {
		return match()
	}
	var key struct {
		columns [mostLinks][2]*stats.Column
		unique  bool
	}
	for i, link := range j.links {
		if link.own == 0 {
			break
		}
		own, _ := j.leaf.find(link.own).cells.(*stats.Column)
		other, _ := first.find(link.other).cells.(*stats.Column)
		if key.columns[i] = [2]*stats.Column{own, other}; own == nil || other == nil {
			return match()
		}
	}
	key.unique = j.lookup()
	return stats.Remember(first.sampled.sample, key, match)
}

// lookup reports whether no row can match two of the last leaf.
func (j *joined) lookup() bool {
	cols := make([]props.ColID, 0, mostLinks)
	for _, link := range j.links {
		if c := j.leaf.find(link.own); c != nil && c.Distinct >= j.leaf.rows*c.present()*(1-slack) {
			return true
		}
		cols = append(cols, link.own)
	}
	return j.leaf.keyedBy(cols)
}

// pair is measure for two leaves. Where their filters leave little evidence, it
// starts from what the join does with one filter at a time.
func (j *joined) pair() *joined {
	if first := j.before.leaf; j.leaf.sampled.passes == nil && first.origin != nil {
		j.borrowed.Do(j.borrow)
	}
	return j.measure(func(hits float64) factor {
		a, b := j.before.leaf, j.leaf
		wholeA, wholeB := a.unfiltered(j.links), b.unfiltered(j.links)
		of := func(a, b *leaf) factor { return a.alone().then(b, j.links).pair().correction }
		switch {
		case hits >= fewHits || wholeA == a && wholeB == b:
			return 0
		case wholeA == a || wholeB == b:
			return of(wholeA, wholeB)
		}
		return of(a, wholeB) + of(wholeA, b) - of(wholeA, wholeB)
	})
}

// borrow spares the matching of a lookup that finds a row for every key of the
// whole table, since it then does for any part of it.
func (j *joined) borrow() {
	whole := j.before.leaf.unfiltered(j.links)
	if whole == j.before.leaf || !j.lookup() {
		return
	}
	all, present := whole.alone().then(j.leaf, j.links).pair(), 1.0
	for _, link := range j.links {
		if c := whole.find(link.other); c != nil {
			present *= c.present()
		}
	}
	if fanout := all.fanout().value() * all.correction.value(); all.hits >= fewHits && fanout >= 0.98*present {
		j.measured.Do(func() {
			j.correction, j.hits, j.unique, j.found = all.correction, all.hits, true, evidence{count: math.NaN()}
		})
	}
}

// fanout returns how many rows of the last leaf each tuple before it joins, by
// single columns' statistics.
func (j *joined) fanout() factor {
	now, before := j.summary(), j.before.summary()
	return now.product + now.composite - before.product - before.composite
}

// unfiltered returns the leaf before its filters, if that has the linked columns.
func (l *leaf) unfiltered(on links) *leaf {
	added := func(col props.ColID) bool { return col != 0 && l.find(col) != nil && l.origin.find(col) == nil }
	for _, link := range on {
		if l.origin == nil || added(link.own) || added(link.other) {
			return l
		}
	}
	return l.origin
}

// all returns the tuples of a join of two leaves or more.
func (j *joined) all() []tuple {
	j.listed.Do(func() {
		if j.links == (links{}) {
			j.tuples = somePairs(j.before.leaf.sampled, j.leaf.sampled)
			return
		}
		m := newMatching(j)
		defer m.release()
		m.run(&m.kept)
		j.tuples = slices.Clone(m.kept)
	})
	return j.tuples
}

// somePairs returns an even spread of the pairs of rows of two samples.
func somePairs(a, b *selection) []tuple {
	all := len(a.rows) * len(b.rows)
	tuples := make([]tuple, min(all, 4*enoughHits))
	for i := range tuples {
		_, lot := math.Modf(float64(i) * math.Phi)
		first, second := a.rows[i*len(a.rows)/len(tuples)], b.rows[int(lot*float64(len(b.rows)))]
		weight := a.sample.Weights()[first] * b.sample.Weights()[second] * float32(all) / float32(len(tuples))
		tuples[i] = tuple{rows: [mostJoined]uint16{first, second}, weight: weight, chance: 1 / (1 + weight)}
	}
	return tuples
}

// measuredCondition is the factor, on the tuples of a join, of those of some filters that can be computed.
type measuredCondition struct {
	filters, tested []*plan.Scalar
	factor          factor
}

// weigh returns what the samples change of the factors of conditions in s. filters spells them with the
// columns of the join's leaves, and values known in s.
func (j *joined) weigh(conditions []*condition, filters []*plan.Scalar, s *summary) factor {
	m := j.measureFilters(filters, s)
	change := m.factor
	var tested []*condition
	for i, c := range conditions {
		if has(m.tested, filters[i]) {
			tested, change = append(tested, c), change-c.factor
		}
	}
	return change - s.nearness(tested)
}

// has reports whether a list has s. Most often it is the very same, which is quicker to see.
func has(list []*plan.Scalar, s *plan.Scalar) bool {
	return slices.Contains(list, s) || slices.ContainsFunc(list, s.Equal)
}

// measureFilters tries filters together: the two ends of a time window each keep half the pairs, and both keep next to none.
func (j *joined) measureFilters(filters []*plan.Scalar, s *summary) measuredCondition {
	same := func(m measuredCondition) bool {
		return len(m.filters) == len(filters) && !slices.ContainsFunc(filters, func(f *plan.Scalar) bool { return !has(m.filters, f) })
	}
	if known, ok := j.conditions.find(same); ok {
		return known
	}
	m := measuredCondition{filters: filters}
	var tests []program
	var expected []*condition
	var prior factor
	if j.links != (links{}) && j.holds(plan.ColsOf(filters)) {
		s = j.summary() // Then it is the same whichever group asks first.
	}
	for _, f := range filters {
		if p := j.program(f, s); p != nil {
			c := (&condition{reads: f.Cols(), filter: f}).weighed(s)
			tests, m.tested, expected, prior = append(tests, p), append(m.tested, f), append(expected, c), prior+c.factor
		}
	}
	m.factor = j.passing(tests, prior+s.nearness(expected))
	return j.conditions.add(m)
}

// program compiles an expression over the tuples.
func (j *joined) program(s *plan.Scalar, in scope) program {
	tuples := j.all()
	return compiler(func(id props.ColID) program {
		holder := j.holder(id)
		if holder == nil {
			value := number(in.values(id).Min)
			return func(int) datum { return value }
		}
		v := holder.leaf.find(id).vector()
		if v == nil {
			return nil
		}
		return func(i int) datum {
			code := v.Codes[tuples[i].rows[holder.slot]]
			return datum{v.Values[code], code == 0}
		}
	}).bounded(s)
}

// passing returns the share of the tuples that pass all the tests, of which prior is expected.
func (j *joined) passing(tests []program, prior factor) factor {
	tuples := j.all()
	if len(tests) == 0 || len(tuples) == 0 {
		return prior
	}
	var all, passed evidence
	for i := 0; i < len(tuples); i += max(1, len(tuples)/enoughHits/2/len(tests)) {
		t := tuples[i]
		if all.add(t.weight, t.chance); !slices.ContainsFunc(tests, func(p program) bool { return !p(i).isTrue() }) {
			passed.add(t.weight, t.chance)
		}
	}
	passed.unit = all.variance / all.count
	return factorOf(max(min(1, passed.correct(all.count*prior.value())/all.count), min(prior.value(), 0.5/all.count)))
}
