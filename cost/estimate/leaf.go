package estimate

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// leaf describes a relation that join ordering does not look into: a filtered
// table, an aggregate, a union. It does not change once it is in a summary.
type leaf struct {
	rows float64
	// population is the row count before any filter.
	population float64
	// columns ascend by id.
	columns []column
	// continued, unless nil, lets one other leaf put more columns after those in their
	// array. It is set once one has.
	continued *atomic.Bool
	// redescribed is how many columns have been described anew for it and the leaves that it comes from.
	redescribed int
	// key holds columns that are unique together, or none.
	key []props.ColID
	// numbered, if set, is another key: a row number and its partition.
	numbered []props.ColID
	// focus is the sharpest of the filters applied.
	focus focus
	// disjoined are the columns that filters with an OR have read.
	disjoined props.ColSet
	// combinations, if set, counts those of some columns in combinedRows rows,
	// from what the leaf was computed from.
	combinations func(cols []props.ColID) float64
	combinedRows float64
	// computes, if set, describes an expression over its columns from the same.
	computes func(e *plan.Scalar, depth int) column
	// below is what it adds columns to, which has belowCols.
	below     *summary
	belowCols props.ColSet
	// union is set if it has just the rows of one.
	union  *union
	source props.Source

	// inside is set if it has no sample, but is made from leaves that do.
	inside *inside
	// sampled is the rows of a sample that stand for it, if any. The leaf has
	// unsampled times the rows that they stand for: fewer, if it has a filter that
	// they cannot tell.
	sampled   *selection
	unsampled float64
	// stale is set if the table's row count is no longer the sample's.
	stale bool
	// origin is the leaf before its filters.
	origin *leaf
	cache  *leafCache
	// shaped is set if it has a sample or a column with a shape.
	shaped bool

	// scan or from is what it passes on the rows of, after filters. Neither is set
	// if it makes rows of its own.
	scan    *plan.Scan
	from    *summary
	filters []*plan.Scalar
	// unpruned is the whole table, for a scan that skips partitions.
	unpruned *leaf
	// grouped is set for the result of an aggregate.
	grouped bool
	// extra is set if it only adds columns to other leaves' rows.
	extra bool
}

func newLeaf(rows float64, columns []column) *leaf {
	for i := 1; i < len(columns); i++ {
		if columns[i].id < columns[i-1].id {
			slices.SortFunc(columns, compareColumns)
			break
		}
	}
	rows = clampRows(rows)
	l := &leaf{rows: rows, population: rows, combinedRows: rows, columns: columns, focus: focus{share: 1}, unsampled: 1, source: props.FromUniform}
	return l.renew()
}

func compareColumns(a, b column) int { return cmp.Compare(a.id, b.id) }

// columnsWith returns the leaf's columns and more. The links of a chain that adds them
// in ascending order share one array, rather than each copy all those before.
func (l *leaf) columnsWith(more []column) []column {
	last := l.columns[len(l.columns)-1:]
	if l.continued == nil || !slices.IsSortedFunc(slices.Concat(last, more), compareColumns) || l.continued.Swap(true) {
		return slices.Concat(l.columns, more)
	}
	return append(l.columns, more...)
}

func extraLeaf(rows float64, columns []column) *leaf {
	l := newLeaf(rows, columns)
	l.extra, l.source = true, props.FromInjected
	return l
}

// sourced returns the leaf, which is new, with its source set.
func (l *leaf) sourced(source props.Source) *leaf {
	l.source = source
	return l
}

// keepSample gives a new leaf the sample of one whose rows it has.
func (l *leaf) keepSample(from *leaf) {
	l.sampled, l.unsampled, l.stale, l.origin = from.sampled, from.unsampled, from.stale, from.origin
	l.renew()
}

// joinable reports whether the leaf's sample can be joined with others.
func (l *leaf) joinable() bool { return l.sampled != nil && !l.stale }

func scanLeaf(scan *plan.Scan) *leaf {
	t, rows := scan.Table, float64(defaultRows)
	if t.Rows != nil {
		rows = clampRows(*t.Rows)
	}
	var key []props.ColID
	for _, name := range t.PrimaryKey {
		key = append(key, scan.Col(name))
	}
	columns := make([]column, len(scan.Cols))
	for i, c := range scan.Cols {
		stored := &t.Columns[c.Index]
		columns[i] = storedColumn(stored, rows, len(key) == 1 && key[0] == c.Col).named(c.Col)
		if stored.Sample != nil && stored.Sample.Sample() == t.Sample {
			columns[i].cells = stored.Sample
		}
	}
	if len(key) == 0 {
		key = countedKey(scan)
	}
	l := newLeaf(rows, columns)
	l.key, l.scan, l.source = key, scan, props.FromCatalog
	if t.Rows == nil {
		l.source = props.FromGuess
	}
	if t.Sample != nil && len(columns) > 0 {
		l.sampled, l.unsampled = selectAll(t.Sample), rows/t.Sample.Population()
		if l.stale = math.Abs(l.unsampled-1) > 0.1; l.cache == nil {
			l.renew()
		}
	}
	if len(scan.Partitions) == 0 {
		return l
	}
	pruned := l.filter(scan.Partitions)
	pruned.unpruned, pruned.filters = l, nil
	return pruned
}

// countedKey returns the first scanned column that has as many values as its table has
// rows, if any. A plan cannot rely on such a key, but an estimate can.
func countedKey(scan *plan.Scan) []props.ColID {
	t := scan.Table
	for _, c := range scan.Cols {
		if distinct := t.Columns[c.Index].Distinct; distinct != nil && t.Rows != nil && *distinct == *t.Rows {
			return []props.ColID{c.Col}
		}
	}
	return nil
}

func sharedLeaf(scan *plan.SharedScan) *leaf {
	columns := make([]column, len(scan.Cols))
	for i, m := range scan.Cols {
		columns[i] = guessColumn(scan.Rows, defaultWidth).named(m.Out)
	}
	return newLeaf(scan.Rows, columns)
}

// find returns the column with that id, or nil.
func (l *leaf) find(id props.ColID) *column {
	if n := len(l.columns); n == 0 || id < l.columns[0].id || id > l.columns[n-1].id {
		return nil
	}
	if c := &l.columns[sort.Search(len(l.columns), func(i int) bool { return l.columns[i].id >= id })]; c.id == id {
		return c
	}
	return nil
}

func (l *leaf) cols() (cols props.ColSet) {
	for i := range l.columns {
		cols = cols.With(l.columns[i].id)
	}
	return cols
}

// has reports whether the leaf has all of cols.
func (l *leaf) has(cols props.ColSet) bool {
	for id := range cols.All() {
		if l.find(id) == nil {
			return false
		}
	}
	return true
}

// values implements scope. A column of an enclosing query has one value.
func (l *leaf) values(id props.ColID) column {
	if c := l.find(id); c != nil {
		return *c
	}
	return plainColumn(1, defaultWidth)
}

// compareLeaves is an order that does not depend on how leaves were joined.
// Each must have a column.
func compareLeaves(a, b *leaf) int { return cmp.Compare(a.columns[0].id, b.columns[0].id) }

// entity reports whether the leaf has a one-column key, so that its other
// columns are attributes of one thing and likely to go together.
func (l *leaf) entity() bool { return len(l.key) == 1 }

// keyedBy reports whether cols, with the constant columns, hold a key, or the sample
// shows that they are one.
func (l *leaf) keyedBy(cols []props.ColID) bool {
	lacks := func(id props.ColID) bool {
		c := l.find(id)
		return c == nil || c.Domain > 1 && !slices.Contains(cols, id)
	}
	holds := func(key []props.ColID) bool { return len(key) > 0 && !slices.ContainsFunc(key, lacks) }
	return holds(l.key) || holds(l.numbered) || l.seenUnique(cols)
}

// seenUnique reports whether the table's sample shows several columns to be unique together.
func (l *leaf) seenUnique(cols []props.ColID) bool {
	if len(cols) < 2 || !l.joinable() {
		return false
	}
	vectors := make([]*stats.Vector, 0, 8)
	for id := range props.Cols(cols...).All() {
		if c := l.find(id); c != nil && c.stored() && c.vector() != nil {
			vectors = append(vectors, c.vector())
		}
	}
	return len(vectors) > 1 && l.sampled.sample.Groups(vectors, nil).Unique
}

// distinct returns how many combinations cols take.
func (l *leaf) distinct(cols []props.ColID) float64 {
	if l.keyedBy(cols) {
		return l.rows
	}
	var scratch [16]float64
	counts, product := scratch[:0], 1.0
	for _, id := range cols {
		c := l.values(id)
		counts = append(counts, c.groups())
		product = min(product*c.groups(), maxRows)
	}
	if len(cols) < 2 {
		return min(product, l.rows)
	}
	slices.Sort(counts)
	largest := counts[len(counts)-1]
	if largest >= l.rows {
		return l.rows
	}
	if count, ok := l.sampledDistinct(cols); ok {
		return min(l.rows, product, max(largest, count))
	}
	if l.combinations != nil {
		return max(largest, min(product, surviving(l.combinations(slices.Clone(cols)), l.combinedRows, l.rows)))
	}
	if l.entity() {
		// Each further attribute tells half as much as the one before.
		product = 1
		for _, n := range counts {
			product = math.Sqrt(product) * n
		}
	}
	return min(l.rows, max(largest, drawn(product, l.rows)))
}

// countedColumns is the number of combinations of some columns.
type countedColumns struct {
	cols  props.ColSet
	count float64
}

// sampledDistinct counts combinations in the sample, if it has the columns.
func (l *leaf) sampledDistinct(cols []props.ColID) (float64, bool) {
	if !l.joinable() {
		return 0, false
	}
	set := props.Cols(cols...)
	if known, ok := l.cache.distinct.find(func(c countedColumns) bool { return c.cols == set }); ok {
		return known.count, true
	}
	vectors, product, kept := make([]*stats.Vector, 0, len(cols)), 1.0, 1.0
	var widest *column
	for id := range set.All() {
		c := l.find(id)
		if c.vector() == nil {
			return 0, false
		}
		vectors, product, kept = append(vectors, c.vector()), min(product*c.groups(), maxRows), kept*c.kept
		if widest == nil || c.Distinct > widest.Distinct {
			widest = c
		}
	}
	s := l.sampled
	whole := s.sample.Groups(vectors, nil)
	g, rows, of := whole, s.rows, s.weight
	// Counts of the whole sample are kept from query to query.
	if s.passes == nil || len(rows) < fewHits && !s.sample.Whole() || len(rows) > s.sample.Len()/4 && !s.sample.Whole() && kept > 0.5 {
		rows, of = nil, s.sample.Population()
	} else {
		g = s.sample.Groups(vectors, rows)
	}
	count := g.Likely
	if g.Once > 0 && g.Repeats < tellingHits {
		count = max(count, drawn(product, of))
	} else if g.Once > 0 && rows == nil && widest.kept == 1 {
		// The sample misses about as much of these as of a column whose count is known.
		if missed := widest.Distinct / s.sample.Groups([]*stats.Vector{widest.vector()}, nil).Likely; missed > 1 {
			count = g.Seen + (count-g.Seen)*missed
		}
	}
	if whole.Most > 0 {
		count = min(count, surviving(whole.Most*kept, s.sample.Population()*kept, of))
	}
	if rows == nil {
		count, of = count*kept, of*kept
	}
	return l.cache.distinct.add(countedColumns{set, surviving(count, of, l.rows)}).count, true
}

// groups returns the number of values, with NULL as one.
func (c *column) groups() float64 {
	switch {
	case c.NullFraction >= 1:
		return 1
	case c.NullFraction > 0:
		return c.Distinct + 1
	}
	return c.Distinct
}

// summary returns the summary of the leaf alone.
func (l *leaf) summary() *summary {
	s := &summary{rows: l.rows, unthinned: l.rows}
	s.product, s.sampled, s.shaped = factorOf(l.rows), l.joinable(), l.shaped || l.from != nil && l.from.shaped
	if l.inside != nil {
		s.nested = l.inside.nested
	}
	if len(l.columns) > 0 {
		s.leaves = []*leaf{l}
	} else {
		s.bare = []*leaf{l}
	}
	return s
}

// resized returns the leaf with so many rows, drawn at random if they are fewer.
func (l *leaf) resized(rows float64) *leaf {
	out := *l
	out.rows, out.columns, out.union = clampRows(rows), slices.Clone(l.columns), nil
	out.population, out.unsampled = max(l.population, out.rows), l.unsampled*out.rows/l.rows
	for i := range out.columns {
		c := &out.columns[i]
		if c.Distinct >= l.rows && len(l.filters) > 0 {
			c.Distinct = min(out.rows, c.Domain)
		}
		c.Distinct = max(1, surviving(c.Distinct, l.rows, out.rows))
	}
	if l.unpruned != nil {
		out.unpruned = l.unpruned.resized(l.unpruned.rows * out.rows / l.rows)
	}
	return out.renew()
}
