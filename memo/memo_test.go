package memo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// op outputs its own columns and those of its inputs.
type op struct {
	name string
	cols props.ColSet
}

func (o *op) Name() string { return o.name }

func (o *op) Derive(inputs []*props.Logical) props.Logical {
	l := props.Logical{Cols: o.cols, Equal: props.Classes{props.Cols(1, 2)}}
	for _, in := range inputs {
		l.Cols = l.Cols.Union(in.Cols)
	}
	return l
}

func newMemo() *memo.Memo {
	return memo.New(func(_ memo.Operator, out *props.Logical, _ []*props.Logical) props.Estimate {
		return props.Estimate{Rows: float64(out.Cols.Len())}
	})
}

func leaf(m *memo.Memo, cols ...props.ColID) *memo.Group {
	return m.Add("", &op{name: "Leaf", cols: props.Cols(cols...)})
}

func TestEqualExpressionsAreInterned(t *testing.T) {
	m := newMemo()
	a, b := leaf(m, 1), leaf(m, 2)
	ab := m.Add("", &op{name: "Join"}, a, b)

	assert.Same(t, a, leaf(m, 1))
	assert.NotSame(t, a, leaf(m, 1, 3), "leaves that share a first column")
	assert.Same(t, ab, m.Add("again", &op{name: "Join"}, a, b))
	assert.NotSame(t, ab, m.Add("", &op{name: "Join"}, b, a))
	assert.NotSame(t, ab, m.Add("", &op{name: "Join", cols: props.Cols(9)}, a, b), "operators that differ in an argument")
	assert.Equal(t, props.Cols(1, 2), ab.Logical().Cols)
	assert.InDelta(t, 2, ab.Logical().Rows, 0)
}

func TestAnExpressionInTwoGroupsMergesThemAndAllAbove(t *testing.T) {
	m := newMemo()
	a, b := leaf(m, 1), leaf(m, 2)
	ab, ba := m.Add("", &op{name: "Join"}, a, b), m.Add("", &op{name: "Join"}, b, a)
	tower := func(g *memo.Group) *memo.Group {
		return m.Add("", &op{name: "Limit"}, m.Add("", &op{name: "Filter"}, g))
	}
	first, second := tower(ab), tower(ba)
	require.Len(t, m.Groups(), 8)

	m.AddTo(ab, "Commute", &op{name: "Join"}, b, a)

	assert.Same(t, ab, ba.Current())
	assert.Same(t, first, second.Current())
	assert.Len(t, m.Groups(), 5)
	assert.Len(t, ab.Exprs(), 2)
	assert.Len(t, first.Exprs(), 1)
	assert.Same(t, first, tower(ba), "a merged group still serves as an input")
}

func TestThereIsOneGoalForEachGroupAndRequirement(t *testing.T) {
	m := newMemo()
	g, other := leaf(m, 1, 2, 3), leaf(m, 4)
	on := func(keys ...props.ColID) props.Required {
		return props.Required{Distribution: props.TogetherOn(keys...)}
	}
	goal := m.Goal(g, on(1, 3))

	assert.Same(t, goal, m.Goal(g, on(3, 2)), "column 2 is equivalent to column 1")
	assert.NotSame(t, goal, m.Goal(g, on(1)))
	assert.NotSame(t, goal, m.Goal(other, on(1, 3)))
	assert.Len(t, g.Goals(), 2)

	spread := props.Required{Distribution: props.SpreadOut()}
	plain := m.Goal(other, spread)
	spread.Shared, spread.Keys = []props.Shared{}, []props.ColID{}
	assert.Same(t, plain, m.Goal(other, spread), "an empty list is no list")
	for range 2 {
		for c := range props.ColID(100) {
			m.Goal(other, on(c+10))
		}
		assert.Len(t, other.Goals(), 102)
	}

	assert.Equal(t, memo.Untried, goal.State())
	m.Bound(goal, 5)
	assert.Equal(t, memo.Bounded, goal.State())
	assert.Nil(t, goal.Winner())
	m.Solve(goal, memo.Choice{Enforcer: "Hash"}, 7)
	assert.Equal(t, memo.Solved, goal.State())
	assert.Equal(t, "Hash", goal.Winner().Enforcer)
	assert.InDelta(t, 7, goal.Cost(), 0)
}

// constant outputs one column, which it knows to be constant.
type constant struct{}

func (constant) Name() string { return "Constant" }

func (constant) Derive([]*props.Logical) props.Logical {
	return props.Logical{Cols: props.Cols(1), Constant: props.Cols(1)}
}

func TestALeafMergesOnlyGroupsThatKnowTheSame(t *testing.T) {
	m := newMemo()
	plain, knowing, other := leaf(m, 1), m.Add("", constant{}), m.Add("", &op{name: "Other", cols: props.Cols(1)})
	read := &op{name: "Read", cols: props.Cols(1)}
	for _, g := range []*memo.Group{plain, other, knowing} {
		m.AddTo(g, "", read)
	}

	assert.Same(t, plain, other.Current())
	assert.NotSame(t, plain, knowing.Current())
	assert.Len(t, knowing.Exprs(), 2)
}
