// Package catalog describes tables: their columns, statistics and layouts.
//
// A [Catalog] is usually read from JSON. Statistics only steer the plan, and
// may be missing or wrong. Primary keys, NOT NULL and layouts are promises
// that plans rely on.
//
// A [Connector] tells the planners how a table can be read. [Hive] is the
// default one.
package catalog

import (
	"strings"

	"github.com/weir/weir/catalog/stats"
)

// Catalog is a set of tables and views.
type Catalog struct {
	Tables []*Table
	Views  []*View
	// Functions are the user's own. They hide built-in ones of the same name.
	Functions []*Function
}

// Table is a stored table.
type Table struct {
	Name string
	// Schema is where an engine keeps the table, such as "hive.sales". It serves
	// only the SQL that is written for that engine.
	Schema  string
	Columns []Column
	// Rows is the row count, or nil if it is unknown.
	Rows *float64
	// PrimaryKey names columns that are unique together and never NULL.
	PrimaryKey []string
	// Layout is how the rows are stored. The zero value is scattered.
	Layout Layout
	// PartitionedBy names columns whose values divide the table into folders. A
	// scan skips the partitions that a predicate on them rules out.
	PartitionedBy []string
	// TimePartitions divide the table by spans of time.
	TimePartitions []TimePartition
	// FileOrder is how writers sort each file. Readers rely only on the
	// layout's SortedBy, since a bucket may have many files.
	FileOrder []SortKey
	// Sample, if set, is the set of rows whose values the columns hold.
	Sample *stats.Sample
	// Caveats say what the table's SQL definition means that Weir does not model.
	// They are warnings for whoever loads its rows.
	Caveats []string
	// Connector reads the table. Nil means [Hive].
	Connector Connector
}

// Column is a column of a table. Nil statistics are unknown.
type Column struct {
	Name    string
	Type    Type
	NotNull bool
	// HasDefault is set if a row that is written without the column gets another value than NULL.
	HasDefault bool
	// Distinct is the number of values other than NULL.
	Distinct     *float64
	NullFraction *float64
	// Min and Max are spelt as [Type.Ordinal] reads them, or empty.
	Min, Max string
	// Width is the mean size of a value in bytes.
	Width *float64
	// Distribution has the common values and a histogram.
	Distribution *stats.Distribution
	// Sample has the values in the rows of the table's sample.
	Sample *stats.Column
	// Declared, unless nil, is the type in the table's SQL definition. It counts
	// only if Type is Unknown or, for "char", Varchar. For a time or timestamp it
	// may state the most digits of a second that data can have, as "timestamp(3)" does.
	Declared *DeclaredType
}

// DeclaredType is a type whose values are held as text, but compare in a way of
// their own. A query that depends on that way is given it, or is refused.
type DeclaredType struct {
	// Name is such as "money", "citext", "char" or an enum's.
	Name string `json:"declared_type,omitempty"`
	// Labels are the values of an enum, in ascending order.
	Labels []string `json:"labels,omitempty"`
}

// View is a named query.
type View struct {
	Name string `json:"name"`
	// Columns, if given, rename the query's columns.
	Columns []string `json:"columns,omitempty"`
	SQL     string   `json:"sql"`
	// Dialect is the language of SQL, such as "trino" or "hive". If it is empty,
	// the view is read as the query that uses it is.
	Dialect string `json:"dialect,omitempty"`
}

// Table returns the table of that name in any letter case, or nil. An exact
// match wins.
func (c *Catalog) Table(name string) *Table {
	if i := find(c.Tables, name, func(t *Table) string { return t.Name }); i >= 0 {
		return c.Tables[i]
	}
	return nil
}

// View returns the view of that name in any letter case, or nil.
func (c *Catalog) View(name string) *View {
	if i := find(c.Views, name, func(v *View) string { return v.Name }); i >= 0 {
		return c.Views[i]
	}
	return nil
}

// ColumnIndex returns the position of the column of that name in any letter
// case, or -1.
func (t *Table) ColumnIndex(name string) int {
	return find(t.Columns, name, func(c Column) string { return c.Name })
}

func find[T any](items []T, name string, nameOf func(T) string) int {
	found := -1
	for i, item := range items {
		n := nameOf(item)
		if n == name {
			return i
		}
		if found < 0 && len(n) == len(name) && strings.EqualFold(n, name) {
			found = i
		}
	}
	return found
}
