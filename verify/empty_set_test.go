package verify_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/verify"
)

// The answer is 1, and DuckDB gives NULL. The bound query would show that, but here
// it cannot be run, since it reads a table that is not there.
func TestAnAnswerThatMayLackAnEmptySetIsNotTrustedUnconfirmed(t *testing.T) {
	const query = "SELECT (SELECT grouping(c) FROM (SELECT 1 AS c) WHERE x = 0 GROUP BY ROLLUP (c) LIMIT 1) FROM "
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	cat, err := frontend.ParseSchema("schema.sql", "CREATE TABLE absent (x integer)")
	require.NoError(t, err)
	q, err := frontend.Parse(query+"absent", cat)
	require.NoError(t, err)

	_, err = verify.NewOracle(t.Context(), db, query+"(VALUES (2)) t(x)", q)
	require.ErrorContains(t, err, "empty grouping set")
}
