package normalize

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// firstMatches is a join that is not what it embeds.
type firstMatches struct {
	hashed
	most int
}

type hashed struct{ plan.HashJoin }

type filterByPointer struct{ *plan.Filter }

func TestAnOperatorThatEmbedsAnotherStaysItself(t *testing.T) {
	join := func(left props.ColID, filter bool) *firstMatches {
		inner := plan.Join{Keys: []plan.JoinKey{{Left: left, Right: 2}}, Filter: []*plan.Scalar{plan.Bool(filter)}}
		return &firstMatches{hashed{plan.HashJoin{Join: inner}}, 3}
	}
	same := func(s *plan.Scalar) *plan.Scalar { return s }
	negated := func(*plan.Scalar) *plan.Scalar { return plan.Bool(false) }

	op := join(1, true)
	assert.Same(t, op, mapScalars(op, same))
	assert.Equal(t, join(1, false), mapScalars(op, negated))
	renamed, _ := renaming{1: 7}.operator(op)
	assert.Equal(t, join(7, true).Keys, renamed.(*firstMatches).Keys)
	assert.Equal(t, join(1, true), op)

	filter := &filterByPointer{&plan.Filter{Conjuncts: op.Filter}}
	assert.Same(t, filter, mapScalars(filter, same))
	assert.Equal(t, &filterByPointer{&plan.Filter{Conjuncts: join(1, false).Filter}}, mapScalars(filter, negated))
	assert.Equal(t, filterByPointer{&plan.Filter{Conjuncts: join(1, false).Filter}}, mapScalars(*filter, negated))
}
