package near

import (
	"slices"

	"github.com/weir/weir/plan"
)

// Range says that two terms are both true only where a number or a time lies between two
// others of its type, as in t BETWEEN valid_from AND valid_to. If both ends are open and NULL,
// the value may be NULL too.
type Range struct {
	Value     *plan.Scalar
	Low, High End
}

// End is one end of a range.
type End struct {
	At *plan.Scalar
	// Open is set if the term may also be true where At is NULL.
	Open bool
	Term *plan.Scalar
}

// Ranges returns the ranges among the terms of a condition that its bands do not have.
func Ranges(terms []*plan.Scalar, bands []Band) (ranges []Range) {
	if len(terms) < 2 {
		return nil
	}
	var orders [][2]End
	for _, term := range terms {
		banded := slices.ContainsFunc(bands, func(b Band) bool { return slices.Contains(b.Terms, term) })
		if less, more, ok := ordered(term); ok && !banded && len(orders) < 2*mostBands {
			orders = append(orders, [2]End{less, more})
		}
	}
	for i, from := range orders {
		for k, to := range orders {
			if i != k && from[1].At.Equal(to[0].At) && !from[1].Open && !to[0].Open {
				ranges = append(ranges, Range{Value: from[1].At, Low: from[0], High: to[1]})
			}
		}
	}
	return ranges
}

// ordered reads an inequality of two values that are not constant, perhaps with "OR x IS NULL"
// for one of them.
func ordered(term *plan.Scalar) (less, more End, ok bool) {
	s := term
	var null *plan.Scalar
	if at := slices.IndexFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Func == plan.IsNull }); s.Func == plan.Or && len(s.Args) == 2 && at >= 0 {
		null, s = s.Args[at].Args[0], s.Args[1-at]
	}
	end := func(at *plan.Scalar) End {
		return End{At: at, Term: term, Open: null != nil && (at.Equal(null) || at.NullOn().Has(null.Col))}
	}
	switch s.Func {
	case plan.Lt, plan.Le:
		less, more = end(s.Args[0]), end(s.Args[1])
	case plan.Gt, plan.Ge:
		less, more = end(s.Args[1]), end(s.Args[0])
	default:
		return less, more, false
	}
	t := less.At.Type
	return less, more, t == more.At.Type && (t.Numeric() || t.HasDate()) && !term.Volatile &&
		!less.At.Cols().Empty() && !more.At.Cols().Empty() && (null == nil || less.Open || more.Open)
}
