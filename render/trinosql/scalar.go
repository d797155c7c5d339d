package trinosql

import (
	"maps"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/render/internal/sql"
)

// scope writes the expressions of one block.
type scope struct {
	*writer
	b *sql.Block
}

func (w *writer) in(b *sql.Block) scope { return scope{w, b} }

// operand writes an expression so that it can be an operand.
func (s scope) operand(e *plan.Scalar) string {
	text, loose := s.scalar(e)
	if loose {
		return "(" + text + ")"
	}
	return text
}

// top writes an expression that stands alone.
func (s scope) top(e *plan.Scalar) string {
	text, _ := s.scalar(e)
	return text
}

// conditions writes the terms of an AND.
func (s scope) conditions(terms []*plan.Scalar) []string {
	return sql.Each(terms, func(e *plan.Scalar) string {
		if e.Func == plan.Or {
			return s.operand(e)
		}
		return s.top(e)
	})
}

// compared writes an operand whose value counts, and not its type.
func (s scope) compared(e *plan.Scalar) string {
	if e.IsLiteral() && !e.Null && (e.Type.Integral() || e.Type.Kind == catalog.Decimal) && plainNumber.MatchString(e.Value) && len(e.Value) <= 18 {
		return e.Value
	}
	return s.operand(e)
}

// comparand writes a side of a comparison.
func (s scope) comparand(e *plan.Scalar) string { return s.withoutNulls(s.compared(e), e.Type) }

// withoutNulls returns a form of the value x that has no NULL member, and that is equal and
// ordered as x is in a plan: a NULL member equals another, and comes last. In Trino it
// would make the comparison NULL, or an error.
func (w *writer) withoutNulls(x string, t catalog.Type) string {
	member := func(x string, t catalog.Type) string {
		return "ROW(" + x + " IS NULL, IF(" + x + " IS NULL, ARRAY[], ARRAY[" + w.withoutNulls(x, t) + "]))"
	}
	switch t.Kind {
	case catalog.Array:
		v := w.fresh("x", true)
		return "transform(" + x + ", " + v + " -> " + member(v, t.Elem()) + ")"
	case catalog.Map:
		return w.withoutNulls("map_entries("+x+")", catalog.ArrayOf(catalog.RowOf(t.Fields()...)))
	case catalog.Row:
		var members []string
		for i, f := range t.Fields() {
			members = append(members, member(x+"["+strconv.Itoa(i+1)+"]", f.Type))
		}
		return "IF(" + x + " IS NOT NULL, ROW(" + sql.List(members) + "))"
	}
	return x
}

// scalar writes an expression, and reports whether it needs parentheses to be an operand.
func (s scope) scalar(e *plan.Scalar) (text string, loose bool) {
	switch {
	case e == nil:
		return s.failf("an expression is missing"), false
	case e.Col != 0:
		return s.ref(s.b, e.Col), false
	case e.IsLiteral():
		text = s.literal(e)
		return text, strings.HasPrefix(text, "-")
	case !e.Func.Operator():
		return s.function(e.Function(), e.Declared != nil, e.Args, e.Type, nil), false
	}
	if text = s.enclosed(e); text != "" {
		return text, false
	}
	return s.infix(e), true
}

// enclosed writes an operator that needs no parentheses, or returns "".
func (s scope) enclosed(e *plan.Scalar) string {
	switch e.Func {
	case plan.Cast, plan.TryCast:
		return s.conversion(e)
	case plan.Coalesce:
		if len(e.Args) == 1 {
			return s.operand(e.Args[0])
		}
		return "COALESCE(" + sql.List(sql.Each(e.Args, s.top)) + ")"
	case plan.Case:
		return s.caseOf(operandsOf(e))
	case plan.Try:
		return "TRY(" + s.top(e.Args[0]) + ")"
	case plan.Field:
		return s.operand(e.Args[0]) + "[" + strconv.Itoa(e.Index()+1) + "]"
	case plan.Variable:
		return s.variables[e.Index()]
	case plan.Parameter:
		return s.failf("the parameter $%d has no value", e.Index())
	}
	return ""
}

func (s scope) infix(e *plan.Scalar) string {
	word := " " + strings.ToUpper(string(e.Func)) + " "
	switch e.Func {
	case plan.And:
		return strings.Join(s.conditions(e.Args), word)
	case plan.Or:
		return strings.Join(sql.Each(e.Args, s.operand), word)
	case plan.Not:
		if e.Args[0].Func == plan.IsNull {
			return s.operand(e.Args[0].Args[0]) + " IS NOT NULL"
		}
		return "NOT " + s.operand(e.Args[0])
	case plan.Neg:
		return "- " + s.operand(e.Args[0])
	case plan.IsNull:
		return s.operand(e.Args[0]) + " IS NULL"
	case plan.In:
		return s.comparand(e.Args[0]) + " IN (" + sql.List(sql.Each(e.Args[1:], s.comparand)) + ")"
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		if mixesIntervals(e.Args[0], e.Args[1]) || mixesIntervals(e.Args[1], e.Args[0]) {
			return s.failf("Trino cannot compare an interval of months with one of a fixed length")
		}
		return strings.Join(sql.Each(e.Args, s.comparand), word)
	case plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Mod:
		return s.arithmetic(e)
	case plan.Concat:
		return strings.Join(sql.Each(e.Args, func(arg *plan.Scalar) string { return s.as(arg, e.Type) }), word)
	case plan.Lambda:
		names := sql.Each(e.Args[:len(e.Args)-1], func(*plan.Scalar) string { return s.fresh("x", true) })
		return "(" + sql.List(names) + ") -> " + s.applied(e, names)
	}
	return strings.Join(sql.Each(e.Args, s.compared), word)
}

// caseOf writes pairs of condition and result, then the ELSE result.
func (s scope) caseOf(args []*plan.Scalar) string {
	last := len(args) - 1
	if last == 0 {
		return s.operand(args[0])
	}
	text := "CASE"
	for i := 0; i < last; i += 2 {
		text += " WHEN " + s.top(args[i]) + " THEN " + s.top(args[i+1])
	}
	return text + " ELSE " + s.top(args[last]) + " END"
}

// applied writes the body of a lambda, with that text for its parameters.
func (s scope) applied(lambda *plan.Scalar, params []string) string {
	around := s.variables
	s.variables = maps.Clone(around)
	for i, param := range params[:min(len(params), len(lambda.Args)-1)] {
		s.variables[lambda.Args[i].Index()] = param
	}
	body := s.operand(lambda.Body())
	s.variables = around
	return body
}

// applier turns the name and arguments of an aggregate or window function into
// a call with all its clauses.
type applier = func(name string, args ...string) string

// function writes a call in the registry's text. Without one, a function of
// Trino's or of the user's is called by its name, and any other has no meaning.
func (s scope) function(f *function.Function, declared bool, list []*plan.Scalar, result catalog.Type, apply applier) string {
	call := &function.Call{Name: f.Bare(), Args: plan.Arguments(list), Type: result, Emitter: emitter{s.writer, apply}}
	for i, e := range list {
		if call.Args[i].SQL = s.operand(e); e.Func == plan.Lambda {
			call.Args[i].SQL = s.top(e)
			call.Args[i].Apply = func(params ...string) string { return s.applied(e, params) }
		}
	}
	switch {
	case f.Trino != nil:
		text, err := f.Trino(call)
		if err != nil {
			return s.failf("%w", err)
		}
		return text
	case f.Bare() == f.Name && !declared:
		return s.failf("the function %s has no translation for Trino", f.Name)
	}
	name := f.Bare()
	if declared {
		name = Quote(name)
	}
	if apply != nil {
		return apply(name, call.Operands()...)
	}
	return name + "(" + strings.Join(call.Operands(), ", ") + ")"
}

// emitter is the writer as the registry's texts see it.
type emitter struct {
	w     *writer
	apply applier
}

func (e emitter) TypeName(t catalog.Type) string { return e.w.typeName(t) }

func (e emitter) Quote(text string) string { return Text(text) }

func (e emitter) Fresh() string { return e.w.fresh("x", true) }

func (e emitter) Doubt(text string) { e.w.note(text) }

func (e emitter) Aggregate(name string, args ...string) string {
	if e.apply == nil {
		return e.w.failf("the text of a scalar function calls the aggregate %s", name)
	}
	return e.apply(name, args...)
}
