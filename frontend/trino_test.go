package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/verify/sim"
)

func ExampleDialect() {
	for _, dialect := range []frontend.Dialect{frontend.DuckDB, frontend.Trino} {
		q, err := dialect.Parse("SELECT 7 / 2", nil)
		if err != nil {
			panic(err)
		}
		fmt.Println(dialect, q.Columns.Get(outputOf(q).Cols[0]).Type)
	}
	// Output:
	// duckdb double
	// trino integer
}

// TestTrinoBinding shows the plan or the error for each line of a case.
func TestTrinoBinding(t *testing.T) {
	cat := sampleCatalog(t)
	datadriven.RunTest(t, "testdata/trino/binding", func(_ *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		for line := range strings.SplitSeq(d.Input, "\n") {
			if q, err := frontend.Trino.Parse(line, cat); err != nil {
				fmt.Fprintln(&out, err)
			} else {
				fmt.Fprintln(&out, strings.ReplaceAll(strings.TrimSpace(outline(q)), "\n", " | "))
			}
		}
		return out.String()
	})
}

func TestTrinoTextAsPeopleSaveIt(t *testing.T) {
	cat := sampleCatalog(t)
	clean, err := frontend.Trino.Parse(`select count(*) from t where s = '\;'`, cat)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeff" + `select count(*) from t where s = '\;';`,
		"select count(*)\r\nfrom t -- why; not\r\nwhere s = '\\;'\r\n;\r\n",
		"-- old Mac\rselect count(*)\rfrom t\rwhere s = '\\;'",
		`/* a; /* b */ ;; SELECT COUNT(*) FROM "HIVE"."Tpch"."T" WHERE "S" = '\;' -- no newline`,
		`EXPLAIN (TYPE DISTRIBUTED, FORMAT JSON) select count(*) from t where s = '\;'`,
		`explain analyze verbose (select count(*) from t where s = '\;')`,
		"select\u00a0count(*) from\u00a0t where\u202fs\u00a0=\u00a0'\\;'\u200b",
	} {
		statements, err := frontend.Trino.Split("q.sql", text)
		require.NoError(t, err, text)
		require.Len(t, statements, 1, text)
		q, err := statements[0].Parse(cat)
		require.NoError(t, err, text)
		assert.Equal(t, outline(clean), outline(q), text)
		assert.NotContains(t, strings.ToLower(statements[0].Query()), "explain")
	}
}

func TestTrinoErrorsNameTheirPlaceInTheFile(t *testing.T) {
	statements, err := frontend.Trino.Split("q.sql", "select 'é', nope;\r\n\r\nselect 1,\r\n\t'日本' +;\nselect “a”")
	require.NoError(t, err)
	var got []string
	for _, s := range statements {
		_, err := s.Parse(nil)
		got = append(got, fmt.Sprint(err))
	}
	assert.Equal(t, []string{
		`q.sql:1:13: unknown column "nope"`,
		"q.sql:4:8: syntax error at end of input: expected an expression",
		`q.sql:5:8: syntax error at or near "“": expected an expression (this line has curly quotes; use straight ones)`,
	}, got)
	_, err = frontend.Trino.Split("q.sql", "select 'caf\xe9'")
	assert.EqualError(t, err, "q.sql:1:12: the text is not valid UTF-8")
}

func TestAViewKeepsItsDialect(t *testing.T) {
	cat := &catalog.Catalog{Views: []*catalog.View{{Name: "own", SQL: "SELECT 7 / 2 AS x", Dialect: "trino"}, {Name: "plain", SQL: "SELECT 7 / 2 AS x"}}}
	for dialect, want := range map[frontend.Dialect]string{frontend.DuckDB: "[integer double]", frontend.Trino: "[integer integer]"} {
		q, err := dialect.Parse("SELECT own.x, plain.x FROM own, plain", cat)
		require.NoError(t, err)
		cols := outputOf(q).Cols
		assert.Equal(t, want, fmt.Sprint([]catalog.Type{q.Columns.Get(cols[0]).Type, q.Columns.Get(cols[1]).Type}))
	}
}

func TestTrinoLimits(t *testing.T) {
	const levels, expanded = "limit of 1000 levels", "with its views, CTEs and aliases expanded"
	cat := sampleCatalog(t)
	for _, q := range []sized{
		{name: "union", sql: series(900, "select * from t where a = #", " union all ")},
		{name: "sum", sql: "select " + series(900, "a", " + ") + " from t"},
		{name: "in list", sql: "select * from t where b in (" + series(20_000, "#", ", ") + ")"},
		{name: "derived tables", sql: nest(200, "select * from (", "select * from t", ") q")},
		{"length", "select '" + strings.Repeat("x", 1<<20) + "'", "limit of 1 MiB"},
		{"tokens", "select 1 in (1" + strings.Repeat(",1", 500_000) + ")", "limit of 250000 tokens"},
		{"chain", "select " + strings.Repeat("1+", 20_000) + "1", levels},
		{"signs", "select " + strings.Repeat("- ", 20_000) + "a from t", levels},
		{"not", "select " + strings.Repeat("not ", 20_000) + "true", levels},
		{"brackets", "select " + nest(120_000, "(", "1", ")"), levels},
		{"brackets around a query", nest(20_000, "(", "select 1", ")"), levels},
		{"lambdas", "select " + strings.Repeat("x -> ", 20_000) + "1", levels},
		{"subscripts", "select a" + strings.Repeat("[1]", 20_000) + " from t", levels},
		{"types", "select cast(1 as " + nest(20_000, "array(", "bigint", ")") + ")", levels},
		{"types that end in array", "select cast(1 as bigint" + strings.Repeat(" array", 20_000) + ")", levels},
		{"unions", strings.Repeat("select 1 union ", 20_000) + "select 1", "limit of 5000 tables and query blocks"},
		{"joins", "select 1 from t" + strings.Repeat(" cross join t", 20_000), levels},
		{"joins to the right", "select 1 from t" + strings.Repeat(" join t", 20_000), levels},
		{"operands that double", "select " + nest(60, "nullif(", "a", ", 1)") + " from t", expanded},
		{"comparisons that double", "select " + nest(60, "if(", "1e0 * a", " > 1, 1e0)") + " from t", expanded},
		{"lambdas that are bound again", "select " + nest(60, "reduce(array[1e0], 0, (s, x) -> x + ", "1", ", s -> s)"), expanded},
	} {
		if _, err := frontend.Trino.Parse(q.sql, cat); q.refusal == "" {
			assert.NoError(t, err, q.name)
		} else {
			assert.ErrorContains(t, err, q.refusal, q.name)
		}
	}
}

func TestNestedCallsHaveTextInProportion(t *testing.T) {
	for _, call := range [][2]string{{"substr(", ", 2)"}, {"regexp_replace(", ", 'a')"}, {"json_extract_scalar(", ", '$.a')"},
		{"CAST(CAST(", " AS double) AS varchar)"}, {"transform(ARRAY['a'], x -> ", ")[1]"}, {"date_format(date_parse(", ", '%Y'), '%Y')"}} {
		q, err := frontend.Trino.Parse("select "+nest(40, call[0], "s", call[1])+" from t", sampleCatalog(t))
		require.NoError(t, err)
		text, err := sqlgen.DuckDB.Query(q)
		require.NoError(t, err)
		assert.Less(t, len(text), 100_000, call[0])
	}
}

// FuzzParseTrino checks that any text gives a placed error, or a well-formed plan whose SQL is written or refused.
func FuzzParseTrino(f *testing.F) {
	cat := sampleCatalog(f)
	for _, file := range probeFiles(f) {
		for i, p := range readProbes(f, file) {
			if i%4 == 0 || p.isQuery() {
				f.Add(p.query())
			}
		}
	}
	for line := range strings.SplitSeq(readFile(f, "testdata/trino/binding"), "\n") {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		q, err := frontend.Trino.Parse(sql, cat)
		if err != nil {
			require.ErrorAs(t, err, new(*frontend.Error))
			return
		}
		require.NoError(t, checkColumns(q.Root, props.ColSet{}))
		if text, err := sqlgen.DuckDB.Query(q); err == nil {
			require.NotEmpty(t, text)
		}
	})
}

func TestAnOutputHidesAColumnOfARepeatedKey(t *testing.T) {
	q, err := frontend.Trino.Parse("SELECT 7 - count(*) AS a FROM t WHERE a > 0 GROUP BY a IN (SELECT 3) ORDER BY a IN (SELECT 3)", sampleCatalog(t))
	require.NoError(t, err)
	got, err := sim.Evaluate(t.Context(), database(t, readFile(t, "testdata/schema.sql")), q)
	require.NoError(t, err)
	assert.Equal(t, "[(6) (3)]", fmt.Sprint(got.Rows))
}
