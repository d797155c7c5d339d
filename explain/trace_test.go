package explain_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/explain"
	"github.com/weir/weir/search"
)

func TestTrace(t *testing.T) {
	o, events := optimizer(t), 0
	o.Observer = func(search.Event) { events++ }
	trace, err := explain.Record(t.Context(), o, parse(t, threeTables))
	require.NoError(t, err)
	assert.Positive(t, events, "the caller's observer still runs")
	_, r := explainer(t, o, threeTables)
	assert.Equal(t, r.Plan.Cost, trace.Cost)

	fired, made := map[string]int{}, map[string]int{}
	for i, f := range trace.Firings {
		assert.Equal(t, i+1, f.Step)
		fired[f.Rule]++
	}
	for _, x := range r.Search.Memo.Exprs() {
		made[x.Rule]++
	}
	tallies := map[string]explain.Tally{}
	for _, tally := range trace.Rules {
		tallies[tally.Rule] = tally
		assert.Equal(t, made[tally.Rule], tally.Added, tally.Rule)
		if tally.Kind != explain.Enforcer {
			assert.Equal(t, fired[tally.Rule], tally.Fired, tally.Rule)
		}
	}
	assert.Len(t, tallies, len(o.RuleNames()))
	assert.Equal(t, 2, tallies["HashJoin"].InWinner+tallies["SwapHashJoin"].InWinner)
	assert.Equal(t, 1, tallies["Gather"].InWinner)

	push := trace.Firings[slices.IndexFunc(trace.Firings, func(f explain.Firing) bool { return f.Rule == "PushPredicates" })]
	assert.Contains(t, push.Removed, "Join cross over nation and c")
	assert.Contains(t, push.Added, "Join inner on (n_nationkey = c_nationkey) over nation and c")
}
