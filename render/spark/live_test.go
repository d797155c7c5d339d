//go:build cgo

package spark_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render/spark"
	"github.com/weir/weir/render/spark/internal/sparktest"
	"github.com/weir/weir/verify"
)

func needSpark(t *testing.T) {
	t.Helper()
	if os.Getenv(sparktest.EnvVar) == "" {
		t.Skip("needs Spark: run scripts/spark test")
	}
}

// live is Spark and DuckDB, both with the trap tables.
type live struct {
	spark  *sparktest.Cluster
	db     *sql.DB
	tables *catalog.Catalog
}

func startLive(t *testing.T) live {
	needSpark(t)
	cluster, err := sparktest.Start(t.Context(), 1, false)
	require.NoError(t, err)
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close(); cluster.Close() })
	l := live{cluster, db, plantest.Catalog(t)}
	for _, name := range strings.Split("abcdefrz", "") {
		require.NoError(t, dataset.Load(t.Context(), db, plantest.Path("traps/data"), l.tables.Table(name)))
		_, err := cluster.Run("", "CREATE TEMPORARY VIEW "+name+" USING csv OPTIONS (header true, path '"+plantest.Path("traps/data/"+name+".csv")+"')")
		require.NoError(t, err)
	}
	return l
}

// require runs a query on Spark. The answer must be DuckDB's, and Spark may
// depart from the plan only if the script says so.
func (l live) require(t *testing.T, query string) {
	q, err := frontend.Parse(query, l.tables)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), l.db, query, q)
	require.NoError(t, err)
	require.NoError(t, oracle.Refusal)
	p := planForSpark(t, l.tables, "workers=3 cte_materialization_strategy=ALL", query)
	script, err := spark.NewScript(p, nil)
	require.NoError(t, err)
	outcome, err := l.spark.RunScript("", script)
	require.NoError(t, err, script.Query)
	require.NoError(t, oracle.Admit(t.Context(), outcome.Answer()), script.Query)
	if len(script.Notes) == 0 {
		require.Empty(t, outcome.Unplanned(p), "%s\n%s", script.Query, outcome.Plan)
	}
}

func TestSparkMeansTheSame(t *testing.T) {
	l := startLive(t)
	for name, query := range map[string]string{
		"null order":       "SELECT v, id FROM a ORDER BY v DESC, id LIMIT 20 OFFSET 165",
		"division":         "SELECT id / 7, j / 3, k / (k - k), -j / 0, (j - j) / 0, v % 0, -id % 7, j % 0.7, k::real / 3::real FROM f",
		"average in parts": "SELECT s, count(DISTINCT k), avg(j * 0.37), avg(v), avg(j / 7), avg(j * 0.5) FILTER (WHERE j > 999) FROM f GROUP BY s",
		"decimals": `SELECT s, avg(j / 7), avg(j * 0.37), sum(j * j * j * 0.001), sum(id + 9000000000000000000), round(avg(v), 2), round(sum(j) * 0.05, 1)
			FROM f GROUP BY s`,
		"casts": "SELECT (j * 0.5)::int, (v / 2)::int, (id || '.5')::int, try_cast(s AS int), (j * 0.125)::decimal(5,1), j::varchar, (k > 9)::int FROM f",
		"dates": `SELECT d, d + interval '1' month, d - interval '36' hour, d - date '2019-12-31', extract(year FROM d), extract(dow FROM d),
			isodow(d), week(d), date_trunc('month', d), d::timestamp::varchar FROM (SELECT date '2020-01-30' + k AS d FROM f) t`,
		"strings": `SELECT s || id, concat(s, NULL, k), s || '\' LIKE 's_\', s ILIKE 'S1%', 'a\b' LIKE 'a\' || s, substr(s, 2, 1), left(s, -1), right(s, 1),
			length('é''$;'), upper(s), strpos(s, '1'), trim(s, 's'), greatest(k, j), nullif(k, 3) FROM a`,
		"windows": `SELECT id, rank() OVER (PARTITION BY j), lag(v, 2) OVER w, ntile(3) OVER w, count(*) FILTER (WHERE v > 50) OVER w,
			avg(v * 0.1) OVER (PARTITION BY j ORDER BY id ROWS 2 PRECEDING) FROM a WINDOW w AS (PARTITION BY j ORDER BY id)`,
		"in":     "SELECT id, v IN (SELECT k FROM b WHERE b.j = a.j), v > ALL (SELECT v FROM r), EXISTS (SELECT 1 FROM b WHERE b.id = a.v) FROM a",
		"shared": "WITH w AS MATERIALIZED (SELECT a.k, sum(r.v) AS t FROM a JOIN r ON a.j = r.j GROUP BY a.k) SELECT k FROM w WHERE t = (SELECT max(t) FROM w)",
		"exists": "SELECT id, EXISTS (SELECT 1 FROM b WHERE v > 3), v < ANY (SELECT v FROM b) FROM a WHERE j >= ALL (SELECT j FROM b WHERE j < 3)",
		"page":   "SELECT a.id, count(b.v) FROM a LEFT JOIN b ON a.k = b.k OR a.k IS NULL AND b.k IS NULL GROUP BY a.id, a.v ORDER BY a.v, a.id LIMIT 5",
		"bands": `SELECT a.id, b.id FROM a LEFT JOIN b ON b.v * 0.5 BETWEEN a.v * 0.5 - 1 AND a.v * 0.5 UNION ALL SELECT a.id, NULL FROM (SELECT id, date '1969-12-01' + v::int AS d FROM a) a
			WHERE EXISTS (SELECT 1 FROM (SELECT date '1969-12-01' + v::int AS d FROM b) b WHERE b.d > a.d AND b.d < a.d + interval '36' hour)`,
		"qualify":           "SELECT * EXCLUDE (s) FROM a ANTI JOIN b ON a.id = b.v QUALIFY rank() OVER (PARTITION BY j ORDER BY v DESC) <= 2 AND v > 20",
		"as of":             "SELECT a.id, b.id FROM a ASOF LEFT JOIN b ON a.j = b.j AND a.v >= b.id",
		"compared in calls": "SELECT a.id, count(*) FILTER (WHERE b.v < a.v), min(b.v - a.v) FROM a JOIN b ON a.j = b.j GROUP BY ALL",
		"witness":           "SELECT k, count(*) FROM a GROUP BY k HAVING max(v) = 99 UNION ALL BY NAME SELECT k FROM b GROUP BY k HAVING min(v) < 3",
		"rollup":            "SELECT k, j, count(*) FROM z GROUP BY ROLLUP (k, j)",
		"values":            "SELECT x, y, (SELECT count(*) FROM a) FROM (VALUES (1, 'a'), (NULL, 'b')) t(x, y)",
	} {
		t.Run(name, func(t *testing.T) { l.require(t, query) })
	}
}

func TestTrapsOnSpark(t *testing.T) {
	l := startLive(t)
	paths, err := filepath.Glob(plantest.Path("traps/cases/*.sql"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { l.require(t, string(text)) })
	}
}

// TestSparkSQLRunsTheFile has names and text that the shell would act on.
func TestSparkSQLRunsTheFile(t *testing.T) {
	needSpark(t)
	const name, value = "t'; -- ${env:HOME}", `it's \ "${env:HOME}"; -- /*`
	data, file := filepath.Join(t.TempDir(), "it's; a.csv"), filepath.Join(t.TempDir(), "query.sql")
	require.NoError(t, os.WriteFile(data, []byte("\ufeff"+name+"\n1\n2\n2\n"), 0o600))
	tables := &catalog.Catalog{Tables: []*catalog.Table{{Name: name, Columns: []catalog.Column{{Name: name, Type: catalog.Integer.Type()}}}}}
	id := duck.Ident(name)
	p := planForSpark(t, tables, "cte_materialization_strategy=ALL", "WITH w AS (SELECT "+id+" AS k FROM "+id+") SELECT count(*) AS "+id+
		", "+duck.Literal(value)+" AS \"x`\ny\" FROM w x JOIN w y USING (k)")
	script, err := spark.NewScript(p, func(*catalog.Table) (spark.Source, error) {
		return spark.Source{Format: "csv", Path: data, Options: map[string]string{"header": "true", "multiLine": "true"}}, nil
	})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, []byte(script.String()), 0o600))

	cmd, err := sparktest.Command(t.Context(), t.TempDir(), "spark-sql", "--master", "local[1]", "--conf", "spark.ui.enabled=false",
		"--driver-java-options", "-XX:TieredStopAtLevel=1", "-f", file)
	require.NoError(t, err)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "\n5\t"+value+"\n")
}

func TestRangesOnSpark(t *testing.T) {
	l := startLive(t)
	for name, query := range plantest.RangeJoins(l.tables) {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, plantest.Shape(t, planForSpark(t, l.tables, "workers=3", query)), "generate_series")
			l.require(t, query)
		})
	}
}
