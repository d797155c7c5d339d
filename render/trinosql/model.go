package trinosql

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// model adds to another what Trino does besides a step. It prices a step that
// Trino cannot follow so high that it is chosen only if the query has no other plan.
type model struct {
	search.CostModel
	settings settings.Settings
}

const (
	reluctance = 1e6
	// surcharge makes even a step that costs nothing dear.
	surcharge = 1e15
)

func (m model) Cost(step *search.Step) float64 {
	cost := m.CostModel.Cost(step)
	if m.impossible(step) {
		return cost*reluctance + surcharge
	}
	if remote, ok := step.Op.(plan.Remote); ok && len(remote.Route().Order) > 0 {
		// Before a sort on all workers, Trino deals the rows out anew.
		dealt := *step
		dealt.Op, dealt.Placement = &plan.Exchange{Routing: plan.Routing{Kind: plan.RoundRobin}}, props.Placement{}
		cost += m.CostModel.Cost(&dealt)
	}
	return cost
}

func (m model) impossible(step *search.Step) bool {
	if remote, ok := step.Op.(plan.Remote); ok {
		// Trino partitions for IN only if the session has it partition every join, and then takes no salt.
		route := remote.Route()
		return route.Nulls == props.NullsEverywhere && (route.Hot != nil || m.settings.JoinDistribution != settings.Partitioned)
	}
	if w, ok := step.Op.(*plan.Window); ok {
		return slices.ContainsFunc(w.Calls, lacksFilter)
	}
	switch j, ok := step.Op.(*plan.HashJoin); {
	case step.Placement.Place == props.EveryWorker:
		return true
	case !ok:
		return false
	case j.Makes != nil: // A dynamic filter comes from the build side, and passes no row_number().
		return j.Makes.Source == 0 || step.From[1].Place != props.EveryWorker
	default: // Trino always partitions a right or a full join.
		return j.Kind.Tracks(1) && len(j.Keys) > 0 && step.Placement.Place == props.OneNode && m.settings.Workers > 1
	}
}

func (m model) Floor(step *search.Step) float64 {
	if floor, ok := m.CostModel.(search.Floor); ok {
		return floor.Floor(step)
	}
	return 0
}

func (m model) Fits(step *search.Step) bool {
	inner, ok := m.CostModel.(interface{ Fits(*search.Step) bool })
	return !ok || inner.Fits(step)
}
