// Package racks is a cost model for a cluster whose racks share slow uplinks.
package racks

import (
	"github.com/weir/weir/cost"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/search"
)

// Model adds to the built-in model the bytes that enter the busiest rack.
// Embedding that model keeps its lower bounds, which still hold since Model
// only charges more, and its test of what fits in memory.
type Model struct {
	*cost.Model
	Racks float64
	// Uplink is the price of a byte that enters a rack.
	Uplink float64
}

// Cost implements [search.CostModel].
func (m Model) Cost(step *search.Step) float64 {
	exchange, ok := step.Op.(plan.Remote)
	if !ok {
		return m.Model.Cost(step)
	}
	// A gather brings all the other racks' rows into one. A broadcast brings
	// them into each rack once, and copies them to its workers there.
	entering := step.Out.Bytes() * (1 - 1/m.Racks)
	if kind := exchange.Route().Kind; kind != plan.Gather && kind != plan.Broadcast {
		entering /= m.Racks
	}
	return m.Model.Cost(step) + m.Uplink*entering
}
