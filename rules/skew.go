package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
)

// hotShare returns the share of the rows from which a value is hot: half of what
// one worker gets of an even hash.
func hotShare(s *settings.Settings) float64 { return 0.5 / float64(s.Workers) }

// DropNullKeys has a join ask for an input without the rows whose key is NULL,
// where those would add a fifth to one worker's rows and make no difference:
//
//	HashJoin(a, b)   =>   HashJoin(a without NULL keys, b)
//
// A runtime filter drops them anyway.
func dropNullKeys() Rule {
	return On("DropNullKeys", func(c *Context, j *plan.HashJoin, in []*memo.Group) {
		if c.Settings.SkewPartitioning == settings.Off || j.Hot != nil {
			return
		}
		for side := range in {
			if j.Drops[side] != nil || !j.Kind.Discards(side) {
				continue
			}
			if f := nullFilter(in[side].Logical(), j.Keys, side, props.CommonNulls/float64(c.Settings.Workers)); f != nil {
				dropping := *j
				dropping.Drops[side] = f
				c.Emit(&dropping, in...)
			}
		}
	})
}

// nullFilter returns the filter on the keys that are NULL in a share of the rows
// or more, or nil.
func nullFilter(l *props.Logical, keys []plan.JoinKey, side int, share float64) *props.RuntimeFilter {
	var cols []props.ColID
	most := 0.0
	for _, k := range keys {
		if c := k.Side(side); !k.NullSafe && !l.NotNull.Has(c) && l.Rows >= leastDropped {
			if nulls := l.NullFraction(c); nulls >= share {
				cols, most = append(cols, c), max(most, nulls)
			}
		}
	}
	if most*l.Rows < leastDropped {
		return nil
	}
	return &props.RuntimeFilter{Keys: cols, Dropped: most, NullsOnly: true, AboveJoins: true}
}

// SpreadHotKeys keeps the rows of a join's most common keys from meeting on one worker:
//
//	HashJoin(a, b)   =>   HashJoin(a with hot keys spread, b with them copied)
//
// A value is hot if it has a large share of either input or of the output. It is
// spread on the side that has more of it, unless the other cannot be copied.
func spreadHotKeys() Rule {
	return On("SpreadHotKeys", func(c *Context, j *plan.HashJoin, in []*memo.Group) {
		if c.Settings.SkewPartitioning == settings.Off || c.Settings.ExchangeMaterialization == settings.MaterializeAll ||
			j.Hot != nil || j.Method == plan.BroadcastOnly || c.Settings.Workers == 1 {
			return
		}
		rows := [...]*props.Logical{in[0].Logical(), in[1].Logical(), c.Group().Logical()}
		for _, key := range j.Keys {
			if hot := hotKeys(j.Kind, key, rows, hotShare(&c.Settings)); hot != nil {
				spreading := *j
				spreading.Hot = hot
				c.Emit(&spreading, in...)
			}
		}
	})
}

// hotKeys lists the values of key that are to be spread, given the two inputs and
// the output, or returns nil if none is hot. Once one is, those of a quarter of
// that share are listed too, since several of them may land on one worker.
func hotKeys(kind plan.JoinKind, key plan.JoinKey, rows [3]*props.Logical, share float64) *plan.HotJoin {
	cols := [...]props.ColID{key.Left, key.Right, key.Left}
	if !kind.Outputs(0) {
		cols[2] = key.Right
	}
	var heavy [3][]props.HeavyValue
	found := false
	for i, l := range rows {
		if l.Rows*share >= 2 && (i < 2 || plan.Weighs(l, rows[0], rows[1])) {
			heavy[i] = l.Heavy(cols[i])
			found = found || len(heavy[i]) > 0 && heavy[i][0].Share >= share
		}
	}
	if !found || key.NullSafe {
		return nil
	}
	hot := &plan.HotJoin{Key: key}
	lists := [...]*[]string{&hot.Left.Spread, &hot.Left.Copied}
	for _, v := range slices.Concat(heavy[:]...) {
		if v.Share < share/4 || slices.Contains(*lists[0], v.Value) || slices.Contains(*lists[1], v.Value) {
			continue
		}
		side := 0
		if rows[1].RowsWith(key.Right, v.Value) > rows[0].RowsWith(key.Left, v.Value) {
			side = 1
		}
		if kind.Tracks(1 - side) {
			side = 1 - side
		}
		if !kind.Tracks(1-side) && rows[side].RowsWith(key.Side(side), v.Value) >= 2 {
			*lists[side] = append(*lists[side], v.Value)
		}
	}
	if len(*lists[0])+len(*lists[1]) == 0 {
		return nil
	}
	return hot
}

// RangeWindow computes on all workers a window that has one partition, or a hot one:
//
//	Window(x)   =>   Window over ranges(x)
//
// Each worker has one range of the order, and starts from the totals of those before.
func rangeWindow() Rule {
	return On("RangeWindow", func(c *Context, w *plan.Window, in []*memo.Group) {
		if c.Settings.RangePartitioning == settings.Off || w.Ranged {
			return
		}
		rows := in[0].Logical()
		if ranged := w.OverRanges(rows); ranged != nil && (len(w.Partition) == 0 || hasHotPartition(&c.Settings, rows, w.Partition)) {
			c.Emit(ranged, in...)
		}
	})
}

// hasHotPartition reports whether one combination of keys is hot, and has rows enough
// to matter.
func hasHotPartition(s *settings.Settings, l *props.Logical, keys []props.ColID) bool {
	share := max(l.Heaviest(keys, props.NullsTogether), 1/max(1, l.Distinct(keys)))
	return s.Workers > 1 && share >= hotShare(s) && share*l.Rows >= leastDropped
}
