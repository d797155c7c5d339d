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

func TestTheFirstRowsOfAPartitionNeedNotPrecedeOtherRows(t *testing.T) {
	db, cat := analyzed(t, `CREATE TABLE visits AS SELECT i % 500 AS guest, i // 7 % 40 AS room, i AS seen,
		md5(i::varchar) AS code, 'z' || md5(i::varchar) AS note FROM range(50000) t(i)`, "visits")
	const first = "(SELECT * FROM visits QUALIFY row_number() OVER (PARTITION BY guest ORDER BY seen) = 1)"
	for _, query := range []string{
		"SELECT 1 FROM " + first + " a JOIN " + first + " b ON a.room = b.room AND a.seen < b.seen",
		"SELECT 1 FROM (SELECT * FROM visits QUALIFY row_number() OVER (PARTITION BY seen // 100 ORDER BY seen) = 1) a JOIN visits b ON a.guest = b.guest AND b.seen < a.seen",
		"SELECT 1 FROM visits WHERE note > (SELECT code FROM visits ORDER BY code LIMIT 1 OFFSET 49900)",
	} {
		estimate := plantest.Result(t, cat, plantest.Memo, "", query).Plan.Fragments[0].Root.Logical.Rows
		assert.Less(t, qError(estimate, trueRows(t, db, query)), 4.0, query)
	}
}
