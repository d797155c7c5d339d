package estimate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/collect"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/effort"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// datum is the value of an expression. A computed number has no text.
type datum struct {
	stats.Value
	null bool
}

var null = datum{null: true}

func number(x float64) datum {
	return datum{Value: stats.Value{Number: x}, null: math.IsNaN(x) || math.IsInf(x, 0)}
}

func text(s string) datum { return datum{Value: stats.Value{Text: s}} }

func boolean(b bool) datum {
	if b {
		return number(1)
	}
	return number(0)
}

func (d datum) isTrue() bool { return !d.null && d.Number != 0 }

// program computes an expression for the row of that number. It serves only
// estimates, so it may round where an engine would not.
type program func(row int) datum

// compiler turns expressions into programs. It gives the program of a column, or
// nil if the column's values are not at hand.
type compiler func(props.ColID) program

// literalValue returns the value of s, if that is a literal other than NULL.
func literalValue(s *plan.Scalar) (stats.Value, bool) {
	if s == nil || !s.IsLiteral() || s.Null {
		return stats.Value{}, false
	}
	return parsed(s.Value, s.Type)
}

// parsed returns the value that a text spells, as statistics hold it.
func parsed(text string, t catalog.Type) (stats.Value, bool) {
	v, ok := t.Order().Parse(text)
	switch {
	case t.Kind == catalog.UUID:
		v.Text = strings.ToLower(text)
	case len(text) > collect.LongestValue:
		// Statistics have only the start of a long text, so that is what can be compared.
		v.Text = fmt.Sprintf("%.*s", collect.LongestValue, text)
	}
	return v, ok || infinite(text, t)
}

// infinite reports whether a text spells a value past all others, as NaN is too.
func infinite(text string, t catalog.Type) bool {
	return t.Order() != stats.Text && slices.Contains([]string{"infinity", "inf", "nan"}, strings.ToLower(strings.TrimLeft(text, "+-")))
}

// constantValue is literalValue for any constant that can be computed.
func constantValue(s *plan.Scalar) (stats.Value, bool) {
	if s.IsLiteral() || !s.Constant() {
		return literalValue(s)
	}
	p := compiler(nil).compile(s)
	if p == nil {
		return stats.Value{}, false
	}
	return spelt(p(0).Value, s.Type), !p(0).null
}

// spelt gives a computed value of a type its text.
func spelt(v stats.Value, t catalog.Type) stats.Value {
	switch scale := t.Order(); {
	case v.Text != "":
	case scale == stats.Number:
		v.Text = strconv.FormatFloat(v.Number, 'f', -1, 64)
	case scale == stats.Truth:
		v.Text = strconv.FormatBool(v.Number != 0)
	case t.Kind == catalog.Date:
		v.Text = moment(v.Number).Format(time.DateOnly)
	case scale == stats.Time:
		v.Text = moment(v.Number).Format("2006-01-02 15:04:05.999")
	}
	return v
}

func moment(days float64) time.Time {
	const limit = 1e8
	return time.UnixMilli(int64(math.Round(max(-limit, min(days, limit)) * millisPerDay))).UTC()
}

const millisPerDay = 24 * 60 * 60 * 1000

// valueTest returns a predicate on one column as a test of its values, or nil.
func valueTest(s *plan.Scalar) func(stats.Value) bool {
	// Statistics list far fewer values than a sample has, so patterns are affordable.
	if effort.OfCalls(s) > effort.Most {
		return nil
	}
	var current datum
	p := compiler(func(props.ColID) program { return func(int) datum { return current } }).compile(s)
	if p == nil {
		return nil
	}
	return func(v stats.Value) bool {
		current.Value = v
		return p(0).isTrue()
	}
}

// bounded is compile for an expression that is to be computed many times. It also
// returns nil for one that would take too long.
func (c compiler) bounded(s *plan.Scalar) program {
	if effort.Of(s) > effort.Most {
		return nil
	}
	return c.compile(s)
}

// compile returns nil for an expression that it cannot compute.
func (c compiler) compile(s *plan.Scalar) program {
	switch s = alike(s); {
	case s.Volatile:
		return nil
	case s.Col != 0:
		return c(s.Col)
	case s.IsLiteral():
		return compileLiteral(s)
	}
	args := make([]program, len(s.Args))
	for i, arg := range s.Args {
		if args[i] = c.compile(arg); args[i] == nil {
			return nil
		}
	}
	if p := compileLogic(s, args); p != nil {
		return p
	}
	f := strictFunction(s)
	if f == nil {
		return nil
	}
	// Literals are put in place once.
	values, varying := make([]stats.Value, len(args)), make([]int, 0, len(args))
	for i, arg := range s.Args {
		if arg.IsLiteral() && !arg.Null {
			values[i] = args[i](0).Value
		} else {
			varying = append(varying, i)
		}
	}
	return func(row int) datum {
		for _, i := range varying {
			d := args[i](row)
			if d.null {
				return null
			}
			values[i] = d.Value
		}
		return f(values)
	}
}

func compileLiteral(s *plan.Scalar) program {
	v, ok := literalValue(s)
	if s.Type.Kind == catalog.Interval {
		v.Number, ok = interval.Days(s.Value)
	}
	if !ok && !s.Null {
		return nil
	}
	return func(int) datum { return datum{v, s.Null} }
}

// compileLogic knows the functions that may have a value where an argument is NULL.
func compileLogic(s *plan.Scalar, args []program) program {
	switch s.Func {
	case plan.And, plan.Or:
		deciding := s.Func == plan.Or
		return func(row int) datum {
			result := boolean(!deciding)
			for _, arg := range args {
				if d := arg(row); d.null {
					result = null
				} else if d.isTrue() == deciding {
					return d
				}
			}
			return result
		}
	case plan.IsNull:
		return func(row int) datum { return boolean(args[0](row).null) }
	case plan.NotDistinct:
		scale := s.Args[0].Type.Order()
		return func(row int) datum {
			a, b := args[0](row), args[1](row)
			return boolean(a.null == b.null && (a.null || scale.Compare(a.Value, b.Value) == 0))
		}
	case plan.In:
		return compileIn(s, args[0])
	case plan.Coalesce:
		return func(row int) datum {
			for _, arg := range args {
				if d := arg(row); !d.null {
					return d
				}
			}
			return null
		}
	case "greatest", "least":
		return compileExtreme(s, args)
	case "concat":
		return compileConcat(s.Args, args, "")
	case "concat_ws":
		if separator, ok := literalValue(s.Args[0]); ok {
			return compileConcat(s.Args[1:], args[1:], separator.Text)
		}
	case plan.Case:
		return func(row int) datum {
			rest := args
			for ; len(rest) > 1; rest = rest[2:] {
				if rest[0](row).isTrue() {
					return rest[1](row)
				}
			}
			return rest[0](row)
		}
	}
	return nil
}

func compileExtreme(s *plan.Scalar, args []program) program {
	scale, greatest := s.Type.Order(), s.Func == "greatest"
	return func(row int) datum {
		best := null
		for _, arg := range args {
			if d := arg(row); !d.null && (best.null || scale.Compare(d.Value, best.Value) > 0 == greatest) {
				best = d
			}
		}
		return best
	}
}

func compileIn(s *plan.Scalar, subject program) program {
	scale := s.Args[0].Type.Order()
	list, ok := constantList(s.Args[1:], scale)
	if !ok {
		return nil
	}
	hasNull := slices.ContainsFunc(s.Args[1:], func(s *plan.Scalar) bool { return s.Null })
	has := func(v stats.Value) bool { _, found := slices.BinarySearchFunc(list, v, scale.Compare); return found }
	if scale == stats.Text {
		texts := make(map[string]bool, len(list))
		for _, v := range list {
			texts[v.Text] = true
		}
		has = func(v stats.Value) bool { return texts[v.Text] }
	}
	return func(row int) datum {
		d := subject(row)
		found := has(d.Value)
		if d.null || hasNull && !found {
			return null
		}
		return boolean(found)
	}
}

// constantList returns the different values of constants, ascending, less NULL.
func constantList(constants []*plan.Scalar, scale stats.Scale) ([]stats.Value, bool) {
	list := make([]stats.Value, 0, len(constants))
	for _, s := range constants {
		if v, ok := constantValue(s); ok && s.Type.Order() == scale {
			list = append(list, v)
		} else if !s.Null {
			return nil, false
		}
	}
	slices.SortFunc(list, scale.Compare)
	return slices.CompactFunc(list, func(a, b stats.Value) bool { return scale.Compare(a, b) == 0 }), true
}
