// Package near finds conditions that hold two values near each other, however they are spelt:
//
//	b.t BETWEEN a.t - INTERVAL '1 hour' AND a.t
//	abs(a.x - b.x) < 5
//	b.t >= a.t AND date_diff('day', a.t, b.t) <= 7
//
// It also reads those that hold a value within a range, among the elements of an array, or
// on one side of another.
package near

import (
	"math"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// Band says that some terms are all true only where Min <= A - B <= Max, or where A and B
// are the same infinity or both NaN. A time counts in days. The band may be wider than the
// terms allow, and takes their arithmetic not to overflow.
type Band struct {
	// A and B are two numbers or two times, and cannot fail.
	A, B     *plan.Scalar
	Min, Max float64
	Terms    []*plan.Scalar

	// refusesNaN is set for A or B if a term is false where that alone is NaN.
	refusesNaN [2]bool
}

const (
	// mostDays is less than the difference of an infinite date and any timestamp, which DuckDB gives as a number.
	mostDays = 1e6
	// mostBands is how many pairs of values are followed through one condition.
	mostBands = 16
)

// Bands returns the bands among the terms of a condition.
func Bands(terms []*plan.Scalar) []Band {
	var bands []Band
	for _, term := range terms {
		switch args := term.Args; term.Func {
		case plan.Lt, plan.Le:
			bands = atMost(bands, term, args[0], args[1])
		case plan.Gt, plan.Ge:
			bands = atMost(bands, term, args[1], args[0])
		case plan.Eq:
			bands = atMost(atMost(bands, term, args[0], args[1]), term, args[1], args[0])
		}
	}
	return slices.DeleteFunc(bands, func(b Band) bool {
		// NaN is the greatest number, so it passes a - b >= -1 AND b - a >= -1.
		passesNaN := b.A.Type.Kind == catalog.Double && !b.refusesNaN[0] || b.B.Type.Kind == catalog.Double && !b.refusesNaN[1]
		return passesNaN || b.Max < b.Min || math.IsInf(b.Max-b.Min, 0) || b.A.Type.HasDate() && max(-b.Min, b.Max) > mostDays
	})
}

// atMost returns the bands, narrowed by a term that says less <= more.
func atMost(bands []Band, term, less, more *plan.Scalar) []Band {
	if term.Volatile || term.Cols().Len() < 2 {
		return bands
	}
	signs, inner := []float64{1}, less
	if calls(less, "abs") && exact(less.Type) {
		signs, inner = []float64{1, -1}, less.Args[0]
	}
	for _, sign := range signs {
		f := formOf(inner).times(sign).plus(formOf(more).times(-1))
		if !f.isDifference() {
			continue
		}
		at := slices.IndexFunc(bands, func(b Band) bool { return f.factorOf(b.A) != 0 && f.factorOf(b.B) != 0 })
		if at < 0 && len(bands) == mostBands {
			continue
		} else if at < 0 {
			at, bands = len(bands), append(bands, Band{A: f.parts[0].value, B: f.parts[1].value, Min: math.Inf(-1), Max: math.Inf(1)})
		}
		b := &bands[at]
		if factor := f.factorOf(b.A); factor > 0 {
			b.Max = min(b.Max, -f.low/factor)
		} else {
			b.Min = max(b.Min, -f.low/factor)
		}
		for i, value := range [2]*plan.Scalar{b.A, b.B} {
			b.refusesNaN[i] = b.refusesNaN[i] || !more.Cols().Intersects(value.Cols())
		}
		if !slices.Contains(b.Terms, term) {
			b.Terms = append(b.Terms, term)
		}
	}
	return bands
}

// Reversed returns the same band of B - A.
func (b Band) Reversed() Band { return Band{A: b.B, B: b.A, Min: -b.Max, Max: -b.Min, Terms: b.Terms} }
