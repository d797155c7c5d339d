package examples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/examples/newrule"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/fuzz"
)

func TestSemiToInner(t *testing.T) { fuzz.Test(t, 20, with(newrule.SemiToInner())) }

// with makes optimizers that have the rule, and in which its plans win.
func with(rule rules.Rule) func(settings.Settings) *weir.Optimizer {
	return func(s settings.Settings) *weir.Optimizer {
		o := weir.New(s)
		o.Rules = append(o.Rules, rule)
		o.Model = dearSemiJoins{o.Model}
		return o
	}
}

type dearSemiJoins struct{ search.CostModel }

func (m dearSemiJoins) Cost(step *search.Step) float64 {
	if j, ok := step.Op.(*plan.HashJoin); ok && (j.Kind == plan.Semi || j.Kind == plan.RightSemi) {
		return 1e9 * (1 + m.CostModel.Cost(step))
	}
	return m.CostModel.Cost(step)
}

// careless leaves out the DISTINCT. That is right for as long as no key repeats
// in the right input, so a test on primary keys would pass.
func careless(c *rules.Context, j *plan.Join, in []*memo.Group) {
	if j.Kind == plan.Semi {
		c.Emit(&plan.Join{Kind: plan.Inner, Keys: j.Keys, Filter: j.Filter, Omit: j.Omit.Union(in[1].Logical().Cols)}, in...)
	}
}

func TestFuzzerCatchesACarelessRule(t *testing.T) {
	// Any start finds the fault. This one finds it soon.
	options := fuzz.Options{Seed: 1, First: 82, Cases: 1000, MaxFailures: 1, Optimizer: with(rules.On("Careless", careless))}
	report, err := fuzz.Run(t.Context(), options)
	require.NoError(t, err)
	require.NotEmpty(t, report.Failures)
	assert.Equal(t, fuzz.WrongAnswer, report.Failures[0].Kind)
}
