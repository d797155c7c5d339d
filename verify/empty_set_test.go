package verify_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/verify"
)

// The answer is 2. DuckDB gives 3, and stops at the cast in the bound query's SQL.
func TestAnAnswerThatMayLackAnEmptySetIsNotTrustedUnconfirmed(t *testing.T) {
	const schema = "CREATE TABLE c (id bigint, k smallint, j bigint); CREATE TABLE d (k bigint, j bigint);"
	const query = `SELECT * FROM (SELECT CASE WHEN ((SELECT GROUPING(t20.c12) AS c11 FROM (SELECT count(*) AS c12 FROM (SELECT * FROM (SELECT 4 AS c13) whole LIMIT 100) part) t20
		WHERE 0 = t7.c6 GROUP BY GROUPING SETS ((t20.c12), ()) ORDER BY c11 LIMIT 1) NOT IN (SELECT 2 AS c8 FROM d t9
		WHERE (CASE WHEN (t9.j <> 3) THEN CAST(EXISTS (SELECT 1 FROM c t10
		WHERE t10.k = CAST(CASE WHEN (t9.j <> 3) THEN CAST(CAST(t9.k AS bigint) AS varchar) ELSE 'x' END AS bigint)) AS integer) END NOT IN (2)))) THEN t7.c6 ELSE 3 END AS c1 FROM (SELECT c6 FROM (SELECT t3.j AS c6, dense_rank() OVER (ORDER BY t3.id) AS r FROM c t3) ranked
		WHERE r IN (1, 3)) t7 GROUP BY t7.c6) branch`
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), schema+"INSERT INTO c VALUES (19, 3, 2); INSERT INTO d VALUES (1, NULL), (NULL, 1)")
	require.NoError(t, err)
	cat, err := frontend.ParseSchema("schema.sql", schema)
	require.NoError(t, err)
	q, err := frontend.Parse(query, cat)
	require.NoError(t, err)

	_, err = verify.NewOracle(t.Context(), db, query, q)
	require.ErrorContains(t, err, "empty grouping set")
}
