package dataset_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/internal/duck"
)

func TestAWideFileFitsInMemory(t *testing.T) {
	const columns, rows = 400, 12
	var lines []string
	for row := -1; row < rows; row++ {
		cells := make([]string, columns)
		for i := range cells {
			if cells[i] = fmt.Sprintf([]string{"%d", "%d.5", "word %d", "2024-01-%02d"}[i%4], 1+row%(1+i%5)); row < 0 {
				cells[i] = fmt.Sprint("c", i)
			}
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wide.csv"), []byte(strings.Join(lines, "\n")), 0o600))
	cat, _, err := dataset.AnalyzeWith(t.Context(), dir, dataset.Full, nil)
	require.NoError(t, err)
	require.Len(t, cat.Tables[0].Columns, columns)
	for i, c := range cat.Tables[0].Columns {
		assert.Equal(t, []catalog.TypeKind{catalog.BigInt, catalog.Double, catalog.Varchar, catalog.Date}[i%4], c.Type.Kind, c.Name)
		assert.Equal(t, float64(1+i%5), *c.Distinct, c.Name)
	}
}

// The table is large enough for DuckDB to work on its parts at once.
func TestASampleGoesByTheOrderOfTheFile(t *testing.T) {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	var samples []string
	for _, name := range []string{"t.csv", "t.parquet"} {
		dir := t.TempDir()
		_, err := db.ExecContext(t.Context(), "COPY (SELECT i * 7 % 50021 AS x FROM range(700000) t(i)) TO "+duck.Literal(filepath.Join(dir, name)))
		require.NoError(t, err)
		cat, _, err := dataset.AnalyzeWith(t.Context(), dir, dataset.Full, nil)
		require.NoError(t, err)
		samples = append(samples, fmt.Sprintf("%x", sha256.Sum256([]byte(cat.Tables[0].Columns[0].Sample.String()))))
	}
	assert.Equal(t, samples[1], samples[0])
}
