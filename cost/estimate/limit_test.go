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

func TestNoPilotIsRunWhereTheFirstRowsHaveNoMatch(t *testing.T) {
	_, cat := analyzed(t, `CREATE TABLE orders AS SELECT i AS id, i * 7 AS placed, i % 9 AS note FROM range(60000) t(i);
		CREATE TABLE parcels AS SELECT i // 2 AS order_id, i % 5 AS label FROM range(90000) t(i)`, "orders", "parcels")
	shape := func(order string) string {
		return plantest.Shape(t, plantest.Result(t, cat, plantest.Memo, "workers=16",
			"SELECT note, label FROM orders JOIN parcels ON id = order_id ORDER BY "+order+" LIMIT 20").Plan)
	}
	assert.Contains(t, shape("placed"), "GroupLimit")
	assert.NotContains(t, shape("placed DESC"), "GroupLimit", "the latest orders have no parcel yet")
}
