package verify

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/search"
)

// perturbed is a cost model under which rare plans win. It scales each price by
// up to a thousand either way. The factor is a function of the step, so the
// search stays exact.
type perturbed struct {
	model search.CostModel
	seed  uint64
}

// Cost implements [search.CostModel].
func (p perturbed) Cost(step *search.Step) float64 {
	cost := p.model.Cost(step)
	if !(cost >= 0 && cost < math.MaxFloat64/1e6) {
		return cost
	}
	h := fnv.New64a()
	fmt.Fprint(h, step.Op.Name(), plan.Describe(step.Op, nil), step.Out.Cols.List())
	dice := rand.New(rand.NewPCG(p.seed, h.Sum64()))
	return (cost + 1) * math.Pow(1000, 2*dice.Float64()-1)
}
