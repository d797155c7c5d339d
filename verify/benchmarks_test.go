package verify_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify"
)

func TestTPCH(t *testing.T) {
	opts := verify.Options{Sampled: 1}
	if plantest.Exhaustive() {
		opts.Sampled = 20
	}
	verifyBenchmark(t, "tpch", 0.01, opts)
}

func TestTPCDS(t *testing.T) {
	if !plantest.Exhaustive() {
		t.Skip("takes minutes: set WEIR_EXHAUSTIVE=1")
	}
	verifyBenchmark(t, "tpcds", 0.01, verify.Options{})
}

// verifyBenchmark runs, on small data, the plans made for scale 1.
func verifyBenchmark(t *testing.T, name string, scale float64, opts verify.Options) {
	dir := t.TempDir()
	require.NoError(t, dataset.Generate(t.Context(), name, scale, dir, nil))
	own, err := catalog.Parse(readFile(t, filepath.Join(dir, dataset.CatalogFile)))
	require.NoError(t, err)
	db := load(t, dir, own)
	cat, err := builtin.Catalog(name)
	require.NoError(t, err)
	queries, err := builtin.Queries(name)
	require.NoError(t, err)
	for _, q := range queries {
		t.Run(q.Name, func(t *testing.T) {
			t.Parallel()
			bound, err := frontend.Parse(q.SQL, cat)
			require.NoError(t, err)
			oracle, err := verify.NewOracle(t.Context(), db, q.SQL, bound)
			require.NoError(t, err)
			requireRight(t, oracle, "", opts)
		})
	}
}
