// Package heavy matches the heavy values of two columns, of which each may have 256.
package heavy

import (
	"iter"

	"github.com/weir/weir/props"
)

// InBoth yields the two entries of each value that both lists have, in the order of the first.
func InBoth(first, second []props.HeavyValue) iter.Seq2[props.HeavyValue, props.HeavyValue] {
	return func(yield func(a, b props.HeavyValue) bool) {
		var shares map[string]float64
		shareOf := func(at int, value string) (float64, bool) {
			// Two copies of one column list the same values in one order, and need no map.
			if at < len(second) && second[at].Value == value {
				return second[at].Share, true
			}
			if shares == nil {
				shares = sharesOf(second)
			}
			share, found := shares[value]
			return share, found
		}
		for i, a := range first {
			if share, found := shareOf(i, a.Value); found && !yield(a, props.HeavyValue{Value: a.Value, Share: share}) {
				return
			}
		}
	}
}

func sharesOf(values []props.HeavyValue) map[string]float64 {
	shares := make(map[string]float64, len(values))
	for _, v := range values {
		shares[v.Value] = v.Share
	}
	return shares
}
