package lake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/internal/words"
)

// definition is what a statement says of a table, before its names are checked.
type definition struct {
	table *catalog.Table
	// bounded marks the strings that have a length.
	bounded map[string]bool
	// provider follows USING or STORED BY.
	provider string
	// properties hold the values that are not lists, by their keys in lower case.
	properties map[string]name
	key        []name
	partitions []partitionField
	bucketedBy []name
	buckets    name
	sortedBy   []sortKey
	err        *syntax.Error
}

type partitionField struct {
	transform    string
	column, size name
}

type sortKey struct {
	column                 name
	descending, nullsFirst bool
}

func define(t *catalog.Table) *definition {
	return &definition{table: t, bounded: map[string]bool{}, properties: map[string]name{}}
}

func (d *definition) failf(at int, format string, args ...any) {
	d.err = cmp.Or(d.err, syntax.Errorf(at, format, args...))
}

func (d *definition) copyColumns(from *catalog.Table) {
	if from != nil {
		d.table.Columns = append(d.table.Columns, from.Columns...)
	}
}

// Property is an item of Trino's WITH clause.
type Property struct {
	Name string
	// Values are the elements of an array, or else the one value.
	Values []string
	// Offset places errors.
	Offset int
}

// Apply gives a new table the layout and partitions that its properties describe.
func Apply(t *catalog.Table, properties []Property) *syntax.Error {
	d := define(t)
	for _, p := range properties {
		values := make([]name, len(p.Values))
		for i, v := range p.Values {
			values[i] = name{v, p.Offset}
		}
		if err := d.set(name{strings.ToLower(p.Name), p.Offset}, values); err != nil {
			return err
		}
	}
	return d.finish(0)
}

func listProperty(key string) bool {
	return slices.Contains([]string{"partitioned_by", "partitioning", "bucketed_by", "sorted_by", "preferred_ordering_columns"}, key)
}

// set takes one of Trino's properties. Most say nothing that planning needs,
// but one that is nearly of those that do is a slip.
func (d *definition) set(key name, values []name) *syntax.Error {
	for _, v := range values {
		switch key.text {
		case "partitioned_by":
			d.partitions = append(d.partitions, partitionField{column: v})
		case "bucketed_by":
			d.bucketedBy = append(d.bucketedBy, v)
		case "bucket_count":
			d.buckets = v
		case "partitioning":
			d.partitions = append(d.partitions, inString(d, v, (*scanner).partitionField).placed(v.at))
		case "sorted_by", "preferred_ordering_columns":
			k := d.sortText(v)
			k.column.at = v.at
			d.sortedBy = append(d.sortedBy, k)
		default:
			if hint := words.Hint(key.text, []string{"partitioned_by", "partitioning", "bucketed_by", "bucket_count", "sorted_by"}); hint != "" {
				d.failf(key.at, "unknown property %q%s", key.text, hint)
			}
			d.properties[key.text] = v
		}
	}
	if key.text == "partitioning" {
		d.provider = "iceberg"
	}
	return d.err
}

func (f partitionField) placed(at int) partitionField {
	f.column.at, f.size.at = at, at
	return f
}

// sortText reads an element of sorted_by. Hive's connector quotes no name there.
func (d *definition) sortText(v name) sortKey {
	for _, suffix := range []string{"", " ASC", " DESC"} {
		if column, ok := strings.CutSuffix(v.text, suffix); ok && d.table.ColumnIndex(column) >= 0 {
			return sortKey{column: name{text: column}, descending: suffix == " DESC", nullsFirst: suffix != " DESC"}
		}
	}
	return inString(d, v, (*scanner).sortKey)
}

// inString reads the whole of a string by a rule of the grammar.
func inString[T any](d *definition, v name, rule func(*scanner) T) T {
	s := scanFrom(v.text, 0, false)
	result := rule(s)
	if s.token.kind != end {
		s.expected("no more")
	}
	if s.err != nil {
		d.failf(v.at, "in '%s': %s", v.text, s.err.Cause)
	}
	return result
}

// hiveNull is the property for the text of NULL.
const hiveNull = "serialization.null.format"

// finish checks the names, and fills in the table. Its statement starts at an offset.
func (d *definition) finish(at int) *syntax.Error {
	t := d.table
	d.sparkProperties()
	for _, n := range d.key {
		t.PrimaryKey = append(t.PrimaryKey, d.column(n))
	}
	for _, f := range d.partitions {
		d.partition(f)
	}
	for _, k := range d.sortedBy {
		if d.isField(k.column) {
			break
		}
		t.FileOrder = append(t.FileOrder, catalog.SortKey{Column: d.column(k.column), Descending: k.descending, NullsFirst: k.nullsFirst})
	}
	d.bucket()
	for _, key := range []string{hiveNull, "null_format", "nullvalue"} {
		if null := d.properties[key].text; strings.TrimLeft(null, `\`) != "N" && null != "" {
			t.Caveats = append(t.Caveats, fmt.Sprintf("its definition has %q for NULL, but in a text file that is read as any other value", null))
		}
	}
	for _, key := range []string{"recordcount", "spark.sql.statistics.numrows", "numrows"} {
		if rows, err := strconv.ParseUint(d.properties[key].text, 10, 63); err == nil && rows > 0 {
			t.Rows = new(float64(rows))
		}
	}
	if d.err == nil {
		if err := t.Validate(); err != nil {
			d.failf(at, "%v", err)
		}
	}
	return d.err
}

// column returns the name as the table spells it.
func (d *definition) column(n name) string {
	if i := d.table.ColumnIndex(n.text); i >= 0 {
		return d.table.Columns[i].Name
	}
	var known []string
	for _, c := range d.table.Columns {
		known = append(known, c.Name)
	}
	d.failf(n.at, "table %q has no column %q%s", d.table.Name, n.text, words.Hint(n.text, known))
	return ""
}

// isField reports whether n is a part of a column, which no layout can name.
func (d *definition) isField(n name) bool {
	column, _, dotted := strings.Cut(n.text, ".")
	return dotted && d.table.ColumnIndex(n.text) < 0 && d.table.ColumnIndex(column) >= 0
}

// sparkProperties reads the buckets that Spark hides from Hive among the properties.
func (d *definition) sparkProperties() {
	const prefix = "spark.sql.sources.schema."
	count, ok := d.properties[prefix+"numbuckets"]
	if !ok || len(d.bucketedBy) > 0 {
		return
	}
	d.buckets, d.provider = count, "spark"
	for i := 0; d.properties[fmt.Sprint(prefix, "bucketcol.", i)].text != ""; i++ {
		d.bucketedBy = append(d.bucketedBy, d.properties[fmt.Sprint(prefix, "bucketcol.", i)])
	}
}

func (d *definition) partition(f partitionField) {
	if d.isField(f.column) {
		return
	}
	t, column := d.table, d.column(f.column)
	switch unit := catalog.TimeUnit(f.transform); f.transform {
	case "", "identity":
		t.PartitionedBy = append(t.PartitionedBy, column)
	case "year", "month", "day", "hour":
		t.TimePartitions = append(t.TimePartitions, catalog.TimePartition{Column: column, Unit: unit})
	case "bucket":
		// Each bucket transform keeps its column's values together. A layout holds one.
		if d.provider = "iceberg"; len(d.bucketedBy) == 0 {
			d.bucketedBy, d.buckets = []name{f.column}, f.size
		}
	case "truncate", "void":
	default:
		d.failf(f.column.at, "unknown partition transform %q", f.transform)
	}
}

func (d *definition) bucket() {
	t := d.table
	count, err := strconv.Atoi(cmp.Or(d.buckets.text, "0"))
	switch {
	case err != nil:
		d.failf(d.buckets.at, "the bucket count must be a whole number, not %q", d.buckets.text)
	case count > 0 && len(d.bucketedBy) == 0:
		d.failf(d.buckets.at, "table %q has a bucket count, but no columns to bucket by", t.Name)
	case count == 0 && len(d.bucketedBy) > 0:
		d.failf(d.bucketedBy[0].at, "table %q is bucketed, but has no bucket count", t.Name)
	}
	if count == 0 {
		return
	}
	t.Layout = catalog.Layout{Kind: catalog.Bucketed, Buckets: count}
	for _, n := range d.bucketedBy {
		t.Layout.Columns = append(t.Layout.Columns, d.column(n))
	}
	t.Layout.Function = d.bucketFunction()
	// Hive keeps one file for a bucket. Spark and Iceberg keep many, each sorted by itself.
	if !strings.HasPrefix(t.Layout.Function, catalog.HiveHash) {
		return
	}
	for _, k := range t.FileOrder {
		if k.Descending || !k.NullsFirst {
			break
		}
		t.Layout.SortedBy, t.Layout.NullsFirst = append(t.Layout.SortedBy, k.Column), true
	}
}

func (d *definition) bucketFunction() string {
	is := func(key, value string) bool { return strings.EqualFold(d.properties[key].text, value) }
	provider := cmp.Or(d.provider, strings.ToLower(d.properties["spark.sql.sources.provider"].text), "hive")
	switch {
	case strings.Contains(provider, "iceberg") || is("table_type", "iceberg"):
		return catalog.IcebergHash
	case provider != "hive" || is("bucketing_format", "spark"):
		return catalog.SparkHash
	case is("bucketing_version", "2"):
		return catalog.HiveHashV2
	}
	// Hive's first function hashes varchar(n) apart from string, and the catalog has one type for both.
	function := catalog.HiveHash
	for i, column := range d.table.Layout.Columns {
		if d.bounded[column] {
			function += fmt.Sprint("-varchar", i+1)
		}
	}
	return function
}
