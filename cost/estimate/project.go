package estimate

import (
	"math"
	"slices"
	"weak"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// result is the scope of the rows that a summary describes.
type result struct{ *summary }

func (r result) values(id props.ColID) column { return r.column(id) }

// mostComputed is the most expressions of one projection that are tried on a sample.
const mostComputed = 64

func (s *summary) project(p *plan.Project) *summary {
	if len(p.Items) == 0 {
		return s
	}
	computed, only := make([]column, len(p.Items)), s.only()
	tried := 0
	for i, item := range p.Items {
		if item.Expr.Col == 0 && !item.Expr.Constant() {
			tried++
		}
		switch {
		case tried > mostComputed:
			computed[i] = s.described(item.Expr).named(item.Col)
		case only == nil || only.sampled == nil:
			computed[i] = s.traced(item.Expr, mostTraced).named(item.Col)
		default:
			if computed[i] = s.described(item.Expr).named(item.Col); item.Expr.Col == 0 {
				only.compute(&computed[i], item.Expr)
			}
		}
	}
	if s.overgrown() {
		return s.withColumns(computed)
	}
	l := s.collapse(p.Pass, computed...)
	if only == nil {
		l.from = s
	} else {
		l.scan, l.from, l.filters = only.scan, only.from, only.filters
		l.keepSample(only)
	}
	if l.sampled == nil {
		l.madeFrom(s.projected(p), false)
	}
	l.key, l.numbered = projectedKey(p, l.key), projectedKey(p, l.numbered)
	l.combinations = func(cols []props.ColID) float64 { return s.distinctSparse(p, computed, cols) }
	l.computes = func(e *plan.Scalar, depth int) column { return s.traced(p.Inline(e), depth) }
	return l.summary()
}

// projectedKey returns a key with each column that p drops replaced by its copy, or by its
// sum with a constant.
func projectedKey(p *plan.Project, key []props.ColID) []props.ColID {
	key = slices.Clone(key)
	for i, id := range key {
		if id == 0 || p.Pass.Has(id) {
			continue
		}
		for _, item := range p.Items {
			e := item.Expr
			if e.Col == id {
				key[i] = item.Col
				break
			}
			if (e.Func == plan.Add || e.Func == plan.Sub) && e.Type.Integral() && e.Args[0].Col == id && e.Args[1].Constant() {
				key[i] = item.Col
			}
		}
	}
	return key
}

// projected returns s under the columns that p passes or copies.
func (s *summary) projected(p *plan.Project) *union {
	cols, from := p.Pass.List(), p.Pass.List()
	for _, item := range p.Items {
		if id := widened(item.Expr).Col; id != 0 {
			cols, from = append(cols, item.Col), append(from, id)
		}
	}
	return s.passing(cols, from)
}

// described returns the values of an expression, by those of its columns.
func (s *summary) described(e *plan.Scalar) column {
	c := describe(e, result{s})
	if e.Func == plan.Case {
		c.Distinct = min(c.Distinct, s.picked(e))
	}
	if e.Col == 0 {
		if c.Distinct = min(c.Distinct, s.rows); s.sparse(e, &c) {
			c.Distinct = min(c.Distinct, max(1, s.rows*c.present()))
		}
		c.Domain = min(c.Domain, max(c.Distinct, s.widestDomain(e.Cols())))
	}
	return c
}

// mostTraced is the most projections and unions through which an expression is
// followed to a sample.
const mostTraced = 4

// traced is described, but asks the sample that the columns come from how many
// values a function such as round or lower makes one, and which are heavy.
func (s *summary) traced(e *plan.Scalar, depth int) column {
	const few = 32
	c, l := s.described(e), s.member(e.Cols().First()).leaf
	if c.Distinct <= few || !lumps(e) || l == nil || depth == 0 || !l.has(e.Cols()) {
		return c
	}
	var seen column
	switch {
	case l.sampled != nil:
		seen = l.counted(e)
	case l.computes != nil:
		seen = l.computes(e, depth-1)
	default:
		return c
	}
	c.Distinct, c.Domain, c.shape = min(c.Distinct, seen.Distinct), min(c.Domain, seen.Domain), seen.shape
	return c
}

// lumps reports whether e may give one value for many, in a way that only data can tell.
func lumps(e *plan.Scalar) bool {
	switch e = widened(e); e.Func {
	case plan.Case, plan.Coalesce:
		return false
	case plan.Add, plan.Sub, plan.Mul, plan.Div:
		return slices.ContainsFunc(e.Args, lumps)
	}
	return e.Col == 0 && !e.Volatile && !e.Constant()
}

// countedExpression is the values of an expression over a sampled leaf.
type countedExpression struct {
	expr   *plan.Scalar
	values column
}

// counted returns the values of an expression in the leaf's sample. Its shape has
// the heavy ones.
func (l *leaf) counted(e *plan.Scalar) column {
	if known, ok := l.cache.counted.find(func(c countedExpression) bool { return c.expr.Equal(e) }); ok {
		return known.values
	}
	c := l.summary().described(e)
	if l.compute(&c, e); c.vector() != nil && len(l.sampled.rows) > 0 && c.present() > 0 {
		var common []stats.Common
		for _, heavy := range l.tally(&c).heavy(&c) {
			if v, ok := c.vector().Scale.Parse(heavy.Value); ok {
				common = append(common, stats.Common{Value: v, Share: heavy.Share / c.present()})
			}
		}
		c.shape = listedShape(c.vector().Scale, common, &c)
	}
	return l.cache.counted.add(countedExpression{e, c}).values
}

// compute gives c, which describes an expression over a sampled leaf, its values
// in the sample.
func (l *leaf) compute(c *column, s *plan.Scalar) {
	if from := l.find(widened(alike(s)).Col); from != nil {
		c.cells = from.cells
		return
	}
	computed := &computedCells{from: l, expr: s}
	c.cells = computed
	// Sums and products are many and seldom grouped by, so they wait until asked for.
	arithmetic := s.Func == plan.Add || s.Func == plan.Sub || s.Func == plan.Mul || s.Func == plan.Div
	if s.Cols().Len() == 0 || arithmetic && !lumps(s) {
		return
	}
	v := computed.compute(l.sampled.rows)
	if v == nil {
		return
	}
	computed.counted = weak.Make(v)
	g := l.sampled.sample.Groups([]*stats.Vector{v}, l.sampled.rows)
	if len(l.sampled.rows) > 0 && g.Once <= 0.5*g.Seen && (g.Repeats >= fewHits || g.Once == 0) {
		c.Distinct, c.guessed = max(1, g.Likely-(c.groups()-c.Distinct)), false
		c.Domain = max(c.Distinct, min(c.Domain, c.Distinct*l.population/l.rows))
	}
}

// widestDomain returns the largest domain among cols.
func (s *summary) widestDomain(cols props.ColSet) float64 {
	widest := 1.0
	for id := range cols.All() {
		widest = max(widest, s.values(id).Domain)
	}
	return widest
}

// sparse reports whether e, whose values c describes, is a CASE that is mostly NULL. A guess, or
// a computed value that is taken to be spread evenly, does not show that.
func (s *summary) sparse(e *plan.Scalar, c *column) bool {
	if e.Func != plan.Case || c.present() >= 0.5 {
		return false
	}
	for i := 0; i < len(e.Args)-1; i += 2 {
		if source := sourceOf(e.Args[i], result{s}); source == props.FromGuess || source == props.FromUniform && testsComputed(e.Args[i]) {
			return false
		}
	}
	return true
}

// testsComputed reports whether a condition compares anything but columns and constants.
func testsComputed(s *plan.Scalar) bool {
	return s.Col == 0 && !s.Constant() && s.Func != plan.IsNull && (s.Type.Kind != catalog.Boolean || slices.ContainsFunc(s.Args, testsComputed))
}

// mostBounded is the most columns of a projection that are counted in several ways. Each way asks
// the input about other columns, which doubles the questions at each link of a chain.
const mostBounded = 8

// distinctSparse is distinctProjected, where a sparse column adds at most one combination
// for each row in which it has a value.
func (s *summary) distinctSparse(p *plan.Project, computed []column, cols []props.ColID) float64 {
	dense, added, wide := cols, 0.0, len(cols) > mostBounded
	for i, item := range p.Items {
		if at := slices.Index(dense, item.Col); at >= 0 && s.sparse(item.Expr, &computed[i]) {
			dense, added = slices.Concat(dense[:at], dense[at+1:]), added+s.rows*computed[i].present()
		}
	}
	count := s.distinctProjected(p, computed, dense, wide) + added
	if len(dense) == len(cols) || wide {
		return count
	}
	return min(count, s.distinctProjected(p, computed, cols, wide))
}

// distinctProjected counts combinations of a projection's columns. They are no
// more than those of the columns that they are computed from. If wide is set, it
// takes either that bound or the product, whichever looks lower.
func (s *summary) distinctProjected(p *plan.Project, computed []column, cols []props.ColID, wide bool) float64 {
	var copied, read props.ColSet
	var items []plan.Item
	others := 1.0
	for _, id := range cols {
		at := slices.IndexFunc(p.Items, func(item plan.Item) bool { return item.Col == id })
		switch {
		case at < 0:
			copied = copied.With(id)
		case p.Items[at].Expr.Col != 0:
			copied = copied.With(p.Items[at].Expr.Col)
		case p.Items[at].Expr.Volatile:
			return s.rows
		default:
			read, others = read.Union(p.Items[at].Expr.Cols()), others*computed[at].groups()
			items = append(items, p.Items[at])
		}
	}
	if read.SubsetOf(copied) || wide && others >= s.widestDomain(read.Minus(copied)) {
		return s.Distinct(copied.Union(read).List())
	}
	count := s.Distinct(copied.List())
	mix := mixed{even: count * others}
	for id := range copied.All() {
		if c := s.column(id); copied.Len() == 1 || count > c.groups() {
			mix.weigh(c, c.groups())
		}
	}
	if count = max(count, mix.drawn(s.unthinned)); wide {
		return count
	}
	return min(count, s.Distinct(copied.Union(read).List()), s.countedInSample(items, read, copied))
}

// countedInSample counts the combinations of some items and copied columns in the sample of the leaf that
// has all that the items read, as the year and the month of a date do. Without one it returns infinity.
func (s *summary) countedInSample(items []plan.Item, read, copied props.ColSet) float64 {
	l := s.member(read.First()).leaf
	if l == nil || !l.joinable() || !l.has(read) || s.pads(l) {
		return math.Inf(1)
	}
	var own []column
	for id := range copied.All() {
		if at := slices.IndexFunc(s.members(id), func(m member) bool { return m.leaf == l }); at >= 0 {
			own, copied = append(own, *s.members(id)[at].column), copied.Without(id)
		}
	}
	if n := len(own) + len(items); n < 2 || n > 2*mostLinks {
		return math.Inf(1)
	}
	for _, item := range items {
		own = append(own, l.counted(item.Expr).named(item.Col))
	}
	// The new leaf shares the counts that l has made, which go by the columns' ids.
	keys := newLeaf(l.rows, own)
	keys.keepSample(l)
	keys.cache = l.cache
	count, ok := keys.sampledDistinct(keys.cols().List())
	if !ok {
		return math.Inf(1)
	}
	for i := range own {
		count = max(count, own[i].groups())
	}
	return count * s.Distinct(copied.List())
}
