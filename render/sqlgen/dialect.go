package sqlgen

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// Dialect is an engine's SQL. Whatever the dialect, a plan means what it means
// in DuckDB.
type Dialect uint8

// The dialects.
const (
	DuckDB Dialect = iota
)

// syntax is what dialects differ in. Its methods report to the writer what the
// engine cannot do.
type syntax interface {
	quote(name string) string
	typeName(w *writer, t catalog.Type) string
	// literal writes a literal other than NULL or a boolean.
	literal(w *writer, s *plan.Scalar) string
	// call writes a call whose arguments are written, or returns "" if standard
	// SQL says it.
	call(w *writer, s *plan.Scalar, args []string) string
	// aggregate writes an aggregate or window function. Apply turns a function's
	// name and arguments into a call with all its clauses.
	aggregate(w *writer, f plan.Func, args []*plan.Scalar, result catalog.Type, apply func(name string, args ...string) string) string
	// joinWords returns the keywords of a join that is not mirrored.
	joinWords(kind plan.JoinKind) string
}

func (Dialect) rules() syntax { return duckDB{} }

// Quote writes a name as an identifier.
func (d Dialect) Quote(name string) string { return d.rules().quote(name) }
