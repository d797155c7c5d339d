package sim

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Answer is the result of a query.
type Answer struct {
	Columns []string
	Rows    []Row
	// SortKeys holds each row's values of the ORDER BY keys, which need not be
	// among the columns. Only a run on workers sets it, if the query has an order.
	SortKeys []Row
	// Slack, in the answer that [Compare] wants, is how far the floating-point
	// numbers of each column may be off beyond the usual tolerance. It may be nil.
	Slack []float64
	// Written, in the answer to INSERT or CREATE TABLE AS, has the rows that the
	// table would gain.
	Written *Answer
}

// Row holds a value for each column: nil for NULL, a bool, a [json.Number] for
// an integer or a decimal, a float32, a float64, a Row for a list, a
// map[string]any of such values for a struct or a map, and else a string. Dates and
// times are ISO text.
type Row []any

// String prints the row for messages.
func (r Row) String() string {
	parts := make([]string, len(r))
	for i, v := range r {
		switch v := v.(type) {
		case nil:
			parts[i] = "NULL"
		case string:
			parts[i] = "'" + strings.ReplaceAll(v, "'", "''") + "'"
		default:
			parts[i] = fmt.Sprint(v)
		}
	}
	return "(" + list(parts) + ")"
}

// MarshalJSON writes an array. JSON has no number for NaN or an infinity, so
// those are the strings "NaN", "Infinity" and "-Infinity".
func (r Row) MarshalJSON() ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(finite(r))
	return bytes.TrimSpace(b.Bytes()), err
}

func finite(v any) any {
	switch v := v.(type) {
	case Row:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = finite(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, field := range v {
			fields[name] = finite(field)
		}
		return fields
	case float32, float64:
		switch x, _ := approximate(v); {
		case math.IsNaN(x):
			return "NaN"
		case math.IsInf(x, 1):
			return "Infinity"
		case math.IsInf(x, -1):
			return "-Infinity"
		}
	}
	return v
}

// ErrTooLarge is for an answer past [Options.MaxAnswerBytes].
var ErrTooLarge = errors.New("the answer is too large")

// bytesPerValue is roughly what a value takes, in a row and then in print.
const bytesPerValue = 96

func sizeOf(v any) int64 {
	size := int64(bytesPerValue)
	switch v := v.(type) {
	case string:
		size += int64(len(v))
	case Row:
		for _, item := range v {
			size += sizeOf(item)
		}
	}
	return size
}

// querier runs a query, and calls read with its rows.
type querier func(ctx context.Context, query string, read func(*sql.Rows) error) error

// answer returns the answer to a query. A maxBytes of zero is no limit.
func (ask querier) answer(ctx context.Context, query string, maxBytes int64) (a *Answer, err error) {
	var types []*sql.ColumnType
	var exact string
	read := func(rows *sql.Rows) (err error) {
		a, err = readAnswer(rows, types, maxBytes)
		return err
	}
	err = ask(ctx, query, func(rows *sql.Rows) (err error) {
		if types, err = rows.ColumnTypes(); err != nil {
			return err
		} else if exact = withTimesAsText(query, types); exact != "" {
			return nil
		}
		return read(rows)
	})
	if exact != "" && err == nil {
		err = ask(ctx, exact, read)
	}
	return a, err
}

func readAnswer(rows *sql.Rows, types []*sql.ColumnType, maxBytes int64) (*Answer, error) {
	a, size := &Answer{Rows: []Row{}}, int64(0)
	raw, pointers := make([]any, len(types)), make([]any, len(types))
	for i, t := range types {
		a.Columns, pointers[i] = append(a.Columns, t.Name()), &raw[i]
	}
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return nil, err
		}
		row := make(Row, len(raw))
		for i, v := range raw {
			if types[i].DatabaseTypeName() == "JSON" && rounded(v) {
				return nil, fmt.Errorf("column %q has a whole number in JSON with more digits than can be read back; cast it to varchar", a.Columns[i])
			}
			row[i] = value(v, types[i].DatabaseTypeName())
		}
		if size += sizeOf(row); maxBytes > 0 && size > maxBytes {
			return nil, ErrTooLarge
		}
		a.Rows = append(a.Rows, row)
	}
	return a, rows.Err()
}

// rounded reports whether JSON has a number that the driver, which reads each as a double, may have rounded from a 64-bit integer.
func rounded(v any) bool {
	switch v := v.(type) {
	case float64:
		return math.Abs(v) >= 1<<53 && math.Abs(v) <= 1<<64
	case []any:
		return slices.ContainsFunc(v, rounded)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), rounded)
	}
	return false
}

// value converts what the driver gives for the named type.
func value(v any, typ string) any {
	switch v := v.(type) {
	case nil, bool, string, float32, float64:
		return v
	case int8, int16, int32, int64, uint8, uint16, uint32, uint64, *big.Int:
		return json.Number(fmt.Sprint(v))
	case duckdb.Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Scale)), nil)
		return json.Number(new(big.Rat).SetFrac(v.Value, unit).FloatString(int(v.Scale)))
	case time.Time:
		if endless := infinity(v, typ); endless != "" {
			return endless
		} else if typ == "TIMETZ" {
			return zonedTime(v)
		}
		return v.UTC().Format(timeLayout(typ))
	case duckdb.Interval:
		return interval(v)
	case []byte:
		if typ == "UUID" && len(v) == len(duckdb.UUID{}) {
			id := duckdb.UUID(v)
			return id.String()
		}
		return fmt.Sprintf(`\x%x`, v)
	}
	return nested(v, typ)
}

// infinity names an infinite date or timestamp, which the driver gives as the
// last one that DuckDB can store, or returns "".
func infinity(t time.Time, typ string) string {
	const lastDay = math.MaxInt32 * 24 * 60 * 60
	switch {
	case typ == "DATE" && t.Unix() == lastDay, typ != "DATE" && t.UnixMicro() == math.MaxInt64:
		return "infinity"
	case typ == "DATE" && t.Unix() == -lastDay, typ != "DATE" && t.UnixMicro() == -math.MaxInt64:
		return "-infinity"
	}
	return ""
}

const clock = "15:04:05.999999999"

func timeLayout(typ string) string {
	switch typ {
	case "DATE":
		return time.DateOnly
	case "TIMESTAMPTZ":
		return time.DateOnly + "T" + clock + "Z"
	}
	return time.DateOnly + "T" + clock
}

// interval writes an ISO 8601 duration.
func interval(v duckdb.Interval) string {
	seconds := plainNumber(json.Number(big.NewRat(v.Micros, 1e6).FloatString(6)))
	return fmt.Sprintf("P%dM%dDT%sS", v.Months, v.Days, seconds)
}

// plainNumber spells equal numbers alike, whatever their scale.
func plainNumber(n json.Number) string {
	if !strings.Contains(string(n), ".") {
		return string(n)
	}
	return strings.TrimSuffix(strings.TrimRight(string(n), "0"), ".")
}
