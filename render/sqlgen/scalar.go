package sqlgen

import (
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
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
	return "(" + strings.Join(args, " "+strings.ToUpper(string(s.Func))+" ") + ")"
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
