package dataset

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/collect"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/duck"
)

const (
	// longestBound is the most bytes of a string that is kept as a min or max.
	longestBound = 32
	// batchCells is how many values one query counts, if the columns allow.
	batchCells = 1 << 21
	// About mostListed values of a column are read out, and tableListed of a table.
	mostListed, tableListed = 20_000, 500_000
)

// measured is a table whose rows are in a relation with the table's own column
// names and types.
type measured struct {
	*catalog.Table
	db       *sql.DB
	relation string
}

// measure fills in the row count and the basic statistics of every column. If
// list is set, it also returns the counts of some values of each. Columns of one
// type are counted together, so a wide table takes few queries.
func (m measured) measure(ctx context.Context, list bool, progress func(columns int)) ([]collect.Counts, error) {
	m.Rows = new(0.0)
	if err := m.db.QueryRowContext(ctx, "SELECT count(*) FROM "+m.relation).Scan(m.Rows); err != nil {
		return nil, err
	}
	counts := make([]collect.Counts, len(m.Columns))
	for i := range counts {
		counts[i] = collect.Counts{Rows: *m.Rows, Listed: max(1, *m.Rows/float64(min(mostListed, 1+tableListed/len(counts))))}
	}
	done := 0
	for _, batch := range m.batches() {
		progress(done)
		if err := m.measureBatch(ctx, batch, list, counts); err != nil {
			return nil, err
		}
		done += len(batch)
	}
	return counts, nil
}

// batches divides the columns into lists of one type.
func (m measured) batches() [][]int {
	var batches [][]int
	open := map[catalog.Type]int{}
	for i, c := range m.Columns {
		at, ok := open[c.Type]
		if !ok || c.Type.Order() == stats.None || float64(len(batches[at])+1)**m.Rows > batchCells {
			at, batches = len(batches), append(batches, nil)
		}
		open[c.Type], batches[at] = at, append(batches[at], i)
	}
	return batches
}

func (m measured) measureBatch(ctx context.Context, batch []int, list bool, counts []collect.Counts) error {
	typ := m.Columns[batch[0]].Type
	indexes, names := make([]string, len(batch)), make([]string, len(batch))
	for i, index := range batch {
		indexes[i], names[i] = strconv.Itoa(index), duck.Ident(m.Columns[index].Name)
		m.Columns[index].Distinct, m.Columns[index].NullFraction = new(0.0), new(min(1, *m.Rows))
	}
	cells := indexes[0] + " AS i, " + names[0] + " AS v"
	if len(batch) > 1 {
		cells = fmt.Sprintf("unnest([%s]) AS i, unnest([%s]) AS v", strings.Join(indexes, ", "), strings.Join(names, ", "))
	}
	kept, out := "NULL", "[], [], []"
	if list && typ.Order() != stats.None {
		kept = fmt.Sprintf("list({v: v, n: n}) FILTER (%s * %v::double < n)", lot(hashOf("v", typ)), counts[0].Listed)
		out = fmt.Sprintf("[%s FOR x IN kept], [x.n FOR x IN kept], [%s FOR x IN kept]", spelling("x.v", typ), hashOf("x.v", typ))
	}
	ordered, size := orderedAndSize(typ)
	rows, err := m.db.QueryContext(ctx, fmt.Sprintf(`SELECT i, present, "distinct", low, high, bytes, %s FROM (
		SELECT i, sum(n)::double AS present, count(*) AS "distinct", min(%s)::varchar AS low, max(%[2]s)::varchar AS high,
			sum(n * %s::bigint)::double AS bytes, coalesce(%s, []) AS kept
		FROM (SELECT i, v, count(*) AS n FROM (SELECT %s FROM %s) WHERE v IS NOT NULL GROUP BY i, v) GROUP BY i)`,
		out, ordered, size, kept, cells, m.relation))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := m.readColumn(rows, counts); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (m measured) readColumn(rows *sql.Rows, counts []collect.Counts) error {
	var index int
	var present, distinct float64
	var low, high sql.NullString
	var bytes sql.NullFloat64
	var texts, times, hashes []any
	if err := rows.Scan(&index, &present, &distinct, &low, &high, &bytes, &texts, &times, &hashes); err != nil {
		return err
	}
	c := &m.Columns[index]
	c.Distinct, c.NullFraction = &distinct, new(sixDigits((*m.Rows-present) / *m.Rows))
	if usableBound(c.Type, low.String) && usableBound(c.Type, high.String) {
		c.Min, c.Max = low.String, high.String
	}
	if bytes.Valid {
		c.Width = new(math.Round(bytes.Float64/present*100) / 100)
	}
	for i, text := range texts {
		counts[index].Values = append(counts[index].Values, collect.Count{Text: text.(string), Rows: float64(times[i].(int64)), Hash: hashes[i].(uint64)})
	}
	return nil
}

// orderedAndSize returns SQL for the values v that bound a column, and for their bytes.
func orderedAndSize(t catalog.Type) (ordered, size string) {
	switch k := t.Kind; {
	case k == catalog.Varchar:
		return "v", "strlen(v)"
	case k == catalog.Blob:
		return "NULL", "octet_length(v)"
	case k == catalog.TimestampTZ:
		return "CASE WHEN isfinite(v) THEN timezone('UTC', v) END", "NULL"
	case k == catalog.Real || k == catalog.Double || k == catalog.Date || k == catalog.Timestamp:
		return "CASE WHEN isfinite(v) THEN v END", "NULL"
	case t.Numeric():
		return "v", "NULL"
	}
	return "NULL", "NULL"
}

// spelling returns SQL for a value as statistics hold it.
func spelling(value string, t catalog.Type) string {
	switch {
	case t.Order() == stats.None:
		return "NULL"
	case t.Kind == catalog.Varchar:
		return fmt.Sprintf("left(%s, %d)", value, collect.LongestValue)
	case t.Kind == catalog.TimestampTZ:
		return fmt.Sprintf("timezone('UTC', %s)::varchar || '+00'", value)
	}
	return value + "::varchar"
}

// hashOf returns SQL for a hash that equal values share, whatever their types.
func hashOf(value string, t catalog.Type) string {
	switch {
	case t.Numeric():
		// A double has lost the last digits of a 64-bit id.
		lost := "0"
		if t.Integral() || t.Kind == catalog.Decimal {
			lost = fmt.Sprintf("CASE WHEN abs(%s::double) < 2 ** 53 THEN 0 ELSE hash(%[1]s::hugeint) END", value)
		}
		return fmt.Sprintf("hash(xor(xor(hash(%s::double), %s::ubigint), 1::ubigint))", value, lost)
	case t.Kind == catalog.TimestampTZ:
		value = "timezone('UTC', " + value + ")"
	case t.Kind == catalog.Date:
		value = "TRY_CAST(" + value + " AS timestamp)"
	case t.Order() == stats.Text:
		value += "::varchar"
	}
	// Hashed once, zero would stay zero, and be in every sample.
	return "hash(xor(hash(" + value + "), 1::ubigint))"
}

// lot is [collect.Lot] in SQL.
func lot(hash string) string { return "(" + hash + "::double / 18446744073709551616::double)" }

func usableBound(t catalog.Type, text string) bool {
	_, ok := t.Ordinal(text)
	return ok || t.Kind == catalog.Varchar && text != "" && len(text) <= longestBound
}

// sixDigits rounds to significant digits, so that a rare NULL is not lost.
func sixDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64)
	return rounded
}
