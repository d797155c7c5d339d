package weir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/verify/check"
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

// unexpandedReads counts the estimates that go through the whole plan of a CTE.
type unexpandedReads struct {
	search.Estimator
	asked int
}

func (c *unexpandedReads) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	if _, ok := op.(*plan.Unexpanded); ok {
		c.asked++
	}
	return c.Estimator.Estimate(op, out, inputs)
}

func TestACTEIsEstimatedOnceForAllItsReaders(t *testing.T) {
	const steps = 16
	ctes, excluded := []string{}, ""
	for i := range steps {
		ctes = append(ctes, fmt.Sprintf("c%d AS (SELECT k FROM a WHERE j = %[1]d%s)", i, excluded))
		excluded += fmt.Sprintf(" AND k NOT IN (SELECT k FROM c%d)", i)
	}
	o := weir.New(plantest.Settings(t, "search_budget=20000"))
	counter := &unexpandedReads{Estimator: o.Estimator}
	o.Estimator = counter
	_, err := o.Optimize(t.Context(), bound(t, "WITH "+strings.Join(ctes, ", ")+" SELECT k FROM b WHERE true"+excluded, plantest.Catalog(t)))
	require.NoError(t, err)
	assert.Positive(t, counter.asked)
	assert.LessOrEqual(t, counter.asked, steps)
}

// In one normal form the readers of c0 need a column that those of the other do not, and both have the same readers of c3.
func TestNormalFormsDoNotReadEachOthersProducers(t *testing.T) {
	const sql = `WITH c0 AS (SELECT l_orderkey a0, l_partkey a1, l_suppkey a2, l_linenumber a3, nullif(l_orderkey % 7, 2) a4 FROM lineitem WHERE l_partkey < 6),
		c1 AS (SELECT *, (SELECT max(o_shippriority) FROM orders WHERE o_custkey = a1 AND o_shippriority < a4) x1 FROM c0),
		c2 AS (SELECT p.*, s.m x2 FROM c1 p LEFT JOIN (SELECT a2 g, count(*) m FROM c0 GROUP BY 1) s ON s.g = p.a3),
		c3 AS (SELECT *, (SELECT max(o_shippriority) FROM orders WHERE o_custkey = x1 AND o_shippriority < a2) x3 FROM c2),
		c4 AS (SELECT p.*, s.m x4 FROM c3 p JOIN (SELECT x2 g, max(a4) m FROM c3 GROUP BY 1) s ON s.g = p.x2),
		c5 AS (SELECT p.*, s.m x5 FROM c4 p LEFT JOIN (SELECT x3 g, max(x3) m FROM c4 GROUP BY 1) s ON s.g = p.x3)
		SELECT DISTINCT a2, a4, a0 FROM c5`
	assert.NoError(t, check.Plan(plantest.Result(t, tpchTables(t), "memo", "", sql).Plan))
}
