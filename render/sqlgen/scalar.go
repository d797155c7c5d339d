package sqlgen

import (
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/render/internal/sql"
)

// modelled reports whether standard SQL has syntax for f.
func modelled(f plan.Func) bool { return f.Operator() }

func (w *writer) scalar(s *plan.Scalar) string {
	switch {
	case s == nil:
		return w.failf("an expression is missing")
	case s.Col != 0:
		return Column(s.Col)
	case s.Null:
		return w.cast("NULL", s.Type)
	case s.IsBool(true), s.IsBool(false):
		return strings.ToUpper(s.Value)
	case s.IsLiteral():
		return w.literal(w, s)
	}
	if text := w.nested(s); text != "" {
		return text
	}
	if !s.Func.Operator() {
		f := s.Function()
		if text := w.textOf(f); text != nil {
			return w.write(text, f, w.operands(s.Args), s.Type, nil)
		}
	}
	args := w.scalars(s.Args)
	if text := w.call(w, s, args); text != "" {
		return text
	}
	return w.standardCall(s, args)
}

func (w *writer) scalars(exprs []*plan.Scalar) []string { return sql.Each(exprs, w.scalar) }

func (w *writer) standardCall(s *plan.Scalar, args []string) string {
	switch s.Func {
	case plan.Not:
		return "(NOT " + args[0] + ")"
	case plan.Neg:
		return "(- " + args[0] + ")"
	case plan.IsNull:
		return "(" + args[0] + " IS NULL)"
	case plan.In:
		return "(" + args[0] + " IN (" + sql.List(args[1:]) + "))"
	case plan.Coalesce:
		return "COALESCE(" + sql.List(args) + ")"
	case plan.Cast:
		return w.cast(args[0], s.Type)
	case plan.TryCast:
		return w.convert("TRY_CAST", args[0], s.Type)
	case plan.Case:
		return caseOf(args)
	}
	text := "(" + strings.Join(args, " "+strings.ToUpper(string(s.Func))+" ") + ")"
	if s.Func == plan.And || s.Func == plan.Or {
		return inOrder(s, args, text)
	}
	return text
}

// inOrder writes an AND or an OR so that, as in Trino, a term which decides it keeps those of
// Trino's functions after it from failing. It returns all, the plain text, if there is no need or that is too long to repeat.
func inOrder(s *plan.Scalar, terms []string, all string) string {
	const longest = 1 << 16
	var arms []string
	guarded := len(terms) - 1
	for guarded > 0 && !failsInTrino(s.Args[guarded]) {
		guarded--
	}
	if guarded <= 0 || plan.AnyVolatile(s.Args[:guarded]...) || len(all) > longest {
		return all
	}
	for _, term := range terms[:guarded] {
		if s.Func == plan.And {
			arms = append(arms, "(NOT "+term+")", "FALSE")
		} else {
			arms = append(arms, term, "TRUE")
		}
	}
	return caseOf(append(arms, all))
}

func failsInTrino(s *plan.Scalar) bool {
	return s.CanFail() && (strings.HasPrefix(string(s.Func), function.TrinoPrefix) || slices.ContainsFunc(s.Args, failsInTrino))
}

// caseOf writes pairs of condition and result, then the ELSE result.
func caseOf(args []string) string {
	last := len(args) - 1
	if last == 0 {
		return args[0]
	}
	var b strings.Builder
	for i := 0; i < last; i += 2 {
		b.WriteString(" WHEN " + args[i] + " THEN " + args[i+1])
	}
	return "CASE" + b.String() + " ELSE " + args[last] + " END"
}

func (w *writer) cast(text string, t catalog.Type) string { return w.convert("CAST", text, t) }

// convert leaves text as it is if the engine has no name for the type.
func (w *writer) convert(keyword, text string, t catalog.Type) string {
	if t.Holds(catalog.Unknown, catalog.State) {
		return text
	}
	return keyword + "(" + text + " AS " + w.typeName(w, t) + ")"
}
