package answer

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Row holds values as DuckDB's driver returns them.
type Row = []any

// spell writes a value so that equal values of unlike types are spelt alike.
func spell(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		return strconv.Quote(v)
	case duckdb.Decimal:
		return v.String()
	case time.Time:
		return v.UTC().Format("2006-01-02 15:04:05.999999999")
	}
	return fmt.Sprint(value)
}

func spellRow(row Row) string {
	cells := make([]string, len(row))
	for i, v := range row {
		cells[i] = spell(v)
	}
	return "(" + strings.Join(cells, ", ") + ")"
}

// number returns a value of any numeric type as a float.
func number(value any) (float64, bool) {
	switch v := value.(type) {
	case float64:
		return v, true
	case float32:
		return float64(v), true
	case duckdb.Decimal, *big.Int, int8, int16, int32, int64, uint8, uint16, uint32, uint64:
		x, err := strconv.ParseFloat(spell(v), 64)
		return x, err == nil
	}
	return 0, false
}

func floating(value any) bool {
	switch value.(type) {
	case float32, float64:
		return true
	}
	return false
}

// tolerance is how far floating-point results may differ, as a share of their
// size or, below one, outright. Sums taken in another order differ by far less.
const tolerance = 1e-9

func near(x, y float64) bool {
	if math.IsInf(x, 0) || math.IsInf(y, 0) {
		return x == y
	}
	return cmp.Compare(x, y) == 0 || math.Abs(x-y) <= tolerance*max(1, math.Abs(x), math.Abs(y))
}

// same reports whether two values are equal, or near if either is floating.
func same(a, b any) bool {
	if floating(a) || floating(b) {
		x, xOK := number(a)
		y, yOK := number(b)
		return xOK && yOK && near(x, y)
	}
	return spell(a) == spell(b)
}
