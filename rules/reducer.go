package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// reducer is a group whose keys can filter a large input.
type reducer struct {
	group *memo.Group
	// keys have the large input's columns on the left.
	keys []plan.JoinKey
	// moved counts the copies of the keys and the rows that pass the filter.
	moved float64
	// effort adds the rows that are read again. It only ranks reducers: the cost
	// model decides whether the best is used.
	effort float64
}

// readsPerMove is about how many rows can be read for the price of moving one.
const readsPerMove = 4

// bestReducer returns small, or an input of its joins that has some of the keys.
// A part of a join has all the key values that the whole has, and may be far
// cheaper to compute again.
func bestReducer(c *Context, large *props.Logical, small *memo.Group, keys []plan.JoinKey) reducer {
	weigh := func(g *memo.Group, keys []plan.JoinKey) reducer {
		semi := &plan.Join{Kind: plan.Semi, Keys: keys}
		moved := g.Logical().Distinct(semi.KeyCols(1))*float64(c.Settings.Workers) + estimate(c, semi, large, g.Logical()).Rows
		return reducer{group: g, keys: keys, moved: moved, effort: rowsRead(g) + readsPerMove*moved}
	}
	best := weigh(small, keys)
	for at := best; at.group != nil; {
		var next reducer
		for _, e := range at.group.Exprs() {
			j, ok := queryJoin(e)
			for side := 0; ok && side < len(e.Inputs); side++ {
				if below := keysFrom(j, side, e.Inputs[side].Logical().Cols, at.keys); len(below) > 0 {
					if r := weigh(e.Inputs[side], below); next.group == nil || r.effort < next.effort {
						next = r
					}
				}
			}
		}
		if at = next; at.group != nil && at.effort < best.effort {
			best = at
		}
	}
	return best
}

// keysFrom returns those of keys whose right column j takes from one input, whose
// columns are cols, or equates with one of them.
func keysFrom(j *plan.Join, side int, cols props.ColSet, keys []plan.JoinKey) []plan.JoinKey {
	if j.Kind.Pads(side) {
		return nil
	}
	var from []plan.JoinKey
	for _, k := range keys {
		if j.Kind == plan.Inner || j.Kind == plan.Semi {
			k.Right = equated(j, side, k.Right)
		}
		if cols.Has(k.Right) {
			from = append(from, k)
		}
	}
	return from
}

// equated returns the column of one input that a key of j equates with col, or
// else col.
func equated(j *plan.Join, side int, col props.ColID) props.ColID {
	if at := slices.IndexFunc(j.Keys, func(k plan.JoinKey) bool { return k.Side(1-side) == col }); at >= 0 {
		return j.Keys[at].Side(side)
	}
	return col
}

// rowsRead returns the rows of the tables below g.
func rowsRead(g *memo.Group) float64 {
	inputs := written(g).Inputs
	if len(inputs) == 0 {
		return g.Logical().Rows
	}
	rows := 0.0
	for _, in := range inputs {
		rows += rowsRead(in)
	}
	return rows
}
