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
