package near

import (
	"math"
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

const (
	// SecondsPerDay turns the unit of a band of times into that of epoch.
	SecondsPerDay = 24 * 60 * 60
	// leastFactor and its inverse bound what a value may be multiplied by, so that
	// nothing is lost to underflow. It is also the part of a constant that is left for rounding.
	leastFactor = 1e-9
)

// form is an expression as a sum of multiples of values, and of a constant from low to high.
type form struct {
	parts     []part
	low, high float64
}

type part struct {
	value  *plan.Scalar
	factor float64
}

// formOf takes the arithmetic of s apart. What it cannot is one value.
func formOf(s *plan.Scalar) form {
	if f, ok := linear(s); ok {
		return f
	}
	return form{parts: []part{{s, 1}}}
}

// Amount returns about the value of a constant number, or the days of a constant interval.
func Amount(s *plan.Scalar) (float64, bool) {
	f, ok := linear(s)
	return (f.low + f.high) / 2, ok && len(f.parts) == 0
}

func linear(s *plan.Scalar) (form, bool) {
	switch args := s.Args; {
	case !exact(s.Type) && s.Type.Kind != catalog.Interval:
	case s.IsLiteral():
		return constant(s)
	case s.Func == plan.Cast && widens(s):
		return formOf(args[0]), true
	case s.Func == plan.Add: // A whole number beside a date counts days, as a form does.
		return formOf(args[0]).plus(formOf(args[1])), true
	case s.Func == plan.Sub:
		return formOf(args[0]).plus(formOf(args[1]).times(-1)), true
	case s.Func == plan.Mul && s.Type.Numeric() && args[0].IsLiteral():
		return scaled(args[1], args[0], 1)
	case s.Func == plan.Mul && s.Type.Numeric():
		return scaled(args[0], args[1], 1)
	case s.Func == plan.Div && s.Type.Kind == catalog.Double:
		return scaled(args[0], args[1], -1)
	case calls(s, "epoch") || calls(s, "to_unixtime") || calls(s, "date_part") && args[0].Value == "epoch":
		return formOf(args[len(args)-1]).times(SecondsPerDay), true
	case calls(s, "date_add") && len(args) == 3:
		n, ok := constant(args[1])
		shortest, longest := unitDays(interval.UnitOf(args[0].Value))
		doubt := 0.001 / SecondsPerDay // It may round to a millisecond.
		if s.Type.Kind == catalog.TimestampTZ && shortest >= 1 {
			doubt = 1 // It keeps the local time where the zone's offset changes.
		}
		return formOf(args[2]).plus(lasting(n.low, shortest, longest)).within(doubt), ok && longest > 0
	case calls(s, "date_diff") && len(args) == 3:
		// Either end may be cut to a whole unit.
		shortest, longest := unitDays(interval.UnitOf(args[0].Value))
		return formOf(args[2]).plus(formOf(args[1]).times(-1)).times(1 / shortest).within(2), shortest > 0 && shortest == longest
	}
	return form{}, false
}

// calls reports whether s calls the built-in function of that name, in either dialect.
func calls(s *plan.Scalar, name string) bool {
	return len(s.Args) > 0 && !s.Func.Operator() && s.Declared == nil && s.Function().Bare() == name
}

// exact reports whether values of a type are numbers or times with at least a double's precision.
func exact(t catalog.Type) bool { return t.Numeric() && t.Kind != catalog.Real || t.HasDate() }

// widens reports whether a cast keeps every value.
func widens(cast *plan.Scalar) bool {
	from, to := cast.Args[0].Type, cast.Type
	if to.HasDate() {
		return from.Kind == catalog.Date
	}
	wider, _ := function.Widen(from, to)
	return exact(from) && wider == to
}

// scaled returns s times a power of a literal.
func scaled(s, literal *plan.Scalar, power float64) (form, bool) {
	by, ok := constant(literal)
	f := formOf(s).times(math.Pow(by.low, power))
	extreme := func(p part) bool { return math.Abs(p.factor) < leastFactor || math.Abs(p.factor) > 1/leastFactor }
	return f, ok && by.low != 0 && literal.Type.Numeric() && !slices.ContainsFunc(f.parts, extreme)
}

// constant reads a finite number, or an interval of one unit.
func constant(s *plan.Scalar) (form, bool) {
	if !s.IsLiteral() {
		return form{}, false
	}
	if s.Type.Kind == catalog.Interval {
		n, unit := interval.Whole(s.Value)
		shortest, longest := unitDays(unit)
		return lasting(float64(n), shortest, longest), longest > 0
	}
	n, err := strconv.ParseFloat(s.Value, 64)
	return form{low: n, high: n}, err == nil && s.Type.Numeric() && exact(s.Type) && math.Abs(n) < 1/(leastFactor*leastFactor)
}

// unitDays returns how long a unit of time can be, or zeros.
func unitDays(unit interval.Unit) (shortest, longest float64) {
	switch unit {
	case interval.Month:
		return 28, 31
	case interval.Year:
		return 360, 366 // Compared with another interval, it is twelve times 30 days.
	}
	days := float64(unit.Seconds()) / SecondsPerDay
	return days, days
}

// lasting returns the length of n units.
func lasting(n, shortest, longest float64) form { return form{low: shortest, high: longest}.times(n) }

func (f form) times(by float64) form {
	out := form{parts: slices.Clone(f.parts), low: min(f.low*by, f.high*by), high: max(f.low*by, f.high*by)}
	for i := range out.parts {
		out.parts[i].factor *= by
	}
	return out
}

func (f form) plus(g form) form {
	return form{slices.Concat(f.parts, g.parts), f.low + g.low, f.high + g.high}.within(leastFactor * max(-f.low, f.high, -g.low, g.high))
}

// within returns f, give or take so much.
func (f form) within(margin float64) form { return form{f.parts, f.low - margin, f.high + margin} }

// isDifference reports whether f is a multiple of one value less another, and a constant.
func (f form) isDifference() bool {
	unfit := func(p part) bool { return !exact(p.value.Type) || p.value.CanFail() || p.value.Cols().Empty() }
	if len(f.parts) != 2 || slices.ContainsFunc(f.parts, unfit) {
		return false
	}
	a, b := f.parts[0], f.parts[1]
	return a.factor == -b.factor && a.value.Type.HasDate() == b.value.Type.HasDate() && !a.value.Cols().Intersects(b.value.Cols())
}

func (f form) factorOf(value *plan.Scalar) float64 {
	if at := slices.IndexFunc(f.parts, func(p part) bool { return p.value.Equal(value) }); at >= 0 {
		return f.parts[at].factor
	}
	return 0
}
