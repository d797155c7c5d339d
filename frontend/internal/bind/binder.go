// Package bind turns a parsed query into a logical plan: it resolves names,
// types expressions and lowers each clause to operators.
//
// The binder keeps the first error that it meets. From then on its methods
// return harmless placeholders at once, so callers need not check each step.
package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/declared"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/syntax/trino"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// The limits on a query, counted after views, CTEs and aliases are expanded.
const (
	maxRelations    = 5_000
	maxColumns      = 20_000
	maxTerms        = 250_000
	maxListLength   = 2_000
	maxGroupingSets = 4_096
)

// enclosingLevels leaves room for the statement around a chain of the greatest length.
const enclosingLevels = 8

type binder struct {
	catalog *catalog.Catalog
	columns *plan.Columns
	// sql is being bound: the query, or a view in it.
	sql *syntax.Statement
	err *syntax.Error

	depth, relations, terms int
	// volatiles counts the volatile calls bound so far.
	volatiles int
	// recursions counts the recursive CTEs bound so far.
	recursions int
	// starArgument is set if the statement or a view may have count(t.*).
	starArgument bool
	// renamedResults has the own name of each table function's column that took its alias.
	renamedResults map[*lower.Source]string
	// references has an entry for each column name bound so far.
	references []reference

	// literals are those that were cast to a declared type.
	literals declared.Literals
	// padded are the char(n) columns that have been read.
	padded props.ColSet
	// opaque is set once a table, a call or a parameter has values of a type that is not known.
	opaque bool

	// drafts are the subqueries that have names.
	drafts []namedDraft

	views map[*catalog.View]*view
	// shared are the CTEs that may be computed once, each after those it reads.
	shared  []*cte
	cteUses cteUses
}

func parse(text string, dialect syntax.Dialect) (*syntax.Statement, *syntax.Error) {
	if dialect == syntax.Trino {
		return trino.Parse(text)
	}
	return syntax.Parse(text)
}

// Query binds the one statement in text.
func Query(text string, dialect syntax.Dialect, cat *catalog.Catalog) (*plan.Query, *syntax.Error) {
	sql, err := parse(text, dialect)
	if err != nil {
		return nil, err
	}
	stmt := sql.Node
	if explain := stmt.GetExplainStmt(); explain != nil {
		stmt = explain.Query
	}
	b := &binder{catalog: cat, columns: &plan.Columns{}, sql: sql, starArgument: mayHaveStarArgument(sql.Text), views: map[*catalog.View]*view{}}
	if writes(stmt) {
		if q := b.write(stmt); b.err == nil {
			return b.finish(q), nil
		}
		return nil, sql.Place(b.err)
	}
	result := b.withNamedFields(b.statement(environment{}, stmt))
	output := &plan.Output{Order: result.order}
	for _, f := range result.fields {
		output.Cols, output.Names = append(output.Cols, b.id(f.source)), append(output.Names, f.name)
	}
	if b.err != nil {
		return nil, sql.Place(b.err)
	}
	root := b.withShared(lower.Finish(result.node))
	if b.err != nil {
		return nil, sql.Place(b.err)
	}
	return b.finish(&plan.Query{Root: plan.NewNode(output, root), Columns: b.columns}), nil
}

// finish takes the steps that need the whole plan.
func (b *binder) finish(q *plan.Query) *plan.Query {
	b.recordSubqueries()
	return declared.Apply(q, b.literals)
}

func (b *binder) failf(at int32, format string, args ...any) {
	if b.err == nil {
		b.err = syntax.Errorf(max(0, int(at)), format, args...)
	}
}

// descend enters a level of nesting, and reports whether binding may go on. If
// so, the caller must ascend.
func (b *binder) descend(n *pg.Node) bool {
	switch {
	case b.err != nil:
	case b.depth >= syntax.MaxDepth+enclosingLevels:
		b.err = syntax.TooDeep(int(location(n)))
	case b.terms > maxTerms:
		b.tooLarge(n, maxTerms, "expression terms")
	case b.relations > maxRelations:
		b.tooLarge(n, maxRelations, "tables and query blocks")
	case b.columns.Len() > maxColumns:
		b.tooLarge(n, maxColumns, "columns")
	default:
		b.depth++
	}
	return b.err == nil
}

func (b *binder) ascend() { b.depth-- }

func (b *binder) tooLarge(n *pg.Node, limit int, what string) {
	b.failf(location(n), "with its views, CTEs and aliases expanded, the query is past the limit of %d %s", limit, what)
}

// list returns the items of a clause, or none if they are too many.
func (b *binder) list(items []*pg.Node, clause string) []*pg.Node {
	if len(items) > maxListLength {
		b.failf(location(items[maxListLength]), "%s is past the limit of %d items", clause, maxListLength)
		return nil
	}
	return items
}

// location returns the offset of a node in the text, or of its first part that has one.
func location(n *pg.Node) int32 {
	for n != nil {
		switch v := n.Node.(type) {
		case *pg.Node_SelectStmt:
			n = firstPart(v.SelectStmt)
		case *pg.Node_JoinExpr:
			n = v.JoinExpr.Rarg
		case *pg.Node_RangeSubselect:
			n = v.RangeSubselect.Subquery
		case *pg.Node_RangeFunction:
			n = first(v.RangeFunction.Functions)
		case *pg.Node_RangeTableSample:
			n = v.RangeTableSample.Relation
		case *pg.Node_List:
			n = first(v.List.Items)
		case *pg.Node_AIndirection:
			n = v.AIndirection.Arg
		case *pg.Node_SortBy:
			n = v.SortBy.Node
		case *pg.Node_TypeCast:
			n = v.TypeCast.Arg
		default:
			return ownLocation(n)
		}
	}
	return 0
}

func ownLocation(n *pg.Node) int32 {
	m := n.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
		if located, ok := m.Get(field).Message().Interface().(interface{ GetLocation() int32 }); ok {
			return max(0, located.GetLocation())
		}
	}
	return 0
}

func firstPart(s *pg.SelectStmt) *pg.Node {
	for s.Larg != nil {
		s = s.Larg
	}
	if len(s.ValuesLists) > 0 {
		return s.ValuesLists[0]
	}
	return first(s.TargetList)
}

func first(nodes []*pg.Node) *pg.Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

// identifiers returns the strings in a list of names.
func identifiers(nodes []*pg.Node) []string {
	out := make([]string, len(nodes))
	for i, n := range nodes {
		out[i] = n.GetString_().GetSval()
	}
	return out
}

// lastWord returns a name without its schema.
func lastWord(nodes []*pg.Node) string {
	if len(nodes) == 0 {
		return ""
	}
	return strings.ToLower(nodes[len(nodes)-1].GetString_().GetSval())
}
