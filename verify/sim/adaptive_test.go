package sim_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify/check"
	"github.com/weir/weir/verify/sim"
)

const inSections = "exchange_materialization_strategy=ALL hash_partition_count=4"

// staleTables returns 50,000 sales, and 100 items that the catalog takes for
// 40,000, so that they seem too many to broadcast.
func staleTables(t *testing.T) (*sql.DB, *catalog.Catalog) {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE sales AS SELECT range % 40000 AS item, range AS amount FROM range(50000);
		CREATE TABLE items AS SELECT range AS item, range % 7 AS price FROM range(100)`)
	require.NoError(t, err)
	tables, err := catalog.Parse([]byte(`{"format": 1, "tables": [
		{"name": "sales", "rows": 50000, "columns": [{"name": "item", "type": "bigint", "distinct": 40000}, {"name": "amount", "type": "bigint"}]},
		{"name": "items", "rows": 40000, "columns": [{"name": "item", "type": "bigint", "distinct": 40000}, {"name": "price", "type": "bigint"}]}]}`))
	require.NoError(t, err)
	return db, tables
}

func requireAnswer(t *testing.T, db *sql.DB, query string, got *sim.Result) {
	t.Helper()
	want, err := sim.Query(t.Context(), db, query)
	require.NoError(t, err)
	require.Equal(t, want.Rows, got.Rows)
}

func TestWrongStatisticsMakeAnAdaptiveRunMoveFewerRows(t *testing.T) {
	const query = "SELECT max(amount * price) FROM sales JOIN items USING (item)"
	db, tables := staleTables(t)
	for _, planner := range []string{plantest.Memo, plantest.Greedy} {
		r := plantest.Result(t, tables, planner, inSections, query)
		static, err := sim.Run(t.Context(), db, r.Plan, sim.Options{})
		require.NoError(t, err)
		run, err := sim.RunAdaptive(t.Context(), db, r, sim.Options{Profile: true})
		require.NoError(t, err)

		requireAnswer(t, db, query, run.Result)
		require.NoError(t, check.Plan(run.Plan))
		require.Len(t, run.Replans, 1)
		assert.True(t, run.Replans[0].Changed)
		assert.Contains(t, plantest.Shape(t, run.Plan), "HashJoin [broadcast]")
		assert.EqualValues(t, 50_000+100+4, static.RowsMoved, "both sides are shuffled")
		assert.EqualValues(t, 100+4*100+4, run.RowsMoved, "the items are shuffled and then broadcast")
		for _, e := range run.Exchanges {
			assert.Same(t, run.Plan.Fragments[e.From.ID], e.From)
		}
	}
}

func TestAFailedSectionIsRecoveredByRerunningWhatDependsOnIt(t *testing.T) {
	const query = `SELECT max(total * price) FROM items
		JOIN (SELECT n AS item, max(item) AS total FROM (SELECT item, max(amount) % 50 AS n FROM sales GROUP BY item) s GROUP BY n) t USING (item)`
	db, tables := staleTables(t)
	p := plantest.Result(t, tables, plantest.Greedy, inSections+" "+plantest.Partitioned, query).Plan
	require.Equal(t, [][]fragmenter.SectionID{{1, 3}, {2}, {0}}, p.Waves())
	var ran []fragmenter.SectionID
	e, err := sim.Start(t.Context(), db, sim.Options{Progress: func(f *fragmenter.Fragment) {
		if p.Sections[f.Section].Fragments[0] == f.ID {
			ran = append(ran, f.Section)
		}
	}})
	require.NoError(t, err)
	defer e.Close()
	for _, id := range p.Order()[:3] {
		require.NoError(t, e.Section(t.Context(), p, id))
	}

	const failed = 2
	require.NoError(t, e.Drop(t.Context(), p.Sections[failed].Table))
	require.ErrorContains(t, e.Section(t.Context(), p, 0), "has not been written")

	ran = nil
	for _, id := range p.Rerun(failed) {
		require.NoError(t, e.Section(t.Context(), p, id))
	}
	assert.Equal(t, []fragmenter.SectionID{failed, 0}, ran)
	requireAnswer(t, db, query, e.Result())
}

// The catalog takes each table for a million times its size, so plans change.
func TestAdaptiveRunsOfTheTrapsAreRight(t *testing.T) {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	tables := plantest.Catalog(t)
	tables.Tables = tables.Tables[:len(tables.Tables)-3] // the last three have no data
	require.NoError(t, dataset.Load(t.Context(), db, plantest.Path("traps/data"), tables.Tables...))
	files, err := filepath.Glob(plantest.Path("traps/cases/*.sql"))
	require.NoError(t, err)
	changed := 0
	for i, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			query, err := os.ReadFile(file)
			require.NoError(t, err)
			planner := []string{plantest.Memo, plantest.Greedy}[i%2]
			r := plantest.Result(t, tables, planner, fmt.Sprint(inSections, " cte_materialization_strategy=ALL task_concurrency=", 1+i%3), string(query))
			run, err := sim.RunAdaptive(t.Context(), db, r, sim.Options{Batch: true})
			require.NoError(t, err)
			for _, pause := range run.Replans {
				require.NoError(t, check.Plan(pause.Plan))
				if pause.Changed {
					changed++
				}
			}
			want, err := sim.Query(t.Context(), db, string(query))
			require.NoError(t, err)
			require.NoError(t, sim.Compare(run.Answer, want))
		})
	}
	assert.Greater(t, changed, len(files)/10)
}
