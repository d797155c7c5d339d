package substrait

import (
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	reader "github.com/weir/weir/frontend/substrait"
	"github.com/weir/weir/internal/average"
	"github.com/weir/weir/internal/average/quotient"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// field returns a reference to a column among the given ones.
func (w *writer) field(cols []props.ColID, c props.ColID) *pb.Expression {
	at := slices.Index(cols, c)
	if at < 0 {
		w.failf("an operator reads the column %s, which its input lacks", w.columns.Namer()(c))
	}
	segment := &pb.Expression_ReferenceSegment_StructField_{StructField: &pb.Expression_ReferenceSegment_StructField{Field: int32(at)}}
	return &pb.Expression{RexType: &pb.Expression_Selection{Selection: &pb.Expression_FieldReference{
		ReferenceType: &pb.Expression_FieldReference_DirectReference{DirectReference: &pb.Expression_ReferenceSegment{ReferenceType: segment}},
		RootType:      &pb.Expression_FieldReference_RootReference_{RootReference: &pb.Expression_FieldReference_RootReference{}},
	}}}
}

func (w *writer) exprs(cols []props.ColID, list []*plan.Scalar) []*pb.Expression {
	return each(list, func(s *plan.Scalar) *pb.Expression { return w.expr(cols, s) })
}

func (w *writer) arguments(cols []props.ColID, args []*plan.Scalar) []*pb.FunctionArgument {
	return each(w.exprs(cols, args), func(e *pb.Expression) *pb.FunctionArgument {
		return &pb.FunctionArgument{ArgType: &pb.FunctionArgument_Value{Value: e}}
	})
}

func (w *writer) expr(cols []props.ColID, s *plan.Scalar) *pb.Expression {
	switch {
	case s.Col != 0:
		return w.field(cols, s.Col)
	case s.IsLiteral():
		if l := w.literal(s); l != nil {
			return &pb.Expression{RexType: &pb.Expression_Literal_{Literal: l}}
		}
		return w.expr(cols, plan.Call(plan.Cast, s.Type, plan.Literal(s.Value, catalog.Varchar.Type())))
	case (s.Func == plan.Cast || s.Func == plan.TryCast) && s.Type.Nested():
		w.failf("a cast to %s cannot be written as Substrait", s.Type)
		return nil
	case s.Func == plan.Cast && s.Type.Kind == catalog.Unknown:
		// Such a cast only keeps the planner from relying on the type.
		return w.expr(cols, s.Args[0])
	case s.Func == plan.Cast || s.Func == plan.TryCast:
		cast := &pb.Expression_Cast{Type: w.typeWith(s.Type, nullability(w.isRequired(s))), Input: w.expr(cols, roundedFor(s.Type, s.Args[0])), FailureBehavior: pb.Expression_Cast_FAILURE_BEHAVIOR_THROW_EXCEPTION}
		if s.Func == plan.TryCast {
			cast.FailureBehavior = pb.Expression_Cast_FAILURE_BEHAVIOR_RETURN_NULL
		}
		return &pb.Expression{RexType: &pb.Expression_Cast_{Cast: cast}}
	case slices.Contains([]plan.Func{plan.Lambda, plan.Variable, plan.Parameter, plan.Field, plan.Try}, s.Func):
		w.failf("%s cannot be written as Substrait", s.Format(w.columns.Namer()))
		return nil
	case s.Func == plan.In:
		args := w.exprs(cols, alike(s.Args))
		return &pb.Expression{RexType: &pb.Expression_SingularOrList_{SingularOrList: &pb.Expression_SingularOrList{Value: args[0], Options: args[1:]}}}
	case s.Func == plan.Case:
		return ifThen(w.exprs(cols, s.Args))
	case s.Func == quotient.Func:
		return w.expr(cols, average.InArithmetic(s.Args[0], s.Args[1]))
	}
	w.known(s.Func)
	function, args, result := scalarFunction(s)
	nulls := nullability(w.isRequired(s))
	call := &pb.Expression_ScalarFunction{FunctionReference: w.anchor(function), Arguments: w.arguments(cols, args), OutputType: w.typeWith(result, nulls)}
	if function == extractYear() {
		call.Arguments = slices.Insert(call.Arguments, 0, &pb.FunctionArgument{ArgType: &pb.FunctionArgument_Enum{Enum: "YEAR"}})
	}
	if function == concat() {
		call.Options = []*pb.FunctionOption{{Name: "null_handling", Preference: []string{"ACCEPT_NULLS"}}}
	}
	out := &pb.Expression{RexType: &pb.Expression_ScalarFunction_{ScalarFunction: call}}
	if result == s.Type || result == asDecimal(s.Type) {
		return out
	}
	return &pb.Expression{RexType: &pb.Expression_Cast_{Cast: &pb.Expression_Cast{
		Type: w.typeWith(s.Type, nulls), Input: out, FailureBehavior: pb.Expression_Cast_FAILURE_BEHAVIOR_THROW_EXCEPTION,
	}}}
}

// roundedFor rounds a fraction that is cast to an integer, as Substrait leaves a consumer free to truncate.
func roundedFor(t catalog.Type, s *plan.Scalar) *plan.Scalar {
	switch {
	case !t.Integral():
	case s.Type.Floating():
		return plan.Call("round_even", s.Type, s, plan.Literal("0", catalog.Integer.Type()))
	case s.Type.Scale > 0 && s.Type.Kind == catalog.Decimal:
		return plan.Call("round", catalog.DecimalType(int(s.Type.Precision), 0), s)
	}
	return s
}

func positive(s *plan.Scalar) bool {
	return s.IsLiteral() && !s.Null && s.Value != "0" && !strings.HasPrefix(s.Value, "-")
}

// known refuses a function that has neither Substrait's meaning nor DuckDB's.
func (w *writer) known(name plan.Func) {
	if f := name.Function(); f.Bare() != f.Name {
		w.failf("Trino's function %s cannot be written as Substrait", f.Bare())
	}
	if hidden, ok := strings.CutPrefix(string(name), "declared."); ok {
		w.failf("the declared function %s cannot be written as Substrait, where it would be the built-in one", hidden)
	}
}

// ifThen takes pairs of condition and result, then the ELSE result.
func ifThen(args []*pb.Expression) *pb.Expression {
	last := len(args) - 1
	if last == 0 {
		return args[0]
	}
	choice := &pb.Expression_IfThen{Else: args[last]}
	for i := 0; i < last; i += 2 {
		choice.Ifs = append(choice.Ifs, &pb.Expression_IfThen_IfClause{If: args[i], Then: args[i+1]})
	}
	return &pb.Expression{RexType: &pb.Expression_IfThen_{IfThen: choice}}
}

// standard declares a function of one of Substrait's own extensions.
func standard(extension, name string, signature ...string) declaration {
	return declaration{urn: "extension:io.substrait:functions_" + extension, name: name + ":" + strings.Join(signature, "_")}
}

func arithmetic(name string, args ...catalog.Type) declaration {
	if shortName(args[0]) == "dec" {
		return standard("arithmetic_decimal", name, each(args, shortName)...)
	}
	return standard("arithmetic", name, each(args, shortName)...)
}

// native declares DuckDB's function of that name.
func native(name string, args []catalog.Type) declaration {
	return declaration{urn: reader.DuckDBExtension, name: name + ":" + strings.Join(each(args, shortName), "_")}
}

func extractYear() declaration { return standard("datetime", "extract", "req", "date") }

func concat() declaration { return standard("string", "concat", "str") }

func typesOf(args []*plan.Scalar) []catalog.Type {
	return each(args, func(s *plan.Scalar) catalog.Type { return s.Type })
}

// scalarFunction returns the function of a call, the arguments that it then
// needs, and the type that it gives.
func scalarFunction(s *plan.Scalar) (declaration, []*plan.Scalar, catalog.Type) {
	if !slices.Contains([]plan.Func{plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Mod, plan.Neg}, s.Func) {
		f, args := otherFunction(s)
		return f, args, s.Type
	}
	f, args := arithmeticFunction(s)
	if f.isNative() || shortName(s.Type) != "dec" {
		return f, args, s.Type
	}
	if result, exact := decimalResult(s.Func, asDecimal(args[0].Type), asDecimal(args[1].Type)); exact {
		return f, args, result
	}
	name, _, _ := strings.Cut(f.name, ":")
	return native(strings.Replace(name, "modulus", string(plan.Mod), 1), typesOf(s.Args)), s.Args, s.Type
}

func otherFunction(s *plan.Scalar) (declaration, []*plan.Scalar) {
	args := s.Args
	switch s.Func {
	case plan.And, plan.Or, plan.Not:
		return standard("boolean", string(s.Func), "bool"), args
	case plan.IsNull:
		return standard("comparison", "is_null", "any"), args
	case plan.Coalesce:
		if len(args) > 1 {
			return standard("comparison", "coalesce", "any"), alike(args)
		}
	case plan.NotDistinct:
		if args[1].IsBool(true) {
			return standard("comparison", "is_true", "bool"), args[:1]
		}
		return standard("comparison", "is_not_distinct_from", "any", "any"), alike(args)
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		names := map[plan.Func]string{plan.Eq: "equal", plan.Ne: "not_equal", plan.Lt: "lt", plan.Le: "lte", plan.Gt: "gt", plan.Ge: "gte"}
		return standard("comparison", names[s.Func], "any", "any"), alike(args)
	}
	signature := strings.Join(each(typesOf(args), shortName), "_")
	switch call := string(s.Func) + ":" + signature; {
	case call == "year:date" || call == "date_part:str_date" && strings.EqualFold(args[0].Value, "year"):
		return extractYear(), args[len(args)-1:]
	case call == "||:str_str":
		return concat(), args
	case (call == "substr:str_i32_i32" || call == "substring:str_i32_i32") && positive(args[1]) && positive(args[2]): // Engines differ on other positions.
		return standard("string", "substring", signature), args
	case slices.Contains([]string{"like:str_str", "starts_with:str_str", "ends_with:str_str", "contains:str_str", "lower:str", "upper:str"}, call):
		return standard("string", string(s.Func), signature), args
	case s.Func == "abs" && s.Type.Numeric():
		return arithmetic("abs", s.Type), args
	}
	return native(string(s.Func), typesOf(args)), args
}

// arithmeticFunction gives both operands one sort of type, as Substrait asks.
func arithmeticFunction(s *plan.Scalar) (declaration, []*plan.Scalar) {
	name := map[plan.Func]string{plan.Add: "add", plan.Sub: "subtract", plan.Mul: "multiply", plan.Div: "divide", plan.Mod: "modulus", plan.Neg: "negate"}[s.Func]
	numeric := !slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return !arg.Type.Numeric() }) && s.Type.Numeric()
	switch {
	case s.Func == plan.Div && !numeric || s.Func == plan.Mod && (!numeric || s.Type.Kind >= catalog.Real):
		return native(string(s.Func), typesOf(s.Args)), s.Args
	case s.Func == plan.Neg && (!numeric || shortName(s.Type) == "dec"):
		return native("subtract", typesOf(s.Args)), s.Args
	case !numeric:
		return native(name, typesOf(s.Args)), s.Args
	}
	args := each(s.Args, func(arg *plan.Scalar) *plan.Scalar {
		if s.Type.Kind == catalog.Decimal {
			return convert(arg, asDecimal(arg.Type))
		}
		return convert(arg, s.Type)
	})
	return arithmetic(name, typesOf(args)...), args
}

// convert returns s as a value of type t.
func convert(s *plan.Scalar, t catalog.Type) *plan.Scalar {
	switch {
	case s.Type == t:
		return s
	case s.IsLiteral() && !s.Null && s.Type.Integral() && t.Numeric():
		return plan.Literal(s.Value, t)
	}
	return plan.Call(plan.Cast, t, s)
}
