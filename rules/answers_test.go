package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify/sim"
)

// Half of the 600 rows have k = 7, and some have no k. Where k = 3 every v and f is NULL. The times lie around 1970.
// The catalog has ten thousand rows for each, and as many in the empty table.
const (
	awkwardData = `
CREATE TABLE t AS SELECT i AS id, k, CASE WHEN k IS DISTINCT FROM 3 AND i % 5 > 0 THEN i * 7919 % 41 END AS v,
	CASE WHEN k IS DISTINCT FROM 3 THEN ['nan', '-nan', '0', '-0', 'inf', '-inf', '1.5', NULL, '-2'][1 + i * 31 % 101 % 9]::DOUBLE END AS f,
	0.1::DECIMAL(9, 2) AS d, 9223372036854775807 - i AS big, ts, ts::DATE AS day,
	CASE i % 50 WHEN 1 THEN 'infinity' WHEN 2 THEN '-infinity' ELSE ts END AS until
FROM (SELECT i, CASE WHEN i % 2 = 0 THEN 7 ELSE nullif(i % 61, 5) END AS k,
	CASE WHEN i % 9 > 0 THEN TIMESTAMP '1969-12-01' + to_minutes(i * i % 3001 * 30 + i % 3) END AS ts FROM range(600) r(i));
CREATE TABLE empty AS FROM t LIMIT 0;`
	awkwardTable = `"rows": 6e6, "columns": [
	{"name": "id", "type": "bigint", "distinct": 6e6},
	{"name": "k", "type": "bigint", "distinct": 1e4, "common_values": [7], "common_shares": [0.5]},
	{"name": "v", "type": "bigint", "distinct": 1e5},
	{"name": "f", "type": "double", "distinct": 1e5},
	{"name": "d", "type": "decimal(9,2)", "distinct": 1e5},
	{"name": "big", "type": "bigint", "distinct": 6e6},
	{"name": "ts", "type": "timestamp", "distinct": 1e5},
	{"name": "day", "type": "date", "distinct": 1e4},
	{"name": "until", "type": "timestamp", "distinct": 1e5}]`
)

// requireAnswers checks that the plan of each query shows some text, and gives DuckDB's answer.
func requireAnswers(t *testing.T, shows string, queries ...string) {
	t.Helper()
	requireAnswersOver(t, awkwardTable, shows, queries...)
}

// requireAnswersOver is requireAnswers with another description of the table.
func requireAnswersOver(t *testing.T, table, shows string, queries ...string) {
	t.Helper()
	tables, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", ` + table + `}, {"name": "empty", ` + table + `}]}`))
	require.NoError(t, err)
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), awkwardData)
	require.NoError(t, err)
	for _, query := range queries {
		p := plantest.Result(t, tables, plantest.Memo, "workers=8", query).Plan
		assert.Contains(t, plantest.Shape(t, p), shows, query)
		want, err := sim.Query(t.Context(), db, query)
		require.NoError(t, err, query)
		got, err := sim.Run(t.Context(), db, p, sim.Options{})
		require.NoError(t, err, query)
		assert.NoError(t, sim.Compare(got.Answer, want), query)
	}
}

func TestOnlyTheFirstGroupsAreMoved(t *testing.T) {
	requireAnswers(t, "GroupLimit dense_rank",
		"SELECT v, count(*), avg(id), sum(big) FROM t GROUP BY v ORDER BY v NULLS FIRST LIMIT 3",
		"SELECT v AS w, k, count(*) FROM t GROUP BY k, v ORDER BY w DESC, k LIMIT 9 OFFSET 4",
		"SELECT count(*), sum(id) FROM t GROUP BY f ORDER BY f DESC LIMIT 4",
		"SELECT count(*), sum(id) FROM t GROUP BY f ORDER BY f LIMIT 3",
		"SELECT v FROM t UNION SELECT k FROM t ORDER BY 1 DESC LIMIT 25",
		"SELECT v, k, count(*) FROM t GROUP BY ROLLUP (v, k) ORDER BY 1 NULLS FIRST, 2 NULLS FIRST LIMIT 6",
		"SELECT v, count(*) FROM empty GROUP BY v ORDER BY v LIMIT 3",
		// Whichever groups are picked, each has all its rows.
		"SELECT count(*) FROM (SELECT v, count(*) n FROM t GROUP BY v LIMIT 7) g WHERE n = (SELECT count(*) FROM t WHERE v IS NOT DISTINCT FROM g.v)",
		"SELECT count(*) FROM (SELECT k // 8 AS j, v, count(*) n FROM t GROUP BY 1, 2 ORDER BY j LIMIT 7) g WHERE n = (SELECT count(*) FROM t WHERE k // 8 = j AND v IS NOT DISTINCT FROM g.v)",
		// A group that lost states on its way would divide by zero.
		"SELECT v, CAST(1 / (count(*) > 9)::int AS int) FROM t GROUP BY v ORDER BY v LIMIT 2",
	)
}

func TestOnlyTheFirstRowsOfAPartitionAreMoved(t *testing.T) {
	const ranked = " FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY v DESC) r FROM t) ranked"
	requireAnswers(t, "GroupLimit rank",
		"SELECT k, sum(CASE WHEN r = 1 THEN id END), count(*) FILTER (WHERE r = 3)"+ranked+" GROUP BY k",
		"SELECT k, count(*) FILTER (WHERE r = 2 AND f > 0)"+ranked+" GROUP BY k",
		"SELECT count(*) FILTER (WHERE r = 1) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY v) r FROM empty) ranked",
		"SELECT id"+ranked+" WHERE CASE WHEN r = 1 THEN 'Y' ELSE 'N' END = 'Y'",
		"SELECT id, n FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) r, count(*) OVER (PARTITION BY k) n FROM t) x WHERE r = 1 AND n > 4 AND id > 99",
		"SELECT id FROM (SELECT *, max(f) OVER (PARTITION BY k) m FROM t) x WHERE f = m",
		"SELECT id FROM (SELECT *, min(f) OVER (PARTITION BY k) m FROM t) x WHERE m >= f",
		"SELECT id, m FROM (SELECT *, max(v) OVER (PARTITION BY k) m FROM t) x WHERE v IS NOT DISTINCT FROM m",
	)
}

func TestDistinctTotalsAreJoined(t *testing.T) {
	requireAnswers(t, "Join",
		"SELECT id, count(DISTINCT f) OVER (PARTITION BY k) FROM t",
		"SELECT id, count(DISTINCT v % 3) OVER w, sum(DISTINCT v % 3) OVER w FROM t WINDOW w AS (PARTITION BY k)",
		"SELECT id, count(DISTINCT k) OVER w, avg(DISTINCT v) OVER w, count(*) OVER w FROM t WINDOW w AS (PARTITION BY k)",
		"SELECT id, count(DISTINCT v) OVER () FROM empty",
	)
}

func TestAveragesAndDefaultsAreCarriedOverRanges(t *testing.T) {
	requireAnswers(t, "over ranges of",
		"SELECT id, avg(v) OVER w, avg(f) OVER w, avg(big) FILTER (WHERE v > 9) OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY v NULLS FIRST)",
		"SELECT id, avg(v) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) FROM empty",
		// The average of equal decimals is exact.
		"SELECT id, d = avg(d) OVER (PARTITION BY k ORDER BY id) FROM t",
		// A neighbour's NULL is not replaced by the default.
		"SELECT id, lag(v, 1, -1) OVER w, lead(v, 1, k) OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY v, id)",
	)
}

// Each answer is the same in any order of the rows that tie.
func TestALagIsCarriedOverRangesThoughRowsTie(t *testing.T) {
	requireAnswers(t, "over ranges of",
		"SELECT count(gap), sum(gap * r) FROM (SELECT v - lag(v) OVER w gap, rank() OVER w r FROM t WINDOW w AS (PARTITION BY k ORDER BY v)) x",
		// Every row but a partition's first follows one other, and no two follow the same.
		"SELECT count(p), count(DISTINCT p), count(*) FILTER (WHERE p = id) FROM (SELECT id, lag(id) OVER (PARTITION BY k ORDER BY v) p FROM t) x",
		"SELECT count(*) FROM (SELECT id, lead(id) OVER w q, row_number() OVER w r FROM t WINDOW w AS (ORDER BY v)) x WHERE q IS NULL AND r = 600",
		"SELECT r, count(p) FROM (SELECT lag(id) OVER w p, rank() OVER w r FROM t WINDOW w AS (PARTITION BY k ORDER BY v)) x WHERE r > 1 GROUP BY r",
		"SELECT count(p) FROM (SELECT lag(f) OVER (PARTITION BY k ORDER BY f) p FROM t) x",
		// The calls of one window settle ties alike.
		"SELECT count(*) FROM (SELECT id, row_number() OVER w r, sum(id) OVER (w ROWS UNBOUNDED PRECEDING) s, lag(id) OVER w p, first_value(id) OVER w o, "+
			"sum(id) OVER (w ROWS 1 PRECEDING) two FROM t WINDOW w AS (PARTITION BY k ORDER BY v)) x WHERE two = id + coalesce(p, 0) AND (r = 1) = (o = id) AND (r > 2 OR s = two)",
		"SELECT k, count(DISTINCT o), count(*) FROM (SELECT k, first_value(id) OVER (PARTITION BY k ORDER BY v) o FROM t) x GROUP BY k",
	)
}

func TestRowsAreLentToOtherRanges(t *testing.T) {
	const rare = "CASE WHEN id % 170 = 9 THEN f END"
	var queries []string
	for _, calls := range []string{
		"lag(v, 3) OVER w, lead(v, 200, -1) OVER w, lag(" + rare + ", 2 IGNORE NULLS) OVER w, lead(" + rare + " IGNORE NULLS) OVER w",
		"avg(v) OVER (w ROWS 6 PRECEDING), median(v) OVER (w ROWS BETWEEN 2 PRECEDING AND 150 FOLLOWING EXCLUDE CURRENT ROW), count(*) OVER w",
		"count(DISTINCT v) OVER (w ROWS BETWEEN 9 PRECEDING AND 4 PRECEDING), last_value(v) OVER (w ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING)",
		"first_value(v) OVER w, first_value(" + rare + " IGNORE NULLS) OVER w, last_value(" + rare + " IGNORE NULLS) OVER w",
		"first_value(" + rare + " IGNORE NULLS) OVER (w ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), last_value(v) OVER (w GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)",
		"last_value(id) OVER whole, sum(v) OVER whole, avg(v) OVER (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), bool_or(id = 300) OVER w, bool_and(id <> 300) OVER w",
		"max_by(" + rare + ", id * 7 % 601) OVER w, min_by(id, id * 11 % 601) FILTER (WHERE v > 9) OVER w, arg_min_null(v, id * 13 % 601) OVER w",
	} {
		for _, partition := range []string{"", "PARTITION BY k"} {
			queries = append(queries, "SELECT sum(h) FROM (SELECT hash(id, "+calls+") h FROM t WINDOW w AS ("+partition+" ORDER BY v DESC, id), whole AS ("+
				partition+" ORDER BY v DESC, id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) x")
		}
	}
	requireAnswers(t, "over ranges of", queries...)
	// A peer that comes later may supply the value.
	requireAnswers(t, "over ranges of", "SELECT id, last_value(CASE WHEN id % 50 = 7 THEN v END IGNORE NULLS) OVER (PARTITION BY k ORDER BY v) FROM t")
	requireAnswers(t, "order by (id)",
		"SELECT id, lag(v, 1001) OVER (ORDER BY id) FROM t",
		"SELECT id, nth_value(v, 2) OVER (ORDER BY id) FROM t",
		"SELECT id, sum(v) OVER (ORDER BY id RANGE k PRECEDING) FROM t WHERE k > 0",
		"SELECT id, sum(v) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING) FROM t",
	)
}

func TestNearRowsAreLentToOtherRanges(t *testing.T) {
	var queries []string
	for _, frames := range [][]string{
		{"v", "3 PRECEDING", "BETWEEN 30 PRECEDING AND 9 PRECEDING", "BETWEEN 2 FOLLOWING AND 5.5 FOLLOWING"},
		{"v DESC NULLS FIRST", "7 PRECEDING EXCLUDE GROUP"},
		{"v DESC", "BETWEEN CURRENT ROW AND 4 FOLLOWING EXCLUDE TIES"},
		{"f", "BETWEEN 2 PRECEDING AND 1.5 FOLLOWING"},
		{"day", "INTERVAL 6 DAY PRECEDING", "BETWEEN CURRENT ROW AND 2 FOLLOWING"},
		{"until NULLS FIRST", "BETWEEN INTERVAL 1 MONTH PRECEDING AND INTERVAL 1 HOUR FOLLOWING"},
		{"ts::time", "INTERVAL 12 HOUR PRECEDING"},
		{"ts::time DESC", "BETWEEN INTERVAL 5 HOUR PRECEDING AND INTERVAL 30 HOUR FOLLOWING"},
	} {
		for _, partition := range []string{"", "PARTITION BY k"} {
			calls := "rank() OVER w"
			for _, frame := range frames[1:] {
				calls += ", sum(id) OVER (w RANGE " + frame + "), median(v) OVER (w RANGE " + frame + ")"
			}
			queries = append(queries, "SELECT sum(h) FROM (SELECT hash(id, "+calls+") h FROM t WINDOW w AS ("+partition+" ORDER BY "+frames[0]+")) x")
		}
	}
	requireAnswers(t, "over ranges of", append(queries,
		"SELECT id, lag(id, 2) OVER w, count(*) OVER (w RANGE 40 PRECEDING), first_value(v) OVER (w RANGE 9 PRECEDING) FROM t WINDOW w AS (PARTITION BY k ORDER BY id)",
		"SELECT id, (SELECT count(*) FROM t b WHERE b.k = a.k AND b.ts > a.ts - INTERVAL 2 DAY AND b.ts < a.ts) FROM t a",
		"SELECT id, sum(v) OVER (ORDER BY id RANGE 3 PRECEDING) FROM empty",
	)...)
}

func TestTheNearestRowOfAHotKeyIsFoundOverRanges(t *testing.T) {
	const typed = "(SELECT id, k, f, -f::real AS g, v::smallint AS s, v::hugeint AS h, ts::time AS c, md5(id::varchar)::uuid AS u, to_json([v]) AS j FROM t)"
	requireAnswers(t, "over ranges of",
		"SELECT sum(hash(a.id, b.id, b.f::varchar, g::varchar, s, h, c, u, j)) FROM t a ASOF JOIN "+typed+" b ON a.k = b.k AND a.id > b.id",
		"SELECT sum(hash(a.id, b.big)) FROM t a ASOF LEFT JOIN t b ON a.id * 3 <= b.id",
		// Whichever of the rows that tie is taken, all the values are its own.
		"SELECT count(*) FROM t a ASOF JOIN (SELECT k, v, f, -f AS g FROM t) b ON a.k = b.k AND a.v >= b.v WHERE b.f::varchar IS NOT DISTINCT FROM (-g)::varchar",
	)
	requireAnswers(t, "Aggregate partial", "SELECT k, first(s ORDER BY id), last(h ORDER BY id), first(c ORDER BY id), any_value(u ORDER BY id), first(j ORDER BY id) FROM "+typed+" x GROUP BY k")
}

func TestAnAverageOfDecimalsInStepsIsRoundedOnce(t *testing.T) {
	requireAnswers(t, "weir.average(",
		"SELECT count(*) FROM (SELECT a.id FROM t a JOIN t b ON b.id < a.id GROUP BY a.id HAVING avg(b.d) >= 0.1) g",
		"SELECT v, count(DISTINCT k) FROM t GROUP BY v HAVING avg(d) >= 0.1",
	)
}

func TestEachInputOfAManyToManyJoinIsGrouped(t *testing.T) {
	const star = " FROM t a JOIN t b ON a.k = b.k LEFT JOIN (SELECT * FROM t WHERE id < 300 AND k <> 7) c ON c.k = a.k"
	requireAnswers(t, "rows := ",
		"SELECT count(*), count(a.v), count(c.v), sum(a.big), sum(b.d), sum(c.v), max(b.f), min(c.id)"+star,
		"SELECT a.k, sum(coalesce(c.k, 1)), count(*) FILTER (WHERE c.k IS NULL), count(*) FILTER (WHERE b.v > 9), sum(b.v) FILTER (WHERE b.id > 99)"+star+" GROUP BY 1",
		"SELECT count(*), count(a.v), sum(b.v) FROM t a JOIN empty b ON a.k = b.k",
	)
	requireAnswers(t, "expr := ",
		"SELECT a.id % 3, max(b.v), min(a.v) FROM t a JOIN t b ON a.k = b.k AND a.id % 3 < b.id % 4 GROUP BY 1",
		"SELECT b.id % 2, b.v IS NULL, count(*) FROM t a LEFT JOIN t b ON a.k = b.k AND a.id % 3 < b.id % 4 GROUP BY 1, 2",
	)
}

func TestABandIsJoinedOnItsBins(t *testing.T) {
	const earlier = "(SELECT b.v FROM t b WHERE b.ts < a.ts AND b.ts >= a.ts - INTERVAL 1 HOUR)"
	queries := []string{
		"SELECT id FROM t a WHERE EXISTS " + earlier,
		"SELECT id FROM t a WHERE NOT EXISTS " + earlier,
		"SELECT id, v IN " + earlier + " FROM t a",
		"SELECT a.id, b.id FROM t a RIGHT JOIN empty b ON b.v BETWEEN a.v AND a.v + 1",
	}
	for _, near := range []string{
		"b.v BETWEEN a.id - 3 AND a.id + 2",
		"b.id - 300 > a.v - 20 AND 2 * a.v + 570 >= b.id * 2",
		"abs(b.big - a.big) <= 2",
		"b.v * 0.1 BETWEEN a.v * 0.1 - 0.3 AND a.v * 0.1 - 0.1",
		"b.f BETWEEN a.f - 1.5 AND a.f",
		"abs(a.f - b.f) < 2 AND a.k = b.k",
		"b.until BETWEEN a.until - INTERVAL 90 MINUTE AND a.until",
		"b.ts > a.ts + INTERVAL 1 MONTH AND b.ts <= a.ts + INTERVAL 32 DAY",
		"b.ts >= a.day AND b.ts < a.day + 2",
		"b.day - a.day BETWEEN -1 AND 1",
		"b.ts >= a.ts AND b.ts - a.ts <= INTERVAL '1 hour'",
		"date_diff('hour', a.ts, b.ts) = 1",
		"date_diff('day', a.ts, b.ts) BETWEEN 0 AND 1 AND a.k = b.k",
		"abs(epoch(a.ts - b.ts) / 60) <= 30",
		"b.v BETWEEN a.v AND a.v + 3 AND b.k BETWEEN a.v AND a.v + 3",
		"a.v BETWEEN b.v AND b.v + 3 AND a.k BETWEEN b.v AND b.v + 3",
		"b.day - a.day = 1",
		"b.v BETWEEN a.v AND a.v + 1 AND b.day BETWEEN a.day AND a.day + 1",
	} {
		queries = append(queries, "SELECT a.id, b.id FROM t a JOIN t b ON "+near, "SELECT a.id, b.id FROM t a LEFT JOIN t b ON "+near)
	}
	requireAnswers(t, "bin := ", queries...)
	requireAnswers(t, "NestedLoopJoin",
		// NaN passes both terms, whatever the other value is.
		"SELECT a.id, b.id FROM t a JOIN t b ON a.f - b.f >= -1 AND b.f - a.f >= -1",
		"SELECT a.id, b.id FROM t a JOIN t b ON epoch(a.ts) / 86400 BETWEEN b.v - 1 AND b.v + 1",
		"SELECT count(*) FROM t a JOIN t b ON a.until::DATE - b.day BETWEEN 1 AND 2147483647 AND b.day >= DATE '1970-01-01'",
	)
}

func TestARangeIsJoinedOnTheBinsThatItCovers(t *testing.T) {
	// Many values lie beyond the bounds that the catalog gives.
	bounded := strings.NewReplacer(
		`"name": "v",`, `"name": "v", "min": 10, "max": 30,`, `"name": "id",`, `"name": "id", "min": 10, "max": 30,`,
		`"name": "f",`, `"name": "f", "min": -1, "max": 1,`, `"name": "big",`, `"name": "big", "min": 0, "max": 1e19,`,
		`"name": "ts",`, `"name": "ts", "min": "1969-12-10", "max": "1970-01-10",`, `"name": "until",`, `"name": "until", "min": "1969-12-10", "max": "1970-01-10",`,
	).Replace(awkwardTable)
	requireAnswersOver(t, bounded, "generate_series",
		"SELECT a.id, b.id FROM t a JOIN t b ON a.until BETWEEN b.ts AND b.until",
		"SELECT a.id, b.id FROM t a JOIN t b ON b.until > a.until AND b.until <= a.ts",
		"SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.ts >= b.until AND (b.ts IS NULL OR a.ts <= b.ts)",
		"SELECT a.id, b.id FROM t a JOIN t b ON (a.v >= b.v OR b.v IS NULL) AND a.v < b.id WHERE b.id < 45",
		"SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE a.id > b.v AND a.id < b.id)",
		"SELECT a.id, b.id FROM t a JOIN t b ON (b.ts IS NULL OR a.until >= b.ts) AND (b.until IS NULL OR a.until < b.until)",
		"SELECT a.id, b.id FROM t a JOIN t b ON a.f BETWEEN b.f AND -b.f",
	)
}

func TestAValueIsJoinedWithTheElementsOfAnArray(t *testing.T) {
	const lists = "(SELECT id, CASE WHEN id % 7 > 0 THEN list_value(v, k, v, id) END AS ids FROM t)"
	requireAnswers(t, "each of list_distinct",
		"SELECT a.id, b.id FROM t a JOIN "+lists+" b ON a.v = ANY (b.ids)",
		"SELECT a.id, b.ids FROM "+lists+" b JOIN t a ON list_contains(b.ids, a.v) AND a.id < b.id",
		"SELECT a.id, len(b.ids) FROM t a JOIN (SELECT list(try_cast(v AS integer)) AS ids FROM t GROUP BY k) b ON a.v = ANY (b.ids)",
		"SELECT a.id, b.id FROM t a LEFT JOIN "+lists+" b ON array_has(b.ids, a.v)",
		"SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM "+lists+" b WHERE list_contains(b.ids, a.id) AND b.id % 2 = 0 AND b.id <> a.id)",
	)
	// With few values, the join of the elements is worth another key.
	const few = `"rows": 6e6, "columns": [{"name": "id", "type": "bigint", "distinct": 6e6}, {"name": "k", "type": "bigint", "distinct": 1e4},
		{"name": "v", "type": "bigint", "distinct": 20}, {"name": "big", "type": "bigint", "distinct": 6e6}]`
	requireAnswersOver(t, few, "each of list_distinct",
		"SELECT a.id, b.id, c.id FROM t a JOIN t b ON list_contains([b.id, b.big], a.v) JOIN t c ON list_contains([b.id, b.big], c.v) AND c.v = a.v WHERE c.k < 5")
	requireAnswers(t, "NestedLoopJoin", "SELECT a.id, b.id FROM "+lists+" b LEFT JOIN t a ON list_contains(b.ids, a.v)")
}

func TestGroupsPassAFilterOverAJoin(t *testing.T) {
	const joined = " FROM t a LEFT JOIN t b ON b.k = a.k LEFT JOIN t c ON c.k = a.k AND c.id < 40 "
	requireAnswers(t, "Aggregate partial by (c.k",
		"SELECT DISTINCT a.v"+joined+"WHERE b.v = 3 OR c.v = 4",
		"SELECT a.v, count(*), sum(b.v)"+joined+"WHERE b.ts IS NULL OR c.ts IS NOT NULL AND a.v > 30 GROUP BY 1",
	)
}

func TestOnlyTheExtremesOfAnInequalityAreJoinedWhereRepeatsDoNotCount(t *testing.T) {
	requireAnswers(t, ":= max(",
		"SELECT count(DISTINCT a.k), count(DISTINCT b.k) FROM t a LEFT JOIN t b ON b.k = a.k AND b.until > a.until",
		"SELECT DISTINCT a.v, b.k FROM t a JOIN t b ON b.k = a.k AND a.f <= b.f",
	)
}

func TestMonthsBetweenAreCountedFromTheirStarts(t *testing.T) {
	requireAnswers(t, "date_trunc",
		"SELECT date_diff('month', a.until, b.ts), count(*) FROM t a JOIN t b USING (k) GROUP BY 1",
		"SELECT date_diff('quarter', a.ts, b.ts), count(*) FROM (SELECT k, ts - INTERVAL 2000 YEAR AS ts FROM t) a JOIN t b USING (k) GROUP BY 1",
		"SELECT date_diff('day', a.ts, b.until), count(*) FROM t a JOIN t b USING (k) GROUP BY 1",
	)
}

func TestTheFirstRowsWithAMatchAreJoined(t *testing.T) {
	requireAnswers(t, " semi on ",
		"SELECT a.ts FROM t a JOIN t b ON a.k = b.k AND b.v > a.v ORDER BY a.ts DESC LIMIT 700 OFFSET 3",
		"SELECT b.v FROM t a JOIN t b ON a.k = b.k WHERE a.v = 3 OR a.v > 4 ORDER BY b.v LIMIT 5",
	)
}

func TestOnlyTheLeadersAreRanked(t *testing.T) {
	requireAnswers(t, "GroupLimit",
		"SELECT id, rank() OVER (ORDER BY v DESC) AS r FROM t ORDER BY r, id LIMIT 20 OFFSET 3",
		"SELECT id, dense_rank() OVER (PARTITION BY k ORDER BY f) AS r FROM t ORDER BY r, id LIMIT 3",
		"SELECT id, v, sum(id) OVER (ORDER BY v NULLS FIRST) FROM t ORDER BY v NULLS FIRST, id LIMIT 7",
	)
}

func TestTheLastRowOfAKeyDecidesIfALaterOneExists(t *testing.T) {
	requireAnswers(t, "rank := rank()",
		"SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE b.k = a.k AND (b.day > a.day OR b.day = a.day AND b.v > a.v))",
		"SELECT id, EXISTS (SELECT 1 FROM t b WHERE b.k = a.k AND (a.f > b.f OR a.f = b.f AND a.v >= b.v)) FROM t a",
	)
}

func TestATotalBeforeTheRowIsCarriedOverRanges(t *testing.T) {
	requireAnswers(t, "over ranges of",
		"SELECT id, sum(v) OVER w, count(v) OVER w, avg(v) OVER w, min(f) OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)")
}

func TestABandOfTimesIsAWindow(t *testing.T) {
	const total = "SELECT id, (SELECT sum(b.id) FROM t b WHERE b.k = a.k AND "
	requireAnswers(t, "RANGE BETWEEN",
		total+"b.until BETWEEN a.until - INTERVAL 90 MINUTE AND a.until) FROM t a",
		total+"b.ts BETWEEN a.ts AND a.ts + INTERVAL 1 WEEK) FROM t a",
		total+"b.ts > a.ts - INTERVAL 1 HOUR AND b.ts <= a.ts) FROM t a",
		total+"b.until >= a.until - INTERVAL 90 MINUTE AND b.until < a.until) FROM t a",
		total+"b.until > a.until AND b.until < a.until + INTERVAL 1 DAY) FROM t a",
		total+"b.day > a.day - 3 AND b.day <= a.day) FROM t a",
		total+"b.day > a.day AND b.day <= a.day + INTERVAL 2 DAY) FROM t a",
		total+"b.day >= a.day - 2 AND b.day < a.day) FROM t a",
		total+"b.until::DATE >= a.until::DATE - 2 AND b.until::DATE < a.until::DATE) FROM t a",
		total+"b.until::DATE < a.until::DATE + 2 AND b.until::DATE >= a.until::DATE) FROM t a",
		total+"b.ts BETWEEN a.ts - INTERVAL 1 MONTH AND a.ts) FROM t a",
		total+"b.until > a.until - INTERVAL 1 MONTH AND b.until < a.until + INTERVAL 1 YEAR) FROM t a",
		total+"b.day BETWEEN a.day - INTERVAL 36 HOUR AND a.day) FROM t a",
		total+"b.until > a.until - INTERVAL 2 DAY AND b.until < a.until + INTERVAL 1 HOUR) FROM t a",
		total+"b.v > a.v + 1 AND b.v <= a.v + 5) FROM t a",
	)
	requireAnswers(t, "date_trunc('month'",
		total+"b.until >= date_trunc('month', a.until) AND b.until < a.until) FROM t a",
		total+"b.day BETWEEN date_trunc('month', a.day) AND a.day) FROM t a",
	)
	requireAnswers(t, "bin := ", total+"b.ts BETWEEN a.ts - INTERVAL 1 MONTH AND a.ts AND b.id <> a.id) FROM t a")
}

func TestAMedianIsSentEachValueOnce(t *testing.T) {
	requireAnswers(t, "generate_series",
		"SELECT median(v), count(*), avg(id), max(f), sum(big) FILTER (WHERE k = 7) FROM t",
		"SELECT median(v), count(*), count(v), sum(id) FROM empty",
		"SELECT k = 7, quantile_cont(v, 0.9) FILTER (WHERE id > 99), quantile_disc(v % 7, [0.1, 0.5]), stddev_pop(v) FROM t GROUP BY 1",
		"SELECT k IS NULL, percentile_disc(0.25) WITHIN GROUP (ORDER BY day), count(*) FROM t GROUP BY 1",
		"SELECT quantile_disc(f, 0.2), quantile_disc(f, 0.99) FROM t",
		"SELECT mode(k), mad(k), median(k) FILTER (WHERE false) FROM t",
		"SELECT k = 7, median(v), count(*) FROM t GROUP BY ROLLUP (1)",
	)
}

func TestAnAverageThatIsTakenApartKeepsItsLastBit(t *testing.T) {
	for _, value := range []string{"d::decimal(38,10)", "d::decimal(38,6) + 123456789012.3", "d::decimal(38,6) + 1e27::decimal(38,6)"} {
		rows := "(SELECT k, v, " + value + " AS x FROM t)"
		requireAnswers(t, "weir.average(",
			"SELECT k, count(DISTINCT v), avg(x) = min(x)::double FROM "+rows+" GROUP BY k",
			"SELECT a.k, avg(x) = min(x)::double, sum(b.id) FROM "+rows+" a JOIN t b ON a.k = b.k GROUP BY a.k",
		)
	}
}
