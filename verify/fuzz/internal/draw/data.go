package draw

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

// class is a family of types whose values can be compared.
type class int

const (
	whole  class = iota // any integer type
	number              // any numeric type
	word
	day // date or timestamp
	truth
)

func classOf(t catalog.Type) class {
	switch {
	case t.Integral():
		return whole
	case t.Numeric():
		return number
	case t.Kind == catalog.Varchar:
		return word
	case t.Kind == catalog.Boolean:
		return truth
	}
	return day
}

// holds reports whether a value of class other is also one of c.
func (c class) holds(other class) bool { return c == other || c == number && other == whole }

// comparable returns the widest class whose values can be compared with c's.
func (c class) comparable() class {
	if c == whole {
		return number
	}
	return c
}

// null is the cell of a NULL.
const null = ""

// table is a table and its rows, whose cells are spelt as CAST reads them.
type table struct {
	catalog.Table
	rows [][]string
}

// Every table draws its values from the same few, so that joins find matches.
const (
	keyValues = 7
	maxRows   = 24
)

func drawTables(d dice) []table {
	tables := make([]table, 5)
	for i := range tables {
		t := &tables[i]
		t.Name = string(rune('a' + i))
		t.Columns = drawColumns(d)
		t.PrimaryKey = pick(d, nil, nil, nil, []string{"id"}, []string{"id"}, []string{"id"}, []string{"k"}, []string{"k", "j"})
		for _, name := range t.PrimaryKey {
			t.Columns[t.ColumnIndex(name)].NotNull = true
		}
		rows := d.between(maxRows/2, maxRows)
		if d.percent(6) {
			rows = pick(d, 0, 0, 1)
		}
		t.fill(d, rows)
	}
	return tables
}

func drawColumns(d dice) []catalog.Column {
	key := func() catalog.Type {
		if d.percent(78) {
			return catalog.BigInt.Type()
		}
		return pick(d, catalog.Integer.Type(), catalog.Integer.Type(), catalog.SmallInt.Type(),
			catalog.DecimalType(10, 2), catalog.DecimalType(18, 4), catalog.Double.Type())
	}
	columns := []catalog.Column{
		{Name: "id", Type: catalog.BigInt.Type()},
		{Name: "k", Type: key()},
		{Name: "j", Type: key()},
		{Name: "v", Type: pick(d, catalog.BigInt.Type(), catalog.Integer.Type(), catalog.DecimalType(12, 2), catalog.Double.Type(), catalog.Real.Type())},
		{Name: "s", Type: catalog.Varchar.Type()},
		{Name: "x", Type: pick(d, catalog.Date, catalog.Date, catalog.Timestamp, catalog.Boolean).Type()},
	}
	for i := range columns {
		columns[i].NotNull = d.percent(20)
	}
	return columns
}

// fill draws up to n rows that honour the primary key.
func (t *table) fill(d dice, n int) {
	cells := make([]func() string, len(t.Columns))
	for i, c := range t.Columns {
		cells[i] = drawCells(d, c)
	}
	seen := map[string]bool{}
	for range n {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell()
		}
		if len(t.rows) > 0 && d.percent(10) {
			row = pick(d, t.rows...)
		}
		if key := t.keyOf(row); t.PrimaryKey == nil || !seen[key] {
			seen[key] = true
			t.rows = append(t.rows, row)
		}
	}
}

func (t *table) keyOf(row []string) string {
	var key []string
	for _, name := range t.PrimaryKey {
		key = append(key, strings.TrimPrefix(row[t.ColumnIndex(name)], "-"))
	}
	return strings.Join(key, ",")
}

// drawCells returns a source of values for c, with its own share of NULLs and skew.
func drawCells(d dice, c catalog.Column) func() string {
	nulls, skew := when(!c.NotNull, pick(d, 0, 10, 10, 20, 40)), pick(d, 0, 0, 0, 50)
	values := keyValues
	switch c.Name {
	case "id":
		values, skew = maxRows, 0
	case "j":
		values = keyValues / 2
	case "v":
		values = keyValues + 3
	}
	return func() string {
		switch {
		case d.percent(nulls):
			return null
		case d.percent(skew):
			return cell(d, c.Type, 1)
		}
		return cell(d, c.Type, d.IntN(values))
	}
}

// cell spells value number n of a type. Fractions are quarters, so that sums
// are exact in any order.
func cell(d dice, t catalog.Type, n int) string {
	switch classOf(t) {
	case number:
		if d.percent(15) {
			return fmt.Sprint(n, pick(d, ".25", ".5"))
		}
		if n == 0 && t.Kind != catalog.Decimal && d.percent(50) {
			return "-0"
		}
	case word:
		return [keyValues]string{"a", "b", "ab", "A", "b'c", "é", "1"}[n%keyValues]
	case day:
		date := fmt.Sprintf("2020-01-%02d", n+1)
		if t.Kind == catalog.Timestamp && d.percent(20) {
			return date + " 12:00:00"
		}
		return date
	case truth:
		return strconv.FormatBool(n%2 == 0)
	case whole:
	}
	return strconv.Itoa(n)
}

// script returns the statements that make the table.
func (t *table) script() string {
	var columns, rows []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name+" "+c.Type.String())
	}
	script := fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s);\n", t.Name, strings.Join(columns, ", "))
	for _, row := range t.rows {
		row = slices.Clone(row)
		for i, cell := range row {
			switch {
			case cell == null:
				row[i] = "NULL"
			case cell == "-0" || !t.Columns[i].Type.Numeric():
				row[i] = quote(cell)
			}
		}
		rows = append(rows, "("+strings.Join(row, ", ")+")")
	}
	if rows != nil {
		script += fmt.Sprintf("INSERT INTO %s VALUES %s;\n", t.Name, strings.Join(rows, ", "))
	}
	return script
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
