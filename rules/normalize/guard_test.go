package normalize_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/verify/sim"
)

// newPlainFixture runs each plan as it stands, without DuckDB's own rewrites.
func newPlainFixture(t *testing.T) fixture {
	t.Helper()
	f := newFixture(t)
	f.db.SetMaxOpenConns(1)
	_, err := f.db.ExecContext(t.Context(), "PRAGMA disable_optimizer")
	require.NoError(t, err)
	return f
}

// In these queries $ fails unless a.j = 1, which something ensures wherever it is written.
var guardedQueries = []string{
	"SELECT a.id FROM a JOIN c ON a.j = c.j AND c.j + 0 = 1 WHERE $ > 20",
	"SELECT a.id FROM a, (SELECT DISTINCT j % 2 AS j FROM c WHERE j = 1) c WHERE $ > 20 AND a.j = c.j",
	"SELECT n FROM (SELECT $ AS n FROM a JOIN (SELECT 1 AS j FROM c) c ON a.j = c.j) t WHERE n > 20",
	"SELECT n FROM (SELECT $ AS n FROM a WHERE j IN (SELECT j % 2 FROM c WHERE j = 1)) t JOIN b ON b.id = n AND b.id < 40",
	"SELECT a.id FROM a JOIN (SELECT max(j) AS j FROM c WHERE j < 2) c ON a.j = c.j JOIN b ON b.id = $",
	"SELECT a.id FROM a, (SELECT max(j) AS j FROM c WHERE j < 2) c, b WHERE a.j = c.j AND b.id = $",
	"SELECT a.id FROM a JOIN (SELECT id, j FROM b WHERE j % 7 = 1) b ON a.j = b.j WHERE b.id = $",
	"SELECT a.id, b.id FROM a LEFT JOIN b ON a.j = 1 AND b.id = $",
	"SELECT a.id, b.id FROM (SELECT * FROM b WHERE j % 7 = 1) b LEFT JOIN a ON a.j = b.j AND $ > 90",
	"SELECT a.id FROM a JOIN b ON a.j = b.j AND b.j % 7 = 1 WHERE $ > 90 AND b.k = 1 OR $ < 9 AND b.k = 2",
	"SELECT id FROM a WHERE j = 1 AND $ > 20 OR j = 1 AND k > 3 AND $ > 20",
	"SELECT v FROM (SELECT j, v FROM a GROUP BY j, v HAVING max(j) = 1) a WHERE $ > 20",
	"SELECT v FROM (SELECT j, v, max(j) OVER (PARTITION BY j, v) AS m FROM a) a WHERE m = 1 AND $ > 20",
	"SELECT v FROM (SELECT j, v FROM a WHERE j = 1 UNION ALL SELECT b.j, b.v FROM b JOIN c ON b.j = c.j AND c.j % 7 = 1) a WHERE $ > 20",
	"WITH w AS (SELECT a.* FROM a JOIN (SELECT 1 AS j) c ON a.j = c.j) SELECT a.id FROM w a JOIN w b ON a.k = b.k WHERE $ > 20 AND b.v > 50",
	"SELECT sum($) FILTER (WHERE j = 1), count(DISTINCT $) FILTER (WHERE j = 1) FROM a",
	"SELECT id, sum($) FILTER (WHERE j = 1) OVER (PARTITION BY k) FROM a",
	"SELECT k, first(id ORDER BY $, id) FILTER (WHERE j = 1), string_agg(s, ',' ORDER BY $, id) FILTER (WHERE j = 1) FROM a GROUP BY k",
	"SELECT id, string_agg(s, ',' ORDER BY $, id) FILTER (WHERE j = 1) OVER (PARTITION BY k) FROM a",
	"SELECT id, (SELECT sum($) FROM a WHERE a.j = c.j) FROM c WHERE j % 7 = 1",
	"SELECT id, (SELECT count(*) FROM a WHERE a.j = c.j AND $ > 20) FROM c WHERE j % 7 = 1",
	"SELECT id FROM c WHERE j % 7 = 1 AND EXISTS (SELECT 1 FROM a WHERE a.j = c.j AND $ > 20)",
	"SELECT id FROM c WHERE j % 7 = 1 AND v IN (SELECT $ FROM a WHERE a.j = c.j)",
	"SELECT id, (SELECT count(*) FROM b WHERE b.v < $) FROM a WHERE EXISTS (SELECT 1 FROM c WHERE c.j = a.j AND c.j % 7 = 1)",
	"SELECT id, CASE WHEN j = 1 THEN (SELECT count(*) FROM b WHERE b.v < $) END FROM a",
	"SELECT id, CASE WHEN j IS DISTINCT FROM 1 THEN 0 ELSE (SELECT max(v) FROM b WHERE b.id = $) END FROM a",
	"SELECT id, CASE WHEN j = 1 THEN $ IN (SELECT id FROM b) END FROM a",
	"SELECT id, CASE WHEN j = 1 THEN (SELECT $) END FROM a",
	"SELECT id, coalesce(CASE WHEN j IS DISTINCT FROM 1 THEN 0 END, (SELECT sum(b.v + $) FROM b WHERE b.k = a.k)) FROM a",
	"SELECT id FROM a WHERE j IS DISTINCT FROM 1 OR EXISTS (SELECT 1 FROM b WHERE b.id = $)",
	"SELECT sum((SELECT count(*) FROM b WHERE b.v < $)) FILTER (WHERE j = 1) FROM a",
	"SELECT id, CASE WHEN id < 0 THEN (SELECT sum($) FROM a) END FROM c",
}

func TestGuardedExpressionsDoNotFail(t *testing.T) {
	f := newPlainFixture(t)
	const risky = "CAST(CASE WHEN a.j = 1 THEN CAST(a.v AS varchar) ELSE 'x' END AS bigint)"
	for _, text := range guardedQueries {
		f.sameAnswer(t, strings.ReplaceAll(text, "$", "a.v"), f.normal(t, strings.ReplaceAll(text, "$", risky)))
	}
}

func TestUnguardedExpressionsStillFail(t *testing.T) {
	f := newPlainFixture(t)
	for _, text := range []string{
		"SELECT a.id FROM a JOIN c ON a.j = c.j WHERE $ > 20",
		"SELECT a.id FROM a JOIN c ON a.j = c.j JOIN b ON b.id = $",
		"SELECT a.id FROM b LEFT JOIN a ON a.j = b.j AND $ > 90",
		"SELECT s FROM (SELECT s FROM a GROUP BY s HAVING count(*) > 1) a WHERE $ > 20",
		"WITH w AS (SELECT * FROM a) SELECT a.id FROM w a JOIN w b ON a.k = b.k WHERE $ > 20",
		"SELECT sum($) FILTER (WHERE j = 1) FROM a",
		"SELECT id FROM c WHERE EXISTS (SELECT 1 FROM a WHERE a.j = c.j AND $ > 20)",
		"SELECT CASE WHEN j = 1 THEN (SELECT count(*) FROM b WHERE b.v < $) END FROM a",
		"SELECT CASE WHEN j = 1 THEN $ IN (SELECT id FROM b) END FROM a",
	} {
		_, err := sim.Evaluate(t.Context(), f.db, f.normal(t, strings.ReplaceAll(text, "$", "CAST(a.s AS bigint)")))
		assert.ErrorContains(t, err, "Could not convert", text)
	}
}

// sameRows checks the plan of one query against DuckDB's answer to another.
func (f fixture) sameRows(t *testing.T, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		f.sameAnswer(t, pair[1], f.normal(t, pair[0]))
	}
}

func TestSubqueryWithSeveralRowsThatIsNotReached(t *testing.T) {
	newPlainFixture(t).sameRows(t, [][2]string{
		{"SELECT CASE WHEN id < 0 THEN (SELECT v FROM b WHERE b.k = a.k) ELSE id END FROM a", "SELECT id FROM a"},
		{"SELECT coalesce(id, (SELECT v FROM b)) FROM a", "SELECT id FROM a"},
	})
}

func TestRandomIsDrawnForEachOuterRow(t *testing.T) {
	newPlainFixture(t).sameRows(t, [][2]string{
		{"SELECT count(DISTINCT x) FROM (SELECT (SELECT max(random()) FROM b WHERE b.j = a.j) AS x FROM a) t", "SELECT count(j) FROM a"},
		{"SELECT count(DISTINCT x) FROM (SELECT (SELECT min(x) FROM (SELECT j, random() AS x FROM b) b WHERE b.j = a.j) AS x FROM a) t", "SELECT count(j) FROM a"},
		{"SELECT count(DISTINCT x) FROM a, LATERAL (SELECT random() AS x FROM b WHERE b.id = a.j + 1) t", "SELECT count(j) FROM a"},
		{"SELECT count(DISTINCT x) FROM (SELECT EXISTS (SELECT 1 FROM b WHERE b.id = a.j AND random() < 0.5) AS x FROM a, c WHERE a.j = 1) t", "SELECT 2"},
	})
}

func TestEqualValuesAreNotSwapped(t *testing.T) {
	const zeros = "(VALUES (1, 0e0), (2, -CAST(0 AS double)), (3, 0e0)) t (id, x)"
	newPlainFixture(t).sameRows(t, [][2]string{
		{"SELECT id, (SELECT count(*) FROM r WHERE r.id < 3 AND r.id < 1 / x) > 0 FROM " + zeros, "VALUES (1, true), (2, false), (3, true)"},
		{"SELECT id, (SELECT count(*) FROM r WHERE r.id < 3 AND r.id < 1 / x) > 1 FROM " + zeros, "VALUES (1, true), (2, false), (3, true)"},
		{"SELECT id, 1 / x > ANY (SELECT r.id FROM r WHERE r.id < 3) FROM " + zeros, "VALUES (1, true), (2, false), (3, true)"},
		{"SELECT id, (SELECT signbit(max(x * r.id)) FROM r WHERE r.id = 1) FROM " + zeros, "VALUES (1, false), (2, true), (3, false)"},
		{"SELECT count(*) FROM (SELECT x, count(*) AS n FROM " + zeros + " GROUP BY x) g WHERE n < 3 AND signbit(x)", "SELECT 0"},
	})
}
