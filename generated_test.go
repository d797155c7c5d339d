package weir_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/check"
)

// generated is a query over TPC-H that repeats one part, as those of a tool do.
type generated struct {
	name string
	// size is the number of parts at which docs/performance.md measures it.
	size int
	// The parts go between head and tail. In each, $i stands for its number.
	head, part, separator, tail string
}

func (g generated) sql(n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(g.part, "$i", strconv.Itoa(i+1))
	}
	return g.head + strings.Join(parts, g.separator) + g.tail
}

func generatedQueries() []generated {
	return []generated{
		{
			"inequalities", 900, "SELECT c_custkey FROM customer WHERE ",
			"(SELECT count(*) FROM orders WHERE o_custkey = c_custkey AND o_totalprice > c_acctbal + $i) > 0", " AND ", "",
		},
		{
			"joins with IN", 900, "SELECT count(*) FROM customer ",
			"JOIN nation n$i ON n$i.n_nationkey = c_nationkey AND n$i.n_regionkey IN (SELECT r_regionkey FROM region WHERE r_name <> 'x$i')", " ", "",
		},
		{
			"counts", 900, "SELECT ",
			"(SELECT count(*) FROM orders WHERE o_custkey = c_custkey AND o_shippriority = $i) > 0", ", ", " FROM customer",
		},
		{
			"case", 600, "SELECT CASE ",
			`WHEN EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey AND o_clerk = 'c$i')
			THEN (SELECT o_totalprice FROM orders WHERE o_custkey = c_custkey AND o_shippriority = $i)`, " ", " END FROM customer",
		},
		{"windows", 1900, "SELECT ", "sum(o_totalprice) OVER (PARTITION BY o_custkey ORDER BY o_totalprice * $i + o_orderkey)", ", ", " FROM orders"},
		{"having", 900, "SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING ", "count(*) FILTER (WHERE l_partkey = $i) > 0", " AND ", ""},
		{"constants", 3000, "SELECT count(*) FROM orders JOIN (", "SELECT $i AS k, 'x$i' AS name", " UNION ALL ", ") t ON k = o_custkey GROUP BY name"},
		{
			"not in", 500, "SELECT count(*) FROM orders WHERE ",
			"nullif(o_custkey, $i) NOT IN (SELECT nullif(c_custkey, 1) FROM customer WHERE c_acctbal > $i)", " AND ", "",
		},
	}
}

func generatedQuery(name string) generated {
	all := generatedQueries()
	return all[slices.IndexFunc(all, func(g generated) bool { return g.name == name })]
}

func TestGeneratedQueriesHaveValidPlans(t *testing.T) {
	tables := tpchTables(t)
	for _, g := range generatedQueries() {
		assert.NoError(t, check.Plan(plantest.Result(t, tables, "memo", "", g.sql(70)).Plan), g.name)
	}
}

func TestALongChainOfWindowsIsEstimatedAndPrintedInBrief(t *testing.T) {
	windows := generatedQuery("windows")
	r := plantest.Result(t, tpchTables(t), "memo", "", windows.sql(200))
	top := r.Root.Logical
	assert.InDelta(t, 1_500_000, top.Rows, 1)
	assert.GreaterOrEqual(t, top.Width, 200*8.0)
	for c := range top.Cols.All() {
		assert.Greater(t, top.Distinct([]props.ColID{c}), 100_000.0)
	}
	longest := 0
	for n := range r.Root.All() {
		if p, ok := n.Op.(*plan.Project); ok {
			longest = max(longest, strings.Count(p.Describe(r.Plan.Namer()), ",")+1-len(p.Items))
			assert.GreaterOrEqual(t, strings.Count(p.Describe(nil), ","), p.Pass.Len()-1)
		}
	}
	assert.LessOrEqual(t, longest, 100)
}

func TestAnAggregateIsCopiedForFewTermsOfItsHaving(t *testing.T) {
	having := generatedQuery("having")
	copies := 0
	for _, e := range plantest.Result(t, tpchTables(t), "memo", "", having.sql(50)).Search.Memo.Exprs() {
		if _, ok := e.Op.(*plan.Aggregate); ok && e.Rule == "KeepWitnessed" {
			copies++
		}
	}
	assert.Equal(t, 4, copies)
}

func TestManyKeysCountAgainstTheBudget(t *testing.T) {
	const columns = "o_orderkey, o_custkey, o_orderstatus, o_totalprice, o_orderdate, o_orderpriority, o_clerk, o_shippriority, o_comment"
	more := generated{part: ", o_custkey + $i AS c$i"}.sql(60)
	wide := generated{part: "SELECT " + columns + more + " FROM orders WHERE o_orderkey > $i", separator: " EXCEPT "}
	r := plantest.Result(t, tpchTables(t), "memo", "", wide.sql(10))
	assert.NoError(t, check.Plan(r.Plan))
	assert.False(t, r.Plan.Complete)
	assert.Less(t, len(r.Search.Memo.Exprs()), 3000)
}

func TestALongConditionIsNotCopiedIntoEachOfManyBranches(t *testing.T) {
	terms := generated{head: ") u WHERE ", part: "o_custkey = $i AND o_clerk = 'c$i'", separator: " OR "}
	branches := generated{head: "SELECT count(*) FROM (", part: "SELECT o_custkey, o_clerk FROM orders", separator: " UNION ALL "}
	for n, want := range map[int]int{10: 10, 200: 1} {
		filters := 0
		for node := range plantest.Result(t, tpchTables(t), "memo", "", branches.sql(n)+terms.sql(300)).Root.All() {
			if _, ok := node.Op.(*plan.Filter); ok {
				filters++
			}
		}
		assert.Equal(t, want, filters, "%d branches", n)
	}
}

func TestAChainOfNullifsDoesNotDouble(t *testing.T) {
	chain := generated{head: "SELECT " + strings.Repeat("nullif(", 100) + "o_clerk", part: ", 'x$i')", tail: " FROM orders"}
	assert.NoError(t, check.Plan(plantest.Result(t, tpchTables(t), "memo", "", chain.sql(100)).Plan))
}

func TestAWidePivotIsNotCopiedIntoEachOfManyBranches(t *testing.T) {
	calls := generated{head: "SELECT k, ", part: "sum(v) FILTER (WHERE m = $i)", separator: ", ", tail: " FROM ("}
	branches := generated{part: "SELECT o_custkey AS k, $i AS m, o_totalprice AS v FROM orders", separator: " UNION ALL ", tail: ") u GROUP BY k"}
	r := plantest.Result(t, tpchTables(t), "memo", "", calls.sql(400)+branches.sql(400))
	assert.Less(t, r.Plan.Columns.Len(), 20_000)
}

// BenchmarkGenerated times the shapes that docs/performance.md lists.
func BenchmarkGenerated(b *testing.B) {
	tables := tpchTables(b)
	for _, g := range generatedQueries() {
		b.Run(g.name, func(b *testing.B) { benchmarkPlanning(b, tables, g.sql(g.size)) })
	}
}

func TestStatisticsThatWouldTakeTooLongAreLeftOut(t *testing.T) {
	patterns := generated{head: ") u WHERE ", part: "lower(o_comment) NOT LIKE '%w$i%'", separator: " AND "}
	branches := generated{head: "SELECT o_comment FROM (", part: "SELECT o_comment FROM orders WHERE o_totalprice > o_orderkey + $i", separator: " UNION ALL "}
	for _, c := range []struct {
		branches, patterns int
		settings, omitted  string
	}{
		{10, 10, "", ""},
		{1, 1500, "", ""},
		{10, 10, "search_budget=10000", ""},
		{50, 50, "", "use no samples (search_budget"},
		{50, 50, "search_budget=10000000", ""},
		{130, 130, "", "use no samples, common values or histograms"},
	} {
		for _, planner := range []string{"memo", "greedy"} {
			r := plantest.Result(t, tpchTables(t), planner, c.settings, branches.sql(c.branches)+patterns.sql(c.patterns))
			warnings := strings.Join(r.Plan.Warnings, "\n")
			assert.Contains(t, warnings, c.omitted, c)
			assert.Equal(t, c.omitted == "", !strings.Contains(warnings, "estimates use no"), c)
			for n := range r.Root.All() {
				if scan, ok := n.Op.(*plan.Scan); ok {
					assert.NotNil(t, scan.Table.Sample, "the plan reads the catalog's own table")
				} else if _, ok := n.Op.(*plan.Filter); ok && c.omitted != "" {
					assert.NotEqual(t, props.FromSample, n.Logical.Source(), c)
				}
			}
		}
	}
}

func TestGroupsOfColumnsFromManyLinksOfAChainAreCounted(t *testing.T) {
	const links = 40
	from := generated{head: "SELECT l_orderkey", part: ", l_suppkey % ($i + 2) AS y$i", tail: " FROM lineitem"}.sql(links)
	chain := generated{part: "SELECT *, y$i % 2 AS x$i FROM (", tail: from + strings.Repeat(") t LIMIT 5000000", links)}
	keys := generated{head: "SELECT DISTINCT ", part: "x$i", separator: ", ", tail: " FROM ("}
	r := plantest.Result(t, tpchTables(t), "memo", "", keys.sql(links)+chain.sql(links)+") t")
	assert.Greater(t, r.Root.Logical.Rows, 2.0)
	assert.LessOrEqual(t, r.Root.Logical.Rows, 5e6)
}

func TestTheVariantsOfALargeJoinTakeFewEstimates(t *testing.T) {
	tables := tpchTables(t)
	for _, n := range []int{14, 40} {
		sql := "customer"
		for range n {
			sql = `(SELECT a.* FROM (SELECT * FROM ` + sql + ` a WHERE NOT EXISTS (SELECT FROM customer b WHERE a.c_custkey = b.c_custkey) OR c_acctbal > 1) a
				JOIN customer b ON a.c_nationkey = b.c_nationkey AND a.c_mktsegment = b.c_mktsegment)`
		}
		o := weir.New(settings.Default())
		counting := &countingEstimator{Estimator: o.Estimator}
		o.Estimator = counting
		r, err := o.Optimize(t.Context(), bound(t, "SELECT count(DISTINCT c_mktsegment) FROM "+sql+" t", tables))
		require.NoError(t, err)
		assert.NoError(t, check.Plan(r.Plan))
		assert.Less(t, counting.asked, 10_000, n)
	}
}
