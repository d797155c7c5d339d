package sqlgen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

type duckDB struct{}

func (duckDB) quote(qualifier, name string) string {
	return qualifier + `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (duckDB) typeName(_ *writer, t catalog.Type) string { return t.DuckDB() }

func (duckDB) text(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func (d duckDB) literal(w *writer, s *plan.Scalar) string {
	text := d.text(s.Value)
	if s.Type.Kind == catalog.Varchar {
		return text
	}
	return w.cast(text, s.Type)
}

func (d duckDB) call(_ *writer, s *plan.Scalar, args []string) string {
	if modelled(s.Func) {
		return ""
	}
	// Quoted, any name is a function's: an operator's too, and a keyword.
	return d.quote("", s.Function().Name) + "(" + sql.List(args) + ")"
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (d duckDB) aggregate(w *writer, f plan.Func, args []*plan.Scalar, _ catalog.Type, apply func(string, ...string) string) string {
	name := string(f)
	if !plainName.MatchString(name) {
		name = d.quote("", name)
	}
	return apply(name, w.scalars(args)...)
}

func (duckDB) joinWords(kind plan.JoinKind) string { return strings.ToUpper(string(kind)) + " JOIN" }

// anyOf writes IN only for an equality between the two sides, which can be hashed.
// In a correlated IN, DuckDB can take the NULL of one outer row for another's.
func (duckDB) anyOf(w *writer, j *plan.Join, matches *sql.Block, _ bool) string {
	for i, arg := range j.Test.Args {
		if j.Test.Func != plan.Eq || len(j.Keys)+len(j.Filter) > 0 {
			break
		}
		if other := j.Test.Args[1-i]; !arg.Cols().Intersects(matches.Cols) && other.Cols().SubsetOf(matches.Cols) {
			return "(" + w.scalar(arg) + " IN (SELECT " + w.scalar(other) + source(matches) + "))"
		}
	}
	ranks := "SELECT CASE " + w.scalar(j.Test) + " WHEN TRUE THEN 2 WHEN FALSE THEN 0 ELSE 1 END AS r" + source(matches)
	return "(SELECT CASE max(r) WHEN 2 THEN TRUE WHEN 1 THEN NULL ELSE FALSE END FROM (" + ranks + "))"
}

func (duckDB) windowCall(_ *writer, c plan.WindowCall) plan.WindowCall { return c }

func (duckDB) anyOrder() string { return "" }

func (duckDB) oneGroup() string { return " GROUP BY ()" }

func (duckDB) materialized() string { return "MATERIALIZED " }

func (duckDB) record(fields ...string) string {
	var pairs []string
	for field := range slices.Chunk(fields, 2) {
		pairs = append(pairs, strings.Join(field, ": "))
	}
	return "{" + sql.List(pairs) + "}"
}

func (duckDB) stored(_ *writer, column string, _ catalog.Type) string { return column }

func (duckDB) copies(w *writer, ids []string, id string) string {
	return " CROSS JOIN " + w.table(ids, id)
}
