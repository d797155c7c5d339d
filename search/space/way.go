package space

import (
	"reflect"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/search"
)

// step is a choice with the goal that it meets.
type step struct {
	goal   *memo.Goal
	choice *memo.Choice
}

// way is an operator that can be at the top of a finished plan for a goal.
type way struct {
	step
	// placeholders lie between the operator and the goal, lowest first.
	placeholders []step
	label        label
}

func (w *way) cost() float64 {
	total := w.choice.Cost
	for _, above := range w.placeholders {
		total += above.choice.Cost
	}
	return total
}

// label is equal in ways that have one operator over the same results. Only
// such ways can have a plan in common.
type label int32

// labeller hands out labels.
type labeller struct {
	// under maps a group to another that is the same but for placeholders.
	under map[*memo.Group]*memo.Group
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

func newLabeller(m *memo.Memo) labeller {
	l := labeller{under: map[*memo.Group]*memo.Group{}, known: map[shape][]labelled{}}
	for _, e := range m.Exprs() {
		if e.Group() != nil && len(e.Inputs) == 1 && holdsPlace(e.Op, e.Inputs[0]) {
			if above, below := l.result(e.Group()), l.result(e.Inputs[0]); above != below {
				l.under[above] = below
			}
		}
	}
	return l
}

func holdsPlace(op memo.Operator, input *memo.Group) bool {
	p, ok := op.(search.Placeholder)
	return ok && p.HoldsPlace(input.Logical())
}

// result returns one group for all that differ only by placeholders.
func (l *labeller) result(g *memo.Group) *memo.Group {
	for l.under[g] != nil {
		g = l.under[g]
	}
	return g
}

func (l *labeller) labelOf(s step) label {
	op, inputs := s.choice.Op, s.choice.Inputs
	key := shape{name: op.Name(), out: l.result(s.goal.Group())}
	if len(inputs) > 0 {
		key.first, key.last = l.result(inputs[0].Group()), l.result(inputs[len(inputs)-1].Group())
	}
	known := l.known[key]
	if at := slices.IndexFunc(known, func(k labelled) bool { return reflect.DeepEqual(k.op, op) }); at >= 0 {
		return known[at].label
	}
	l.next++
	l.known[key] = append(known, labelled{op, l.next})
	return l.next
}
