package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/weir/weir/catalog/stats"
)

// Order returns the scale on which statistics order the values of the type.
func (t Type) Order() stats.Scale {
	switch {
	case t.Numeric():
		return stats.Number
	case t.Kind == Date || t.Kind == Timestamp || t.Kind == TimestampTZ:
		return stats.Time
	case t.Kind == Boolean:
		return stats.Truth
	case t.Kind == Varchar || t.Kind == Time || t.Kind == UUID:
		return stats.Text
	}
	return stats.None
}

// Basic returns a copy of the table without its sample, common values and
// histograms, which hold users' data.
func (t *Table) Basic() *Table {
	out := *t
	out.Sample, out.Columns = nil, slices.Clone(t.Columns)
	for i := range out.Columns {
		out.Columns[i].Distribution, out.Columns[i].Sample = nil, nil
	}
	return &out
}

// valuesJSON is the part of a column's JSON that holds its values.
type valuesJSON struct {
	Common    []json.RawMessage `json:"common_values,omitempty"`
	Shares    []float64         `json:"common_shares,omitempty"`
	Histogram []json.RawMessage `json:"histogram,omitempty"`
	Sample    string            `json:"sample,omitempty"`
}

func marshalValues(c Column) (out valuesJSON) {
	spell := func(v stats.Value) json.RawMessage {
		if v.Text == "" {
			return json.RawMessage(`""`)
		}
		return marshalBound(c.Type, v.Text)
	}
	if c.Distribution != nil {
		for _, common := range c.Distribution.Common() {
			out.Common, out.Shares = append(out.Common, spell(common.Value)), append(out.Shares, common.Share)
		}
		for _, v := range c.Distribution.Histogram() {
			out.Histogram = append(out.Histogram, spell(v))
		}
	}
	if c.Sample != nil {
		out.Sample = c.Sample.String()
	}
	return out
}

// readSample reads the sample of a table, if it has one.
func readSample(o *object) *stats.Sample {
	var text string
	if !o.optional("sample", &text) || o.err != nil {
		return nil
	}
	s, err := stats.ParseSample(text)
	if err != nil {
		o.err = o.errorAt("sample", fmt.Errorf("the sample %w", err))
	}
	return s
}

// readValues reads a column's distribution and its part of the table's sample.
// Deleting the table's sample is enough to do without it.
func readValues(o *object, c *Column, sample *stats.Sample) {
	var shares []float64
	var packed string
	common, histogram := readBounds(o, "common_values"), readBounds(o, "histogram")
	o.optional("common_shares", &shares)
	sampled := o.optional("sample", &packed)
	if o.err != nil || o.missing != "" {
		return
	}
	var err error
	if len(common)+len(shares)+len(histogram) > 0 {
		if c.Distribution, err = stats.NewDistribution(c.Type.Order(), common, shares, histogram); err != nil {
			o.err = o.errorAt("", err)
			return
		}
	}
	if sampled && sample != nil {
		if c.Sample, err = sample.ParseColumn(c.Type.Order(), packed); err != nil {
			o.err = o.errorAt("sample", fmt.Errorf("the sample %w", err))
		}
	}
}

func readBounds(o *object, field string) []string {
	items := o.list(field, false)
	list := make([]string, len(items))
	for i, item := range items {
		if text, ok := item.plainString(); ok {
			list[i] = text
		} else if item.text() == "null" || (*bound)(&list[i]).UnmarshalJSON([]byte(item.text())) != nil {
			o.err = o.errorAt(field, fmt.Errorf("%q must be a list of numbers or strings", field))
		}
	}
	return list
}

// checkValues checks that a column's distribution and sample are its own.
func (t *Table) checkValues(c Column) error {
	switch {
	case c.Distribution != nil && c.Distribution.Scale() != c.Type.Order():
		return fmt.Errorf("its distribution is not of type %s", c.Type)
	case c.Sample != nil && t.Sample != nil && c.Sample.Sample() != t.Sample:
		return errors.New("its sample is not part of the table's")
	case c.Distribution == nil || c.Type.Kind != UUID && c.Type.Kind != Time:
		return nil
	}
	values := slices.Clone(c.Distribution.Histogram())
	for _, common := range c.Distribution.Common() {
		values = append(values, common.Value)
	}
	for _, v := range values {
		if !c.Type.spells(v.Text) {
			return fmt.Errorf("%q in its distribution is not a value of type %s", v.Text, c.Type)
		}
	}
	return nil
}

var uuidText = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// spells reports whether a text is a UUID or a time of day, which statistics order as text.
func (t Type) spells(text string) bool {
	if t.Kind == UUID {
		return uuidText.MatchString(text)
	}
	_, err := time.Parse(time.TimeOnly, text)
	return err == nil || text == "24:00:00"
}
