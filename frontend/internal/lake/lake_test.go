package lake_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lake"
)

func TestDefinitions(t *testing.T) {
	datadriven.RunTest(t, "testdata/definitions", func(t *testing.T, d *datadriven.TestData) string {
		require.NotEqual(t, lake.Unlike, lake.Recognize(d.Input), d.Pos)
		cat, err := lake.Read(d.Input)
		windows, windowsErr := lake.Read(strings.ReplaceAll(d.Input, "\n", "\r\n"))
		if err != nil {
			require.NotNil(t, windowsErr)
			return fmt.Sprintf("at %.12q: %s", d.Input[err.Offset:], err.Cause)
		}
		require.Nil(t, windowsErr)
		require.Equal(t, cat.Tables, windows.Tables)
		var out strings.Builder
		for _, table := range cat.Tables {
			describe(t, &out, table)
		}
		for _, v := range cat.Views {
			fmt.Fprintf(&out, "view %s %v in %s: %q\n", v.Name, v.Columns, v.Dialect, v.SQL)
		}
		return out.String()
	})
}

func describe(t *testing.T, out *strings.Builder, table *catalog.Table) {
	saved, err := json.Marshal(table)
	require.NoError(t, err)
	head, _, _ := strings.Cut(string(saved), `,"columns":[{`)
	fmt.Fprintln(out, strings.ReplaceAll(head[1:], `"`, ""))
	for _, c := range table.Columns {
		fmt.Fprintf(out, "  %s %s%s%s%s\n", c.Name, c.Type, map[bool]string{true: " padded"}[c.Declared != nil],
			map[bool]string{true: " not null"}[c.NotNull], map[bool]string{true: " default"}[c.HasDefault])
	}
}

func TestBucketFunctionsNeverLineUp(t *testing.T) {
	cat, err := lake.Read(`
CREATE TABLE trino1 (k varchar) WITH (bucketed_by = ARRAY['k'], bucket_count = 8)
CREATE TABLE hive1 (k string) CLUSTERED BY (k) INTO 8 BUCKETS
CREATE TABLE trino2 (k varchar) WITH (bucketed_by = ARRAY['k'], bucket_count = 8, bucketing_version = 2)
CREATE TABLE hive2 (k string) CLUSTERED BY (k) INTO 8 BUCKETS TBLPROPERTIES ('bucketing_version'='2')
CREATE TABLE spark3 (k string) USING parquet CLUSTERED BY (k) INTO 8 BUCKETS
CREATE TABLE athena3 (k string) CLUSTERED BY (k) INTO 8 BUCKETS TBLPROPERTIES ('bucketing_format'='spark')
CREATE TABLE trino4 (k varchar) WITH (partitioning = ARRAY['bucket(k, 8)'])
CREATE TABLE spark4 (k string) USING iceberg PARTITIONED BY (bucket(8, k))
CREATE TABLE hive5 (k varchar(9)) CLUSTERED BY (k) INTO 8 BUCKETS`)
	require.Nil(t, err)
	for _, a := range cat.Tables {
		for _, b := range cat.Tables {
			_, linesUp := a.Reader().Common(*a.Bucketing(a.Layout), *b.Bucketing(b.Layout))
			require.Equal(t, a.Name[len(a.Name)-1] == b.Name[len(b.Name)-1], linesUp, "%s and %s", a.Name, b.Name)
		}
	}
}

func TestPostgresIsNotLikely(t *testing.T) {
	require.NotEqual(t, lake.Likely, lake.Recognize(`
CREATE TABLE t (a int, location text) WITH (fillfactor='70'); -- STORED AS ORC
COMMENT ON TABLE t IS 'an external table';
CREATE FUNCTION f() RETURNS void SECURITY DEFINER AS $$ UPDATE t SET a = 1, location = 'x' $$ LANGUAGE sql;`))
	require.Equal(t, lake.Unlike, lake.Recognize("--\r\n-- PostgreSQL database dump\r\nCOMMENT ON TABLE t IS 'Once\r\nstored as parquet';"))
}

func FuzzRead(f *testing.F) {
	cases, err := os.ReadFile("testdata/definitions")
	require.NoError(f, err)
	for text := range strings.SplitSeq(string(cases), "\nread\n") {
		script, _, _ := strings.Cut(text, "\n----\n")
		for cut := len(script); cut > 0; cut -= 37 {
			f.Add(script[:cut])
		}
	}
	f.Fuzz(func(t *testing.T, script string) {
		if cat, err := lake.Read(script); err != nil {
			require.LessOrEqual(t, err.Offset, len(script))
		} else {
			for _, table := range cat.Tables {
				require.NoError(t, table.Validate())
			}
		}
	})
}
