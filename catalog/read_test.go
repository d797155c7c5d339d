package catalog_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir/catalog"
)

func saved(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/format1.json")
	require.NoError(t, err)
	return data
}

// Catalogs that users have saved must keep their meaning, so this file is never
// regenerated.
func TestFormat1(t *testing.T) {
	cat, err := catalog.Parse(saved(t))
	require.NoError(t, err)
	assert.Equal(t, &catalog.Catalog{
		Tables: []*catalog.Table{{
			Name: "orders", Rows: new(1.5e6), PrimaryKey: []string{"id"},
			Layout: catalog.Layout{Kind: catalog.Bucketed, Columns: []string{"customer"}, Buckets: 16, SortedBy: []string{"placed"}},
			Columns: []catalog.Column{
				{Name: "id", Type: catalog.BigInt.Type(), NotNull: true, Distinct: new(1.5e6), NullFraction: new(0.0), Min: "1", Max: "9007199254740993"},
				{Name: "customer", Type: catalog.Integer.Type(), Distinct: new(99996.0), NullFraction: new(0.01)},
				{Name: "total", Type: catalog.DecimalType(15, 2), Min: "-0.50", Max: "555285.16"},
				{Name: "placed", Type: catalog.Date.Type(), Min: "1992-01-01", Max: "1998-08-02"},
				{Name: "note", Type: catalog.Varchar.Type(), Distinct: new(5.0), NullFraction: new(1.0), Min: "10", Max: "9", Width: new(48.5)},
			},
		}, {
			Name: "Región", Layout: catalog.Layout{Kind: catalog.Replicated}, Columns: []catalog.Column{{Name: "tags"}},
		}},
		Views: []*catalog.View{{Name: "totals", Columns: []string{"t"}, SQL: "select total from orders"}},
	}, cat)

	var written bytes.Buffer
	_, err = cat.WriteTo(&written)
	require.NoError(t, err)
	assert.Equal(t, string(saved(t)), written.String())
}

func TestParseAsWindowsSavesIt(t *testing.T) {
	want, err := catalog.Parse(saved(t))
	require.NoError(t, err)
	data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(saved(t), []byte("\n"), []byte("\r\n")))
	require.NoError(t, err)
	got, err := catalog.Parse(data)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestParseNamesThePlace(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"format":1`, `"format":2,"later":0`, `1:11: catalog: format 2 is newer than this version of Weir, which reads format 1`},
		{`"format":1,`, ``, `1:1: catalog: field "format" is missing`},
		{`"format":1`, `"format":"1"`, `1:11: catalog: "format" must be a whole number`},
		{`"tables"`, `"table"`, `1:21: catalog: unknown field "table"; did you mean "tables"?`},
		{`"distinct":99996`, `"distint":99996`, `4:51: table "orders", column "customer": unknown field "distint"; did you mean "distinct"?`},
		{`"distinct":99996`, `"distinct":1,"distinct":2`, `column "customer": field "distinct" is given twice`},
		{`"distinct":99996`, `"distinct":"many"`, `column "customer": "distinct" must be a number`},
		{`"distinct":99996`, `"distinct":2e6`, `4:5: table "orders", column "customer": distinct is 2000000, but the table has only 1500000 rows`},
		{`"distinct":99996`, `"distinct":99996,,`, `4:58: not valid JSON`},
		{`"rows":1500000`, `"rows":-1`, `2:3: table "orders": rows cannot be negative, but is -1`},
		{`:0.01`, `:1.5`, `column "customer": null_fraction must be from 0 to 1, not 1.5`},
		{`"null_fraction":0,`, `"null_fraction":0.1,`, `column "id": null_fraction is 0.1, but the column is not nullable`},
		{`["id"]`, `["customer"]`, `column "customer": null_fraction is 0.01, but the column is in the primary key`},
		{`48.5`, `-1`, `column "note": width cannot be negative`},
		{`-0.50`, `1e9`, `column "total": min 1e9 is above max 555285.16`},
		{`1992-01-01`, `01/01/1992`, `column "placed": min "01/01/1992" is not a value of type date`},
		{`"integer"`, `"intger"`, `column "customer": "type": unknown type "intger"; did you mean "integer"?`},
		{`"type":"integer",`, ``, `column "customer": field "type" is missing`},
		{`"name":"total"`, `"name":"ID"`, `column "ID" is given twice`},
		{`Región`, `ORDERS`, `9:3: table "ORDERS" is given twice`},
		{`["id"]`, `["idd"]`, `table "orders": primary_key: unknown column "idd"; did you mean "id"?`},
		{`"buckets":16`, `"buckets":0`, `table "orders", layout: buckets must be from 1 to 1048576, not 0`},
		{`["placed"]`, `["when"]`, `layout: sorted_by: unknown column "when"`},
		{`"replicated"`, `"copied"`, `layout: kind must be "bucketed" or "replicated", not "copied"`},
		{`"replicated"`, `"replicated","buckets":2`, `only a bucketed layout has`},
		{`{"name":"tags","type":"unknown"}`, ``, `table "Región" has no columns`},
		{`{"name":"tags","type":"unknown"}`, `"tags"`, `table "Región", column: must be a JSON object`},
	} {
		_, err := catalog.Parse([]byte(strings.Replace(string(saved(t)), c.old, c.new, 1)))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTableAloneKeepsAnyStatistics(t *testing.T) {
	cat, err := catalog.Parse(saved(t))
	require.NoError(t, err)
	want := cat.Tables[0]
	want.Rows = new(3.0)
	require.ErrorContains(t, cat.Validate(), "only 3 rows")

	data, err := json.Marshal(want)
	require.NoError(t, err)
	var got *catalog.Table
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Equal(t, want, got)

	want.Rows = new(math.NaN())
	assert.ErrorContains(t, cat.Validate(), "rows must be from 0")
}

// Whatever is read can be written, and then reads back the same.
func FuzzParse(f *testing.F) {
	f.Add(saved(f))
	f.Add([]byte(` {"format": 1, "tables": [{"name": "t", "rows": null, "columns": [{"name": "a", "type": "int", "min": "+1"}]}]}`))
	f.Add([]byte("\xff\xfe[\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		cat, err := catalog.Parse(data)
		if err != nil {
			return
		}
		require.NoError(t, cat.Validate())
		first, err := cat.MarshalJSON()
		require.NoError(t, err)
		again, err := catalog.Parse(first)
		require.NoError(t, err)
		second, err := again.MarshalJSON()
		require.NoError(t, err)
		require.Equal(t, string(first), string(second))
	})
}

func TestCaveatsAndDeclaredTypesAreSaved(t *testing.T) {
	want := &catalog.Catalog{Tables: []*catalog.Table{{
		Name: "t", Caveats: []string{"lacks the rows of its children"},
		Columns: []catalog.Column{{Name: "p", Declared: &catalog.DeclaredType{Name: "prio", Labels: []string{"low", "high"}}}},
	}}}
	data, err := want.MarshalJSON()
	require.NoError(t, err)
	got, err := catalog.Parse(data)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	_, err = catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", "columns": [{"name": "p", "type": "unknown", "labels": ["a"]}]}]}`))
	assert.ErrorContains(t, err, `column "p": declared_type needs the name of a type`)
}

func TestAFloatsPrecisionCountsBits(t *testing.T) {
	for text, want := range map[string]catalog.TypeKind{"float": catalog.Real, "float(24)": catalog.Real, "FLOAT(53)": catalog.Double} {
		got, err := catalog.ParseType(text)
		require.NoError(t, err)
		require.Equal(t, want.Type(), got, text)
	}
}
