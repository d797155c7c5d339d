package spark

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/twostep"
	"github.com/weir/weir/search"
)

// model prices a step that Spark cannot follow so high that it is chosen only
// if the query has no other plan.
type model struct{ search.CostModel }

const (
	reluctance = 1e6
	// surcharge makes even a step that costs nothing dear.
	surcharge = 1e15
)

func (m model) Cost(step *search.Step) float64 {
	cost := m.CostModel.Cost(step)
	if obstacle(step) != "" {
		return cost*reluctance + surcharge
	}
	return cost
}

func (m model) Floor(step *search.Step) float64 {
	floor, ok := m.CostModel.(search.Floor)
	if !ok {
		return 0
	}
	if f, ok := step.Op.(*twostep.Final); ok {
		plain := *step
		plain.Op, step = &f.Aggregate, &plain
	}
	return floor.Floor(step)
}

func (m model) Fits(step *search.Step) bool {
	inner, ok := m.CostModel.(interface{ Fits(*search.Step) bool })
	return !ok || inner.Fits(step)
}

// obstacle says what Spark does in place of a step, or returns "".
func obstacle(step *search.Step) string {
	if remote, ok := step.Op.(plan.Remote); ok {
		if remote.Route().Nulls == props.NullsEverywhere {
			return "cannot copy NULLs to every worker"
		}
		return ""
	}
	if step.Placement.Place == props.EveryWorker && len(step.Inputs) > 0 {
		return "runs this once and broadcasts its result"
	}
	j, ok := step.Op.(*plan.HashJoin)
	if !ok || step.From[1].Place == props.EveryWorker {
		return ""
	}
	if len(j.Keys) == 0 && (j.Kind != plan.Inner || step.Placement.Place == props.Spread) {
		return "broadcasts an input of a join without keys"
	}
	if j.Test != nil {
		return "may broadcast the build side to look for NULLs"
	}
	return ""
}
