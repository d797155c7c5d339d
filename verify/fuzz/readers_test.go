package fuzz_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/check"
	"github.com/weir/weir/verify/fuzz/internal/draw"
)

// FuzzSQL mutates the text of random queries. The text may be refused, but
// nothing may panic, and any plan must pass the checker.
func FuzzSQL(f *testing.F) {
	cat := draw.New(1, 0, 0).Catalog()
	for n := range draw.Run {
		f.Add(draw.New(1, n, 0).SQL())
	}
	o := weir.New(settings.Default())
	f.Fuzz(func(t *testing.T, sql string) {
		q, err := frontend.Parse(sql, cat)
		if err != nil {
			return
		}
		for _, planner := range []func(context.Context, *plan.Query) (*weir.Result, error){o.Optimize, o.Greedy} {
			if result, err := planner(t.Context(), q); err == nil {
				require.NoError(t, check.Plan(result.Plan))
			}
		}
	})
}
