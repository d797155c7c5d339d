package cost

import (
	"math"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Usage is what one step takes on the busiest worker, in bytes: processed,
// sent or received, and held at once.
type Usage struct {
	CPU, Network, Memory float64
}

// Model prices a step as the weighted sum of its [Usage]. Memory past a
// worker's limit is priced so high that a plan that fits wins if there is one.
type Model struct {
	workers float64
	weights settings.Weights
	limit   float64
}

// NewModel returns the model for the workers, weights and memory limit of s.
func NewModel(s settings.Settings) *Model {
	return &Model{workers: float64(s.Workers), weights: s.Weights, limit: float64(s.MemoryPerWorker)}
}

// overLimit is the further price of each byte of a step that does not fit.
const overLimit = 1e4

// Cost implements [search.CostModel].
func (m *Model) Cost(step *search.Step) float64 { return m.weigh(m.Usage(step)) }

// Fits reports whether the step stays within a worker's memory.
func (m *Model) Fits(step *search.Step) bool { return m.Usage(step).Memory <= m.limit }

// Floor implements [search.Floor]: the work shared evenly, with no memory.
func (m *Model) Floor(step *search.Step) float64 {
	return m.weights.CPU * min(m.leastCPU(step), ceiling)
}

// leastCPU returns the CPU that a step takes wherever it runs and whatever runtime
// filters drop. They are credited in full to exchanges, to scans that can skip
// partitions and to the operators that work group by group. Any other pays
// for its even share of all the rows, which is what
// keeps the floors of join orders apart.
func (m *Model) leastCPU(step *search.Step) float64 {
	switch op := step.Op.(type) {
	case plan.Remote, *plan.ApplyFilter, *plan.Sort, *plan.LocalExchange:
		return 0
	case *plan.Scan:
		if !op.PartitionCols().Empty() {
			return 0
		}
	case plan.GroupWise:
		if !op.GroupKeys().Empty() {
			return 0
		}
	}
	even, anywhere := 1/m.workers, search.Step{Op: step.Op, Out: step.Out, Inputs: step.Inputs}
	return m.work(&anywhere, shares{out: even, first: even, second: even}).CPU
}

// ceiling keeps the sum of any number of steps finite.
const ceiling = 1e250

func (m *Model) weigh(u Usage) float64 {
	u = Usage{CPU: min(u.CPU, ceiling), Network: min(u.Network, ceiling), Memory: min(u.Memory, ceiling)}
	cost := m.weights.CPU*u.CPU + m.weights.Network*u.Network + m.weights.Memory*u.Memory
	if u.Memory > m.limit {
		cost += overLimit * u.Memory
	}
	return cost
}

// Usage returns what the step takes on the busiest worker. An operator that is
// not [plan.Costed] is taken to read its inputs and write its output.
func (m *Model) Usage(step *search.Step) Usage {
	if remote, ok := step.Op.(plan.Remote); ok {
		return m.exchange(step, remote.Route())
	}
	s := m.shares(step)
	u := m.work(step, s.filtered(step))
	if step.Out.Dropped > 0 || slices.ContainsFunc(step.Inputs, func(in *props.Logical) bool { return in.Dropped > 0 }) {
		u.CPU = max(u.CPU, m.leastCPU(step))
	}
	if _, ok := step.Op.(*plan.HashJoin); ok && step.Placement.Place == props.Spread {
		u.CPU += inherited * m.excess(step.Out, s.out)
	}
	if step.Placement.Place == props.OneNode && m.workers > 1 {
		u.Network += growth(step)
	}
	if n := float64(step.Placement.Lifespans); n > 0 && (len(step.From) < 2 || step.From[1].Lifespans > 0) {
		u.Memory /= math.Ceil(n / m.workers)
	}
	return u
}

// growth returns the bytes that a join or an expansion adds to its inputs. One
// node pays for them as if they had been gathered. Otherwise gathering the inputs
// and doing all the work there would pass for a way to save the last exchange.
func growth(step *search.Step) float64 {
	switch step.Op.(type) {
	case *plan.HashJoin, *plan.MergeJoin, *plan.Expand:
		added := remaining(step.Out)
		for _, in := range step.Inputs {
			added -= remaining(in)
		}
		return max(0, added)
	}
	return 0
}

// inherited is how many operators are taken to read rows that an exchange or a
// join has left uneven. They cannot see that, so it pays for them in advance.
const inherited = 2

// excess returns the bytes of l that a worker with that share has above the mean.
func (m *Model) excess(l *props.Logical, share float64) float64 {
	return remaining(l) * max(0, share-1/m.workers)
}

// exchange charges the larger of what one worker sends and one receives.
func (m *Model) exchange(step *search.Step, route plan.Routing) Usage {
	bytes, sent, received := remaining(step.Out)*doubt(step.Out), m.share(step.From[0]), m.share(step.Placement)
	var u Usage
	switch {
	case route.Kind == plan.Broadcast:
		sent *= m.workers
	case route.Kind == plan.ByRange:
		received = m.keyShare(step.Out, route.Ranges.Cols().List(), props.NullsTogether)
		// The senders hold their rows while one node sorts a sample of them.
		sampled := min(bytes, plan.RangeSamples*m.workers*(step.Out.Width+plan.RowOverhead))
		u = Usage{CPU: plan.StageCost/4 + sampled, Network: sampled, Memory: bytes * sent}
	case route.Hot != nil:
		received = m.hotShare(step.Out, route.Keys[0], route.Hot, route.Nulls)
		sent *= 1 + (m.workers-1)*copiedShare(step.Out, route.Keys[0], route.Hot)
	case route.Kind == plan.Hash:
		received = m.keyShare(step.Out, route.Keys, route.Nulls)
		if route.Func != nil {
			received = max(received, m.bucketShare(route.Func.Buckets))
		}
	}
	u.CPU += plan.StageCost + bytes*(sent+received)/2
	u.Network += bytes * max(sent, received)
	if step.Placement.Place == props.Spread {
		u.CPU += inherited * m.excess(step.Out, received)
	}
	if len(route.Order) > 0 && !route.InTurn {
		u.CPU += step.Out.Rows * (1 - step.Out.Dropped) * plan.CompareCost * math.Log2(m.workers)
	}
	if e, ok := step.Op.(*plan.Exchange); ok && e.Materialized {
		u.CPU += 2*plan.StageCost + (plan.WriteCost+1)*bytes*received
	}
	u.CPU += lifespanStart * float64(step.From[0].Lifespans) / m.workers
	return u
}
