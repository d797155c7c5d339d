package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/cost"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

var (
	spread     = props.Placement{Place: props.Spread}
	oneNode    = props.Placement{Place: props.OneNode}
	everywhere = props.Placement{Place: props.EveryWorker}
)

// table describes rows of 84 bytes, which take 100 in flight, whose columns
// have so many values together.
func table(rows, values float64) *props.Logical {
	return &props.Logical{Estimate: props.Estimate{Rows: rows, Width: 84, Values: distinct(values)}}
}

type distinct float64

func (distinct) Column(props.ColID) props.ColumnEstimate { return props.ColumnEstimate{} }
func (d distinct) Distinct([]props.ColID) float64        { return float64(d) }

func TestExchangesLoadTheBusiestWorker(t *testing.T) {
	model := cost.NewModel(settings.Default())
	hash := plan.Routing{Kind: plan.Hash, Partitioning: props.Partitioning{Keys: []props.ColID{1}}}
	for name, c := range map[string]struct {
		route    plan.Routing
		from, to props.Placement
		values   float64
		share    float64
	}{
		"hash":                    {hash, spread, spread, 1e4, 0.25},
		"hash on three values":    {hash, spread, spread, 3, 0.5},
		"hash on one value":       {hash, spread, spread, 1, 1},
		"gather":                  {plan.Routing{Kind: plan.Gather}, spread, oneNode, 1e4, 1},
		"broadcast":               {plan.Routing{Kind: plan.Broadcast}, spread, everywhere, 1e4, 1},
		"broadcast from one node": {plan.Routing{Kind: plan.Broadcast}, oneNode, everywhere, 1e4, 4},
	} {
		rows := table(1e4, c.values)
		step := &search.Step{
			Op: &plan.Exchange{Routing: c.route}, Out: rows, Placement: c.to,
			Inputs: []*props.Logical{rows}, From: []props.Placement{c.from},
		}
		assert.InEpsilon(t, 1e6*c.share, model.Usage(step).Network, 1e-9, name)
	}
}

func TestABroadcastMustFitInMemory(t *testing.T) {
	s := settings.Default()
	s.MemoryPerWorker = 50 * settings.Megabyte
	model, rows := cost.NewModel(s), table(1e6, 1e6)
	join := func(build props.Placement) *search.Step {
		op := &plan.HashJoin{Join: plan.Join{Kind: plan.Inner, Keys: []plan.JoinKey{{Left: 1, Right: 2}}}}
		return &search.Step{Op: op, Out: rows, Placement: spread, Inputs: []*props.Logical{rows, rows}, From: []props.Placement{spread, build}}
	}
	assert.True(t, model.Fits(join(spread)))
	assert.False(t, model.Fits(join(everywhere)))
	assert.Greater(t, model.Cost(join(everywhere)), 1000*model.Cost(join(spread)))
}

func TestFloorNeverExceedsCost(t *testing.T) {
	model, places := cost.NewModel(settings.Default()), []props.Placement{spread, oneNode, everywhere, {Place: props.Spread, Lifespans: 8}}
	eachBenchmarkPlan(t, func(t *testing.T, r *weir.Result) {
		for n := range r.Root.All() {
			step := search.StepOf(n)
			if _, enforced := n.Op.(plan.Remote); enforced {
				continue
			}
			floor := model.Floor(&search.Step{Op: step.Op, Out: step.Out, Inputs: step.Inputs})
			for _, step.Placement = range places {
				for _, last := range places {
					for i := range step.From {
						step.From[i] = step.Placement
					}
					if len(step.From) > 0 {
						step.From[len(step.From)-1] = last
					}
					require.LessOrEqual(t, floor, model.Cost(step), n.Op.Name())
				}
			}
		}
	})
}

// sampler is an operator from another package that reads one row in ten.
type sampler struct{ plan.Operator }

func (sampler) Work(l plan.Load) plan.Work { return plan.Work{CPU: l.First.Bytes / 10, Memory: 7} }

func TestAnOperatorBringsItsOwnCost(t *testing.T) {
	model, rows := cost.NewModel(settings.Default()), table(1e4, 1e4)
	step := &search.Step{Op: sampler{}, Out: rows, Placement: spread, Inputs: []*props.Logical{rows}, From: []props.Placement{spread}}
	assert.Equal(t, cost.Usage{CPU: 25_000, Memory: 7}, model.Usage(step))
	assert.InDelta(t, 25_000, model.Floor(step), 0)

	step.Op = struct{ plan.Operator }{}
	assert.Equal(t, cost.Usage{CPU: 500_000}, model.Usage(step), "without Work, it reads its input and writes its output")
}

// nulls has a million values in each column, and NULL in half the rows of column 1.
type nulls struct{}

func (nulls) Distinct([]props.ColID) float64 { return 1e6 }

func (nulls) Column(c props.ColID) props.ColumnEstimate {
	return props.ColumnEstimate{Distinct: 1e6, NullFraction: map[props.ColID]float64{1: 0.5}[c]}
}

func TestAConstantKeyDoesNotEvenOutAHash(t *testing.T) {
	rows := &props.Logical{Constant: props.Cols(2), Estimate: props.Estimate{Rows: 1e6, Width: 84, Values: nulls{}}}
	network := func(keys ...props.ColID) float64 {
		op := &plan.Exchange{Routing: plan.Routing{Kind: plan.Hash, Partitioning: props.Partitioning{Keys: keys}}}
		step := &search.Step{Op: op, Out: rows, Placement: spread, Inputs: []*props.Logical{rows}, From: []props.Placement{spread}}
		return cost.NewModel(settings.Default()).Usage(step).Network
	}
	assert.InDelta(t, 1e8*(0.5+0.5/4), network(1), 1)
	assert.InDelta(t, network(1), network(1, 2), 1)
	assert.InDelta(t, 1e8/4, network(1, 3), 1)
}

func TestAJoinPaysForThePairsThatItTests(t *testing.T) {
	model := cost.NewModel(settings.Default())
	cpu := func(values float64, filter ...*plan.Scalar) float64 {
		rows := table(1e4, values)
		join := &plan.HashJoin{Join: plan.Join{Kind: plan.Semi, Keys: []plan.JoinKey{{Left: 1, Right: 2}}, Filter: filter}}
		return model.Usage(&search.Step{
			Op: join, Out: rows, Placement: oneNode, Inputs: []*props.Logical{rows, rows}, From: []props.Placement{oneNode, oneNode},
		}).CPU
	}
	assert.InEpsilon(t, cpu(1e4), cpu(1e4, plan.Bool(true)), 1e-9)
	assert.InEpsilon(t, plan.EvaluateCost*(1e7-2e4), cpu(10, plan.Bool(true))-cpu(10), 1e-9)
}
