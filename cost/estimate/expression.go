package estimate

import (
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

// describe returns the values that s takes.
func describe(s *plan.Scalar, in scope) column {
	switch s = alike(s); {
	case s.Col != 0:
		return in.values(s.Col)
	case s.IsLiteral():
		return describeLiteral(s)
	case s.Func == plan.Cast && s.Type.Kind == catalog.Interval && s.Args[0].IsLiteral() && !s.Args[0].Null:
		return describeLiteral(plan.Literal(s.Args[0].Value, s.Type))
	case s.Type.Kind == catalog.Boolean:
		return boolColumn(selectivity(s, in))
	case uncast(s) != s:
		c := describe(uncast(s), in)
		if c.Width, c.cells, c.literal = s.Type.Width(), nil, nil; widened(s) != uncast(s) {
			if c.shape = nil; c.Bounded && (s.Type.Kind == catalog.Date || s.Type.Integral()) {
				c.Domain = min(c.Domain, math.Ceil(c.Max)-math.Floor(c.Min)+1)
				c.Distinct = min(c.Distinct, c.Domain)
			}
		}
		return c
	}
	switch s.Func {
	case plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Mod, "//":
		return describeArithmetic(s, describe(s.Args[0], in), describe(s.Args[1], in))
	case plan.Case:
		return describeBranches(branches(s, in), in)
	case plan.Coalesce:
		return describeCoalesce(s, in)
	case plan.Try:
		return describe(s.Args[0], in)
	}
	if c, ok := describeDuration(s, in); ok {
		return c
	}
	if c, ok := describeDatePart(s, in); ok {
		return c
	}
	return describeCall(s, in)
}

// uncast strips the casts that leave values where they are on the numeric scale.
func uncast(s *plan.Scalar) *plan.Scalar {
	for s.Func == plan.Cast || s.Func == plan.TryCast {
		from := s.Args[0].Type
		if (!from.Numeric() || !s.Type.Numeric()) && (!from.HasDate() || !s.Type.HasDate()) {
			break
		}
		s = s.Args[0]
	}
	return s
}

// widened strips the casts that change no value.
func widened(s *plan.Scalar) *plan.Scalar {
	for uncast(s) != s && (s.Type.Kind >= s.Args[0].Type.Kind || s.Type.Integral() && s.Args[0].Type.Integral()) {
		s = s.Args[0]
	}
	return s
}

func describeLiteral(s *plan.Scalar) column {
	c := plainColumn(1, s.Type.Width())
	switch {
	case s.Null:
		c.NullFraction = 1
	case s.Type.Kind == catalog.Varchar:
		c.Width = float64(len(s.Value))
	case s.Type.Kind == catalog.Interval:
		c.Min, c.Bounded = interval.Days(s.Value)
	default:
		c.Min, c.Bounded = s.Type.Ordinal(s.Value)
	}
	c.Max, c.truth, c.literal = c.Min, truth(s, nil), s
	return c
}

// describeCall knows of most functions only that they give one result for each
// combination of arguments.
func describeCall(s *plan.Scalar, in scope) column {
	c := plainColumn(1, s.Type.Width())
	text, clamps := 0.0, (s.Func == "least" || s.Func == "greatest") && len(s.Args) == 2 && s.Args[1].IsLiteral() && s.Type.Numeric()
	for i, arg := range s.Args {
		a := describe(arg, in)
		if clamps && i == 0 && a.Bounded {
			if limit := describe(s.Args[1], in); limit.Bounded {
				return clamped(s.Func, a, limit)
			}
		}
		c.Distinct, c.Domain = min(c.Distinct*a.Distinct, maxRows), min(c.Domain*a.Domain, maxRows)
		c.NullFraction, c.guessed, c.opaque = max(c.NullFraction, a.NullFraction), c.guessed || a.guessed, c.opaque || a.opaque
		if arg.Type.Kind == catalog.Varchar {
			text += a.Width
		}
		if arg.Type.HasDate() && a.Bounded && s.Type.Kind == catalog.Varchar && !s.Func.Operator() {
			// A time is most often spelt to name its day or a longer period.
			c.Distinct, c.Domain = min(c.Distinct, a.Max-a.Min+1), min(c.Domain, a.Max-a.Min+1)
		}
		if s.Func == plan.Neg && a.Bounded {
			c.Min, c.Max, c.Bounded = -a.Max, -a.Min, true
		}
		if len(s.Args) == 1 && a.Bounded && slices.Contains([]plan.Func{"floor", "ceil", "ceiling", "round", "trunc"}, s.Func) {
			c.Min, c.Max, c.Bounded = math.Floor(a.Min), math.Ceil(a.Max), true
			c.Distinct, c.Domain = min(c.Distinct, c.Max-c.Min+1), min(c.Domain, c.Max-c.Min+1)
		}
	}
	if s.Func == "concat" || s.Func == "concat_ws" {
		c.NullFraction = 0 // They pass over NULLs.
	}
	if s.Type.Kind == catalog.Varchar && text > 0 {
		c.Width = text
	}
	if n, ok := substringLength(s); ok {
		// Text draws on far fewer letters than there are.
		const valuesPerLetter = 6
		most := math.Pow(valuesPerLetter, n)
		c.Distinct, c.Domain, c.Width = min(c.Distinct, most), min(c.Domain, most), min(c.Width, n)
	}
	if c.Distinct > 1 && !s.Func.Operator() && strictFunction(s) == nil && compileLogic(s, make([]program, len(s.Args))) == nil {
		c.opaque, c.guessed = true, true
	}
	if s.Volatile {
		c.Distinct, c.Domain, c.guessed = maxRows, maxRows, true
	}
	return c
}

// clamped describes the least or the greatest of a bounded number and a literal. The values beyond that become one.
func clamped(f plan.Func, c, limit column) column {
	e := c.ColumnEstimate
	if e.Min, e.Max = min(c.Min, limit.Min), min(c.Max, limit.Min); f == "greatest" {
		e.Min, e.Max = max(c.Min, limit.Min), max(c.Max, limit.Min)
	}
	if c.Max > c.Min {
		share := (e.Max - e.Min) / (c.Max - c.Min)
		e.Distinct, e.Domain = max(1, share*c.Distinct), max(1, share*c.Domain)
	}
	e.NullFraction = 0
	out := newColumn(e)
	out.guessed, out.opaque = c.guessed, c.opaque
	return out
}

func substringLength(s *plan.Scalar) (float64, bool) {
	substring := (s.Func == "substr" || s.Func == "substring") && len(s.Args) == 3
	if !substring && (s.Func != "left" && s.Func != "right" || len(s.Args) != 2) {
		return 0, false
	}
	length := uncast(s.Args[len(s.Args)-1])
	n, ok := length.Type.Ordinal(length.Value)
	return n, ok && n >= 0
}

func describeArithmetic(s *plan.Scalar, a, b column) column {
	e := a.ColumnEstimate
	e.Distinct, e.Domain, e.Width = a.Distinct*b.Distinct, a.Domain*b.Domain, s.Type.Width()
	e.NullFraction, e.Bounded = 1-a.present()*b.present(), a.Bounded && b.Bounded
	switch s.Func {
	case plan.Add:
		e.Min, e.Max = a.Min+b.Min, a.Max+b.Max
	case plan.Sub:
		e.Min, e.Max = a.Min-b.Max, a.Max-b.Min
	case plan.Mod:
		e.Min, e.Max, e.Bounded = 0, b.Max-1, b.Bounded
	case plan.Div, "//":
		e.Bounded = e.Bounded && (b.Min > 0 || b.Max < 0)
		b.Min, b.Max = 1/b.Max, 1/b.Min
		fallthrough
	default:
		p, q, r, t := a.Min*b.Min, a.Min*b.Max, a.Max*b.Min, a.Max*b.Max
		e.Min, e.Max = min(p, q, r, t), max(p, q, r, t)
	}
	if span := e.Max - e.Min + 1; e.Bounded && span >= 1 && (s.Type.Integral() || s.Type.Kind == catalog.Date) {
		e.Distinct, e.Domain = min(e.Distinct, span), min(e.Domain, span)
	}
	c := newColumn(e)
	c.guessed, c.opaque = a.guessed || b.guessed, a.opaque || b.opaque
	return c
}

// branch is a result of a CASE, and the share of the rows that get it.
type branch struct {
	result *plan.Scalar
	share  float64
}

func branches(s *plan.Scalar, in scope) []branch {
	var list []branch
	rest, args := 1.0, s.Args
	for ; len(args) > 1; args = args[2:] {
		share := rest * selectivity(args[0], in)
		list, rest = append(list, branch{args[1], share}), rest-share
	}
	return append(list, branch{args[0], rest})
}

func describeBranches(list []branch, in scope) column {
	parts, shares := make([]column, len(list)), make([]float64, len(list))
	for i, b := range list {
		parts[i], shares[i] = describe(b.result, in), b.share
	}
	return mixture(parts, shares)
}

func describeCoalesce(s *plan.Scalar, in scope) column {
	parts, shares := make([]column, len(s.Args)), make([]float64, len(s.Args))
	rest := 1.0
	for i, arg := range s.Args {
		if parts[i], shares[i] = describe(arg, in), rest; i == 0 && parts[0].aggregated != nil && parts[0].NullFraction == 0 {
			return parts[0]
		}
		if i < len(s.Args)-1 {
			shares[i] *= parts[i].present()
			parts[i].NullFraction = 0
		}
		rest -= shares[i]
	}
	return mixture(parts, shares)
}

const (
	daysPerYear = 365.2425
	epochYear   = 1970
)

func unitName(name string) string { return strings.TrimSuffix(strings.ToLower(name), "s") }

// timeUnit returns the length of a unit in days and, if the field of that name
// repeats, its first and last value.
func timeUnit(name string) (days, first, last float64) {
	switch unitName(name) {
	case "year":
		return daysPerYear, 0, 0
	case "quarter":
		return daysPerYear / 4, 1, 4
	case "month", "mon":
		return daysPerYear / 12, 1, 12
	case "week":
		return 7, 1, 53
	case "day":
		return 1, 1, 31
	case "dow", "dayofweek":
		return 1, 0, 6
	case "isodow":
		return 1, 1, 7
	case "doy", "dayofyear":
		return 1, 1, 366
	case "hour":
		return 1.0 / 24, 0, 23
	case "minute":
		return 1.0 / (24 * 60), 0, 59
	case "second":
		return 1.0 / (24 * 60 * 60), 0, 59
	}
	return 0, 0, 0
}

// describeDuration knows epoch and date_diff.
func describeDuration(s *plan.Scalar, in scope) (column, bool) {
	if countsSeconds(s) {
		seconds := describeLiteral(plan.Int(millisPerDay / 1000))
		return describeArithmetic(&plan.Scalar{Func: plan.Mul, Type: s.Type}, describe(s.Args[len(s.Args)-1], in), seconds), true
	}
	if s.Func != "date_diff" || len(s.Args) != 3 {
		return column{}, false
	}
	days, _, _ := timeUnit(s.Args[0].Value)
	if days == 0 {
		return column{}, false
	}
	from, to := describe(s.Args[1], in), describe(s.Args[2], in)
	from.Min, from.Max, to.Min, to.Max = from.Min/days, from.Max/days, to.Min/days, to.Max/days
	return describeArithmetic(&plan.Scalar{Func: plan.Sub, Type: s.Type}, to, from), true
}

// describeDatePart knows date_part, date_trunc, time_bucket and shorthands such as year.
func describeDatePart(s *plan.Scalar, in scope) (column, bool) {
	unit := string(s.Func)
	if (s.Func == "date_part" || s.Func == "date_trunc") && len(s.Args) == 2 {
		unit = s.Args[0].Value
	}
	days, first, last := timeUnit(unit)
	cuts := s.Func == "date_trunc" || s.Func == "time_bucket" && len(s.Args) == 2
	if s.Func == "time_bucket" && cuts {
		days, _ = interval.Days(s.Args[0].Value)
	}
	if days <= 0 || len(s.Args) == 0 {
		return column{}, false
	}
	date := describe(s.Args[len(s.Args)-1], in)
	c := date
	c.shape, c.cells, c.literal = nil, nil, nil
	switch {
	case cuts && date.Bounded:
		c.Domain = min(c.Domain, math.Floor((date.Max-date.Min)/days)+1)
	case cuts:
		c.Domain = max(1, c.Domain/max(1, days))
	case last > 0:
		c = countingColumn(first, last, 0)
	case date.Bounded:
		// Years differ in length, so look a day inside each end.
		c = countingColumn(epochYear+math.Floor((date.Min+1)/days), epochYear+math.Floor(max(date.Min+1, date.Max-1)/days), 0)
	default:
		c = plainColumn(date.Domain/days, 0)
	}
	c.Distinct, c.NullFraction, c.Width = min(c.Domain, date.Distinct), date.NullFraction, s.Type.Width()
	return c, true
}
