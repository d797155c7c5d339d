package sqlgen

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// nested writes the operators whose arguments are not all operands, or returns "".
func (w *writer) nested(s *plan.Scalar) string {
	switch s.Func {
	case plan.Field:
		return w.field(w.scalar(s.Args[0]), s.Args[0].Type, s.Index())
	case plan.Lambda:
		params := sql.Each(s.Args[:len(s.Args)-1], func(*plan.Scalar) string { return w.fresh() })
		return w.lambda(params, w.applied(s, params))
	case plan.Variable:
		if text, ok := w.inScope[s.Index()]; ok {
			return text
		}
		return w.failf("%s is outside its lambda", s)
	case plan.Parameter:
		return w.failf("the query can be planned but not run, because parameter %d has no value", s.Index())
	case plan.Try:
		if w.Dialect == Spark {
			return w.failf("Spark has no TRY")
		}
		return "TRY(" + w.scalar(s.Args[0]) + ")"
	}
	return ""
}

func (w *writer) field(row string, t catalog.Type, position int) string {
	if w.Dialect == Spark {
		return "(" + row + ")[" + w.text(sparkField(t, position)) + "]"
	}
	return "struct_extract_at(" + row + ", " + strconv.Itoa(position+1) + ")"
}

func (w *writer) lambda(params []string, body string) string {
	if w.Dialect == DuckDB {
		return "lambda " + sql.List(params) + ": " + body
	}
	return "(" + sql.List(params) + ") -> " + body
}

// applied writes the body of a lambda with some text for each parameter.
func (w *writer) applied(lambda *plan.Scalar, params []string) string {
	if len(params) != len(lambda.Args)-1 {
		return w.failf("a lambda of %d parameters is given %d", len(lambda.Args)-1, len(params))
	}
	enclosing := w.inScope
	w.inScope = map[int]string{}
	maps.Copy(w.inScope, enclosing)
	for i, text := range params {
		w.inScope[lambda.Args[i].Index()] = text
	}
	body := w.scalar(lambda.Body())
	w.inScope = enclosing
	return body
}

func (d spark) nestedType(w *writer, t catalog.Type) string {
	var members []string
	for i, f := range t.Fields() {
		member := d.typeName(w, f.Type)
		if t.Kind == catalog.Row {
			member = d.quote("", sparkField(t, i)) + ": " + member
		}
		members = append(members, member)
	}
	return map[catalog.TypeKind]string{catalog.Array: "ARRAY", catalog.Map: "MAP", catalog.Row: "STRUCT"}[t.Kind] + "<" + sql.List(members) + ">"
}

// sparkField returns the name of a row's field, which in Spark each has.
func sparkField(t catalog.Type, position int) string {
	return cmp.Or(t.Fields()[position].Name, "col"+strconv.Itoa(position+1))
}
