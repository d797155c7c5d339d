package weir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/joingraph"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/check"
)

// shape is a family of queries over n tables, t0 and up. Each table has a key,
// id, and a column for each table, c0 and up.
type shape struct {
	name string
	sql  func(n int) string
}

func shapes() []shape {
	return []shape{
		{"chain", joinsOn(func(i, j int) bool { return j == i+1 })},
		{"star", joinsOn(func(i, _ int) bool { return i == 0 })},
		{"clique", joinsOn(func(int, int) bool { return true })},
		{"union", func(n int) string {
			branches := make([]string, n)
			for i := range branches {
				branches[i] = fmt.Sprintf("SELECT id, c0, c1 FROM t%d WHERE c2 < %d", i, 100+i)
			}
			return "SELECT c0, sum(c1) FROM (" + strings.Join(branches, " UNION ALL ") + ") u GROUP BY c0"
		}},
	}
}

// joinsOn gives each edge columns of its own, so that no two imply a third.
func joinsOn(edge func(i, j int) bool) func(int) string {
	return func(n int) string {
		var tables, conditions []string
		for j := range n {
			tables = append(tables, fmt.Sprint("t", j))
			for i := range j {
				if edge(i, j) {
					conditions = append(conditions, fmt.Sprintf("t%d.c%d = t%d.c%d", i, j, j, i))
				}
			}
		}
		return "SELECT t0.id, count(*) FROM " + strings.Join(tables, ", ") + " WHERE " + strings.Join(conditions, " AND ") + " GROUP BY t0.id"
	}
}

// manyTables returns n tables of a thousand to ten million rows.
func manyTables(n int) *catalog.Catalog {
	bigint, c := catalog.Type{Kind: catalog.BigInt}, &catalog.Catalog{}
	size := func(i int) float64 { return []float64{1e7, 1e3, 1e5, 1e4, 1e6}[i%5] + float64(i) }
	for i := range n {
		t := &catalog.Table{Name: fmt.Sprint("t", i), Rows: new(size(i)), PrimaryKey: []string{"id"}}
		t.Columns = append(t.Columns, catalog.Column{Name: "id", Type: bigint, NotNull: true})
		for j := range max(3, n) {
			// Past a hundred tables, each has only the columns of a chain and a star.
			if n > 100 && i > 0 && j > 2 && j != i-1 && j != i+1 {
				continue
			}
			t.Columns = append(t.Columns, catalog.Column{Name: fmt.Sprint("c", j), Type: bigint, Distinct: new(min(size(i), size(j)))})
		}
		c.Tables = append(c.Tables, t)
	}
	return c
}

// largest returns the size at which a shape is promised to plan.
func (s shape) largest() int {
	return map[string]int{"chain": 1000, "star": 1000, "clique": 100, "union": 500}[s.name]
}

func TestVeryLargeQueriesPlanWithinTheBudget(t *testing.T) {
	for _, shape := range shapes() {
		t.Run(shape.name, func(t *testing.T) {
			n, o := min(shape.largest(), 200), weir.New(plantest.Settings(t, "search_seed=none"))
			q, err := frontend.Parse(shape.sql(n), manyTables(n))
			require.NoError(t, err)
			r, err := o.Optimize(t.Context(), q)
			require.NoError(t, err)
			greedy, err := o.Greedy(t.Context(), q)
			require.NoError(t, err)

			require.NoError(t, check.Plan(r.Plan))
			assert.Equal(t, shape.name == "union", r.Plan.Complete)
			assert.LessOrEqual(t, r.Search.Work, o.Settings.Budget)
			assert.Equal(t, fragmenter.FromSearch, r.Plan.Origin)
			assert.LessOrEqual(t, r.Plan.Cost, greedy.Plan.Cost*(1+1e-9), "the search needs no seed")
		})
	}
}

func TestReducersDoNotFeedOtherRulesWithoutEnd(t *testing.T) {
	const sql = `SELECT t0.id FROM t0 WHERE EXISTS (
		SELECT 1 FROM t1 LEFT JOIN t2 ON (t2.id = t1.id OR t2.id = t1.c0 OR t2.c0 = t1.id) AND (t2.c1 = t1.id OR t2.c0 = t1.c1)
		LEFT JOIN t3 ON t3.c0 = t1.c0
		WHERE (t0.c0 = t1.id OR t3.c1 = t0.c0 OR t2.c0 = t0.c1) AND t1.c0 = t0.c1)`
	q, err := frontend.Parse(sql, manyTables(4))
	require.NoError(t, err)
	r, err := weir.New(plantest.Settings(t, "runtime_filters=false")).Optimize(t.Context(), q)
	require.NoError(t, err)
	assert.True(t, r.Plan.Complete)
	assert.Less(t, r.Search.Work, 60_000)
}

func TestRulesStopMakingGroupsWellWithinTheBudget(t *testing.T) {
	sql := "SELECT t0.id FROM t0 WHERE true"
	for i := 1; i < 7; i++ {
		sql += fmt.Sprintf(" AND EXISTS (SELECT 1 FROM t%d t WHERE t.id = t0.c0 OR t.c0 = t0.c1 OR t.c1 = t0.id)", i)
	}
	q, err := frontend.Parse(sql, manyTables(7))
	require.NoError(t, err)
	const budget = 100_000
	r, err := weir.New(plantest.Settings(t, fmt.Sprint("runtime_filters=false search_budget=", budget))).Optimize(t.Context(), q)
	require.NoError(t, err)
	assert.Contains(t, r.Plan.Limits, "the rules made too many groups")
	assert.Less(t, r.Search.Work, budget)
}

// joinsOnOr returns a star of which every join has two ways to match.
func joinsOnOr(t *testing.T, kind string, tables int) *plan.Query {
	t.Helper()
	sql := "SELECT t0.c2, count(*) FROM t0"
	for i := 1; i < tables; i++ {
		sql += fmt.Sprintf(" %s JOIN t%d ON t%[2]d.id = t0.c%[2]d OR t%[2]d.id = t0.c0", kind, i)
	}
	q, err := frontend.Parse(sql+" GROUP BY 1", manyTables(tables))
	require.NoError(t, err)
	return q
}

// The orders that were deferred have the lowest floors, but past the budget they
// could only be built as nested loops.
func TestASearchThatIsCutShortFinishesWithWhatItHasBuilt(t *testing.T) {
	o, q := weir.New(settings.Default()), joinsOnOr(t, "INNER", 9)
	r, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	require.False(t, r.Plan.Complete)
	greedy, err := o.Greedy(t.Context(), q)
	require.NoError(t, err)
	assert.Less(t, 100*r.Plan.Cost, greedy.Plan.Cost)
}

func TestSplitJoinsDoNotMultiplyAPlanWithoutEnd(t *testing.T) {
	r, err := weir.New(plantest.Settings(t, "search_budget=100000")).Optimize(t.Context(), joinsOnOr(t, "LEFT", 12))
	require.NoError(t, err)
	reads := map[string]int{}
	for n := range r.Root.All() {
		if scan, ok := n.Op.(*plan.Scan); ok {
			reads[scan.Table.Name]++
		}
	}
	assert.Greater(t, reads["t0"], 1)
	assert.LessOrEqual(t, reads["t0"], 1024)
}

func TestInnerJoinsAreOrderedOnDemandWithoutRuntimeFilters(t *testing.T) {
	q, err := frontend.Parse(joinsOn(func(int, int) bool { return true })(8), manyTables(8))
	require.NoError(t, err)
	r, err := weir.New(plantest.Settings(t, "runtime_filters=false")).Optimize(t.Context(), q)
	require.NoError(t, err)
	built := len(r.Search.Memo.Exprs())
	require.NoError(t, r.Search.Expand(t.Context()))
	assert.Less(t, 2*built, len(r.Search.Memo.Exprs()))
}

// Each place of an early aggregate gives a variant of the whole join.
func TestVariantsOfALargeJoinAreNotOrderedAnew(t *testing.T) {
	const tables = 100
	q, err := frontend.Parse(joinsOn(func(i, j int) bool { return j == i+1 })(tables), manyTables(tables))
	require.NoError(t, err)
	o, searched := weir.New(settings.Default()), 0
	o.Rules[0] = rules.EnumerateJoins(func(g *joingraph.Graph, limit int) joingraph.Orders {
		searched++
		return joingraph.Exhaustive(g, limit)
	})
	r, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	early := slices.ContainsFunc(r.Search.Memo.Exprs(), func(e *memo.Expr) bool { return e.Rule == "AggregateEarly" })
	assert.True(t, early)
	assert.Less(t, searched, 5)
}

// countingEstimator counts the estimates that it is asked for.
type countingEstimator struct {
	search.Estimator
	asked int
}

func (c *countingEstimator) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	c.asked++
	return c.Estimator.Estimate(op, out, inputs)
}

// An estimate of so many tables on one key is costly, so the greedy order makes few.
func TestManyTablesOnOneKeyAreOrderedWithFewEstimates(t *testing.T) {
	const tables = 40
	sql := "SELECT t0.id FROM t0"
	for i := 1; i < tables; i++ {
		sql += fmt.Sprintf(" JOIN t%d ON t%[1]d.c0 = t0.c0 AND t%[1]d.c1 = t0.c1", i)
	}
	q, err := frontend.Parse(sql, manyTables(tables))
	require.NoError(t, err)
	o := weir.New(plantest.Settings(t, "search_seed=none"))
	counter := &countingEstimator{Estimator: o.Estimator}
	o.Estimator = counter
	_, err = o.Optimize(t.Context(), q)
	require.NoError(t, err)
	assert.Less(t, counter.asked, 10*tables)
}

// BenchmarkTables gives the figures that docs/performance.md plots.
func BenchmarkTables(b *testing.B) {
	for _, shape := range shapes() {
		for _, n := range []int{2, 4, 6, 8, 10, 12, 14, 16, 20, 30, 50, 70, 100, 200, 500, 1000} {
			if n > shape.largest() {
				break
			}
			sql, tables := shape.sql(n), manyTables(n)
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) { benchmarkPlanning(b, tables, sql) })
		}
	}
}

// benchmarkPlanning times queries from SQL text to fragments, and reports the
// share of them whose search was complete.
func benchmarkPlanning(b *testing.B, tables *catalog.Catalog, queries ...string) {
	planAll := func() (complete int) {
		for _, sql := range queries {
			q, err := frontend.Parse(sql, tables)
			require.NoError(b, err)
			r, err := weir.New(settings.Default()).Optimize(b.Context(), q)
			require.NoError(b, err)
			if r.Plan.Complete {
				complete++
			}
		}
		return complete
	}
	complete := planAll() // This also warms up the parser.
	b.ReportAllocs()
	for b.Loop() {
		planAll()
	}
	b.ReportMetric(float64(complete)/float64(len(queries)), "complete")
}
