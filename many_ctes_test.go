package weir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/internal/plantest"
)

// The ways to store the CTEs multiply, and no way spreads the final count.
func TestBudgetBoundsTheWaysToShare(t *testing.T) {
	var ctes, joins []string
	for i := range 16 {
		ctes = append(ctes, fmt.Sprintf("c%d AS (SELECT k FROM a WHERE j = %[1]d GROUP BY k)", i))
		joins = append(joins, fmt.Sprintf(" JOIN c%d x%[1]d USING (k) JOIN c%[1]d y%[1]d USING (k)", i))
	}
	sql := "WITH " + strings.Join(ctes, ", ") + " SELECT count(*) FROM b" + strings.Join(joins, "")
	for _, strategy := range []string{"", "cte_materialization_strategy=ALL"} {
		r := plantest.Result(t, plantest.Catalog(t), plantest.Memo, "search_budget=20000 "+strategy, sql)
		assert.False(t, r.Search.Complete)
		assert.Less(t, r.Search.Work, 200_000, strategy)
	}
}
