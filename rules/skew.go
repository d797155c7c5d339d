package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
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
		if c.Settings.SkewPartitioning == settings.Off || j.Hot != nil || j.Pooled {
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
		if spreadsRows(&c.Settings, j) {
			for _, hot := range hotJoins(c, j, in) {
				c.Emit(hot, in...)
			}
		}
	})
}

// spreadsRows reports whether j may yet be given a way to keep equal keys apart.
func spreadsRows(s *settings.Settings, j *plan.HashJoin) bool {
	return s.SkewPartitioning != settings.Off && s.ExchangeMaterialization != settings.MaterializeAll && s.Workers > 1 && j.Hot == nil && !j.Pooled
}

// hotJoins returns j with the hot values of each key that has some.
func hotJoins(c *Context, j *plan.HashJoin, in []*memo.Group) (joins []*plan.HashJoin) {
	if j.Method == plan.BroadcastOnly {
		return nil
	}
	rows := [...]*props.Logical{in[0].Logical(), in[1].Logical(), c.Group().Logical()}
	keys := j.Keys
	if key, ok := j.NullAwareKey(rows[0].Cols); ok {
		keys = []plan.JoinKey{key}
	}
	for _, key := range keys {
		if hot := hotKeys(j, key, rows, hotShare(&c.Settings)); hot != nil {
			spreading := *j
			spreading.Hot = hot
			joins = append(joins, &spreading)
		}
	}
	return joins
}

// hotKeys lists the values of key that are to be spread, given the two inputs and
// the output, or returns nil if none is hot. Once one is, those of a quarter of
// that share are listed too, since several of them may land on one worker.
func hotKeys(j *plan.HashJoin, key plan.JoinKey, rows [3]*props.Logical, share float64) *plan.HotJoin {
	cols := [...]props.ColID{key.Left, key.Right, key.Left}
	if !j.Kind.Outputs(0) {
		cols[2] = key.Right
	}
	var heavy [3][]props.HeavyValue
	var nulls [2]float64
	found := false
	for i, l := range rows {
		if l.Rows*share >= 2 && (i < 2 || plan.Weighs(l, rows[0], rows[1])) {
			heavy[i] = l.Heavy(cols[i])
			found = found || len(heavy[i]) > 0 && heavy[i][0].Share >= share
			if i < 2 && key.NullSafe && !l.NotNull.Has(cols[i]) {
				nulls[i] = l.NullFraction(cols[i])
			}
		}
	}
	if !found && max(nulls[0], nulls[1]) < share {
		return nil
	}
	hot, mayCopy := &plan.HotJoin{Key: key}, [...]bool{!j.Kind.Tracks(0), !j.Kind.Tracks(1) || j.Pooled}
	lists := [...]*[]string{&hot.Left.Spread, &hot.Left.Copied}
	for _, v := range slices.Concat(heavy[:]...) {
		if v.Share < share/4 || slices.Contains(*lists[0], v.Value) || slices.Contains(*lists[1], v.Value) {
			continue
		}
		if side, ok := spreadSide([2]float64{rows[0].RowsWith(key.Left, v.Value), rows[1].RowsWith(key.Right, v.Value)}, mayCopy); ok {
			*lists[side] = append(*lists[side], v.Value)
		}
	}
	if side, ok := spreadSide([2]float64{rows[0].Rows * nulls[0], rows[1].Rows * nulls[1]}, mayCopy); ok && max(nulls[0], nulls[1]) >= share/4 {
		hot.Left.SpreadsNull, hot.Left.CopiesNull = side == 0, side == 1
	}
	if hot.Left.Equal(&props.HotKeys{}) {
		return nil
	}
	return hot
}

// spreadSide returns the input on which to spread a value, given the rows that have it in each.
func spreadSide(rows [2]float64, mayCopy [2]bool) (side int, ok bool) {
	if rows[1] > rows[0] {
		side = 1
	}
	if !mayCopy[1-side] {
		side = 1 - side
	}
	return side, mayCopy[1-side] && rows[side] >= 2
}

// RangeWindow computes on all workers a window that has one partition, or a hot one:
//
//	Window(x)   =>   Window over ranges(x)
//
// Each worker has one range of the order, and gets the totals or a few rows of the others.
func rangeWindow() Rule {
	return On("RangeWindow", func(c *Context, w *plan.Window, in []*memo.Group) {
		if c.Settings.RangePartitioning == settings.Off || w.Ranged {
			return
		}
		if w.Rangeable() && (len(w.Partition) == 0 || hasHotPartition(&c.Settings, in[0].Logical(), w.Partition)) {
			ranged := *w
			ranged.Ranged = true
			c.Emit(&ranged, in...)
		}
	})
}

// SplitTies lets ranges divide the rows that tie in a window's order, or that have none:
//
//	Window order by o (x)   =>   Window over ranges of o, t (Project t := random() (x))
//
// Every call must accept any order of the rows that tie.
func splitTies() Rule {
	return On("SplitTies", func(c *Context, w *plan.Window, in []*memo.Group) {
		rows, out := in[0].Logical(), c.Group().Logical()
		if c.Settings.RangePartitioning == settings.Off || w.Ranged || !out.Volatile {
			return
		}
		calls := withoutPeers(w)
		if calls == nil || !hasHotPartition(&c.Settings, rows, w.Order.Cols().With(w.Partition...).List()) {
			return
		}
		double := catalog.Double.Type()
		tie := c.Columns.Keyed("tie", fmt.Sprint(out.Cols.Minus(rows.Cols).List()), double)
		split := &plan.Window{Partition: w.Partition, Order: append(slices.Clip(w.Order), props.SortKey{Col: tie}), Calls: calls, Ranged: true}
		if split.Rangeable() {
			drawn := projected(c, in[0], rows.Cols, []plan.Item{{Col: tie, Expr: plan.VolatileCall("random", double)}})
			c.Emit(&plan.Project{Pass: out.Cols}, c.Add(split, drawn))
		}
	})
}

// withoutPeers returns the calls of w in a form that does not ask which rows tie, or nil if one has none.
func withoutPeers(w *plan.Window) []plan.WindowCall {
	calls := slices.Clone(w.Calls)
	for i, call := range calls {
		switch f := call.Function(); {
		case len(call.Order) > 0:
			return nil
		case slices.Contains([]string{"row_number", "ntile", "lag", "lead"}, f.Bare()):
			calls[i].Frame = nil // They ignore it, and a RANGE would not allow a second sort key.
		case f.Kind == function.Window && !f.Navigates:
			return nil
		case readsPartition(w, &call):
			calls[i].Frame = &plan.Frame{Unit: plan.Rows, Start: plan.Bound{Side: plan.Preceding}, End: plan.Bound{Side: plan.Following}}
		case call.Frame == nil || call.Frame.Unit != plan.Rows || call.Frame.Exclude != "":
			return nil
		}
	}
	return calls
}

// hasHotPartition reports whether one combination of keys is hot, and has rows enough
// to matter.
func hasHotPartition(s *settings.Settings, l *props.Logical, keys []props.ColID) bool {
	share := heaviestShare(l, keys, props.NullsTogether)
	return s.Workers > 1 && share >= hotShare(s) && share*l.Rows >= leastDropped
}

// heaviestShare returns the share of the rows that the commonest combination of keys has.
func heaviestShare(l *props.Logical, keys []props.ColID, nulls props.Nulls) float64 {
	return max(l.Heaviest(keys, nulls), 1/max(1, l.Distinct(keys)))
}
