package cost

import (
	"math"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// This file finds the busiest worker's share of the rows.

// shares are the parts of a step's output and first two inputs on the busiest worker.
type shares struct {
	out, first, second float64
}

func (m *Model) shares(step *search.Step) shares {
	share := m.share(step.Placement)
	s := shares{out: share, first: share, second: share}
	if len(step.From) > 0 {
		s.first = m.share(step.From[0])
	}
	if len(step.From) > 1 {
		s.second = m.share(step.From[1])
	}
	if with, ok := step.Op.(*plan.With); ok && with.Stored.Kind == props.Exact {
		s.first = m.keyShare(step.Inputs[0], with.Stored.Keys, with.Stored.Nulls)
	} else if step.Placement.Place == props.Spread {
		skewed := m.skew(step)
		s = shares{out: max(s.out, skewed.out), first: max(s.first, skewed.first), second: max(s.second, skewed.second)}
	}
	return s
}

func (m *Model) share(p props.Placement) float64 {
	if p.Place == props.Spread {
		return 1 / m.workers
	}
	return 1
}

// skew returns the busiest worker's shares for a step whose rows must be
// together on keys, or zeros. They are the best that any hash of those keys can do.
func (m *Model) skew(step *search.Step) shares {
	all := func(share float64) shares { return shares{share, share, share} }
	switch op := step.Op.(type) {
	case *plan.Scan:
		return all(m.bucketShare(op.Layout.Buckets))
	case *plan.Aggregate:
		if !op.Step.Partial() {
			groups := m.valueShare(step.Out.Rows)
			return shares{out: groups, first: max(groups, m.heavyShare(step.Inputs[0], op.Keys, props.NullsTogether))}
		}
	case *plan.Window:
		if !op.Ranged {
			return all(m.keyShare(step.Inputs[0], op.Partition, props.NullsTogether))
		}
		return all(m.keyShare(step.Inputs[0], op.Order.Cols().With(op.Partition...).List(), props.NullsTogether))
	case *plan.MarkDistinct:
		return all(m.keyShare(step.Inputs[0], op.Keys, props.NullsTogether))
	case *plan.HashJoin:
		if len(op.Keys) == 0 && op.Test == nil && step.From[1].Place == props.Spread {
			return all(1)
		}
		return m.joinShares(step, op)
	case plan.Placed:
		keys, buckets := op.PlacedBy()
		if len(keys) > 0 {
			return all(max(m.bucketShare(buckets), m.keyShare(step.Inputs[0], keys, props.NullsTogether)))
		}
	}
	return shares{}
}

// joinShares returns the shares that the heaviest key gives a join. Where its NULL
// keys are is up to the exchanges below, which pay for them.
func (m *Model) joinShares(step *search.Step, j *plan.HashJoin) shares {
	keys := j.Keys
	if key, ok := j.NullAwareKey(step.Inputs[0].Cols); ok {
		keys = []plan.JoinKey{key}
	}
	if len(keys) == 0 {
		return shares{}
	}
	partitioned := step.From[1].Place == props.Spread
	heaviest := func(l *props.Logical, side int, over func(props.HeavyValue, plan.JoinKey) float64) float64 {
		least := 1.0
		for _, k := range keys {
			most := 0.0
			for _, v := range l.Heavy(k.Side(side)) {
				if v.Share > most {
					most = max(most, v.Share/over(v, k)-v.Share/m.workers)
				}
			}
			if least = min(least, most); least == 0 {
				break
			}
		}
		return 1/m.workers + least
	}
	// rowsOf counts the workers that can have a row of one input with that value.
	rowsOf := func(side int, v props.HeavyValue, k plan.JoinKey) float64 {
		return min(m.workers, max(1, step.Inputs[side].RowsWith(k.Side(side), v.Value)))
	}
	// over counts the workers that share the output for a value.
	over := func(v props.HeavyValue, k plan.JoinKey) float64 {
		switch {
		case !partitioned:
			return rowsOf(0, v, k)
		case j.Hot == nil || j.Hot.Key != k:
			return 1
		case slices.Contains(j.Hot.Left.Spread, v.Value):
			return rowsOf(0, v, k)
		case slices.Contains(j.Hot.Left.Copied, v.Value):
			return rowsOf(1, v, k)
		}
		return 1
	}
	var s shares
	switch probe := step.Inputs[0]; {
	case !partitioned && step.Out.Rows <= probe.Rows, !plan.Weighs(step.Out, probe, step.Inputs[1]):
	case j.Kind.Outputs(0):
		s.out = heaviest(step.Out, 0, over)
	default:
		s.out = heaviest(step.Out, 1, over)
	}
	if !partitioned {
		s.out = max(s.out, m.valueShare(step.Inputs[0].Rows))
		return s
	}
	for side, share := range [...]*float64{&s.first, &s.second} {
		if j.Hot != nil {
			*share = m.hotShare(step.Inputs[side], j.Hot.Key.Side(side), j.Hot.Side(side), j.Hot.Nulls())
		} else {
			*share = heaviest(step.Inputs[side], side, over)
		}
	}
	return s
}

// evenFrom is the number of values for each worker from which a hash is even.
const evenFrom = 64

// keyShare returns the share of the busiest worker under a hash of keys.
func (m *Model) keyShare(l *props.Logical, keys []props.ColID, nulls props.Nulls) float64 {
	if len(keys) == 0 {
		return 1
	}
	heavy := m.heavyShare(l, keys, nulls)
	// One column with enough values spares counting the combinations.
	if enough := evenFrom * m.workers; len(keys) > 1 && l.Rows >= enough && l.Values != nil &&
		slices.ContainsFunc(keys, func(c props.ColID) bool { return l.Values.Column(c).Distinct >= enough }) {
		return heavy
	}
	return max(heavy, m.valueShare(l.Distinct(keys)))
}

// heavyShare returns the share of the worker that has the heaviest value of keys,
// and its even part of the rest. NULL counts as a value if nulls keeps it together.
func (m *Model) heavyShare(l *props.Logical, keys []props.ColID, nulls props.Nulls) float64 {
	heaviest := l.Heaviest(keys, nulls)
	return heaviest + (1-heaviest)/m.workers
}

// hotShare returns the share of the busiest worker when some values of a key are
// spread, some copied, and the others hashed.
func (m *Model) hotShare(l *props.Logical, key props.ColID, hot *props.HotKeys, nulls props.Nulls) float64 {
	whole := 0.0
	for _, v := range l.Heavy(key) {
		if !slices.Contains(hot.Spread, v.Value) && !slices.Contains(hot.Copied, v.Value) {
			whole = v.Share
			break
		}
	}
	if nulls != props.NullsAnywhere && hot.SpreadsNull == hot.CopiesNull && !l.NotNull.Has(key) {
		whole = max(whole, l.NullFraction(key))
	}
	whole = min(1, whole+copiedShare(l, key, hot))
	return whole + (1-whole)/m.workers
}

// copiedShare returns the share of the rows that go to every worker.
func copiedShare(l *props.Logical, key props.ColID, hot *props.HotKeys) float64 {
	rows := 0.0
	if hot.CopiesNull {
		rows = l.Rows * l.NullFraction(key)
	}
	for _, value := range hot.Copied {
		rows += l.RowsWith(key, value)
	}
	return min(1, rows/max(1, l.Rows))
}

// valueShare returns the share of the busiest worker when that many equally
// common values are hashed: its even share, and about one value more.
func (m *Model) valueShare(values float64) float64 {
	even := 1 / m.workers
	if values >= evenFrom*m.workers {
		return even
	}
	return even + (1-even)/max(1, values)
}

// bucketShare returns the share of the worker with the most buckets, or zero
// if there are none.
func (m *Model) bucketShare(buckets int) float64 {
	if buckets == 0 {
		return 0
	}
	return math.Ceil(float64(buckets)/m.workers) / float64(buckets)
}
