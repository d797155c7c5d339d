package dataset

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// table describes a table t by pairs of name and type.
func table(t *testing.T, columns ...string) *catalog.Table {
	out := &catalog.Table{Name: "t"}
	for i := 0; i < len(columns); i += 2 {
		typ, err := catalog.ParseType(columns[i+1])
		require.NoError(t, err)
		out.Columns = append(out.Columns, catalog.Column{Name: columns[i], Type: typ})
	}
	return out
}

func TestValuesAreExactOrRefused(t *testing.T) {
	const refused = ""
	db := open(t)
	for _, c := range []struct{ stored, typ, want string }{
		{"'1.50'", "decimal(5,1)", "1.5"},
		{"'15e-1'", "decimal(5,1)", "1.5"},
		{"'1.55'", "decimal(5,1)", refused},
		{"'155e-2'", "decimal(5,1)", refused},
		{"'9007199254740993.5'", "bigint", refused},
		{"'16777217'", "float", refused},
		{"'123456790'", "float", "123456790.0"},
		{"'1e400'", "double", refused},
		{"'-inf'", "double", "-inf"},
		{"'2024-01-05 00:00:00'", "date", "2024-01-05"},
		{"'2024-01-05 17:45:00'", "date", refused},
		{"'2024-01-05T10:00:00Z'", "timestamp", "2024-01-05 10:00:00"},
		{"'2024-01-05 10:00:00+05:00'", "timestamp", refused},
		{"'2024-01-05 10:00:00+05:00'", "timestamptz", "2024-01-05 05:00:00+00"},
		{"'2024-01-05 10:00:00.123456789'", "timestamptz", refused},
		{"'2024-07-01 10:00:00 Europe/London'", "timestamptz", "2024-07-01 09:00:00+00"},
		{"'2024-07-01 10:00:00 GMT'", "timestamptz", "2024-07-01 10:00:00+00"},
		{"'2024-07-01 10:00:00 BST'", "timestamptz", refused},
		{"'2024-01-05 10:00:00 ist'", "timestamptz", refused},
		{"'2024-01-05 10:00:00 PM'", "timestamptz", refused},
		{"'2024-01-05 10:00:00 CET'", "timestamptz", "2024-01-05 09:00:00+00"},
		{"'2024-01-05 10:00:00 EST'", "timestamptz", "2024-01-05 15:00:00+00"},
		{"'2024-01-05 10:00:00 Japan'", "timestamptz", "2024-01-05 01:00:00+00"},
		{"'2024-01-05 10:00:00 PST8PDT'", "timestamptz", "2024-01-05 18:00:00+00"},
		{"'10:00:00+02'", "time", refused},
		{"'1 day 00:00:01.123456000'", "interval", "1 day 00:00:01.123456"},
		{"'1.5 days 1.001 ms'", "interval", "1 day 12:00:00.001001"},
		{"'0 days 00:00:01.123456789'", "interval", refused},
		{"'0.0000001 seconds'", "interval", refused},
		{"'1.0005 ms'", "interval", refused},
		{"'1.5 microseconds'", "interval", refused},
		{"'[1.0, NULL, 2]'", "array(integer)", "[1, NULL, 2]"},
		{"'[]'", "array(integer)", "[]"},
		{"'[[1], NULL, []]'", "array(array(integer))", "[[1], NULL, []]"},
		{"'[a b, NULL]'", "array(varchar)", "[a b, NULL]"},
		{"'{a: 2024-01-02}'", "row(a date, b integer)", "{'a': 2024-01-02, 'b': NULL}"},
		{"'(1, x)'", "row(integer, varchar)", "(1, x)"},
		{"'{1=2.5}'", "map(integer, double)", "{1=2.5}"},
		{"'1'", "array(integer)", refused},
		{"'[1.5, 2]'", "array(integer)", refused},
		{"'[x, 2]'", "array(integer)", refused},
		{"'[maybe]'", "array(boolean)", refused},
		{"'[[1], [1.255]]'", "array(array(decimal(5,2)))", refused},
		{"'[[1], 2]'", "array(array(integer))", refused},
		{"'[2024-01-02 10:00:00]'", "array(date)", refused},
		{"'[2024-01-02 10:00:00+05]'", "array(timestamp)", refused},
		{"'{a: 1, b: [1.5]}'", "row(a integer, b array(integer))", refused},
		{"'(1.5, x)'", "row(integer, varchar)", refused},
		{"'{1.5=2}'", "map(integer, integer)", refused},
		{"'{1=2.5}'", "map(integer, integer)", refused},
		{"[1.5]", "array(integer)", refused},
		{"1.25", "decimal(5,1)", refused},
		{"0.1::double", "float", "0.1"},
		{"9007199254740993", "double", refused},
		{"2", "boolean", refused},
		{"timestamp '2024-01-05 17:45:00'", "date", refused},
		{"'2024-01-05 10:00:00.000001'::timestamp_ns", "timestamp", "2024-01-05 10:00:00.000001"},
		{"'2024-01-05 10:00:00.000000001'::timestamp_ns", "timestamp", refused},
		{"'2024-01-05 10:00:00.000000001Z'::timestamptz_ns", "timestamptz", refused},
	} {
		dir := t.TempDir()
		_, err := db.Exec("DROP TABLE IF EXISTS t; COPY (SELECT " + c.stored + " AS v) TO " + duck.Literal(filepath.Join(dir, "t.parquet")))
		require.NoError(t, err)
		if err := Load(t.Context(), db, dir, table(t, "v", c.typ)); c.want == refused {
			assert.ErrorContains(t, err, "which is not of type "+c.typ, c.stored)
		} else if assert.NoError(t, err, c.stored) {
			assert.Equal(t, c.want, rowsOf(t, db, "SELECT v::varchar FROM t")[0][0])
		}
	}
}

func TestNoFileIsPassedOver(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte("id,n\n2,5\n"))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	const plain = "id,n\n1,10\n"
	db := open(t)
	for want, files := range map[string][]string{
		"1 5":                    {"t.csv.gz", zipped.String()},
		"2 15":                   {"t/a.csv", plain, "t/b.csv.gz", zipped.String(), "t/README.md", "x", "t/c.csv", "", "t/_SUCCESS", ""},
		"1 6":                    {"t.csv.bz2", "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xd0\xdc\x1a\x91\x00\x00\x03\xd9\x00\x00\x10\x00\x04\x11\x00\x04\x21\x20\x00\x22\x19\x3d\x10\x86\x02\x84\x25\x6f\xc5\xdc\x91\x4e\x14\x24\x34\x37\x06\xa4\x40"},
		"1 7":                    {"t.csv.zst", string(encoder.EncodeAll([]byte("id,n\n2,7\n"), nil))},
		"1 10":                   {"t.csv", plain, "t.txt", "a note"},
		"gzip: invalid header":   {"t.csv.gz", plain},
		"2 34":                   {"t.dat", "1|10|\n2|24|\n"},
		"2 20":                   {"t/a.csv", plain, "t/a.csv.metadata", "x", "t/b.csv", plain},
		"0 0":                    {"t/_SUCCESS", "", "t/part-0.csv", ""},
		"t.json is neither":      {"t.json", "{}"},
		"notices.txt is neither": {"t/a.csv", plain, "t/notices.txt", plain},
		"000000_0~ is neither":   {"t/000000_0", plain, "t/000000_0~", plain},
		"Hudi":                   {"t/a.csv", plain, "t/.hoodie_partition_metadata", "x"},
		"DuckLake":               {"t/a.csv", plain, "t/ducklake-1-delete.parquet", "x"},
		"3 7":                    {"t.csv", "id,n\n1,\\N\n2,NULL\n3,7\n"},
		"2 30":                   {"t.csv", "1,10\n2,20\n"},
		"2 31":                   {"t.tbl", "1|10|\n2|21|\n"},
		"2 32":                   {"t/n=16/a.csv", "1\n2\n"},
		"2 33":                   {"t.csv", "id|n\n1|10|\n2|23|\n"},
		"3 fields for their 2":   {"t.csv", "1,10,0\n2,20,0\n"},
		`holds "key"`:            {"t.csv", "key,number\n1,10\n"},
		"only some of the files": {"t/a.csv", plain, "t/b.csv", "2,5\n"},
		"b.orc is neither":       {"t/a.csv", plain, "t/b.orc", "ORC"},
		"Delta Lake":             {"t/a.csv", plain, "t/_delta_log/0.json", "{}"},
		"Iceberg":                {"t/data/a.csv", plain, "t/metadata/a.avro", "x", "t/metadata/v1.metadata.json", "{}"},
		"two columns":            {"t.csv", "id,n,N\n1,2,3\n"},
		"the header's 3 fields":  {"t.csv", "id|n|\n1|4\n2|9\n"},
	} {
		_, err := db.Exec("DROP TABLE IF EXISTS t")
		require.NoError(t, err)
		if err := Load(t.Context(), db, folder(t, files...), table(t, "id", "int", "n ", "int")); err != nil {
			assert.ErrorContains(t, err, want)
		} else {
			assert.Equal(t, want, strings.Join(rowsOf(t, db, `SELECT count(*), coalesce(sum("n "), 0)::int FROM t`)[0], " "))
		}
	}

	dir := folder(t, "p/_SUCCESS", "")
	_, err = db.Exec("COPY (FROM range(3)) TO " + duck.Literal(filepath.Join(dir, "p", "000000_0")) + " (FORMAT parquet)")
	require.NoError(t, err)
	assert.Contains(t, analyzed(t, dir), `"rows":3`)
}

func TestALinkCountsNoFileTwice(t *testing.T) {
	dir := folder(t, "t/k=1/v1/a.csv", "n\n5\n")
	require.NoError(t, os.Symlink("k=1", filepath.Join(dir, "t", "k=2")))
	assertOutcome(t, "5|1; 5|2", outcome(t, dir, ""))
	require.NoError(t, os.Symlink("v1", filepath.Join(dir, "t", "k=1", "latest")))
	assertOutcome(t, "error: …are one file…", outcome(t, dir, ""))
}

func TestAnalyzeLosesNothing(t *testing.T) {
	got := analyzed(t, folder(t, "t.csv", "a,b\n-12345678901234567.89,0.10000000000000001\n1.5,0.30000000000000004\n"))
	assert.Contains(t, got, `"a","type":"decimal(38,2)"`)
	assert.Contains(t, got, `"b","type":"double"`)
	assert.Contains(t, analyzed(t, folder(t, "t.csv", "phone,change\n+4915112345678,+5\n+14155550123,-3\n")), `"phone","type":"varchar"`)
	for cell, want := range map[string]string{
		"2024-01-01 10:00-11:00": "varchar", "2024-01-01 10:00:00-11:00:00": "varchar", "2024-01-01 09:00:00-17:00": "varchar",
		"2024-01-01 10:00:00-05": "timestamptz", "2024-01-01T10:00:00.5-0330": "timestamptz", "2024-01-01 10:00:00+13:00": "timestamptz",
	} {
		assert.Contains(t, analyzed(t, folder(t, "t.csv", "id,at\n1,"+cell+"\n")), `"at","type":"`+want+`"`, cell)
	}
	for text, want := range map[string]string{"a,b\n1," + strings.Repeat("x", longestLine): "line 2 is longer than 2 MB", "Sales\na,b\n1,2\nend\n": "line 2 has commas", "1,Oslo\n2,Bergen\n": "looks like a row", "a,b\n1,2,3\n4,5,6\n7,8,9\n": "line 2 does not have"} {
		_, _, err := Analyze(t.Context(), folder(t, "t.csv", text), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestNanosecondsAreNotCountedAsNull(t *testing.T) {
	dir := t.TempDir()
	_, err := open(t).Exec("COPY (SELECT make_timestamp_ns(i * 1001) AS v FROM range(50) t(i)) TO " + duck.Literal(filepath.Join(dir, "t.parquet")))
	require.NoError(t, err)
	cat, warnings, err := Analyze(t.Context(), dir, nil)
	require.NoError(t, err)
	assert.Zero(t, *cat.Tables[0].Columns[0].NullFraction)
	assert.InDelta(t, 50, *cat.Tables[0].Columns[0].Distinct, 0)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `column "v" has nanoseconds in 49 rows`)
}

func TestAHeadingThatIsAlsoAValueIsDoubted(t *testing.T) {
	for text, doubted := range map[string]bool{
		"Oslo,NO\nLund,SE\nBergen,NO\n":   true,
		"city,land\nLund,SE\nBergen,NO\n": false,
		"word,n\nword,3\nother,4\n":       false,
	} {
		_, warnings, err := Analyze(t.Context(), folder(t, "t.csv", text), nil)
		require.NoError(t, err)
		assert.Equal(t, doubted, strings.Contains(strings.Join(warnings, " "), "may be a row"), text)
	}
}
