package rules

import (
	"math"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

// mostBins is the most bins that a range can cover, however wrong the estimates.
const mostBins = 4096

// CoverRanges gives a key to a join that looks for a value of one input in a range of the other.
// It cuts the span of the values into bins, and repeats each range for those that it covers:
//
//	a ⋈ b on a.x BETWEEN b.lo AND b.hi
//	    =>   a ⋈ Unnest n of bin(b.lo) to bin(b.hi) (b) on bin(a.x) = n AND a.x BETWEEN b.lo AND b.hi
//
// The estimates only size the bins. The first and the last take all values beyond them, and
// no value is in an earlier bin than a lesser one, so no match is lost.
func coverRanges() Rule {
	return On("CoverRanges", func(c *Context, j *plan.Join, in []*memo.Group) {
		if len(j.Filter) < 2 || !mayGetKey(j, in) || slices.ContainsFunc(j.Keys, func(k plan.JoinKey) bool { return c.covered.Has(k.Left) }) {
			return
		}
		for _, r := range near.Ranges(plan.Selective(j.Filter), near.Bands(j.Filter)) {
			if side := repeatable(j, in, r.Value, r.Low.At, r.High.At); side >= 0 && c.cover(j, in, side, r) {
				return
			}
		}
	})
}

// cover emits j with a key for a range of one of its inputs, and reports whether that is worth it.
func (c *Context) cover(j *plan.Join, in []*memo.Group, side int, r near.Range) bool {
	left, right, points := in[0].Logical(), in[1].Logical(), in[1-side].Logical()
	var items []plan.Item
	col := computed(c, r.Value, points.Cols, &items)
	values := estimate(c, &plan.Project{Pass: points.Cols, Items: items}, points).Values
	if values == nil {
		return false
	}
	// A range is to cover about two bins.
	matches := estimate(c, &plan.Join{Kind: plan.Inner, Keys: j.Keys, Filter: j.Filter}, left, right).Rows
	spread := values.Column(col)
	// Were each to cover them all, that would make no more rows than there are pairs.
	pairs := j.Pairs(left, right)
	b := bins{first: spread.Min, count: math.Floor(min(2*pairs/matches, pairs/in[side].Logical().Rows, spread.Distinct, mostBins-1))}
	if b.width = (spread.Max - spread.Min) / b.count; !spread.Bounded || b.count < 2*manyPairs || !(b.width > 0) || math.IsInf(b.width, 0) {
		return false
	}
	series := plan.Call("generate_series", catalog.ArrayOf(catalog.BigInt.Type()), b.ofEnd(r.Low, 0), b.ofEnd(r.High, b.count))
	covered := plan.Item{Col: c.Columns.Keyed("bin", series.String()+" for "+r.Value.String(), catalog.BigInt.Type()), Expr: series}
	if left.Cols.Has(covered.Col) || right.Cols.Has(covered.Col) {
		return false // An earlier firing has made it.
	}
	// A range with two NULL ends holds even NULL.
	var keys [2]*plan.Scalar
	keys[side], keys[1-side] = c.Columns.Ref(covered.Col), b.ofEnd(near.End{At: r.Value, Open: r.Low.Open && r.High.Open}, 0)
	c.covered = c.covered.With(covered.Col, computed(c, keys[1-side], points.Cols, &items))
	inputs := slices.Clone(in)
	inputs[side] = c.Add(&plan.Unnest{Arrays: []plan.Item{covered}}, in[side])
	c.emitKeyed(*j, inputs, keys)
	return true
}

// bins divides the values from first on into parts of one width, numbered from 0 to count.
// Times count in days.
type bins struct{ first, width, count float64 }

// of returns the number of a value's bin, or NULL for NULL. NaN is in the last.
func (b bins) of(value *plan.Scalar) *plan.Scalar {
	s, unit := asDouble(value)
	t, whole := s.Type, catalog.BigInt.Type()
	s = plan.Call("floor", t, plan.Call(plan.Div, t, plan.Call(plan.Sub, t, s, double(b.first*unit)), double(b.width*unit)))
	arms := []*plan.Scalar{plan.Test(plan.IsNull, value), plan.Null(whole)}
	if value.Type.HasDate() {
		// An infinite time has no epoch, and would else be in the first. Not every engine can spell one.
		late := map[catalog.TypeKind]string{catalog.Date: "9999-01-01", catalog.Timestamp: "9999-01-01 00:00:00", catalog.TimestampTZ: "9999-01-01 00:00:00+00"}
		arms = append(arms, plan.Test(plan.Ge, value, plan.Literal(late[value.Type.Kind], value.Type)), plan.Int(int64(b.count)))
	}
	s = plan.Call("least", t, plan.Call("greatest", t, s, double(0)), double(b.count))
	return plan.Call(plan.Case, whole, append(arms, plan.Call(plan.Cast, whole, s))...)
}

// ofEnd is of for an end of a range, which if it is open reaches the bin last.
func (b bins) ofEnd(end near.End, last float64) *plan.Scalar {
	s := b.of(end.At)
	if end.Open {
		s = plan.Call(plan.Coalesce, s.Type, s, plan.Int(int64(last)))
	}
	return s
}
