package dataset

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// outcome returns the sorted rows of table t in dir, as "1|a; 2|∅", and then any
// warnings; or else the error. With no columns, it analyses the folder for them.
func outcome(t *testing.T, dir, columns string) string {
	want, warnings := table(t, strings.Fields(columns)...), []string(nil)
	if columns == "" {
		var cat *catalog.Catalog
		var err error
		if cat, warnings, err = Analyze(t.Context(), dir, nil); err != nil {
			return "error: " + err.Error()
		}
		want = cat.Table("t")
	}
	db := open(t)
	loaded, err := LoadWithWarnings(t.Context(), db, dir, want)
	if err != nil {
		return "error: " + err.Error()
	} else if columns == "" {
		assert.Subset(t, warnings, loaded)
	} else {
		warnings = loaded
	}
	var rows []string
	for _, row := range rowsOf(t, db, "SELECT coalesce(COLUMNS(*)::varchar, '∅') FROM t ORDER BY ALL") {
		rows = append(rows, strings.Join(row, "|"))
	}
	return strings.Join(append([]string{strings.Join(rows, "; ")}, warnings...), " warning: ")
}

// assertOutcome compares an outcome with want, in which … stands for any text.
func assertOutcome(t *testing.T, want, got string) {
	t.Helper()
	assert.Regexp(t, "(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")+"$", got)
}

// parquetFolder makes a folder of files, given as path and select list in turn. In
// place of a list may be a file in testdata, which pyarrow wrote since DuckDB cannot.
func parquetFolder(t *testing.T, files ...string) string {
	dir, db := t.TempDir(), open(t)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		data, err := os.ReadFile(filepath.Join("testdata", files[i+1]+".parquet"))
		if err == nil {
			err = os.WriteFile(path, data, 0o666)
		} else {
			_, err = db.Exec("COPY (SELECT " + files[i+1] + ") TO " + duck.Literal(path) + " (FORMAT parquet)")
		}
		require.NoError(t, err)
	}
	return dir
}

func TestParquetIsReadExactlyOrRefused(t *testing.T) {
	parts := func(a, b string) []string { return []string{"t/a", a, "t/b", b} }
	acid := func(a, b string) []string { return []string{"t/" + a + "/p", "1 AS v", "t/" + b + "/p", "2 AS v"} }
	keyed := func(a, b string) []string { return []string{"t/k=" + a + "/p", "1 AS v", "t/k=" + b + "/p", "2 AS v"} }
	for name, c := range map[string]struct {
		files         []string
		columns, want string
	}{
		"scales":             {parts("1.75 AS v", "5::decimal(38,0) AS v"), "v decimal(20,2)", `error: …"v" is DECIMAL(3,2) in a, but DECIMAL(38,0)…change 1.75…`},
		"bigint, double":     {parts("9007199254740993 AS v", "1::double AS v"), "v bigint", "error: …change 9007199254740993…"},
		"integer, float":     {parts("1::float AS v", "16777217 AS v"), "", "error: …change 16777217…"},
		"decimal, double":    {parts("1.1::decimal(38,18) AS v", "2::double AS v"), "", "1.1; 2.0"},
		"declared double":    {parts("0.12345678901234567891 AS v", "2::double AS v"), "v double", "0.123456789012345…; 2.0"},
		"undeclared":         {parts("1 AS k, 9007199254740993 AS v", "2 AS k, 1::double AS v"), "k int", "1; 2"},
		"in lists":           {parts("[1::float] AS v", "[16777217] AS v"), "", "error: …change [16777217]…"},
		"widened":            {parts("1 AS v, 1.5 AS w, NULL AS x", "2::double AS v, 2.25 AS w, true AS x, 3 AS y"), "", "1.0|1.50|∅|∅; 2.0|2.25|true|3"},
		"struct widened":     {parts("{a: 1} AS v", "{a: 2, b: 3} AS v"), "", "{'a': 1, 'b': NULL}; {'a': 2, 'b': 3}"},
		"units":              {parts("timestamp '2024-01-01' AS v", "'2024-01-02'::timestamptz_ns AS v"), "", "2024-01-01 00:00:00+00; 2024-01-02 00:00:00+00"},
		"number, text":       {parts("9 AS v", "'10' AS v"), "", "10; 9 warning: …taken as text"},
		"spaced name":        {parts(`1 AS "v "`, "2 AS v"), "v int", "error: …spaces around the name…"},
		"binary text":        {[]string{"t/a", "encode('Zürich') AS v"}, "v varchar", "Zürich"},
		"binary":             {[]string{"t/a", `'\xFF'::blob AS v`}, "v varchar", "error: …not of type varchar"},
		"text as bytes":      {[]string{"t/a", `'\x41' AS v`}, "v blob", `\x5Cx41`},
		"long decimal":       {[]string{"t/a", "decimal-76"}, "v decimal(38,3)", "error: …more than 38 digits…"},
		"long, no catalog":   {[]string{"t/a", "decimal-76"}, "", "1.2345…e+19 warning: …only as a double"},
		"int96":              {[]string{"t/a", "int96-nanoseconds"}, "v timestamp", `error: …"v" has nanoseconds…`},
		"int96, far":         {[]string{"t/a", "int96-year-9999"}, "", "9999-12-31 00:00:00"},
		"text keys":          {keyed("2024-1-5", "10-1-2"), "v int k varchar", "1|2024-1-5; 2|10-1-2"},
		"short years":        {keyed("01-02-24", "15-03-24"), "", "1|01-02-24; 2|15-03-24"},
		"hex keys":           {keyed("0x1F", "7"), "", "1|0x1F; 2|7"},
		"versions":           {keyed("1.10", "1.1"), "", "1|1.10; 2|1.1"},
		"NA key":             {keyed("NA", "7"), "", "1|NA; 2|7"},
		"escaped time keys":  {keyed("2024-01-05T10%3A00%3A00", "2024-01-05T11%3A00%3A00"), "", "1|2024-01-05 10:00:00; 2|2024-01-05 11:00:00"},
		"fraction keys":      {keyed("9.25", "10.5"), "", "1|9.25; 2|10.5"},
		"versions alike":     {keyed("3.10", "3.11"), "", "1|3.10; 2|3.11"},
		"long fraction":      {keyed("0.1234567890123456789", "0.5"), "", "1|0.1234567890123456789; 2|0.5"},
		"later version":      {keyed("1.10", "1.2"), "", "1|1.10; 2|1.2"},
		"code keys":          {keyed("1e5", "7"), "", "1|1e5; 2|7"},
		"only NULL in file":  {[]string{"t/k=x/p", "NULL AS k"}, "", "x"},
		"empty key":          {keyed("", "7"), "", "1|∅; 2|7"},
		"typed by the file":  {[]string{"t/k=1.5/p", "1.50 AS k"}, "", "1.50"},
		"int96 in a list":    {[]string{"t/a", "int96-list"}, "", `error: …"v" has nanoseconds…`},
		"long in a row":      {[]string{"t/a", "decimal-in-row"}, "", `… warning: …"v" has a decimal of more than 38 digits…`},
		"one name twice":     {[]string{"t/a", "two-ids"}, "id int", `error: …two columns are named "id"`},
		"nanoseconds":        {[]string{"t/a", "make_timestamp_ns(1) AS v"}, "", "1970-01-01 00:00:00.000000001 warning: …type is unknown…"},
		"offset keys":        {keyed("2024-01-05T10:00:00+02:00", "2024-01-05T11:00:00Z"), "", "1|2024-01-05 08:00:00+00; 2|2024-01-05 11:00:00+00"},
		"null keys":          {keyed("NULL", "7"), "", "1|∅; 2|7"},
		"offsets":            {keyed("2024-01-01T10%3A00%3A00+02", "__HIVE_DEFAULT_PARTITION__"), "v int k timestamptz", "1|2024-01-01 08:00:00+00; 2|∅"},
		"key in file":        {[]string{"t/k=01/p", "1 AS k, 2 AS v"}, "k int v int", "1|2"},
		"bare file and keys": {[]string{"t/a", "1 AS v", "t/k=1/p", "2 AS v"}, "", "error: …a and k=1/p are not in key=value folders with the same keys…"},
		"other keys":         {[]string{"t/j=1/p", "1 AS v", "t/k=1/p", "2 AS v"}, "v int", "error: …with the same keys…"},
		"keys reordered":     {[]string{"t/j=1/k=2/p", "1 AS v", "t/k=3/j=4/p", "2 AS v"}, "j int k int", "1|2; 4|3"},
		"acid, overwritten":  {acid("base_0000002_v0000009", "delta_0000001_0000001_0000"), "", "error: …Hive ACID…base_0000002_v0000009 deletes or replaces…"},
		"acid, compacted":    {acid("delta_0000001_0000002", "delta_0000002_0000002_0000"), "v int", "error: …Hive ACID…"},
		"acid, converted":    {acid("base_0000001", "."), "", "error: …Hive ACID…"},
		"acid, deleted":      {acid("k=1/delta_0000001_0000001", "k=1/delete_delta_0000002_0000002"), "", "error: …Hive ACID…delete_delta…"},
		"acid, appended":     {acid("base_0000001", "delta_0000002_0000002_0000"), "", "1; 2 warning: …aborted writes…"},
		"acid, one write":    {acid("delta_0000001_0000001_0000", "delta_0000001_0000001_0001"), "", "1; 2 warning: …aborted writes…"},
		"not acid":           {acid("base_2023", "base_20240101"), "", "1; 2"},
		"other key":          {[]string{"t/k=2024-01-01/p", "timestamp '2024-01-01 10:30:00' AS k"}, "", `error: …holds "2024-01-01 10:30:00" in a file whose folder says "2024-01-01"…`},
	} {
		t.Run(name, func(t *testing.T) { assertOutcome(t, c.want, outcome(t, parquetFolder(t, c.files...), c.columns)) })
	}
}

func TestAFolderAboveTheDataReplacesNoColumn(t *testing.T) {
	for _, outer := range []string{"v=9", "k=9", "w=9"} {
		assertOutcome(t, "2|1", outcome(t, filepath.Join(parquetFolder(t, outer+"/t/k=1/p", "2 AS v"), outer), ""))
	}
}

func TestPandasDurationsAreWarnedOf(t *testing.T) {
	dir := t.TempDir()
	_, err := open(t).Exec("COPY (SELECT 60 AS v) TO " + duck.Literal(filepath.Join(dir, "t.parquet")) +
		` (KV_METADATA {pandas: '{"columns": [{"name": "v", "numpy_type": "timedelta64[s]"}]}'})`)
	require.NoError(t, err)
	assertOutcome(t, `60 warning: …"v" is pandas' timedelta64[s]…`, outcome(t, dir, ""))
}
