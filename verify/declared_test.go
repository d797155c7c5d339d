package verify_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/verify"
)

// Each query calls a function of the user's that has the name of a built-in one. It must have
// the answer of the second, which spells the definition out.
func TestADeclarationHidesTheBuiltInFunctionFromEveryRule(t *testing.T) {
	db, _ := loadTraps(t, "negative-zero-key")
	cat, double := plantest.Catalog(t), catalog.Double.Type()
	for _, name := range []string{"product", "any_value", "lag"} {
		cat.Functions = append(cat.Functions, &catalog.Function{
			Name: name, Aggregate: true, Mergeable: true, NeverFails: true, Returns: double, DuckDB: "CAST(@sum($1) AS $T)",
		})
	}
	cat.Functions = append(cat.Functions, &catalog.Function{Name: "pow", Returns: double, DuckDB: "CAST($1 + $2 AS $T)"})
	const ahead = "(v) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 20 FOLLOWING) l, rank() OVER (ORDER BY id) r FROM a) q WHERE r <= 1"
	for text, meaning := range map[string]string{
		"SELECT id, (SELECT product(v) FROM b WHERE b.id < a.j) FROM a":    "SELECT id, (SELECT sum(v)::double FROM b WHERE b.id < a.j) FROM a",
		"SELECT b.j, any_value(a.v) FROM a JOIN b ON a.k = b.k GROUP BY 1": "SELECT b.j, sum(a.v)::double FROM a JOIN b ON a.k = b.k GROUP BY 1",
		"SELECT l FROM (SELECT lag" + ahead:                                "SELECT l::double FROM (SELECT sum" + ahead,
		"SELECT max(pow(v::double, 2e0)), max(v::double ^ 2e0) FROM a":     "SELECT max(v + 2e0), max(v ^ 2e0) FROM a",
	} {
		q, err := frontend.Parse(text, cat)
		require.NoError(t, err)
		oracle, err := verify.NewOracle(t.Context(), db, meaning, nil)
		require.NoError(t, err)
		r, err := optimizer(t, "").Optimize(t.Context(), q)
		require.NoError(t, err)
		oracle.Determinate = true
		require.NoError(t, oracle.Judge(t.Context(), r.Plan), text)
	}
}

func TestDuckDBsOwnFunctionIsNoReferenceForADeclaredOne(t *testing.T) {
	const text = "SELECT product(j) FROM a"
	db, _ := loadTraps(t, "negative-zero-key")
	cat := plantest.Catalog(t)
	cat.Functions = append(cat.Functions, &catalog.Function{Name: "product", Aggregate: true, Returns: catalog.Double.Type(), DuckDB: "CAST(@sum($1) AS $T)"})
	q, err := frontend.Parse(text, cat)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, text, q)
	require.NoError(t, err)
	require.ErrorContains(t, oracle.Refusal, "that the catalog declares")
	require.False(t, oracle.Rejected())
}

func TestADeclaredFunctionWithNoTextIsCalledByItsName(t *testing.T) {
	const text = "SELECT lower(s) FROM a"
	db, _ := loadTraps(t, "negative-zero-key")
	cat := plantest.Catalog(t)
	cat.Functions = append(cat.Functions, &catalog.Function{Name: "lower", Returns: catalog.Varchar.Type()})
	q, err := frontend.Parse(text, cat)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, text, q)
	require.NoError(t, err)
	requireRight(t, oracle, "", verify.Options{})
	written, err := sqlgen.Spark.Query(q)
	require.NoError(t, err)
	require.Contains(t, written, "`lower`(")
}
