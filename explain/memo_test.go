package explain_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/explain"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
)

func goals(m *explain.Memo) map[explain.GoalID]explain.Goal {
	all := map[explain.GoalID]explain.Goal{}
	for _, g := range m.Groups {
		for _, goal := range g.Goals {
			all[goal.ID] = goal
		}
	}
	return all
}

func TestMemoAddsUp(t *testing.T) {
	e, r := explainer(t, optimizer(t), threeTables)
	m, err := e.Memo(t.Context(), explain.Filter{})
	require.NoError(t, err)
	assert.Len(t, m.Groups, m.TotalGroups)
	assert.False(t, m.Truncated)
	all := goals(m)
	for _, goal := range all {
		for i, c := range goal.Choices {
			total := c.Cost
			for _, in := range c.Inputs {
				require.Contains(t, all, in.Goal)
				assert.InEpsilon(t, all[in.Goal].Choices[0].Total, in.Cost, 1e-9)
				total += in.Cost
			}
			assert.InEpsilon(t, total, c.Total, 1e-9)
			assert.Equal(t, i == 0, c.Lost == "")
			assert.Equal(t, c.Enforcer == "", c.Expr != nil)
			assert.GreaterOrEqual(t, c.Total, goal.Choices[max(0, i-1)].Total)
		}
	}
	for n := range r.Search.Plan.All() {
		goal := all[m.GoalID(n.Goal)]
		assert.True(t, goal.InWinner)
		assert.Equal(t, n.Op.Name(), goal.Choices[0].Operator)
	}
}

func TestMemoIsRepeatable(t *testing.T) {
	var texts []string
	for range 2 {
		e, _ := explainer(t, optimizer(t), threeTables)
		m, err := e.Memo(t.Context(), explain.Filter{})
		require.NoError(t, err)
		data, err := json.Marshal(m)
		require.NoError(t, err)
		texts = append(texts, string(data)+written(t, m.WriteText)+written(t, m.WriteDOT))
	}
	assert.Equal(t, texts[0], texts[1])
}

func TestFilters(t *testing.T) {
	e, r := explainer(t, optimizer(t), threeTables)
	describe := func(f explain.Filter) *explain.Memo {
		m, err := e.Memo(t.Context(), f)
		require.NoError(t, err)
		return m
	}
	nodes := slices.Collect(r.Search.Plan.All())
	assert.Len(t, goals(describe(explain.Filter{Winner: true})), len(nodes))

	bounded := describe(explain.Filter{MaxGoals: len(nodes) + 2, MaxLosers: 1})
	assert.True(t, bounded.Truncated)
	assert.Len(t, goals(bounded), len(nodes)+2)
	omitted := 0
	for _, n := range nodes {
		goal := goals(bounded)[bounded.GoalID(n.Goal)]
		assert.Contains(t, []int{1, 2}, len(goal.Choices))
		omitted += goal.Omitted
	}
	assert.Positive(t, omitted)

	var subjects []string
	for _, g := range describe(explain.Filter{Tables: []string{"Customer", "nation"}}).Groups {
		subjects = append(subjects, g.Subject)
	}
	assert.Equal(t, []string{"nation", "c", "{c, nation}"}, subjects)

	one := describe(explain.Filter{Groups: []memo.GroupID{3}})
	require.Len(t, one.Groups, 1)
	assert.EqualValues(t, 3, one.Groups[0].ID)

	_, err := e.Memo(t.Context(), explain.Filter{Groups: []memo.GroupID{99}})
	assert.ErrorContains(t, err, "no group G99")
	_, err = e.Memo(t.Context(), explain.Filter{Tables: []string{"natoin"}})
	assert.ErrorContains(t, err, `did you mean "nation"`)
}

// compressed is a property from another package.
type compressed struct{}

func (compressed) Satisfies(want props.Property, _ *props.Logical) bool { return want == compressed{} }
func (compressed) Format(props.Namer) string                            { return "compressed" }

// compress provides it.
type compress struct{}

func (compress) Name() string                                 { return "Compress" }
func (compress) Describe(props.Namer) string                  { return "level 3" }
func (compress) Derive(inputs []*props.Logical) props.Logical { return *inputs[0] }
func (compress) Require(*search.Site, *props.Required)        {}

func (compress) Deliver(_ *props.Logical, inputs []*plan.Node) (props.Delivered, error) {
	return props.Delivered{Placement: inputs[0].Delivered.Placement, Extra: []props.Property{compressed{}}}, nil
}

// packedOutput needs it.
type packedOutput struct{ plan.Output }

func (*packedOutput) Name() string { return "PackedOutput" }

func (o *packedOutput) Require(site *search.Site, _ *props.Required) {
	site.Offer(o, props.Required{Distribution: props.OnSingleNode(), Extra: []props.Property{compressed{}}})
}

func TestPartsFromOtherPackagesAppear(t *testing.T) {
	o := optimizer(t)
	o.Rules = append(o.Rules, rules.On("Pack", func(c *rules.Context, out *plan.Output, in []*memo.Group) {
		c.Emit(&packedOutput{*out}, in...)
	}))
	o.Enforcers = append(o.Enforcers, search.Enforcer{Name: "Zip", Apply: func(site *search.Site, want *props.Required) {
		if len(want.Extra) > 0 {
			site.Offer(compress{}, props.Required{Distribution: want.Distribution})
		}
	}})
	e, _ := explainer(t, o, "select * from nation")
	m, err := e.Memo(t.Context(), explain.Filter{})
	require.NoError(t, err)
	for _, text := range []string{written(t, m.WriteText), written(t, m.WriteDOT)} {
		for _, part := range []string{"PackedOutput(G1)", "[Pack]", "required single, compressed", "[enforcer Zip] Compress level 3"} {
			assert.Contains(t, text, part)
		}
	}
}

func TestQueryTextStaysText(t *testing.T) {
	e, _ := explainer(t, optimizer(t), "select n_name from nation \"a\"\"];\" where n_name <> 'x\x1b[2J\ny'")
	m, err := e.Memo(t.Context(), explain.Filter{})
	require.NoError(t, err)
	assert.Contains(t, written(t, m.WriteText), `'x\x1b[2J\ny'`)
	assert.Contains(t, written(t, m.WriteDOT), `G1 a\"];: 25 rows`)
	assert.NotContains(t, written(t, m.WriteDOT), "\x1b")
}
