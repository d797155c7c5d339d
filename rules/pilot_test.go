package rules_test

import (
	"strings"
	"testing"
)

func TestAPilotBoundsTheInputOfAJoin(t *testing.T) {
	bounded := strings.NewReplacer(
		`"v", "type": "bigint",`, `"v", "type": "bigint", "min": 0, "max": 1e6,`,
		`"f", "type": "double",`, `"f", "type": "double", "min": -2, "max": 2,`,
		`"until", "type": "timestamp",`, `"until", "type": "timestamp", "min": "1969-12-01", "max": "1970-03-01",`,
	).Replace(awkwardTable)
	var queries []string
	for _, order := range []string{"a.v", "a.v DESC", "a.v NULLS FIRST", "a.f", "a.f DESC", "a.f DESC NULLS FIRST", "a.until DESC", "a.v DESC NULLS FIRST, a.f", "a.f, a.until NULLS FIRST, a.v DESC", "a.v, b.k"} {
		for _, page := range []string{"1", "7 OFFSET 5", "150"} {
			queries = append(queries, "SELECT a.id, b.big FROM t a JOIN t b ON a.id = b.id + 40 ORDER BY "+order+", a.id LIMIT "+page)
		}
	}
	requireAnswersOver(t, bounded, "GroupLimit row_number", append(queries,
		// No row of the pilot has a match.
		"SELECT a.id, b.big FROM t a JOIN t b ON a.v = b.id + 30 ORDER BY a.v, a.id LIMIT 3",
		"SELECT a.id, b.big FROM t a JOIN t b ON a.id = b.id + 40 QUALIFY rank() OVER (ORDER BY a.v DESC) <= 20",
		// The cast fails on the rows that have no match.
		"SELECT a.id, b.big FROM t a JOIN t b ON a.id = b.id - 500 ORDER BY CAST(a.id AS tinyint) DESC LIMIT 3",
		"SELECT a.id FROM t a WHERE id IN (SELECT id + 500 FROM t) ORDER BY v DESC, id LIMIT 20",
		"SELECT a.id, c.big FROM t a JOIN t b ON a.id = b.id + 9 LEFT JOIN t c ON c.id = b.v ORDER BY a.v, a.id LIMIT 5",
		"SELECT a.id, b.big FROM t a JOIN empty b ON a.id = b.id ORDER BY a.v LIMIT 5",
	)...)
}

func TestAPilotPassesTheGroupsOfAKey(t *testing.T) {
	keyed := strings.Replace(awkwardTable, `"columns"`, `"primary_key": ["id"], "columns"`, 1)
	const groups = " FROM t a JOIN t b ON b.big = 9223372036854775807 - a.id - 9 GROUP BY a.id, a.v"
	requireAnswersOver(t, keyed, "GroupLimit row_number",
		"SELECT a.id, count(*), sum(b.v)"+groups+" ORDER BY a.v DESC, a.id LIMIT 20",
		"SELECT a.id, b.k, count(*)"+groups+", b.k ORDER BY a.v NULLS FIRST, b.k, a.id LIMIT 5 OFFSET 170",
	)
}
