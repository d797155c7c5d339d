//go:build cgo

package trinosql_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/trinosql"
	"github.com/weir/weir/verify/check"
)

// planForTrino plans a query under settings such as "workers=3".
func planForTrino(t *testing.T, tables *catalog.Catalog, pairs, query string) *weir.Result {
	t.Helper()
	q, err := frontend.Parse(query, tables)
	require.NoError(t, err)
	o := weir.New(plantest.Settings(t, pairs))
	require.NoError(t, trinosql.Target(o))
	result, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	require.NoError(t, check.Plan(result.Plan))
	return result
}

// TestScripts shows each script. The command "translate" does not plan. Package
// trino has the tests that run such scripts on a server.
func TestScripts(t *testing.T) {
	datadriven.RunTest(t, "testdata/scripts", func(t *testing.T, d *datadriven.TestData) string {
		pairs := ""
		for _, arg := range d.CmdArgs {
			pairs += " " + arg.String()
		}
		q, err := frontend.Parse(d.Input, plantest.Catalog(t))
		require.NoError(t, err)
		script, err := trinosql.Translate(q)
		if d.Cmd != "translate" {
			script, err = trinosql.NewScript(planForTrino(t, plantest.Catalog(t), pairs, d.Input))
		}
		if err != nil {
			return "error: " + err.Error()
		}
		return script.String()
	})
}

// TestExpressions shows each expression beside its translation.
func TestExpressions(t *testing.T) {
	tables := &catalog.Catalog{Tables: []*catalog.Table{{Name: "t", Columns: []catalog.Column{
		{Name: "k", Type: catalog.Integer.Type()}, {Name: "s", Type: catalog.Varchar.Type()}, {Name: "d", Type: catalog.Date.Type()},
		{Name: "ts", Type: catalog.Timestamp.Type()}, {Name: "tags", Type: catalog.ArrayOf(catalog.Integer.Type())},
	}}}}
	computed := regexp.MustCompile(`(?m)^ +(?:SELECT )?(.*\(.*|.* [-+] .*) AS \w+$`)
	datadriven.RunTest(t, "testdata/expressions", func(t *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		for expr := range strings.SplitSeq(d.Input, "\n") {
			q, err := frontend.Parse("SELECT "+expr+" FROM t", tables)
			require.NoError(t, err)
			if script, err := trinosql.Translate(q); err != nil {
				fmt.Fprintf(&out, "%s\n  error: %v\n", expr, err)
			} else {
				require.Regexp(t, computed, script.SQL)
				fmt.Fprintf(&out, "%s\n  %s\n", expr, computed.FindStringSubmatch(script.SQL)[1])
			}
		}
		return out.String()
	})
}

func TestEachDialectKeepsItsEqualityOfArrays(t *testing.T) {
	const query = "WITH t AS (SELECT ARRAY[k, v] AS pair FROM a) SELECT 1 FROM t x JOIN t y ON x.pair = y.pair"
	script, err := trinosql.NewScript(planForTrino(t, plantest.Catalog(t), "", query))
	require.NoError(t, err)
	assert.Regexp(t, `ON transform\(.* = transform\(`, script.SQL)

	q, err := frontend.Trino.Parse(query, plantest.Catalog(t))
	require.NoError(t, err)
	script, err = trinosql.Translate(q)
	require.NoError(t, err)
	assert.NotContains(t, script.SQL, "transform")
}

// TestOnlyGroupByHasPartialSteps checks what the writer relies on.
func TestOnlyGroupByHasPartialSteps(t *testing.T) {
	tables, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	queries, err := builtin.Queries("tpch")
	require.NoError(t, err)
	for _, q := range queries {
		result := planForTrino(t, tables, "workers=16", q.SQL)
		steps := 0
		for n := range result.Root.All() {
			if a, ok := n.Op.(*plan.Aggregate); ok && a.Step.Partial() {
				steps++
			} else if ok && a.Step == plan.Final && len(n.Inputs[0].Inputs) == 1 {
				if below, ok := n.Inputs[0].Inputs[0].Op.(*plan.Aggregate); ok && below.Step.Partial() {
					steps--
				}
			}
		}
		assert.Zero(t, steps, q.Name)
		script, err := trinosql.NewScript(result)
		require.NoError(t, err, q.Name)
		assert.Empty(t, script.Notes, q.Name)
	}
}

func TestASettingThatTrinoLacksIsAnError(t *testing.T) {
	for _, pair := range []string{"task_concurrency=4", "grouped_execution=true", "exchange_materialization_strategy=ALL", "cte_materialization_strategy=ALL"} {
		assert.ErrorContains(t, trinosql.Target(weir.New(plantest.Settings(t, pair))), "for Trino", pair)
	}
}

func TestNamesAndTextStayText(t *testing.T) {
	const name = "x\"; DROP\nTABLE t --"
	tables := &catalog.Catalog{Tables: []*catalog.Table{{Name: name, Schema: "hive.my.\"shop", Columns: []catalog.Column{{Name: name, Type: catalog.Varchar.Type()}}}}}
	quoted := trinosql.Quote(name)
	script, err := trinosql.NewScript(planForTrino(t, tables, "", "SELECT * FROM "+quoted+" WHERE "+quoted+" > 'it''s\\\n--'"))
	require.NoError(t, err)
	assert.Equal(t, "WITH x_drop_table_t_1 AS (\n  SELECT "+quoted+" AS x_drop_table_t\n  FROM \"hive\".\"my.\"\"shop\"."+quoted+
		"\n  WHERE "+quoted+` > U&'it''s\005C\000A--'`+"\n)\nSELECT x_drop_table_t AS "+quoted+"\nFROM x_drop_table_t_1", script.SQL)
}

func TestADynamicFilterCountsOnlyOnPartitions(t *testing.T) {
	filters := func(query string) (n int) {
		tables := plantest.Catalog(t)
		tables.Table("a").PartitionedBy = []string{"j"}
		for node := range planForTrino(t, tables, "", query).Root.All() {
			if j, ok := node.Op.(*plan.HashJoin); ok && j.Makes != nil {
				n++
			}
		}
		return n
	}
	assert.Equal(t, 1, filters("SELECT n FROM (SELECT j, count(*) AS n FROM a GROUP BY j, k) a JOIN b ON a.j = b.j WHERE b.k = 1"))
	assert.Zero(t, filters("SELECT n FROM (SELECT v, count(*) AS n FROM a GROUP BY v, k) a JOIN b ON a.v = b.j WHERE b.k = 1"))
}

func TestOnlyHivesBucketsSpareAnExchange(t *testing.T) {
	fragments := func(function, pairs string) int {
		tables := plantest.Catalog(t)
		tables.Table("c").Layout.Function = function
		return len(planForTrino(t, tables, pairs, "SELECT max(n) FROM (SELECT count(*) AS n FROM c GROUP BY k)").Plan.Fragments)
	}
	assert.Equal(t, 2, fragments(catalog.HiveHashV2, "workers=32"))
	assert.Equal(t, 3, fragments(catalog.HiveHashV2, "workers=33"))
	assert.Equal(t, 3, fragments(catalog.IcebergHash, "workers=4"))
}

func TestSemiJoinsStandInForOtherFilters(t *testing.T) {
	const query = "SELECT n FROM (SELECT v, count(*) AS n FROM a GROUP BY v, k) a JOIN r ON a.v = r.v WHERE r.k = 1"
	script, err := trinosql.NewScript(planForTrino(t, plantest.Catalog(t), "", query))
	require.NoError(t, err)
	assert.Contains(t, script.SQL, `"v" IN (SELECT `)
}

func TestMatchesAreNeverPooled(t *testing.T) {
	const query = "select x, a.v from (values (1), (2)) t(x) full join a on a.k = x"
	_, err := trinosql.NewScript(plantest.Result(t, plantest.Catalog(t), plantest.Memo, "", query))
	require.ErrorContains(t, err, "pool their matches")
	_, err = trinosql.NewScript(planForTrino(t, plantest.Catalog(t), "", query))
	assert.NoError(t, err)
}

func TestAHotNullIsSaltedAndAHotKeyOfInIsNot(t *testing.T) {
	tables, err := catalog.Parse([]byte(`{"format": 1, "tables": [
{"name": "a", "rows": 4e6, "columns": [{"name": "k", "type": "bigint", "distinct": 1e6, "null_fraction": 0.4, "common_values": [7], "common_shares": [0.3]}]},
{"name": "b", "rows": 2e6, "columns": [{"name": "j", "type": "bigint", "distinct": 2e6}]}]}`))
	require.NoError(t, err)
	const pairs = "join_distribution_type=PARTITIONED"
	script, err := trinosql.NewScript(planForTrino(t, tables, pairs, "SELECT k, j FROM a LEFT JOIN b ON k IS NOT DISTINCT FROM j"))
	require.NoError(t, err)
	assert.Contains(t, script.SQL, `IF(k_1 IS NULL OR k_1 IN (7), random(8), 0)`)
	assert.Contains(t, script.SQL, `IF(j_1 IS NULL OR j_1 IN (7), sequence(0, 7)`)
	assert.NotContains(t, plantest.Shape(t, planForTrino(t, tables, pairs, "SELECT k IN (SELECT j FROM b) FROM a").Plan), "spreading")
}
