package estimate

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/weir/weir/catalog/stats"
)

// matching is one pass of the tuples of a join over the sample of the next leaf.
// It finds rows by one column, the key, and compares the other linked ones.
type matching struct {
	*joined
	key    side
	others []side
	// weights are those of the leaf's rows, given that their key is in the sample.
	weights []float32
	// hashed are the earlier columns of the key's class that were sampled by hash.
	hashed []hashedColumn
	// copies are the earlier slots that have the leaf's sample.
	copies []int
	// unique is set if no tuple can have two matches, and even if none can have far
	// more than the others.
	unique, even bool
	// again is set if the tuples have been joined on the key before.
	again bool
	// picked is set if a tuple's key comes of a row that stands for several matches, which may have others.
	picked bool
	// together is how much one row's failing a filter says of the others with its
	// key. It is zero until it is needed.
	together float64

	// offered is the weight of the tuples tried, and tried their number.
	offered, tried float64
	// total is their weight after the join, and matched that of those with a
	// match. Each has the variance that comes from drawing single rows.
	total, matched evidence

	*scratch
}

// side is a link, resolved.
type side struct {
	own, other *stats.Vector
	slot       int
	// codes gives the code in own of each code of other.
	codes []uint16
}

type hashedColumn struct {
	*stats.Vector
	slot    int
	weights []float32
	// entered is set if the slot's rows were found by this column, and
	// conditioned if some join has relied on its hash.
	entered, conditioned bool
}

// match is the rows of the leaf that have one value of the links.
type match struct {
	// first and end bound them in scratch.rows.
	first, end int32
	// weight is how many rows they stand for, and doubt its squared relative error.
	weight, doubt float32
	// all is the weight of all the rows with their value of the key.
	all float32
	// exists is the chance that the table has such a row.
	exists float32
	// chance is that of the value's being in all the samples.
	chance float32
	// total and matched are this value's parts of those in matching.
	total, matched float32
}

// scratch is the memory of a matching, which is too large to make for each.
type scratch struct {
	// byCode gives one more than an index in matches or, with several links, in sorted.
	byCode  []int32
	matches []match
	sorted  []sortedRows
	// packed has for each sorted row the codes of its other columns, and then the row. For
	// the first with those codes, made gives one more than an index in matches.
	packed []uint64
	made   []int32
	rows   []uint16
	// running is the running sum of the weights of each match's rows.
	running []float32
	kept    []tuple
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (m *matching) release() { scratches.Put(m.scratch) }

func newMatching(j *joined) *matching {
	m := &matching{joined: j, scratch: scratches.Get().(*scratch)}
	for _, link := range j.links {
		if link.own == 0 {
			break
		}
		holder := j.before.holder(link.other)
		s := side{own: j.leaf.find(link.own).vector(), other: holder.leaf.find(link.other).vector(), slot: holder.slot}
		s.codes = s.other.CodesIn(s.own)
		m.others = append(m.others, s)
		for ; holder.before != nil; holder = holder.before {
			m.picked = m.picked || !holder.lookup()
		}
	}
	for earlier := j.before; earlier != nil; earlier = earlier.before {
		if earlier.leaf.sampled.sample == j.leaf.sampled.sample {
			m.copies = append(m.copies, earlier.slot)
		}
	}
	at := j.keyLink()
	m.key = m.others[at]
	m.others = slices.Delete(m.others, at, at+1)
	if m.weights = j.leaf.sampled.sample.Weights(); m.key.own.Key != nil {
		m.weights = m.key.own.Key.Within
	}
	m.unique = j.lookup()
	m.even = m.unique || !j.leaf.find(j.links[at].own).shape.uneven() && j.leaf.find(j.links[at].own).shape != nil
	members := j.before.summary().members(j.links[at].other)
	m.again = len(members) > 1 && !m.unique
	for _, member := range members {
		holder, v := j.before.holder(member.id), member.vector()
		if v != nil && v.Key != nil && (m.key.own.Key == nil || drawnAlike(j.leaf.find(j.links[at].own), member.column)) {
			h := hashedColumn{Vector: v, slot: holder.slot, weights: holder.leaf.sampled.sample.Weights()}
			h.entered = holder.before != nil && holder.links[holder.keyLink()].own == member.id
			for later := j.before; later != holder; later = later.before {
				link := later.links[later.keyLink()]
				h.conditioned = h.conditioned || j.before.summary().same(link.other, member.id)
			}
			m.hashed = append(m.hashed, h)
		}
	}
	m.byCode = slices.Grow(m.byCode[:0], len(m.key.own.Values))[:len(m.key.own.Values)]
	if clear(m.byCode); m.unique && len(j.leaf.sampled.rows) < len(m.byCode)/2 {
		// Rule out at once the values that no row passes with.
		m.byCode[0] = -1
		for n := 1; n < len(m.byCode); n *= 2 {
			copy(m.byCode[n:], m.byCode[:n])
		}
		for _, row := range j.leaf.sampled.rows {
			m.byCode[m.key.own.Codes[row]] = 0
		}
	}
	m.byCode[0] = -1
	m.sorted, m.packed, m.made = m.sorted[:0], m.packed[:0], m.made[:0]
	m.matches, m.rows, m.running, m.kept = m.matches[:0], m.rows[:0], m.running[:0], m.kept[:0]
	return m
}

// keyLink returns the link by which rows are found: one that was sampled by
// hash if there is one, and of those the one with most values.
func (j *joined) keyLink() (best int) {
	most := 0
	for i, link := range j.links {
		if v := j.leaf.find(link.own).vector(); v != nil {
			merit := len(v.Values)
			if v.Key != nil {
				merit += stats.MaxRows
			}
			if merit > most {
				best, most = i, merit
			}
		}
	}
	return best
}

// run tries the tuples, and lists those that result if asked to.
func (m *matching) run(out *[]tuple) {
	if m.before.before != nil {
		tuples := m.before.all()
		if m.again && m.leaf.sampled.share()*float64(len(tuples)) > 2*enoughWeighted {
			m.runWeighted(tuples, out)
			return
		}
		stride := m.stride(len(tuples))
		for i := 0; i < len(tuples); i += stride {
			t := tuples[i]
			m.try(&t, float32(stride), out)
		}
		return
	}
	first := m.before.leaf.sampled
	stride, weights := m.stride(len(first.rows)), first.sample.Weights()
	try := func(row uint16) {
		w := weights[row]
		m.try(&tuple{rows: [mostJoined]uint16{row}, parts: [mostJoined]float32{w}, weight: w, chance: 1 / w}, float32(stride), out)
	}
	scratch := rowLists.Get().(*[stats.MaxRows]uint16)
	defer rowLists.Put(scratch)
	if stride == 1 {
		if rows := m.matchable(scratch[:]); rows != nil {
			for _, row := range rows {
				try(row)
			}
			m.offered, m.tried = first.weight, float64(len(first.rows))
			return
		}
	}
	codes, translated, byCode := m.key.other.Codes, m.key.codes, m.byCode
	var missed, misses float32
	for i := 0; i < len(first.rows); i += stride {
		// Most rows fail here, before any work on a tuple.
		if row := first.rows[i]; byCode[translated[codes[row]]] < 0 {
			missed, misses = missed+weights[row], misses+1
		} else {
			try(row)
		}
	}
	m.offered, m.tried = m.offered+float64(missed)*float64(stride), m.tried+float64(misses)
}

// enoughWeighted is how many hits measure a join whose tuples are drawn by weight.
const enoughWeighted = 2 * enoughHits

// runWeighted tries some of the tuples, each with a chance that grows with its weight. That
// keeps those on which an uneven join hinges, if the weights come from the same key.
func (m *matching) runWeighted(tuples []tuple, out *[]tuple) {
	var total float32
	for i := range tuples {
		total += tuples[i].weight
	}
	sure, due := total*float32(m.leaf.sampled.share())/enoughWeighted, float32(0.5)
	for i := range tuples {
		chance := min(1, tuples[i].weight/sure)
		if due += chance; due >= 1 {
			t := tuples[i]
			m.try(&t, 1/chance, out)
			due--
		}
	}
}

// stride returns how many of n tuples to advance at a time. An even join that is
// sure of enough hits skips some. Any other may hinge on a few.
func (m *matching) stride(n int) int {
	s := m.leaf.sampled
	if !m.even {
		return 1
	}
	values := s.sample.Population()
	if len(m.others) == 0 {
		values = m.leaf.find(m.links[0].own).Domain
	}
	hits := float64(n) * min(1, float64(len(s.rows))/values)
	if m.before.before == nil && m.before.leaf.sampled.sample.Whole() && s.sample.Whole() {
		return 1 // to be exact
	}
	return max(1, int(hits/enoughHits+0.5))
}

func (m *matching) try(t *tuple, stride float32, out *[]tuple) {
	m.offered, m.tried = m.offered+float64(t.weight*stride), m.tried+1
	code := m.key.codes[m.key.other.Codes[t.rows[m.key.slot]]]
	found := m.find(t, code)
	if found == nil {
		return
	}
	lift, chance := float32(1), float32(1)
	if len(m.hashed) > 0 || m.key.own.Key != nil {
		lift, chance = m.condition(t, code)
	}
	weight, exists := t.weight*lift*stride, found.exists
	t.chance, found.chance = min(1, t.chance/lift)/stride, chance
	if m.picked {
		t.chance = 0
	}
	m.matched.add(weight*exists, t.chance)
	found.matched += weight * exists
	if found.weight == 0 {
		return
	}
	t.weight = weight * m.partners(t, code, found)
	m.total.add(t.weight, t.chance)
	found.total += t.weight
	if out != nil {
		row, part := m.pick(found)
		t.rows[m.slot], t.parts[m.slot] = row, part
		t.chance *= 1 / (1 + found.doubt)
		*out = append(*out, *t)
	}
}

func (e *evidence) add(weight, chance float32) {
	e.count += float64(weight)
	e.variance += float64(weight) * float64(weight) * float64(1-chance)
}

// condition takes into account that the value had a low hash, since the leaf's
// sample has it. That made the tuple's rows likelier to be drawn. It returns the
// factor by which the tuple's weight changes, and the chance of such a hash.
func (m *matching) condition(t *tuple, code uint16) (lift, chance float32) {
	was := float32(1)
	for i := range m.hashed {
		if h := &m.hashed[i]; h.entered {
			was = min(was, h.Key.Chance[h.Codes[t.rows[h.slot]]])
		}
	}
	if chance = was; m.key.own.Key != nil {
		chance = min(was, m.key.own.Key.Chance[code])
	}
	lift = was / chance
	for i := range m.hashed {
		h := &m.hashed[i]
		row := t.rows[h.slot]
		if h.entered || h.conditioned && chance == was {
			continue
		}
		before, now := h.weights[row], h.Key.Weight(row, h.Codes[row], h.weights[row], chance)
		if h.conditioned {
			before = h.Key.Weight(row, h.Codes[row], before, was)
		}
		part := t.parts[h.slot]
		if part != before {
			// The row is also known to have a low hash of another key, and is missed
			// only if it is missed on both counts.
			if before <= 1 {
				continue
			}
			now = 1 / max(1/max(part, now), 1-(1-1/part)*(1-1/now)/(1-1/before))
		}
		lift, t.parts[h.slot] = lift*now/part, now
	}
	return lift, chance
}

// partners returns how many rows a match stands for. Where a table is joined to itself, the
// tuple's own row stands for no other, and the rest stand for all the others with its key.
func (m *matching) partners(t *tuple, code uint16, found *match) float32 {
	for _, slot := range m.copies {
		row := t.rows[slot]
		if m.key.own.Codes[row] != code {
			continue
		}
		own, others, self := m.weights[row], found.weight, float32(0)
		if _, passes := slices.BinarySearch(m.rows[found.first:found.end], row); passes {
			others, self = others-own, 1
		}
		switch {
		case m.key.own.Key != nil && found.all > own+0.5:
			return self + others*(found.all-1)/(found.all-own)
		case m.key.own.Key == nil || len(m.others) > 0:
			return self + others
		}
	}
	return found.weight
}

// pick returns one row of a match, with its weight. The multiples of an irrational number spread
// the picks evenly, and the same in every run. Each slot has its own, or two copies of a table would pick alike.
func (m *matching) pick(found *match) (row uint16, weight float32) {
	running, at := m.running[found.first:found.end], 0
	if len(running) > 1 {
		_, lot := math.Modf(m.tried * math.Pow(math.Phi, 1/float64(m.slot)))
		at = sort.Search(len(running)-1, func(i int) bool { return running[i] > float32(lot)*found.weight })
	}
	row = m.rows[int(found.first)+at]
	return row, m.weights[row]
}

// pairs returns the count of the joined rows. It errs by the draw of single rows
// or by that of whole values, whichever is more.
func (m *matching) pairs() evidence {
	e, byValue := m.total, 0.0
	for i := range m.matches {
		found := &m.matches[i]
		byValue += float64(found.total) * float64(found.total) * float64(1-found.chance+found.doubt)
	}
	return m.completed(e, byValue, m.unique)
}

// existing returns the count of the tuples that have a match, or none if the leaf's
// sample may lack a match that its table has.
func (m *matching) existing() evidence {
	const most = 0.8
	key := m.leaf.find(m.links[0].own)
	hasMostValues := len(m.others) == 0 && float64(len(m.key.own.Values)-1) >= most*key.Domain/key.kept
	if !m.leaf.sampled.sample.Whole() && (m.key.own.Key == nil && !hasMostValues || len(m.others) > 0 && !m.unique) {
		return evidence{count: math.NaN()}
	}
	if m.unique {
		return m.pairs()
	}
	byValue := 0.0
	for i := range m.matches {
		found := &m.matches[i]
		byValue += float64(found.matched) * float64(found.matched) * float64(1-found.chance)
	}
	return m.completed(m.matched, byValue, true)
}

// trials returns how many chances of a match there were. Tuples that have their key from one
// row, as the sales of a customer have an address, all find a match or none does.
func (m *matching) trials() float64 {
	if m.key.slot == 0 {
		return m.tried
	}
	var seen rowSet
	for _, t := range m.before.all() {
		seen.add(t.rows[m.key.slot : m.key.slot+1])
	}
	return min(m.tried, float64(seen.len()))
}

// completed gives a count its variance. If it counts a part of what was offered,
// it errs less the nearer it is to all.
func (m *matching) completed(e evidence, byValue float64, part bool) evidence {
	if m.offered == 0 {
		return evidence{unit: 1}
	}
	if part {
		e.variance *= max(0.05, 1-e.count/m.offered)
	}
	e.variance = max(e.variance, byValue)
	e.unit = m.offered/m.trials()*(m.leaf.sampled.unit()+1) - 1
	if e.unit < slack {
		e.unit = 0
	}
	return e
}
