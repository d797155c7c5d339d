package substrait

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// standard translates the functions of Substrait's extensions that DuckDB lacks,
// or has with other arguments or another meaning. It returns nil for any other.
func (r *reader) standard(inv invocation) *plan.Scalar {
	switch args := inv.args; {
	case inv.native:
	case inv.name == "logb" && len(args) == 2:
		return r.call("log", args[1], args[0])
	case inv.name == "log1p" && len(args) == 1:
		return r.call("ln", r.checked(typing.Arithmetic(plan.Add, plan.Literal("1", catalog.Double.Type()), args[0])))
	case inv.name == "round":
		return r.rounded(inv)
	case inv.name == "octet_length" && len(args) == 1 && args[0].Type.Kind == catalog.Varchar:
		return r.call("strlen", args[0])
	case inv.name == "index_in" && len(args) == 2: // It counts from 0.
		return r.checked(typing.Arithmetic(plan.Sub, r.call("list_position", args[1], args[0]), typing.Integer(1)))
	case inv.name == "regexp_replace":
		return r.regexpReplace(inv)
	case inv.says("left_of_beginning") && (len(args) == 2 || len(args) == 3) && wholeNumber(args[1]) < 0:
		return r.substringFromLeft(args)
	}
	return nil
}

// rounded takes the digits of round or trunc in an integer of any width.
func (r *reader) rounded(inv invocation) *plan.Scalar {
	if len(inv.args) == 2 && inv.args[1].Type.Integral() {
		inv.args[1] = r.cast(inv.args[1], catalog.Integer.Type())
	}
	return r.call(inv.name, inv.args...)
}

// regexpReplace takes the input, the pattern, the replacement and, if it likes,
// a position and an occurrence. It replaces all by default, and DuckDB the first.
func (r *reader) regexpReplace(inv invocation) *plan.Scalar {
	args, flags := inv.args, "g"
	switch {
	case len(args) != 3 && len(args) != 5:
		return r.checked(nil, wrongCount(inv.name, args))
	case len(args) == 5 && wholeNumber(args[3]) == 1 && wholeNumber(args[4]) == 1:
		flags = "c"
	case len(args) == 5 && (wholeNumber(args[3]) != 1 || wholeNumber(args[4]) != 0):
		r.failf("regexp_replace is supported only from position 1, for the first occurrence or for all")
	}
	if inv.says("case_insensitive") {
		flags += "i"
	}
	if inv.says("dotall_enabled") {
		flags += "s"
	}
	return r.call("regexp_replace", args[0], args[1], r.replacement(args[2]), typing.String(flags))
}

// groupReference matches what in a replacement is not plain text in ICU's, in
// DataFusion's or in DuckDB's syntax.
var groupReference = regexp.MustCompile(`\$\{\d\}|\$[\d$]?|\\.?`)

// replacement returns the third argument of regexp_replace in DuckDB's syntax.
func (r *reader) replacement(s *plan.Scalar) *plan.Scalar {
	if !s.IsLiteral() {
		r.failf("regexp_replace is supported only with a literal replacement")
	}
	if s.Null {
		return s
	}
	return typing.String(groupReference.ReplaceAllStringFunc(s.Value, func(ref string) string {
		switch {
		case ref == `\$` || ref == "$$":
			return "$"
		case len(ref) > 1 && ref[0] == '$':
			return `\` + strings.Trim(ref, "${}")
		}
		return ref
	}))
}

// substringFromLeft counts positions below 1 as lying before the text.
func (r *reader) substringFromLeft(args []*plan.Scalar) *plan.Scalar {
	atLeast := func(s *plan.Scalar, n int64) *plan.Scalar {
		return r.call("if", r.checked(typing.Compare(plan.Lt, s, typing.Integer(n))), typing.Integer(n), s)
	}
	start := atLeast(args[1], 1)
	if len(args) == 2 {
		return r.call("substring", args[0], start)
	}
	// What is left of the length, if anything, once the text begins.
	end := r.checked(typing.Arithmetic(plan.Add, args[1], args[2]))
	return r.call("substring", args[0], start, atLeast(r.checked(typing.Arithmetic(plan.Sub, end, start)), 0))
}

// truncates reports whether the call is an average that the plan declares to be
// a whole number, which drops the fraction.
func (inv invocation) truncates() bool {
	return inv.name == "avg" && !inv.native && len(inv.args) == 1 && inv.args[0].Type.Integral() && inv.result.Integral()
}

// wholeAverage divides as integers. over adds the same call with another function.
func (r *reader) wholeAverage(inv invocation, over func(name string) *plan.Scalar) *plan.Scalar {
	return r.cast(r.call("divide", over("sum"), over("count")), inv.result)
}

// finished returns the value of an aggregate or window call, given that of DuckDB's function.
func (r *reader) finished(inv invocation, value *plan.Scalar, zero bool) *plan.Scalar {
	switch {
	case zero:
		return r.cast(r.call("coalesce", value, typing.Integer(0)), inv.result)
	case inv.name == "corr" && !inv.native: // It is NULL where DuckDB's is NaN.
		return r.call("if", r.call("isnan", value), placeholder(), value)
	case r.byDataFusion && inv.name == "median" && len(inv.args) == 1 && inv.args[0].Type.Integral():
		return r.truncated(value, inv.args[0].Type)
	}
	return value
}

// checkAggregate refuses a standard aggregate that DuckDB's of the same name is not.
func (inv invocation) checkAggregate() error {
	whole := slices.ContainsFunc(inv.args, func(s *plan.Scalar) bool { return s.Type.Integral() })
	if !inv.native && (inv.name == "quantile" || inv.name == "median" && whole && (inv.result.Integral() || inv.result.Kind == catalog.Unknown)) {
		return fmt.Errorf("%s is not supported here, as Substrait does not say which value it gives", inv.name)
	}
	if !inv.native && inv.name == "nth_value" && len(inv.args) == 2 && inv.args[1].IsLiteral() && wholeNumber(inv.args[1]) < 1 {
		return fmt.Errorf("nth_value is supported only from position 1, not %s", inv.args[1])
	}
	return nil
}
