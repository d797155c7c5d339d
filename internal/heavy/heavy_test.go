package heavy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/internal/heavy"
	"github.com/weir/weir/props"
)

func TestValuesAreMatchedWhereverTheyStand(t *testing.T) {
	first := []props.HeavyValue{{Value: "a", Share: 0.4}, {Value: "b", Share: 0.3}, {Value: "c", Share: 0.2}, {Value: "d", Share: 0.1}}
	second := []props.HeavyValue{{Value: "a", Share: 0.5}, {Value: "d", Share: 0.25}, {Value: "b", Share: 0.125}}
	var got [][2]float64
	for a, b := range heavy.InBoth(first, second) {
		assert.Equal(t, a.Value, b.Value)
		got = append(got, [2]float64{a.Share, b.Share})
	}
	assert.Equal(t, [][2]float64{{0.4, 0.5}, {0.3, 0.125}, {0.1, 0.25}}, got)
}
