package weir_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/cost"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// repriced is the built-in model with other prices, and the built-in floors.
type repriced struct {
	*cost.Model
	times func(*search.Step) float64
}

func (m repriced) Cost(step *search.Step) float64 { return m.Model.Cost(step) * m.times(step) }

// byJoinRows prices only hash joins, by their rows alone, so each price is its own floor.
type byJoinRows func(out, probe, build float64) float64

func (m byJoinRows) Floor(step *search.Step) float64 { return m.Cost(step) }

func (m byJoinRows) Cost(step *search.Step) float64 {
	if _, ok := step.Op.(*plan.HashJoin); !ok {
		return 0
	}
	return m(step.Out.Rows, step.Inputs[0].Rows, step.Inputs[1].Rows)
}

func TestPruningLosesNoPlanUnderOtherModels(t *testing.T) {
	tables, queries := workload(t, "tpch")
	for name, model := range map[string]search.CostModel{
		"the largest part": byJoinRows(func(out, probe, build float64) float64 { return max(out, probe, build) }),
		"a logarithm":      byJoinRows(func(out, probe, build float64) float64 { return math.Log1p(out + probe + build) }),
		// The winner of q20 then has a runtime filter that enters the joins of a subquery.
		"dear aggregates": repriced{cost.NewModel(settings.Default()), func(step *search.Step) float64 {
			if _, ok := step.Op.(*plan.Aggregate); ok {
				return 1000
			}
			return 1
		}},
	} {
		for _, query := range queries {
			var costs []float64
			for _, pairs := range []string{"", "search_pruning=false"} {
				o := weir.New(plantest.Settings(t, pairs))
				o.Model = model
				r, err := o.Optimize(t.Context(), bound(t, query.SQL, tables))
				require.NoError(t, err)
				require.True(t, r.Plan.Complete)
				costs = append(costs, r.Plan.Cost)
			}
			assert.LessOrEqual(t, costs[0], costs[1]*(1+1e-9), "%s, %s", name, query.Name)
		}
	}
}

func TestAPlanBelowItsFloorsIsNotComplete(t *testing.T) {
	o := weir.New(settings.Default())
	o.Model = repriced{cost.NewModel(o.Settings), func(*search.Step) float64 { return 0.001 }}
	r, err := o.Optimize(t.Context(), bound(t, "SELECT a.v FROM a JOIN b USING (k)", plantest.Catalog(t)))
	require.NoError(t, err)
	assert.False(t, r.Plan.Complete)
	require.Len(t, r.Plan.Limits, 1)
	assert.Contains(t, r.Plan.Limits[0], "floor is above its price")
}

func TestBothPlannersDeriveFacts(t *testing.T) {
	o, q := weir.New(settings.Default()), bound(t, "SELECT a.j, count(*) FROM a JOIN b USING (k) GROUP BY 1", plantest.Catalog(t))
	o.Facts = []search.FactRule{func(memo.Operator, *props.Logical, []*props.Logical) props.Fact { return tableCount(1) }}
	priced := 0
	o.Model = repriced{cost.NewModel(o.Settings), func(step *search.Step) float64 {
		_, known := props.FactOf[tableCount](step.Out)
		assert.True(t, known, step.Op.Name())
		priced++
		return 1
	}}
	_, err := o.Greedy(t.Context(), q)
	require.NoError(t, err)
	assert.Positive(t, priced)

	o.Facts = append(o.Facts, nil)
	_, err = o.Optimize(t.Context(), q)
	assert.ErrorContains(t, err, "nil function among its facts")
}

// fence hides its input from the join enumerator, and cannot run.
type fence struct{}

func (*fence) Name() string                             { return "Fence" }
func (*fence) Derive(in []*props.Logical) props.Logical { return *in[0] }

func TestAJoinThatARulePutsOverOtherInputsIsReordered(t *testing.T) {
	tables, _ := workload(t, "tpch")
	q := bound(t, `SELECT count(*) FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
		JOIN nation ON c_nationkey = n_nationkey WHERE n_name = 'PERU'`, tables)
	o := weir.New(settings.Default())
	normal, err := normalize.Run(t.Context(), q, o.Settings, o.Rewrites)
	require.NoError(t, err)
	for n := range normal.Root.All() {
		if j, ok := n.Op.(*plan.Join); ok && n.Inputs[0].Op.Name() == j.Name() && len(n.Inputs[0].Inputs[0].Inputs) == 0 {
			n.Inputs[0] = plan.NewNode(&fence{}, n.Inputs[0])
			break
		}
	}
	o.Rewrites = nil
	o.Rules = append(o.Rules, rules.On("Unfence", func(c *rules.Context, j *plan.Join, in []*memo.Group) {
		for side, g := range in {
			if first := g.Exprs()[0]; first.Op.Name() == "Fence" {
				c.Emit(j, slices.Replace(slices.Clone(in), side, side+1, first.Inputs[0])...)
			}
		}
	}))
	r, err := o.Optimize(t.Context(), normal)
	require.NoError(t, err)
	assert.InEpsilon(t, optimized(t, settings.Default(), q).Plan.Cost, r.Plan.Cost, 0.01)
}

func TestAWrappedModelStillMaterializesExchanges(t *testing.T) {
	tables, _ := workload(t, "tpch")
	q := bound(t, "SELECT l_orderkey, l_partkey, count(*) FROM lineitem GROUP BY 1, 2", tables)
	o := weir.New(plantest.Settings(t, "query_max_memory_per_node=10MB"))
	o.Model = struct{ search.CostModel }{o.Model}
	r, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	assert.InEpsilon(t, optimized(t, o.Settings, q).Plan.Cost, r.Plan.Cost, 1e-9)
}
