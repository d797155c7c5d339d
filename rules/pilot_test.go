package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/plantest"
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

func TestNoPilotCountsGroupsThatASecondRunMayNotHave(t *testing.T) {
	tables, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", "primary_key": ["id"], ` + awkwardTable + `}]}`))
	require.NoError(t, err)
	for call, piloted := range map[string]bool{"min(v)": true, "any_value(v)": false, "sum(f)": false} {
		query := `SELECT a.id, c.x, sum(b.f) FROM t a JOIN t b ON b.big = a.id
			LEFT JOIN (SELECT big, ` + call + ` AS x FROM t GROUP BY big, k) c ON c.big = a.id GROUP BY 1, 2 ORDER BY 1 LIMIT 3`
		shape := plantest.Shape(t, plantest.Result(t, tables, plantest.Memo, "workers=16", query).Plan)
		assert.Equal(t, piloted, strings.Contains(shape, "nth"), query)
	}
}

func TestEachPartitionHasAnNthRow(t *testing.T) {
	const joined = " FROM t a JOIN t b ON a.id = b.id + 40"
	fewKeys := strings.Replace(awkwardTable, `"distinct": 1e4, "common_values"`, `"distinct": 60, "common_values"`, 1)
	requireAnswersOver(t, fewKeys, "nth",
		"SELECT a.id, b.big"+joined+" QUALIFY rank() OVER (PARTITION BY a.k ORDER BY a.v DESC) <= 2",
		"SELECT a.id, b.big"+joined+" QUALIFY row_number() OVER (PARTITION BY a.k IS NULL, a.k > 9 ORDER BY a.f NULLS FIRST, a.id) <= 7",
		"SELECT DISTINCT ON (a.k) a.k, a.id, b.big"+joined+" ORDER BY a.k, a.until DESC, a.id",
		// Where k = 3 every v is NULL.
		"SELECT a.k, max(a.v)"+joined+" GROUP BY 1",
		"SELECT min(a.until)"+joined,
		"SELECT max(a.v) FROM t a JOIN empty b ON a.id = b.id",
	)
}

func TestEachBranchOfAUnionHasAPilot(t *testing.T) {
	requireAnswers(t, "nth", `SELECT a.v, a.id, b.big FROM t a JOIN t b ON a.id = b.id + 40
		UNION ALL SELECT b.k, b.id, a.big FROM t a JOIN t b ON a.id = b.id + 7 ORDER BY 1 DESC, 2, 3 LIMIT 9`)
}
