package estimate_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// Buyer 0 has three in ten of the sales, and shop 1 six in ten. All others are alike.
const shop = `
	CREATE MACRO lot(i, salt) AS hash(i * 16 + salt) % 1000003 / 1000003;
	CREATE TABLE sales AS SELECT i AS id, CASE WHEN lot(i, 1) < 0.3 THEN 0 ELSE (lot(i, 2) * 19999)::int END AS buyer,
		CASE WHEN lot(i, 3) < 0.6 THEN 1 ELSE (lot(i, 4) * 500)::int END AS shop,
		CASE WHEN lot(i, 5) < 0.5 THEN (lot(i, 6) * 9000)::int END AS coupon FROM range(50000) t(i);
	CREATE TABLE buyers AS SELECT i::int AS id, 'b' || i AS name FROM range(20000) t(i)`

func TestOneHotKeyAmongEvenOnes(t *testing.T) {
	db, cat := analyzed(t, shop, "sales", "buyers")
	unsampled := copied(cat, func(t *catalog.Table) { t.Sample = nil })
	const numbered = "WITH r AS (SELECT *, row_number() OVER (PARTITION BY buyer ORDER BY id) AS n FROM sales) "

	t.Run("heaviest value", func(t *testing.T) {
		for _, c := range []struct {
			sql    string
			tables *catalog.Catalog
		}{
			{"SELECT b.id FROM sales LEFT JOIN buyers b ON buyer = b.id", cat},
			{"SELECT b.id FROM sales LEFT JOIN buyers b ON buyer = b.id", unsampled},
			{"SELECT b.id FROM sales FULL JOIN buyers b ON buyer = b.id", unsampled},
			{"SELECT name FROM sales LEFT JOIN buyers b ON buyer = b.id", cat},
			{"SELECT md5(buyer || '-' || shop) FROM sales", cat},
			{"SELECT concat_ws('-', coupon, shop) FROM sales", cat},
			{"SELECT buyer * 1000 + shop FROM sales", cat},
			{numbered + "SELECT buyer FROM r GROUP BY buyer, n + 1", cat},
		} {
			var value string
			var share float64
			require.NoError(t, db.QueryRowContext(t.Context(),
				"SELECT x::varchar, count(*) / sum(count(*)) OVER () FROM ("+c.sql+") t(x) GROUP BY x ORDER BY 2 DESC LIMIT 1").Scan(&value, &share))
			root := optimize(t, c.tables, c.sql).Root
			heavy := root.Logical.Heavy(root.Op.(*plan.Output).Cols[0])
			require.NotEmpty(t, heavy, c.sql)
			assert.Equal(t, value, heavy[0].Value, c.sql)
			assert.InEpsilon(t, share, heavy[0].Share, 0.3, c.sql)
		}
	})
	t.Run("rows", func(t *testing.T) {
		for _, sql := range []string{
			numbered + "SELECT a.id, b.id FROM r a LEFT JOIN r b ON a.buyer = b.buyer AND a.n = b.n + 1",
			numbered + "SELECT a.id, b.id FROM r a JOIN r b ON a.buyer = b.buyer AND a.n = b.n",
		} {
			assert.LessOrEqual(t, qError(optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)), 1.5, sql)
		}
	})
	t.Run("partial step", func(t *testing.T) {
		nodes := slices.Collect(optimize(t, cat, "SELECT DISTINCT buyer FROM sales").Root.All())
		at := slices.IndexFunc(nodes, func(n *plan.Node) bool { a, ok := n.Op.(*plan.Aggregate); return ok && a.Step.Partial() })
		require.GreaterOrEqual(t, at, 0)
		assert.InEpsilon(t, trueRows(t, db, "SELECT DISTINCT buyer, id % 4 FROM sales"), nodes[at].Logical.Rows, 0.1)
	})
}
