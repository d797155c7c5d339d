package normalize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/plan"
)

func TestARowOfParametersIsNotJoined(t *testing.T) {
	f := newFixture(t)
	for text, joins := range map[string]int{
		"WITH p AS (SELECT 10 AS low, 20 + 5 AS high) SELECT id, high FROM a, p WHERE v BETWEEN low AND high":     0,
		"SELECT id, x, y FROM (VALUES (3, NULL::int)) p (x, y) JOIN a ON k = x OR j = y":                          0,
		"SELECT id FROM a JOIN (SELECT NULL::int AS x) p ON k = x":                                                0,
		"SELECT a.id, b.id, x FROM a, (SELECT x + 1 AS x FROM (SELECT 40 AS x)) p, b WHERE a.k = b.k AND b.v < x": 1,
		"SELECT x, y FROM (SELECT 1 AS x) p JOIN (SELECT 2 AS y) q ON x < y":                                      0,
		"SELECT id, x FROM a, (SELECT abs(-40) AS x) p WHERE v > x":                                               0,
		"SELECT id FROM a, (SELECT random() AS x) p WHERE v > x - 1000":                                           1,
		"SELECT id FROM a WHERE v > (SELECT 50)":                                                                  0,
		"SELECT b.id, x FROM b LEFT JOIN (a CROSS JOIN (SELECT 7 AS x) p) ON a.id = b.id AND a.k < x":             1,
		"SELECT id, x FROM a LEFT JOIN (SELECT 1 AS x) p ON k = x":                                                1,
		"SELECT id, x FROM a, (VALUES (1), (2)) p (x) WHERE k = x":                                                1,
		"SELECT id, x FROM a, (SELECT 1 AS x FROM b WHERE id < 3) p WHERE k = x":                                  1,
	} {
		q, found := f.normal(t, text), 0
		for n := range q.Root.All() {
			if _, ok := n.Op.(*plan.Join); ok {
				found++
			}
		}
		assert.Equal(t, joins, found, text)
		f.sameAnswer(t, text, q)
	}
}
