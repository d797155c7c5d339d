package verify_test

import (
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
	for name, text := range map[string]string{
		"union of unknown types":   "SELECT l, count(*) FROM (SELECT ARRAY[k] l FROM a UNION ALL SELECT ARRAY[v] FROM f) q GROUP BY l",
		"union with one unknown":   "SELECT k FROM a UNION SELECT (ARRAY[v])[1] FROM f",
		"minimum of a mixed union": "SELECT min(x), max(x) FROM (SELECT k x FROM a UNION ALL SELECT (ARRAY[s])[1] FROM f) q",
		"CTE with a float sum":     "WITH m AS (SELECT j, sum(sqrt(v)) t FROM a GROUP BY j) SELECT j FROM m WHERE t = (SELECT max(t) FROM m)",
		"CTE with a float window":  "WITH m AS (SELECT id, sum(sqrt(v)) OVER (PARTITION BY j) t FROM a) SELECT count(*) FROM m JOIN m n USING (id, t)",
		"CTE with any_value":       "WITH m AS (SELECT j, any_value(id) t FROM a GROUP BY j) SELECT count(*) FROM m JOIN m n USING (t)",
		"remainder after a join":   "SELECT b.s, sum(a.v % a.k) FROM a JOIN b ON a.k = b.id GROUP BY b.s",
		"narrowing after a join":   "SELECT b.s, sum(CAST(x AS tinyint)) FROM (SELECT k, (k = 0)::int * 999 + v x FROM a) a JOIN b ON a.k = b.id GROUP BY b.s",
		"sign of a constant zero":  "SELECT id, y FROM (SELECT id, 1 / x y FROM (SELECT id, (j - 3) * 0e0 x FROM a ORDER BY id LIMIT 99) p WHERE x = 0) q ORDER BY y, id",
	} {
		t.Run(name, func(t *testing.T) {
			oracle := newOracle(t, text)
			oracle.Determinate = true
			requireRight(t, oracle, "", verify.Options{Sampled: 1})
		})
	}
}

func TestAggregatesThatChooseAreUndecided(t *testing.T) {
	oracle := oracles(t)(t, "SELECT j, string_agg(s, ',' ORDER BY k) FROM a GROUP BY j")
	trials, err := verify.Query(t.Context(), oracle, optimizer(t, ""), verify.Options{})
	require.NoError(t, err)
	require.ErrorIs(t, trials[0].Err, verify.ErrUndecided)
}
