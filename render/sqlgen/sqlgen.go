// Package sqlgen writes expressions and operator trees as SQL.
//
// [Dialect.Query] writes a whole query, logical or physical, as one statement
// that gives its answer on one node. [Dialect.Tree] writes any subtree, and
// [Dialect.Scalar] an expression. Column id 7 is always called c7, so names
// from the query appear only quoted, where a table is read and in the result's
// headings.
//
// The SQL says which rows an operator returns and nothing about where or in
// what order: exchanges and sorts leave no trace in it. The steps of an
// aggregation do stay apart, with one state column for each call.
//
// An operator defined elsewhere takes part by implementing [Operator].
package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// Operator is an operator that writes its own SQL.
type Operator interface {
	// SQL returns a query for the operator's rows, given one for each input. In
	// all of them, columns have the names that [Column] gives.
	SQL(d Dialect, inputs []string) (string, error)
}

// Column returns the name of a column in the generated SQL.
func Column(c props.ColID) string { return "c" + strconv.Itoa(int(c)) }

// Scalar writes an expression. The text can be an operand as it is.
func (d Dialect) Scalar(s *plan.Scalar) (string, error) {
	w := d.writer(nil)
	return w.finish(w.scalar(s))
}

// Tree writes a query for the rows of root.
func (d Dialect) Tree(root *plan.Node, columns *plan.Columns) (string, error) {
	w := d.writer(columns)
	return w.finish(query(w.blocks.Node(root)))
}

// Query writes a statement that gives the answer to q, with its headings and
// in its order.
func (d Dialect) Query(q *plan.Query) (string, error) {
	out, ok := q.Root.Op.(*plan.Output)
	if !ok || len(out.Names) != len(out.Cols) {
		return "", fmt.Errorf("the root of a query must be an Output that names each column, not this %s", q.Root.Op.Name())
	}
	w := d.writer(q.Columns)
	from, alias := w.aliased(w.blocks.Node(q.Root.Inputs[0]))
	// Columns are qualified because a heading may be spelt like one.
	items := make([]string, len(out.Cols))
	for i, c := range out.Cols {
		items[i] = alias + "." + Column(c) + " AS " + d.Quote(out.Names[i])
	}
	return w.finish("SELECT " + selectList(items) + " FROM " + from + sql.Clause(" ORDER BY ", orderBy(alias+".", out.Order)))
}

// Doubts lists the ways in which the SQL of root might not mean what it does in
// DuckDB, such as a function that is passed through without a translation.
func (d Dialect) Doubts(root *plan.Node, columns *plan.Columns) []string {
	w := d.writer(columns)
	w.blocks.Node(root)
	return w.doubts
}

// writer writes one statement. It keeps the first error and carries on.
type writer struct {
	Dialect
	syntax
	blocks  sql.Builder
	columns *plan.Columns
	aliases int
	// variables counts the parameters of lambdas, and inScope has the text of those in scope, by level.
	variables int
	inScope   map[int]string
	doubts    []string
	err       error
}

// doubt notes a way in which the engine's answer might differ from DuckDB's.
func (w *writer) doubt(text string) {
	if !slices.Contains(w.doubts, text) {
		w.doubts = append(w.doubts, text)
	}
}

func (d Dialect) writer(columns *plan.Columns) *writer {
	w := &writer{Dialect: d, syntax: d.rules(), columns: columns}
	w.blocks = w.builder()
	return w
}

func (w *writer) failf(format string, args ...any) string {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
	return "NULL"
}

func (w *writer) finish(text string) (string, error) {
	if strings.ContainsRune(text, 0) {
		w.failf("a name or a literal holds a NUL character, which SQL text cannot")
	}
	if w.err != nil {
		return "", w.err
	}
	return text, nil
}
