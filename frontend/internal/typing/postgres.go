package typing

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// This file gives PostgreSQL's meaning to calls for which DuckDB has none.

// Repeats returns about how many more times a call of a built-in function may write each argument.
func Repeats(name string) int {
	switch name {
	case "overlaps", "width_bucket", "to_char":
		return 12
	case "date_bin", "array_remove":
		return 2
	}
	return 0
}

// overlaps is (a, b) OVERLAPS (c, d), where b and d may be lengths.
func overlaps(args []*plan.Scalar) (_ *plan.Scalar, err error) {
	bounds := slices.Clone(args)
	for end := 1; end < len(bounds) && err == nil; end += 2 {
		if bounds[end].Type.Kind == catalog.Interval {
			bounds[end], err = Arithmetic(plan.Add, bounds[end-1], bounds[end])
		}
	}
	if err != nil {
		return nil, err
	}
	bounds, t, err := Unify(Inequality, bounds...)
	if err != nil || !t.HasDate() && !t.HasClock() {
		return nil, function.CannotTake("OVERLAPS", plan.Arguments(args))
	}
	return Apply(function.Lookup("overlaps"), bounds...)
}

// widthBucket computes in decimals, unless an argument is a floating-point number.
func widthBucket(args []*plan.Scalar) (*plan.Scalar, error) {
	t, err := Common(Choice, args[:3]...)
	if err != nil || !t.Numeric() || !args[3].Type.Integral() && !isNull(args[3]) {
		return nil, function.CannotTake("width_bucket", plan.Arguments(args))
	}
	wide := catalog.Double.Type()
	if isExact(t) {
		wide = catalog.DecimalType(catalog.MaxPrecision, int(t.Scale))
	}
	return callAs("width_bucket", args, wide, wide, wide, catalog.BigInt.Type())
}

// callAs calls a function of the registry with its arguments cast to the given types.
func callAs(name string, args []*plan.Scalar, types ...catalog.Type) (_ *plan.Scalar, err error) {
	args = slices.Clone(args)
	for i, t := range types {
		if args[i], err = Cast(args[i], t); err != nil {
			return nil, err
		}
	}
	return Apply(function.Lookup(name), args...)
}

// dateBin is date_bin(stride, at, origin).
func dateBin(args []*plan.Scalar) (*plan.Scalar, error) {
	t, err := Common(Choice, args[1:]...)
	if err != nil || !t.HasDate() {
		return nil, function.CannotTake("date_bin", plan.Arguments(args))
	}
	t = max(t.Kind, catalog.Timestamp).Type()
	return callAs("date_bin", args, catalog.Interval.Type(), t, t)
}

// IntervalParts returns the names of make_interval's parameters.
func IntervalParts() []string { return strings.Fields("years months weeks days hours mins secs") }

// makeInterval takes nil for an argument that is left out. One whole unit is a plain interval, which
// estimates and bands can read. Several stay a call, since not every engine can add months to days.
func makeInterval(args []*plan.Scalar) (*plan.Scalar, error) {
	units := strings.Fields("year month week day hour minute second")
	if len(args) > len(units) {
		return nil, fmt.Errorf("make_interval takes up to %d arguments", len(units))
	}
	all, types := slices.Repeat([]*plan.Scalar{Integer(0)}, len(units)), slices.Repeat([]catalog.Type{catalog.Integer.Type()}, len(units))
	types[len(units)-1] = catalog.Double.Type()
	var given []int
	for i, n := range args {
		switch {
		case n == nil || isInteger(n) && n.Value == "0":
		case !n.Type.Integral() && n.Type.Kind != catalog.Unknown && units[i] != "second":
			return nil, fmt.Errorf("make_interval needs a whole number of %ss, not %s", units[i], n.Type)
		default:
			all[i], given = n, append(given, i)
		}
	}
	if len(given) != 1 || !all[given[0]].Type.Integral() {
		return callAs("make_interval", all, types...)
	}
	n, unit := all[given[0]], units[given[0]]
	if isInteger(n) {
		return plan.Literal(n.Value+" "+unit, catalog.Interval.Type()), nil
	}
	return Arithmetic(plan.Mul, plan.Literal("1 "+unit, catalog.Interval.Type()), n)
}

// arrayRemove gives a quoted literal the type of the elements.
func arrayRemove(array, element *plan.Scalar) (_ *plan.Scalar, err error) {
	if isString(element) && array.Type.Elem().Kind != catalog.Unknown {
		if element, err = Cast(element, array.Type.Elem()); err != nil {
			return nil, err
		}
	}
	return Apply(function.Lookup("array_remove"), array, element)
}

// isPattern reports whether s is a string that DuckDB would not take for a position.
func isPattern(s *plan.Scalar) bool {
	if !isString(s) {
		return false
	}
	_, err := strconv.ParseFloat(strings.TrimSpace(s.Value), 64)
	_, notWhole := strconv.ParseInt(strings.TrimSpace(s.Value), 0, 64)
	return err != nil && notWhole != nil || !strings.ContainsAny(s.Value, "0123456789")
}

// otherwiseInPOSIX finds what PostgreSQL reads otherwise than RE2: a choice, of which
// it takes the longest, as it does of a repeated group; a lazy quantifier, which may decide for the whole
// pattern; \b; flags; and a class such as [:alpha:], which is not only ASCII.
var otherwiseInPOSIX = regexp.MustCompile(`^(?:\\.|\[[^\]]+\]|[^\\\[])*?(?:\||[*+?}]\?|\\[bB]|\(\?[^:]|\)[*+?{])|\[:\w+:\]`)

// substringMatching is substring(s FROM 'pattern'): the first group of the first match, or
// all of it if there is no group.
func substringMatching(args []*plan.Scalar) (*plan.Scalar, error) {
	pattern, err := regexp.Compile(args[1].Value)
	if len(args) > 2 || err != nil || otherwiseInPOSIX.MatchString(args[1].Value) {
		return nil, errors.New(`substring does not support an escape character, or a pattern with |, \b, flags, a lazy quantifier, a repeated group, a named class or what RE2 lacks; use regexp_extract`)
	}
	matches, err := Call("regexp_extract_all", args[0], String("(?s)"+args[1].Value), Integer(int64(min(pattern.NumSubexp(), 1))))
	if err != nil {
		return nil, err
	}
	return Subscript(matches, Integer(1))
}

// pad is lpad or rpad, with a length of any integral type, and by default spaces.
func pad(name string, args []*plan.Scalar) (*plan.Scalar, error) {
	args = append([]*plan.Scalar{args[0], narrowed(args[1])}, args[2:]...)
	if len(args) == 2 {
		args = append(args, String(" "))
	}
	return Apply(function.Lookup(name), args...)
}

// narrowed casts a wider whole number to an integer, which fails if it does not fit.
func narrowed(s *plan.Scalar) *plan.Scalar {
	if s.Type.Integral() && s.Type.Kind > catalog.Integer {
		s, _ = Cast(s, catalog.Integer.Type()) // which takes any number
	}
	return s
}

// depth returns how many dimensions an array has, or 0 for another type.
func depth(t catalog.Type) int {
	if t.Kind != catalog.Array {
		return 0
	}
	return 1 + depth(t.Elem())
}

// Append returns a || b, where one may be an array and the other an element for it.
func Append(a, b *plan.Scalar) (_ *plan.Scalar, err error) {
	if depth(a.Type) == depth(b.Type) {
		return Concat(a, b), nil
	}
	sides, short := []*plan.Scalar{a, b}, 0
	if depth(b.Type) < depth(a.Type) {
		short = 1
	}
	switch element := sides[short]; {
	case element.Type.Holds(catalog.Unknown): // NULL and [] have any depth.
		return Concat(a, b), nil
	case isString(element) && strings.ContainsAny(element.Value, "{["):
		return nil, fmt.Errorf("%s beside || may be an array or an element; cast it to an array, or write ARRAY[%[1]s]", element)
	case isString(element) && sides[1-short].Type.Elem().Kind != catalog.Unknown:
		sides[short], err = Cast(element, sides[1-short].Type.Elem())
	}
	if err == nil {
		sides[short], err = Array(sides[short])
	}
	if err == nil {
		sides, _, err = Unify(Choice, sides...)
	}
	if err != nil {
		return nil, err
	}
	return Call("list_concat", sides...)
}

// untyped reports whether s has a type that only the engine knows.
func untyped(s *plan.Scalar) bool { return s.Type.Kind == catalog.Unknown && !isNull(s) }
