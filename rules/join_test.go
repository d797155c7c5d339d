package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/settings"
)

func TestAJoinOverOtherInputsIsNotTakenForTheQuerys(t *testing.T) {
	q, err := frontend.Parse("SELECT a.v FROM a JOIN b ON a.k = b.k JOIN a c ON c.v = b.v", plantest.Catalog(t))
	require.NoError(t, err)
	var whole, part []*memo.Group
	o := weir.New(settings.Default())
	o.Rules = append(o.Rules, rules.On("JoinOneRow", func(c *rules.Context, j *plan.Join, in []*memo.Group) {
		if c.Group().Exprs()[0].Rule == "" {
			whole, part = append(whole, c.Group()), append(part, c.Add(j, in[0], c.Add(&plan.Limit{Count: 1}, in[1])))
		}
	}))
	_, err = o.Optimize(t.Context(), q)
	require.NoError(t, err)
	require.NotEmpty(t, whole)
	for i := range whole {
		assert.NotEqual(t, whole[i].Current().ID(), part[i].Current().ID())
	}
}
