package verify_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify"
)

const trapsDir = "../testdata/traps"

// trap is a query bound to one of the two catalogs.
type trap struct {
	name, sql string
	query     *plan.Query
}

// loadTraps returns a database with the traps' data, and the queries whose
// names match a pattern, once for each catalog.
func loadTraps(t *testing.T, pattern string) (*sql.DB, []trap) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(trapsDir, "cases", pattern+".sql"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var traps []trap
	var cat *catalog.Catalog
	for _, name := range []string{"catalog-large", "catalog"} {
		cat, err = catalog.Parse(readFile(t, filepath.Join(trapsDir, name+".json")))
		require.NoError(t, err)
		for _, path := range paths {
			text := string(readFile(t, path))
			q, err := frontend.Parse(text, cat)
			require.NoError(t, err, path)
			traps = append(traps, trap{strings.TrimSuffix(filepath.Base(path), ".sql") + "/" + name, text, q})
		}
	}
	return load(t, filepath.Join(trapsDir, "data"), cat), traps
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func load(t *testing.T, dir string, cat *catalog.Catalog) *sql.DB {
	t.Helper()
	db, err := duck.Open(t.Context(), duck.Option{Name: "threads", Value: "1"})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	require.NoError(t, dataset.Load(t.Context(), db, dir, cat.Tables...))
	return db
}

// optimizer has the settings in a list of NAME=VALUE.
func optimizer(t *testing.T, list string) *weir.Optimizer {
	t.Helper()
	s := settings.Default()
	for setting := range strings.FieldsSeq(list) {
		name, value, _ := strings.Cut(setting, "=")
		require.NoError(t, s.Set(name, value))
	}
	return weir.New(s)
}

// requireRight stops the test unless every plan is right, and the memo's is no
// dearer than greedy's.
func requireRight(t *testing.T, oracle *verify.Oracle, list string, opts verify.Options) {
	t.Helper()
	require.NoError(t, oracle.Refusal)
	trials, err := verify.Query(t.Context(), oracle, optimizer(t, list), opts)
	require.NoError(t, err, list)
	for _, trial := range trials {
		if trial.Err != nil {
			var text strings.Builder
			require.NoError(t, render.Text(&text, trial.Plan))
			t.Fatalf("%s with %s: %v\n%s", trial.Name, list, trial.Err, &text)
		}
	}
	require.LessOrEqual(t, trials[0].Plan.Cost, trials[1].Plan.Cost*(1+1e-9), "the memo is dearer than greedy with %s", list)
}

// trapSettings is every worker count with every join distribution, and with
// materialization, grouping and bucket folding left to cost and forced.
func trapSettings() []string {
	const (
		stored  = "exchange_materialization_strategy=ALL cte_materialization_strategy=ALL hash_partition_count=8"
		buckets = "grouped_execution=true optimize_mismatched_bucket_count=true"
	)
	var all []string
	for _, workers := range []int{1, 3, 4, 7} {
		for _, joins := range []string{"", "join_distribution_type=PARTITIONED", "join_distribution_type=BROADCAST"} {
			for _, features := range []string{"", "query_max_memory_per_node=1kB hash_partition_count=8", buckets, stored, stored + " " + buckets + " task_concurrency=2"} {
				all = append(all, fmt.Sprint("workers=", workers, " ", joins, " ", features))
			}
		}
	}
	return all
}

// TestTraps gives each trap the default settings and one other set, or all of
// them under WEIR_EXHAUSTIVE.
func TestTraps(t *testing.T) {
	db, traps := loadTraps(t, "*")
	all := trapSettings()
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(all))
	for i, trap := range traps {
		t.Run(trap.name, func(t *testing.T) {
			t.Parallel()
			oracle, err := verify.NewOracle(t.Context(), db, trap.sql, trap.query)
			require.NoError(t, err)
			oracle.Run.Batch = true
			lists, opts := []string{"", all[order[i%len(all)]]}, verify.Options{}
			if plantest.Exhaustive() {
				lists, opts = all, verify.Options{Sampled: 1}
			}
			for _, list := range lists {
				opts.Seed++
				requireRight(t, oracle, list, opts)
			}
		})
	}
}

func TestNeedlessShufflesAreAbsent(t *testing.T) {
	_, traps := loadTraps(t, "needless-shuffle-*")
	for _, trap := range traps {
		for _, list := range []string{"workers=3", "", "workers=7", "join_distribution_type=PARTITIONED"} {
			result, err := optimizer(t, list).Optimize(t.Context(), trap.query)
			require.NoError(t, err)
			if assert.Len(t, result.Plan.Fragments, 2, "%s with %s", trap.name, list) {
				assert.Equal(t, plan.Gather, result.Plan.Fragments[1].Output.Kind)
			}
		}
	}
}

func TestConstantBranchDoesNotGatherAUnion(t *testing.T) {
	_, traps := loadTraps(t, "needless-gather-*")
	// The result goes to one node anyway, so only memory makes a shuffle pay.
	result, err := optimizer(t, "query_max_memory_per_node=2GB").Optimize(t.Context(), traps[0].query)
	require.NoError(t, err)
	for n := range result.Plan.Fragments[0].Root.All() {
		assert.NotContains(t, []string{"Aggregate", "UnionAll"}, n.Op.Name())
	}
}

// To see whether an expression delivers a distribution by itself would try every way of storing each CTE.
func TestPlansAreDrawnFromASearchThatWasCutShort(t *testing.T) {
	db, _ := loadTraps(t, "needless-*")
	cat, err := catalog.Parse(readFile(t, filepath.Join(trapsDir, "catalog-large.json")))
	require.NoError(t, err)
	var ctes, joins []string
	for i := range 24 {
		ctes = append(ctes, fmt.Sprintf("c%d AS (SELECT k FROM a WHERE j = %[1]d GROUP BY k)", i))
		joins = append(joins, fmt.Sprintf("JOIN c%d x%[1]d USING (k) JOIN c%[1]d y%[1]d USING (k)", i))
	}
	text := "WITH " + strings.Join(ctes, ", ") + " SELECT count(*) FROM b " + strings.Join(joins, " ")
	q, err := frontend.Parse(text, cat)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, text, q)
	require.NoError(t, err)
	requireRight(t, oracle, "enforcer_policy=unsatisfied search_budget=2000", verify.Options{Sampled: 2, Seed: 1})
}
