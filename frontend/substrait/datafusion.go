package substrait

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// DataFusion writes each function under its own name, whatever Substrait or
// DuckDB means by that name, and most of its releases declare no result types.

// sharedWithDataFusion are the scalar functions of DuckDB's that DataFusion has with the same meaning.
const sharedWithDataFusion = ` abs acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot degrees exp factorial floor gcd isnan lcm
	ln log log10 log2 pi power radians random sin sinh sqrt tan tanh coalesce greatest least
	ascii bit_length character_length chr concat concat_ws contains ends_with initcap left lower lpad ltrim md5 octet_length regexp_like
	repeat replace reverse right rpad rtrim split_part starts_with strpos substr substring translate trim upper
	current_date date_bin date_part date_trunc make_date now
	array_extract array_has array_length generate_series list_value range string_to_array struct_extract
	add and divide ilike is_nan modulus multiply not nullif or subtract xor || `

// inStandardTerms respells a call of DataFusion's.
func (inv invocation) inStandardTerms() invocation {
	inv.name = cmp.Or(map[string]string{
		"str_concat": "||", "btrim": "trim", "like_match": "like", "like_imatch": "ilike", "nvl": "coalesce", "negative": "negate",
		"is_unknown": "is_null", "is_not_unknown": "is_not_null", "bitwise_shift_left": "shift_left", "bitwise_shift_right": "shift_right",
		"make_array": "list_value", "array_element": "array_extract", "get_field": "struct_extract",
		"var": "var_samp", "covar": "covar_samp", "approx_percentile_cont": "approx_quantile",
	}[inv.name], inv.name)
	switch inv.name {
	case "substring", "substr":
		inv.options = append(inv.options, &pb.FunctionOption{Name: "negative_start", Preference: []string{"LEFT_OF_BEGINNING"}})
	case "like", "ilike":
		// With no escape given, a backslash is one.
		if n := len(inv.args); (n == 2 || n == 3 && inv.args[2].Null) && (!inv.args[1].IsLiteral() || strings.Contains(inv.args[1].Value, `\`)) {
			inv.args = append(inv.args[:2], typing.String(`\`))
		}
	}
	return inv
}

// plainFormat matches the formats of a time that DataFusion and DuckDB read alike.
var plainFormat = regexp.MustCompile(`^([^%]|%[YymdjHIMSpaAbB%])*$`)

// dataFusionCall translates a scalar function that DuckDB lacks or has with
// another meaning. It returns nil for any other.
func (r *reader) dataFusionCall(inv invocation) *plan.Scalar {
	name, args, double := inv.name, inv.args, catalog.Double.Type()
	// Among the kinds of arguments, whole stands for any integer, and instant for any type with a date.
	const text, whole, instant = catalog.Varchar, catalog.Integer, catalog.Timestamp
	is := func(kinds ...catalog.TypeKind) bool {
		return slices.EqualFunc(args, kinds, func(s *plan.Scalar, k catalog.TypeKind) bool {
			return s.Type.Kind == k || k == whole && s.Type.Integral() || k == instant && s.Type.HasDate()
		})
	}
	switch {
	case (name == "add" || name == "subtract") && (is(catalog.Date, catalog.Interval) || is(catalog.Interval, catalog.Date)):
		if slices.ContainsFunc(args, func(s *plan.Scalar) bool {
			return s.Type.Kind == catalog.Interval && (!s.Constant() || strings.Contains(s.String(), "second"))
		}) {
			r.failf("DataFusion's %s of a date and an interval is supported only for a literal of months and days", name)
		}
		return r.cast(r.checked(inv.arithmetic()), catalog.Date.Type())
	case name == "power" && is(whole, whole):
		return r.cast(r.call(name, args...), catalog.BigInt.Type())
	case (name == "round" || name == "trunc") && len(args) > 0:
		if args[0].Type.Integral() {
			args[0] = r.cast(args[0], double)
		}
		return r.rounded(inv)
	case name == "signum":
		return r.cast(r.call("sign", args...), double)
	case name == "nvl2" && len(args) == 3:
		return r.call("if", plan.Test(plan.IsNull, args[0]), args[2], args[1])
	case name == "regex_match" || name == "regex_imatch" || name == "regex_not_match" || name == "regex_not_imatch":
		if strings.HasSuffix(name, "imatch") {
			args = append(args, typing.String("i"))
		}
		if strings.Contains(name, "not") {
			return plan.Test(plan.Not, r.call("regexp_matches", args...))
		}
		return r.call("regexp_matches", args...)
	case name == "regexp_replace" && len(args) >= 3:
		args[2] = r.replacement(args[2])
		return r.call(name, args...)
	case name == "to_hex" && is(whole):
		return r.call("lower", r.call(name, r.cast(args[0], catalog.BigInt.Type())))
	case name == "uuid":
		return r.cast(r.call(name, args...), text.Type())
	case name == "to_char" && is(instant, text) && args[1].IsLiteral() && plainFormat.MatchString(args[1].Value):
		return r.call("strftime", args...)
	case name == "to_date" && (is(text) || is(instant)):
		return r.cast(args[0], catalog.Date.Type())
	case name == "to_timestamp" && (is(text) || is(instant)):
		return r.cast(r.cast(args[0], catalog.TimestampTZ.Type()), instant.Type())
	case (name == "to_timestamp" || name == "to_timestamp_seconds" || name == "from_unixtime") && is(whole):
		return r.call("from_unixtime", args...)
	case name == "to_unixtime" && is(instant):
		return r.truncated(r.call("epoch", args...), catalog.BigInt.Type())
	case name == "date_bin" && len(args) == 2:
		return r.call(name, append(args, r.cast(typing.String("1970-01-01"), instant.Type()))...)
	case (name == "replace" || name == "split_part" || name == "string_to_array") && len(args) > 1 && args[1].Equal(typing.String("")),
		name == "to_date" || typing.Listed(name) && !slices.Contains(strings.Fields(sharedWithDataFusion), name):
		r.failf("this call of DataFusion's function %s is not supported", name)
	case strings.HasPrefix(name, "concat") || name == "||":
		for i, arg := range args {
			args[i] = cmp.Or(r.dataFusionCast(arg, text.Type(), false), arg)
		}
	}
	return nil
}

// dataFusionCast translates a cast that DuckDB does otherwise. It returns nil for any other.
func (r *reader) dataFusionCast(s *plan.Scalar, t catalog.Type, try bool) *plan.Scalar {
	switch from := s.Type; {
	case t.Integral() && from.Numeric() && !from.Integral():
		return r.converted(r.call("trunc", s), t, try)
	case from.Kind == catalog.Timestamp && t.Kind == catalog.Varchar: // It has a T, and 0, 3 or 6 digits of a second.
		return r.call("regexp_replace", r.call("strftime", s, typing.String("%Y-%m-%dT%H:%M:%S.%f")), typing.String(`(\.000)?000$`), typing.String(""))
	case from.Kind == catalog.TimestampTZ && t.Kind == catalog.Varchar:
		return typing.Concat(r.dataFusionCast(plan.Call(plan.Cast, catalog.Timestamp.Type(), s), t, try), typing.String("Z"))
	case from.Kind == catalog.Varchar && t.Kind == catalog.Blob:
		return r.call("encode", s)
	case from.Kind == catalog.Varchar && t.Numeric() && try: // DuckDB takes more spellings.
		number := `[+-]?\d+`
		if t.Kind == catalog.Decimal {
			number = `\s*[+-]?\d*\.?\d*\s*`
		} else if t.Floating() {
			number = `[^\s_]+`
		}
		return r.converted(r.call("regexp_extract", s, typing.String("^"+number+"$")), t, try)
	}
	return nil
}
