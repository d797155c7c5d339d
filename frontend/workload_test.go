package frontend_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
)

func workload(tb testing.TB, name string) (*catalog.Catalog, []builtin.Query) {
	tb.Helper()
	cat, err := builtin.Catalog(name)
	require.NoError(tb, err)
	queries, err := builtin.Queries(name)
	require.NoError(tb, err)
	return cat, queries
}

func TestBuiltinQueriesBind(t *testing.T) {
	for _, name := range builtin.Names() {
		cat, queries := workload(t, name)
		for _, q := range queries {
			_, err := frontend.Parse(q.SQL, cat)
			assert.NoError(t, err, q.Name)
		}
	}
}

func bindFiles(t *testing.T, dir string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "catalog.json"))
	require.NoError(t, err)
	cat, err := catalog.Parse(data)
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(dir, "*", "*.sql"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		sql, err := os.ReadFile(file)
		require.NoError(t, err)
		_, err = frontend.Parse(string(sql), cat)
		assert.NoError(t, err, file)
	}
}

func TestTrapsBind(t *testing.T) { bindFiles(t, "../testdata/traps") }

func TestJoinOrderBenchmarkBinds(t *testing.T) {
	dir := os.Getenv("WEIR_JOB")
	if dir == "" {
		t.Skip("WEIR_JOB does not name a folder with the Join Order Benchmark's catalog.json and queries")
	}
	bindFiles(t, dir)
}

func BenchmarkParse(b *testing.B) {
	for _, name := range builtin.Names() {
		cat, queries := workload(b, name)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := frontend.Parse(queries[i%len(queries)].SQL, cat); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
