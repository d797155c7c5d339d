package catalog

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/words"
)

const (
	maxBuckets = 1 << 20
	// maxStatistic keeps the products of statistics finite.
	maxStatistic = 1e24
)

// Validate reports the first thing in the catalog that cannot be true. [Parse]
// makes the same checks; call this on a catalog that was built in Go.
func (c *Catalog) Validate() error {
	seen := names{}
	for _, t := range c.Tables {
		if err := errors.Join(seen.add("table", t.Name), t.Validate()); err != nil {
			return err
		}
	}
	for _, v := range c.Views {
		if err := seen.add("view", v.Name); err != nil {
			return err
		}
	}
	return nil
}

// Validate reports the first thing in the table that cannot be true: a name
// used twice, a key or layout on columns that it lacks, or an impossible
// statistic.
func (t *Table) Validate() error {
	if err := t.checkShape(); err != nil {
		return err
	}
	if err := checkRange("rows", t.Rows, maxStatistic); err != nil {
		return fmt.Errorf("table %q: %w", t.Name, err)
	}
	for i := range t.Columns {
		if err := t.checkStatistics(i); err != nil {
			return &columnError{table: t, index: i, err: err}
		}
	}
	return nil
}

// columnError is a fault in one column.
type columnError struct {
	table *Table
	index int
	err   error
}

func (e *columnError) Error() string {
	return fmt.Sprintf("table %q, column %q: %v", e.table.Name, e.table.Columns[e.index].Name, e.err)
}

// names is a set of names that must differ by more than letter case.
type names map[string]bool

func (seen names) add(what, name string) error {
	key := strings.ToLower(name)
	switch {
	case name == "":
		return fmt.Errorf("a %s needs a name", what)
	case seen[key]:
		return fmt.Errorf("%s %q is given twice", what, name)
	}
	seen[key] = true
	return nil
}

func (t *Table) checkShape() error {
	if len(t.Columns) == 0 {
		return fmt.Errorf("table %q has no columns", t.Name)
	}
	seen := names{}
	for i, c := range t.Columns {
		if err := seen.add("column", c.Name); err != nil {
			return &columnError{table: t, index: i, err: err}
		}
		if c.Declared != nil && c.Declared.Name == "" {
			return &columnError{table: t, index: i, err: errors.New("declared_type needs the name of a type")}
		}
	}
	if err := t.checkColumnList("primary_key", t.PrimaryKey); err != nil {
		return fmt.Errorf("table %q: %w", t.Name, err)
	}
	if err := t.checkLayout(t.Layout); err != nil {
		return fmt.Errorf("table %q, layout: %w", t.Name, err)
	}
	if err := t.checkFiles(); err != nil {
		return fmt.Errorf("table %q: %w", t.Name, err)
	}
	return nil
}

func (t *Table) checkColumnList(field string, list []string) error {
	seen := names{}
	for _, name := range list {
		if t.ColumnIndex(name) < 0 {
			all := make([]string, len(t.Columns))
			for i, c := range t.Columns {
				all[i] = c.Name
			}
			return fmt.Errorf("%s: unknown column %q%s", field, name, words.Hint(name, all))
		}
		if err := seen.add("column", name); err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
	}
	return nil
}

func (t *Table) checkLayout(l Layout) error {
	switch {
	case l.Kind != Bucketed && l.Kind != Replicated && l.Kind != Scattered:
		return fmt.Errorf("kind must be %q or %q, not %q", Bucketed, Replicated, l.Kind)
	case l.Kind != Bucketed && (len(l.Columns) > 0 || l.Buckets != 0 || len(l.SortedBy) > 0):
		return errors.New("only a bucketed layout has columns, buckets and sorted_by")
	case l.Kind != Bucketed:
		return nil
	case len(l.Columns) == 0:
		return errors.New("a bucketed layout needs columns")
	case l.Buckets < 1 || l.Buckets > maxBuckets:
		return fmt.Errorf("buckets must be from 1 to %d, not %d", maxBuckets, l.Buckets)
	}
	if err := t.checkColumnList("columns", l.Columns); err != nil {
		return err
	}
	return t.checkColumnList("sorted_by", l.SortedBy)
}

func (t *Table) checkStatistics(index int) error {
	c := t.Columns[index]
	for _, err := range []error{
		checkRange("distinct", c.Distinct, maxStatistic),
		checkRange("null_fraction", c.NullFraction, 1),
		checkRange("width", c.Width, math.MaxUint32),
		c.checkBounds(),
		t.checkValues(c),
	} {
		if err != nil {
			return err
		}
	}
	if c.Distinct != nil && t.Rows != nil && *c.Distinct > *t.Rows {
		return fmt.Errorf("distinct is %s, but the table has only %s rows", figure(*c.Distinct), figure(*t.Rows))
	}
	if c.NullFraction == nil || *c.NullFraction == 0 {
		return nil
	}
	if c.NotNull {
		return fmt.Errorf("null_fraction is %s, but the column is not nullable", figure(*c.NullFraction))
	}
	for _, name := range t.PrimaryKey {
		if t.ColumnIndex(name) == index {
			return fmt.Errorf("null_fraction is %s, but the column is in the primary key", figure(*c.NullFraction))
		}
	}
	return nil
}

// checkBounds checks min and max of the types whose bounds estimates use.
func (c Column) checkBounds() error {
	if k := c.Type.Kind; !c.Type.Numeric() && k != Date && k != Timestamp && k != TimestampTZ {
		return nil
	}
	low, hasLow := c.Type.Ordinal(c.Min)
	high, hasHigh := c.Type.Ordinal(c.Max)
	switch {
	case c.Min != "" && !hasLow:
		return fmt.Errorf("min %q is not a value of type %s", c.Min, c.Type)
	case c.Max != "" && !hasHigh:
		return fmt.Errorf("max %q is not a value of type %s", c.Max, c.Type)
	case hasLow && hasHigh && low > high:
		return fmt.Errorf("min %s is above max %s", c.Min, c.Max)
	}
	return nil
}

func checkRange(field string, x *float64, most float64) error {
	switch {
	case x == nil || *x >= 0 && *x <= most:
		return nil
	case *x < 0:
		return fmt.Errorf("%s cannot be negative, but is %s", field, figure(*x))
	}
	return fmt.Errorf("%s must be from 0 to %s, not %s", field, figure(most), figure(*x))
}

func figure(x float64) string { return strconv.FormatFloat(x, 'g', 15, 64) }
