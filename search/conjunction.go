package search

import (
	"iter"
	"slices"

	"github.com/weir/weir/memo"
)

// conjunction is several constraints at once: those of rest, and last.
type conjunction struct {
	rest, last memo.Constraint
	size       int
	table      conjunctions
}

// conjunctions holds one value for each list of constraints, so that a goal is
// found in the same time however many it has.
type conjunctions map[[2]memo.Constraint]*conjunction

// of returns the conjunction of constraints, of which any may be nil.
func (t conjunctions) of(rest memo.Constraint, others ...memo.Constraint) memo.Constraint {
	for _, last := range others {
		if rest == nil {
			rest = last
		} else if last != nil {
			rest = t.pair(rest, last)
		}
	}
	return rest
}

func (t conjunctions) pair(rest, last memo.Constraint) *conjunction {
	key := [2]memo.Constraint{rest, last}
	c := t[key]
	if c == nil {
		c = &conjunction{rest: rest, last: last, size: 2, table: t}
		if inner, ok := rest.(*conjunction); ok {
			c.size = inner.size + 1
		}
		t[key] = c
	}
	return c
}

// members returns the constraints, in order.
func (c *conjunction) members() []memo.Constraint {
	list := make([]memo.Constraint, c.size)
	for inner := c; inner != nil; inner, _ = inner.rest.(*conjunction) {
		list[0], list[inner.size-1] = inner.rest, inner.last
	}
	return list
}

// Inputs yields each combination of a way to obey each member.
func (c *conjunction) Inputs(g *memo.Goal, choice *memo.Choice) iter.Seq[[]memo.Constraint] {
	return func(yield func([]memo.Constraint) bool) {
		// Each way takes n places in ways. Member i has those from starts[i] up to starts[i+1].
		n, count := len(choice.Inputs), 0
		ways, starts := make([]memo.Constraint, 0, n*c.size), make([]int, 1, c.size+1)
		collect := func(way []memo.Constraint) bool { ways, count = append(ways, way...), count+1; return true }
		for i, member := range c.members() {
			member.Inputs(g, choice)(collect)
			if starts = append(starts, count); starts[i] == count {
				return
			}
		}
		for chosen := slices.Clone(starts[:c.size]); ; {
			below := make([]memo.Constraint, n)
			for _, at := range chosen {
				for i := range below {
					below[i] = c.table.of(below[i], ways[at*n+i])
				}
			}
			if !yield(below) || !advance(chosen, starts) {
				return
			}
		}
	}
}

// advance moves to the next combination as an odometer does, and reports whether there is one.
func advance(chosen, starts []int) bool {
	for i := len(chosen) - 1; i >= 0; i-- {
		if chosen[i]++; chosen[i] < starts[i+1] {
			return true
		}
		chosen[i] = starts[i]
	}
	return false
}
