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
