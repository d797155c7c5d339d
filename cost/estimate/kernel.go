package estimate

import (
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
)

// kernel computes a call whose arguments are not NULL.
type kernel func(args []stats.Value) datum

func strictFunction(s *plan.Scalar) kernel {
	if len(s.Args) == 0 {
		return nil
	}
	scale := s.Args[0].Type.Order()
	switch s.Func {
	case plan.Not:
		return func(a []stats.Value) datum { return boolean(a[0].Number == 0) }
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		if scale == stats.None && s.Args[0].Type.Kind != catalog.Interval || scale != s.Args[1].Type.Order() {
			return nil
		}
		holds := outcomes(s.Func)
		return func(a []stats.Value) datum { return boolean(holds[1+scale.Compare(a[0], a[1])]) }
	case plan.Cast, plan.TryCast:
		return castFunction(s.Args[0].Type, s.Type)
	}
	if f := dateFunction(s); f != nil {
		return f
	}
	if s.Func == plan.Concat && len(s.Args) == 2 && scale != stats.None && s.Args[1].Type.Order() != stats.None {
		return func(a []stats.Value) datum {
			return text(spelt(a[0], s.Args[0].Type).Text + spelt(a[1], s.Args[1].Type).Text)
		}
	}
	if s.Args[0].Type.Kind == catalog.Varchar {
		return textFunction(s)
	}
	if scale == stats.Number || scale == stats.Time {
		return numberFunction(s)
	}
	return nil
}

// outcomes says whether a comparison holds for less, equal and greater.
func outcomes(f plan.Func) [3]bool {
	return [3]bool{f == plan.Ne || f == plan.Lt || f == plan.Le, f == plan.Eq || f == plan.Le || f == plan.Ge, f == plan.Ne || f == plan.Gt || f == plan.Ge}
}

func castFunction(from, to catalog.Type) kernel {
	switch {
	case from.Order() == stats.None || to.Order() == stats.None:
	case to.Kind == catalog.Varchar:
		return func(a []stats.Value) datum { return text(spelt(a[0], from).Text) }
	case from.Kind == catalog.Varchar:
		return func(a []stats.Value) datum {
			v, ok := parsed(strings.TrimSpace(a[0].Text), to)
			return datum{v, !ok}
		}
	case to.Kind == catalog.Date && from.Order() == stats.Time:
		return func(a []stats.Value) datum { return number(math.Floor(a[0].Number)) }
	case to.Integral() && !from.Integral() && from.Order() != stats.Text:
		return func(a []stats.Value) datum { return number(math.Round(a[0].Number)) }
	case from.Order() == to.Order():
		return func(a []stats.Value) datum { return datum{Value: a[0]} }
	}
	return nil
}

// wholly computes f on all the digits of a number whose last ones a float64 has lost, as
// of a 64-bit id, and leaves any other to rounded.
func wholly(f func(x, y int64) int64, rounded kernel) kernel {
	return func(a []stats.Value) datum {
		if math.Abs(a[0].Number) >= 1<<53 && a[1].Number >= 1 {
			if x, err := strconv.ParseInt(a[0].Text, 10, 64); err == nil {
				return number(float64(f(x, int64(a[1].Number))))
			}
		}
		return rounded(a)
	}
}

func numberFunction(s *plan.Scalar) kernel {
	unary := func(f func(float64) float64) kernel {
		if len(s.Args) != 1 {
			return nil
		}
		return func(a []stats.Value) datum { return number(f(a[0].Number)) }
	}
	binary := func(f func(x, y float64) float64) kernel {
		if len(s.Args) != 2 {
			return nil
		}
		return func(a []stats.Value) datum { return number(f(a[0].Number, a[1].Number)) }
	}
	switch s.Func {
	case plan.Add:
		return binary(func(x, y float64) float64 { return x + y })
	case plan.Sub:
		return binary(func(x, y float64) float64 { return x - y })
	case plan.Mul:
		return binary(func(x, y float64) float64 { return x * y })
	case plan.Div:
		return binary(func(x, y float64) float64 { return x / y })
	case "//":
		return binary(func(x, y float64) float64 { return math.Trunc(x / y) })
	case plan.Mod:
		return wholly(func(x, y int64) int64 { return x % y }, binary(math.Mod))
	case "power":
		return binary(math.Pow)
	case "&":
		and := func(x, y int64) int64 { return x & y }
		return wholly(and, binary(func(x, y float64) float64 { return float64(and(int64(x), int64(y))) }))
	case plan.Neg:
		return unary(func(x float64) float64 { return -x })
	case "abs":
		return unary(math.Abs)
	case "floor":
		return unary(math.Floor)
	case "ceil", "ceiling":
		return unary(math.Ceil)
	case "sqrt":
		return unary(math.Sqrt)
	case "trunc":
		return unary(math.Trunc)
	case "exp":
		return unary(math.Exp)
	case "ln":
		return unary(math.Log)
	case "log", "log10":
		return unary(math.Log10)
	case "log2":
		return unary(math.Log2)
	case "round":
		if len(s.Args) == 1 {
			return unary(math.Round)
		}
		return binary(func(x, digits float64) float64 {
			return math.Round(x*math.Pow10(int(digits))) / math.Pow10(int(digits))
		})
	}
	return nil
}
