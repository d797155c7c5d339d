package page_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render/page"
	"github.com/weir/weir/settings"
)

// pageOf returns the page of options.SQL, under settings given as NAME=VALUE pairs.
func pageOf(t testing.TB, tables *catalog.Catalog, pairs string, options page.Options) string {
	t.Helper()
	q, err := frontend.Parse(options.SQL, tables)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, page.Write(t.Context(), &text, weir.New(plantest.Settings(t, pairs)), q, options))
	return text.String()
}

func builtinPage(t testing.TB, benchmark string, number int, pairs string, options page.Options) string {
	t.Helper()
	tables, err := builtin.Catalog(benchmark)
	require.NoError(t, err)
	queries, err := builtin.Queries(benchmark)
	require.NoError(t, err)
	options.Name, options.SQL = queries[number-1].Name, queries[number-1].SQL
	return pageOf(t, tables, pairs, options)
}

func TestEqualInputGivesEqualBytes(t *testing.T) {
	seeded := func(seed int64) string { return builtinPage(t, "tpch", 3, "", page.Options{Samples: 20, Seed: seed}) }
	first := seeded(1)
	assert.True(t, first == seeded(1))
	assert.False(t, first == seeded(2))
}

func TestCancelledWriteFails(t *testing.T) {
	q, err := frontend.Parse("select 1", nil)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, page.Write(ctx, io.Discard, weir.New(settings.Default()), q, page.Options{}), context.Canceled)
}
