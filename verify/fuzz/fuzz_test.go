package fuzz_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/fuzz"
)

func TestRandomQueries(t *testing.T) { fuzz.Test(t, 120, weir.New) }

func TestRandomQueriesInSections(t *testing.T) {
	report, err := fuzz.Run(t.Context(), fuzz.Options{Seed: 2, Cases: 40, MaxFailures: 1, Set: []string{
		"exchange_materialization_strategy=ALL", "cte_materialization_strategy=ALL",
		"grouped_execution=true", "optimize_mismatched_bucket_count=true",
	}})
	require.NoError(t, err)
	require.Empty(t, report.Failures)
	assert.NotZero(t, report.Features["TempWrite: exchange"])
	assert.NotZero(t, report.Features["Fragment: grouped"])
}

func TestGreedyCanBeLeftOut(t *testing.T) {
	for _, without := range []bool{false, true} {
		report, err := fuzz.Run(t.Context(), fuzz.Options{Seed: 2, Cases: 10, Dry: true, WithoutGreedy: without})
		require.NoError(t, err)
		require.Empty(t, report.Failures)
		assert.Equal(t, without, report.Compared == 0)
	}
}

// FuzzPlanners lets go test -fuzz pick the cases.
func FuzzPlanners(f *testing.F) {
	f.Add(uint64(3), uint16(0))
	f.Fuzz(func(t *testing.T, seed uint64, n uint16) {
		report, err := fuzz.Run(t.Context(), fuzz.Options{Seed: seed, First: int(n), Cases: 1})
		require.NoError(t, err)
		for _, failure := range report.Failures {
			t.Fatal(failure)
		}
	})
}

func withRule(rule rules.Rule) func(settings.Settings) *weir.Optimizer {
	return func(s settings.Settings) *weir.Optimizer {
		o := weir.New(s)
		o.Rules = append(o.Rules, rule)
		return o
	}
}

func TestWrongRuleIsCaughtShrunkAndReplayed(t *testing.T) {
	opts := fuzz.Options{Seed: 6, Cases: 500, MaxFailures: 1}
	opts.Optimizer = withRule(rules.On("ForgetNullSafety", func(c *rules.Context, j *plan.Join, in []*memo.Group) {
		careless := *j
		careless.Keys = slices.Clone(j.Keys)
		for i := range careless.Keys {
			careless.Keys[i].NullSafe = false
		}
		c.Emit(&plan.HashJoin{Join: careless}, in...)
	}))
	report, err := fuzz.Run(t.Context(), opts)
	require.NoError(t, err)
	require.Len(t, report.Failures, 1)
	failure := report.Failures[0]
	assert.Equal(t, fuzz.WrongAnswer, failure.Kind)
	assert.Less(t, len(failure.SQL), 300, failure.SQL)
	assert.Less(t, len(failure.Data), 500, failure.Data)

	opts.First, opts.Cases = failure.Case, 1
	again, err := fuzz.Run(t.Context(), opts)
	require.NoError(t, err)
	require.Len(t, again.Failures, 1)
	assert.Equal(t, failure.Error(), again.Failures[0].Error())
}

func TestPanicIsAFailure(t *testing.T) {
	rule := rules.On("Panic", func(*rules.Context, *plan.Scan, []*memo.Group) { panic("oops") })
	report, err := fuzz.Run(t.Context(), fuzz.Options{Cases: 5, MaxFailures: 1, Optimizer: withRule(rule), Unset: []string{"search_budget"}})
	require.NoError(t, err)
	require.Len(t, report.Failures, 1)
	assert.Equal(t, fuzz.Panics, report.Failures[0].Kind)
	assert.Contains(t, report.Failures[0].Cause, "oops")
}

func TestRunFails(t *testing.T) {
	_, err := fuzz.Run(t.Context(), fuzz.Options{Cases: 1, Set: []string{"workers=0"}})
	require.ErrorContains(t, err, "workers must be")
	_, err = fuzz.Run(t.Context(), fuzz.Options{Cases: 1, Unset: []string{"colour"}})
	require.ErrorContains(t, err, `unknown setting "colour"`)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := fuzz.Run(ctx, fuzz.Options{Cases: 1e6, Progress: func(int) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, report.Cases, 10)
}
