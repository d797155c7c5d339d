package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A group keeps the facts of its first expression, which may know less than the
// inputs of another.
func TestAUnionDeliversEachSpellingThatItsGroupTellsApart(t *testing.T) {
	hashed := func(c props.ColID) *plan.Node {
		return &plan.Node{
			Logical:   &props.Logical{Cols: props.Cols(c)},
			Delivered: props.Delivered{Partitionings: []props.Partitioning{{Keys: []props.ColID{c}}}},
		}
	}
	union := &plan.UnionAll{Cols: []props.ColID{3, 4}, From: [][]props.ColID{{1, 1}, {2, 2}}}
	out := &props.Logical{Cols: props.Cols(3, 4)}
	d, err := union.Deliver(out, []*plan.Node{hashed(1), hashed(2)})
	require.NoError(t, err)
	for _, c := range union.Cols {
		assert.True(t, d.Distributed(props.Exactly(props.Partitioning{Keys: []props.ColID{c}}), out), c)
	}
}

func TestAFilterDeliversAKeyThatOnlyItsInputShowsToBeConstant(t *testing.T) {
	in := &plan.Node{
		Logical:   &props.Logical{Cols: props.Cols(1, 2), Constant: props.Cols(1)},
		Delivered: props.Delivered{Partitionings: []props.Partitioning{{Keys: []props.ColID{1}}}},
	}
	out := &props.Logical{Cols: props.Cols(1, 2)}
	d, err := (&plan.Filter{}).Deliver(out, []*plan.Node{in})
	require.NoError(t, err)
	assert.True(t, d.Distributed(props.TogetherOn(2), out))
}

func TestARefSpellsOutAKeyBesideAConstantOne(t *testing.T) {
	copied := &plan.Node{
		Logical:   &props.Logical{Cols: props.Cols(1, 2), Equal: props.Classes{props.Cols(1, 2)}},
		Delivered: props.Delivered{Partitionings: []props.Partitioning{{Keys: []props.ColID{props.FixedKey, 1}}}},
	}
	out := &props.Logical{Cols: props.Cols(1, 2)}
	d, err := (&plan.Ref{}).Deliver(out, []*plan.Node{copied})
	require.NoError(t, err)
	assert.True(t, d.Distributed(props.TogetherOn(2), out))
}
