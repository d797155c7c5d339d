package rules

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// floors are the least that the cost model charges a join for its dealings with
// one result: probing with it, building on it, and writing it.
type floors struct {
	probe, build, write float64
	known               bool
}

func (f floors) read() float64 { return min(f.probe, f.build) }

// floorScratch is what floorsOf shows the model.
type floorScratch struct {
	noRows props.Logical
	key    [1]plan.JoinKey
	hash   plan.HashJoin
}

// floorsOf asks the model for the floors of joins that have no rows but g's.
func (c *Context) floorsOf(g *memo.Group) floors {
	if f := c.notes(g).floors; f.known {
		return f
	}
	scratch := &c.scratch
	rows, none := g.Logical(), &scratch.noRows
	*none = *rows
	none.Rows = 0
	scratch.hash.Kind, scratch.hash.Keys = plan.Inner, nil
	if key := rows.Cols.First(); key != 0 {
		scratch.key[0] = plan.JoinKey{Left: key, Right: key}
		scratch.hash.Keys = scratch.key[:]
	}
	of := func(op search.Physical) floors {
		idle := c.Floor(op, none, none, none)
		beyond := func(floor float64) float64 { return max(0, floor-idle) }
		f := floors{beyond(c.Floor(op, none, rows, none)), beyond(c.Floor(op, none, none, rows)), beyond(c.Floor(op, rows, none, none)), true}
		// Callers add the parts. A model that charges less than their sum still charges the
		// largest, which is at least a third of it.
		if beyond(c.Floor(op, rows, rows, rows)) < (f.probe+f.build+f.write)*(1-1e-9) {
			f = floors{f.probe / 3, f.build / 3, f.write / 3, true}
		}
		return f
	}
	f := of(&scratch.hash)
	if rows.Sorted {
		merge := of(&plan.MergeJoin{Join: scratch.hash.Join})
		f = floors{min(f.probe, merge.probe), min(f.build, merge.build), min(f.write, merge.write), true}
	}
	c.notes(g).floors = f
	return f
}
