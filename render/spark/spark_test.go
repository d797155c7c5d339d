//go:build cgo

package spark_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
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

// TestEdgesOfMeaning looks for some text in the script, its notes or its refusal.
func TestEdgesOfMeaning(t *testing.T) {
	const rows = `(SELECT id, s, v::double AS x, date '2020-01-30' + k AS d, [k] AS list FROM a) t`
	for query, want := range map[string]string{
		"SELECT x::decimal(9,2) FROM %s":                         "* 1e2) / 1e2",
		"SELECT round(x, 300) FROM %s":                           "* 1e300) < ",
		"SELECT try_cast(x AS real) FROM %s":                     "abs(FLOAT(",
		"SELECT pow(id, x) FROM %s":                              "= 1 AND isnan(",
		"SELECT x::decimal(2,2)::varchar FROM %s":                "'0.', '.')",
		"SELECT d::timestamptz::varchar FROM %s":                 "|| '+00'",
		"SELECT s ILIKE 'a' FROM %s":                             "LIKE lower(translate('a'",
		"SELECT d + interval (id) day FROM %s":                   " % 1, ",
		"SELECT s::uuid FROM %s":                                 "not a UUID",
		"SELECT try_cast(s AS date) FROM %s":                     "regexp_replace(",
		"SELECT try_cast(s AS double) FROM %s":                   "[dDfF]",
		"SELECT try_cast(s AS boolean) FROM %s":                  "RLIKE",
		"SELECT sum(id) OVER (ROWS 2::bigint PRECEDING) FROM %s": "AS INTEGER) PRECEDING",

		"SELECT try_cast(s AS int) FROM %s": "Note: Spark and DuckDB take different unusual spellings",
		"SELECT list::varchar FROM %s":      "Note: Spark spells some values of type array",
		"SELECT s::blob FROM %s":            "Note: Spark reads no escapes",
		"SELECT s::blob::varchar FROM %s":   "Note: Spark spells some values of type blob",

		"SELECT id FROM %s ORDER BY list":                                                  "Note: Spark orders values of type array",
		"SELECT id FROM (FROM %s ORDER BY list LIMIT 2) u":                                 "Note: Spark orders values of type array",
		"SELECT rank() OVER (ORDER BY list) FROM %s":                                       "Note: Spark orders values of type array",
		"SELECT list < [id] FROM %s":                                                       "Note: Spark orders values of type array",
		"SELECT max(list) FROM %s":                                                         "Note: Spark orders values of type array",
		"SELECT arg_max(id, list) FROM %s":                                                 "Note: Spark orders values of type array",
		"SELECT [x]::int[] FROM %s":                                                        "error: a cast from array(double) to array(integer)",
		"SELECT try_cast(id AS timestamptz) FROM %s":                                       "to timestamptz has no translation",
		"SELECT try_cast(s AS json) FROM %s":                                               "error: TRY_CAST to json",
		"SELECT d > date '0044-03-15 (BC)' FROM %s":                                        "error: Spark cannot read the date",
		"SELECT trunc(x, 1) FROM %s":                                                       "error: trunc to a number of digits",
		"SELECT x // 2 FROM %s":                                                            "error: // of values of type double",
		"SELECT date_diff('hour', d, now()) FROM %s":                                       "error: date_diff in 'hour'",
		"SELECT avg(d) FROM %s":                                                            "error: avg of values of type date",
		"SELECT median(s) FROM %s":                                                         "error: median of values of type varchar",
		"SELECT bit_or(id::hugeint) FROM %s":                                               "error: bit_or of values of type hugeint",
		"SELECT lag(id, NULL) OVER () FROM %s":                                             "error: Spark needs a constant other than NULL",
		"SELECT nth_value(id, 0) OVER () FROM %s":                                          "error: Spark needs a positive count",
		"SELECT sum(x) OVER (ROWS id PRECEDING) FROM %s":                                   "error: Spark needs a constant for the offset",
		"SELECT now() - d > interval '1 month' FROM %s":                                    "error: Spark cannot mix an interval of months",
		"SELECT sum(x) OVER (ORDER BY d RANGE interval '1 month 1 day' PRECEDING) FROM %s": "error: Spark cannot mix months",
	} {
		script, err := spark.NewScript(planForSpark(t, plantest.Catalog(t), "", fmt.Sprintf(query, rows)), nil)
		if err != nil {
			assert.Contains(t, "error: "+err.Error(), want, query)
		} else {
			assert.Contains(t, script.String(), want, query)
		}
	}
}
