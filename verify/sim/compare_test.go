package sim_test

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/verify/sim"
)

func answers(t *testing.T) func(query string) *sim.Answer {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return func(query string) *sim.Answer {
		a, err := sim.Query(t.Context(), db, query)
		require.NoError(t, err)
		return a
	}
}

func TestCompare(t *testing.T) {
	answer := answers(t)
	for _, tc := range []struct{ got, want, difference string }{
		{"VALUES (1), (2), (NULL)", "VALUES (NULL), (2.00), (1.00)", ""},
		{"SELECT 0.1::double + 0.2, 'nan'::double", "SELECT 0.3, 'nan'::double", ""},
		{"SELECT 1.00001::double", "SELECT 1::double", "1 unexpected, such as (1.00001)"},
		{"VALUES (1), (1), (2)", "VALUES (1), (2), (2)", "1 unexpected, such as (1); 1 missing, such as (2)"},
		{"SELECT 9007199254740993", "SELECT 9007199254740992", "unexpected"},
		{"SELECT '<nil>'", "SELECT NULL", "missing, such as (NULL)"},
		{"SELECT 1, 2", "SELECT 1", "got 2 columns, want 1"},
	} {
		if err := sim.Compare(answer(tc.got), answer(tc.want)); tc.difference == "" {
			require.NoError(t, err, tc.got)
		} else {
			require.ErrorContains(t, err, tc.difference, tc.got)
		}
	}
}

func TestCompareAllowsAnyOrderOnlyAmongTies(t *testing.T) {
	answer := answers(t)
	want := answer("VALUES ('a'), ('b'), ('c')")
	got := answer("VALUES ('b'), ('a'), ('c')")
	got.SortKeys = answer("VALUES (1), (1), (2)").Rows
	require.NoError(t, sim.Compare(got, want))
	got.SortKeys = answer("VALUES (1), (2), (2)").Rows
	require.ErrorContains(t, sim.Compare(got, want), "out of order from row 1")
}

func TestRowsAsJSON(t *testing.T) {
	a := answers(t)(`SELECT 1.50, 2::hugeint << 70, 'inf'::double, date '2020-02-29', timestamp '2020-02-29 01:02:03.5',
		interval '14 months 1 day 1.5 seconds', [date '2020-01-01', NULL], {'x': true}`)
	text, err := json.Marshal(a.Rows[0])
	require.NoError(t, err)
	require.Equal(t, `[1.50,2361183241434822606848,"Infinity","2020-02-29","2020-02-29T01:02:03.5","P14M1DT1.5S",["2020-01-01",null],{"x":true}]`, string(text))
}

func TestManyRowsThatDifferOnlyInNestedValuesArePairedOff(t *testing.T) {
	for _, nested := range []func(i int) any{
		func(i int) any { return sim.Row{json.Number(strconv.Itoa(i))} },
		func(i int) any { return sim.Row{"x", float64(i)} },
		func(i int) any { return map[string]any{"name": strconv.Itoa(i), "size": 0.5} },
	} {
		got, want := &sim.Answer{}, &sim.Answer{}
		for i := range 3000 {
			got.Rows, want.Rows = append(got.Rows, sim.Row{nested(i)}), append(want.Rows, sim.Row{nested(2999 - i)})
		}
		require.NoError(t, sim.Compare(got, want))
		got.Rows[7] = got.Rows[8]
		assert.ErrorContains(t, sim.Compare(got, want), "1 unexpected")
	}
}
