package plan

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan/function"
)

// CanFail reports whether s, which may be nil, could raise an error in some rows
// and not in others. Decimal arithmetic widens its result, and a date is far
// from the end of its range, so neither is taken to overflow.
func (s *Scalar) CanFail() bool { return s != nil && s.fails }

// raises reports whether the call itself can fail, whatever its arguments do.
func (s *Scalar) raises() bool {
	switch s.Func {
	case "":
		return false
	case Cast:
		return !holdsAll(s.Type, s.Args[0].Type)
	case Add, Sub, Mul, Div, Mod, Neg:
		if s.Type.HasDate() {
			return !s.Args[0].Constant() && !s.Args[len(s.Args)-1].Constant()
		}
		if s.Func == Mod && s.Type.Numeric() {
			return !Arguments(s.Args[1:])[0].SafeDivisor()
		}
		return s.Type.Integral() || !s.Type.Numeric()
	}
	if s.Func.Operator() {
		return false
	}
	f := s.Function()
	return !f.Infallible && (f.SafeFor == nil || len(s.Args) == 0 || !f.SafeFor(Arguments(s.Args)))
}

// holdsAll reports whether every value of one type can be cast to another.
func holdsAll(to, from catalog.Type) bool {
	if from.Numeric() && to.Numeric() {
		wider, _ := function.Widen(from, to)
		return wider == to
	}
	return to == from || to.Kind == catalog.Varchar || from.Kind == catalog.Boolean && to.Integral() || from.HasDate() && to.HasDate()
}
