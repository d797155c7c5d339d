package plan

import (
	"errors"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// This file has the needs of a [HashJoin] that is Pooled and has no hot keys.

// offerPooled leaves the probe side where it is, and copies the whole build side.
func (j *HashJoin) offerPooled(site *search.Site, want *props.Required) {
	if want.Kind == props.Any && want.Lifespans == 0 {
		j.offerBroadcast(site, want.Distribution)
	}
}

// deliverPooled checks that each probe row meets every build row once. The build
// rows that have no match may be returned by any worker.
func deliverPooled(inputs []*Node) (props.Delivered, error) {
	if inputs[0].Delivered.Placement != (props.Placement{}) {
		return props.Delivered{}, errors.New("it pools its matches, but its probe side is not spread over the workers all at once")
	}
	return props.Delivered{}, search.Need(inputs, 1, needing(props.OnEveryWorker()))
}
