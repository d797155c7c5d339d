package space_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math"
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
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/search/space"
	"github.com/weir/weir/settings"
)

const tables = `{"format": 1, "tables": [
	{"name": "a", "rows": 1e6, "columns": [{"name": "k", "type": "bigint", "distinct": 1e4}, {"name": "j", "type": "bigint", "distinct": 70}]},
	{"name": "b", "rows": 3e4, "columns": [{"name": "k", "type": "bigint", "distinct": 9e3}, {"name": "j", "type": "bigint", "distinct": 50}]},
	{"name": "c", "rows": 2e5, "layout": {"kind": "bucketed", "columns": ["k"], "buckets": 8},
		"columns": [{"name": "k", "type": "bigint", "distinct": 2e4}, {"name": "j", "type": "bigint", "distinct": 30}]},
	{"name": "r", "rows": 40, "layout": {"kind": "replicated"}, "columns": [{"name": "k", "type": "bigint"}]}]}`

func optimize(t testing.TB, cat *catalog.Catalog, sql string, s settings.Settings, disabled ...string) *weir.Result {
	t.Helper()
	q, err := frontend.Parse(sql, cat)
	require.NoError(t, err)
	o := weir.New(s)
	require.NoError(t, o.Disable(disabled...))
	r, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	return r
}

func small(t testing.TB, sql string, disabled ...string) (*weir.Result, *space.Space) {
	t.Helper()
	cat, err := catalog.Parse([]byte(tables))
	require.NoError(t, err)
	r := optimize(t, cat, sql, settings.Default(), disabled...)
	s, err := space.New(t.Context(), r.Search)
	require.NoError(t, err)
	return r, s
}

func first(n int, numbers iter.Seq[*big.Int]) []*big.Int {
	var out []*big.Int
	for number := range numbers {
		if out = append(out, number); len(out) == n {
			break
		}
	}
	return out
}

// spell returns text that is equal in plans that are equal but for placeholders.
func spell(t testing.TB, n *memo.Node) string {
	if op, ok := n.Op.(search.Placeholder); ok && op.HoldsPlace(n.Inputs[0].Logical) {
		return spell(t, n.Inputs[0])
	}
	arguments, err := json.Marshal(n.Op)
	require.NoError(t, err)
	text := n.Op.Name() + string(arguments) + "("
	for _, in := range n.Inputs {
		text += spell(t, in) + ","
	}
	return text + ")"
}

// enumerate returns the plan of every sequence of choices for g.
func enumerate(t testing.TB, r *search.Result, g *memo.Goal, known map[*memo.Goal][]*memo.Node) []*memo.Node {
	plans, ok := known[g]
	if ok {
		return plans
	}
	choices, err := r.Choices(t.Context(), g)
	require.NoError(t, err)
	for _, choice := range choices {
		combinations := [][]*memo.Node{nil}
		for _, in := range choice.Inputs {
			var longer [][]*memo.Node
			for _, input := range enumerate(t, r, in, known) {
				for _, inputs := range combinations {
					longer = append(longer, append(slices.Clip(inputs), input))
				}
			}
			combinations = longer
			require.Less(t, len(plans)+len(longer), 100_000, "too large to enumerate")
		}
		for _, inputs := range combinations {
			n, err := search.Node(g, &choice, inputs)
			require.NoError(t, err)
			plans = append(plans, n)
		}
	}
	known[g] = plans
	return plans
}

func readsWhatItShares(root *memo.Node) bool {
	var shared, read props.SharedSet
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *plan.With:
			shared = shared.With(op.ID)
		case *plan.SharedScan:
			read = read.With(op.ID)
		}
	}
	return shared == read
}

// fragments spells a plan as a user gets it.
func fragments(t *testing.T, r *weir.Result, root *memo.Node) (text string, cost float64) {
	p, err := r.Cut(root)
	require.NoError(t, err)
	data, err := json.Marshal(p)
	require.NoError(t, err)
	return string(data), p.Cost
}

func TestSpaceEqualsEnumeration(t *testing.T) {
	for _, c := range []struct {
		name, sql string
		disabled  []string
		// overlaps is set where there are fewer plans than sequences of choices.
		overlaps bool
	}{
		{name: "one plan", sql: "select 1", disabled: []string{"RoundRobin"}},
		{name: "aggregate and top-N", sql: "select j, count(*) from a group by j order by 2 limit 3"},
		{name: "three tables", sql: "select a.k from a, b, r where a.k = b.k and b.j = r.k"},
		{name: "two keys", sql: "select * from a left join b on a.k = b.k and a.j = b.j order by a.k"},
		{name: "buckets", sql: "select c.k, max(a.j) from a join c on a.k = c.k group by c.k", disabled: []string{"RoundRobin"}},
		{name: "NOT IN", sql: "select k from a where k not in (select k from b)"},
		{name: "union", sql: "select distinct k, j from (select * from a union all select * from c) u", disabled: []string{"RoundRobin"}},
		{name: "keys that a filter equates", overlaps: true, disabled: []string{"RoundRobin", "SplitLimit"},
			sql: "select * from (select k, j from (select x.k, y.k as j from a x full join b y on x.k = y.k) f where k is not distinct from j) f join b on f.k = b.k and f.j = b.j"},
		{name: "CTE", overlaps: true, disabled: []string{"RoundRobin", "SplitAggregate", "SwapHashJoin", "ReduceBySemiJoin", "AggregateEarly", "InlineCTEs"},
			sql: "with w as (select k, max(j) j from b group by k) select * from w x left join w y on x.k = y.j"},
		{name: "two CTEs", overlaps: true, disabled: []string{"RoundRobin", "SplitAggregate", "InlineCTEs"},
			sql: "with v as (select max(k) k from b), w as (select max(k) k from a) select * from v union all select * from v union all select * from w union all select * from w"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, s := small(t, c.sql, c.disabled...)
			all := enumerate(t, r.Search, r.Search.Root, map[*memo.Goal][]*memo.Node{})
			costs := map[string]float64{}
			for _, n := range all {
				if readsWhatItShares(n) {
					costs[spell(t, n)] = n.TotalCost()
				}
			}
			t.Logf("%d sequences of choices, %d plans", len(all), len(costs))
			require.Equal(t, fmt.Sprint(len(costs)), s.Count().String())
			if c.overlaps {
				assert.Less(t, len(costs), len(all))
			}

			sorted, numbers := slices.Sorted(maps.Values(costs)), slices.Collect(s.Cheapest())
			require.Len(t, numbers, len(sorted))
			cut := map[string]bool{}
			for rank, number := range numbers {
				n, err := s.Plan(number)
				require.NoError(t, err)
				text := spell(t, n)
				_, fresh := costs[text]
				require.True(t, fresh, "plan %v is a duplicate, or not in the memo", number)
				delete(costs, text)
				require.InDelta(t, sorted[rank], n.TotalCost(), 1e-9*sorted[rank], "rank %d", rank)
				text, cost := fragments(t, r, n)
				require.InDelta(t, n.TotalCost(), cost, 1e-9*cost, "plan %v", number)
				require.False(t, cut[text], "plan %v is cut into the same fragments as another", number)
				cut[text] = true
			}
		})
	}
}

func TestSamplesAreUniform(t *testing.T) {
	_, s := small(t, "select * from a join b on a.k = b.k and a.j = b.j order by a.j")
	const each = 50
	plans := int(s.Count().Int64())
	require.Greater(t, plans, 30)
	seen := map[string]float64{}
	for _, number := range first(each*plans, s.Sample(1)) {
		n, err := s.Plan(number)
		require.NoError(t, err)
		seen[spell(t, n)]++
	}
	require.Len(t, seen, plans)
	chiSquare, freedom := 0.0, float64(plans-1)
	for _, times := range seen {
		chiSquare += (times - each) * (times - each) / each
	}
	assert.InDelta(t, freedom, chiSquare, 4*math.Sqrt(2*freedom))

	assert.Equal(t, first(20, s.Sample(7)), first(20, s.Sample(7)))
	assert.NotEqual(t, first(20, s.Sample(7)), first(20, s.Sample(8)))
}

func tpch(t testing.TB) (*catalog.Catalog, []builtin.Query) {
	cat, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	queries, err := builtin.Queries("tpch")
	require.NoError(t, err)
	return cat, queries
}

func TestTPCH(t *testing.T) {
	cat, queries := tpch(t)
	unpruned := settings.Default()
	unpruned.Pruning = settings.Off
	for _, q := range queries {
		t.Run(q.Name, func(t *testing.T) {
			r := optimize(t, cat, q.SQL, settings.Default())
			s, err := space.New(t.Context(), r.Search)
			require.NoError(t, err)
			other, err := space.New(t.Context(), optimize(t, cat, q.SQL, unpruned).Search)
			require.NoError(t, err)
			assert.Equal(t, other.Count(), s.Count(), "pruning changes the count")

			seen, last := map[string]bool{}, 0.0
			for rank, number := range first(30, s.Cheapest()) {
				n, err := s.Plan(number)
				require.NoError(t, err)
				if rank == 0 {
					assert.Zero(t, number.Sign())
					assert.Equal(t, spell(t, r.Search.Plan), spell(t, n))
				}
				text, cost := fragments(t, r, n)
				require.False(t, seen[text])
				require.GreaterOrEqual(t, cost*(1+1e-12), last)
				seen[text], last = true, cost
			}
			for _, number := range first(30, s.Sample(1)) {
				n, err := s.Plan(number)
				require.NoError(t, err)
				_, err = r.Cut(n)
				require.NoError(t, err, "plan %v", number)
			}
		})
	}
}

// A semi-join reduction takes a copy of w out from under its Ref, which had
// hidden that the copy's two columns are equal.
func TestJoinOverReducedCopyDeliversWhatItOffers(t *testing.T) {
	_, s := small(t, `WITH w AS (SELECT DISTINCT k, j AS j1, j AS j2 FROM a), two AS (SELECT 0 AS n UNION ALL SELECT 1)
		SELECT 0 FROM w x JOIN two ON x.k = n JOIN w y ON n = y.j2 JOIN w z ON z.j2 >= y.j1`)
	for _, number := range first(3000, s.Sample(1)) {
		_, err := s.Plan(number)
		require.NoError(t, err, "plan %v", number)
	}
}

func TestNumbersOutOfRange(t *testing.T) {
	_, s := small(t, "select count(*) from a")
	for _, n := range []*big.Int{big.NewInt(-1), s.Count()} {
		_, err := s.Plan(n)
		assert.ErrorContains(t, err, "they run from 0 to")
	}
}

func TestBudgetCutsTheSpace(t *testing.T) {
	cat, queries := tpch(t)
	tight := settings.Default()
	tight.Budget = 20
	whole, err := space.New(t.Context(), optimize(t, cat, queries[7].SQL, settings.Default()).Search)
	require.NoError(t, err)
	cut, err := space.New(t.Context(), optimize(t, cat, queries[7].SQL, tight).Search)
	require.NoError(t, err)
	assert.True(t, whole.Complete())
	assert.False(t, cut.Complete())
	assert.Negative(t, cut.Count().Cmp(whole.Count()))
}

func TestCancellation(t *testing.T) {
	r, _ := small(t, "select count(*) from a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := space.New(ctx, r.Search)
	assert.ErrorIs(t, err, context.Canceled)
}

// BenchmarkCountAndSample plans TPC-H q05, counts its plans and builds 1,000.
func BenchmarkCountAndSample(b *testing.B) {
	cat, queries := tpch(b)
	for b.Loop() {
		s, err := space.New(b.Context(), optimize(b, cat, queries[4].SQL, settings.Default()).Search)
		require.NoError(b, err)
		for _, number := range first(1000, s.Sample(1)) {
			_, err := s.Plan(number)
			require.NoError(b, err)
		}
	}
}

func TestASurveyStopsAtItsLimit(t *testing.T) {
	r, _ := small(t, "select a.k from a, b, r where a.k = b.k and b.j = r.k")
	_, err := space.Within(t.Context(), r.Search, 10)
	assert.ErrorIs(t, err, space.ErrTooLarge)
}

// Each subquery doubles the parts of the space that begin as the winner does.
func TestTheWinnerIsFoundAmongManyLikeIt(t *testing.T) {
	cat, _ := tpch(t)
	terms := make([]string, 14)
	for i := range terms {
		terms[i] = fmt.Sprintf("EXISTS (SELECT 1 FROM nation WHERE r_regionkey = n_regionkey AND n_name = 'A%d')", i)
	}
	r := optimize(t, cat, "SELECT count(*) FROM region WHERE "+strings.Join(terms, " OR "), settings.Default())
	s, err := space.New(t.Context(), r.Search)
	require.NoError(t, err)
	first, err := s.Plan(new(big.Int))
	require.NoError(t, err)
	assert.Equal(t, spell(t, r.Search.Plan), spell(t, first))
}
