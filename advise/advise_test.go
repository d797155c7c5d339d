package advise_test

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/advise"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// shop has a key with three values (kind) and one that is mostly NULL (coupon).
func shop(t *testing.T) *catalog.Catalog {
	cat, err := catalog.Parse([]byte(`{"format": 1, "tables": [
		{"name": "sales", "rows": 5e7, "columns": [
			{"name": "buyer", "type": "bigint", "distinct": 1e7}, {"name": "item", "type": "bigint", "distinct": 1e7},
			{"name": "kind", "type": "bigint", "distinct": 3}, {"name": "coupon", "type": "bigint", "distinct": 1e6, "null_fraction": 0.6},
			{"name": "till", "type": "bigint", "distinct": 200}, {"name": "minute", "type": "bigint", "distinct": 200}]},
		{"name": "buyers", "rows": 1e7, "primary_key": ["id"], "columns": [{"name": "id", "type": "bigint"}, {"name": "name", "type": "varchar"}]},
		{"name": "items", "rows": 1e7, "primary_key": ["id"], "columns": [{"name": "id", "type": "bigint"}, {"name": "name", "type": "varchar"}]},
		{"name": "kinds", "rows": 3, "columns": [{"name": "id", "type": "bigint", "distinct": 3}, {"name": "name", "type": "varchar"}]}]}`))
	require.NoError(t, err)
	return cat
}

const (
	byBuyer = "SELECT max(b.name), max(s.till) FROM sales s JOIN buyers b ON s.buyer = b.id"
	byItem  = "SELECT max(i.name), max(s.till) FROM sales s JOIN items i ON s.item = i.id"
	byKind  = "SELECT max(k.name), max(s.till) FROM sales s JOIN kinds k ON s.kind = k.id"
)

func bind(t testing.TB, cat *catalog.Catalog, statements ...string) []advise.Query {
	var queries []advise.Query
	for i, sql := range statements {
		q, err := frontend.Parse(sql, cat)
		require.NoError(t, err, sql)
		queries = append(queries, advise.Query{Name: fmt.Sprint("q", i), Plan: q, Weight: 1})
	}
	return queries
}

func optimizer() *weir.Optimizer { return weir.New(settings.Default()) }

// costUnder plans a workload with no help from the advisor.
func costUnder(t testing.TB, o *weir.Optimizer, cat *catalog.Catalog, queries []advise.Query) float64 {
	sum := 0.0
	for _, q := range queries {
		r, err := o.Optimize(t.Context(), advise.Rebind(q.Plan, cat))
		require.NoError(t, err)
		sum += q.Weight * r.Plan.Cost
	}
	return sum
}

// advised also requires that the totals are those of real plans.
func advised(t *testing.T, cat *catalog.Catalog, queries []advise.Query, opts advise.Options) *advise.Advice {
	a, err := advise.Layouts(t.Context(), optimizer(), cat, queries, opts)
	require.NoError(t, err)
	require.NoError(t, a.Catalog.Validate())
	require.InEpsilon(t, costUnder(t, optimizer(), cat, queries), a.CostBefore, 1e-9)
	require.InEpsilon(t, costUnder(t, optimizer(), a.Catalog, queries), a.CostAfter, 1e-9)
	require.LessOrEqual(t, a.CostAfter, a.CostBefore)
	return a
}

func changes(a *advise.Advice) map[string]string {
	out := map[string]string{}
	for _, c := range a.Changes {
		if out[c.Table] = string(c.To.Kind); c.To.Kind == catalog.Bucketed {
			out[c.Table] = fmt.Sprint(c.To.Function, c.To.Columns, " ", c.To.Buckets)
		}
	}
	return out
}

func TestWeightsDecideBetweenKeys(t *testing.T) {
	cat := shop(t)
	for heavy, want := range []string{"[buyer] 32", "[item] 32"} {
		queries := bind(t, cat, byBuyer, byItem)
		queries[heavy].Weight = 10
		a := advised(t, cat, queries, advise.Options{})
		assert.Equal(t, map[string]string{"sales": want, "buyers": "[id] 32", "items": "[id] 32"}, changes(a))
		assert.True(t, a.Optimal)
		assert.Equal(t, "sales", a.Changes[0].Table)
		assert.Equal(t, queries[heavy].Name, a.Changes[0].Gain[0].Query)
		assert.InDelta(t, 5e7*48, a.Changes[0].Rewrites, 0)

		a.Catalog.Tables[0] = cat.Tables[0]
		assert.InEpsilon(t, costUnder(t, optimizer(), a.Catalog, queries)-a.CostAfter, a.Changes[0].Saves, 1e-9)
	}
	assert.Equal(t, shop(t), cat, "the catalog is left untouched")
}

func TestUnevenKeysAreNeverAdvised(t *testing.T) {
	cat := shop(t)
	for _, key := range []string{"kind", "coupon", "till"} {
		a := advised(t, cat, bind(t, cat, "SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY "+key+" ORDER BY item) r FROM sales)"), advise.Options{})
		assert.Empty(t, a.Changes, key)
	}
	a := advised(t, cat, bind(t, cat, "SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY minute, till ORDER BY item) r FROM sales)"), advise.Options{})
	assert.Equal(t, map[string]string{"sales": "[till minute] 32"}, changes(a), "two columns have enough values together")
}

func TestLimits(t *testing.T) {
	cat := shop(t)
	queries := bind(t, cat, byBuyer, byKind)
	for name, c := range map[string]struct {
		opts advise.Options
		want map[string]string
	}{
		"small copies": {advise.Options{ReplicateUpTo: settings.Kilobyte}, map[string]string{"sales": "[buyer] 32", "buyers": "[id] 32", "kinds": "replicated"}},
		"one change":   {advise.Options{MaxChanges: new(1)}, map[string]string{"sales": "[buyer] 32"}},
		"no change":    {advise.Options{MaxChanges: new(0)}, map[string]string{}},
		"kept":         {advise.Options{Keep: []string{"SALES"}}, map[string]string{"buyers": "[id] 32"}},
		"Trino":        {advise.Options{Engine: advise.Trino, ReplicateUpTo: settings.Gigabyte}, map[string]string{"sales": "[buyer] 32", "buyers": "[id] 32"}},
		"Spark":        {advise.Options{Engine: advise.Spark, ReplicateUpTo: settings.Gigabyte}, map[string]string{"sales": "spark[buyer] 32", "buyers": "spark[id] 32"}},
	} {
		assert.Equal(t, c.want, changes(advised(t, cat, queries, c.opts)), name)
	}
	_, err := advise.Layouts(t.Context(), optimizer(), cat, queries, advise.Options{Keep: []string{"sale"}})
	assert.ErrorContains(t, err, `did you mean "sales"`)
}

func TestATableLinesUpWithOneThatIsKept(t *testing.T) {
	cat := shop(t)
	cat.Table("sales").Layout = catalog.Layout{Kind: catalog.Bucketed, Columns: []string{"buyer"}, Buckets: 20, Function: catalog.HiveHashV2}
	a := advised(t, cat, bind(t, cat, byBuyer), advise.Options{Keep: []string{"sales"}})
	assert.Equal(t, map[string]string{"buyers": "hive-v2[id] 20"}, changes(a))
}

func TestWritesPayForALayout(t *testing.T) {
	cat := shop(t)
	queries := bind(t, cat, byBuyer, "INSERT INTO buyers SELECT item, 'new' FROM sales")
	assert.Contains(t, changes(advised(t, cat, queries[:1], advise.Options{})), "buyers")
	queries[0].Weight, queries[1].Weight = 100, 50
	a := advised(t, cat, queries, advise.Options{})
	assert.Equal(t, map[string]string{"sales": "[buyer] 32"}, changes(a))
	assert.True(t, a.Optimal)
}

func TestAQueryThatCannotBePlannedIsLeftOut(t *testing.T) {
	cat := shop(t)
	queries := append(bind(t, cat, byBuyer), advise.Query{Name: "empty", Plan: &plan.Query{}})
	a, err := advise.Layouts(t.Context(), optimizer(), cat, queries, advise.Options{})
	require.NoError(t, err)
	require.Len(t, a.Skipped, 1)
	assert.Equal(t, "empty", a.Skipped[0].Query)
	assert.Len(t, a.Changes, 2)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = advise.Layouts(cancelled, optimizer(), cat, queries, advise.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestOneInputGivesOneResultOnAnyNumberOfCores(t *testing.T) {
	cat, queries := benchmark(t, "tpch")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []string
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		a, err := advise.Layouts(t.Context(), optimizer(), cat, queries[:12], advise.Options{ReplicateUpTo: 10 * settings.Megabyte, MaxChanges: new(3)})
		require.NoError(t, err)
		saved, err := json.Marshal(a)
		require.NoError(t, err)
		results = append(results, string(saved))
	}
	assert.Equal(t, results[0], results[1])
}

func TestDDL(t *testing.T) {
	cat, err := frontend.ParseSchema("", `
CREATE TABLE hive.web."it's" (ds varchar, "a""b" bigint, v bigint) WITH (partitioned_by = ARRAY['ds'], preferred_ordering_columns = ARRAY['v DESC']);
CREATE TABLE iceberg.web.log (id bigint, at timestamp) WITH (partitioning = ARRAY['day(at)']);`)
	require.NoError(t, err)
	for _, table := range cat.Tables {
		table.Rows = new(1e9)
	}
	a := advised(t, cat, bind(t, cat, `SELECT "a""b", count(DISTINCT v) FROM "it's" GROUP BY 1`, "SELECT id, count(DISTINCT log.at) FROM log GROUP BY 1"), advise.Options{})
	assert.Len(t, a.Warnings, 1, "the keys' values are not counted")
	require.Len(t, a.Changes, 2)
	for _, engine := range []advise.Engine{advise.Trino, advise.Spark} {
		script, err := a.DDL(engine)
		require.NoError(t, err)
		for _, want := range map[advise.Engine][]string{
			advise.Trino: {
				`CREATE TABLE "hive"."web"."it's_advised"` + "\n" + `WITH (bucketed_by = ARRAY['a"b'], bucket_count = `,
				`sorted_by = ARRAY['v DESC'], partitioned_by = ARRAY['ds'])` + "\n" + `AS SELECT "a""b", "v", "ds" FROM "hive"."web"."it's";`,
				`WITH (partitioning = ARRAY['day("at")', 'bucket("id", 32)'])`,
			},
			advise.Spark: {
				"CREATE TABLE `web`.`it's_advised`\nUSING parquet PARTITIONED BY (`ds`) CLUSTERED BY (`a\"b`) INTO ",
				"USING iceberg PARTITIONED BY (day(`at`), bucket(32, `id`))\nAS SELECT * FROM `web`.`log`;",
			},
		}[engine] {
			assert.Contains(t, script, want)
		}
	}
}

func TestDDLKeepsEachTablesFormat(t *testing.T) {
	cat, err := frontend.ParseSchema("", `
		CREATE TABLE lake.s.events (id bigint, k bigint) WITH (partitioning = ARRAY['bucket(k, 3)']);
		CREATE TABLE lake.s.users (id bigint, region varchar) WITH (partitioning = ARRAY['region']);
		CREATE TABLE hive.s.visits (id bigint);
		CREATE TABLE hive.s.visits_advised (id bigint);
		CREATE TABLE hive.s.tokens (token uuid)`)
	require.NoError(t, err)
	a := advised(t, cat, bind(t, cat,
		"select count(*) from events join users using (id) join visits using (id)", "select token, count(*) from tokens group by 1"), advise.Options{})
	script, err := a.DDL(advise.Trino)
	require.NoError(t, err)
	assert.Contains(t, script, `"users_advised"`+"\nWITH (partitioning")
	assert.Contains(t, script, `"visits_advised2"`+"\nWITH (bucketed_by")
	assert.Contains(t, script, `"tokens" stays as it is: this engine cannot bucket a Hive table on the type uuid`)

	cat.Table("events").Layout = catalog.Layout{}
	scattered := advise.Advice{Catalog: cat, Changes: []advise.Change{{Table: "events", From: catalog.Layout{Function: catalog.IcebergHash}}}}
	script, err = scattered.DDL(advise.Spark)
	require.NoError(t, err)
	assert.Contains(t, script, "USING iceberg\nAS")
}

func TestTheLeastEffortStillHasABudget(t *testing.T) {
	cat := shop(t)
	advised(t, cat, bind(t, cat, "select * from "+cat.Tables[0].Name), advise.Options{Effort: 1e-9, Progress: func(_, total int) { assert.Positive(t, total) }})
}
