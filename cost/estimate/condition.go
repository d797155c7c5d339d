package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir/weir/internal/heavy"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// condition multiplies the row count of a summary by a factor. It is a filter
// or a probe.
type condition struct {
	reads  props.ColSet
	filter *plan.Scalar
	probe  *probe

	factor factor
	// matched is the share of the rows for which a probe finds a match, and
	// matches the mean number that it finds.
	matched, matches float64
	source           props.Source
	// expected is what a probe finds by single columns' statistics, and pair the join of
	// two samples that corrects that, if there is one.
	expected finds
	pair     *joined
}

// finds is what a probe finds by its keys.
type finds struct {
	// found is the share of the rows that have a match, size the mean number that
	// those have, and matches the mean over all rows.
	found, size, matches float64
	// passing is the share of the matches that pass its other conditions.
	passing float64
}

// grown returns how many times more rows find a match if there are so many times more
// matches. Where keys repeat on the right, half the change is taken to lie in the repeats.
func (f finds) grown(matches float64) float64 { return math.Pow(matches, (1+1/f.size)/2) }

// probe is a left, semi, anti or mark join, as its left rows see it.
type probe struct {
	kind   plan.JoinKind
	right  *leaf
	keys   []plan.JoinKey
	filter []*plan.Scalar
	mark   props.ColID
	// reducer is set if it only drops early what a later join would.
	reducer bool
}

// mostParts bounds the leaves of a join's input, and its conditions. A join reads them
// all, so without a bound a chain of joins would take quadratic time.
const mostParts = 128

// joinInput returns the summary of a join's input, as one leaf if it has too many parts.
func joinInput(in *props.Logical) *summary {
	s := summaryOf(in)
	if max(len(s.leaves), len(s.conditions)) > mostParts && len(s.partials) == 0 {
		s = s.asLeaf(in.Cols).summary()
		s.vast = true
	}
	return s
}

func joinSummary(j *plan.Join, left, right *props.Logical) *summary {
	switch j.Kind {
	case plan.Inner:
		s := crossed(joinInput(left), joinInput(right), len(j.Keys))
		s.require(j.Keys, plan.Selective(j.Filter))
		return s.finish()
	case plan.Right, plan.RightSemi, plan.RightAnti:
		return joinSummary(j.Mirror(), right, left)
	case plan.Full:
		return fullJoinLeaf(j, left, right).summary()
	}
	inner := unpadded{core: summaryOf(right), cols: right.Cols}
	if j.Kind == plan.Left {
		inner = inner.core.withoutLeftJoins(right.Cols, j.Uses())
	}
	s := joinInput(left).probedBy(probeCondition(j, inner.core, inner.cols))
	for _, c := range inner.joins {
		s = s.probedBy(c)
	}
	s.scale += inner.scale
	return s.finish()
}

// probedBy returns the summary with one more probe, to change and then finish.
func (s *summary) probedBy(c *condition) *summary {
	out := s.clone()
	c = c.weighed(out)
	if out.conditions = append(out.conditions, c); c.probe.kind.Outputs(1) {
		out.attach(c.probe.right)
	}
	if c.probe.mark != 0 {
		out.attach(extraLeaf(maxRows, []column{boolColumn(c.matched).named(c.probe.mark)}))
	}
	return out
}

// probeCondition returns a join whose right input has the columns cols, yet to be weighed.
func probeCondition(j *plan.Join, right *summary, cols props.ColSet) *condition {
	// Of a wide input whose columns are not passed on, only those that are read are described.
	const wide = 64
	if !j.Kind.Outputs(1) && cols.Len() > wide {
		cols = cols.Intersect(j.Uses())
	}
	p := &probe{kind: j.Kind, right: right.asLeaf(cols), keys: slices.Clone(j.Keys), mark: j.Mark, reducer: j.Reducer}
	for _, s := range slices.Concat(plan.Selective(j.Filter), plan.Conjuncts(j.Test)) {
		a, b, ok := s.Equates()
		if cols.Has(a) {
			a, b = b, a
		}
		if ok && cols.Has(b) && !cols.Has(a) {
			p.keys = append(p.keys, plan.JoinKey{Left: a, Right: b, NullSafe: s.Func == plan.NotDistinct})
		} else {
			p.filter = append(p.filter, s)
		}
	}
	slices.SortStableFunc(p.keys, func(a, b plan.JoinKey) int { return cmp.Compare(a.Right, b.Right) })
	return &condition{reads: j.Uses(), probe: p}
}

// collapsedLeaf is a summary as one leaf with some columns.
type collapsedLeaf struct {
	cols props.ColSet
	leaf *leaf
}

// asLeaf is collapse for the right input of a probe, which many groups share.
func (s *summary) asLeaf(cols props.ColSet) *leaf {
	if l := s.only(); l != nil {
		return l
	}
	if known, ok := s.collapsed.find(func(c collapsedLeaf) bool { return c.cols == cols }); ok {
		return known.leaf
	}
	l := s.collapse(cols)
	l.from = s
	list := cols.List()
	l.madeFrom(s.passing(list, list), false)
	return s.collapsed.add(collapsedLeaf{cols, l}).leaf
}

// weighed returns the condition with the factor that it has in s.
func (c *condition) weighed(s *summary) *condition {
	out := *c
	if c.probe == nil {
		out.factor = factorOf(max(min(1, selectivity(c.filter, s)/s.applied(c.filter)), leastShare))
		out.source = sourceOf(c.filter, s)
		if share, ok := s.passingPadded(c.filter); ok {
			out.factor, out.source = factorOf(max(share, leastShare)), props.FromSample
		}
		return &out
	}
	out.pair = c.probe.samples(s)
	out.expected, out.source = c.probe.expect(s, out.pair)
	out.expected = c.probe.lookedInside(out.expected, s)
	out.settle(s, out.pair)
	return &out
}

// settle sets the factor of a probe by a join of samples, which may be nil.
func (c *condition) settle(s *summary, j *joined) {
	f := c.expected
	if j != nil {
		f = c.probe.measured(f, s, j)
	}
	if j == nil || math.IsNaN(j.found.count) {
		f = c.probe.atMostCommonest(f, s)
	}
	c.matched, c.matches = c.probe.matched(f, s), f.matches*f.passing
	switch c.probe.kind {
	case plan.Semi:
		c.factor = factorOf(max(c.matched, leastShare))
	case plan.Anti:
		c.factor = factorOf(c.unmatched())
	case plan.Left:
		c.factor = factorOf(max(1, c.matches+1-c.matched))
	}
}

// atMostCommonest bounds the rows of left that find a match by those of its commonest values,
// as many as the right input has. A large fan-out alone does not show that more rows find one.
func (p *probe) atMostCommonest(f finds, left *summary) finds {
	if p.kind == plan.Left || len(p.keys) != 1 || p.keys[0].NullSafe {
		return f
	}
	if own, right := left.values(p.keys[0].Left), p.right.find(p.keys[0].Right); right != nil && own.shape.uneven() && !right.guessed {
		if most := own.present() * own.commonest(right.Distinct); most < f.found {
			f.found, f.size = most, max(1, f.matches/max(most, leastShare))
		}
	}
	return f
}

// matched returns the share of the rows of left that have a match which passes the filter.
// A hot key has most of the matches, so it is counted apart from the others.
func (p *probe) matched(f finds, left *summary) (hot float64) {
	if len(p.keys) == 1 && f.passing < 1 && p.right.find(p.keys[0].Right) != nil {
		own, theirs := left.values(p.keys[0].Left), p.right.heavy(p.keys[0].Right)
		for v, w := range heavy.InBoth(own.heavyValues(), theirs) {
			if v.Share < f.found {
				size := w.Share * p.right.rows
				hot, f.found, f.matches = hot+v.Share*anyOf(f.passing, size), f.found-v.Share, f.matches-v.Share*size
				// What is left of the matches may be lost in the error of their count.
				f.size = max(f.matches/f.found, min(f.size, p.right.rows/p.right.find(p.keys[0].Right).Distinct), 1)
			}
		}
	}
	return hot + f.found*anyOf(f.passing, f.size)
}

// applied returns the part of an OR's selectivity that the leaves' own filters
// already account for. Normalisation gives each table what the OR implies of it.
func (s *summary) applied(or *plan.Scalar) float64 {
	if or.Func != plan.Or {
		return 1
	}
	share := 1.0
	for _, l := range s.leaves {
		if !l.disjoined.Intersects(or.Cols()) {
			continue
		}
		foreign := func(term *plan.Scalar) bool {
			return !term.Cols().SubsetOf(l.disjoined) || s.classOf(term.Cols().First()) != nil
		}
		implied := make([]*plan.Scalar, len(or.Args))
		for i, arg := range or.Args {
			implied[i] = plan.AllOf(slices.DeleteFunc(plan.Conjuncts(arg), foreign)...)
		}
		share *= selectivity(plan.AnyOf(implied...), s)
	}
	return max(share, leastShare)
}

// leastShare keeps a condition that seems impossible from hiding all the rest.
const leastShare = 1e-12

func (c *condition) unmatched() float64 {
	if c.source == props.FromSample && c.probe.right.sampled != nil && c.probe.right.sampled.sample.Whole() {
		return max(1-c.matched, leastUnmatched/50)
	}
	return max(1-c.matched, leastUnmatched)
}

// noLeaf stands for the leaves of a class, taken as one column.
var noLeaf = &leaf{rows: maxRows}

// expect returns what the rows of left find by single columns' statistics, and the
// source that the estimate has once their join of samples, which may be nil, has corrected it.
func (p *probe) expect(left *summary, j *joined) (f finds, source props.Source) {
	var agree, repeats factor
	var links []link
	cols := make([]props.ColID, 0, len(p.keys))
	for _, k := range p.keys {
		own, members := p.right.find(k.Right), left.members(k.Left)
		if own == nil || members == nil {
			continue
		}
		other := members[0]
		if values := left.values(k.Left); len(members) > 1 {
			other = member{&left.classOf(k.Left).values, noLeaf}
		} else if values != *other.column {
			other.column = new(values)
		}
		class := classOf([]member{other, {own, p.right}}, k.NullSafe)
		if agree += class.factor; class.values.guessed {
			source = props.FromGuess
		}
		if nulls := class.values.NullFraction; nulls > 0 {
			// However many of the right rows have NULL, they are one group.
			repeats -= factorOf(1 - nulls + nulls/max(1, own.NullFraction*own.groups()))
		}
		cols = append(cols, k.Right)
		for _, m := range members {
			links = append(links, link{own: own, other: m})
		}
	}
	chance := min(1, (agree + bestCorrection(p.right, links)).value())
	for _, s := range p.filter {
		source = max(source, sourceOf(s, pair{left, p}))
	}
	groups := p.right.distinct(cols)
	// A row agrees with at most one group.
	f = finds{found: min(1, groups*chance/repeats.value()), size: p.right.rows / groups, matches: chance * p.right.rows, passing: p.passing(left, j)}
	if groups*chance > 1 && repeats == 0 && !p.right.hasUneven(cols) || p.right.keyedBy(cols) {
		f.matches = f.found * f.size
	}
	how := props.FromUniform
	if j != nil && j.hits >= tellingHits {
		how = props.FromSample
	} else if p.right.keyedBy(cols) {
		how = props.FromKey
	}
	return f, max(source, how, p.right.source)
}

// measured corrects f by a join of samples that ends with the right input.
func (p *probe) measured(f finds, left *summary, j *joined) finds {
	// Joins that j lacks may have dropped the rows whose keys are NULL.
	keyed := 1.0
	for _, link := range j.links[:len(p.keys)] {
		if before := j.before.summary().values(link.other); left.classOf(link.other) != nil {
			keyed = min(keyed, max(before.present(), leastShare))
		}
	}
	expected, fanout := f.matches, (j.fanout() + j.correction).value()
	if padding := left.padding(j.before.holder(j.links[0].other).leaf); padding != nil {
		// An earlier left join has rows without a match too, which j lacks. And j starts
		// from the first table, where an inner join is better measured from the largest.
		keyed /= max(padding.matches/padding.factor.value(), leastShare)
		fanout = j.finished().rows / j.before.finished().rows
	}
	f.matches = fanout / keyed
	if j.offered > 0 && !math.IsNaN(j.found.count) && p.right.unsampled > 1-slack {
		f.found = j.found.correct(f.found*j.offered*keyed) / (j.offered * keyed)
	} else if len(p.keys) > 1 {
		// The matches beyond those expected come of columns that go together.
		f.found *= max(1, f.matches/expected)
		f.found = min(f.found, p.foundByOneKey(j, f.found*keyed)/keyed)
	} else {
		f.found *= max(1, f.grown(f.matches/expected))
	}
	if first := j.before.leaf; j.slot == 1 && len(p.keys) == 1 && first.keyedBy([]props.ColID{j.links[0].other}) {
		// Each of the right's values is found by one row at most.
		f.found = min(f.found, p.right.find(j.links[0].own).Distinct/first.rows/keyed)
	}
	if f.found = min(1, f.found, f.matches); j.unique {
		f.matches = f.found
	}
	f.size = max(1, f.matches/max(f.found, leastShare))
	return f
}

// foundByOneKey bounds the share of rows with a match on several keys by the share with one on the
// key that drew the sample. It returns the expected share unless that bound is clearly lower.
func (p *probe) foundByOneKey(j *joined, expected float64) float64 {
	const clearly = 0.75
	if j.unique || p.kind == plan.Left || p.right.unsampled < 1-slack {
		return expected
	}
	one := j.before.then(j.leaf, links{j.links[j.keyLink()]}).count()
	if one.offered == 0 || math.IsNaN(one.found.count) {
		return expected
	}
	if share := one.found.correct(min(1, expected)*one.offered) / one.offered; share < clearly {
		return share
	}
	return expected
}

func (l *leaf) hasUneven(cols []props.ColID) bool {
	return slices.ContainsFunc(cols, func(id props.ColID) bool { return l.find(id).shape.uneven() })
}

// samples returns the join of the right input's sample with one on the left, or nil.
func (p *probe) samples(left *summary) *joined {
	if !p.right.joinable() {
		return nil
	}
	if best, on := p.keyedLeaf(left); best != nil && p.keysSampled() {
		return best.alone().then(p.right, on).pair()
	}
	return p.samplesAfterLeftJoin(left)
}

// keysSampled reports whether the right input's sample has the keys, which it may have to compute.
func (p *probe) keysSampled() bool {
	return !slices.ContainsFunc(p.keys, func(k plan.JoinKey) bool { return p.right.find(k.Right).vector() == nil })
}

// keyedLeaf returns the largest leaf on the left whose sample has all the keys, or nil.
func (p *probe) keyedLeaf(left *summary) (best *leaf, bestLinks links) {
	if len(p.keys) == 0 || len(p.keys) > mostLinks {
		return nil, bestLinks
	}
	for _, m := range left.members(p.keys[0].Left) {
		var on links
		ok := m.leaf.joinable() && !left.pads(m.leaf) && (best == nil || m.leaf.population > best.population)
		for i, k := range p.keys {
			members := left.members(k.Left)
			at := slices.IndexFunc(members, func(other member) bool { return other.leaf == m.leaf && other.vector() != nil })
			if ok = ok && at >= 0 && !(k.NullSafe && members[at].NullFraction*p.right.values(k.Right).NullFraction > 0); ok {
				on[i].own, on[i].other = k.Right, members[at].id
			}
		}
		if ok && m.leaf.find(on[0].own) == nil {
			best, bestLinks = m.leaf, on
		}
	}
	return best, bestLinks
}

// pair is the scope of a probe's filter.
type pair struct {
	left *summary
	*probe
}

func (p pair) values(id props.ColID) column {
	if c := p.right.find(id); c != nil {
		own := *c
		own.bound = p.reducer
		return own
	}
	return p.left.values(id)
}

// fullJoinLeaf counts the matches and the rows of each side that have none.
func fullJoinLeaf(j *plan.Join, left, right *props.Logical) *leaf {
	l, r := summaryOf(left), summaryOf(right)
	fromLeft, fromRight := probeCondition(j, r, right.Cols).weighed(l), probeCondition(j.Mirror(), l, left.Cols).weighed(r)
	leftAlone, rightAlone := l.rows*(1-fromLeft.matched), r.rows*(1-fromRight.matched)
	rows := max(l.rows, r.rows, (l.rows*fromLeft.matches+r.rows*fromRight.matches)/2+(leftAlone+rightAlone))

	var columns []column
	for id := range left.Cols.All() {
		columns = append(columns, fromRight.foundBy(r, l.column(id)).padded(rightAlone/rows))
	}
	for id := range right.Cols.All() {
		columns = append(columns, fromLeft.foundBy(l, r.column(id)).padded(leftAlone/rows))
	}
	for _, m := range j.Merged {
		columns = append(columns, mixture([]column{l.column(m.Left), r.column(m.Right)}, []float64{l.rows, r.rows}).named(m.Col))
	}
	return newLeaf(rows, columns)
}

// foundBy returns a column of a full join's right input. If that is an even key, it gets
// the heavy values of the key of left, unless they have more rows than find a match.
func (c *condition) foundBy(left *summary, own column) column {
	for _, k := range c.probe.keys {
		if k.Right != own.id || own.shape.uneven() || left.rows < c.probe.right.rows {
			continue
		}
		if key := left.values(k.Left); key.shape.uneven() && key.shape.top/key.shape.total*key.present() <= c.matched {
			own.shape = cmp.Or(listedShape(key.shape.scale, key.standingOut(), &own), own.shape)
		}
	}
	return own
}
