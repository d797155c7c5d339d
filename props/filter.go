package props

import (
	"fmt"
	"math"
	"slices"
)

// RuntimeFilter is a test on some columns that a join above has made of its
// other input. The rows that fail it would find no match there, so they are
// dropped on their way. It does not say which join made it: all joins whose
// filters drop as much share their inputs' goals.
type RuntimeFilter struct {
	// Keys are the columns to test, in the order of the filter's own.
	Keys []ColID
	// Dropped is the share of the rows that is expected to fail.
	Dropped float64
	// Ungrouped, unless zero, is the share of the rows that passes before they are
	// grouped. It is the greater where the keys that pass are the heavy ones.
	Ungrouped float64
	// NullsOnly marks the test that no key is NULL, which needs no other input.
	NullsOnly bool
	// AboveJoins has the filter applied to the finished rows of the group, just before
	// an exchange moves them, and so above any joins in it.
	AboveJoins bool
}

// RoundDropped rounds a share of rows down to one that a filter may drop. What
// is kept is a power of √2 down to 1/256, which bounds the goals of a group.
func RoundDropped(share float64) float64 {
	const finest = 16
	steps := min(finest, math.Floor(-2*math.Log2(max(0, 1-share))+1e-9))
	return 1 - math.Exp2(-max(0, steps)/2)
}

// Kept returns the number of rows that runtime filters have left.
func (e *Estimate) Kept() float64 { return max(min(1, e.Rows), e.Rows*(1-e.Dropped)) }

// On returns the filter with other keys.
func (f *RuntimeFilter) On(keys []ColID) *RuntimeFilter {
	if slices.Equal(keys, f.Keys) {
		return f
	}
	moved := *f
	moved.Keys = keys
	return &moved
}

// BelowGroups returns the filter on other keys, for the input of an operator that
// works group by group. It is nil if it would drop too little there.
func (f *RuntimeFilter) BelowGroups(keys []ColID) *RuntimeFilter {
	switch f.Ungrouped {
	case 0:
		return f.On(keys)
	case 1:
		return nil
	}
	return &RuntimeFilter{Keys: keys, Dropped: 1 - f.Ungrouped, AboveJoins: f.AboveJoins}
}

// Equal reports whether two filters, which may be nil, are spelt alike.
func (f *RuntimeFilter) Equal(g *RuntimeFilter) bool {
	return f == g || f != nil && g != nil && f.Dropped == g.Dropped && f.Ungrouped == g.Ungrouped &&
		f.NullsOnly == g.NullsOnly && f.AboveJoins == g.AboveJoins && slices.Equal(f.Keys, g.Keys)
}

// Format prints the filter as a requirement.
func (f *RuntimeFilter) Format(names Namer) string {
	if f.NullsOnly {
		return fmt.Sprintf("without NULL in (%s)", names.List(f.Keys))
	}
	return fmt.Sprintf("filtered on (%s) to %.2g%%", names.List(f.Keys), 100*(1-f.Dropped))
}
