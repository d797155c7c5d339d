package space

import (
	"reflect"
	"slices"

	"github.com/weir/weir/memo"
)

// label is equal in choices that have one operator over the same groups. Only
// such choices can have a plan in common.
type label int32

// labeller hands out labels.
type labeller struct {
	known map[shape][]labelled
	next  label
}

// shape nearly always tells labels apart, so that few operators are compared.
type shape struct {
	name             string
	out, first, last *memo.Group
}

type labelled struct {
	op    memo.Operator
	label label
}

func (l *labeller) labelOf(g *memo.Goal, c *memo.Choice) label {
	key := shape{name: c.Op.Name(), out: g.Group()}
	if len(c.Inputs) > 0 {
		key.first, key.last = c.Inputs[0].Group(), c.Inputs[len(c.Inputs)-1].Group()
	}
	known := l.known[key]
	if at := slices.IndexFunc(known, func(k labelled) bool { return reflect.DeepEqual(k.op, c.Op) }); at >= 0 {
		return known[at].label
	}
	l.next++
	l.known[key] = append(known, labelled{c.Op, l.next})
	return l.next
}
