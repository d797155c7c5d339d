package typing

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Call returns a call of the scalar function with DuckDB's, Presto's or PostgreSQL's name. A
// function that it does not know passes through with an unknown type.
func Call(name string, args ...*plan.Scalar) (*plan.Scalar, error) {
	switch {
	case name == "coalesce" || (name == "ifnull" || name == "nvl") && len(args) == 2:
		return Choose(plan.Coalesce, args...)
	case name == "greatest" || name == "least":
		return Choose(plan.Func(name), args...)
	case name == "list_value" || name == "list_pack":
		return Array(args...)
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
	case (name == "overlaps" || name == "width_bucket" || name == "date_bin") && slices.ContainsFunc(args, untyped):
		return Apply(function.Lookup(name), args...)
	case name == "array_remove" && len(args) == 2:
		return arrayRemove(args[0], args[1])
	case name == "overlaps" && len(args) == 4:
		return overlaps(args)
	case name == "width_bucket" && len(args) == 4:
		return widthBucket(args)
	case name == "date_bin" && len(args) == 3:
		return dateBin(args)
	case (name == "to_date" || name == "to_timestamp") && len(args) == 2 && args[0].Type.Kind == catalog.Varchar && isString(args[1]):
		if at, err := parseInstant(name, args[0], args[1]); at != nil || err != nil {
			return at, err
		}
	case name == "make_interval":
		return makeInterval(args)
	case name == "substring" && len(args) > 1 && isPattern(args[1]):
		return substringMatching(args)
	case (name == "lpad" || name == "rpad") && len(args) > 1:
		return pad(name, args)
	case (name == "chr" || name == "factorial") && len(args) == 1:
		return Apply(function.Lookup(name), narrowed(args[0]))
	case slices.Contains([]string{"if", "ifnull", "nvl", "mod", "date_add", "date"}, name):
		return nil, function.CannotTake(name, plan.Arguments(args))
	case name == "concat" && len(args) > 0 || name == "split_part":
		return plan.Call(plan.Func(name), textual(args), args...), nil
	}
	return Apply(plan.Func(name).Function(), args...)
}

// Apply returns a typed call of a scalar function of the registry.
func Apply(f *function.Function, args ...*plan.Scalar) (*plan.Scalar, error) {
	args, t, err := resolve(f, args)
	if f.Volatile {
		return plan.VolatileCall(plan.Func(f.Name), t, args...), err
	}
	return plan.Call(plan.Func(f.Name), t, args...), err
}

// resolve returns the arguments as f takes them, and the type of its result.
func resolve(f *function.Function, args []*plan.Scalar) ([]*plan.Scalar, catalog.Type, error) {
	if f.Resolve == nil && f.Signatures == "" {
		return args, catalog.Type{}, nil
	}
	signature, err := f.Bind(plan.Arguments(args))
	if len(signature.Params) > 0 {
		args = slices.Clone(args)
	}
	for i := 0; i < min(len(args), len(signature.Params)) && err == nil; i++ {
		switch t, arg := signature.Params[i], args[i]; {
		case t.Kind == catalog.Unknown:
		case arg.Func == plan.Lambda:
			var body *plan.Scalar
			if body, err = Cast(arg.Body(), t); err == nil {
				args[i] = plan.LambdaOf(arg.Args[:len(arg.Args)-1], body)
			}
		default:
			args[i], err = Cast(arg, t)
		}
	}
	return args, signature.Result, err
}

// Concat returns a || b.
func Concat(a, b *plan.Scalar) *plan.Scalar {
	t := textual([]*plan.Scalar{a, b})
	if a.Type.Kind == catalog.Blob && b.Type.Kind == catalog.Blob {
		t = a.Type
	}
	if a.Type.Nested() || b.Type.Nested() {
		t, _ = Common(Choice, a, b)
	}
	return plan.Call(plan.Concat, t, a, b)
}

// textual returns varchar, unless the arguments may be lists or bytes.
func textual(args []*plan.Scalar) catalog.Type {
	if slices.ContainsFunc(args, func(s *plan.Scalar) bool { return !s.Type.Holds(catalog.Unknown, catalog.Blob, catalog.Array) }) {
		return catalog.Varchar.Type()
	}
	return catalog.Type{}
}

// Match returns a call of a function that tests strings, such as Like.
func Match(f plan.Func, args ...*plan.Scalar) (*plan.Scalar, error) {
	for _, arg := range args {
		if arg.Type.Kind != catalog.Varchar && arg.Type.Kind != catalog.JSON && arg.Type.Kind != catalog.Unknown {
			return nil, fmt.Errorf("a pattern match needs strings, not %s", arg.Type)
		}
	}
	args, _, err := Unify(Choice, args...)
	return plan.Test(f, args...), err
}

// ReturnsSet reports whether a function returns rows, in any of the dialects.
func ReturnsSet(name string) bool { return plan.Func(name).Function().Kind == function.Table }

// Listed reports whether DuckDB has a function or an operator of that name.
func Listed(name string) bool {
	return function.Lookup(name) != nil && !strings.HasPrefix(name, function.TrinoPrefix)
}

// Reserved reports whether a function's name would pose as one of the planner's
// operators, or is no plain name, so that it cannot pass through.
func Reserved(name string) bool {
	return name == "" || name == "ilike" || plan.Func(name).Operator() && plan.Func(name) != plan.Coalesce ||
		strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
