package dataset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
)

func TestGeneratedDataFitsTheBuiltInCatalog(t *testing.T) {
	for _, benchmark := range builtin.Names() {
		dir := filepath.Join(t.TempDir(), "it's [new]")
		require.NoError(t, Generate(t.Context(), benchmark, 0.01, dir, nil))
		data, err := os.ReadFile(filepath.Join(dir, CatalogFile))
		require.NoError(t, err)
		own, err := catalog.Parse(data)
		require.NoError(t, err)
		embedded, err := builtin.Catalog(benchmark)
		require.NoError(t, err)

		db := open(t)
		require.NoError(t, Load(t.Context(), db, dir, embedded.Tables...))
		require.Len(t, own.Tables, len(embedded.Tables))
		for i, table := range own.Tables {
			assert.Equal(t, embedded.Tables[i].PrimaryKey, table.PrimaryKey)
			assert.Equal(t, [][]string{{fmt.Sprint(*table.Rows)}}, rowsOf(t, db, "SELECT count(*) FROM "+table.Name))
		}
	}
}

func TestCancelledGenerateKeepsOldFiles(t *testing.T) {
	dir := folder(t, "customer.parquet", "old")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Generate(ctx, "tpch", MinScale, dir, func(_ string, done, _ int) {
		if done == 3 {
			cancel()
		}
	})
	require.ErrorIs(t, err, context.Canceled)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	data, err := os.ReadFile(filepath.Join(dir, "customer.parquet"))
	require.NoError(t, err)
	assert.Equal(t, "old", string(data))
}

// If this fails after an upgrade of DuckDB, run go generate ./catalog/builtin.
func TestBuiltInQueriesAreDuckDBs(t *testing.T) {
	for _, benchmark := range builtin.Names() {
		var want []builtin.Query
		for _, row := range rowsOf(t, open(t), "SELECT printf('q%02d', query_nr), query FROM "+benchmark+"_queries() ORDER BY 1") {
			want = append(want, builtin.Query{Name: benchmark + ":" + row[0], SQL: strings.TrimSpace(row[1]) + "\n"})
		}
		got, err := builtin.Queries(benchmark)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
