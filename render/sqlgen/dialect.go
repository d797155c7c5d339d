package sqlgen

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// Dialect is an engine's SQL. Whatever the dialect, a plan means what it means
// in DuckDB.
type Dialect uint8

// The dialects.
const (
	DuckDB Dialect = iota
	// Spark is Spark SQL 4.1 in ANSI mode, with
	// spark.sql.decimalOperations.allowPrecisionLoss off and UTC as the time zone.
	Spark
)

// syntax is what dialects differ in. Its methods report to the writer what the
// engine cannot do.
type syntax interface {
	// quote writes a name, after a qualifier such as "t1." that may be empty.
	quote(qualifier, name string) string
	text(s string) string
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
	// anyOf writes the three-valued OR of a mark join's test over its matches.
	anyOf(w *writer, j *plan.Join, matches *sql.Block, neverNull bool) string
	// windowCall returns the call in a form that the engine has.
	windowCall(w *writer, c plan.WindowCall) plan.WindowCall
	// anyOrder returns the ORDER BY list of a window with no order, or "".
	anyOrder() string
	// oneGroup returns the clause that aggregates all rows into one.
	oneGroup() string
	// materialized returns the keyword that has a CTE computed once, or "".
	materialized() string
	// record writes a struct, given the quoted name and the value of each field.
	record(fields ...string) string
	// stored reads a table's column.
	stored(w *writer, column string, t catalog.Type) string
	// copies returns what, after an item of a FROM clause, repeats its rows once
	// with each of ids in the column id.
	copies(w *writer, ids []string, id string) string
}

func (d Dialect) rules() syntax {
	if d == Spark {
		return spark{}
	}
	return duckDB{}
}

// Text writes a string literal.
func (d Dialect) Text(s string) string { return d.rules().text(s) }

// Quote writes a name as an identifier.
func (d Dialect) Quote(name string) string { return d.rules().quote("", name) }
