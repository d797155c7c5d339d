package examples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/examples/truerows"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/sim"
)

func TestTrueRowsMendThePlan(t *testing.T) {
	cat, db := shop(t)
	// The catalog has every buyer in one region. In truth this one has 1 in 100.
	q := parse(t, "SELECT sales.id FROM sales JOIN buyers ON buyer = buyers.id WHERE region = 7", cat)
	s := settings.Default()
	s.Workers = 32
	guessed := optimize(t, weir.New(s), q)

	o := weir.New(s)
	truth := &truerows.Estimator{Guess: o.Estimator}
	o.Estimator = truth
	for news := true; news; {
		var err error
		news, err = truth.Learn(t.Context(), db, optimize(t, o, q))
		require.NoError(t, err)
	}
	informed := optimize(t, o, q)

	before, err := sim.Run(t.Context(), db, guessed, sim.Options{Batch: true})
	require.NoError(t, err)
	after, err := sim.Run(t.Context(), db, informed, sim.Options{Profile: true})
	require.NoError(t, err)
	assert.NoError(t, sim.Compare(after.Answer, before.Answer))
	assert.Less(t, 10*after.RowsMoved, before.RowsMoved)
	for n, rows := range after.Operators {
		if n.Delivered.Place != props.EveryWorker {
			assert.EqualValues(t, rows.Total, n.Logical.Rows, n.Op.Name())
		}
	}
}
