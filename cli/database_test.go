package cli

import (
	"context"
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

func TestADatabaseThatAnswersNoMoreIsLoadedAgain(t *testing.T) {
	reads := 0
	d := &database{dir: t.TempDir(), progress: func(string, int, int) {}, read: func(ctx context.Context, db *sql.DB, _ *catalog.Table) error {
		reads++
		_, err := db.ExecContext(ctx, "CREATE TABLE t AS SELECT 7 AS x")
		return err
	}}
	require.NoError(t, d.open(t.Context()))
	defer d.Close()
	scan := &plan.Node{Op: &plan.Scan{Table: &catalog.Table{Name: "t"}}}
	require.NoError(t, d.load(t.Context(), scan))
	require.NoError(t, d.load(t.Context(), scan))
	assert.Equal(t, 1, reads)

	require.NoError(t, d.DB.Close())
	require.NoError(t, d.load(t.Context(), scan))
	var x int
	require.NoError(t, d.QueryRowContext(t.Context(), "FROM t").Scan(&x))
	assert.Equal(t, 7, x)
}
