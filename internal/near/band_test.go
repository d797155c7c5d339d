package near_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
)

func TestBandsInTrinosDialect(t *testing.T) {
	tables, err := frontend.ParseSchema("t.sql", "CREATE TABLE t (a timestamp, b timestamp, y timestamptz, z timestamptz)")
	require.NoError(t, err)
	for condition, days := range map[string][2]float64{
		"a BETWEEN date_add('hour', -6, b) AND b + INTERVAL '2' DAY": {-0.25, 2},
		"a >= b AND a < date_add('month', 1, b)":                     {0, 31},
		"a >= b AND date_diff('day', b, a) <= 7":                     {0, 9},
		"abs(to_unixtime(a) - to_unixtime(b)) < 43200":               {-0.5, 0.5},
		// Where the clocks change, a day has not 24 hours.
		"y BETWEEN date_add('day', 30, z) AND date_add('day', 30, z)": {29, 31},
	} {
		q, err := frontend.Trino.Parse("SELECT 1 FROM t WHERE "+condition, tables)
		require.NoError(t, err)
		var bands []near.Band
		for n := range q.Root.All() {
			if f, ok := n.Op.(*plan.Filter); ok {
				bands = near.Bands(f.Conjuncts)
			}
		}
		require.Len(t, bands, 1, condition)
		b := bands[0]
		if name := q.Columns.Get(b.A.Cols().First()).Name; name == "b" || name == "z" {
			b = b.Reversed()
		}
		assert.InDeltaSlice(t, days[:], []float64{b.Min, b.Max}, 1e-6, condition)
	}
}
