package rules

import (
	"math"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// number returns the value of a numeric literal.
func number(s *plan.Scalar) (float64, bool) {
	n, err := strconv.ParseFloat(s.Value, 64)
	return n, err == nil && s.Type.Numeric() && math.Abs(n) < noBound
}

// noBound is beyond any rank that is worth a limit.
const noBound = 1 << 40

// upperBound returns a value that no rank in col exceeds where s is true, or noBound.
func upperBound(s *plan.Scalar, col props.ColID) int64 {
	bound := int64(noBound)
	switch s.Func {
	case plan.And:
		for _, arg := range s.Args {
			bound = min(bound, upperBound(arg, col))
		}
	case plan.Or, plan.In:
		bound = 0
		for _, term := range alternatives(s) {
			bound = max(bound, upperBound(term, col))
		}
	case plan.IsNull:
		if s.Args[0].Col == col {
			bound = 0
		}
	case plan.Case:
		bound = caseBound(s, col, func(result *plan.Scalar) bool { return result.Null || result.IsBool(false) })
	case plan.Eq, plan.Le, plan.Lt, plan.Ge, plan.Gt:
		rank, literal, rising := s.Args[0], s.Args[1], s.Func != plan.Ge && s.Func != plan.Gt
		if !rank.Cols().Has(col) {
			rank, literal, rising = literal, rank, s.Func != plan.Le && s.Func != plan.Lt
		}
		if s.Func == plan.Eq && rank.Func == plan.Case {
			return caseBound(rank, col, func(flag *plan.Scalar) bool { return flag.Null || differ(flag, literal) })
		}
		added, isRank := addedTo(rank, col)
		if n, ok := largest(literal); ok && rising && isRank {
			if bound = int64(n - added); literal.Type.Integral() && (s.Func == plan.Lt || s.Func == plan.Gt) {
				bound--
			}
		}
	}
	return bound
}

// addedTo returns how much s is above the rank in col, if it is that but for a whole number. No rank
// that is worth a limit overflows an integer.
func addedTo(s *plan.Scalar, col props.ColID) (float64, bool) {
	switch {
	case s.Func == plan.Cast && (s.Type.Kind == catalog.Integer || !s.CanFail() && s.Type.Kind != catalog.Real && s.Type.Numeric()):
		return addedTo(s.Args[0], col)
	case (s.Func == plan.Add || s.Func == plan.Sub) && s.Type.Integral():
		before, isRank := addedTo(s.Args[0], col)
		n, ok := number(s.Args[1])
		if s.Func == plan.Sub {
			n = -n
		}
		return before + n, isRank && ok
	}
	return 0, s.Col == col
}

// largest returns the greatest value that a numeric literal, or a CASE of them, can have.
func largest(s *plan.Scalar) (most float64, ok bool) {
	if s.Func == plan.Cast && s.Type.Integral() && !s.CanFail() && s.Args[0].Type.Integral() {
		return largest(s.Args[0])
	} else if s.Func != plan.Case || s.CanFail() {
		return number(s)
	}
	for i, result := range s.Args {
		if (i%2 == 1 || i == len(s.Args)-1) && !result.Null {
			n, ok := largest(result)
			if !ok {
				return 0, false
			}
			most = max(most, n)
		}
	}
	return most, true
}

// caseBound returns a value that no rank in col exceeds where s is a CASE that picks
// a result which is not void, or noBound.
func caseBound(s *plan.Scalar, col props.ColID, void func(result *plan.Scalar) bool) (bound int64) {
	if s.Func != plan.Case || !void(s.Args[len(s.Args)-1]) {
		return noBound
	}
	for i := 0; i < len(s.Args)-1; i += 2 {
		if s.Args[i].CanFail() {
			return noBound
		}
		if !void(s.Args[i+1]) {
			bound = max(bound, upperBound(s.Args[i], col))
		}
	}
	return bound
}

// differ reports whether a and b are unequal literals of text or of whole numbers.
func differ(a, b *plan.Scalar) bool {
	if a.Type.Integral() && b.Type.Integral() {
		x, knowsX := number(a)
		y, knowsY := number(b)
		return knowsX && knowsY && x != y
	}
	return a.IsLiteral() && b.IsLiteral() && a.Type.Kind == catalog.Varchar && b.Type.Kind == catalog.Varchar && a.Value != b.Value
}
