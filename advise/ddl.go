package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
)

// copySuffix is added to a table's name for its copy in the advised layout.
const copySuffix = "_advised"

// DDL returns a script for Trino or Spark that copies each changed table to one
// in the advised layout, whose name ends in _advised, and in a number if that is taken. It changes no table.
func (a *Advice) DDL(engine Engine) (string, error) {
	if engine != Trino && engine != Spark {
		return "", fmt.Errorf("there is DDL for %q and %q, not for %q", Trino, Spark, engine)
	}
	var script strings.Builder
	for _, c := range a.Changes {
		t := a.Catalog.Table(c.Table)
		iceberg := c.From.Function == catalog.IcebergHash || inIceberg(a.Catalog, t)
		if reason := engine.lacks(t, iceberg); reason != "" {
			fmt.Fprintf(&script, "-- %q stays as it is: this engine %s.\n", t.Name, reason)
			continue
		}
		if function := t.Layout.Function; function != "" && function != catalog.IcebergHash && !engine.writes(function) {
			fmt.Fprintf(&script, "-- This engine cannot bucket by the function %q, so the copy lines up only with the other copies.\n", function)
		}
		options := engine.sparkOptions(t, iceberg)
		if engine == Trino {
			options = engine.trinoOptions(t, iceberg)
		}
		suffix := copySuffix
		for n := 2; a.Catalog.Table(t.Name+suffix) != nil; n++ {
			suffix = fmt.Sprint(copySuffix, n)
		}
		fmt.Fprintf(&script, "CREATE TABLE %s%s\nAS SELECT %s FROM %s;\n", engine.tableName(t, suffix), options, engine.selectList(t, iceberg), engine.tableName(t, ""))
	}
	return script.String(), nil
}

// lacks says why the engine cannot give a table its layout, or returns nothing.
func (e Engine) lacks(t *catalog.Table, iceberg bool) string {
	if t.Layout.Kind == catalog.Replicated {
		return "has no replicated tables"
	}
	for _, name := range t.Layout.Columns {
		if typ := t.Columns[t.ColumnIndex(name)].Type; e == Trino && !iceberg && !hiveHashes(typ) {
			return "cannot bucket a Hive table on the type " + typ.String()
		}
	}
	return ""
}

func (e Engine) quote(name string) string {
	mark := `"`
	if e == Spark {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

func (e Engine) quoteAll(names []string) string { return joined(names, ", ", e.quote) }

func joined[T any](items []T, separator string, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return strings.Join(parts, separator)
}

// tableName spells a table with its schema. A catalog's name means nothing to the other engine.
func (e Engine) tableName(t *catalog.Table, suffix string) string {
	if t.Schema == "" {
		return e.quote(t.Name + suffix)
	}
	path, name := strings.Split(t.Schema, "."), t.Name
	for _, part := range path {
		name = strings.TrimPrefix(name, part+".")
	}
	if len(path) > 1 && (path[0] == "spark_catalog") != (e == Spark) {
		path = path[1:]
	}
	return joined(append(path, name+suffix), ".", e.quote)
}

// selectList puts the partition columns last, where Hive keeps them.
func (e Engine) selectList(t *catalog.Table, iceberg bool) string {
	var all, names []string
	for i, c := range t.Columns {
		if all = append(all, c.Name); !slices.ContainsFunc(t.PartitionedBy, func(name string) bool { return t.ColumnIndex(name) == i }) {
			names = append(names, c.Name)
		}
	}
	if names = append(names, t.PartitionedBy...); iceberg || slices.Equal(all, names) {
		return "*"
	}
	return e.quoteAll(names)
}

// transforms spells Iceberg's partitioning.
func (e Engine) transforms(t *catalog.Table) (list []string) {
	for _, name := range t.PartitionedBy {
		list = append(list, e.quote(name))
	}
	for _, p := range t.TimePartitions {
		list = append(list, fmt.Sprintf("%s(%s)", p.Unit, e.quote(p.Column)))
	}
	switch l := t.Layout; {
	case l.Kind != catalog.Bucketed:
	case e == Trino:
		list = append(list, fmt.Sprintf("bucket(%s, %d)", e.quoteAll(l.Columns), l.Buckets))
	default:
		list = append(list, fmt.Sprintf("bucket(%d, %s)", l.Buckets, e.quoteAll(l.Columns)))
	}
	return list
}

func (e Engine) trinoOptions(t *catalog.Table, iceberg bool) string {
	var properties, order []string
	array := func(property string, items []string) {
		if len(items) > 0 {
			quoted := joined(items, ", ", func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" })
			properties = append(properties, property+" = ARRAY["+quoted+"]")
		}
	}
	for _, k := range t.FileOrder {
		if iceberg {
			k.Column = e.quote(k.Column)
		}
		if k.Descending {
			k.Column += " DESC"
		}
		order = append(order, k.Column)
	}
	switch l := t.Layout; {
	case iceberg:
		array("partitioning", e.transforms(t))
		array("sorted_by", order)
	case l.Kind == catalog.Bucketed:
		array("bucketed_by", l.Columns)
		version := map[string]int{catalog.HiveHashV2: 2}[l.Function]
		properties = append(properties, fmt.Sprint("bucket_count = ", l.Buckets), fmt.Sprint("bucketing_version = ", cmp.Or(version, 1)))
		array("sorted_by", order)
		fallthrough
	default:
		array("partitioned_by", t.PartitionedBy)
	}
	if len(properties) == 0 {
		return ""
	}
	return "\nWITH (" + strings.Join(properties, ", ") + ")"
}

func (e Engine) sparkOptions(t *catalog.Table, iceberg bool) string {
	if transforms := e.transforms(t); iceberg && len(transforms) > 0 {
		return "\nUSING iceberg PARTITIONED BY (" + strings.Join(transforms, ", ") + ")"
	} else if iceberg {
		return "\nUSING iceberg"
	}
	options := "\nUSING parquet"
	if len(t.PartitionedBy) > 0 {
		options += " PARTITIONED BY (" + e.quoteAll(t.PartitionedBy) + ")"
	}
	if t.Layout.Kind != catalog.Bucketed {
		return options
	}
	options += " CLUSTERED BY (" + e.quoteAll(t.Layout.Columns) + ")"
	// Spark sorts buckets in ascending order only.
	var order []string
	for _, k := range t.FileOrder {
		if k.Descending {
			break
		}
		order = append(order, k.Column)
	}
	if len(order) > 0 {
		options += " SORTED BY (" + e.quoteAll(order) + ")"
	}
	return fmt.Sprintf("%s INTO %d BUCKETS", options, t.Layout.Buckets)
}
