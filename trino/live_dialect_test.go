package trino

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render/trinosql"
)

// requireKept runs a query in Trino's dialect as it is, and in Weir's form. The
// two must have the same rows and types.
func (l live) requireKept(t *testing.T, query string) {
	t.Helper()
	q, err := frontend.Trino.Parse(query, l.tables)
	if err != nil || strings.Contains(strings.ToUpper(query), "WITH RECURSIVE") {
		t.Skip("refused: ", err)
	}
	o := weir.New(plantest.Settings(t, "workers=3"))
	require.NoError(t, trinosql.Target(o))
	result, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	script, err := trinosql.NewScript(result)
	require.NoError(t, err)
	got, want := l.answer(t, script), l.answer(t, &trinosql.Script{SQL: query})
	require.NoError(t, orderingOf(q).compare(got, want), script.SQL)
	for i, typ := range want.types {
		// Weir keeps no length of a varchar, within an array either.
		if name := typ.DatabaseTypeName(); !strings.Contains(name, "VARCHAR(") && name != "UNKNOWN" {
			require.Equal(t, name, got.types[i].DatabaseTypeName(), script.SQL)
		}
	}
}

func TestTrinosMeaningOnTrino(t *testing.T) {
	l := startTraps(t)
	for name, query := range map[string]string{
		"numbers": `SELECT id / 7, -id % 7, j / 3, j * 1.5 * j, CAST(j * 0.5 AS integer), CAST(v / 2e0 AS bigint), CAST(v / 3e0 AS varchar), round(j, 1),
			0e0 / (k - k) > 1, greatest(k, v), TRY(id / (k - k)) FROM f`,
		"groups": "SELECT s, avg(j), avg(k), sum(k), count_if(v > 5), max_by(id, id), cardinality(array_agg(k)), approx_distinct(k) FROM f GROUP BY s",
		"rows":   "SELECT id, (k, j) NOT IN ((1, 2), (3, 4)) FROM a WHERE (j, v) IN (SELECT j, max(v) FROM a GROUP BY j, k)",
		"texts":  "SELECT j, listagg(substr(s, 9), ',') WITHIN GROUP (ORDER BY id), listagg(s) WITHIN GROUP (ORDER BY id) FROM a WHERE id < 9 GROUP BY j",
		"latest": "SELECT id, (SELECT max_by(y.s, y.id) FROM a y WHERE y.j = x.j AND y.id < x.id) FROM a x",
		"early":  "SELECT b.s, count_if(a.v > 5), sum(a.v), count(*) FROM a JOIN b ON a.j = b.j GROUP BY b.s",
		"times": `SELECT d + INTERVAL '1' MONTH, CAST(d AS timestamp) + INTERVAL '1.5' SECOND, date_diff('month', d, DATE '2021-01-01'),
			CAST(IF(k > 5, TIMESTAMP '2020-01-01 10:00:00', CAST(d AS timestamp(0))) AS varchar), CAST(CAST(d AS timestamp) AT TIME ZONE 'Asia/Tokyo' AS varchar),
			INTERVAL '1-2' YEAR TO MONTH * k, d < TIMESTAMP '2020-02-03 10:00:00 +09:00' FROM (SELECT date_add('day', k, DATE '2020-01-30') AS d, k FROM f)`,
		"nested": `SELECT id, n, x, y, transform(ARRAY[k, v], e -> e + x), CAST(ROW(k, s) AS ROW(p bigint, q varchar)).q, element_at(MAP(ARRAY[1], ARRAY[s]), n)
			FROM a LEFT JOIN UNNEST(IF(k > 9, ARRAY[ROW(k, s), ROW(v, NULL)])) WITH ORDINALITY u(x, y, n) ON TRUE`,
		"strings": `SELECT concat(s, CAST(k AS varchar)), regexp_replace(s, '(\d)', '<$1>'), substr(s, -1), s LIKE 's!_' ESCAPE '!', split(s, '1')[1] FROM a`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := frontend.Trino.Parse(query, l.tables)
			require.NoError(t, err)
			l.requireKept(t, query)
		})
	}
}

// TestEverydayQueriesOnTrino needs a folder with tables.sql, their data in data/,
// and cases.json, a list of objects with a name and sql.
func TestEverydayQueriesOnTrino(t *testing.T) {
	l, dir := live{server: needTrino(t)}, os.Getenv("WEIR_TRINO_CASES")
	if dir == "" {
		t.Skip("needs WEIR_TRINO_CASES")
	}
	ddl, err := os.ReadFile(filepath.Join(dir, "tables.sql"))
	require.NoError(t, err)
	located := strings.NewReplacer("s3://example-bucket/shop", "file://"+filepath.Join(dir, "data"), "hive.shop.", "everyday.").Replace(string(ddl))
	require.NoError(t, l.server.Do(t.Context(), "DROP SCHEMA IF EXISTS everyday CASCADE", "CREATE SCHEMA everyday"))
	require.NoError(t, l.server.Do(t.Context(), strings.Split(strings.TrimRight(located, ";\n"), ";")...))
	require.NoError(t, l.server.Do(t.Context(), "CALL system.sync_partition_metadata('everyday', 'events', 'FULL')"))
	l.Client = clientFor(t, l.server.URL("everyday"))
	var warnings []string
	l.tables, warnings, err = l.Analyze(t.Context(), AnalyzeOptions{Sample: true})
	require.NoError(t, err)
	require.Empty(t, warnings)
	magnify(l.tables)

	var cases []struct{ Name, SQL string }
	data, err := os.ReadFile(filepath.Join(dir, "cases.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &cases))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { l.requireKept(t, strings.ReplaceAll(c.SQL, "shop.", "everyday.")) })
	}
}

// magnify has the tables pass for large ones, whose plans have more rewrites.
func magnify(cat *catalog.Catalog) {
	for i, t := range cat.Tables {
		cat.Tables[i] = t.Basic()
		*t.Rows *= 100_000
	}
}
