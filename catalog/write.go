package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// tableHead is a table in JSON, less its columns.
type tableHead struct {
	Name       string   `json:"name"`
	Schema     string   `json:"schema,omitempty"`
	Rows       *float64 `json:"rows,omitempty"`
	PrimaryKey []string `json:"primary_key,omitempty"`
	Layout     Layout   `json:"layout,omitzero"`
	Caveats    []string `json:"caveats,omitempty"`
	filesJSON
}

type columnJSON struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	*DeclaredType
	Nullable     *bool           `json:"nullable,omitempty"`
	HasDefault   bool            `json:"has_default,omitempty"`
	Distinct     *float64        `json:"distinct,omitempty"`
	NullFraction *float64        `json:"null_fraction,omitempty"`
	Min          json.RawMessage `json:"min,omitempty"`
	Max          json.RawMessage `json:"max,omitempty"`
	Width        *float64        `json:"width,omitempty"`
	valuesJSON
}

// WriteTo writes the catalog as the JSON that [Parse] reads, a column a line.
// Connectors are code, and are not written.
func (c *Catalog) WriteTo(w io.Writer) (int64, error) {
	data, err := c.MarshalJSON()
	if err != nil {
		return 0, err
	}
	n, err := w.Write(append(data, '\n'))
	return int64(n), err
}

// MarshalJSON returns what [Catalog.WriteTo] writes.
func (c *Catalog) MarshalJSON() ([]byte, error) {
	out, err := appendList(fmt.Appendf(nil, `{"format":%d,"tables":`, format), c.Tables, "", marshalTable)
	if err == nil && len(c.Views) > 0 {
		out, err = appendList(append(out, `,"views":`...), c.Views, "", func(v *View) ([]byte, error) { return json.Marshal(v) })
	}
	if err == nil && len(c.Functions) > 0 {
		out, err = appendList(append(out, `,"functions":`...), c.Functions, "", func(f *Function) ([]byte, error) { return json.Marshal(f) })
	}
	return append(out, '}'), err
}

// MarshalJSON writes [Table.Basic] as an entry of a catalog's "tables". So a plan
// or a page that holds a table never carries its sample: only a catalog does.
func (t *Table) MarshalJSON() ([]byte, error) { return marshalTable(t.Basic()) }

func marshalTable(t *Table) ([]byte, error) {
	head, err := json.Marshal(tableHead{t.Name, t.Schema, t.Rows, t.PrimaryKey, t.Layout, t.Caveats, filesJSON{t.PartitionedBy, t.TimePartitions, t.FileOrder}})
	if err != nil {
		return nil, fmt.Errorf("table %q: %w", t.Name, err)
	}
	head = append(bytes.TrimSuffix(head, []byte("}")), `,"columns":`...)
	out, err := appendList(head, t.Columns, "  ", marshalColumn)
	if err != nil {
		return nil, fmt.Errorf("table %q: %w", t.Name, err)
	}
	if t.Sample != nil {
		out = fmt.Appendf(out, `,"sample":"%s"`, t.Sample)
	}
	return append(out, '}'), nil
}

func marshalColumn(c Column) ([]byte, error) {
	out := columnJSON{
		Name: c.Name, Type: c.Type, DeclaredType: c.Declared, HasDefault: c.HasDefault, Distinct: c.Distinct, NullFraction: c.NullFraction,
		Min: marshalBound(c.Type, c.Min), Max: marshalBound(c.Type, c.Max), Width: c.Width,
		valuesJSON: marshalValues(c),
	}
	if c.NotNull {
		out.Nullable = new(false)
	}
	return json.Marshal(out)
}

// marshalBound writes a number with the digits it has, and all else as a string.
func marshalBound(t Type, text string) json.RawMessage {
	if text == "" {
		return nil
	}
	if _, ok := t.Ordinal(text); ok && t.Numeric() && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always marshals
	return quoted
}

// appendList appends a JSON array with each item on a line of its own.
func appendList[T any](out []byte, items []T, indent string, marshal func(T) ([]byte, error)) ([]byte, error) {
	out = append(out, '[')
	for i, item := range items {
		data, err := marshal(item)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = fmt.Appendf(out, "\n  %s%s", indent, data)
	}
	return fmt.Appendf(out, "\n%s]", indent), nil
}
