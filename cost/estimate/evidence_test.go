package estimate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOneLightHitSaysNoMoreThanNone(t *testing.T) {
	const expected, unit = 11_000, 2700
	none := evidence{unit: unit}.correct(expected)
	assert.InEpsilon(t, none, evidence{count: 37, variance: 36 * 36, unit: unit}.correct(expected), 0.1)
	assert.Greater(t, none, expected/10.0)
}
