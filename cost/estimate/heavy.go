package estimate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Heavy implements [props.SkewEstimates].
func (s *summary) Heavy(id props.ColID) []props.HeavyValue {
	if !s.shaped {
		return nil
	}
	if l := s.only(); l != nil && l.cache != nil && l.find(id) != nil {
		return l.heavy(id)
	}
	return s.heavy.get(id, func() []props.HeavyValue {
		values, class := s.heavyOfInnerJoins(id), s.classOf(id)
		for _, c := range s.conditions {
			if p := c.probe; p != nil && p.kind == plan.Left && len(p.keys) == 1 &&
				(p.keys[0].Left == id || class != nil && class == s.classOf(p.keys[0].Left)) && len(p.right.heavy(p.keys[0].Right)) > 0 {
				values = c.repeating(values, s.values(id).Distinct)
			}
		}
		if len(s.partials) == 0 || len(values) == 0 {
			return values
		}
		var thinned []props.HeavyValue
		thin := s.thinner(id)
		for _, v := range values {
			if v.Share = thin(v.Share); v.Share < props.MinHeavyShare {
				break
			}
			thinned = append(thinned, v)
		}
		return thinned
	})
}

// repeating returns the heavy values of a left join's left key, given those that it had
// and its distinct count. A row is repeated as often as the right input has its value.
func (c *condition) repeating(own []props.HeavyValue, distinct float64) []props.HeavyValue {
	right, key := c.probe.right, c.probe.keys[0].Right
	values, growth := slices.Clone(own), max(1, c.matches+1-c.matched)
	for _, v := range right.heavy(key) {
		at := slices.IndexFunc(values, func(o props.HeavyValue) bool { return o.Value == v.Value })
		if at < 0 {
			at, values = len(values), append(values, props.HeavyValue{Value: v.Value, Share: 1 / max(1, distinct, right.values(key).Distinct)})
		}
		values[at].Share = min(1, values[at].Share*max(1, right.rows*v.Share*c.expected.passing)/growth)
	}
	slices.SortStableFunc(values, func(a, b props.HeavyValue) int { return cmp.Compare(b.Share, a.Share) })
	return slices.DeleteFunc(values, func(v props.HeavyValue) bool { return v.Share < props.MinHeavyShare })
}

func (s *summary) heavyOfInnerJoins(id props.ColID) []props.HeavyValue {
	m := s.member(id)
	if m.leaf == nil {
		return nil
	}
	if j, col := s.sampleFor(id); j != nil {
		if values, ok := j.heavyIn(col); ok {
			return values
		}
	}
	if class := s.classOf(id); class != nil {
		return class.heavy.get(0, class.values.heavyValues)
	}
	values := s.withLookedUp(m, m.leaf.heavy(id))
	if c := s.padding(m.leaf); c != nil {
		values = c.heavyInMatches(s, m, values)
	}
	// An outer join may have padded the column.
	if padded := s.values(id); padded.NullFraction > m.NullFraction {
		values = slices.Clone(values)
		for i := range values {
			values[i].Share *= padded.present() / m.present()
		}
		values = slices.DeleteFunc(values, func(v props.HeavyValue) bool { return v.Share < props.MinHeavyShare })
	}
	return values
}

// heavyInMatches returns the heavy values of a column of a left join's right input in the
// rows that have a match, given those that it has in that input. A hot key of the left
// input makes the values of its matches as heavy.
func (c *condition) heavyInMatches(s *summary, m member, own []props.HeavyValue) []props.HeavyValue {
	if !slices.ContainsFunc(c.probe.keys, func(k plan.JoinKey) bool { return len(s.Heavy(k.Left)) > 0 }) {
		return own
	}
	// One tuple stands for all the matches of a row, so only a lookup shows their values.
	if c.pair != nil && c.pair.unique && m.vector() != nil {
		if values, ok := c.pair.heavyIn(m.id); ok {
			return values
		}
	}
	at := slices.IndexFunc(c.probe.keys, func(k plan.JoinKey) bool { return k.Right == m.id })
	if at < 0 {
		return own
	}
	var values []props.HeavyValue
	matched := min(1, c.matches/c.factor.value())
	for _, v := range s.Heavy(c.probe.keys[at].Left) {
		// A value with more rows than find a match cannot have found one.
		if v.Share <= matched {
			values = append(values, props.HeavyValue{Value: v.Value, Share: v.Share / matched})
		}
	}
	return values
}

// withLookedUp adds to the heavy values of a column those of the rows of its leaf that the hot
// values of a join key look up, as the name of a customer is as common as the id.
func (s *summary) withLookedUp(m member, values []props.HeavyValue) []props.HeavyValue {
	if !s.hot || !m.leaf.joinable() || !m.stored() {
		return values
	}
	for _, b := range s.equated {
		key := m.leaf.find(b.id)
		if key.vector() == nil || key.Distinct < m.leaf.rows*(1-slack) {
			continue
		}
		keys, own := key.vector(), m.cells.Vector()
		starts, rows := keys.Index()
		shares := make([]float64, len(own.Values))
		for _, hot := range b.class.heavy.get(0, b.class.values.heavyValues) {
			value, _ := keys.Scale.Parse(hot.Value)
			if code, found := codeOf(keys, value); found && m.leaf.sampled.has(rows[starts[code]]) {
				shares[own.Codes[rows[starts[code]]]] += hot.Share
			}
		}
		for code, share := range shares {
			known := func(v props.HeavyValue) bool { return v.Value == own.Values[code].Text }
			if code > 0 && share > 0 && !slices.ContainsFunc(values, known) {
				values = heaviestFirst(append(slices.Clone(values), props.HeavyValue{Value: own.Values[code].Text, Share: share}))
			}
		}
	}
	return values
}

// sampleFor returns a join of samples that shows a column, and the column's id
// there. It returns nil if the joins leave no reason to look: no key is hot,
// and the samples have held no surprise.
func (s *summary) sampleFor(id props.ColID) (*joined, props.ColID) {
	const surprise = 2 * factorUnit
	if !s.sampled || !s.hot && s.observed < surprise && s.observed > -surprise {
		return nil, 0
	}
	var t tree
	if !t.plant(s) {
		return nil, 0
	}
	for _, i := range t.order[:t.n] {
		for _, m := range s.members(id) {
			if m.leaf == t.nodes[i].leaf && m.vector() != nil {
				if set := t.around(1<<i, ^leafSet(0), int(i)); set.len() > 1 {
					return t.join(set), m.id
				}
				return nil, 0
			}
		}
	}
	return nil, 0
}

// heavyIn counts a column's values in the tuples, if those are enough.
func (j *joined) heavyIn(id props.ColID) ([]props.HeavyValue, bool) {
	tuples := j.all()
	if len(tuples) < fewHits {
		return nil, false
	}
	return j.heavy.get(id, func() []props.HeavyValue {
		holder := j.holder(id)
		c := j.summary().values(id)
		tally := newTally(holder.leaf.find(id).vector())
		for _, t := range tuples {
			tally.add(t.rows[holder.slot], t.weight, t.chance)
		}
		return tally.heavy(&c)
	}), true
}

// heavy returns the heavy values of one of the leaf's columns.
func (l *leaf) heavy(id props.ColID) []props.HeavyValue {
	c := l.find(id)
	if l.from != nil && len(l.filters) == 0 && l.from.member(id).leaf != nil {
		return l.from.Heavy(id)
	}
	if l.cache == nil {
		return c.heavyValues()
	}
	return l.alone().heavy.get(id, func() []props.HeavyValue {
		if l.sampled == nil || c.stored() && !l.mayConcentrate(c) || c.Distinct >= l.rows && !c.mayRepeat() {
			return c.heavyValues()
		}
		if t := l.tally(c); t != nil {
			return t.heavy(c)
		}
		return c.heavyValues()
	})
}

// tally counts the values of c in the leaf's sampled rows, or in enough of them. It
// returns nil if the sample shows none.
func (l *leaf) tally(c *column) *tally {
	rows, stride := l.sampled.rows, 1
	if !c.shape.uneven() {
		stride = max(1, len(rows)/(2*enoughHits))
	}
	if stride > 1 {
		rows = make([]uint16, (len(rows)+stride-1)/stride)
		for i := range rows {
			rows[i] = l.sampled.rows[i*stride]
		}
	}
	v := c.vectorIn(rows)
	if v == nil || len(rows) == 0 {
		return nil
	}
	t, weights := newTally(v), l.sampled.sample.Weights()
	for _, row := range rows {
		w := weights[row] * float32(stride)
		t.add(row, w, 1/w)
	}
	return t
}

// mayConcentrate reports whether the filters may have made some value of a stored
// column heavy, or changed the share of one that was.
func (l *leaf) mayConcentrate(c *column) bool {
	if l.sampled.passes == nil || l.rows > 0.9*l.population {
		return false
	}
	top := 2 / c.Domain
	if c.shape != nil {
		top = max(top, c.shape.top/c.shape.total)
	}
	return top*l.population/l.rows >= props.MinHeavyShare
}

// tally adds up sampled rows by their value of a column.
type tally struct {
	vector *stats.Vector
	all    evidence
	counts [][2]float32
}

var tallies = sync.Pool{New: func() any { return &tally{} }}

// newTally returns a tally that is good until its heavy values are taken.
func newTally(v *stats.Vector) *tally {
	t := tallies.Get().(*tally)
	*t = tally{vector: v, counts: slices.Grow(t.counts[:0], len(v.Values))[:len(v.Values)]}
	clear(t.counts)
	return t
}

func (t *tally) add(row uint16, weight, chance float32) {
	count := &t.counts[t.vector.Codes[row]]
	count[0], count[1] = count[0]+weight, count[1]+weight*weight*(1-chance)
	t.all.add(weight, chance)
}

// heavy returns the heavy values, where c says what was expected.
func (t *tally) heavy(c *column) (values []props.HeavyValue) {
	// Rows come a few to a key, so fewer hits than this may all be one accident.
	const surprising = 12
	defer tallies.Put(t)
	counted := func(code int) evidence {
		return evidence{count: float64(t.counts[code][0]), variance: float64(t.counts[code][1]), unit: t.all.variance / t.all.count}
	}
	for _, v := range c.standingOut() {
		e := evidence{unit: counted(0).unit}
		if code, found := codeOf(t.vector, v.Value); found {
			e, t.counts[code][0] = counted(code), 0
		}
		if share := e.correct(v.Share*c.present()*t.all.count) / t.all.count; share >= props.MinHeavyShare {
			values = append(values, props.HeavyValue{Value: v.Text, Share: min(1, share)})
		}
	}
	least := float32(leastHeavy(c.Distinct) * t.all.count)
	for code := 1; code < len(t.counts); code++ {
		if t.counts[code][0] >= least && counted(code).hits() >= surprising {
			values = append(values, props.HeavyValue{Value: t.vector.Values[code].Text, Share: min(1, counted(code).count/t.all.count)})
		}
	}
	return heaviestFirst(values)
}

// partial is a partial step that has left at most so many rows of each group.
type partial struct {
	input          *summary
	keys           []props.ColID
	perGroup, rows float64
	// op is set if the step is an aggregate's.
	op *plan.Aggregate
}

// thinner returns what partial steps leave of the share that one value of a column
// had: however heavy, it has only as many groups as the other keys give it.
func (s *summary) thinner(id props.ColID) func(share float64) float64 {
	groups := make([]float64, len(s.partials))
	for i, p := range s.partials {
		if others := s.besides(p.keys, id); len(others) < len(p.keys) && !p.input.keyedBy(p.keys) {
			// Each of the column's other values has a group, and this one at most the rest.
			rest := max(1, 1+p.input.Distinct(p.keys)-p.input.Distinct([]props.ColID{id}))
			groups[i] = p.perGroup * min(rest, p.input.Distinct(others))
		}
	}
	return func(share float64) float64 {
		for i, p := range s.partials {
			if groups[i] > 0 {
				share = min(share, drawn(groups[i], share*p.input.rows)/p.rows)
			}
		}
		return share
	}
}

// keyedBy reports whether several columns are a key of a leaf whose rows no join repeats.
// To group by them leaves each value as common as it was.
func (s *summary) keyedBy(cols []props.ColID) bool {
	if len(cols) < 2 {
		return false
	}
	l := s.member(cols[0]).leaf
	return l != nil && !l.extra && s.unthinned <= l.rows*(1+slack) && s.Distinct(cols) >= s.unthinned*(1-slack) && l.keyedBy(cols)
}

// groupedNulls returns the share of an aggregate's groups in which a key is NULL.
// However many rows hold it, NULL has only as many groups as the other keys give it.
func (s *summary) groupedNulls(c *column, keys []props.ColID, groups float64) float64 {
	alone := min(c.NullFraction, 1/c.groups())
	switch {
	case c.NullFraction == 1:
		return 1
	case len(keys) == 1 || c.NullFraction < props.MinHeavyShare:
		return alone
	case s.keyedBy(keys):
		return c.NullFraction
	}
	return max(alone, min(c.NullFraction, drawn(s.fewerKeys(s.besides(keys, c.id), groups), c.NullFraction*s.rows)/groups))
}

// fewerKeys returns the combinations of all but one key of so many groups. One of many keys
// seldom matters, and to count without each in turn takes quadratic time.
func (s *summary) fewerKeys(others []props.ColID, groups float64) float64 {
	const many = 16
	if len(others) > many {
		return groups
	}
	return s.Distinct(others)
}

// groupedShape returns the shape of a key of an aggregate with so many groups.
func (s *summary) groupedShape(c *column, keys []props.ColID, groups float64) *shape {
	if len(keys) == 1 {
		return nil
	}
	if !c.shape.uneven() || s.keyedBy(keys) {
		return c.shape
	}
	others := slices.DeleteFunc(slices.Clone(keys), func(key props.ColID) bool { return key == c.id })
	common, total := c.shape.heavy(props.MinHeavyShare), 0.0
	if len(common) == 0 {
		return nil
	}
	combinations := s.fewerKeys(others, groups)
	for i := range common {
		common[i].Share = surviving(combinations, s.rows, common[i].Share*s.rows) / groups
		total += common[i].Share
	}
	for i := range common {
		common[i].Share /= max(1, total)
	}
	return listedShape(c.shape.scale, common, c)
}
