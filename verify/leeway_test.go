package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify"
	"github.com/weir/weir/verify/sim"
)

func TestLeewayAdmitsNoOtherQuerysAnswer(t *testing.T) {
	db, _ := loadTraps(t, "negative-zero-key")
	newOracle := oracles(t)
	const means, times = "SELECT j, avg(v) FROM a GROUP BY j ORDER BY j", "SELECT id FROM a ORDER BY 1.7e9::double + id"
	for name, c := range map[string]struct {
		right, wrong string
		verdict      error
	}{
		"the order of means":       {means, means + " DESC", verify.ErrWrong},
		"the order of double keys": {"SELECT j::double FROM a GROUP BY 1 ORDER BY 1", "SELECT j::double FROM a GROUP BY 1 ORDER BY 1 DESC", verify.ErrWrong},
		"an order beside a list":   {"SELECT id, [v] FROM a ORDER BY id DESC", "SELECT id, [v] FROM a ORDER BY id", verify.ErrWrong},
		"a chain of close keys":    {times + " LIMIT 3", times + " DESC LIMIT 3", verify.ErrWrong},
		"a computed offset":        {"SELECT id FROM a ORDER BY id LIMIT 3 OFFSET 1 + 1", "SELECT id FROM a ORDER BY id LIMIT 3", verify.ErrWrong},
		"a count of equal values":  {"SELECT entropy(j::double) FROM a", "SELECT entropy(k::double) FROM a", verify.ErrWrong},
		"an interval's spelling":   {"SELECT to_months(1), max(v::double) FROM a", "SELECT to_days(30), max(v::double) FROM a", verify.ErrWrong},
		"a jump":                   {"SELECT floor(avg(j)) FROM a WHERE j > 0 GROUP BY id", "SELECT j + 7e0 FROM a WHERE j > 0", verify.ErrUndecided},
	} {
		got, err := sim.Query(t.Context(), db, c.wrong)
		require.NoError(t, err, name)
		assert.ErrorIs(t, newOracle(t, c.right).Admit(t.Context(), got), c.verdict, name)
	}
}

func TestAMisreadQueryIsNotTakenForRounding(t *testing.T) {
	db, _ := loadTraps(t, "negative-zero-key")
	q, err := frontend.Parse("SELECT avg(v) FROM a", plantest.Catalog(t))
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, "SELECT avg(j) FROM a", q)
	require.NoError(t, err)
	oracle.Determinate = true
	trials, err := verify.Query(t.Context(), oracle, optimizer(t, ""), verify.Options{})
	require.NoError(t, err)
	require.ErrorIs(t, trials[0].Err, verify.ErrWrong)
}

func TestADecimalOfAFloatingPointMeanMayRoundEitherWay(t *testing.T) {
	db, _ := loadTraps(t, "negative-zero-key")
	_, err := db.ExecContext(t.Context(), "CREATE TABLE m AS SELECT i % 500 AS k, (hash(i) % 9999)::double / 100 AS x FROM range(3000) t(i)")
	require.NoError(t, err)
	tables, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "m", "rows": 1e7, "columns": [
		{"name": "k", "type": "bigint", "distinct": 500}, {"name": "x", "type": "double"}]}]}`))
	require.NoError(t, err)
	const mean = "SELECT k, avg(x)::decimal(9, 2) FROM m GROUP BY k"
	q, err := frontend.Parse(mean, tables)
	require.NoError(t, err)
	for reference, verdict := range map[string]error{mean: nil, "SELECT k, (avg(x) + 0.01)::decimal(9, 2) FROM m GROUP BY k": verify.ErrWrong} {
		oracle, err := verify.NewOracle(t.Context(), db, reference, q)
		require.NoError(t, err)
		trials, err := verify.Query(t.Context(), oracle, optimizer(t, ""), verify.Options{})
		require.NoError(t, err)
		require.ErrorIs(t, trials[0].Err, verdict, reference)
	}
}

func TestALimitInAnotherOrderLeavesOnlyItsTiesOpen(t *testing.T) {
	db, _ := loadTraps(t, "negative-zero-key")
	const first = "SELECT id FROM (SELECT id FROM a ORDER BY id LIMIT 5) q ORDER BY id"
	q, err := frontend.Parse(first+" DESC", plantest.Catalog(t))
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, "", q)
	require.NoError(t, err)
	for text, verdict := range map[string]error{
		first + " DESC": nil,
		first:           verify.ErrWrong,
		"SELECT id + 1 FROM (" + first + ") ORDER BY 1 DESC": verify.ErrUndecided,
	} {
		got, err := sim.Query(t.Context(), db, text)
		require.NoError(t, err)
		assert.ErrorIs(t, oracle.Admit(t.Context(), got), verdict, text)
	}
}
