package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// flip is its own inverse.
type flip struct{}

func (*flip) Name() string                                      { return "Flip" }
func (*flip) Derive(in []*props.Logical) props.Logical          { return *in[0] }
func (f *flip) Require(site *search.Site, want *props.Required) { site.Offer(f, *want) }

func (*flip) Deliver(_ *props.Logical, in []*memo.Node) (props.Delivered, error) {
	return in[0].Delivered, nil
}

func TestAGroupFirstMetInsideACycleStillHasPlans(t *testing.T) {
	c := config()
	c.Rules = []search.Rule{{Name: "FlipBack", Pattern: search.Match[*flip](), Apply: func(c *search.Context, m search.Binding) {
		c.EmitInto(m.Inputs[0], m.Op, c.Group())
	}}}
	rows := memo.NewNode(&table{2})
	r, err := search.Run(t.Context(), memo.NewNode(&join{}, rows, memo.NewNode(&flip{}, rows)), c)
	require.NoError(t, err)
	assert.Equal(t, "Join(Gather(T2), Gather(Flip(T2)))", show(r.Plan))
}
