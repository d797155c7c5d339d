package estimate

import (
	"slices"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/effort"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// filter returns the leaf with only the rows that pass.
func (l *leaf) filter(conjuncts []*plan.Scalar) *leaf {
	if len(conjuncts) == 0 {
		return l
	}
	if l.unpruned != nil {
		// The filter implies the scan's own, which must not count twice.
		out := l.unpruned.filter(conjuncts)
		if out.rows > l.rows {
			return out.resized(l.rows)
		}
		return out
	}
	if picked, at := l.pick(conjuncts); picked != nil {
		return picked.filter(slices.Concat(conjuncts[:at], conjuncts[at+1:]))
	}
	return l.narrowed(conjuncts)
}

// narrowed is filter for conjuncts that test rows one by one.
func (l *leaf) narrowed(conjuncts []*plan.Scalar) *leaf {
	out := *l
	out.columns, out.filters, out.union = slices.Clone(l.columns), slices.Concat(l.filters, conjuncts), nil
	if l.origin == nil {
		out.origin = l
	}
	scratch := rowLists.Get().(*[stats.MaxRows]uint16)
	defer rowLists.Put(scratch)
	// share is what single columns' statistics expect of the conjuncts that the
	// sample can try, and untried of the others.
	share, untried, triedSource := 1.0, 1.0, props.FromCatalog
	rows, spent := l.candidates(conjuncts, scratch[:]), 0
	for _, s := range conjuncts {
		source := out.sourceOf(s)
		passing := out.restrict(s)
		if needed := effort.Of(s); spent+needed <= effort.Most && l.trySample(s, passing, &rows, scratch[:]) {
			share, triedSource, spent = share*passing, max(triedSource, source), spent+needed
		} else {
			untried, out.source = untried*passing, max(out.source, source)
		}
	}
	if out.unsampled *= untried; rows != nil {
		out.sampled = newSelection(l.sampled.sample, rows)
		// A histogram has seen all rows, so for one column it mostly knows better.
		cols := plan.ColsOf(conjuncts)
		if c := l.find(cols.First()); triedSource > props.FromHistogram || cols.Len() > 1 || len(l.filters) > 0 || l.sampled.passes != nil || l.sampled.sample.Whole() ||
			c.unbounded() || c != nil && c.shape.blurs(out.find(c.id).shape) {
			share, triedSource = l.measured(out.sampled, share, triedSource)
		}
	}
	out.rows, out.source = clampRows(l.rows*share*untried), max(out.source, triedSource)
	fixed := out.fixedSince(l)
	for i := range out.columns {
		// A column's own filter has removed values; the others remove rows at random.
		c, before := &out.columns[i], &l.columns[i]
		rows := l.rows * before.present() * c.kept / before.kept
		unique := before.Distinct >= l.rows*before.present()*(1-slack)
		if !unique && len(fixed) > 0 && c.Domain > 1 && l.keyWith(c, fixed) {
			c.Distinct = max(1, min(c.Distinct, out.rows*c.present()))
			continue
		}
		c.Distinct = max(1, surviving(c.Distinct, max(1, rows), out.rows*c.present()))
		if out.sampled != l.sampled && (out.rows < 0.7*l.rows || out.rows < 0.95*l.rows && c.shape.uneven()) {
			out.recount(c, unique)
		}
	}
	// Which groups and partitions the results of calls pick has much to do with their keys,
	// as no sample can show.
	const nearlyAll = 0.9
	if untried < nearlyAll && slices.ContainsFunc(conjuncts, l.testsResult) {
		out.sampled, out.inside = nil, nil
	}
	out.followResults(l)
	return out.renew()
}

// fixedSince returns the columns that have one value, and had more in the leaf before.
func (l *leaf) fixedSince(before *leaf) (fixed []props.ColID) {
	for i := range l.columns {
		if l.columns[i].Domain <= 1 && before.columns[i].Domain > 1 {
			fixed = append(fixed, l.columns[i].id)
		}
	}
	return fixed
}

// keyWith reports whether c is a key together with other columns, as an entity is with an
// attribute's name. The sample is asked only about a column that it was drawn by.
func (l *leaf) keyWith(c *column, others []props.ColID) bool {
	likely := slices.Contains(l.key, c.id) || c.stored() && c.vector() != nil && c.vector().Key != nil
	return likely && l.keyedBy(append(slices.Clip(others), c.id))
}

// pick applies the first conjunct that picks whole branches or groups, and returns its
// place. It returns nil if there is none.
func (l *leaf) pick(conjuncts []*plan.Scalar) (*leaf, int) {
	for i, s := range conjuncts {
		picked, ok := l.pickBranches(s)
		// No one row shows that an extreme lies between two bounds.
		sameResult := func(other *plan.Scalar) bool { return other != s && other.Cols().Intersects(s.Cols()) }
		if !ok && l.grouped && !slices.ContainsFunc(conjuncts, sameResult) {
			if picked, ok = l.witnessed(s); !ok {
				picked, ok = l.bySize(s)
			}
		}
		if ok {
			return picked, i
		}
	}
	return nil, 0
}

// testsResult reports whether s reads the result of a window's or an aggregate's call.
func (l *leaf) testsResult(s *plan.Scalar) bool {
	if l.below != nil {
		return !s.Cols().SubsetOf(l.belowCols)
	}
	return l.grouped && !s.Cols().SubsetOf(props.Cols(l.key...))
}

// trySample leaves in rows those that pass s, if the sample can tell. Nil rows
// stand for all of the leaf's.
func (l *leaf) trySample(s *plan.Scalar, expected float64, rows *[]uint16, into []uint16) bool {
	if l.sampled == nil {
		return false
	}
	from := *rows
	if from == nil {
		from = l.sampled.rows
	}
	passed, ok := l.sieve(s, from, into)
	if !ok {
		passed, ok = l.sievePartial(s, expected, from, into)
	}
	if ok {
		*rows = passed
	}
	return ok
}

// measured corrects the share of the leaf's rows that was expected to pass.
func (l *leaf) measured(passed *selection, share float64, source props.Source) (float64, props.Source) {
	all := l.rows / l.unsampled
	e := evidence{count: passed.weight, variance: passed.variance, unit: passed.unit()}
	// A share errs less the nearer it is to all.
	e.variance *= max(0.05, 1-e.count/all)
	if source == props.FromKey && !passed.sample.Whole() {
		return share, source
	}
	if e.hits() >= tellingHits || e.unit == 0 {
		source = props.FromSample
	} else {
		source = max(source, props.FromUniform)
	}
	return min(1, e.correct(all*share)/all), source
}

// recount corrects the values and the NULLs that filters have left in a column.
func (l *leaf) recount(c *column, unique bool) {
	s := l.sampled
	if unique && c.NullFraction == 0 || len(s.rows) == 0 || c.vector() == nil {
		return
	}
	if c.NullFraction > 0.05 && c.NullFraction < 1 {
		nulls, codes, weights := evidence{unit: s.variance / s.weight}, c.vector().Codes, s.sample.Weights()
		for _, row := range s.rows {
			if codes[row] == 0 {
				nulls.add(weights[row], 1/weights[row])
			}
		}
		c.NullFraction = clampShare(nulls.correct(c.NullFraction*s.weight) / s.weight)
	}
	if c.kept < 1 && c.Bounded && len(s.rows) > enoughHits/4 {
		c.narrowToSample(s.rows)
	}
	switch {
	case unique:
		c.Distinct = max(1, l.rows*c.present())
	case c.Distinct <= 1 || c.kept < 1 && c.shape != nil && c.shape.rest == 0 && len(l.filters) == 1:
	case c.Distinct < 2*float64(len(s.rows)) || s.sample.Whole() || s.repeats(c):
		g := s.sample.Groups([]*stats.Vector{c.vector()}, s.rows)
		// Only a sample that has seen most values twice knows their number.
		if g.Once <= 0.25*g.Seen && (g.Repeats >= fewHits || g.Once == 0) && l.unsampled > 0.5 {
			c.Distinct = max(1, min(c.Domain, l.rows, g.Likely-(c.groups()-c.Distinct)))
		} else if g.Repeats >= max(fewHits, g.Once) {
			// With so many repeats, there are hardly fewer than the sample makes likely.
			c.Distinct = min(c.Distinct, g.Seen+2*(g.Likely-g.Seen), max(g.Likely, l.clustered(c)))
		} else {
			c.Distinct = min(c.Distinct, l.clustered(c))
		}
	default:
		c.Distinct = min(c.Distinct, l.clustered(c))
	}
}

// narrowToSample takes the bounds of some sampled rows, if they span under a quarter of
// the column's. A test of a function, such as year(t) = 2020, has left those as they were.
func (c *column) narrowToSample(rows []uint16) {
	v := c.vector()
	low, high := len(v.Values), 0
	for _, row := range rows {
		if code := int(v.Codes[row]); code > 0 {
			low, high = min(low, code), max(high, code)
		}
	}
	if low < high && v.Scale != stats.Text && 4*(v.Values[high].Number-v.Values[low].Number) < c.Max-c.Min {
		c.Min, c.Max = v.Values[low].Number, v.Values[high].Number
	}
}

// restrict narrows the column that s tests, and returns the share of rows that pass.
func (l *leaf) restrict(s *plan.Scalar) float64 {
	var share float64
	var f focus
	if s.Func == plan.Or {
		l.disjoined = l.disjoined.Union(s.Cols())
	}
	if c := l.find(s.Cols().First()); c != nil && s.Cols().Len() == 1 {
		share = narrow(c, s)
		f = focus{share: c.kept, values: c.Domain / c.kept}
	} else {
		share = selectivity(s, l)
		f.share = share
		for id := range s.Cols().All() {
			c := l.values(id)
			f.values = max(f.values, c.Domain/c.kept)
		}
	}
	if f.share < l.focus.share {
		l.focus = f
	}
	return share
}

// sourceOf returns where the selectivity of s comes from, samples aside.
func (l *leaf) sourceOf(s *plan.Scalar) props.Source {
	if t, ok := asTest(s); ok && t.f == plan.Eq && l.entity() && t.subject.Col != 0 && t.subject.Col == l.key[0] {
		return props.FromKey
	}
	return sourceOf(s, l)
}

func sourceOf(s *plan.Scalar, in scope) props.Source {
	if s.Func == plan.And || s.Func == plan.Or || s.Func == plan.Not {
		source := props.FromCatalog
		for _, arg := range s.Args {
			source = max(source, sourceOf(arg, in))
		}
		return source
	}
	t, tests := asTest(s)
	if s.Func == plan.IsNull || s.Col != 0 {
		t, tests = test{subject: s, f: plan.Eq}, true
		if s.Col == 0 {
			t.subject = s.Args[0]
		}
	}
	if !tests {
		if s.Func == plan.Eq && !describe(s.Args[0], in).guessed {
			return props.FromUniform
		}
		return props.FromGuess
	}
	c, picks := describe(t.subject, in), t.f == plan.Eq || t.f == plan.Ne || t.f == plan.In || t.f == plan.NotDistinct
	switch matches := t.f == plan.Like || t.f == "ilike"; {
	case c.shape != nil && (c.shape.rest == 0 || picks || !matches && len(c.shape.bounds) > 2):
		return props.FromHistogram
	case c.shape != nil && len(c.shape.bounds) > 2:
		return props.FromSample
	case matches || picks && c.guessed || !picks && !c.Bounded:
		return props.FromGuess
	}
	return props.FromUniform
}
