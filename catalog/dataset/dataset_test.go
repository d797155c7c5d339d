package dataset

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

func open(t *testing.T) *sql.DB {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func rowsOf(t *testing.T, db *sql.DB, query string) [][]string {
	rows, err := queryStrings(t.Context(), db, query)
	require.NoError(t, err)
	return rows
}

// folder makes a folder of files, given as path and content in turn.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o666))
	}
	return dir
}

func analyzed(t *testing.T, dir string) string {
	cat, warnings, err := Analyze(t.Context(), dir, nil)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	data, err := cat.MarshalJSON()
	require.NoError(t, err)
	return string(data)
}

const sales = `id,price,day,zip,"it's ""x"""
1,2.5,2024-01-31,007,é
2,,2024-02-01,120,#b
3,-4,2024-02-01,120,
`

func salesTable() *catalog.Table {
	return &catalog.Table{Name: "Sales", PrimaryKey: []string{"id"}, Columns: []catalog.Column{
		{Name: "DAY", Type: catalog.Date.Type()},
		{Name: "id", Type: catalog.Integer.Type()},
		{Name: "price", Type: catalog.DecimalType(5, 2)},
		{Name: `it's "x"`, Type: catalog.Varchar.Type()},
	}}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sales, ",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":         sales,
		"bom and crlf":  "\ufeff" + strings.ReplaceAll(sales, "\n", "\r\n"),
		"utf-16, tabs":  utf16,
		"trailing mark": strings.ReplaceAll(sales, "\n", ",\n"),
		"mixed ends":    strings.Replace(sales, "\n", "\r\n", 2),
		"old mac":       strings.ReplaceAll(sales, "\n", "\r"),
		"blank lines":   strings.Replace(sales, "\n", "\n  \n\n", 2),
		"padded":        strings.ReplaceAll(sales, ",", ", "),
		"sep line":      "sep=;\n" + strings.ReplaceAll(sales, ",", ";"),
		"semicolons":    strings.ReplaceAll(sales, ",", ";"),
		"decimal comma": strings.NewReplacer(",", ";", ".", ",").Replace(sales),
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, "sales.csv", text)
			assert.Equal(t, `{"format":1,"tables":[
  {"name":"sales","rows":3,"columns":[
    {"name":"id","type":"bigint","distinct":3,"null_fraction":0,"min":1,"max":3},
    {"name":"price","type":"double","distinct":2,"null_fraction":0.333333,"min":-4.0,"max":2.5},
    {"name":"day","type":"date","distinct":2,"null_fraction":0,"min":"2024-01-31","max":"2024-02-01"},
    {"name":"zip","type":"varchar","distinct":2,"null_fraction":0,"min":"007","max":"120","width":3},
    {"name":"it's \"x\"","type":"varchar","distinct":2,"null_fraction":0.333333,"min":"#b","max":"é","width":2}
  ]}
]}`, analyzed(t, dir))

			db := open(t)
			require.NoError(t, Load(t.Context(), db, dir, salesTable()))
			assert.Equal(t,
				[][]string{{"2024-01-31", "1", "2.50", "é"}, {"2024-02-01", "2", "-", "#b"}, {"2024-02-01", "3", "-4.00", "-"}},
				rowsOf(t, db, "SELECT coalesce(COLUMNS(*)::varchar, '-') FROM sales"))
		})
	}
}

func TestHiveFolders(t *testing.T) {
	dir := filepath.Join(folder(t,
		"env=prod/c/region=eu/1.csv", "n\n1\n2\n", "env=prod/c/region=us/1.csv", "n\n3\n",
		"env=prod/c/_temporary/2.csv", "n\n9\n", "env=prod/notes.md", ""), "env=prod")
	db := open(t)
	_, err := db.Exec("COPY (SELECT i::utinyint AS n, [i] AS list, 2020 + i % 2 AS year FROM range(4) r(i)) TO " +
		duck.Literal(filepath.Join(dir, "p")) + " (FORMAT parquet, PARTITION_BY year)")
	require.NoError(t, err)
	assert.Equal(t, `{"format":1,"tables":[
  {"name":"c","rows":3,"partitioned_by":["region"],"columns":[
    {"name":"n","type":"bigint","distinct":3,"null_fraction":0,"min":1,"max":3},
    {"name":"region","type":"varchar","distinct":2,"null_fraction":0,"min":"eu","max":"us","width":2}
  ]},
  {"name":"p","rows":4,"partitioned_by":["year"],"columns":[
    {"name":"n","type":"smallint","distinct":4,"null_fraction":0,"min":0,"max":3},
    {"name":"list","type":"array(bigint)","distinct":4,"null_fraction":0},
    {"name":"year","type":"bigint","distinct":2,"null_fraction":0,"min":2020,"max":2021}
  ]}
]}`, analyzed(t, dir))
}

func TestHeaderOnlyIsAnEmptyTable(t *testing.T) {
	header, _, _ := strings.Cut(sales, "\n")
	db := open(t)
	require.NoError(t, Load(t.Context(), db, folder(t, "sales.csv", header+"\n"), salesTable()))
	assert.Empty(t, rowsOf(t, db, "FROM sales"))
	assert.Equal(t, [][]string{{"DATE"}, {"INTEGER"}, {"DECIMAL(5,2)"}, {"VARCHAR"}}, rowsOf(t, db, "SELECT column_type FROM (DESCRIBE sales)"))
}

func TestLoadRefuses(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"\n3,", "\n3.5,", `column "id" holds "3.5", which is not of type integer`},
		{"2.5", `2.555`, `column "price" holds "2.555", which is not of type decimal(5,2)`},
		{"2024-01-31", "01/02/24", `column "day" holds "01/02/24", which is not of type date`},
		{"\n3,", "\n2,", "primary key (id) is not unique: several rows have 2"},
		{"\n3,", "\n,", `column "id" holds NULL`},
		{"price", "prize", `has no column "price"; did you mean "prize"?`},
	} {
		err := Load(t.Context(), open(t), folder(t, "sales.csv", strings.Replace(sales, c.old, c.new, 1)), salesTable())
		assert.ErrorContains(t, err, "sales.csv: ")
		assert.ErrorContains(t, err, c.want)
	}
	assert.ErrorContains(t, Load(t.Context(), open(t), folder(t), salesTable()), `no data for table "Sales"`)
	assert.ErrorContains(t, Load(t.Context(), open(t), folder(t, "sales.csv", sales, "sales/1.csv", sales), salesTable()), "keep one")
}

func TestAnalyzeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"a\ncaf\xe9\n":               "line 2 is not valid UTF-8",
		"Sales by day,,,,\n" + sales: "the first line has no name for column",
		"a,b\n1,2\n3\n4,5\n":         "line 3 does not have the header's 2 fields, but 1",
		"a;b\n1;2\n3;\"x\n4;5\n":     `line 3: extraneous or missing " in quoted-field`,
	} {
		_, _, err := Analyze(t.Context(), folder(t, "sales.csv", text), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnalyzeWarns(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2\n2,n/a\n3,4\n":            `column "b" is taken as text, because "n/a" is not a plain number`,
		"a,b\n1,\"1,234.50\"\n2,(3)\n":      `because "(3)" is not a plain number`,
		"a,b\n1,01/02/2024\n2,13/02/2024\n": `because "01/02/2024" is not a date written as YYYY-MM-DD`,
		"a,b\n1,2\n,\n":                     "lines with only empty fields count as rows; it has 1",
		"Sales,2024\na,b,c\n4,5,6\n7,8,9\n": `the header is taken to be line 2, "a,b,c"`,
	} {
		_, warnings, err := Analyze(t.Context(), folder(t, "sales.csv", text), nil)
		require.NoError(t, err)
		require.Len(t, warnings, 1, text)
		assert.Contains(t, warnings[0], want)
	}
}
