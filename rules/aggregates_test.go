package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify/sim"
)

func TestInOnSeveralColumnsHasKeys(t *testing.T) {
	const in = "(k, v) IN (SELECT v, k FROM t)"
	requireAnswers(t, "HashJoin",
		"SELECT id FROM t WHERE id < 9 OR "+in,
		"SELECT k, sum(CASE WHEN "+in+" THEN 1 ELSE 0 END) FROM t GROUP BY ROLLUP (k)",
		"SELECT count(*) FILTER (WHERE "+in+") FROM t",
		"SELECT id, ("+in+") IS NOT TRUE FROM t",
	)
}

func TestNotInOnSeveralColumnsHasKeys(t *testing.T) {
	const notIn = "SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM "
	requireAnswers(t, "HashJoin",
		notIn+"t b WHERE b.id % 7 = 1 AND b.id < 99 AND coalesce(a.k = b.k AND a.v = b.v, true))",
		notIn+"t b WHERE b.id < 30 AND coalesce(a.f = b.f AND a.id = b.v AND a.v = b.k, true))",
		notIn+"empty b WHERE coalesce(a.k = b.k AND a.v = b.v, true))",
	)
}

func TestSkippedRowsAreSentAsOne(t *testing.T) {
	requireAnswers(t, "Unnest left",
		"SELECT v % 5, count(*), sum(big), list(v ORDER BY id) FILTER (WHERE k = 9) FROM t GROUP BY 1",
		"SELECT k % 3, avg(v), string_agg(CASE WHEN k = 3 THEN day::text END, ',' ORDER BY f, id), median(v) FILTER (WHERE k = 4) FROM t GROUP BY 1",
		"SELECT k % 2, count(*), list(k ORDER BY k) FILTER (WHERE v = 9) FROM t GROUP BY ROLLUP (1)",
		"SELECT count(*), list(v ORDER BY id) FILTER (WHERE k = 9) FROM empty",
	)
	requireAnswers(t, "Unnest",
		"SELECT count(DISTINCT k), median(k), count(*) FROM t",
		"SELECT sum(DISTINCT k) FILTER (WHERE v > 30), count(DISTINCT k % 4), median(k), max(v) FROM t",
	)
}

func TestOnlyTheListedRowsAreMoved(t *testing.T) {
	requireAnswers(t, "GroupLimit",
		"SELECT k, max_by(v, id, 3), max(id, 2) FROM t GROUP BY k",
		"SELECT k, min(v, 4), min(v, 2) FILTER (WHERE f > 0) FROM t GROUP BY ROLLUP (k)",
		"SELECT max(f + 1, 3) FROM t",
		"SELECT k, l[2:3], l[4] FROM (SELECT k, array_agg(v ORDER BY v NULLS FIRST, id) l FROM t GROUP BY k) x",
		"SELECT min_by(v, id, 3) FROM empty",
	)
}

func TestCallsThatCompareBothInputsAreRunning(t *testing.T) {
	requireAnswers(t, "Window",
		"SELECT a.id, count(*) FILTER (WHERE b.v < a.v), count(*), sum(CASE WHEN b.v >= a.v THEN 2 ELSE 0 END) FROM t a JOIN t b ON a.k = b.k GROUP BY 1",
		"SELECT a.id, count(*) FILTER (WHERE b.f < a.f AND b.v > 9), sum(CASE WHEN b.v > a.v THEN 1 ELSE 0 END) FROM t a LEFT JOIN t b ON a.k = b.v GROUP BY 1",
		"SELECT a.id, count(CASE WHEN b.ts >= a.ts - INTERVAL 7 DAY THEN 1 END), count(b.id) FROM t a LEFT JOIN t b ON a.k = b.k AND b.ts < a.ts GROUP BY 1",
		"SELECT a.k, avg(b.v) FILTER (WHERE b.day <= a.day) FROM t a, t b GROUP BY 1",
		"SELECT count(*) FILTER (WHERE b.v < a.v), sum(CASE WHEN b.v < a.v THEN 1 ELSE 0 END) FROM t a, empty b",
	)
}

func TestLeastGapsAreRunning(t *testing.T) {
	requireAnswers(t, "Window",
		"SELECT a.id, min(b.ts - a.ts), max(a.ts - b.ts), min(a.v - b.v) FROM t a LEFT JOIN t b ON a.k = b.k AND b.id > a.id GROUP BY 1",
		"SELECT a.id, min(date_diff('day', a.until, b.until)), max(date_diff('week', b.until, a.ts)) FROM t a JOIN t b ON a.k = b.k AND b.id < a.id GROUP BY 1",
		"SELECT id, (SELECT max(b.day - a.day) FILTER (WHERE b.v > 9) FROM t b WHERE a.k = b.k AND b.ts < a.ts) FROM t a",
	)
}

func TestProductsAreSummedByFactor(t *testing.T) {
	requireAnswers(t, "sum_3 * ",
		"SELECT sum(a.v * b.id), count(*) FROM t a JOIN t b ON a.k = b.k",
		"SELECT a.day, sum(a.d * b.v) FILTER (WHERE b.f > 0), max(b.id) FROM t a LEFT JOIN t b ON a.k = b.v GROUP BY 1",
		"SELECT sum(a.d * b.big)::text FROM t a JOIN t b ON a.k = b.k",
		"SELECT sum(b.big * sign(a.v)) FROM t a JOIN t b ON a.k = b.k",
		"SELECT sum(a.v * b.v) FROM t a JOIN empty b ON a.k = b.k",
	)
}

func TestCopiesAreCounted(t *testing.T) {
	requireAnswers(t, "Unnest",
		"SELECT k FROM t EXCEPT ALL SELECT v FROM t",
		"SELECT k, v % 2 FROM t INTERSECT ALL SELECT k + 1, k % 2 FROM t",
		"SELECT k FROM t EXCEPT ALL SELECT k FROM empty",
	)
}

// The pair that fails is not the one with the least result, and the sum of the products would fit its type.
func TestPairsThatAreNotFormedStillFail(t *testing.T) {
	tables, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", ` + awkwardTable + `}]}`))
	require.NoError(t, err)
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), awkwardData)
	require.NoError(t, err)
	for query, want := range map[string]string{
		"SELECT min(b.until - a.ts) FROM t a JOIN t b ON a.k = b.k AND b.until > a.ts": "infinite",
		"SELECT sum(a.v * b.big) FROM t a JOIN t b ON a.k = b.k":                       "Overflow",
	} {
		_, err := sim.Run(t.Context(), db, plantest.Result(t, tables, plantest.Memo, "workers=8", query).Plan, sim.Options{})
		assert.ErrorContains(t, err, want, query)
	}
}

func TestAMedianIsTalliedApartFromADistinctCount(t *testing.T) {
	requireAnswers(t, "IS NOT DISTINCT FROM", "SELECT k % 2, median(day), count(DISTINCT id), count(*), max(v) FROM t GROUP BY 1")
}

func TestAnEarlyAggregateComputesItsKeys(t *testing.T) {
	const small = "(SELECT * FROM t WHERE id % 3 = 1)"
	requireAnswers(t, "Aggregate partial by (k, m)", "SELECT b.v, month(a.day) m, count(*), sum(a.id) FROM t a JOIN "+small+" b ON a.k = b.id GROUP BY 1, 2")
	requireAnswers(t, "Aggregate partial by (k, day, m)",
		"SELECT b.v, a.v IS NULL m, a.day < b.day, max(a.id) FROM (SELECT k, v, id, DATE '1970-01-01' AS day FROM t) a LEFT JOIN "+small+" b ON a.k = b.id GROUP BY 1, 2, 3",
	)
	// A padded row has a key of its own.
	requireAnswers(t, "Aggregate", "SELECT a.v IS NULL, coalesce(month(a.day), 0), count(a.id) FROM "+small+" b LEFT JOIN t a ON a.k = b.id GROUP BY 1, 2")
}

func TestASummaryOfASummaryReadsTheRows(t *testing.T) {
	const daily = "(SELECT k, day, v % 3 AS w, sum(v) s, count(*) n, count(f) FILTER (WHERE v > 9) c, min(ts) low, max(f) high FROM t GROUP BY 1, 2, 3) x"
	requireAnswers(t, "Aggregate partial by (w)",
		"SELECT w, sum(s), sum(n), sum(c), min(low), max(high), max(day) FROM "+daily+" GROUP BY w",
		"SELECT w, sum(CASE WHEN k = 3 THEN s END), sum(coalesce(s, 0)) FILTER (WHERE k = 3), sum(CASE WHEN k > 9 THEN c ELSE 0 END) FROM "+daily+" WHERE k < 30 GROUP BY w",
	)
	// An empty input has a NULL sum of counts. The others read the groups themselves.
	requireAnswers(t, "Aggregate",
		"SELECT sum(n) FROM (SELECT k, count(*) n FROM empty GROUP BY k) x",
		"SELECT b.v, sum(n), count(DISTINCT w) FROM t b LEFT JOIN "+daily+" ON x.k = b.id GROUP BY 1",
		"SELECT b.v, sum(n), sum(b.id) FROM t b JOIN "+daily+" ON x.k = b.id GROUP BY 1",
		"SELECT w, sum(n), sum(k) FROM "+daily+" GROUP BY w",
		"SELECT w, sum(n + 1), min(high), max(n) FROM "+daily+" GROUP BY w",
	)
}

func TestConditionalCallsGoBelowALeftJoin(t *testing.T) {
	const joined = " FROM (SELECT * FROM t WHERE id < 90) a LEFT JOIN t b ON a.id = b.k GROUP BY a.id"
	requireAnswers(t, "Aggregate partial by (k)",
		"SELECT a.id, sum(CASE WHEN b.v > 30 THEN 1 END), sum(CASE WHEN b.v > 30 THEN 1 ELSE NULL::int END), sum(coalesce(b.v, NULL))"+joined,
		"SELECT a.id, count(*) FILTER (WHERE b.v > 9), max(b.f) FILTER (WHERE b.v IS NOT NULL)"+joined,
		"SELECT a.id, sum(CASE WHEN b.v > 9 THEN 1 ELSE 0 END), sum(coalesce(b.v, 0)), count(CASE WHEN b.f > 0 THEN 1 END)"+joined,
	)
	// A padded row counts in these.
	requireAnswers(t, "Join",
		"SELECT a.id, count(*) FILTER (WHERE b.v IS NULL)"+joined,
		"SELECT a.id, sum(CASE WHEN b.v > 9 THEN NULL ELSE 1 END), sum(CASE WHEN b.v IS NULL THEN 1 ELSE 0 END)"+joined,
		"SELECT a.id, sum(CASE WHEN b.id > 0 THEN b.v ELSE 0 END)"+joined,
	)
}

func TestATotalComesFromTheGroups(t *testing.T) {
	const pairs = " FROM t a JOIN t b ON a.id = b.big % 600"
	requireAnswers(t, "TempScan",
		"SELECT a.d, count(*) / (SELECT count(*)"+pairs+"), max(b.f)"+pairs+" GROUP BY 1",
		"SELECT a.k, b.v IS NULL, sum(a.id * 2), min(b.ts)"+pairs+" GROUP BY 1, 2 UNION ALL SELECT NULL, b.v IS NULL, sum(a.id * 2), min(b.ts)"+pairs+" GROUP BY 2",
		"SELECT a.k, count(a.v)"+pairs+" WHERE a.id + b.id < 0 GROUP BY 1 UNION ALL SELECT 0, count(a.v)"+pairs+" WHERE a.id + b.id < 0",
	)
	requireAnswers(t, "Join", "SELECT a.k, count(DISTINCT b.v) / (SELECT count(DISTINCT b.v)"+pairs+"), count(a.v) / (SELECT count(b.v)"+pairs+")"+pairs+" GROUP BY 1")
}

func TestAChainOfChoicesIsFollowedOncePerColumn(t *testing.T) {
	query := "SELECT id, k AS a, v AS b FROM t"
	for range 40 {
		query = "SELECT id, CASE WHEN id > 3 THEN a ELSE b END AS a, CASE WHEN id > 5 THEN b ELSE a END AS b FROM (" + query + ") x"
	}
	requireAnswers(t, "Aggregate", "SELECT max(a) FROM ("+query+") x")
}
