package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each shop numbers its own orders, and the first shops have most. No key is declared.
// An order has up to four lines, and a line may come back.
const shops = `
	CREATE TABLE orders AS SELECT shop, row_number() OVER (PARTITION BY shop ORDER BY i) AS number, i % 10 AS state
		FROM (SELECT i, floor(7 * pow(hash(i) % 1009 / 1009, 3))::int AS shop FROM range(90000) t(i));
	CREATE TABLE lines AS SELECT shop, number, line FROM orders, range(4) t(line) WHERE line <= hash(shop * 1000003 + number) % 4;
	CREATE TABLE returns AS SELECT * FROM lines WHERE hash((shop * 1000003 + number) * 5 + line) % 5 = 0`

func TestCompositeKeysThatNoOneDeclared(t *testing.T) {
	db, cat := analyzed(t, shops, "orders", "lines", "returns")
	for name, sql := range map[string]string{
		"its combinations":      "SELECT DISTINCT shop, number FROM orders",
		"rows that refer to it": "SELECT 1 FROM lines WHERE (shop, number) IN (SELECT shop, number FROM orders)",
		"and to a part":         "SELECT 1 FROM lines l WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.shop = l.shop AND o.number = l.number AND state > 1)",
		"both refer to it":      "SELECT 1 FROM lines WHERE (shop, number) IN (SELECT shop, number FROM returns)",
	} {
		got, rows := optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)
		assert.LessOrEqual(t, qError(got, rows), 1.25, "%s: estimated %.0f rows of %.0f", name, got, rows)
	}
	repeated := func(table string) float64 {
		return optimize(t, cat, "SELECT 1 FROM "+table+" GROUP BY shop, number HAVING count(*) > 1").Root.Logical.Rows
	}
	assert.Less(t, repeated("orders"), 100.0)
	assert.Greater(t, repeated("lines"), 30_000.0)
}
