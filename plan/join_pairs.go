package plan

import (
	"github.com/weir/weir/internal/heavy"
	"github.com/weir/weir/props"
)

// Pairs estimates how many pairs of rows of the two inputs agree on the keys. The
// rest of the condition is tested on each.
func (j *Join) Pairs(left, right *props.Logical) float64 {
	if len(j.Keys) == 0 {
		return left.Rows * right.Rows
	}
	agree := 1.0
	for _, k := range j.Keys {
		agree *= k.agreement(left, right)
	}
	if len(j.Keys) > 1 {
		// Keys that go together agree more often than by chance.
		agree = max(agree, 1/max(left.Distinct(j.KeyCols(0)), right.Distinct(j.KeyCols(1))))
	}
	return left.Rows * right.Rows * agree
}

// agreement returns the chance that a row of each input agree on the key.
func (k JoinKey) agreement(left, right *props.Logical) (chance float64) {
	nulls := [2]float64{left.NullFraction(k.Left), right.NullFraction(k.Right)}
	if k.NullSafe {
		chance = nulls[0] * nulls[1]
	}
	rest := [2]float64{1 - nulls[0], 1 - nulls[1]}
	for a, b := range heavy.InBoth(left.Heavy(k.Left), right.Heavy(k.Right)) {
		chance, rest = chance+a.Share*b.Share, [2]float64{rest[0] - a.Share, rest[1] - b.Share}
	}
	return chance + max(0, rest[0])*max(0, rest[1])/max(left.Distinct([]props.ColID{k.Left}), right.Distinct([]props.ColID{k.Right}))
}
