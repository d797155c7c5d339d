package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/textfile"
)

// format is the version of the JSON form that this package reads and writes.
const format = 1

// Parse reads a catalog from JSON, in UTF-8 or UTF-16, and validates it. An
// error starts with "line:column: " and names the table and column at fault.
func Parse(data []byte) (*Catalog, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	root, err := parseValue(text)
	if err != nil {
		return nil, err
	}
	return readCatalog(root)
}

// UnmarshalJSON reads the catalog with [Parse].
func (c *Catalog) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(data)
	if err == nil {
		*c = *parsed
	}
	return err
}

// UnmarshalJSON reads one entry of a catalog's "tables". It checks names, key
// and layout, but takes the statistics as they are, so that any table that was
// planned with can be read back.
func (t *Table) UnmarshalJSON(data []byte) error {
	root, err := parseValue(string(data))
	if err != nil {
		return err
	}
	parsed, err := readTable(root, (*Table).checkShape)
	if err == nil {
		*t = *parsed
	}
	return err
}

func readCatalog(v value) (*Catalog, error) {
	o := v.object("catalog")
	var version int
	o.require("format", (*whole)(&version))
	if o.err == nil && o.missing == "" && version != format {
		return nil, o.errorAt("format", formatError(version))
	}
	tables, views, functions := o.list("tables", true), o.list("views", false), o.list("functions", false)
	if err := o.finish(); err != nil {
		return nil, err
	}
	c, seen := &Catalog{}, names{}
	for _, entry := range tables {
		t, err := readTable(entry, (*Table).Validate)
		if err != nil {
			return nil, err
		}
		if err := seen.add("table", t.Name); err != nil {
			return nil, entry.error(err)
		}
		c.Tables = append(c.Tables, t)
	}
	for _, entry := range views {
		view, err := readView(entry)
		if err != nil {
			return nil, err
		}
		if err := seen.add("view", view.Name); err != nil {
			return nil, entry.error(err)
		}
		c.Views = append(c.Views, view)
	}
	var err error
	if c.Functions, err = readFunctions(functions); err != nil {
		return nil, err
	}
	return c, nil
}

func formatError(version int) error {
	if version > format {
		return fmt.Errorf("format %d is newer than this version of Weir, which reads format %d", version, format)
	}
	return fmt.Errorf("format must be %d, not %d", format, version)
}

func readTable(v value, check func(*Table) error) (*Table, error) {
	t := &Table{}
	o := v.object("table")
	t.Name = o.name()
	o.optional("rows", &t.Rows)
	o.optional("primary_key", &t.PrimaryKey)
	o.optional("schema", &t.Schema)
	o.optional("caveats", &t.Caveats)
	t.readFiles(o)
	t.Sample = readSample(o)
	layout, hasLayout := o.member("layout")
	columns := o.list("columns", true)
	err := o.finish()
	if err == nil && hasLayout {
		t.Layout, err = readLayout(layout, o.place)
	}
	if err != nil {
		return nil, err
	}
	t.Columns = make([]Column, len(columns))
	for i, entry := range columns {
		if t.Columns[i], err = readColumn(entry, o.place, t.Sample); err != nil {
			return nil, err
		}
	}
	if err := check(t); err != nil {
		if c, ok := errors.AsType[*columnError](err); ok {
			v = columns[c.index]
		}
		return nil, v.error(err)
	}
	return t, nil
}

func readLayout(v value, table string) (Layout, error) {
	var l Layout
	o := v.object(table + ", layout")
	o.require("kind", &l.Kind)
	o.optional("columns", &l.Columns)
	o.optional("buckets", (*whole)(&l.Buckets))
	o.optional("sorted_by", &l.SortedBy)
	o.optional("function", &l.Function)
	o.optional("nulls_first", &l.NullsFirst)
	return l, o.finish()
}

func readColumn(v value, table string, sample *stats.Sample) (Column, error) {
	var c Column
	nullable := true
	o := v.object(table + ", column")
	c.Name = o.name()
	o.require("type", &c.Type)
	var declared DeclaredType
	if named := o.optional("declared_type", &declared.Name); o.optional("labels", &declared.Labels) || named {
		c.Declared = &declared
	}
	o.optional("nullable", &nullable)
	o.optional("has_default", &c.HasDefault)
	o.optional("distinct", &c.Distinct)
	o.optional("null_fraction", &c.NullFraction)
	o.optional("min", (*bound)(&c.Min))
	o.optional("max", (*bound)(&c.Max))
	o.optional("width", &c.Width)
	readValues(o, &c, sample)
	c.NotNull = !nullable
	return c, o.finish()
}

func readView(v value) (*View, error) {
	view := &View{}
	o := v.object("view")
	view.Name = o.name()
	o.optional("columns", &view.Columns)
	o.require("sql", &view.SQL)
	o.optional("dialect", &view.Dialect)
	return view, o.finish()
}

// bound is a minimum or maximum: a string, or a number or boolean as spelt.
type bound string

func (b *bound) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(b))
	case '[', '{':
		return errors.New("must be a number or a string")
	}
	*b = bound(data)
	return nil
}

// whole is an int that may also be spelt 16.0, as a data frame saves it.
type whole int

func (w *whole) UnmarshalJSON(data []byte) error {
	var x float64
	if err := json.Unmarshal(data, &x); err != nil {
		return err
	}
	if x != math.Trunc(x) || math.Abs(x) > 1<<53 {
		return &json.UnmarshalTypeError{}
	}
	*w = whole(x)
	return nil
}
