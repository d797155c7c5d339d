package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
)

func TestAFinalStepHasNoMoreGroupsThanALimitLeavesStates(t *testing.T) {
	tables, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	p := plantest.Result(t, tables, plantest.Memo, "workers=4", "SELECT o_custkey, count(*) FROM orders GROUP BY 1 ORDER BY 1 LIMIT 10").Plan
	var groups float64
	for _, f := range p.Fragments {
		for n := range f.Root.All() {
			if a, ok := n.Op.(*plan.Aggregate); ok && a.Step == plan.Final {
				groups = n.Logical.Rows
			}
		}
	}
	assert.InDelta(t, 4*10, groups, 1)
}
