package props_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/props"
)

// columns describes each column apart, with no heavy values.
type columns map[props.ColID]props.ColumnEstimate

func (c columns) Column(id props.ColID) props.ColumnEstimate { return c[id] }
func (columns) Distinct([]props.ColID) float64               { return 1e6 }

func TestAHotKeyIsDividedAmongTheValuesOfAnEvenOne(t *testing.T) {
	const halfNull, even, unique, alsoEven = 1, 2, 3, 4
	l := props.Logical{Estimate: props.Estimate{Rows: 1e6, Values: columns{
		halfNull: {Distinct: 1e4, NullFraction: 0.5}, even: {Distinct: 4}, unique: {Distinct: 1e6}, alsoEven: {Distinct: 3},
	}}}
	heaviest := func(keys ...props.ColID) float64 { return l.Heaviest(keys, props.NullsTogether) }
	assert.InDelta(t, 0.125, heaviest(even, halfNull), 1e-9)
	assert.Zero(t, heaviest(halfNull, unique))
	assert.Zero(t, heaviest(even, alsoEven))
}
