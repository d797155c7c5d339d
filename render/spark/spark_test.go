//go:build cgo

package spark_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render/spark"
	"github.com/weir/weir/verify/check"
)

// planForSpark plans a query under settings such as "workers=3".
func planForSpark(t *testing.T, tables *catalog.Catalog, pairs, query string) *fragmenter.Plan {
	t.Helper()
	q, err := frontend.Parse(query, tables)
	require.NoError(t, err)
	o := weir.New(plantest.Settings(t, pairs))
	require.NoError(t, spark.Target(o))
	result, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	require.NoError(t, check.Plan(result.Plan))
	return result.Plan
}

// TestScripts shows each script without its settings. The command "any" plans
// without the target.
func TestScripts(t *testing.T) {
	datadriven.RunTest(t, "testdata/scripts", func(t *testing.T, d *datadriven.TestData) string {
		pairs := ""
		for _, arg := range d.CmdArgs {
			pairs += " " + arg.String()
		}
		p := planForSpark(t, plantest.Catalog(t), pairs, d.Input)
		if d.Cmd == "any" {
			p = plantest.Plan(t, plantest.Memo, pairs, d.Input)
		}
		script, err := spark.NewScript(p, nil)
		if err != nil {
			return "error: " + err.Error()
		}
		script.Setup = slices.DeleteFunc(script.Setup, func(statement string) bool { return strings.HasPrefix(statement, "SET ") })
		return script.String()
	})
}

func TestSparkCanFollowAllOfTPCH(t *testing.T) {
	tables, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	queries, err := builtin.Queries("tpch")
	require.NoError(t, err)
	for _, q := range queries {
		script, err := spark.NewScript(planForSpark(t, tables, "", q.SQL), nil)
		require.NoError(t, err, q.Name)
		require.Empty(t, script.Notes, q.Name)
	}
}

func TestCallsThatCompareAPairGetNoFrameThatSparkLacks(t *testing.T) {
	const query = "SELECT a.id, count(*) FILTER (WHERE b.v > a.v) FROM a LEFT JOIN b ON a.j = b.j GROUP BY 1"
	_, err := spark.NewScript(planForSpark(t, plantest.Catalog(t), "", query), nil)
	require.NoError(t, err)
	_, err = spark.NewScript(plantest.Plan(t, plantest.Memo, "", query), nil)
	require.ErrorContains(t, err, "GROUPS")
}

func TestTargetRefusesWhatSparkLacks(t *testing.T) {
	for _, pair := range []string{"task_concurrency=2", "grouped_execution=true", "exchange_materialization_strategy=ALL"} {
		name, _, _ := strings.Cut(pair, "=")
		require.ErrorContains(t, spark.Target(weir.New(plantest.Settings(t, pair))), name)
	}
}
