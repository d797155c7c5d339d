package collect_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/collect"
)

func table(t *testing.T, population float64, rows [][]sql.NullString, kinds ...catalog.TypeKind) (*catalog.Table, string) {
	t.Helper()
	table := &catalog.Table{Name: "t", Rows: &population}
	for i, kind := range kinds {
		table.Columns = append(table.Columns, catalog.Column{Name: fmt.Sprint("c", i), Type: kind.Type()})
	}
	require.NoError(t, collect.FromRows(table, rows))
	data, err := (&catalog.Catalog{Tables: []*catalog.Table{table}}).MarshalJSON()
	require.NoError(t, err)
	read, err := catalog.Parse(data)
	require.NoError(t, err)
	again, err := read.MarshalJSON()
	require.NoError(t, err)
	require.Equal(t, string(data), string(again))
	return read.Tables[0], string(data)
}

func cells(texts ...string) (row []sql.NullString) {
	for _, text := range texts {
		row = append(row, sql.NullString{String: text, Valid: text != "NULL"})
	}
	return row
}

var oddRows = [][]sql.NullString{
	cells("9007199254740993", "", "2024-02-29", "nan"),
	cells("9007199254740992", `"é\`, "infinity", "-0.5"),
	cells("NULL", "secret", "NULL", "1e+300"),
}

var oddKinds = []catalog.TypeKind{catalog.BigInt, catalog.Varchar, catalog.Date, catalog.Double}

func TestASmallTableIsKeptWhole(t *testing.T) {
	got, _ := table(t, 3, oddRows, oddKinds...)
	require.True(t, got.Sample.Whole())
	rows := make([][]sql.NullString, got.Sample.Len())
	for _, c := range got.Columns {
		v := c.Sample.Vector()
		for row, code := range v.Codes {
			rows[row] = append(rows[row], cells(map[bool]string{true: "NULL", false: v.Values[code].Text}[code == 0])...)
		}
	}
	assert.ElementsMatch(t, oddRows, rows)

	alone, err := got.MarshalJSON()
	require.NoError(t, err)
	assert.NotContains(t, string(alone), "sample", "a plan saves its tables so")
	assert.NotContains(t, string(alone), "secret")
}

func TestTheBudgetHolds(t *testing.T) {
	for columns, sampled := range map[int]bool{6: true, 60: true, 1500: false} {
		random, rows := rand.New(rand.NewPCG(1, 2)), make([][]sql.NullString, 90_000/columns)
		kinds := make([]catalog.TypeKind, columns)
		for i := range rows {
			for c := range kinds {
				kinds[c], rows[i] = catalog.Varchar, append(rows[i], cells(strconv.FormatUint(random.Uint64(), 36))...)
			}
		}
		got, text := table(t, 1e9, rows, kinds...)
		assert.LessOrEqual(t, len(text), 256_000, "%d columns", columns)
		assert.Greater(t, len(text), 150_000, "%d columns", columns)
		if assert.Equal(t, sampled, got.Sample != nil, "%d columns", columns); got.Sample != nil {
			total := 0.0
			for _, w := range got.Sample.Weights() {
				total += float64(w)
			}
			assert.InEpsilon(t, 1e9, total, 1e-4)
		}
	}
}

func TestMalformedStatistics(t *testing.T) {
	for fields, message := range map[string]string{
		`"histogram": [3, 2]`:                                  `the histogram must ascend, but has "3" before "2"`,
		`"histogram": [3]`:                                     "at least two bounds",
		`"histogram": [1, "two"]`:                              `bound "two" is not of the column's type`,
		`"histogram": [1, [2]]`:                                "must be a list of numbers or strings",
		`"histogram": 7`:                                       "must be a list",
		`"common_values": [1, 2], "common_shares": [0.5]`:      "2 common values, but 1 shares",
		`"common_values": [1, 1], "common_shares": [0.1, 0.1]`: "is given twice",
		`"common_values": [1, 2], "common_shares": [0.7, 0.7]`: "add up to 1.4",
		`"common_values": [1], "common_shares": [-1]`:          "must be from 0 to 1",
		`"common_values": [1], "common_shares": ["half"]`:      "must be a list of numbers",
	} {
		_, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", "columns": [{"name": "x", "type": "int", ` + fields + `}]}]}`))
		assert.ErrorContains(t, err, `table "t", column "x": `, fields)
		assert.ErrorContains(t, err, message, fields)
	}
	for _, kind := range []string{"uuid", "time"} {
		_, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", "columns": [{"name": "x", "type": "` + kind + `", "histogram": ["25:00", "z"]}]}]}`))
		assert.ErrorContains(t, err, `table "t", column "x": "25:00" in its distribution is not a value of type `+kind)
	}
	_, text := table(t, 3, oddRows, oddKinds...)
	_, err := catalog.Parse([]byte(strings.Replace(text, `"sample":"AQAD`, `"sample":"AQAE`, 1)))
	assert.ErrorContains(t, err, `table "t", column "c0": the sample is damaged`)
}
