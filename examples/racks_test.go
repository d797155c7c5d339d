package examples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir"
	"github.com/weir/weir/cost"
	"github.com/weir/weir/examples/racks"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

func TestRacksChangeTheWinner(t *testing.T) {
	cat, _ := shop(t)
	q := parse(t, "SELECT sum(amount * region) FROM sales JOIN buyers ON buyer = buyers.id", cat)
	s := settings.Default()
	s.Workers = 64

	o := weir.New(s)
	assert.Equal(t, []plan.RouteKind{plan.Gather, plan.Hash, plan.Hash}, routes(optimize(t, o, q)))

	o.Model = racks.Model{Model: cost.NewModel(s), Racks: 2, Uplink: 4 * s.Weights.Network}
	assert.Equal(t, []plan.RouteKind{plan.Gather, plan.Broadcast}, routes(optimize(t, o, q)))
}
