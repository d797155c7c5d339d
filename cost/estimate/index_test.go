package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Narrow filters and small lookups are read from the samples' indexes. Where a sample
// is the whole table, the estimate is then the count.
func TestNarrowFiltersOnWholeSamplesAreExact(t *testing.T) {
	db, cat := analyzed(t, `
		CREATE TABLE days AS SELECT i AS id, i // 30 AS month, CASE WHEN i % 9 > 0 THEN i % 7 END AS weekday, 'é' || i % 50 || 'x' AS tag FROM range(900) t(i);
		CREATE TABLE sales AS SELECT CASE WHEN i % 11 > 0 THEN i * i % 1000 END AS day, i % 97 AS shop FROM range(5000) t(i)`, "days", "sales")
	cat.Table("days").PrimaryKey = []string{"id"}
	for _, from := range []string{
		"days WHERE id >= 100 AND id < 164 AND weekday = 3",
		"days WHERE id > 835 AND weekday IS NOT NULL",
		"days WHERE month <= 1 AND id >= 0 AND substr(tag, 2, 2) IN ('1x', '12')",
		"days WHERE month > 5 AND month < 5 AND weekday = 1",
		"sales JOIN days ON day = id WHERE month = 0",
		"sales JOIN days ON day = id WHERE month BETWEEN 3 AND 5 AND shop < 60",
	} {
		var rows float64
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+from).Scan(&rows))
		assert.InEpsilon(t, max(1, rows), optimize(t, cat, "SELECT 1 FROM "+from).Root.Logical.Rows, 1e-6, from)
	}
}
