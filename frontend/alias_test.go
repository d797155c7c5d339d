package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/verify/sim"
)

// aliasChain returns the entries v0 to vN, each one less than the last while that is positive.
func aliasChain(first string, n int) string {
	entries := []string{first + " v0"}
	for i := range n {
		entries = append(entries, fmt.Sprintf("case when v%d > 0 then v%[1]d - 1 else v%[1]d end v%d", i, i+1))
	}
	return strings.Join(entries, ", ")
}

func TestALargeAliasIsComputedOnce(t *testing.T) {
	cat, db := sampleCatalog(t), database(t, readFile(t, "testdata/schema.sql"))
	for query, want := range map[string]string{
		"select sum(v10) from (select " + aliasChain("b", 10) + " from t where v10 > 10) c":                  "(20)",
		"select max(v10) from (select " + aliasChain("sum(b)", 10) + " from t group by a having v10 < 15) c": "(10)",
	} {
		q, err := frontend.Parse(query, cat)
		require.NoError(t, err)
		got, err := sim.Evaluate(t.Context(), db, q)
		require.NoError(t, err)
		assert.Equal(t, want, got.Rows[0].String())
	}
}

// As a column, the alias would fail on the rows that its guard leaves out.
func TestAGuardedAliasIsSpeltOut(t *testing.T) {
	for _, use := range []string{"case when c = '3' then v5 end w from u", "1 w from u where c = '3' and v5 = 0"} {
		q, err := frontend.Parse("select w from (select "+aliasChain("c::int", 5)+", "+use+") g", sampleCatalog(t))
		require.NoError(t, err)
		spelt := false
		for n := range q.Root.All() {
			if op, ok := n.Op.(plan.ScalarMapper); ok {
				op.MapScalars(func(s *plan.Scalar) *plan.Scalar {
					spelt = spelt || strings.Count(s.String(), "CAST") == 3*3*3*3*3
					return s
				})
			}
		}
		assert.True(t, spelt, use)
	}
}
