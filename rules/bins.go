package rules

import (
	"math"
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

const (
	// manyPairs is how many pairs a join must test for each row that it reads, to be binned.
	manyPairs = 8
	// binMargin is the part of a band's width that a bin has more at each end. Up to
	// lastBin, which takes all values beyond it, that is more than rounding can lose.
	binMargin = 1.0 / 32
	lastBin   = 1e12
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
		if len(j.Filter) == 0 || j.Kind.Tracks(1) || plan.AnyVolatile(j.Filter...) || j.Pairs(left, right) < manyPairs*(left.Rows+right.Rows) {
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
			single := [2]plan.Item{c.bin(b.A, b.Max-b.Min, 0), c.bin(b.B, b.Max-b.Min, 0)}
			if left.Cols.Has(single[0].Col) || right.Cols.Has(single[1].Col) {
				continue
			}
			doubled, inputs, keys := 1, slices.Clone(in), [2]plan.Item{}
			if j.Kind == plan.Inner && left.Rows < right.Rows {
				doubled, b = 0, b.Reversed()
			}
			keys[1-doubled] = single[1-doubled]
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

// inTwoBins returns each row of g twice, and an item for the bins of the values of A that
// can match its B.
func (c *Context) inTwoBins(g *memo.Group, b near.Band) (*memo.Group, plan.Item) {
	width := b.Max - b.Min
	first := c.bin(b.B, width, b.Min-binMargin*width).Expr
	next := c.Columns.Keyed("next", first.String(), first.Type)
	both := plan.Call("list_value", catalog.ArrayOf(first.Type), double(0), double(1))
	bin := plan.Call(plan.Add, first.Type, first, c.Columns.Ref(next))
	return c.Add(&plan.Unnest{Arrays: []plan.Item{{Col: next, Expr: both}}}, g), plan.Item{Col: c.Columns.Keyed("bin", bin.String(), bin.Type), Expr: bin}
}

// bin returns an item for the bin of value + offset, in a band of some width. NaN is in the
// last. An infinite time has no epoch, and is in the first.
func (c *Context) bin(value *plan.Scalar, width, offset float64) plan.Item {
	t, bin := catalog.Double.Type(), value
	if near.IsTime(value.Type) {
		bin, width, offset = plan.Call("epoch", t, value), width*near.SecondsPerDay, offset*near.SecondsPerDay
	} else if value.Type != t {
		bin = plan.Call(plan.Cast, t, value)
	}
	// The numbers are cut short to be easy to read, by less than the margin.
	digit := math.Pow10(int(math.Floor(math.Log10(width))) - 1)
	size := digit * math.Ceil((1+2*binMargin)*width/digit)
	if bin = plan.Call(plan.Div, t, bin, double(size)); offset != 0 {
		bin = plan.Call(plan.Add, t, bin, double(math.Round(100*offset/size)/100))
	}
	bin = plan.Call("least", t, plan.Call("greatest", t, plan.Call("floor", t, bin), double(-lastBin)), double(lastBin))
	bin = plan.Call(plan.Case, t, plan.Test(plan.IsNull, value), plan.Null(t), bin)
	return plan.Item{Col: c.Columns.Keyed("bin", bin.String(), t), Expr: bin}
}

// double returns a literal of about that value.
func double(n float64) *plan.Scalar {
	return plan.Literal(strconv.FormatFloat(n, 'g', 15, 64), catalog.Double.Type())
}
