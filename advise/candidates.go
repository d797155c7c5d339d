package advise

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// What makes a bucket count suit a table. A worker gains from running several
// buckets one at a time, as long as they do not become small files.
const (
	bucketsPerWorker = 8
	smallestBucket   = float64(4 * settings.Megabyte)
	largestBucket    = float64(settings.Gigabyte)
	mostBuckets      = 1 << 14
)

// What makes a key spread a table well.
const (
	valuesPerBucket = 16
	valuesPerWorker = 64
	// One value may add two shares to a bucket, and a quarter of one to a worker.
	heaviestInBuckets = 2
	heaviestInWorkers = 0.25
	// A value is heavy if it has heavyTimesMean the rows of the mean one. All such
	// may hold heavyRows of the table.
	heavyTimesMean = 2
	heavyRows      = 0.1
)

// spread describes the values of a key.
type spread struct {
	// distinct is infinite if the catalog does not say.
	distinct float64
	// heavy is the share of the rows with NULL or a heavy value, and heaviest that
	// of the most common such.
	heaviest, heavy float64
}

func (s spread) fills(buckets, workers int) bool {
	n, w := float64(buckets), float64(workers)
	return s.distinct >= max(valuesPerBucket*n, valuesPerWorker*w) && s.heaviest <= min(heaviestInBuckets/n, heaviestInWorkers/w) && s.heavy <= heavyRows
}

// chooser finds the layouts that are worth trying.
type chooser struct {
	*workload
	engine  Engine
	workers int
	// whole has the estimate for all of each table, whose column i has id i+1.
	whole map[tableID]*props.Logical
}

// findCandidates gives each table that may change its candidates.
func (w *workload) findCandidates(opts Options) {
	c := &chooser{w, opts.Engine, w.optimizer.Settings.Workers, map[tableID]*props.Logical{}}
	free := map[tableID]bool{}
	for _, q := range w.queries {
		for _, u := range q.uses {
			t := w.tables[u.table]
			free[u.table] = t.Connector == nil && !slices.ContainsFunc(opts.Keep, func(name string) bool { return w.catalog.Table(name) == t.Table })
		}
	}
	mayReplicate := opts.Engine == AnyEngine && w.replicatedBytes(w.start()) <= float64(opts.ReplicateUpTo)
	for id, t := range w.tables {
		if !free[tableID(id)] {
			continue
		}
		if t.add(catalog.Layout{}); mayReplicate && t.Rows != nil && opts.ReplicateUpTo > 0 && t.bytes() <= float64(opts.ReplicateUpTo) {
			t.add(catalog.Layout{Kind: catalog.Replicated})
		}
	}
	for _, class := range w.keyClasses(func(k key) bool { return c.usable(k, c.bucketCount([]key{k})) }) {
		for _, l := range c.bucketings(class) {
			for _, k := range class {
				if t := w.tables[k.table]; free[k.table] && c.usable(k, l.Buckets) {
					c.addBucketed(t, k, l)
				}
			}
		}
	}
	c.markRelevant()
}

func (c *chooser) addBucketed(t *table, k key, l catalog.Layout) {
	if inIceberg(c.catalog, t.Table) {
		l.Function = catalog.IcebergHash
	} else if l.Function == catalog.IcebergHash && (t.Layout.Kind == catalog.Bucketed || engineCatalog(t.Table) != "") {
		l.Function = "" // The table is known to be of another format.
	}
	if l.Columns = t.names(k.columns); l.Function != catalog.IcebergHash || len(l.Columns) == 1 {
		t.add(l)
	}
}

// inIceberg reports whether a table has what only Iceberg has, or is in an engine's
// catalog that holds such a table or is named for Iceberg.
func inIceberg(cat *catalog.Catalog, t *catalog.Table) bool {
	shows := func(t *catalog.Table) bool {
		return t.Layout.Function == catalog.IcebergHash || len(t.TimePartitions) > 0
	}
	name := engineCatalog(t)
	if shows(t) || name == "" || t.Layout.Kind == catalog.Bucketed {
		return shows(t)
	}
	return strings.Contains(name, "iceberg") || slices.ContainsFunc(cat.Tables, func(other *catalog.Table) bool { return engineCatalog(other) == name && shows(other) })
}

// engineCatalog returns the catalog in a table's schema, if it has one whose tables are all of one format.
func engineCatalog(t *catalog.Table) string {
	if name, _, found := strings.Cut(t.Schema, "."); found && name != "spark_catalog" && name != "awsdatacatalog" {
		return name
	}
	return ""
}

// hiveHashes reports whether Trino can bucket a Hive table on a type.
func hiveHashes(t catalog.Type) bool {
	return t.Integral() || t.Kind == catalog.Varchar || t.Kind == catalog.Date || t.Kind == catalog.Boolean
}

func (t *table) names(columns []int) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = t.Columns[c].Name
	}
	return names
}

// add makes a layout a candidate, unless it is one.
func (t *table) add(l catalog.Layout) {
	if len(t.variants) < maxCandidates && !slices.ContainsFunc(t.variants, func(v *catalog.Table) bool { return sameLayout(v.Layout, l) }) {
		variant := *t.Table
		variant.Layout = l
		t.variants = append(t.variants, &variant)
	}
}

// sameLayout reports whether two layouts put each row in the same place.
func sameLayout(a, b catalog.Layout) bool {
	return a.Kind == b.Kind && a.Buckets == b.Buckets && slices.EqualFunc(a.Columns, b.Columns, strings.EqualFold) &&
		cmp.Or(a.Function, catalog.HiveHash) == cmp.Or(b.Function, catalog.HiveHash)
}

func (c *chooser) markRelevant() {
	for _, t := range c.tables {
		for one := range t.candidates().all() {
			switch l := t.variants[one.index()].Layout; {
			case l.Kind == catalog.Replicated:
				t.replicated |= one
			case l.Buckets%c.workers != 0:
				t.uneven |= one
			}
		}
	}
	for _, q := range c.queries {
		for i, u := range q.uses {
			t := c.tables[u.table]
			unread := func(name string) bool { return !slices.Contains(u.columns, t.ColumnIndex(name)) }
			for one := range t.candidates().all() {
				if l := t.variants[one.index()].Layout; c.hinders(u, one) || l.Kind != catalog.Scattered && !slices.ContainsFunc(l.Columns, unread) {
					q.uses[i].relevant |= one
				}
			}
		}
	}
}

// bucketings returns the functions and counts to try on a class of keys: the one
// that suits it, and any that a table of the class has, to line up with that.
func (c *chooser) bucketings(class []key) []catalog.Layout {
	layouts := []catalog.Layout{{Kind: catalog.Bucketed, Buckets: c.bucketCount(class), Function: c.usualFunction()}}
	for _, k := range class {
		t := c.tables[k.table]
		if l := t.Layout; slices.EqualFunc(l.Columns, t.names(k.columns), strings.EqualFold) && c.engine.writes(l.Function) {
			layouts = append(layouts, catalog.Layout{Kind: catalog.Bucketed, Buckets: l.Buckets, Function: l.Function})
		}
	}
	return layouts
}

// writes reports whether the engine makes buckets by a function, and plans with them.
func (e Engine) writes(function string) bool {
	switch e {
	case Trino:
		return function == "" || strings.HasPrefix(function, catalog.HiveHash)
	case Spark:
		return function == catalog.SparkHash
	default:
		return true
	}
}

// usualFunction returns the function of the largest bucketed table, or else the engine's own.
func (c *chooser) usualFunction() string {
	function, largest := "", -1.0
	if c.engine == Spark {
		function = catalog.SparkHash
	}
	for _, t := range c.tables {
		common := slices.Contains([]string{"", catalog.HiveHash, catalog.HiveHashV2, catalog.SparkHash, catalog.IcebergHash}, t.Layout.Function)
		if t.Layout.Kind == catalog.Bucketed && common && c.engine.writes(t.Layout.Function) && t.bytes() > largest {
			function, largest = t.Layout.Function, t.bytes()
		}
	}
	return function
}

// bucketCount returns the workers times a power of two, to suit the largest table
// of a class. All its tables get that count, so they line up in any engine.
func (c *chooser) bucketCount(class []key) int {
	best := c.workers
	for _, k := range class {
		t, values, n := c.tables[k.table], c.spread(k), c.workers
		// A bucket is a file in each partition.
		bytes := t.bytes() / c.partitions(k.table)
		for 2*n <= mostBuckets && values.fills(2*n, c.workers) &&
			(bytes/float64(n) > largestBucket || n < bucketsPerWorker*c.workers && bytes/float64(2*n) >= smallestBucket) {
			n *= 2
		}
		best = max(best, n)
	}
	return best
}

func (c *chooser) partitions(id tableID) float64 {
	var cols []props.ColID
	for _, name := range c.tables[id].PartitionedBy {
		cols = append(cols, props.ColID(c.tables[id].ColumnIndex(name)+1))
	}
	if len(cols) == 0 {
		return 1
	}
	return c.estimate(id).Distinct(cols)
}

// usable reports whether a table can be bucketed on a key, and is then spread evenly.
func (c *chooser) usable(k key, buckets int) bool {
	t := c.tables[k.table]
	for _, i := range k.columns {
		typ := t.Columns[i].Type
		if !plan.Interchangeable(typ) || c.engine == Trino && !hiveHashes(typ) && !inIceberg(c.catalog, t.Table) ||
			slices.ContainsFunc(t.PartitionedBy, func(name string) bool { return t.ColumnIndex(name) == i }) {
			return false
		}
	}
	return len(k.columns) > 0 && c.spread(k).fills(buckets, c.workers)
}

// estimate asks the optimizer's estimator about a whole table.
func (c *chooser) estimate(id tableID) *props.Logical {
	if c.whole[id] == nil {
		scan := &plan.Scan{Table: c.tables[id].Table}
		for i := range scan.Table.Columns {
			scan.Cols = append(scan.Cols, plan.ScanCol{Col: props.ColID(i + 1), Index: i})
		}
		c.whole[id] = search.NewNode(c.optimizer.Estimator, scan).Logical
	}
	return c.whole[id]
}

// spread describes a key. Several columns are at least as even as the best of them.
func (c *chooser) spread(k key) spread {
	t, whole := c.tables[k.table], c.estimate(k.table)
	s, counted := spread{heaviest: 1, heavy: 1}, true
	var cols []props.ColID
	for _, i := range k.columns {
		column, col := t.Columns[i], props.ColID(i+1)
		cols = append(cols, col)
		counted = counted && (column.Distinct != nil || column.Type.Kind == catalog.Boolean || column.Type.Kind == catalog.TinyInt)
		heaviest := *cmp.Or(column.NullFraction, new(0.0))
		heavy, mean := heaviest, 1/whole.Distinct([]props.ColID{col})
		for _, v := range whole.Heavy(col) {
			if v.Share > heavyTimesMean*mean {
				heaviest, heavy = max(heaviest, v.Share), heavy+v.Share
			}
		}
		s.heaviest, s.heavy = min(s.heaviest, heaviest), min(s.heavy, heavy)
	}
	if s.distinct = *cmp.Or(t.Rows, new(math.Inf(1))); counted {
		s.distinct = whole.Distinct(cols)
	}
	return s
}

// start returns the design that changes nothing.
func (w *workload) start() design { return slices.Repeat(design{unchanged}, len(w.tables)) }

// replicatedBytes sums the tables that d leaves no choice but to replicate.
func (w *workload) replicatedBytes(d design) float64 {
	sum := 0.0
	for id, t := range w.tables {
		if d[id].single() && t.variants[d[id].index()].Layout.Kind == catalog.Replicated {
			sum += t.bytes()
		}
	}
	return sum
}
