package weir_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/search/space"
	"github.com/weir/weir/settings"
)

const chainOfThree = "select n_name, o_totalprice from nation n, customer c, orders o where n_nationkey = c_nationkey and c_custkey = o_custkey"

func tpchTables(t testing.TB) *catalog.Catalog {
	tables, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	return tables
}

func hinted(t *testing.T, tables *catalog.Catalog, pairs, hints, sql string) *weir.Result {
	t.Helper()
	return plantest.Result(t, tables, plantest.Memo, pairs, "/*+ "+hints+" */ "+sql)
}

// joinTree spells the joins of a plan, probe side first. A broadcast side has a star.
func joinTree(n *plan.Node) string {
	var inputs []string
	for _, in := range n.Inputs {
		inputs = append(inputs, joinTree(in))
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		return op.Alias
	case plan.Joiner:
		return "(" + strings.Join(inputs, " ") + ")"
	case plan.Remote:
		if op.Route().Kind == plan.Broadcast {
			return inputs[0] + "*"
		}
	}
	return strings.Join(inputs, "+")
}

// TestHintsGiveTheCheapestPlanThatObeys goes through the plans of the query without
// hints by cost, and takes the first that obeys.
func TestHintsGiveTheCheapestPlanThatObeys(t *testing.T) {
	const plain = "runtime_filters=false"
	tables := tpchTables(t)
	all, err := space.New(t.Context(), hinted(t, tables, plain, "", chainOfThree).Search)
	require.NoError(t, err)
	has := func(parts ...string) func(*plan.Node) bool {
		return func(root *plan.Node) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ReplaceAll(joinTree(root), "*", ""), part) })
		}
	}
	broadcasts := func(part string) func(*plan.Node) bool {
		return func(root *plan.Node) bool { return strings.Contains(joinTree(root), part+"*") }
	}
	for hints, obeys := range map[string]func(*plan.Node) bool{
		"LEADING(o c n)":            has("(o c)", "(c o)"),
		"leading((n (c o)))":        has("(n (c o))"),
		"Leading(((c, n), orders))": has("((c n) o)"),
		"HashJoin(c o)":             has("(o c)", "(c o)"),
		"NoHashJoin(c n)":           has("(o c)", "(c o)"),
		"BROADCAST(o)":              broadcasts("o"),
		"MAPJOIN(`o`, \"n\")":       func(root *plan.Node) bool { return broadcasts("o")(root) && broadcasts("n")(root) },
		"BROADCAST({c o})":          func(root *plan.Node) bool { return has("(n (")(root) && strings.HasSuffix(joinTree(root), ")*)") },
		"SHUFFLE_HASH(n)": func(root *plan.Node) bool {
			return slices.ContainsFunc(slices.Collect(root.All()), func(n *plan.Node) bool {
				return len(n.Inputs) == 2 && joinTree(n.Inputs[1]) == "n" && n.Inputs[1].Delivered.Place == props.Spread
			})
		},
	} {
		t.Run(hints, func(t *testing.T) {
			r := hinted(t, tables, plain, hints, chainOfThree)
			require.Empty(t, r.Plan.Warnings)
			require.True(t, obeys(r.Root), joinTree(r.Root))
			assert.True(t, r.Plan.Complete)
			for n := range all.Cheapest() {
				root, err := all.Plan(n)
				require.NoError(t, err)
				if obeys(root) {
					assert.InEpsilon(t, root.TotalCost(), r.Plan.Cost, 1e-9)
					return
				}
			}
		})
	}
}

func TestHintsThatAreIgnoredSayWhy(t *testing.T) {
	const outer = "select c_name, o_totalprice from customer c left join orders o on c_custkey = o_custkey"
	tables := tpchTables(t)
	for _, c := range []struct{ sql, pairs, hints, reason string }{
		{chainOfThree, "", "BRODCAST(o)", `no such hint; did you mean "BROADCAST"?`},
		{chainOfThree, "", "SeqScan(o)", "no such hint"},
		{chainOfThree, "", "BROADCAST", "needs tables"},
		{chainOfThree, "", "BROADCAST(order)", `reads no table "order"; did you mean "orders"?`},
		{chainOfThree, "", "BROADCAST(o", "a ( is not closed"},
		{chainOfThree, "", "LEADING(o)", "at least two tables"},
		{chainOfThree, "", "LEADING(o () c)", "brackets is empty"},
		{chainOfThree, "", "LEADING(n o c)", "no join condition links them"},
		{chainOfThree, "", "LEADING(c {n o})", "no join condition links them"},
		{chainOfThree, "", "LEADING(o o)", "as often as it is named"},
		{chainOfThree, "join_reordering_strategy=NONE", "LEADING(o c)", "join_reordering_strategy is NONE"},
		{chainOfThree, "join_distribution_type=BROADCAST", "SHUFFLE(n)", "join_distribution_type is BROADCAST"},
		{chainOfThree, "", "MergeJoin(c o)", "buckets are sorted"},
		{chainOfThree, "", "NestLoop(c o)", "only if it has no equality"},
		{chainOfThree, "", "ROWS(n o #5)", "no join that the search may try has just {n, o}"},
		{chainOfThree, "", "ROWS(c o 5)", "then a correction"},
		{chainOfThree, "", "OUTLINE(Output:0 Scan:0)", "holds only for the query"},
		{outer, "", "BROADCAST(c)", "the left join with o returns a row of c"},
	} {
		t.Run(c.hints, func(t *testing.T) {
			r := hinted(t, tables, c.pairs, c.hints, c.sql)
			require.Len(t, r.Plan.Warnings, 1)
			assert.Contains(t, r.Plan.Warnings[0], "hint "+c.hints+" is ignored: ")
			assert.Contains(t, r.Plan.Warnings[0], c.reason)
			assert.Equal(t, hinted(t, tables, c.pairs, "", c.sql).Plan.Cost, r.Plan.Cost)
		})
	}
}

func TestOfHintsThatConflictTheFirstHolds(t *testing.T) {
	r := hinted(t, tpchTables(t), "", "LEADING((o c)) nonsense(1) LEADING(c n) BROADCAST(c)", chainOfThree)
	assert.Contains(t, joinTree(r.Root), "(o c*)")
	require.Len(t, r.Plan.Warnings, 2)
	assert.Equal(t, "hint LEADING(c n) is ignored: no plan that obeys the hints before it joins (c, n)", r.Plan.Warnings[1])
}

func TestHintsNameSubqueriesAndMethods(t *testing.T) {
	tables := tpchTables(t)
	for sql, want := range map[string]string{
		"select /*+ BROADCAST(big) */ * from nation n join (select c_nationkey from customer c, orders o where c_custkey = o_custkey) big on n_nationkey = c_nationkey": `^\(n \(.*\)\*\)$`,
		"with w as (select o_custkey k, count(*) from orders o group by 1) select /*+ BROADCAST(w) */ * from w join nation n on k = n_nationkey":                        `^\(n o\*\)$`,
		"select /*+ SHUFFLE_REPLICATE_NL(r) NestLoop(n r) */ * from nation n, region r where n_regionkey < r_regionkey":                                                 `n`,
	} {
		r := plantest.Result(t, tables, plantest.Memo, "", sql)
		assert.Empty(t, r.Plan.Warnings)
		assert.Regexp(t, want, joinTree(r.Root))
	}
	for hints, operator := range map[string]string{"MergeJoin(sa sb)": "MergeJoin", "MERGE(sb)": "MergeJoin", "HashJoin(sa sb)": "HashJoin", "NoMergeJoin(sa sb)": "HashJoin"} {
		r := hinted(t, plantest.Catalog(t), "", hints, "select sa.v, sb.v from sa join sb on sa.k = sb.k")
		assert.Empty(t, r.Plan.Warnings)
		assert.Contains(t, plantest.Shape(t, r.Plan), operator, hints)
	}
}

func TestACopyThatOnlyDropsRowsSatisfiesNoHint(t *testing.T) {
	const (
		piloted   = "select o_comment, c_comment from orders o join customer c on o_custkey = c_custkey order by o_totalprice limit 3"
		reduced   = "select c_name, n from customer c join (select o_custkey, max(o_comment) n from orders o group by 1) g on o_custkey = c_custkey where c_acctbal = 5"
		witnessed = "select l_orderkey, min(l_comment) from lineitem l group by 1 having max(l_shipdate) > date '1998-11-28'"
	)
	tables := tpchTables(t)
	for _, c := range []struct{ sql, pairs, hints, want string }{
		{piloted, "", "BROADCAST(o)", `^\(c \(o \(.*\)\*\)\*\)$`},
		{piloted, "", "LEADING((o c)) BROADCAST(c)", `^\(\(o \(.*\)\*\) c\*\)$`},
		{reduced, "runtime_filters=false", "BROADCAST(c)", `^\(\(o c\*\) c\*\)$`},
	} {
		r := hinted(t, tables, c.pairs, c.hints, c.sql)
		assert.Empty(t, r.Plan.Warnings)
		assert.Regexp(t, c.want, joinTree(r.Root), c.hints)
	}

	assert.Equal(t, "(l l*)", joinTree(hinted(t, tables, "", "", witnessed).Root))
	assert.Len(t, hinted(t, tables, "", "BROADCAST(l)", witnessed).Plan.Warnings, 1, "the query has no join")

	// The query's own semi and anti joins still count, above a copy and where a rule has split them.
	for sql, hints := range map[string]string{
		"select l_comment from lineitem l where l_orderkey in (select o_orderkey from orders o) order by l_extendedprice limit 3":         "SHUFFLE(o)",
		"select c_name from customer c where not exists (select 1 from orders o where o_custkey = c_custkey or o_orderkey = c_nationkey)": "BROADCAST(o) SHUFFLE(o)",
	} {
		r := hinted(t, tables, "", hints, sql)
		assert.Empty(t, r.Plan.Warnings)
		written, _, err := r.Hints(t.Context(), r.Root)
		require.NoError(t, err)
		assert.NotEmpty(t, written, sql)
	}

	r := hinted(t, tables, "", "", piloted)
	hints, exact, err := r.Hints(t.Context(), r.Root)
	require.NoError(t, err)
	assert.True(t, exact)
	assert.Regexp(t, `^LEADING\(\((o c|c o)\)\) \w+\(.\)$`, hints)
}

func TestRowsHint(t *testing.T) {
	tables := tpchTables(t)
	rows := func(planner, hints string) float64 {
		r := plantest.Result(t, tables, planner, "", "/*+ "+hints+" */"+chainOfThree)
		require.Empty(t, r.Plan.Warnings)
		return r.Root.Logical.Rows
	}
	for _, planner := range []string{plantest.Memo, plantest.Greedy} {
		base := rows(planner, "")
		for hints, want := range map[string]float64{
			"Rows(n c o #42)": 42, "ROWS(c o *0.5)": base / 2, "ROWS(o c n +7)": base + 7, "ROWS(o, c, n, - 7)": base - 7, "ROWS(orders *0.1)": base / 10,
		} {
			assert.InEpsilon(t, want, rows(planner, hints), 1e-3, hints)
		}
	}
	assert.Contains(t, plantest.Result(t, tables, plantest.Greedy, "", "/*+ BROADCAST(o) */"+chainOfThree).Plan.Warnings[0], "greedy planner takes no hint but ROWS")
}

func TestHintsAreReadInBothDialects(t *testing.T) {
	const script = "-- /*+ a */\n/*+ b */ select /*+ c */ '/*+ d */', 1 as \"/*+ e */\" /* + f */;\nselect 2; /* g */ /*+ h */ explain select 3"
	for _, dialect := range []frontend.Dialect{frontend.DuckDB, frontend.Trino} {
		statements, err := dialect.Split("q.sql", script)
		require.NoError(t, err)
		var hints []string
		for _, s := range statements {
			q, err := s.Parse(nil)
			require.NoError(t, err)
			hints = append(hints, strings.Join(strings.Fields(q.Hints), " "))
		}
		assert.Equal(t, []string{"b c", "", "h"}, hints, dialect)
	}
}

func TestLeadingHoldsInAJoinTooLargeToSearch(t *testing.T) {
	const tables = 40
	from, where := []string{"orders t0"}, []string{}
	var names []string
	for i := 1; i < tables; i++ {
		from, where = append(from, fmt.Sprint("customer t", i)), append(where, fmt.Sprintf("t0.o_custkey + %d = t%[1]d.c_custkey", i))
		names = append(names, fmt.Sprint("t", 1+i*7%(tables-1)))
	}
	sql := "select count(*) from " + strings.Join(from, ", ") + " where " + strings.Join(where, " and ")
	for _, named := range []int{3, tables - 1} {
		order := "t0"
		for _, name := range names[:named] {
			order = "(" + order + " " + name + ")"
		}
		r := hinted(t, tpchTables(t), "search_budget=5000", "LEADING("+order+")", sql)
		assert.False(t, r.Plan.Complete)
		assert.NotContains(t, strings.Join(r.Plan.Warnings, " "), "hint")
		assert.Contains(t, strings.ReplaceAll(joinTree(r.Root), "*", ""), order)
	}

	// A hint that fails takes no order from one that it overlaps.
	r := hinted(t, tpchTables(t), "search_budget=5000", "MergeJoin(t0 t5 t6) LEADING((t0 t9))", sql)
	assert.Contains(t, r.Plan.Warnings[len(r.Plan.Warnings)-1], "buckets are sorted")
	assert.Contains(t, strings.ReplaceAll(joinTree(r.Root), "*", ""), "(t0 t9)")
}

func TestHintsThatFailShareOneBudget(t *testing.T) {
	const tables = 24
	var hints []string
	for i := range tables {
		hints = append(hints, fmt.Sprintf("MERGE(t%d)", i))
	}
	q, err := frontend.Parse("/*+ "+strings.Join(hints, " ")+" */ "+joinsOn(func(i, j int) bool { return j == i+1 })(tables), manyTables(tables))
	require.NoError(t, err)
	o, events := weir.New(plantest.Settings(t, "search_budget=50000")), 0
	o.Observer = func(search.Event) { events++ }
	r, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, tables, strings.Count(strings.Join(r.Plan.Warnings, " "), "is ignored"))
	assert.Less(t, events, 300_000)
}

func TestAPlanIsIncompleteIfTheSearchForAHintWasGivenUp(t *testing.T) {
	const tables = 20
	sql := joinsOn(func(i, j int) bool { return j == i+1 })(tables)
	require.True(t, hinted(t, manyTables(tables), "", "BROADCAST(t9)", sql).Plan.Complete)
	r := hinted(t, manyTables(tables), "", "MERGE(t1, t2, t3, t4, t5, t6, t7, t8, t10, t11, t12, t13, t14, t15, t16) BROADCAST(t9)", sql)
	require.Contains(t, strings.Join(r.Plan.Warnings, " "), "search_budget ran out")
	assert.Equal(t, []string{"the work exceeded the budget"}, r.Plan.Limits)
}

func TestAnyPlanIsReproducedByItsHints(t *testing.T) {
	benchmarks, samples := map[string][]int{"tpch": {2, 3, 13, 15, 17}, "tpcds": {1, 38, 51}}, 3
	for benchmark, numbers := range benchmarks {
		tables, err := builtin.Catalog(benchmark)
		require.NoError(t, err)
		queries, err := builtin.Queries(benchmark)
		require.NoError(t, err)
		for i, query := range queries {
			if !plantest.Exhaustive() && !slices.Contains(numbers, i+1) {
				continue
			}
			r := plantest.Result(t, tables, plantest.Memo, "", query.SQL)
			all, err := space.New(t.Context(), r.Search)
			if err != nil {
				require.ErrorIs(t, err, space.ErrTooLarge)
				continue
			}
			picked := []*big.Int{new(big.Int)}
			for n := range all.Sample(1) {
				if picked = append(picked, n); len(picked) > samples {
					break
				}
			}
			for _, n := range picked {
				root, err := all.Plan(n)
				require.NoError(t, err)
				hints, exact, err := r.Hints(t.Context(), root)
				require.NoError(t, err)
				if !assert.True(t, exact, "%s, plan %v: %s", query.Name, n, hints) {
					continue
				}
				assert.False(t, strings.HasPrefix(hints, "OUTLINE") && strings.Contains(hints, "Join:"), "%s: the joins have no hints", query.Name)
				assert.False(t, n.Sign() == 0 && r.Plan.Complete && strings.Contains(hints, "OUTLINE"), "%s: the winner needs no outline", query.Name)
				q, err := frontend.Parse("/*+ "+hints+" */"+query.SQL, tables)
				require.NoError(t, err)
				again, err := weir.New(settings.Default()).Optimize(t.Context(), q)
				require.NoError(t, err)
				assert.InEpsilon(t, root.TotalCost(), again.Plan.Cost, 1e-6, "%s, plan %v", query.Name, n)
			}
		}
	}
}
