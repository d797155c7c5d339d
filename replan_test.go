package weir_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/props"
	"github.com/weir/weir/verify/check"
)

type finished = map[fragmenter.TableID]weir.Observed

const (
	inSections = "exchange_materialization_strategy=ALL"
	joinAB     = "SELECT max(a.v + b.v) FROM a JOIN b ON a.k = b.k"
)

func replanned(t *testing.T, r *weir.Result, done finished) *weir.Result {
	t.Helper()
	again, err := r.Replan(t.Context(), done)
	require.NoError(t, err)
	require.NoError(t, check.Plan(again.Plan))
	return again
}

func TestReplanKeepsAPlanWhoseEstimatesWereRight(t *testing.T) {
	for _, planner := range []string{plantest.Memo, plantest.Greedy} {
		r := plantest.Result(t, plantest.Catalog(t), planner, inSections, joinAB)
		again := replanned(t, r, finished{2: {Rows: r.Plan.Written(2).Logical.Rows}})
		assert.Equal(t, plantest.Shape(t, r.Plan), plantest.Shape(t, again.Plan))
		assert.InEpsilon(t, r.Plan.Cost, again.Plan.Cost, 0.05)
	}
}

func TestReplanBroadcastsATableThatTurnedOutSmall(t *testing.T) {
	r := plantest.Result(t, plantest.Catalog(t), plantest.Memo, inSections, joinAB)
	before := plantest.Shape(t, r.Plan)
	again := replanned(t, r, finished{2: {Rows: 10}})
	assert.Contains(t, plantest.Shape(t, again.Plan), "HashJoin [broadcast]")
	require.Len(t, again.Plan.Sections, 2)
	assert.EqualValues(t, 2, again.Plan.Sections[1].Table, "the table keeps its id")
	assert.Equal(t, before, plantest.Shape(t, r.Plan), "the first plan is untouched")
}

func TestReplanAfterEverySectionOfTheBenchmarks(t *testing.T) {
	for name, every := range map[string]int{"tpch": 1, "tpcds": 7} {
		tables, queries := workload(t, name)
		for i := 0; i < len(queries); i += every {
			t.Run(queries[i].Name, func(t *testing.T) {
				planner := []string{plantest.Memo, plantest.Greedy}[i%2]
				r, done := plantest.Result(t, tables, planner, inSections+" cte_materialization_strategy=ALL", queries[i].SQL), finished{}
				for len(done) < len(r.Plan.Sections)-1 {
					require.Less(t, len(done), 50, "each new plan adds a section")
					for _, id := range r.Plan.Order() {
						table := r.Plan.Sections[id].Table
						if _, ran := done[table]; !ran {
							rows := r.Plan.Written(table).Logical.Rows
							if len(r.Plan.Sections[id].Needs) == 0 {
								rows *= []float64{0.001, 100}[len(done)%2]
							}
							done[table] = weir.Observed{Rows: rows}
							break
						}
					}
					r = replanned(t, r, done)
				}
			})
		}
	}
}

func TestReplanKeepsAPilotThatHasBegun(t *testing.T) {
	const sql = "SELECT o_comment, c_comment FROM orders JOIN customer ON o_custkey = c_custkey ORDER BY o_totalprice LIMIT 3"
	r := plantest.Result(t, tpchTables(t), plantest.Memo, inSections+" join_distribution_type=PARTITIONED", sql)
	done := finished{}
	for _, id := range r.Plan.Order()[:len(r.Plan.Sections)-1] {
		table := r.Plan.Sections[id].Table
		done[table] = weir.Observed{Rows: r.Plan.Written(table).Logical.Rows}
		if len(done) == 1 {
			assert.Equal(t, 1, strings.Count(plantest.Shape(t, replanned(t, r, done).Plan), " anti on "))
		}
		replanned(t, r, done)
	}
}

func TestReplanRefuses(t *testing.T) {
	r := plantest.Result(t, plantest.Catalog(t), plantest.Greedy, inSections, "SELECT n, count(*) FROM (SELECT k, sum(v) n FROM a GROUP BY k) t GROUP BY n")
	key := r.Plan.Written(2).Logical.Cols.First()
	for want, done := range map[string]finished{
		"no section of the plan writes table 9":     {9: {}},
		"table 1 cannot be finished before table 2": {1: {}},
		"NaN is not a number of rows":               {2: {Rows: math.NaN()}},
		"and 6 NULLs in 5 rows":                     {2: {Rows: 5, Columns: map[props.ColID]weir.ObservedColumn{key: {Nulls: 6}}}},
	} {
		_, err := r.Replan(t.Context(), done)
		assert.ErrorContains(t, err, want)
	}
}
