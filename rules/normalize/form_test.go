package normalize_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/settings"
)

// checkNormalForm checks what the planners rely on.
func checkNormalForm(t *testing.T, q *plan.Query) {
	t.Helper()
	producers := map[props.SharedID]props.ColSet{}
	for n := range q.Root.All() {
		expect := func(ok bool, what string) {
			t.Helper()
			if !ok {
				t.Fatalf("%s %s: %s\n%s", n.Op.Name(), plan.Describe(n.Op, q.Columns.Namer()), what, format(q))
			}
		}
		var available props.ColSet
		for _, in := range n.Inputs {
			expect(!available.Intersects(in.Logical.Cols), "two inputs have one column")
			available = available.Union(in.Logical.Cols)
		}
		if r, ok := n.Op.(plan.Reader); ok {
			expect(r.Uses().SubsetOf(available), "it reads a column that no input has")
		}
		switch op := n.Op.(type) {
		case *plan.Apply:
			expect(false, "a subquery is left")
		case *plan.Join:
			expect(op.Kind != plan.Right && op.Kind != plan.Single, "the planners do not take this kind")
			for _, k := range op.Keys {
				expect(n.Inputs[0].Logical.Cols.Has(k.Left) && n.Inputs[1].Logical.Cols.Has(k.Right), "a key has its sides swapped")
				expect(q.Columns.Get(k.Left).Type == q.Columns.Get(k.Right).Type, "a key has two types")
			}
		case *plan.Aggregate:
			for _, call := range op.Calls {
				expect(!call.Distinct, "a call is DISTINCT")
			}
		case *plan.With:
			producers[op.ID] = n.Inputs[0].Logical.Cols
		case *plan.Ref:
			expect(available == n.Logical.Cols, "the copy has other columns")
			for _, c := range op.Cols {
				expect(producers[op.ID].Has(c.In), "the producer lacks a column")
			}
		}
	}
}

// checkWorkload normalises each query, twice, under each way of sharing.
func checkWorkload(t *testing.T, cat *catalog.Catalog, queries []builtin.Query) {
	t.Helper()
	require.NotEmpty(t, queries)
	for _, query := range queries {
		t.Run(query.Name, func(t *testing.T) {
			q, err := frontend.Parse(query.SQL, cat)
			require.NoError(t, err)
			written, columns := format(q), q.Columns.Len()
			s := settings.Default()
			for _, s.CTEMaterialization = range []settings.Materialization{"", settings.MaterializeNone, settings.MaterializeAll} {
				normal := normalized(t, q, s, normalize.Rules())
				checkNormalForm(t, normal)
				require.Equal(t, format(normal), format(normalized(t, q, s, normalize.Rules())), "a second run differs")
				checkNormalForm(t, normalized(t, normal, s, normalize.Rules()))
			}
			require.Equal(t, written, format(q), "the query was changed")
			require.Equal(t, columns, q.Columns.Len())
		})
	}
}

func workload(tb testing.TB, name string) (*catalog.Catalog, []builtin.Query) {
	tb.Helper()
	cat, err := builtin.Catalog(name)
	require.NoError(tb, err)
	queries, err := builtin.Queries(name)
	require.NoError(tb, err)
	return cat, queries
}

func queriesIn(t *testing.T, dir string) []builtin.Query {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*", "*.sql"))
	require.NoError(t, err)
	var queries []builtin.Query
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		queries = append(queries, builtin.Query{Name: filepath.Base(file), SQL: string(text)})
	}
	return queries
}

func TestBuiltinQueries(t *testing.T) {
	for _, name := range builtin.Names() {
		cat, queries := workload(t, name)
		t.Run(name, func(t *testing.T) { checkWorkload(t, cat, queries) })
	}
}

func TestTraps(t *testing.T) { checkWorkload(t, readCatalog(t, traps), queriesIn(t, traps)) }

func TestJoinOrderBenchmark(t *testing.T) {
	dir := os.Getenv("WEIR_JOB")
	if dir == "" {
		t.Skip("WEIR_JOB does not name a folder with the Join Order Benchmark's catalog.json and queries")
	}
	checkWorkload(t, readCatalog(t, dir), queriesIn(t, dir))
}
