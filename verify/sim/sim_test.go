package sim_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/sim"
)

// cluster holds the trap tables: a and b scattered, c and d in 16 and 8 sorted
// buckets on k, r replicated, and z empty. Their statistics say that they are huge.
type cluster struct {
	testing.TB
	db  *sql.DB
	cat *catalog.Catalog
}

func newCluster(t testing.TB) cluster {
	t.Helper()
	const traps = "../../testdata/traps"
	data, err := os.ReadFile(filepath.Join(traps, "catalog-large.json"))
	require.NoError(t, err)
	cat, err := catalog.Parse(data)
	require.NoError(t, err)
	cat.Table("c").Layout.SortedBy, cat.Table("d").Layout.SortedBy = []string{"k"}, []string{"k"}
	db, err := duck.Open(t.Context(), duck.Option{Name: "threads", Value: "1"})
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	require.NoError(t, dataset.Load(t.Context(), db, filepath.Join(traps, "data"), cat.Tables...))
	return cluster{t, db, cat}
}

func (c cluster) in(t testing.TB) cluster { return cluster{t, c.db, c.cat} }

// plan plans a query under settings such as "workers=3 task_concurrency=2".
// The word greedy among them picks that planner.
func (c cluster) plan(query, set string) *fragmenter.Plan {
	c.Helper()
	s, optimize := settings.Default(), (*weir.Optimizer).Optimize
	for pair := range strings.FieldsSeq(set) {
		if name, value, ok := strings.Cut(pair, "="); ok {
			require.NoError(c, s.Set(name, value))
		} else {
			optimize = (*weir.Optimizer).Greedy
		}
	}
	q, err := frontend.Parse(query, c.cat)
	require.NoError(c, err)
	result, err := optimize(weir.New(s), c.Context(), q)
	require.NoError(c, err)
	return result.Plan
}

func (c cluster) run(p *fragmenter.Plan, opts sim.Options) *sim.Result {
	c.Helper()
	result, err := sim.Run(c.Context(), c.db, p, opts)
	require.NoError(c, err)
	return result
}

// compare returns how got differs from DuckDB's answer to query.
func (c cluster) compare(got *sim.Answer, query string) error {
	c.Helper()
	want, err := sim.Query(c.Context(), c.db, query)
	require.NoError(c, err)
	return sim.Compare(got, want)
}

// find returns the first node whose operator has type T and passes the test.
func find[T plan.Operator](t testing.TB, p *fragmenter.Plan, test func(T) bool) (*plan.Node, T) {
	t.Helper()
	for _, f := range p.Fragments {
		for n := range f.Root.All() {
			if op, ok := n.Op.(T); ok && (test == nil || test(op)) {
				return n, op
			}
		}
	}
	var none T
	require.FailNowf(t, "the plan lacks an operator", "%T", none)
	return nil, none
}

func sender(t testing.TB, p *fragmenter.Plan, kind plan.RouteKind) *fragmenter.Fragment {
	t.Helper()
	i := slices.IndexFunc(p.Fragments[1:], func(f *fragmenter.Fragment) bool { return f.Output.Kind == kind })
	require.GreaterOrEqual(t, i, 0, "the plan lacks a %s exchange", kind)
	return p.Fragments[1+i]
}

const (
	join        = "SELECT a.id, b.id FROM a JOIN b ON a.k = b.k"
	partitioned = "greedy join_distribution_type=PARTITIONED"
	shared      = "WITH w AS (SELECT k, sum(v) AS t FROM a GROUP BY k) SELECT x.k, y.t FROM w x JOIN w y ON x.t = y.t"
)

func TestEveryOperatorGivesTheOneNodeAnswer(t *testing.T) {
	c := newCluster(t)
	for name, query := range map[string]string{
		"join":          join,
		"full join":     "SELECT k, a.id, b.id FROM a FULL JOIN b USING (k)",
		"cross join":    "SELECT a.id, r.id FROM a, r WHERE a.v < r.v",
		"buckets":       "SELECT c.k, count(*) FROM c JOIN d ON c.k = d.k GROUP BY c.k",
		"bucketed side": "SELECT a.id, d.id FROM d LEFT JOIN a ON a.k = d.k",
		"not in":        "SELECT id, v NOT IN (SELECT v FROM b WHERE j = 2) FROM a",
		"exists":        "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v > a.v)",
		"steps":         "SELECT j, count(*), avg(v), stddev_samp(v), min(s) FROM a GROUP BY j",
		"no rows":       "SELECT count(*), sum(v) FROM z",
		"distinct":      "SELECT j, count(DISTINCT k), count(DISTINCT v) FROM a GROUP BY j",
		"rollup":        "SELECT k, j, count(*) FROM a GROUP BY ROLLUP (k, j)",
		"window":        "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY j ORDER BY v) AS n FROM a) t WHERE n < 3",
		"order":         "SELECT id, v FROM a ORDER BY v DESC, id",
		"top":           "SELECT id FROM a ORDER BY v, id LIMIT 9 OFFSET 4",
		"union":         "SELECT k FROM a UNION SELECT k FROM c UNION SELECT * FROM (VALUES (-1), (-2)) t",
		"shared":        shared,
	} {
		t.Run(name, func(t *testing.T) {
			c := c.in(t)
			for _, set := range []string{
				"workers=1",
				"workers=3 task_concurrency=2 join_distribution_type=PARTITIONED",
				"greedy grouped_execution=true exchange_materialization_strategy=ALL hash_partition_count=8 cte_materialization_strategy=ALL",
			} {
				p := c.plan(query, set)
				apart, batch := c.run(p, sim.Options{}), c.run(p, sim.Options{Batch: true})
				require.NoError(t, c.compare(apart.Answer, query), set)
				require.NoError(t, c.compare(batch.Answer, query), set)
				if p.Streams == 1 { // Otherwise partial steps see other rows each time.
					require.Equal(t, apart.RowsMoved, batch.RowsMoved, set)
				}
			}
		})
	}
}

func TestWrongPlansGiveWrongRows(t *testing.T) {
	c := newCluster(t)
	const grouping, sorted = "SELECT k, count(*) FROM a GROUP BY k", "SELECT id FROM a ORDER BY v, id"
	dealOut := func(kind plan.RouteKind) func(*testing.T, *fragmenter.Plan) {
		return func(t *testing.T, p *fragmenter.Plan) {
			sender(t, p, kind).Output.Routing = plan.Routing{Kind: plan.RoundRobin}
		}
	}
	for name, tc := range map[string]struct {
		query, set string
		spoil      func(*testing.T, *fragmenter.Plan)
	}{
		"join without its hash":     {join, partitioned, dealOut(plan.Hash)},
		"join without a broadcast":  {join, "greedy join_distribution_type=BROADCAST", dealOut(plan.Broadcast)},
		"grouping without its hash": {grouping, "greedy", dealOut(plan.Hash)},
		"hash on another key": {join, partitioned, func(t *testing.T, p *fragmenter.Plan) {
			out := &sender(t, p, plan.Hash).Output
			out.Keys = props.Cols(out.Cols...).Without(out.Keys...).List()
		}},
		"system hash against buckets": {"SELECT a.id, d.id FROM d JOIN a ON a.k = d.k", partitioned, func(t *testing.T, p *fragmenter.Plan) {
			sender(t, p, plan.Hash).Output.Func = nil
		}},
		"NULLs not copied": {"SELECT id, v NOT IN (SELECT k FROM b) FROM a", partitioned, func(_ *testing.T, p *fragmenter.Plan) {
			for _, f := range p.Fragments {
				f.Output.Nulls = props.NullsTogether
			}
		}},
		"gather that does not merge": {sorted, "greedy", func(t *testing.T, p *fragmenter.Plan) {
			sender(t, p, plan.Gather).Output.Order = nil
		}},
		"merge without a sort": {sorted, "greedy", func(t *testing.T, p *fragmenter.Plan) {
			n, _ := find[*plan.Sort](t, p, nil)
			*n = *n.Inputs[0]
		}},
		"streaming over rows in no order": {grouping, "greedy partial_aggregation_strategy=NEVER", func(t *testing.T, p *fragmenter.Plan) {
			_, op := find[*plan.Aggregate](t, p, nil)
			op.Streaming = true
		}},
		"merge join over rows in no order": {join, partitioned, func(t *testing.T, p *fragmenter.Plan) {
			n, op := find[*plan.HashJoin](t, p, nil)
			n.Op = &plan.MergeJoin{Join: op.Join}
		}},
		"streams not brought together": {grouping, "greedy task_concurrency=4", func(t *testing.T, p *fragmenter.Plan) {
			n, _ := find(t, p, func(e *plan.LocalExchange) bool { return e.Kind == plan.Hash })
			*n = *n.Inputs[0]
		}},
		"lifespans over a whole table": {"SELECT k, count(*) FROM c GROUP BY k", "greedy grouped_execution=true", func(t *testing.T, p *fragmenter.Plan) {
			_, op := find(t, p, func(s *plan.Scan) bool { return s.Grouped })
			op.Grouped = false
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := c.in(t)
			p := c.plan(tc.query, tc.set)
			require.NoError(t, c.compare(c.run(p, sim.Options{}).Answer, tc.query))
			tc.spoil(t, p)
			require.Error(t, c.compare(c.run(p, sim.Options{}).Answer, tc.query))
			require.Error(t, c.compare(c.run(p, sim.Options{Batch: true}).Answer, tc.query))
		})
	}
}

func TestRowsMoved(t *testing.T) {
	c := newCluster(t)
	const a, b, pairs = 184, 276, "SELECT a.id, b.id FROM a LEFT JOIN b ON a.id = b.id"
	for _, tc := range []struct {
		query, set string
		want       int64
	}{
		{"SELECT id FROM a", "", a},
		{"SELECT count(*) FROM a", "workers=7", 7},
		{pairs, partitioned, a + b + a},
		{pairs, "greedy workers=3 join_distribution_type=BROADCAST", 3*b + a},
		// A temporary table's rows count when they are routed to it, and not when read.
		{pairs, "exchange_materialization_strategy=ALL " + partitioned, a + b + a},
	} {
		result := c.run(c.plan(tc.query, tc.set), sim.Options{})
		require.Equal(t, tc.want, result.RowsMoved, "%s with %s", tc.query, tc.set)
		sum := int64(0)
		for _, e := range result.Exchanges {
			sum += e.Received
		}
		require.Equal(t, tc.want, sum)
	}
}

func TestProfileCountsEachOperator(t *testing.T) {
	c := newCluster(t)
	const query = "SELECT k, count(*) FROM c GROUP BY k"
	for _, set := range []string{"greedy", "greedy grouped_execution=true"} {
		p := c.plan(query, set)
		plain, result := c.run(p, sim.Options{}), c.run(p, sim.Options{Profile: true})
		require.NoError(t, c.compare(result.Answer, query))
		require.Equal(t, plain.RowsMoved, result.RowsMoved)

		scan, _ := find[*plan.Scan](t, p, nil)
		source, _ := find[*fragmenter.RemoteSource](t, p, nil)
		groups := int64(len(result.Rows))
		require.EqualValues(t, 174, result.Operators[scan].Total)
		require.InDelta(t, 174/2, result.Operators[scan].Busiest, 174/4)
		require.Equal(t, groups, result.Operators[p.Fragments[1].Root].Total)
		require.Equal(t, sim.Rows{Total: groups, Busiest: groups}, result.Operators[source])

		balance := int64(0)
		for _, rows := range result.Operators {
			balance += rows.Total
		}
		for _, rows := range result.Work {
			balance -= rows
		}
		require.Len(t, result.Work, 4)
		require.Zero(t, balance)
	}
}

func TestRerunAfterALostTable(t *testing.T) {
	c, ctx := newCluster(t), t.Context()
	p := c.plan(join, "exchange_materialization_strategy=ALL "+partitioned)
	require.Len(t, p.Sections, 3)
	var ran []fragmenter.SectionID
	e, err := sim.Start(ctx, c.db, sim.Options{Progress: func(f *fragmenter.Fragment) { ran = append(ran, f.Section) }})
	require.NoError(t, err)
	defer e.Close()
	require.NoError(t, e.Section(ctx, p, 1))
	require.NoError(t, e.Section(ctx, p, 2))

	require.NoError(t, e.Drop(ctx, p.Sections[2].Table))
	require.ErrorContains(t, e.Section(ctx, p, 0), "has not been written")
	ran = nil
	for _, id := range p.Rerun(2) {
		require.NoError(t, e.Section(ctx, p, id))
	}
	require.Equal(t, []fragmenter.SectionID{2, 0}, slices.Compact(ran))
	require.NoError(t, c.compare(e.Result().Answer, join))
}

func TestARecursionWithoutEndIsRefused(t *testing.T) {
	c := newCluster(t)
	_, err := sim.Run(t.Context(), c.db, c.plan("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r LIMIT 3", ""), sim.Options{})
	require.ErrorContains(t, err, `the recursive CTE "r" has no end`)
	const repeats = "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT (n + 1) % 5 FROM r) SELECT n FROM r"
	require.NoError(t, c.compare(c.run(c.plan(repeats, ""), sim.Options{}).Answer, repeats))
}

func TestCancelLeavesNothingBehind(t *testing.T) {
	c := newCluster(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := sim.Run(ctx, c.db, c.plan(join, partitioned), sim.Options{Progress: func(f *fragmenter.Fragment) {
		if f.ID == 1 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, c.compare(&sim.Answer{Columns: []string{"name"}}, "SELECT table_name FROM duckdb_tables() WHERE temporary"))
}

// BenchmarkTinyRun is what each plan of a fuzz case costs.
func BenchmarkTinyRun(b *testing.B) {
	c := newCluster(b)
	const query = "SELECT a.j, count(*), sum(d.v) FROM a JOIN b ON a.k = b.id JOIN d ON d.id = b.j GROUP BY a.j ORDER BY 1"
	for _, set := range []string{"workers=1", "workers=4", "task_concurrency=2", "grouped_execution=true exchange_materialization_strategy=ALL"} {
		p := c.plan(query, set+" "+partitioned)
		b.Run(set, func(b *testing.B) {
			for b.Loop() {
				c.in(b).run(p, sim.Options{Batch: true})
			}
		})
	}
}

func TestTheEndOfADayIsNotItsStart(t *testing.T) {
	c := newCluster(t)
	const query = `SELECT t, [t, NULL] AS t, map([t], [[t]]), '{"a": 1}'::json
		FROM (VALUES (TIME '00:00:00'), (TIME '24:00:00'), (TIME '01:02:03.5')) AS v(t) ORDER BY v.t DESC; -- the end`
	got := c.run(c.plan(query, ""), sim.Options{}).Answer
	require.NoError(t, c.compare(got, query))
	for i, want := range []string{"24:00:00", "01:02:03.5", "00:00:00"} {
		require.Equal(t, sim.Row{want, sim.Row{want, nil}, map[string]any{want: sim.Row{want}}, map[string]any{"a": 1.0}}, got.Rows[i])
	}

	zoned, err := sim.Query(t.Context(), c.db, `SELECT '24:00:00+00'::timetz, ['24:00:00+02'::timetz], '23:00:00.5-02:30:15'::timetz, {'TIME': 1, 'at': TIME '24:00:00'}`)
	require.NoError(t, err)
	text, err := zoned.Rows[0].MarshalJSON()
	require.NoError(t, err)
	require.JSONEq(t, `["24:00:00Z", ["24:00:00+02:00"], "23:00:00.5-02:30:15", {"TIME": 1, "at": "24:00:00"}]`, string(text))
}

func TestAnAverageIsTheSameInStepsAndAtOnce(t *testing.T) {
	c := newCluster(t)
	const value = "j::bigint * 3002399751580331 + id * 7"
	for _, query := range []string{
		"SELECT k, avg(" + value + ") FROM a GROUP BY k ORDER BY k",
		"SELECT DISTINCT k, avg(CAST(" + value + " AS decimal(24,3))) OVER (PARTITION BY k) FROM a ORDER BY k",
	} {
		whole := c.run(c.plan(query, "workers=1 partial_aggregation_strategy=NEVER"), sim.Options{}).Answer
		stepped := c.run(c.plan(query, "partial_aggregation_strategy=ALWAYS"), sim.Options{}).Answer
		require.Equal(t, whole.Rows, stepped.Rows, query)
		require.NoError(t, c.compare(whole, query))
	}
}

func TestAnAverageDrawsItsRowsOnce(t *testing.T) {
	c := newCluster(t)
	for _, call := range []string{
		"avg(5) FILTER (WHERE random() < 0.5) OVER (PARTITION BY k)",
		"avg(5) OVER (ORDER BY id ROWS (random() * 9)::int PRECEDING)",
	} {
		query := "SELECT DISTINCT coalesce(" + call + ", 5) FROM a"
		require.Len(t, c.run(c.plan(query, ""), sim.Options{}).Rows, 1, query)
	}
}

func TestAMovingAverageOfOneValueIsThatValue(t *testing.T) {
	c := newCluster(t)
	for _, value := range []string{"CAST(0.1 AS decimal(18,8))", "1700000000123456789 + j::bigint * 1001"} {
		query := "SELECT id FROM (SELECT id, j, " + value + " AS x FROM a) QUALIFY x = avg(x) OVER (PARTITION BY j ORDER BY id ROWS 2 PRECEDING)"
		require.NoError(t, c.compare(c.run(c.plan(query, ""), sim.Options{}).Answer, query))
	}
}

func TestTheAverageOfEqualValuesIsThatValue(t *testing.T) {
	c := newCluster(t)
	for _, value := range []string{"0.1::decimal(18,8)", "-0.07::decimal(2,2)", "1.1::decimal(38,12)", "1700000000000003", "1e28::decimal(38,6)"} {
		rows := "(SELECT id, j, CASE WHEN id >= 0 THEN " + value + " END AS x FROM a) t"
		for _, query := range []string{
			"SELECT j FROM " + rows + " GROUP BY j HAVING avg(x) = max(x)",
			"SELECT id FROM " + rows + " QUALIFY x = avg(x) OVER (PARTITION BY j)",
			"SELECT id FROM " + rows + " QUALIFY x = avg(x) OVER (ORDER BY id)",
		} {
			for _, set := range []string{"", "workers=1 partial_aggregation_strategy=NEVER"} {
				require.NoError(t, c.compare(c.run(c.plan(query, set), sim.Options{}).Answer, query), "%s with %s", query, set)
			}
		}
	}
}
