package sqlgen

import (
	"strconv"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// builder returns what writes the operators that need nothing of a dialect.
func (w *writer) builder() sql.Builder {
	return sql.Builder{
		Operator: w.operator, Print: query, Null: w.null,
		Over: func(b *sql.Block) *sql.Block {
			from, _ := w.aliased(b)
			return &sql.Block{Cols: b.Cols, From: []string{from}}
		},
		Ref:   func(_ *sql.Block, c props.ColID) string { return Column(c) },
		Value: func(_ *sql.Block, s *plan.Scalar) string { return w.scalar(s) },
		When:  func(condition, value string) string { return "CASE WHEN " + condition + " THEN " + value + " END" },
		UnionAll: func(branches []string, cols props.ColSet) *sql.Block {
			return &sql.Block{Whole: strings.Join(branches, " UNION ALL "), Cols: cols}
		},
	}
}

// query returns b as text.
func query(b *sql.Block) string {
	if b.Whole != "" {
		return b.Whole
	}
	items := sql.Each(b.Cols.List(), func(c props.ColID) string {
		if expr, ok := b.Computed[c]; ok {
			return expr + " AS " + Column(c)
		}
		return Column(c)
	})
	return "SELECT " + selectList(items) + source(b) + b.Tail
}

// source returns the FROM and WHERE clauses.
func source(b *sql.Block) string {
	return sql.Clause(" FROM ", strings.Join(b.From, "")) + sql.Clause(" WHERE ", strings.Join(b.Where, " AND "))
}

// aliased returns b as an item of a FROM clause, and its alias.
func (w *writer) aliased(b *sql.Block) (item, alias string) {
	alias = w.alias()
	return "(" + query(b) + ") AS " + alias, alias
}

func (w *writer) alias() string {
	w.aliases++
	return "t" + strconv.Itoa(w.aliases)
}

// selectList makes up a column if there is none, as SQL needs one.
func selectList(items []string) string {
	if len(items) == 0 {
		return "1 AS " + Column(0)
	}
	return sql.List(items)
}

func orderBy(qualifier string, order props.Ordering) string {
	return sql.OrderBy(order, func(c props.ColID) string { return qualifier + Column(c) }, " NULLS LAST")
}

func columnList(cols []props.ColID) string { return sql.List(sql.Each(cols, Column)) }
