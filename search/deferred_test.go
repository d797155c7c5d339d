package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// pending is a join that cannot run until a rule has implemented it.
type pending struct{}

func (*pending) Name() string                             { return "Pending" }
func (*pending) Derive(in []*props.Logical) props.Logical { return (&join{}).Derive(in) }

// postponing plans the join of tables 2 and 3, whose implementation is postponed under
// floor. It returns how often the implementing rule has fired.
func postponing(t *testing.T, floor float64, change func(*search.Config)) (*search.Result, *int) {
	c, fired := config(), 0
	c.Rules = []search.Rule{
		{Name: "Postpone", Pattern: search.Match[*pending](), TopDown: true, Essential: true, Apply: func(c *search.Context, m search.Binding) {
			c.Postpone(floor, m.Inputs...)
		}},
		{Name: "Implement", Pattern: search.Match[*pending](), Essential: true, Apply: func(c *search.Context, m search.Binding) {
			fired++
			c.Emit(&join{}, m.Inputs[1], m.Inputs[0])
		}},
	}
	change(&c)
	r, err := search.Run(t.Context(), memo.NewNode(&pending{}, memo.NewNode(&table{2}), memo.NewNode(&table{3})), c)
	require.NoError(t, err)
	return r, &fired
}

func TestPostponedRulesFireOnlyIfTheyMightWin(t *testing.T) {
	rival := func(c *search.Config) {
		c.Equivalent = []*memo.Node{memo.NewNode(&join{}, memo.NewNode(&table{2}), memo.NewNode(&table{3}))}
	}
	r, fired := postponing(t, 0, rival)
	assert.Equal(t, 1, *fired)
	assert.Equal(t, "Join(Gather(T3), Gather(T2))", show(r.Plan))

	r, fired = postponing(t, 1000, rival)
	assert.Zero(t, *fired)
	assert.Equal(t, "Join(Gather(T2), Gather(T3))", show(r.Plan))
	require.NoError(t, r.Expand(t.Context()))
	assert.Equal(t, 1, *fired)
}

func TestPostponedRulesFirePastTheBudget(t *testing.T) {
	r, _ := postponing(t, 0, func(c *search.Config) { c.Budget = 1 })
	assert.False(t, r.Complete)
	assert.Equal(t, "Join(Gather(T3), Gather(T2))", show(r.Plan))
}

func TestOnlyATopDownRuleMayPostpone(t *testing.T) {
	c := config()
	c.Rules = []search.Rule{{Name: "Late", Pattern: search.Match[*join](), Apply: func(c *search.Context, _ search.Binding) { c.Postpone(0) }}}
	_, err := search.Run(t.Context(), chain(2), c)
	require.ErrorContains(t, err, "rule Late")
}

func TestAGoalThatFailsKeepsATrueBound(t *testing.T) {
	c := config()
	c.Model = floored{rowsOut}
	r, err := search.Run(t.Context(), chain(6), c)
	require.NoError(t, err)
	bounds := map[*memo.Goal]float64{}
	for _, group := range r.Memo.Groups() {
		for _, g := range group.Goals() {
			if g.State() == memo.Bounded {
				bounds[g] = g.Cost()
			}
		}
	}
	tight := 0
	for g, bound := range bounds {
		solved, err := r.Solve(t.Context(), g)
		require.NoError(t, err)
		require.True(t, solved)
		assert.Less(t, bound, g.Cost())
		if bound > g.Cost()*(1-1e-9) {
			tight++
		}
	}
	assert.Positive(t, tight, "a bound is that of the cheapest choice that was pruned, not the caller's")
}
