package sqlgen

import (
	"regexp"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

type duckDB struct{}

func (duckDB) quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (duckDB) typeName(_ *writer, t catalog.Type) string { return strings.ToUpper(t.String()) }

func (duckDB) literal(w *writer, s *plan.Scalar) string {
	text := "'" + strings.ReplaceAll(s.Value, "'", "''") + "'"
	if s.Type.Kind == catalog.Varchar {
		return text
	}
	return w.cast(text, s.Type)
}

func (d duckDB) call(_ *writer, s *plan.Scalar, args []string) string {
	if modelled(s.Func) {
		return ""
	}
	if s.Func == "ilike" && len(args) == 2 {
		return "(" + args[0] + " ILIKE " + args[1] + ")"
	}
	// Quoted, any name is a function's: an operator's too, and a keyword.
	return d.quote(string(s.Func)) + "(" + list(args) + ")"
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (d duckDB) aggregate(w *writer, f plan.Func, args []*plan.Scalar, _ catalog.Type, apply func(string, ...string) string) string {
	name := string(f)
	if !plainName.MatchString(name) {
		name = d.quote(name)
	}
	return apply(name, w.scalars(args)...)
}

func (duckDB) joinWords(kind plan.JoinKind) string { return strings.ToUpper(string(kind)) + " JOIN" }
