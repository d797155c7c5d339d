package substrait

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// function is a function that a plan declares.
type function struct {
	// name is in lower case, without the signature.
	name string
	// native is set if it is DuckDB's function of that name, and not Substrait's.
	native bool
}

// declare notes the functions and types of a plan's extensions.
func (r *reader) declare() {
	native := map[uint32]bool{}
	for _, urn := range r.plan.ExtensionUrns {
		native[urn.ExtensionUrnAnchor] = urn.Urn == DuckDBExtension
	}
	r.functions, r.types = map[uint32]function{}, map[uint32]catalog.Type{}
	for _, e := range r.plan.Extensions {
		if f := e.GetExtensionFunction(); f != nil {
			name, _, _ := strings.Cut(f.Name, ":")
			r.functions[f.FunctionAnchor] = function{name: strings.ToLower(name), native: native[f.ExtensionUrnReference]}
		}
		if t := e.GetExtensionType(); t.GetName() == "json" && native[t.ExtensionUrnReference] {
			r.types[t.TypeAnchor] = catalog.JSON.Type()
		}
	}
}

// invoker is a call of a scalar, aggregate or window function.
type invoker interface {
	GetFunctionReference() uint32
	GetArguments() []*pb.FunctionArgument
	GetOptions() []*pb.FunctionOption
	GetOutputType() *pb.Type
}

// invocation is a call with its arguments read.
type invocation struct {
	function
	args []*plan.Scalar
	// words are its enum arguments, and then the choice made of each option, in lower case.
	words   []string
	options []*pb.FunctionOption
	// result is the type that the plan declares.
	result catalog.Type
}

func (r *reader) invocation(sc *scope, call invoker) invocation {
	inv := invocation{function: r.functions[call.GetFunctionReference()], result: r.typeOf(call.GetOutputType())}
	if inv.name == "" {
		r.failf("no extension declares function %d", call.GetFunctionReference())
	}
	if old, ok := call.(interface{ GetArgs() []*pb.Expression }); ok {
		inv.args = r.exprs(sc, old.GetArgs())
	}
	for _, arg := range call.GetArguments() {
		if enum, ok := arg.ArgType.(*pb.FunctionArgument_Enum); ok {
			inv.words = append(inv.words, strings.ToLower(enum.Enum))
		} else {
			inv.args = append(inv.args, r.expr(sc, arg.GetValue()))
		}
	}
	inv.native, inv.options = inv.native || r.keepsOwnMeaning(inv.name), slices.Clone(call.GetOptions())
	if r.byDataFusion {
		inv = inv.inStandardTerms()
	}
	r.check(inv.choose())
	return inv
}

func (inv invocation) says(word string) bool { return slices.Contains(inv.words, word) }

// aggregateName returns DuckDB's name for an aggregate or window function. zero
// is set if NULL must then be replaced by 0.
func (inv invocation) aggregateName() (name string, zero bool) {
	distribution := "_samp"
	if inv.says("population") {
		distribution = "_pop"
	}
	switch inv.name {
	case "sum0", "sum_no_overflow":
		return "sum", inv.name == "sum0"
	case "std_dev":
		return "stddev" + distribution, false
	case "variance":
		return "var" + distribution, false
	}
	return inv.name, false
}

func (r *reader) scalarCall(sc *scope, call *pb.Expression_ScalarFunction) *plan.Scalar {
	inv := r.invocation(sc, call)
	if inv.name == "between" || inv.name == "nullif" || inv.name == "least" || inv.name == "greatest" || inv.says("left_of_beginning") {
		for i, arg := range inv.args {
			inv.args[i] = r.reusable(sc, arg, 3)
		}
	}
	if r.err != nil {
		return placeholder()
	}
	s := r.scalar(inv)
	// Types follow DuckDB, but for a date that stays a date and a power that stays whole.
	if s.Type.Kind == catalog.Unknown || s.Type.Kind == catalog.Timestamp && inv.result.Kind == catalog.Date {
		return r.cast(s, inv.result)
	}
	if inv.name == "power" && inv.result.Integral() {
		return r.truncated(s, inv.result)
	}
	return s
}

func (r *reader) scalar(inv invocation) *plan.Scalar {
	if r.byDataFusion {
		if s := r.dataFusionCall(inv); s != nil {
			return s
		}
	}
	if s := r.standard(inv); s != nil {
		return s
	}
	for _, group := range []func() (*plan.Scalar, error){inv.logic, inv.comparison, inv.arithmetic, inv.text} {
		if s, err := group(); s != nil || err != nil {
			return r.checked(s, err)
		}
	}
	name := cmp.Or(duckDBName(inv.name), inv.name)
	if typing.IsAggregate(name) || typing.ReturnsSet(name) || typing.Reserved(name) && !typing.Listed(name) {
		r.failf("%.80q is not a supported scalar function of %d arguments", inv.name, len(inv.args))
	}
	return r.call(name, inv.args...)
}

// duckDBName returns DuckDB's name for a function, if it has another.
func duckDBName(name string) string {
	return map[string]string{
		"bitwise_and": "&", "bitwise_or": "|", "bitwise_not": "~", "bitwise_xor": "xor", "shift_left": "<<", "shift_right": ">>",
		"char_length": "length", "is_infinite": "isinf", "//": "divide", "**": "pow", "^": "pow",
		"least_skip_null": "least", "greatest_skip_null": "greatest",
	}[name]
}

// Each of the following returns nothing for a function that is not in its group.

func (inv invocation) logic() (s *plan.Scalar, err error) {
	arity, ok := map[string]int{
		"and": len(inv.args), "or": len(inv.args), "not": 1, "and_not": 2, "xor": 2,
		"is_true": 1, "is_not_true": 1, "is_false": 1, "is_not_false": 1,
	}[inv.name]
	if !ok || inv.name == "xor" && inv.native {
		return s, err
	}
	if len(inv.args) != arity {
		return nil, wrongCount(inv.name, inv.args)
	}
	args := make([]*plan.Scalar, arity)
	for i, arg := range inv.args {
		if args[i], err = typing.Condition(arg); err != nil {
			return nil, err
		}
	}
	switch inv.name {
	case "and":
		return plan.AllOf(args...), nil
	case "or":
		return plan.AnyOf(args...), nil
	case "not":
		return plan.Test(plan.Not, args[0]), nil
	case "and_not":
		return plan.AllOf(args[0], plan.Test(plan.Not, args[1])), nil
	case "xor":
		return plan.Test(plan.Ne, args...), nil
	}
	return inv.negated(plan.Test(plan.NotDistinct, args[0], plan.Bool(strings.HasSuffix(inv.name, "true")))), nil
}

// negated applies the "not" of a name such as is_not_null.
func (inv invocation) negated(s *plan.Scalar) *plan.Scalar {
	if strings.HasPrefix(inv.name, "is_not_") {
		return plan.Test(plan.Not, s)
	}
	return s
}

func (inv invocation) comparison() (s *plan.Scalar, err error) {
	args := inv.args
	f := map[string]plan.Func{
		"equal": plan.Eq, "not_equal": plan.Ne, "lt": plan.Lt, "lte": plan.Le, "gt": plan.Gt, "gte": plan.Ge,
		"is_not_distinct_from": plan.NotDistinct, "is_distinct_from": plan.NotDistinct,
	}[inv.name]
	switch {
	case f != "" && len(args) == 2:
		if s, err = typing.Compare(f, args...); err == nil && inv.name == "is_distinct_from" {
			s = plan.Test(plan.Not, s)
		}
	case (inv.name == "is_null" || inv.name == "is_not_null") && len(args) == 1:
		s = inv.negated(plan.Test(plan.IsNull, args[0]))
	case inv.name == "between" && len(args) == 3:
		return typing.Between(args[0], args[1], args[2])
	case inv.name == "nullif" && len(args) == 2:
		return typing.NullIf(args[0], args[1])
	case (inv.name == "least" || inv.name == "greatest") && !inv.native:
		return strictChoice(inv.name, args)
	case f != "" || slices.Contains([]string{"is_null", "is_not_null", "between", "nullif"}, inv.name):
		err = wrongCount(inv.name, args)
	}
	return s, err
}

// strictChoice is least or greatest, but NULL if any argument is.
func strictChoice(name string, args []*plan.Scalar) (*plan.Scalar, error) {
	choice, err := typing.Call(name, args...)
	if err != nil {
		return nil, err
	}
	nulls := make([]*plan.Scalar, len(args))
	for i, arg := range args {
		nulls[i] = plan.Test(plan.IsNull, arg)
	}
	return typing.Case(plan.AnyOf(nulls...), placeholder(), choice)
}

func (inv invocation) arithmetic() (s *plan.Scalar, err error) {
	args := inv.args
	f := map[string]plan.Func{
		"add": plan.Add, "add_intervals": plan.Add, "subtract": plan.Sub, "multiply": plan.Mul,
		"divide": plan.Div, "/": plan.Div, "modulus": plan.Mod, "%": plan.Mod, "negate": plan.Neg,
	}[inv.name]
	switch {
	case f == "" || inv.name == "divide" && inv.native:
	case len(args) == 1 && (f == plan.Neg || f == plan.Sub):
		return typing.Negate(args[0])
	case len(args) != 2 || f == plan.Neg:
		err = wrongCount(inv.name, args)
	case inv.dividesIntegers():
		return typing.Call("divide", args...)
	default:
		return typing.Arithmetic(f, args[0], args[1])
	}
	return s, err
}

func (inv invocation) text() (s *plan.Scalar, err error) {
	if inv.name == "like" && inv.says("case_insensitive") {
		inv.name = "ilike"
	}
	if (inv.name == "like" || inv.name == "ilike") && len(inv.args) == 3 && inv.args[2].Null { // It has no escape.
		inv.args = inv.args[:2]
	}
	switch args := inv.args; {
	case (inv.name == "like" || inv.name == "~~") && len(args) == 2:
		return typing.Match(plan.Like, args...)
	case (inv.name == "like" || inv.name == "ilike") && len(args) == 3:
		return typing.Call(inv.name+"_escape", args...)
	case (inv.name == "ilike" || inv.name == "~~*" || inv.name == "!~~*") && len(args) == 2:
		if s, err = typing.Match("ilike", args...); err == nil && inv.name[0] == '!' {
			s = plan.Test(plan.Not, s)
		}
	case len(args) > 0 && (inv.name == "||" || inv.name == "concat" && !inv.native && !inv.says("ignore_nulls")):
		for s = args[0]; len(args) > 1; args = args[1:] {
			s = typing.Concat(s, args[1])
		}
	case inv.name == "extract" && len(inv.words) > 0 && len(args) == 1:
		return inv.extract()
	}
	return s, err
}

// extract reads a part of a date or a time.
func (inv invocation) extract() (*plan.Scalar, error) {
	part := cmp.Or(map[string]string{
		"iso_year": "isoyear", "iso_week": "week", "day_of_year": "doy", "monday_day_of_week": "isodow", "sunday_day_of_week": "dow",
		"millenium": "millennium",
	}[inv.words[0]], inv.words[0])
	// first is the least value of each part, as DuckDB counts it.
	first, indexed := map[string]int64{"quarter": 1, "month": 1, "day": 1, "doy": 1, "week": 1, "isodow": 1, "dow": 0}[part]
	if !indexed && !inv.native && !slices.Contains([]string{"year", "isoyear", "decade", "century", "millennium", "hour", "minute", "second"}, part) {
		return nil, fmt.Errorf("extracting %s is not supported", strings.ToUpper(inv.words[0]))
	}
	s, err := typing.Call("date_part", typing.String(part), inv.args[0])
	shift := 1 - first
	switch {
	case inv.says("zero"):
		shift--
	case inv.says("one"):
	case inv.native || part == "quarter" || part == "month" || part == "day": // Older releases have no indexing for these.
		shift = 0
	case indexed:
		return nil, fmt.Errorf("extracting %s needs the indexing ONE or ZERO", strings.ToUpper(inv.words[0]))
	}
	if err != nil || !indexed || shift == 0 {
		return s, err
	}
	return typing.Arithmetic(plan.Add, s, typing.Integer(shift))
}
