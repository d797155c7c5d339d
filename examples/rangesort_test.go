package examples_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/examples/rangesort"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify"
	"github.com/weir/weir/verify/check"
	"github.com/weir/weir/verify/sim"
)

func TestRangeSort(t *testing.T) {
	cat, db := shop(t)
	for _, order := range []string{"amount", "amount DESC, id", "amount NULLS FIRST", "amount DESC NULLS FIRST"} {
		t.Run(order, func(t *testing.T) {
			text := "SELECT id, amount FROM sales ORDER BY " + order
			q, s := parse(t, text, cat), settings.Default()
			s.Workers = 32
			o := weir.New(s)
			merged := optimize(t, o, q)
			rangesort.Install(o)
			p := optimize(t, o, q)
			assert.Less(t, p.Cost, merged.Cost)
			require.Len(t, p.Fragments, 3)
			assert.IsType(t, &rangesort.Concat{}, p.Fragments[1].Output.Via)
			require.IsType(t, &rangesort.Exchange{}, p.Fragments[2].Output.Via)

			oracle, err := verify.NewOracle(t.Context(), db, text, q)
			require.NoError(t, err)
			oracle.Run.Batch = true
			assert.NoError(t, oracle.Judge(t.Context(), p))

			// The simulated workers merge, so look at the ranges themselves: in
			// the query's order, a row's worker never falls, and all are used.
			route := p.Fragments[2].Output.Target
			worker, err := sqlgen.DuckDB.Scalar(route)
			require.NoError(t, err)
			got, err := sim.Query(t.Context(), db, "SELECT count(DISTINCT w), min(step) FROM (SELECT w, w - lag(w) OVER (ORDER BY "+order+") AS step"+
				" FROM (SELECT *, "+worker+" AS w FROM (SELECT *, amount AS "+sqlgen.Column(route.Cols().First())+" FROM sales)))")
			require.NoError(t, err)
			assert.Equal(t, "(32, 0)", got.Rows[0].String())

			saved, err := json.Marshal(p)
			require.NoError(t, err)
			loaded, err := fragmenter.Read(saved, &rangesort.Concat{}, &rangesort.Exchange{})
			require.NoError(t, err)
			assert.NoError(t, check.Plan(loaded))
			loaded.Fragments[2].Output.Via = nil
			assert.ErrorContains(t, check.Plan(loaded), "ranges of amount")

			o.Settings.Pruning = settings.Off
			assert.Equal(t, p.Cost, optimize(t, o, q).Cost)
		})
	}
}
