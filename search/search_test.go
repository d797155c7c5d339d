package search_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// The tests plan in a small algebra of their own, since the engine knows no
// operator: tables, a join that runs on one node, and a gather.

type table struct{ Col props.ColID }

func (t *table) Name() string { return fmt.Sprint("T", t.Col) }

func (t *table) Derive([]*props.Logical) props.Logical { return props.Logical{Cols: props.Cols(t.Col)} }

func (t *table) Require(site *search.Site, want *props.Required) {
	if want.Kind == props.Any {
		site.Offer(t)
	}
}

func (*table) Deliver(*props.Logical, []*memo.Node) (props.Delivered, error) {
	return props.Delivered{}, nil
}

type join struct{ Tag int }

func (*join) Name() string { return "Join" }

func (*join) Derive(in []*props.Logical) props.Logical {
	return props.Logical{Cols: in[0].Cols.Union(in[1].Cols)}
}

func single() props.Required { return props.Required{Distribution: props.OnSingleNode()} }

func (j *join) Require(site *search.Site, want *props.Required) {
	if want.Kind == props.Single {
		site.Offer(j, single(), single())
	}
}

func (*join) Deliver(_ *props.Logical, in []*memo.Node) (props.Delivered, error) {
	return in[0].Delivered, errors.Join(search.Need(in, 0, single()), search.Need(in, 1, single()))
}

type gather struct{}

func (*gather) Name() string                             { return "Gather" }
func (*gather) Derive(in []*props.Logical) props.Logical { return *in[0] }
func (*gather) Require(*search.Site, *props.Required)    {}

func (*gather) Deliver(*props.Logical, []*memo.Node) (props.Delivered, error) {
	return props.Delivered{Placement: props.Placement{Place: props.OneNode}}, nil
}

// product gives table n that many rows, and a join the product of its tables'.
type product struct{}

func (product) Estimate(_ memo.Operator, out *props.Logical, _ []*props.Logical) props.Estimate {
	rows := 1.0
	for c := range out.Cols.All() {
		rows *= float64(c)
	}
	return props.Estimate{Rows: rows}
}

type model func(*search.Step) float64

func (m model) Cost(step *search.Step) float64 { return m(step) }

// rowsOut charges for a step's output, and again for a join's right input.
func rowsOut(step *search.Step) float64 {
	if len(step.Inputs) == 2 {
		return step.Out.Rows + step.Inputs[1].Rows
	}
	return step.Out.Rows
}

// config reorders joins by the two textbook rules, which reach most results by
// several routes and so need groups merged.
func config() search.Config {
	return search.Config{
		Rules: []search.Rule{
			{Name: "Commute", Pattern: search.Match[*join](), Apply: func(c *search.Context, m search.Binding) {
				c.Emit(m.Op, m.Inputs[1], m.Inputs[0])
			}},
			{Name: "Associate", Pattern: search.Match[*join](search.Match[*join]()), Apply: func(c *search.Context, m search.Binding) {
				below := m.Below[0].Inputs
				c.Emit(m.Op, below[0], c.Add(m.Op, below[1], m.Inputs[1]))
			}},
		},
		Enforcers: []search.Enforcer{{Name: "Gather", Apply: func(site *search.Site, want *props.Required) {
			if want.Kind == props.Single {
				site.Offer(&gather{}, props.Required{Distribution: props.SpreadOut(), Bare: true})
			}
		}}},
		Estimator: product{},
		Model:     model(rowsOut),
	}
}

// chain joins the tables n+1 down to 2, left deep.
func chain(n props.ColID) *memo.Node {
	root := memo.NewNode(&table{n + 1})
	for c := n; c > 1; c-- {
		root = memo.NewNode(&join{}, root, memo.NewNode(&table{c}))
	}
	return root
}

func show(n *memo.Node) string {
	if len(n.Inputs) == 0 {
		return n.Op.Name()
	}
	var inputs []string
	for _, in := range n.Inputs {
		inputs = append(inputs, show(in))
	}
	return n.Op.Name() + "(" + strings.Join(inputs, ", ") + ")"
}

func TestTheCheapestPlanWins(t *testing.T) {
	r, err := search.Run(t.Context(), chain(3), config())
	require.NoError(t, err)
	assert.Equal(t, "Join(Join(Gather(T3), Gather(T2)), Gather(T4))", show(r.Plan))
	assert.InDelta(t, 2*(2+3+4)+(6+2)+(24+4), r.Root.Cost(), 0)
	assert.InDelta(t, r.Root.Cost(), r.Plan.TotalCost(), 0)
	assert.True(t, r.Complete)
}

func TestRulesReachEveryJoinOrderOnce(t *testing.T) {
	const n = 5
	r, err := search.Run(t.Context(), chain(n), config())
	require.NoError(t, err)
	joins := 0
	for _, g := range r.Memo.Groups() {
		joins += len(g.Exprs())
	}
	assert.Len(t, r.Memo.Groups(), 1<<n-1, "one group for each set of tables")
	assert.Equal(t, 3*3*3*3*3-2<<n+1, joins-n, "one join for each ordered pair of disjoint sets")
}

// floored is a model whose prices do not depend on placement, so are their own floor.
type floored struct{ model }

func (f floored) Floor(step *search.Step) float64 { return f.Cost(step) }

func TestPruningKeepsTheCost(t *testing.T) {
	run := func(m search.CostModel, noPruning bool) *search.Result {
		c := config()
		c.Model, c.NoPruning = m, noPruning
		r, err := search.Run(t.Context(), chain(6), c)
		require.NoError(t, err)
		return r
	}
	full, bounded, floors := run(model(rowsOut), true), run(model(rowsOut), false), run(floored{rowsOut}, false)
	assert.InDelta(t, full.Root.Cost(), bounded.Root.Cost(), 0)
	assert.InDelta(t, full.Root.Cost(), floors.Root.Cost(), 0)
	assert.Less(t, floors.Work, full.Work, "floors let the search skip choices")
}

func TestASpentBudgetStillGivesAValidPlan(t *testing.T) {
	c := config()
	c.Budget = 20
	r, err := search.Run(t.Context(), chain(8), c)
	require.NoError(t, err)
	assert.False(t, r.Complete)
	full, err := search.Run(t.Context(), chain(8), config())
	require.NoError(t, err)
	assert.Less(t, r.Work, full.Work/10, "only the work for one plan is done past the budget")
	cost, err := search.Price(r.Plan, c.Model)
	require.NoError(t, err)
	assert.InDelta(t, r.Root.Cost(), cost, 0)
}

func TestCancellationStopsTheSearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c, events := config(), 0
	c.Observer = func(search.Event) { events++; cancel() }
	_, err := search.Run(ctx, chain(12), c)
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, events, 5000)
}

func TestCancellationStopsTheWinnerFromBeingExtracted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := config()
	c.Observer = func(e search.Event) {
		if settled, ok := e.(search.GoalSettled); ok && settled.Goal.Group().Logical().Cols.Len() == 3 && settled.Goal.Required.Bare {
			cancel()
		}
	}
	_, err := search.Run(ctx, chain(3), c)
	require.ErrorIs(t, err, context.Canceled)
}

func TestTheObserverSeesRulesChoicesAndGoals(t *testing.T) {
	c, seen := config(), map[string]int{}
	c.Observer = func(e search.Event) {
		switch e := e.(type) {
		case search.RuleApplied:
			seen[e.Rule] += len(e.Added)
		case search.ChoiceCosted:
			seen[e.Choice.Op.Name()]++
		case search.GoalSettled:
			seen[e.Goal.State().String()]++
		}
	}
	_, err := search.Run(t.Context(), chain(2), c)
	require.NoError(t, err)
	assert.Equal(t, 1, seen["Commute"])
	assert.Equal(t, 2, seen["Join"])
	assert.Equal(t, 2, seen["Gather"])
	assert.Equal(t, 5, seen["solved"])
}

func TestAFaultyExtensionIsNamed(t *testing.T) {
	rule := func(apply func(*search.Context, search.Binding)) func(*search.Config) {
		return func(c *search.Config) {
			c.Rules = []search.Rule{{Name: "Mine", Pattern: search.Match[*join](), Apply: apply}}
		}
	}
	enforcer := func(apply func(*search.Site, *props.Required)) func(*search.Config) {
		return func(c *search.Config) { c.Enforcers = []search.Enforcer{{Name: "Mine", Apply: apply}} }
	}
	price := func(cost float64) func(*search.Config) {
		return func(c *search.Config) { c.Model = model(func(*search.Step) float64 { return cost }) }
	}
	for message, spoil := range map[string]func(*search.Config){
		"rule Mine changes the output columns": rule(func(c *search.Context, m search.Binding) { c.Emit(m.Op, m.Inputs[0], m.Inputs[0]) }),
		"rule Mine never ends": rule(func(c *search.Context, m search.Binding) {
			c.Emit(&join{Tag: m.Op.(*join).Tag + 1}, m.Inputs...)
		}),
		"rule Mine needs a pattern and an Apply": rule(nil),
		"enforcer Mine would never end":          enforcer(func(site *search.Site, want *props.Required) { site.Offer(&gather{}, *want) }),
		"enforcer Mine offers Gather with 0 needs": enforcer(func(site *search.Site, _ *props.Required) {
			site.Offer(&gather{})
		}),
		"no plan: the rules and enforcers cannot meet":    enforcer(func(*search.Site, *props.Required) {}),
		"cost model search_test.model prices Join at -1":  price(-1),
		"cost model search_test.model prices Join at NaN": price(math.NaN()),
	} {
		c := config()
		spoil(&c)
		_, err := search.Run(t.Context(), chain(2), c)
		assert.ErrorContains(t, err, message)
	}
}
