package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

const (
	// binMargin is the part of a band's width that a bin has more at each end. Up to
	// lastBin, which takes all values beyond it, that is more than rounding can lose.
	binMargin = 1.0 / 32
	lastBin   = 1e13
)

// BinRanges gives a key to a join that holds two values near each other, which would
// else test all pairs, or all those of a hot key. It cuts the values into bins as wide as
// the band. A row of one input then has its matches in two of them:
//
//	a ⋈ b on a.t BETWEEN b.t AND b.t + 10
//	    =>   a ⋈ Unnest next of [0, 1] (b) on floor(a.t / 10) = floor(b.t / 10) + next AND a.t BETWEEN ...
//
// A row of the other input is in one bin, so no pair is found twice.
func binRanges() Rule {
	return On("BinRanges", func(c *Context, j *plan.Join, in []*memo.Group) {
		left, right := in[0].Logical(), in[1].Logical()
		if !mayGetKey(j, in) {
			return
		}
		for _, b := range near.Bands(plan.Selective(j.Filter)) {
			if b.A.Cols().SubsetOf(right.Cols) {
				b = b.Reversed()
			}
			if !b.A.Cols().SubsetOf(left.Cols) || !b.B.Cols().SubsetOf(right.Cols) {
				continue
			}
			// Either value may be the one that has a single bin, and an earlier firing has made its column.
			single := [2]plan.Item{c.binOf(b), c.binOf(b.Reversed())}
			if left.Cols.Has(single[0].Col) || right.Cols.Has(single[1].Col) {
				continue
			}
			doubled, inputs, keys := 1, slices.Clone(in), single
			if j.Kind == plan.Inner && left.Rows < right.Rows {
				doubled, b = 0, b.Reversed()
			}
			inputs[doubled], keys[doubled] = c.inTwoBins(in[doubled], b)
			for side, key := range keys {
				inputs[side] = projected(c, inputs[side], in[side].Logical().Cols, []plan.Item{key})
			}
			binned := *j
			binned.Keys = append(slices.Clip(j.Keys), plan.JoinKey{Left: keys[0].Col, Right: keys[1].Col})
			emitIfAsStrong(c, omitting(binned, c.Group().Logical().Cols, inputs...), inputs...)
			return
		}
	})
}

// binOf returns an item for the bin of a band's A.
func (c *Context) binOf(b near.Band) plan.Item {
	return plan.Item{Col: c.ofBand("bin", "single", b), Expr: bin(b.A, width(b), 0)}
}

// inTwoBins returns each row of g twice, and an item for the bins of the values of A that
// can match its B.
func (c *Context) inTwoBins(g *memo.Group, b near.Band) (*memo.Group, plan.Item) {
	first, next := bin(b.B, width(b), b.Min-binMargin*width(b)), c.ofBand("next", "step", b)
	both := plan.Call("list_value", catalog.ArrayOf(first.Type), double(0), double(1))
	return c.Add(&plan.Unnest{Arrays: []plan.Item{{Col: next, Expr: both}}}, g),
		plan.Item{Col: c.ofBand("bin", "doubled", b), Expr: plan.Call(plan.Add, first.Type, first, c.Columns.Ref(next))}
}

// ofBand returns a column that no other band has, though it be around the same value.
func (c *Context) ofBand(name, role string, b near.Band) props.ColID {
	return c.Columns.Keyed(name, fmt.Sprint(role, " ", b.A, " ", b.B, " ", width(b), " ", b.Min-binMargin*width(b)), catalog.Double.Type())
}

// width returns that of a band or, if it is narrower, the least that is worth a bin: one for
// whole numbers and dates, and a second for other times.
func width(b near.Band) float64 {
	least := 1e-9
	if t := b.A.Type; t.Integral() && b.B.Type.Integral() || t.Kind == catalog.Date && b.B.Type.Kind == catalog.Date {
		least = 1
	} else if t.HasDate() {
		least = 1.0 / near.SecondsPerDay
	}
	return max(least, b.Max-b.Min)
}

// bin returns the bin of value + offset, in a band of some width. NaN is in the last. An
// infinite time has no epoch, and is in the first.
func bin(value *plan.Scalar, width, offset float64) *plan.Scalar {
	s, unit := asDouble(value)
	t := s.Type
	width, offset = width*unit, offset*unit
	// The numbers are cut short to be easy to read, by less than the margin.
	digit := math.Pow10(int(math.Floor(math.Log10(width))) - 1)
	size := digit * math.Ceil((1+2*binMargin)*width/digit)
	if s = plan.Call(plan.Div, t, s, double(size)); offset != 0 {
		s = plan.Call(plan.Add, t, s, double(math.Round(100*offset/size)/100))
	}
	s = plan.Call("least", t, plan.Call("greatest", t, plan.Call("floor", t, s), double(-lastBin)), double(lastBin))
	return plan.Call(plan.Case, t, plan.Test(plan.IsNull, value), plan.Null(t), s)
}

// asDouble returns a number or a time as a double, and how much that rises for 1, or for a day.
func asDouble(value *plan.Scalar) (s *plan.Scalar, unit float64) {
	switch t := catalog.Double.Type(); {
	case value.Type.HasDate():
		return plan.Call("epoch", t, value), near.SecondsPerDay
	case value.Type != t:
		return plan.Call(plan.Cast, t, value), 1
	}
	return value, 1
}

// double returns a literal of about that value.
func double(n float64) *plan.Scalar {
	return plan.Literal(strconv.FormatFloat(n, 'g', 15, 64), catalog.Double.Type())
}
