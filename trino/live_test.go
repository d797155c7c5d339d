package trino

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/trinosql"
	"github.com/weir/weir/trino/internal/trinotest"
	"github.com/weir/weir/verify"
)

// live is a real Trino and DuckDB, with the same tables.
type live struct {
	*Client
	server *trinotest.Server
	db     *sql.DB
	tables *catalog.Catalog
}

func needTrino(t *testing.T) *trinotest.Server {
	t.Helper()
	if os.Getenv("WEIR_TRINO") == "" {
		t.Skip("needs Trino: run scripts/trino test")
	}
	server, err := trinotest.Open(os.Getenv("WEIR_TRINO"))
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	return server
}

// startLive loads those of the tables that dir has into a new schema.
func startLive(t *testing.T, schema, dir string, tables *catalog.Catalog) live {
	t.Helper()
	l := live{server: needTrino(t), tables: tables}
	var err error
	l.db, err = duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { l.db.Close() })
	stored := slices.DeleteFunc(slices.Clone(tables.Tables), func(table *catalog.Table) bool { _, err := dataset.Locate(dir, table.Name); return err != nil })
	require.NoError(t, dataset.Load(t.Context(), l.db, dir, stored...))
	require.NoError(t, l.server.Load(t.Context(), schema, l.db, stored, t.TempDir(), false))
	l.Client = clientFor(t, l.server.URL(schema))
	return l
}

func startTraps(t *testing.T) live {
	t.Helper()
	tables := plantest.Catalog(t)
	for _, table := range tables.Tables {
		table.Layout = catalog.Layout{} // as on the server
	}
	return startLive(t, "traps", plantest.Path("traps/data"), tables)
}

func (l live) answer(t *testing.T, script *trinosql.Script) *answer {
	t.Helper()
	got := &answer{}
	_, err := l.run(t.Context(), statement{sql: script.SQL, session: script.Session}, got.add)
	require.NoError(t, err, script.SQL)
	return got
}

// check runs a query on Trino in Weir's form under each list of settings, where
// "written" is the query as translated. Every answer must be DuckDB's. With
// follows, Trino must also join the tables as the plan does. It returns the scripts.
func (l live) check(t *testing.T, query string, follows bool, lists ...string) (seen []string) {
	t.Helper()
	q, err := frontend.Parse(query, l.tables)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), l.db, query, q)
	require.NoError(t, err)
	for _, list := range lists {
		var result *weir.Result
		script, err := trinosql.Translate(q)
		if list != "written" {
			o := weir.New(plantest.Settings(t, "workers=3 "+list))
			require.NoError(t, trinosql.Target(o))
			result, err = o.Optimize(t.Context(), q)
			require.NoError(t, err)
			script, err = trinosql.NewScript(result)
		}
		require.NoError(t, err)
		if slices.Contains(seen, script.String()) {
			continue
		}
		seen = append(seen, script.String())
		got := l.answer(t, script)
		if got.count == 0 {
			got.Columns = oracle.Reference.Columns
		}
		if order := orderingOf(q); len(order.keys) > 0 {
			got.SortKeys = order.keysOf(got.Rows)
		}
		require.NoError(t, oracle.Admit(t.Context(), &got.Answer), "%s\n%s", list, script)
		if follows && result != nil {
			outline, err := l.outline(t.Context(), script.SQL, script.Session)
			require.NoError(t, err)
			assert.Equal(t, plannedJoins(result.Root), outlinedJoins(outline), "Trino departs from the plan\n%s", script)
		}
	}
	return seen
}

// plannedJoins spells a plan's tree of joins, with * for one on keys that is partitioned.
func plannedJoins(n *plan.Node) string {
	var inputs []string
	for _, in := range n.Inputs {
		inputs = append(inputs, plannedJoins(in))
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		return op.Table.Name
	case *plan.HashJoin:
		return joinText(inputs, len(op.Keys) > 0 && (n.Inputs[1].Delivered.Place == props.Spread || op.Kind.Tracks(1)))
	}
	return strings.Join(inputs, "+")
}

func outlinedJoins(o *Outline) string {
	var inputs []string
	for _, in := range o.Inputs {
		inputs = append(inputs, outlinedJoins(in))
	}
	if o.Distribution != "" {
		return joinText(inputs, o.Distribution == "partitioned" && o.On != "")
	}
	return o.Table[strings.LastIndexByte(o.Table, ':')+1:] + strings.Join(inputs, "+")
}

func joinText(inputs []string, partitioned bool) string {
	return "(" + strings.Join(inputs, map[bool]string{false: " ", true: " * "}[partitioned]) + ")"
}

// TestBenchmarksOnTrino plans for scale 1, and runs at a small scale. Without
// WEIR_EXHAUSTIVE it takes a few queries that between them have each kind of join.
func TestBenchmarksOnTrino(t *testing.T) {
	needTrino(t)
	few := []string{"tpch:q02", "tpch:q09", "tpch:q13", "tpch:q16", "tpch:q18", "tpch:q21", "tpch:q22"}
	for _, name := range builtin.Names() {
		if name != "tpch" && !plantest.Exhaustive() {
			continue
		}
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, dataset.Generate(t.Context(), name, 0.01, dir, nil))
			tables, err := builtin.Catalog(name)
			require.NoError(t, err)
			queries, err := builtin.Queries(name)
			require.NoError(t, err)
			l := startLive(t, name+"_small", dir, tables)
			for _, q := range queries {
				if plantest.Exhaustive() || slices.Contains(few, q.Name) {
					t.Run(strings.TrimPrefix(q.Name, name+":"), func(t *testing.T) { l.check(t, q.SQL, name == "tpch", "", "written") })
				}
			}
		})
	}
}

func TestTrapsOnTrino(t *testing.T) {
	l := startTraps(t)
	paths, err := filepath.Glob(plantest.Path("traps/cases/*.sql"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { l.check(t, string(text), false, "", "join_distribution_type=BROADCAST") })
	}
}

func TestJoinsOnTrino(t *testing.T) {
	l := startTraps(t)
	for name, query := range map[string]string{
		"both kinds":   "SELECT a.id, b.id, r.v FROM a JOIN b ON a.k = b.k JOIN r ON a.j = r.j",
		"left":         "SELECT a.id, b.id, r.v FROM a LEFT JOIN b ON a.k = b.k AND a.v < b.v LEFT JOIN r ON a.j = r.j",
		"full":         "SELECT k, a.id, b.id FROM a FULL JOIN b USING (k)",
		"semi":         "SELECT id FROM a WHERE k IN (SELECT k FROM b) AND j IN (SELECT j FROM r)",
		"semi on two":  "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.k = b.k AND a.j = b.j)",
		"semi, filter": "SELECT id, s FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.k = b.k AND a.v < b.v)",
		"right semi":   "SELECT j, s FROM r WHERE EXISTS (SELECT 1 FROM b WHERE r.k = b.k AND r.v < b.v) AND v IN (SELECT v FROM a)",
		"anti":         "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.k = b.k AND a.j = b.j) AND NOT EXISTS (SELECT 1 FROM r WHERE r.v = a.v)",
		"right anti":   "SELECT id FROM r WHERE NOT EXISTS (SELECT 1 FROM b WHERE r.v = b.v) AND NOT EXISTS (SELECT 1 FROM a WHERE a.k = r.k AND a.v > r.v + 80)",
		"extremes":     "SELECT id, EXISTS (SELECT 1 FROM b WHERE b.j = a.j AND a.v + 60 <= b.v) FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v <> a.v) OR id < 9",
		"bands":        "SELECT a.id, b.id FROM a LEFT JOIN b ON b.v BETWEEN a.v - 2 AND a.v",
		"band of days": "WITH d AS (SELECT id, date '1969-12-01' + CAST(v AS integer) AS d FROM a) SELECT id FROM d x WHERE EXISTS (SELECT 1 FROM d y WHERE y.d > x.d AND y.d < x.d + 3)",
		"window, days": "SELECT id, (SELECT sum(y.id) FROM (SELECT id, date '1969-12-01' + CAST(v AS integer) AS d FROM b) y WHERE y.d < x.d AND y.d >= x.d - 3) FROM (SELECT id, date '1969-12-01' + CAST(v AS integer) AS d FROM a) x",
		"no keys":      "SELECT id FROM r WHERE EXISTS (SELECT 1 FROM b WHERE b.v < r.v) AND NOT EXISTS (SELECT 1 FROM a WHERE a.v > r.v + 90)",
		"not in":       "SELECT id, k NOT IN (SELECT k FROM b), j IN (SELECT j FROM r WHERE j > 1) FROM a",
		"marks":        "SELECT id, v IN (SELECT k FROM b WHERE b.j = a.j), v > ALL (SELECT v FROM r), EXISTS (SELECT 1 FROM b WHERE b.id = a.v AND b.j = a.j) FROM a",
		"null-safe":    "SELECT k, s, j / 2 FROM a INTERSECT SELECT k, s, j / 2 FROM b UNION ALL (SELECT k, s, 0 / (j - j) FROM a EXCEPT SELECT k, s, 0 / (j - j) FROM r)",
		"early":        "SELECT r.s, count(*), sum(a.v), max(a.s) FROM a JOIN b ON a.j = b.j JOIN r ON b.k = r.k GROUP BY r.s",
		"self":         "SELECT x.id FROM a x JOIN a y ON x.k = y.v JOIN (SELECT k, sum(v) AS t FROM a GROUP BY k) z ON z.k = x.j WHERE y.id < 20 AND t > 0",
	} {
		t.Run(name, func(t *testing.T) {
			l.check(t, query, false, "", "join_distribution_type=BROADCAST", "join_distribution_type=PARTITIONED")
		})
	}
}

func TestHotKeysOnTrino(t *testing.T) {
	l := startTraps(t)
	for table, hot := range map[string]string{"a": "4", "b": "17"} {
		columns := l.tables.Table(table).Columns
		var err error
		columns[1].Distribution, err = stats.NewDistribution(stats.Number, []string{hot}, []float64{0.7}, nil)
		require.NoError(t, err)
		columns[3].NullFraction = new(0.8)
	}
	for name, query := range map[string]string{
		"inner": "SELECT sum(a.id * b.id) FROM a JOIN b ON a.k = b.k",
		"mixed": "SELECT a.id, b.id FROM a JOIN b ON a.k = b.k JOIN r ON r.v = a.j + b.j",
		"left":  "SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.id",
		"anti":  "SELECT a.id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.k = b.id AND a.j + b.j > 3)",
		"nulls": "SELECT count(*), sum(a.id), sum(b.id), sum(a.id * b.id) FROM a FULL JOIN b ON a.v = b.v",
	} {
		list := "join_distribution_type=PARTITIONED" // or a semi join would drop most of one side
		if name == "mixed" {
			list = ""
		}
		t.Run(name, func(t *testing.T) { assert.Contains(t, l.check(t, query, true, list)[0], "salt_1 = salt_2") })
	}
}

func TestRangesAndArraysOnTrino(t *testing.T) {
	l := startTraps(t)
	queries := plantest.RangeJoins(l.tables)
	queries["arrays"] = "SELECT a.id, b.id FROM a JOIN b ON list_contains(list_value(b.k, b.j, b.k), a.v)"
	for name, query := range queries {
		t.Run(name, func(t *testing.T) { assert.Contains(t, l.check(t, query, false, "")[0], "UNNEST") })
	}
}

func TestDuckDBsMeaningOnTrino(t *testing.T) {
	l := startTraps(t)
	for name, query := range map[string]string{
		"null order":       "SELECT v, id FROM a ORDER BY v DESC NULLS FIRST, id LIMIT 20 OFFSET 5",
		"division":         "SELECT id / 7, j / 3, k / (k - k), -j / 0, (j - j) / 0, v % 0, -id % 7, j % 0.7, k::real / 3::real, id - -1, - -j FROM f",
		"average in parts": "SELECT s, count(DISTINCT k), avg(j * 0.37), avg(v), avg(j / 7), avg(j * 0.5) FILTER (WHERE j > 999) FROM f GROUP BY s",
		"decimals": `SELECT s, avg(j / 7), avg(j * 0.37), avg(k), sum(j * j * j * 0.001), round(avg(v), 2), round(sum(j) * 0.05, 1), round(sum(id), -1),
			stddev(v), count_if(v > 50), count(DISTINCT k), count(DISTINCT j), bit_or(k), sum(v) FILTER (WHERE j > 1) FROM f GROUP BY s`,
		"casts": `SELECT (j * 0.5)::int, (v / 2)::int, (id || '.5')::int, try_cast(s AS int), (j * 0.125)::decimal(5,1), j::varchar, (k > 9)::int,
			(j * 0.5)::varchar, floor(j * 0.7), ceil(-v / 3), sign(j * -0.5), 1e300::double * j, 'a\x00'::blob = 'a'::blob FROM f`,
		"dates": `SELECT d, d + interval '1' month, d - interval '36' hour, d - date '2019-12-31', d - k, extract(year FROM d), extract(dow FROM d),
			isodow(d), week(d), date_trunc('month', d), d::timestamp::varchar, d::varchar::date, last_day(d), d + k * interval '1' day,
			d + interval '1 year 2 days', d < timestamp '2020-02-03 10:00:00.5' FROM (SELECT date '2020-01-30' + k AS d, k FROM f) t`,
		"strings": `SELECT s || id, concat(s, NULL, k), s || '\' LIKE 's_\', s ILIKE 'S1%', 'a\b' LIKE 'a\' || s, substr(s, 2, 1), left(s, -1), right(s, 1),
			left(s, -9), right(s, j - 2), length('é''$;' || s), upper(s), strpos(s, '1'), trim(s, 's'), trim(s || E' \t '), greatest(k, j), least(k, v), nullif(k, 3),
			replace(s, '', 'x'), replace(s, 's', 'tt'), md5(s), ends_with(s, '1'), contains(s, '1'), s || E'\n\\' AS "x""; --" FROM a`,
		"windows": `SELECT id, rank() OVER (PARTITION BY j), lag(v, 2) OVER w, ntile(3) OVER w, count(*) FILTER (WHERE v > 50) OVER w, last_value(v) OVER w,
			avg(v * 0.1) OVER (PARTITION BY j ORDER BY id ROWS 2 PRECEDING), sum(v) OVER (ORDER BY k RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING)
			FROM a WINDOW w AS (PARTITION BY j ORDER BY id)`,
		"rollup":            "SELECT k, j, grouping(k, j), count(*), sum(k) FROM a GROUP BY ROLLUP (k, j)",
		"qualify":           "SELECT * EXCLUDE (s) FROM a ANTI JOIN b ON a.id = b.v QUALIFY rank() OVER (PARTITION BY j ORDER BY v DESC) <= 2 AND v > 20",
		"compared in calls": "SELECT a.id, count(*) FILTER (WHERE b.v < a.v), min(b.v - a.v) FROM a JOIN b ON a.j = b.j GROUP BY ALL",
		"witness":           "SELECT k, count(*) FROM a GROUP BY k HAVING max(v) = 99 UNION ALL BY NAME SELECT k FROM b GROUP BY k HAVING min(v) < 3",
		"lists":             "SELECT id, len(list_concat([k, j], CASE WHEN j > 1 THEN [id] END)) FROM f",
		"empty":             "SELECT k, j, count(*) FROM z GROUP BY CUBE (k, j)",
		"repeated":          "SELECT j, count(*) FROM a GROUP BY GROUPING SETS ((j), (j), (), ())",
		"unnest":            "SELECT id, e.x, e.n FROM f, unnest([k, id, NULL]) WITH ORDINALITY e(x, n)",
		"materialized":      "WITH w AS MATERIALIZED (SELECT k, sum(v) AS t FROM a GROUP BY k) SELECT k FROM w WHERE t = (SELECT max(t) FROM w WHERE k > 3)",
		"values":            "SELECT x, y, (SELECT count(*) FROM a) FROM (VALUES (1, 'a'), (NULL, 'b')) t(x, y)",
		"exists":            "SELECT id, EXISTS (SELECT 1 FROM b WHERE v > 3), v < ANY (SELECT v FROM b) FROM a WHERE j >= ALL (SELECT j FROM b WHERE j < 3)",
		"page":              "SELECT a.id, count(b.v) FROM a LEFT JOIN b ON a.k = b.k OR a.k IS NULL AND b.k IS NULL GROUP BY a.id, a.v ORDER BY a.v, a.id LIMIT 5",
		"names clash":       `SELECT k AS j, j AS k, v AS a_1 FROM (SELECT id + 1 AS k, k AS j, v FROM a ORDER BY id LIMIT 30) a_1 ORDER BY a_1.k DESC`,
	} {
		t.Run(name, func(t *testing.T) { l.check(t, query, false, "", "written") })
	}
}

// startEdges has the table edges, with a row for each edge value of each type.
func startEdges(t *testing.T) live {
	t.Helper()
	needTrino(t)
	rows, err := os.ReadFile("testdata/edges.sql")
	require.NoError(t, err)
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	dir := t.TempDir()
	_, err = db.Exec("COPY (" + string(rows) + ") TO " + duck.Literal(filepath.Join(dir, "edges.parquet")))
	require.NoError(t, err)
	tables, _, err := dataset.Analyze(t.Context(), dir, nil)
	require.NoError(t, err)
	return startLive(t, "edges", dir, tables)
}

func TestEdgeValuesOnTrino(t *testing.T) {
	l := startEdges(t)
	text, err := os.ReadFile("testdata/edge_queries.sql")
	require.NoError(t, err)
	for part := range strings.SplitSeq(strings.TrimPrefix(string(text), "-- "), "\n-- ") {
		name, query, _ := strings.Cut(part, "\n")
		t.Run(name, func(t *testing.T) { l.check(t, query, false, "", "written") })
	}
	t.Run("arrays in Trino's dialect", func(t *testing.T) {
		l.requireKept(t, "SELECT a.id, b.id, a.tags <> ARRAY[1, NULL], a.tags IN (ARRAY[1], ARRAY[1, 2]) FROM edges a LEFT JOIN edges b ON a.tags = b.tags")
	})
}
