package estimate_test

import (
	"testing"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/settings"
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

// Each thing has a row for its kind, and half have one for each of some other attributes. Its type, of
// which one is rare, is part of its key.
const things = `
	CREATE TABLE things AS SELECT i AS id, CASE WHEN i % 50 = 7 THEN 'rare' WHEN i % 5 = 0 THEN 'less' ELSE 'usual' END AS type,
		'w' || i % 40000 AS word, hash(i) % 200 AS maker FROM range(120000) t(i);
	CREATE TABLE words AS SELECT DISTINCT word, type FROM things;
	CREATE TABLE facts AS SELECT id, type, a AS attribute, hash(id + a) % 90 AS value FROM things, range(16) t(a) WHERE a = 0 OR hash(id * 16 + a) % 2 = 0;
	CREATE TABLE few AS SELECT * FROM things WHERE id % 7 = 0;
	CREATE TABLE notes AS SELECT id, type FROM things, range(2) WHERE type = 'rare';
	CREATE TABLE counts AS SELECT 'n' || name AS name, year, sex FROM range(20000) n(name), range(30) y(year), range(2) s(sex) WHERE sex = 0 OR name % 9 = 0;
	CREATE TABLE names AS SELECT 'n' || name AS name FROM range(20000) n(name)`

func TestKeysWithAPartOfFewValues(t *testing.T) {
	db, cat := analyzed(t, things, "things", "words", "facts", "notes", "counts", "names", "few")
	cat.Table("words").PrimaryKey, cat.Table("facts").PrimaryKey = []string{"word", "type"}, []string{"id", "attribute"}
	cat.Table("few").PrimaryKey = []string{"id", "type"}
	unsampled := copied(cat, func(t *catalog.Table) { t.Sample = nil })
	for _, c := range []struct {
		name, from string
		cat        *catalog.Catalog
	}{
		{"a filter on that part", "things JOIN words USING (word, type) WHERE type = 'rare'", unsampled},
		{"a lookup by the whole key", "things JOIN notes USING (id, type) JOIN words USING (word, type)", cat},
		{"a row that finds itself", "counts a JOIN counts b USING (name, year)", cat},
		{"the rest of a key is fixed", "things t WHERE EXISTS (SELECT 1 FROM facts f WHERE f.id = t.id AND attribute = 0)", cat},
		{"two keys to larger tables", "facts JOIN few USING (id, type) JOIN words USING (word, type) WHERE type = 'rare'", unsampled},
	} {
		r, rows := optimize(t, c.cat, "SELECT 1 FROM "+c.from), trueRows(t, db, "SELECT 1 FROM "+c.from)
		assert.LessOrEqual(t, qError(r.Root.Logical.Rows, rows), 1.4, "%s: estimated %.0f rows of %.0f", c.name, r.Root.Logical.Rows, rows)
		requireOneEstimate(t, estimate.New(settings.Default()), r)
	}
}

func TestHotKeysThatFailAFilterAreLeftOut(t *testing.T) {
	const market = `
		CREATE TABLE parts AS SELECT i AS id, i % 25 AS brand FROM range(5000) t(i);
		CREATE TABLE offers AS SELECT CASE WHEN i % 2 = 0 THEN i % 6 ELSE i // 2 % 5000 END AS part, i AS price FROM range(40000) t(i);
		CREATE TABLE sales AS SELECT CASE WHEN i % 2 = 0 THEN i % 6 ELSE hash(i) % 5000 END AS part, i % 7 AS day FROM range(100000) t(i)`
	db, cat := analyzed(t, market, "parts", "offers", "sales")
	const sql = "SELECT 1 FROM sales JOIN offers USING (part) JOIN parts ON id = part WHERE brand = 9 AND id < 1000"
	got, rows := optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)
	assert.LessOrEqual(t, qError(got, rows), 3.0, "estimated %.0f rows of %.0f", got, rows)
}
