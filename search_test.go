package weir_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/joingraph"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/check"
)

func TestThereIsOneSearch(t *testing.T) {
	const sql = "WITH w AS (SELECT k, sum(v) s FROM a GROUP BY k) SELECT * FROM w x JOIN w y ON x.s = y.k JOIN b ON b.k = x.k"
	for _, pairs := range []string{"", "query_max_memory_per_node=10MB", "search_budget=50", "exchange_materialization_strategy=ALL"} {
		o, roots := weir.New(plantest.Settings(t, pairs)), map[*memo.Group]bool{}
		o.Observer = func(e search.Event) {
			if settled, ok := e.(search.GoalSettled); ok && settled.Goal.Group().Exprs()[0].Op.Name() == "Output" {
				roots[settled.Goal.Group()] = true
			}
		}
		r, err := o.Optimize(t.Context(), bound(t, sql, plantest.Catalog(t)))
		require.NoError(t, err)
		assert.Len(t, roots, 1, pairs)
		assert.InEpsilon(t, r.Search.Root.Cost(), r.Plan.Cost, 1e-9, "the plan is the memo's winner")
	}
}

func TestASeedIsMarkedAndCanBeWithheld(t *testing.T) {
	tables, queries := workload(t, "tpch")
	q := bound(t, queries[7].SQL, tables)
	complete := optimized(t, settings.Default(), q).Plan
	assert.Equal(t, fragmenter.FromSearch, complete.Origin)
	assert.Empty(t, complete.Limits)

	greedy, err := weir.New(settings.Default()).Greedy(t.Context(), q)
	require.NoError(t, err)
	seeded := optimized(t, plantest.Settings(t, "search_budget=1"), q)
	assert.Equal(t, fragmenter.FromGreedy, seeded.Plan.Origin)
	assert.Contains(t, seeded.Plan.Limits, "the work exceeded the budget")
	choices, err := seeded.Search.Choices(t.Context(), seeded.Search.Root)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(choices, func(c memo.Choice) bool { return c.Expr.Rule == "Seed" }), "the seed is in the memo")

	alone := optimized(t, plantest.Settings(t, "search_budget=1 search_seed=none"), q).Plan
	assert.Equal(t, fragmenter.FromSearch, alone.Origin)
	assert.Greater(t, alone.Cost, seeded.Plan.Cost)
	assert.Greater(t, alone.Cost, greedy.Plan.Cost)

	saved, err := json.Marshal(seeded.Plan)
	require.NoError(t, err)
	read, err := fragmenter.Read(saved)
	require.NoError(t, err)
	assert.Equal(t, seeded.Plan.Origin, read.Origin)
	assert.Equal(t, seeded.Plan.Limits, read.Limits)
}

// view is an operator that only a rule can turn into a plan.
type view struct{ body *plan.Node }

func (*view) Name() string                            { return "View" }
func (v *view) Derive([]*props.Logical) props.Logical { return *v.body.Logical }

func TestTheJoinsThatARuleMakesAreReordered(t *testing.T) {
	tables, _ := workload(t, "tpch")
	q := bound(t, `SELECT l_comment FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
		JOIN nation ON c_nationkey = n_nationkey WHERE n_name = 'PERU' AND c_acctbal > 9990`, tables)
	written, err := weir.New(plantest.Settings(t, "join_reordering_strategy=NONE")).Optimize(t.Context(), q)
	require.NoError(t, err)

	o := weir.New(settings.Default())
	normal, err := normalize.Run(t.Context(), q, o.Settings, o.Rewrites)
	require.NoError(t, err)
	o.Rewrites = nil
	o.Rules = append(o.Rules, rules.On("ExpandView", func(c *rules.Context, v *view, _ []*memo.Group) { c.Equate(c.AddTree(v.body)) }))
	hidden := &plan.Query{Root: plan.NewNode(normal.Root.Op, plan.NewNode(&view{normal.Root.Inputs[0]})), Columns: normal.Columns}
	r, err := o.Optimize(t.Context(), hidden)
	require.NoError(t, err)
	require.NoError(t, check.Plan(r.Plan))

	order := func(root *plan.Node) (joins []int) {
		for n := range root.All() {
			if _, ok := n.Op.(*plan.HashJoin); ok {
				joins = append(joins, n.Logical.Cols.Len())
				joins = append(joins, int(n.Logical.Cols.First()))
			}
		}
		return joins[2:]
	}
	assert.NotEqual(t, order(written.Root), order(r.Root))
	assert.Equal(t, order(optimized(t, settings.Default(), q).Root), order(r.Root))
}

// fondOf is a cost model under which one step is free, and any other partial
// aggregate is dear.
type fondOf struct {
	search.CostModel
	keys string
	name props.Namer
}

func (m fondOf) Cost(step *search.Step) float64 {
	a, ok := step.Op.(*plan.Aggregate)
	if ok && a.Step != plan.Final && m.name.List(a.Keys) != m.keys {
		return 1e15
	}
	return m.CostModel.Cost(step)
}

func TestTheCostModelChoosesWhereToAggregateEarly(t *testing.T) {
	tables, _ := workload(t, "tpch")
	q := bound(t, `SELECT c_nationkey, sum(l_quantity) FROM lineitem JOIN orders ON l_orderkey = o_orderkey
		JOIN customer ON o_custkey = c_custkey GROUP BY 1`, tables)
	for _, keys := range []string{"l_orderkey", "o_custkey", "c_nationkey"} {
		o := weir.New(settings.Default())
		o.Model = fondOf{o.Model, keys, q.Columns.Namer()}
		r, err := o.Optimize(t.Context(), q)
		require.NoError(t, err)
		assert.Less(t, r.Plan.Cost, 1e15, "no plan aggregates by %s first", keys)
	}
}

func TestDeferredJoinOrdersLoseNoPlan(t *testing.T) {
	tables, queries := workload(t, "tpcds")
	spared := 0
	for _, query := range queries[:30] {
		q, eager := bound(t, query.SQL, tables), weir.New(plantest.Settings(t, "search_pruning=false"))
		eager.Rules = append(eager.Rules, rules.On("Look", func(*rules.Context, *plan.Join, []*memo.Group) {}))
		all, err := eager.Optimize(t.Context(), q)
		require.NoError(t, err)
		lazy := optimized(t, settings.Default(), q)
		assert.InEpsilon(t, all.Plan.Cost, lazy.Plan.Cost, 1e-9, query.Name)

		before := len(lazy.Search.Memo.Exprs())
		require.NoError(t, lazy.Search.Expand(t.Context()))
		spared += len(lazy.Search.Memo.Exprs()) - before
	}
	assert.Positive(t, spared)
}

func TestJoinsThatReplaceAnotherOperatorAreTakenApartOnce(t *testing.T) {
	tables, _ := workload(t, "tpch")
	o := weir.New(settings.Default())
	regions := map[int]int{}
	require.NoError(t, o.Replace(rules.EnumerateJoins(func(g *joingraph.Graph, limit int) joingraph.Orders {
		regions[g.All().Len()]++
		return joingraph.Exhaustive(g, limit)
	})))
	r, err := o.Optimize(t.Context(), bound(t, `SELECT l_comment, max(l_tax) OVER (PARTITION BY o_orderstatus) FROM lineitem
		JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey JOIN nation ON c_nationkey = n_nationkey`, tables))
	require.NoError(t, err)
	require.NoError(t, r.Search.Expand(t.Context()))
	assert.Equal(t, 1, regions[5], "regions of the four tables and the totals")
}

func TestALimitPassesALeftJoinThatIsNotWrittenLast(t *testing.T) {
	tables, _ := workload(t, "tpch")
	const left, inner = " LEFT JOIN lineitem ON l_orderkey = o_orderkey", " JOIN customer ON c_custkey = o_custkey"
	cost := func(joins string) float64 {
		return optimized(t, settings.Default(), bound(t, "SELECT * FROM orders"+joins+" ORDER BY o_totalprice LIMIT 10", tables)).Plan.Cost
	}
	assert.InEpsilon(t, cost(inner+left), cost(left+inner), 1e-9)
}

func TestAFilterEntersAShortChainOfLeftJoins(t *testing.T) {
	cat, err := catalog.Parse([]byte(`{"format": 1, "tables": [
		{"name": "t0", "rows": 15670, "columns": [{"name": "c", "type": "bigint", "distinct": 2}, {"name": "d", "type": "bigint"}]},
		{"name": "t1", "rows": 43560, "columns": [{"name": "a", "type": "bigint", "distinct": 43560}, {"name": "b", "type": "bigint", "distinct": 43560}, {"name": "d", "type": "bigint"}]},
		{"name": "t2", "rows": 831081, "columns": [{"name": "b", "type": "bigint", "distinct": 831081, "common_values": [1], "common_shares": [0.4]}, {"name": "d", "type": "bigint"}]}]}`))
	require.NoError(t, err)
	q := bound(t, "SELECT * FROM t0 LEFT JOIN t1 ON t0.c = t1.a LEFT JOIN t2 ON t1.b = t2.b", cat)
	assert.InEpsilon(t, optimized(t, plantest.Settings(t, "search_pruning=false"), q).Plan.Cost, optimized(t, settings.Default(), q).Plan.Cost, 1e-9)
}

func chainOfLeftJoins(t *testing.T, joins int) *weir.Result {
	t.Helper()
	tables, _ := workload(t, "tpch")
	sql := "SELECT * FROM orders t0"
	for i := range joins {
		sql += fmt.Sprintf(" LEFT JOIN orders t%d ON t%[1]d.o_orderkey = t%d.o_custkey", i+1, i)
	}
	return optimized(t, settings.Default(), bound(t, sql, tables))
}

func TestALongChainOfLeftJoinsLeavesHalfTheBudget(t *testing.T) {
	r := chainOfLeftJoins(t, 40)
	assert.True(t, r.Plan.Complete)
	assert.Less(t, r.Search.Work, settings.Default().Budget/2)
}

func TestOrdersThatNothingPrunesDoNotFillTheMemo(t *testing.T) {
	r := chainOfLeftJoins(t, 60)
	assert.Contains(t, r.Plan.Limits, "the rules made too many expressions")
	assert.Less(t, len(r.Search.Memo.Exprs()), settings.Default().Budget/12)
}

// tableCount is a logical property: how many scans a result is made from.
type tableCount int

func (n tableCount) Format(props.Namer) string { return fmt.Sprint(int(n), " tables") }

func TestLogicalPropertiesAreOpen(t *testing.T) {
	o := weir.New(settings.Default())
	o.Facts = append(o.Facts, func(_ memo.Operator, _ *props.Logical, inputs []*props.Logical) props.Fact {
		var sum tableCount
		for _, in := range inputs {
			n, _ := props.FactOf[tableCount](in)
			sum += n
		}
		return max(1, sum)
	})
	r, err := o.Optimize(t.Context(), bound(t, "SELECT a.v FROM a JOIN b USING (k) JOIN c ON c.j = a.j WHERE a.v > 1", plantest.Catalog(t)))
	require.NoError(t, err)
	n, known := props.FactOf[tableCount](r.Search.Root.Group().Logical())
	assert.True(t, known)
	assert.Equal(t, tableCount(3), n)
}

// tagged is a physical property that only the operator tag delivers, and only
// the operator reader needs.
type (
	tagged struct{ col props.ColID }
	tag    struct{ Col props.ColID }
	reader struct{ tag }
)

func (p tagged) Satisfies(want props.Property, _ *props.Logical) bool {
	return want == props.Property(p)
}
func (p tagged) Format(props.Namer) string { return fmt.Sprint("tagged ", p.col) }
func (p tagged) Cols() props.ColSet        { return props.Cols(p.col) }

func (*tag) Name() string                             { return "Tag" }
func (*tag) Derive(in []*props.Logical) props.Logical { return *in[0] }

func (op *tag) Require(site *search.Site, want *props.Required) {
	site.Offer(op, props.Required{Distribution: want.Distribution})
}

func (op *tag) Deliver(_ *props.Logical, in []*plan.Node) (props.Delivered, error) {
	d := in[0].Delivered
	d.Extra = []props.Property{tagged{op.Col}}
	return d, nil
}

func (op *reader) Require(site *search.Site, want *props.Required) {
	site.Offer(op, props.Required{Distribution: want.Distribution, Extra: []props.Property{tagged{op.Col}}})
}

func (op *reader) Deliver(_ *props.Logical, in []*plan.Node) (props.Delivered, error) {
	return in[0].Delivered, search.Need(in, 0, props.Required{Extra: []props.Property{tagged{op.Col}}})
}

func TestFiltersAndProjectionsKeepAPortableProperty(t *testing.T) {
	q := bound(t, "SELECT k FROM a WHERE j > 1", plantest.Catalog(t))
	q, err := normalize.Run(t.Context(), q, settings.Default(), normalize.Rules())
	require.NoError(t, err)
	project := q.Root.Inputs[0]
	filter := project.Inputs[0]
	for col, kept := range map[props.ColID]bool{project.Logical.Cols.First(): true, filter.Logical.Cols.Minus(project.Logical.Cols).First(): false} {
		root := plan.NewNode(&tag{col}, filter.Inputs[0])
		for _, op := range []plan.Operator{filter.Op, project.Op, &reader{tag{col}}, q.Root.Op} {
			root = plan.NewNode(op, root)
		}
		o := weir.New(settings.Default())
		o.Rewrites = nil
		_, err := o.Optimize(t.Context(), &plan.Query{Root: root, Columns: q.Columns})
		assert.Equal(t, kept, err == nil, "%v", err)
	}
}

func TestTheSearchPricesLocalExchanges(t *testing.T) {
	tables, queries := workload(t, "tpch")
	s := plantest.Settings(t, "task_concurrency=4 search_seed=none")
	for _, query := range queries {
		q := bound(t, query.SQL, tables)
		r := optimized(t, s, q)
		assert.InEpsilon(t, r.Search.Root.Cost(), r.Plan.Cost, 1e-9, "%s: nothing is added after the search", query.Name)
		assert.Greater(t, r.Plan.Cost, optimized(t, settings.Default(), q).Plan.Cost, query.Name)
	}
}
