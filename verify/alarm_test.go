package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/verify"
	"github.com/weir/weir/verify/sim"
)

func TestRightAnswersRaiseNoAlarm(t *testing.T) {
	const table = "CREATE TABLE t (a text, b text);"
	db := database(t, table+"INSERT INTO t VALUES ('x', 'p'), ('y', 'p'), ('y', 'q'), (NULL, 'r')")
	cat, err := frontend.ParseSchema("", table)
	require.NoError(t, err)
	for query, answers := range map[string][][]sim.Row{
		"SELECT count(u.*)::text FROM t LEFT JOIN (SELECT a FROM t) u ON t.b = 'r'": {{{"4"}}},
		"SELECT a k, b k FROM t ORDER BY k LIMIT 1":                                 {{{"x", "p"}}, {{"y", "p"}}},
	} {
		q, err := frontend.Parse(query, cat)
		require.NoError(t, err)
		oracle, err := verify.NewOracle(t.Context(), db, query, q)
		require.NoError(t, err)
		assert.False(t, oracle.Rejected())
		for _, rows := range answers {
			assert.NoError(t, oracle.Admit(t.Context(), &sim.Answer{Columns: oracle.Reference.Columns, Rows: rows}), query)
		}
	}
}

func TestTheLastDigitsOfANumberInTextAreUndecided(t *testing.T) {
	const table = "CREATE TABLE t (x double precision, s text);"
	db := database(t, table+"INSERT INTO t VALUES (0.5, 'v1.5'), (2, 'v1.5')")
	cat, err := frontend.ParseSchema("", table)
	require.NoError(t, err)
	const query = "SELECT s, 'variance ' || var_samp(x) FROM t GROUP BY s"
	q, err := frontend.Parse(query, cat)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, query, q)
	require.NoError(t, err)
	for row, want := range map[[2]string]error{
		{"v1.5", "variance 1.125"}:                nil,
		{"v1.5", "variance 1.1250000000000002"}:   verify.ErrUndecided,
		{"v1.5", "variance 1.126"}:                verify.ErrWrong,
		{"v1.5", "variance 1.12500"}:              verify.ErrWrong,
		{"v1.5", "deviation 1.125"}:               verify.ErrWrong,
		{"v1.5000000000000002", "variance 1.125"}: verify.ErrWrong,
	} {
		got := &sim.Answer{Columns: oracle.Reference.Columns, Rows: []sim.Row{{row[0], row[1]}}}
		assert.ErrorIs(t, oracle.Admit(t.Context(), got), want, row)
	}
}
