package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each of the staff but ten has a boss, and each boss has ten people.
const staff = `
	CREATE TABLE staff AS SELECT i AS id, CASE WHEN i >= 10 THEN i // 10 - 1 END AS boss, (1 + hash(i) % 5)::int AS grade,
		date '2020-01-01' + (hash(i + 1) % 1000)::int AS hired FROM range(11110) t(i)`

func TestRowsOfRecursions(t *testing.T) {
	db, cat := analyzed(t, staff, "staff")
	all := func(columns, anchor, step string) string {
		return "WITH RECURSIVE r(" + columns + ") AS (SELECT " + anchor + " UNION ALL SELECT " + step + ") SELECT r.* FROM r"
	}
	days := all("d", "date '2020-01-01'", "d + 1 FROM r WHERE d < date '2020-12-31'")
	assertClose(t, db, cat,
		days,
		days+" WHERE d >= date '2020-10-01'",
		days+" JOIN staff ON hired = d",
		all("n", "1", "n + 1 FROM r WHERE n < 1"),
		all("n", "1", "1 + n FROM r WHERE 3 >= n"),
		all("n, x", "100, 1e0", "n - 2, x * 1.1 FROM r WHERE n >= 0"),
		all("m", "date '2020-01-01'", "(m + INTERVAL 1 MONTH)::date FROM r WHERE m + INTERVAL 1 MONTH <= date '2024-12-31'"),
		all("d", "min(hired) FROM staff", "d + 7 FROM r WHERE d < (SELECT max(hired) FROM staff)"),
		all("d, last", "min(hired), max(hired) FROM staff", "d + 1, last FROM r WHERE d < last"),
		"WITH RECURSIVE r(n) AS (SELECT grade FROM staff UNION SELECT n + 1 FROM r WHERE n < 100) SELECT n FROM r",
		all("id, n", "id, grade FROM staff", "id, n - 1 FROM r WHERE n > 1"),
		all("id, up, depth", "id, boss, 1 FROM staff", "r.id, s.boss, depth + 1 FROM r JOIN staff s ON s.id = up WHERE depth < 3"),
	)
	for _, guessed := range []string{
		all("n, x", "1, id FROM staff", "n + 1, x // 4 FROM r WHERE n < 10000 AND x > 1"),
		all("id", "id FROM staff WHERE boss IS NULL", "s.id FROM r JOIN staff s ON s.boss = r.id"),
		all("id, depth", "id, 0 FROM staff WHERE boss IS NULL", "s.id, depth + 1 FROM r JOIN staff s ON s.boss = r.id WHERE depth < 2"),
	} {
		assert.Less(t, qError(optimize(t, cat, guessed).Root.Logical.Rows, trueRows(t, db, guessed)), 3.0, guessed)
	}
}
