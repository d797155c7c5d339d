package plan

import (
	"errors"
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// HotJoin has a [HashJoin] keep some values of a key from landing on one worker.
// The rows with such a value are spread on one side and copied on the other, and
// all other rows are hashed. The output is partitioned on nothing.
type HotJoin struct {
	// Key is one of the join's keys, or its [Join.NullAwareKey].
	Key JoinKey `json:"key"`
	// Left says what the left input does. The right one does the opposite.
	Left props.HotKeys `json:"left"`
}

// Side returns what input 0 or 1 does.
func (h *HotJoin) Side(side int) *props.HotKeys {
	if side == 0 {
		return &h.Left
	}
	return h.Left.Mirror()
}

// Nulls returns where the rows with a NULL key must be, unless NULL is hot or they are
// those of the build side of an IN.
func (h *HotJoin) Nulls() props.Nulls {
	if h.Key.NullSafe {
		return props.NullsTogether
	}
	return props.NullsAnywhere
}

// offerHot asks both inputs to be hashed on all the keys, the hot one first.
func (j *HashJoin) offerHot(site *search.Site, want *props.Required) {
	if want.Kind != props.Any || want.Lifespans != 0 {
		return
	}
	var needs [2]props.Required
	for side := range needs {
		need := &needs[side]
		need.Kind, need.Hot, need.Keys = props.Skewed, j.Hot.Side(side), []props.ColID{j.Hot.Key.Side(side)}
		need.Nulls = j.Hot.Nulls()
		for _, k := range j.Keys {
			if k != j.Hot.Key && !k.NullSafe {
				need.Keys = append(need.Keys, k.Side(side))
			}
		}
	}
	if _, isIn := j.NullAwareKey(site.Inputs[0].Cols); isIn {
		needs[1].Nulls = props.NullsEverywhere
	}
	j.offer(site, needs)
}

// deliverHot checks that every pair of rows that can match meets once.
func (j *HashJoin) deliverHot(inputs []*Node) (props.Delivered, error) {
	var a alignment
	tested, isIn := j.NullAwareKey(inputs[0].Logical.Cols)
	for side, in := range inputs {
		d, key, hot := &in.Delivered, j.Hot.Key.Side(side), j.Hot.Side(side)
		if (len(hot.Copied) > 0 || hot.CopiesNull) && j.Kind.Tracks(side) && (side == 0 || !j.Pooled) {
			return props.Delivered{}, errors.New("it copies hot rows of an input whose rows it must return once")
		}
		need := props.Distribution{Kind: props.Skewed, Partitioning: props.Partitioning{Keys: []props.ColID{key}, Hot: hot}}
		nullAware := isIn && side == 1
		if nullAware {
			need.Nulls = props.NullsEverywhere
		}
		at := slices.IndexFunc(d.Partitionings, func(p props.Partitioning) bool {
			return p.Hot.Equal(hot) && p.Func == nil && (p.Nulls == props.NullsEverywhere) == nullAware && len(p.Keys) > 0 && in.Logical.Equal.Same(p.Keys[0], key)
		})
		if at < 0 || d.Placement != (props.Placement{}) {
			return props.Delivered{}, &search.Unmet{Input: side, Need: needing(need)}
		}
		a.sides[side] = d.Partitionings[at]
	}
	keyed := slices.Contains(j.Keys, j.Hot.Key) || isIn && tested == j.Hot.Key
	if !keyed || len(a.sides[0].Keys) != len(a.sides[1].Keys) || !j.pair(inputs, &a) {
		return props.Delivered{}, errors.New("its inputs are not hashed alike on its keys")
	}
	return props.Delivered{}, nil
}

// Weighs reports whether the output of a join is large enough, beside its inputs,
// for its skew to matter. Heavy values take time to estimate.
func Weighs(out, left, right *props.Logical) bool { return 8*out.Rows >= max(left.Rows, right.Rows) }
