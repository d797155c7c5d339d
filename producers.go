package weir

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// byProducer is an estimator for one query. It asks about the plan behind
// [plan.Unexpanded] operators once, however many of them read it.
type byProducer struct {
	search.Estimator
	known map[*plan.Node]*props.Logical
}

func oncePerProducer(e search.Estimator) search.Estimator {
	return byProducer{e, map[*plan.Node]*props.Logical{}}
}

func (e byProducer) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	u, ok := op.(*plan.Unexpanded)
	if !ok {
		return e.Estimator.Estimate(op, out, inputs)
	}
	if e.known[u.Producer] == nil {
		whole := &plan.Unexpanded{Producer: u.Producer}
		for c := range u.Producer.Logical.Cols.All() {
			whole.Cols = append(whole.Cols, plan.Mapping{In: c, Out: c})
		}
		e.known[u.Producer] = search.NewNode(e.Estimator, whole).Logical
	}
	return e.Estimator.Estimate(u.Projection(), out, []*props.Logical{e.known[u.Producer]})
}
