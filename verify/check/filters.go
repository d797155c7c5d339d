package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// scope holds the runtime filters that may be applied at a node, with the columns
// that hold each of their keys there.
type scope map[plan.FilterID][]props.ColSet

// filters checks that each filter is applied only in the target of the join that
// makes it, where dropping a row can change no other, and on that join's keys. A
// filter then never waits for rows that wait for it.
func (c *checker) filters(s *fragmenter.Section) error {
	root := c.plan.Fragments[s.Fragments[0]]
	return c.filtersBelow(root, root.Root, nil, map[plan.FilterID]bool{})
}

func (c *checker) filtersBelow(f *fragmenter.Fragment, n *plan.Node, usable scope, made map[plan.FilterID]bool) error {
	if used := plan.FilterUsed(n.Op); used != nil {
		err := c.applicable(used, usable[used.ID])
		if scan, ok := n.Op.(*plan.Scan); ok && !scan.PartitionCols().HasAll(used.Keys) {
			err = errors.New("only a filter on partition columns can skip partitions")
		}
		if err != nil {
			return fmt.Errorf("fragment %d: %s: %w", f.ID, c.label(n.Op), err)
		}
	}
	var own *plan.JoinFilter
	switch op := n.Op.(type) {
	case *fragmenter.RemoteSource:
		from := c.plan.Fragments[op.Fragment]
		return c.filtersBelow(from, from.Root, usable, made)
	case *plan.ApplyFilter:
		return c.filtersBelow(f, n.Inputs[0], usable, made)
	case *plan.HashJoin:
		if own = op.Makes; own != nil {
			if made[own.ID] || own.ID < 1 || own.Route == "" {
				return fmt.Errorf("fragment %d: %s: its filter needs a route, and an id that no other in the section has", f.ID, c.label(op))
			}
			made[own.ID] = true
		}
	}
	inputs := make([]*props.Logical, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = c.derived[in]
	}
	for i, in := range n.Inputs {
		below := scope{}
		for id, keys := range usable {
			if keys = passed(n.Op, keys, i, inputs); keys != nil {
				below[id] = keys
			}
		}
		if own != nil && i != own.Source {
			below[own.ID] = withKeys(nil, own.Cols(i), inputs[i])
		}
		if err := c.filtersBelow(f, in, below, made); err != nil {
			return err
		}
	}
	return nil
}

// maxSpellings bounds the lists of keys that are tried on one operator.
const maxSpellings = 256

// passed returns the keys that a filter has in input i of op, or nil if it cannot pass.
func passed(op plan.Operator, keys []props.ColSet, i int, inputs []*props.Logical) []props.ColSet {
	spellings := [][]props.ColID{nil}
	for _, cols := range keys {
		var longer [][]props.ColID
		for c := range cols.All() {
			for _, list := range spellings {
				longer = append(longer, append(slices.Clip(list), c))
			}
		}
		spellings = longer[:min(len(longer), maxSpellings)]
	}
	// The planner may have known fewer columns to be equal, and so have kept to the very keys.
	literal := make([]*props.Logical, len(inputs))
	for at, in := range inputs {
		literal[at] = new(*in)
		literal[at].Equal = nil
	}
	var below []props.ColSet
	for _, spelt := range spellings {
		for _, known := range [][]*props.Logical{inputs, literal} {
			if f := search.FilterBelow(op, &props.RuntimeFilter{Keys: spelt}, i, known); f != nil {
				below = withKeys(below, f.Keys, inputs[i])
			}
		}
	}
	return below
}

// withKeys adds to each of sets a key and the columns of l that equal it.
func withKeys(sets []props.ColSet, keys []props.ColID, l *props.Logical) []props.ColSet {
	if sets == nil {
		sets = make([]props.ColSet, len(keys))
	}
	for k, c := range keys {
		sets[k] = sets[k].Union(l.Equal.Closure(props.Cols(c)).Intersect(l.Cols))
	}
	return sets
}

func (c *checker) applicable(op *plan.ApplyFilter, keys []props.ColSet) error {
	if keys == nil {
		return fmt.Errorf("no join above makes %s for these rows, or an operator between cannot pass it", op.ID)
	}
	if !slices.EqualFunc(keys, op.Keys, props.ColSet.Has) {
		return fmt.Errorf("the filter is on (%s)", c.names().List(each(keys, props.ColSet.First)))
	}
	return nil
}
