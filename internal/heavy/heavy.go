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
		for i, a := range first {
			share, found := 0.0, i < len(second) && second[i].Value == a.Value
			// Two copies of one column list the same values in one order, and need no map.
			if found {
				share = second[i].Share
			} else {
				if shares == nil {
					shares = sharesOf(second)
				}
				share, found = shares[a.Value]
			}
			if found && !yield(a, props.HeavyValue{Value: a.Value, Share: share}) {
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
