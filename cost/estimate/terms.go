package estimate

import (
	"math"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
)

// terms describes what each row adds to a total: the shares of the rows that add
// something and that are not NULL, and the means of the terms and of their squares.
type terms struct{ nonzero, present, sum, squares float64 }

// variance returns that of the terms that are not zero.
func (x terms) variance() float64 {
	mean := x.sum / max(x.nonzero, leastShare)
	return max(0, x.squares/max(x.nonzero, leastShare)-mean*mean)
}

// add mixes in the terms of a share of the rows.
func (x *terms) add(y terms, share float64) {
	*x = terms{x.nonzero + share*y.nonzero, x.present + share*y.present, x.sum + share*y.sum, x.squares + share*y.squares}
}

func term(value float64) terms {
	if value == 0 {
		return terms{present: 1}
	}
	return terms{1, 1, value, value * value}
}

func (a *aggregated) terms(name string) (x terms, ok bool) {
	in, each, share := a.grouping, term(1), 1.0
	switch ok = true; {
	case name == "count_if":
		share = selectivity(a.call.Args[0], in)
	case name != "count":
		each, ok = termsOf(a.call.Args[0], in)
	case len(a.call.Args) > 0:
		share = 1 - describe(a.call.Args[0], in).NullFraction
	}
	if a.call.Filter != nil {
		share *= selectivity(a.call.Filter, in)
	}
	x.add(each, share)
	return x, ok && x.squares < maxRows
}

// termsOf describes the values of a number, if statistics do.
func termsOf(s *plan.Scalar, in scope) (x terms, ok bool) {
	switch s = uncast(alike(s)); {
	case s.Null:
		return x, true
	case s.Func == plan.Case:
		for _, b := range branches(s, in) {
			y, ok := termsOf(b.result, in)
			if !ok {
				return x, false
			}
			x.add(y, b.share)
		}
		return x, true
	case s.Func == plan.Mul:
		a, okA := termsOf(s.Args[0], in)
		b, okB := termsOf(s.Args[1], in)
		return terms{a.nonzero * b.nonzero, a.present * b.present, a.sum * b.sum, a.squares * b.squares}, okA && okB
	}
	c := describe(s, in)
	if !c.Bounded || !s.Type.Numeric() {
		return x, false
	}
	x.add(c.terms(), c.present())
	return x, true
}

// terms describes the values of a bounded column that are not NULL.
func (c *column) terms() (x terms) {
	bounds, rest := []stats.Value{{Number: c.Min}, {Number: c.Max}}, 1.0
	if s := c.shape; s != nil {
		for _, v := range s.common {
			x.add(term(v.Number), v.Share/s.total)
		}
		if rest = s.rest / s.total; s.last > s.first {
			bounds = s.bounds[int(s.first) : int(math.Ceil(s.last))+1]
		}
	}
	buckets := len(bounds) - 1
	for i := range buckets {
		low, high := bounds[i].Number, bounds[i+1].Number
		mean := (low + high) / 2
		if i == buckets-1 && i > 0 && low > 0 {
			mean = math.Sqrt(low * high) // The last bucket thins out toward the greatest value.
		}
		y := term(mean)
		y.squares += (mean - low) * (high - mean) / 3
		x.add(y, rest/float64(buckets))
	}
	return x
}
