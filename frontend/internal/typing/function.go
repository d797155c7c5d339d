package typing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// Call returns a call of the scalar function with DuckDB's or Presto's name. A
// function that neither has passes through with an unknown type.
func Call(name string, args ...*plan.Scalar) (*plan.Scalar, error) {
	switch {
	case name == "coalesce" || name == "ifnull" && len(args) == 2:
		return Choose(plan.Coalesce, args...)
	case name == "greatest" || name == "least":
		return Choose(plan.Func(name), args...)
	case name == "if" && len(args) == 2:
		return Case(args[0], args[1], plan.Null(catalog.Type{}))
	case name == "if" && len(args) == 3:
		return Case(args...)
	case name == "mod" && len(args) == 2:
		return Arithmetic(plan.Mod, args[0], args[1])
	case name == "date_add" && len(args) == 2:
		return Arithmetic(plan.Add, args[0], args[1])
	case name == "date_add" && len(args) == 3:
		return dateAdd(args[0], args[1], args[2])
	case (name == "date" || name == "from_iso8601_date") && len(args) == 1:
		return Cast(args[0], catalog.Date.Type())
	case name == "from_unixtime" && len(args) == 1:
		return fromUnixTime(args[0])
	case name == "date_format" && len(args) == 2:
		return withDateFormat("strftime", args[0], args[1])
	case name == "date_parse" && len(args) == 2:
		return withDateFormat("strptime", args[0], args[1])
	case slices.Contains([]string{"if", "ifnull", "mod", "date_add", "date"}, name):
		return nil, cannotTake(name, args)
	case name == "concat" && len(args) > 0 || name == "split_part":
		return plan.Call(plan.Func(name), textual(args), args...), nil
	}
	name = scalarName(name)
	t, class, err := resultType(name, args)
	if class == "volatile" || name == "pg_sleep" {
		return plan.VolatileCall(plan.Func(name), t, args...), err
	}
	return plan.Call(plan.Func(name), t, args...), err
}

// Concat returns a || b.
func Concat(a, b *plan.Scalar) *plan.Scalar {
	t := textual([]*plan.Scalar{a, b})
	if a.Type.Kind == catalog.Blob && b.Type.Kind == catalog.Blob {
		t = a.Type
	}
	return plan.Call(plan.Concat, t, a, b)
}

// textual returns varchar, unless the arguments may be lists or bytes.
func textual(args []*plan.Scalar) catalog.Type {
	if slices.ContainsFunc(args, func(s *plan.Scalar) bool { return s.Type.Kind != catalog.Unknown && s.Type.Kind != catalog.Blob }) {
		return catalog.Varchar.Type()
	}
	return catalog.Type{}
}

// Match returns a call of a function that tests strings, such as Like.
func Match(f plan.Func, args ...*plan.Scalar) (*plan.Scalar, error) {
	for _, arg := range args {
		if arg.Type.Kind != catalog.Varchar && arg.Type.Kind != catalog.Unknown {
			return nil, fmt.Errorf("a pattern match needs strings, not %s", arg.Type)
		}
	}
	args, _, err := Unify(Choice, args...)
	return plan.Test(f, args...), err
}

// resultType returns the type and class of a call, by the signatures.
func resultType(name string, args []*plan.Scalar) (catalog.Type, string, error) {
	f := lookUp(name)
	if f.name == "" {
		return catalog.Type{}, "", nil
	}
	result, err := f.resolve(args)
	switch kind := kindOf(result); {
	case err != nil:
		return catalog.Type{}, f.class, err
	case kind == catalog.Decimal:
		return decimalResult(name, args), f.class, nil
	case name == "date_part" && kind == catalog.Double:
		return datePartType(args[0]), f.class, nil
	default:
		return kind.Type(), f.class, nil
	}
}

func datePartType(part *plan.Scalar) catalog.Type {
	if !isString(part) || slices.Contains([]string{"epoch", "julian", "jd"}, strings.ToLower(part.Value)) {
		return catalog.Double.Type()
	}
	return catalog.BigInt.Type()
}

// decimalResult returns the type of a function from a decimal to a decimal.
func decimalResult(name string, args []*plan.Scalar) catalog.Type {
	t := args[0].Type
	if t.Kind != catalog.Decimal {
		return catalog.Type{}
	}
	switch name {
	case "abs", "approx_quantile", "reservoir_quantile", "mad":
		return t
	case "floor", "ceil", "round", "trunc":
		if len(args) == 1 {
			return catalog.DecimalType(int(t.Precision), 0)
		}
		if digits, err := strconv.Atoi(args[1].Value); err == nil {
			return catalog.DecimalType(int(t.Precision), min(digits, int(t.Scale)))
		}
	}
	return catalog.Type{}
}

// ReturnsSet reports whether a function returns rows, in any of the dialects.
func ReturnsSet(name string) bool {
	switch name {
	case "unnest", "unlist", "generate_series", "generate_subscripts", "regexp_split_to_table", "string_to_table", "explode",
		"json_each", "json_each_text", "jsonb_each", "jsonb_each_text", "json_tree", "json_object_keys", "jsonb_object_keys",
		"json_array_elements", "json_array_elements_text", "jsonb_array_elements", "jsonb_array_elements_text", "jsonb_path_query":
		return true
	}
	return false
}

// Reserved reports whether a function's name would pose as one of the planner's
// operators, or is no plain name, so that it cannot pass through.
func Reserved(name string) bool {
	switch plan.Func(name) {
	case "", plan.And, plan.Or, plan.Not, plan.In, plan.Like, plan.Case, plan.Cast, plan.TryCast, plan.Neg, "ilike":
		return true
	default:
		return strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
}
