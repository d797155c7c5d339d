package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

func TestATestOfAColumnNarrowsItsCopyAndCountsOnce(t *testing.T) {
	e, whole := estimate.New(settings.Default()), catalog.BigInt.Type()
	copied := search.NewNode(e, &plan.Project{Pass: props.Cols(1), Items: []plan.Item{{Col: 2, Expr: plan.Col(1, whole)}}}, marks(1))
	small := func(id props.ColID) *plan.Scalar { return plan.Test(plan.Le, plan.Col(id, whole), plan.Int(2)) }
	one := search.NewNode(e, &plan.Filter{Conjuncts: []*plan.Scalar{small(2)}}, copied).Logical
	both := search.NewNode(e, &plan.Filter{Conjuncts: []*plan.Scalar{small(1), small(2)}}, copied).Logical

	assert.InDelta(t, copied.Logical.Rows/3, one.Rows, 1)
	assert.Equal(t, one.Values.Column(2), one.Values.Column(1))
	assert.InDelta(t, one.Rows, both.Rows, 0)
}
