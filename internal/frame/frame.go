// Package frame tells how far into its partition a window function looks from a row.
package frame

import (
	"slices"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Reach is what some calls read besides the rows up to their own.
type Reach struct {
	// Peers is set if they read the later rows that tie, and All if they may read any.
	Peers, All bool
	// Ahead counts the following rows that they read.
	Ahead int64
}

// Of returns the reach of a window's calls.
func Of(w *plan.Window) (all Reach) {
	for i := range w.Calls {
		r := of(&w.Calls[i])
		all = Reach{all.Peers || r.Peers, all.All || r.All, max(all.Ahead, r.Ahead)}
	}
	return all
}

// Later reports whether a row that comes later in the order may be read.
func (r Reach) Later() bool { return r.All || r.Ahead > 0 }

func of(call *plan.WindowCall) Reach {
	entry := call.Function()
	if entry.Ranks {
		return Reach{}
	}
	switch name := strings.TrimPrefix(string(call.Func), function.TrinoPrefix); name {
	case "lag", "lead":
		rows, ok := int64(1), true
		if len(call.Args) > 1 {
			rows, ok = call.Args[1].Count()
		}
		if name == "lag" {
			return Reach{All: !ok}
		}
		return Reach{All: !ok || call.IgnoreNulls, Ahead: rows}
	case "first_value", "last_value", "nth_value":
	default:
		if entry.Kind != function.Aggregate {
			return Reach{All: true}
		}
	}
	f := call.Frame
	if f == nil {
		return Reach{Peers: true}
	}
	r := Reach{Peers: f.Unit != plan.Rows || f.Exclude == plan.ExcludeGroup || f.Exclude == plan.ExcludeTies}
	switch rows, ok := f.End.Offset.Count(); {
	case f.End.Side == plan.Following:
		r.All, r.Ahead = !ok || f.Unit != plan.Rows, rows
	case f.End.Offset != nil:
		r.All = !ok
	}
	return r
}

// Back returns the offsets of the RANGE frames of a window that start before their row. It fails
// if a call may read any other row with an earlier value of the order.
func Back(w *plan.Window) (offsets []*plan.Scalar, ok bool) {
	for i := range w.Calls {
		call := &w.Calls[i]
		entry, f := call.Function(), call.Frame
		framed := entry.Kind == function.Aggregate || slices.Contains([]string{"first_value", "last_value", "nth_value"}, entry.Bare())
		switch {
		case entry.Bare() == "lead" && call.Declared == nil && len(call.Order) == 0:
			if len(call.Args) > 1 {
				if _, ahead := call.Args[1].Count(); !ahead {
					return nil, false
				}
			}
		case !framed || f == nil:
			return nil, false
		case f.Start.Side == plan.CurrentRow:
		case f.Start.Side == plan.Preceding && f.Unit == plan.Range && f.Start.Offset != nil:
			if !slices.ContainsFunc(offsets, f.Start.Offset.Equal) {
				offsets = append(offsets, f.Start.Offset)
			}
		default:
			if _, ahead := f.Start.Offset.Count(); f.Start.Side != plan.Following || !ahead {
				return nil, false
			}
		}
	}
	return offsets, true
}
