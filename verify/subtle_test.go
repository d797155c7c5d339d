package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify"
)

// oracles returns a function that makes oracles over the traps' data and large catalog.
func oracles(t *testing.T) func(t *testing.T, text string) *verify.Oracle {
	t.Helper()
	cat := plantest.Catalog(t)
	db, _ := loadTraps(t, "negative-zero-key")
	return func(t *testing.T, text string) *verify.Oracle {
		t.Helper()
		q, err := frontend.Parse(text, cat)
		require.NoError(t, err)
		oracle, err := verify.NewOracle(t.Context(), db, text, q)
		require.NoError(t, err)
		oracle.Run.Batch = true
		return oracle
	}
}

// TestSubtleValues has queries whose answers turn on the type, the last bit or
// the sign of a value, or on its not being computed.
func TestSubtleValues(t *testing.T) {
	newOracle := oracles(t)
	const zeros = "(SELECT (j - 3) * 0e0 x FROM a ORDER BY id LIMIT 99) p"
	for name, text := range map[string]string{
		"union of unknown types":              "SELECT l, count(*) FROM (SELECT ARRAY[k] l FROM a UNION ALL SELECT ARRAY[v] FROM f) q GROUP BY l",
		"union with one unknown":              "SELECT k FROM a UNION SELECT (ARRAY[v])[1] FROM f",
		"minimum of a mixed union":            "SELECT min(x), max(x) FROM (SELECT k x FROM a UNION ALL SELECT (ARRAY[s])[1] FROM f) q",
		"CTE with a float sum":                "WITH m AS (SELECT j, sum(sqrt(v)) t FROM a GROUP BY j) SELECT j FROM m WHERE t = (SELECT max(t) FROM m)",
		"CTE with a float window":             "WITH m AS (SELECT id, sum(sqrt(v)) OVER (PARTITION BY j) t FROM a) SELECT count(*) FROM m JOIN m n USING (id, t)",
		"CTE with any_value":                  "WITH m AS (SELECT j, any_value(id) t FROM a GROUP BY j) SELECT count(*) FROM m JOIN m n USING (t)",
		"remainder after a join":              "SELECT b.s, sum(a.v % a.k) FROM a JOIN b ON a.k = b.id GROUP BY b.s",
		"narrowing after a join":              "SELECT b.s, sum(CAST(x AS tinyint)) FROM (SELECT k, (k = 0)::int * 999 + v x FROM a) a JOIN b ON a.k = b.id GROUP BY b.s",
		"groups of zeros in a subquery":       "SELECT o.id, n FROM f o, LATERAL (SELECT count(*) n FROM " + zeros + " WHERE 1 / x > o.k GROUP BY x) q",
		"partitions of zeros in a subquery":   "SELECT DISTINCT o.id, n FROM f o, LATERAL (SELECT count(*) OVER (PARTITION BY x) n FROM " + zeros + " WHERE 1 / x > o.k) q",
		"a full join's key of zeros":          "SELECT (1 / x)::varchar FROM (SELECT x FROM (SELECT id * 0e0 x FROM f WHERE id = 1) p FULL JOIN (SELECT abs(id) * -0e0 x FROM a) q USING (x) LIMIT 999) r",
		"BETWEEN in one type":                 "SELECT id FROM a WHERE j BETWEEN '1.4' AND 3.5",
		"BETWEEN as doubles":                  "SELECT id FROM a WHERE 9007199254740992 + j BETWEEN 9007199254740993 AND v * 1e30",
		"a chain of NULLIFs":                  "SELECT id, " + strings.Repeat("nullif(", 6) + "v" + strings.Repeat(", 3), k), 7.0)", 2) + " FROM a",
		"an overflow inside TRY, over a join": "SELECT count(DISTINCT try(z * z + b.v)) FROM (SELECT k, (j * 99999999999999999)::decimal(18, 0) z FROM a ORDER BY id LIMIT 999) a JOIN b ON a.k = b.k",
		"ANY of no rows":                      "SELECT id FROM a WHERE CAST(s AS integer) < ANY (SELECT v FROM b WHERE v % 2 = 7)",
		"sign of a constant zero":             "SELECT id, y FROM (SELECT id, 1 / x y FROM (SELECT id, (j - 3) * 0e0 x FROM a ORDER BY id LIMIT 99) p WHERE x = 0) q ORDER BY y, id",
	} {
		t.Run(name, func(t *testing.T) {
			oracle := newOracle(t, text)
			oracle.Determinate = true
			requireRight(t, oracle, "", verify.Options{Sampled: 1})
		})
	}
}

// TestJoinsByRanges has the joins without keys that DuckDB runs wrongly as they are
// most simply written.
func TestJoinsByRanges(t *testing.T) {
	newOracle := oracles(t)
	const (
		many    = "(SELECT a.id * 100 + b.id id, a.v * 7 + b.j x, b.v * 5 + a.k y, a.j + b.k z, a.v + b.v v FROM a, b ORDER BY 1 LIMIT 1500)"
		two     = " l.k <= r.v AND l.v > r.j AND (l.j = r.k OR r.k IS NULL)"
		three   = " l.x <= r.x AND l.y > r.y AND l.z <= r.z AND (l.v = r.v OR r.v IS NULL)"
		lengths = "(SELECT id, to_days(id::int) d FROM f ORDER BY id LIMIT 3)"
	)
	for name, text := range map[string]string{
		"semi":      "SELECT k, s FROM a l WHERE EXISTS (SELECT 1 FROM b r WHERE" + two + ")",
		"anti":      "SELECT id FROM " + many + " l WHERE NOT EXISTS (SELECT 1 FROM " + many + " r WHERE" + three + ")",
		"left":      "SELECT count(*), count(r.id), sum(l.id) FROM " + many + " l LEFT JOIN " + many + " r ON" + three,
		"intervals": "SELECT id FROM " + lengths + " l WHERE EXISTS (SELECT 1 FROM " + lengths + " r WHERE r.d <> l.d)",
	} {
		t.Run(name, func(t *testing.T) {
			requireRight(t, newOracle(t, text), "", verify.Options{Sampled: 1})
		})
	}
}

// TestIdioms has spellings that single rules look for. Many of their plans are run.
func TestIdioms(t *testing.T) {
	newOracle := oracles(t)
	timed := func(table string) string {
		return "(SELECT id, k, CASE WHEN j <> 2 THEN TIMESTAMP '2024-01-25' + INTERVAL 1 HOUR * (id * 37 % 1100) END t FROM " + table + " ORDER BY id LIMIT 999) " + table
	}
	const page = " FROM a LEFT JOIN b ON a.k = b.k GROUP BY a.id, a.v"
	for name, text := range map[string]string{
		"ALL, with and without NULLs and rows": "SELECT id FROM a WHERE v >= ALL (SELECT v FROM b WHERE b.k = a.k)",
		"ALL of no rows":                       "SELECT id FROM a WHERE v >= ALL (SELECT v FROM b WHERE id < 0)",
		"ANY as a value":                       "SELECT id, v < ANY (SELECT v FROM b WHERE b.k = a.k), v = ALL (SELECT j FROM f WHERE id < 0) FROM a",
		"an OR of tests of two tables":         "SELECT a.id, b.id FROM a JOIN b ON a.k = b.k WHERE a.v = 3 OR b.j = 2 AND b.v > 9 OR a.s IS NULL",
		"distinct running totals":              "SELECT DISTINCT j, s, sum(v) OVER (ORDER BY j), count(*) OVER (PARTITION BY j), dense_rank() OVER (ORDER BY k) FROM a",
		"distinct totals of empty frames":      "SELECT DISTINCT j, count(v) OVER w, avg(v) OVER w FROM a WINDOW w AS (ORDER BY j RANGE BETWEEN 2 PRECEDING AND 1 PRECEDING)",
		"days between the rows of a pair":      "SELECT a.id, count(CASE WHEN date_diff('day', a.t, b.t) BETWEEN 0 AND 2 THEN 1 END) FROM " + timed("a") + " LEFT JOIN " + timed("b") + " ON a.k = b.k GROUP BY 1",
		"time between the rows of a pair":      "SELECT a.id, count(*) FILTER (WHERE a.t - b.t BETWEEN INTERVAL 1 HOUR AND INTERVAL 9 DAY), bool_and(b.t < a.t) FROM " + timed("a") + " LEFT JOIN " + timed("b") + " ON a.k = b.k GROUP BY 1",
		"the last days of a moving total":      "SELECT * FROM (SELECT t, count(*) OVER (ORDER BY t RANGE INTERVAL 25 HOUR PRECEDING) FROM " + timed("a") + ") q WHERE t > '2024-03-01 05:00:00'",
		"the first days, in falling order":     "SELECT * FROM (SELECT t, count(*) OVER (ORDER BY t DESC RANGE INTERVAL 1 MONTH PRECEDING) FROM " + timed("a") + ") q WHERE t <= '2024-01-31'",
		"a page of groups":                     "SELECT a.id, count(b.v)" + page + " ORDER BY a.v, a.id LIMIT 5 OFFSET 3",
		"a numbered page":                      "SELECT * FROM (SELECT row_number() OVER (ORDER BY a.v, a.id) r, sum(b.v)" + page + ") q WHERE r BETWEEN 4 AND 9",
		"the latest row of each key":           "SELECT id FROM a WHERE j = 1 AND s = 's1' AND (k, v) IN (SELECT k, max(v) FROM b GROUP BY k)",
		"a filter on a full join's key":        "SELECT k, a.id, b.id FROM a FULL JOIN b USING (k) JOIN (SELECT id AS k FROM r WHERE id < 3) q USING (k)",
		"EXISTS of a recursive CTE's round":    "WITH RECURSIVE n(i) AS (SELECT id FROM a WHERE id < 3 UNION SELECT i + 1 FROM n WHERE i < 9 AND EXISTS (SELECT 1 FROM b)) SELECT i FROM n",
	} {
		t.Run(name, func(t *testing.T) {
			requireRight(t, newOracle(t, text), "", verify.Options{Sampled: 3, Perturbed: 3})
		})
	}
}

func TestARunningMinimumOrdersIntervalsAsMinDoes(t *testing.T) {
	const text = "SELECT count(*) FROM (SELECT min(CASE WHEN id < 99 THEN interval '2 days' ELSE interval '1 month -29 days' END) OVER (ORDER BY id) m FROM a) q " +
		"WHERE m::varchar = '2 days'"
	requireRight(t, oracles(t)(t, text), "", verify.Options{})
}

func TestAggregatesThatChooseAreUndecided(t *testing.T) {
	oracle := oracles(t)(t, "SELECT j, string_agg(s, ',' ORDER BY k) FROM a GROUP BY j")
	trials, err := verify.Query(t.Context(), oracle, optimizer(t, ""), verify.Options{})
	require.NoError(t, err)
	require.ErrorIs(t, trials[0].Err, verify.ErrUndecided)
}
