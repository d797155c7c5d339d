package builtin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog/builtin"
)

func TestCatalogsAreAtScaleOneWithKeys(t *testing.T) {
	for _, c := range []struct {
		benchmark, largest string
		tables             int
		rows               float64
	}{{"tpch", "lineitem", 8, 6_001_215}, {"TPCDS", "inventory", 24, 11_745_000}} {
		cat, err := builtin.Catalog(c.benchmark)
		require.NoError(t, err)
		assert.Len(t, cat.Tables, c.tables)
		assert.Equal(t, c.rows, *cat.Table(c.largest).Rows)
		for _, table := range cat.Tables {
			require.NotEmpty(t, table.PrimaryKey, table.Name)
			assert.True(t, table.Columns[table.ColumnIndex(table.PrimaryKey[0])].NotNull, table.Name)
		}
	}
}

func TestCatalogIsTheCallersOwn(t *testing.T) {
	first, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	*first.Table("nation").Rows = 0
	second, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	assert.Equal(t, 25.0, *second.Table("nation").Rows)
}

func TestUnknownBenchmark(t *testing.T) {
	_, err := builtin.Queries("tpcc")
	assert.EqualError(t, err, `unknown benchmark "tpcc": expected tpch or tpcds`)
}

func BenchmarkCatalog(b *testing.B) {
	for b.Loop() {
		_, err := builtin.Catalog("tpcds")
		require.NoError(b, err)
	}
}
