package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/verify"
	"github.com/weir/weir/verify/sim"
)

// In m, the terms of group 1 cancel. The values of x and of r are distinct, and close.
const (
	measures = `CREATE TABLE m (id int, g int, v double precision, x double precision, r real);`
	measured = `INSERT INTO m SELECT i, g, v, 1 + i * 1e-12, 1 + i * 1e-6 FROM (VALUES
		(1, 1, 1e20), (2, 1, 3), (3, 1, -1e20), (4, 2, 1.5), (5, 2, 2.5), (6, 3, 7), (7, 3, 1)) t(i, g, v)`
)

// verdict is what the oracle for a query should make of the rows of another.
type verdict struct {
	query, other string
	want         error
}

func assertVerdicts(t *testing.T, verdicts map[string]verdict) {
	t.Helper()
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), measures+measured)
	require.NoError(t, err)
	cat, err := frontend.ParseSchema("m", measures)
	require.NoError(t, err)
	for name, v := range verdicts {
		q, err := frontend.Parse(v.query, cat)
		require.NoError(t, err, name)
		oracle, err := verify.NewOracle(t.Context(), db, v.query, q)
		require.NoError(t, err, name)
		got, err := sim.Query(t.Context(), db, v.other)
		require.NoError(t, err, name)
		assert.ErrorIs(t, oracle.Admit(t.Context(), got), v.want, name)
	}
}

func TestOneGroupsSlackIsNotAnothers(t *testing.T) {
	const keyed, bare, pairs = "SELECT g, sum(v) FROM m GROUP BY g", "SELECT sum(v) FROM m GROUP BY g", "SELECT g, sum(v) FROM m, (VALUES (1), (2)) t(n) GROUP BY g, n"
	assertVerdicts(t, map[string]verdict{
		"its own":            {keyed, "VALUES (1, 3e0), (2, 4e0), (3, 8e0)", nil},
		"its own, no key":    {bare, "VALUES (4e0), (4e0), (8e0)", nil},
		"another's":          {keyed, "VALUES (1, 0e0), (2, 5e0), (3, 8e0)", verify.ErrWrong},
		"another's, no key":  {bare, "VALUES (0e0), (5e0), (8e0)", verify.ErrWrong},
		"swapped":            {keyed, "VALUES (1, 0e0), (2, 8e0), (3, 4e0)", verify.ErrWrong},
		"by a computed key":  {"SELECT ln(g), sum(v) FROM m GROUP BY g", "VALUES (ln(1), 0e0), (ln(2), 8e0), (ln(3), 4e0)", verify.ErrWrong},
		"out of order":       {bare + " ORDER BY g", "VALUES (0e0), (8e0), (4e0)", verify.ErrWrong},
		"in a repeated key":  {pairs, "VALUES (1, 0e0), (1, 3e0), (2, 4e0), (2, 5e0), (3, 8e0), (3, 8e0)", verify.ErrWrong},
		"beside a large sum": {"SELECT g, sum(abs(v)) FROM m GROUP BY g", "VALUES (1, 2e20), (2, 5e0), (3, 8e0)", verify.ErrWrong},
		"over a window":      {"SELECT id, sum(v) OVER (PARTITION BY g) FROM m", "SELECT id, sum(v) OVER (PARTITION BY g) + id // 7 FROM m", verify.ErrWrong},
	})
}

func TestExactNumbersHaveNoTolerance(t *testing.T) {
	const shared = "WITH c AS (SELECT x FROM m) SELECT x FROM c UNION ALL SELECT x * 2 FROM c"
	assertVerdicts(t, map[string]verdict{
		"a value":            {"SELECT x FROM m WHERE id = 1", "SELECT x FROM m WHERE id = 2", verify.ErrWrong},
		"a real":             {"SELECT r FROM m WHERE id = 1", "SELECT r FROM m WHERE id = 2", verify.ErrWrong},
		"a tiny value":       {"SELECT x - 1 FROM m WHERE id = 1", "SELECT 0e0", verify.ErrWrong},
		"a maximum":          {"SELECT g, max(x), sum(v) FROM m GROUP BY g", "SELECT g, min(x), sum(v) FROM m GROUP BY g", verify.ErrWrong},
		"through a union":    {shared, "SELECT n::double FROM m, (VALUES (1), (2)) t(n)", verify.ErrWrong},
		"an order":           {"SELECT x FROM m ORDER BY x", "SELECT x FROM m ORDER BY x DESC", verify.ErrWrong},
		"a hidden key":       {"SELECT id FROM m ORDER BY x", "SELECT id FROM m ORDER BY x DESC", verify.ErrWrong},
		"a hidden real":      {"SELECT id FROM m ORDER BY g, r, g", "SELECT id FROM m ORDER BY g, r DESC", verify.ErrWrong},
		"a cut":              {"SELECT id FROM m ORDER BY x LIMIT 1", "SELECT 2", verify.ErrWrong},
		"a key after NaN":    {"SELECT id FROM m ORDER BY 'nan'::double + sin(x), id", "SELECT id FROM m ORDER BY id DESC", verify.ErrWrong},
		"a true tie":         {"SELECT id FROM m ORDER BY floor(x)", "SELECT id FROM m ORDER BY id DESC", nil},
		"either zero":        {"SELECT min(x * 0) FROM m", "SELECT -0e0", nil},
		"a real as a double": {"SELECT r FROM m", "SELECT r::double FROM m", nil},
		"a sum":              {"SELECT sum(x) FROM m", "SELECT 7e0", nil},
		"an order of sums":   {"SELECT id FROM m GROUP BY id ORDER BY sum(x)", "SELECT id FROM m ORDER BY id DESC", nil},
		"a logarithm":        {"SELECT ln(x + 1) FROM m", "SELECT ln(2) FROM m", nil},
	})
}

func TestAChoiceExcusesOnlyWhatItDecides(t *testing.T) {
	const (
		numbered = "SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY g) n FROM m) q WHERE n = 1"
		some     = "SELECT g, any_value(id) FROM m GROUP BY g"
		many     = "SELECT * FROM range(9)"
	)
	assertVerdicts(t, map[string]verdict{
		"the width":              {"SELECT id FROM m WHERE random() < 0.5", "SELECT 1, 2", verify.ErrWrong},
		"the width, by a zero":   {"SELECT 1 / min(x * 0) FROM m", "SELECT 1, 2", verify.ErrWrong},
		"rows of random values":  {"SELECT random() FROM m", many, verify.ErrWrong},
		"rows of the clock":      {"SELECT now() FROM m", many, verify.ErrWrong},
		"rows by a zero":         {"SELECT 1 / min(x * 0) FROM m", many, verify.ErrWrong},
		"groups":                 {some, "SELECT 1, 1", verify.ErrWrong},
		"an inner limit":         {"SELECT id FROM (SELECT id FROM m LIMIT 3) q UNION ALL SELECT 1", many, verify.ErrWrong},
		"a count of a sample":    {"SELECT count(*) FROM m WHERE random() < 0.5", many, verify.ErrWrong},
		"a subquery's value":     {"SELECT (SELECT id FROM m LIMIT 1) FROM m", many, verify.ErrWrong},
		"the first of each":      {numbered, many, verify.ErrWrong},
		"other values":           {some, "SELECT g, max(id) FROM m GROUP BY g", verify.ErrUndecided},
		"a sample":               {"SELECT id FROM m WHERE random() < 2", many, verify.ErrUndecided},
		"a test of the first":    {numbered + " AND id > 1", many, verify.ErrUndecided},
		"a test of a choice":     {some + " HAVING any_value(id) > 1", "SELECT 1, 1", verify.ErrUndecided},
		"a test of a limit":      {"SELECT id FROM (SELECT id FROM m LIMIT 3) q WHERE id > 1", many, verify.ErrUndecided},
		"a join with a limit":    {"SELECT 1 FROM (SELECT g FROM m LIMIT 1) q JOIN m USING (g)", many, verify.ErrUndecided},
		"groups of a limit":      {"SELECT DISTINCT g FROM (SELECT g FROM m LIMIT 3) q", many, verify.ErrUndecided},
		"a test of a subquery":   {"SELECT id FROM m WHERE id IN (SELECT g FROM m LIMIT 2)", many, verify.ErrUndecided},
		"a test of a zero":       {"SELECT g FROM m GROUP BY g HAVING 1 / min(x * 0) > 0", many, verify.ErrUndecided},
		"a test of a shared one": {"WITH c AS (SELECT g FROM m LIMIT 2) SELECT 1 FROM c JOIN c d USING (g)", many, verify.ErrUndecided},
	})
}
