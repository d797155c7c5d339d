package trinosql

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// writer writes one statement, as a list of named queries and a last SELECT. It
// keeps the first error and carries on.
type writer struct {
	blocks  sql.Builder
	columns *plan.Columns
	// pinned is set if the SQL must fix the exchanges, and broadcasting if the
	// session then broadcasts every join that it can.
	pinned, broadcasting bool
	workers              int

	// names holds each column's name, and taken the names that are in use.
	names map[props.ColID]string
	taken map[string]bool
	// ctes are the named queries so far, and named finds one by its text.
	ctes  []string
	named map[string]string
	// shared writes each shared subplan, when it is first read.
	shared map[props.SharedID]func() *sql.Block
	// outer spells the columns of the queries around a correlated subquery.
	outer map[props.ColID]string
	// variables spells the parameters of the lambdas around an expression, by level.
	variables map[int]string

	notes []string
	err   error
}

func newWriter(columns *plan.Columns) *writer {
	w := &writer{
		columns: columns.Clone(), names: map[props.ColID]string{}, taken: map[string]bool{}, named: map[string]string{},
		shared: map[props.SharedID]func() *sql.Block{}, outer: map[props.ColID]string{}, variables: map[int]string{},
	}
	w.blocks = sql.Builder{
		Operator: w.operator, Over: w.over, Print: w.text, Ref: w.ref, Null: w.null,
		Value: func(b *sql.Block, s *plan.Scalar) string { return w.in(b).top(s) },
		When:  func(condition, value string) string { return "IF(" + condition + ", " + value + ")" },
		UnionAll: func(branches []string, cols props.ColSet) *sql.Block {
			return &sql.Block{Stem: "union", Whole: strings.Join(branches, "\nUNION ALL\n"), Cols: cols}
		},
	}
	return w
}

func (w *writer) failf(format string, args ...any) string {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
	return "NULL"
}

func (w *writer) note(text string) {
	if !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// fresh returns a name like stem that nothing else in the statement has. With
// numbered, it ends in a number even if it need not.
func (w *writer) fresh(stem string, numbered bool) string {
	const longest = 40
	stem = strings.Trim(notInName.ReplaceAllString(strings.ToLower(stem), "_"), "_")
	if stem = stem[:min(len(stem), longest)]; stem == "" {
		stem = "value"
	}
	name := stem
	for n := 1; w.taken[name] || name == stem && (numbered || !strings.Contains(stem, "_")); n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	w.taken[name] = true
	return identifier(name)
}

// name returns what column c is called between the parts of the statement.
func (w *writer) name(c props.ColID) string {
	if w.names[c] == "" {
		w.names[c] = w.fresh(w.columns.Get(c).Name, false)
	}
	return w.names[c]
}

// ref spells a column of b's FROM clause.
func (w *writer) ref(b *sql.Block, c props.ColID) string {
	if text, ok := b.Stored[c]; ok {
		return text
	}
	if text, ok := w.outer[c]; ok {
		return text
	}
	return w.name(c)
}

func (w *writer) refs(b *sql.Block, cols []props.ColID) string {
	return sql.List(sql.Each(cols, func(c props.ColID) string { return w.ref(b, c) }))
}

// text returns b as a query.
func (w *writer) text(b *sql.Block) string {
	if b.Whole != "" {
		return b.Whole
	}
	return selecting(b, sql.Each(b.Cols.List(), func(c props.ColID) string {
		expr, ok := b.Computed[c]
		if !ok {
			expr = w.ref(b, c)
		}
		return as(expr, w.name(c))
	}))
}

func as(expr, name string) string {
	if expr == name {
		return name
	}
	return expr + " AS " + name
}

// selecting returns b with that select list. It makes up a column if there is
// none, as SQL needs one.
func selecting(b *sql.Block, items []string) string {
	const width = 100
	head := "SELECT " + sql.List(items)
	if len(items) == 0 {
		head = "SELECT TRUE AS present"
	} else if len(head) > width {
		head = "SELECT\n  " + strings.Join(items, ",\n  ")
	}
	return head + sql.Clause("\nFROM ", strings.Join(b.From, "\n")) + sql.Clause("\nWHERE ", strings.Join(b.Where, "\n  AND ")) + b.Tail
}

// relation returns b as an item of a FROM clause, and the name that it has there.
// Inside a correlated subquery it stays in place.
func (w *writer) relation(b *sql.Block) (item, name string) {
	text := w.text(b)
	if len(w.outer) > 0 {
		name = w.fresh(b.Stem, true)
		return nested(text) + " AS " + name, name
	}
	if name = w.named[text]; name == "" {
		name = w.fresh(b.Stem, true)
		w.named[text], w.ctes = name, append(w.ctes, name+" AS "+nested(text))
	}
	return name, name
}

// nested puts a query in parentheses. A line break can only be within a quoted
// name, which must not change.
func nested(query string) string {
	var b strings.Builder
	var quote rune
	for _, r := range query {
		b.WriteRune(r)
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && r == '\n':
			b.WriteString("  ")
		}
	}
	return "(\n  " + b.String() + "\n)"
}

// over returns a new block that reads the rows of b, and shows only its columns.
func (w *writer) over(b *sql.Block) *sql.Block {
	item, _ := w.relation(b)
	return &sql.Block{Stem: "step", Cols: b.Cols, From: []string{item}}
}

// correlated returns a new block over b, and has subquery write a block that
// may read its columns.
func (w *writer) correlated(b *sql.Block, subquery func()) *sql.Block {
	item, name := w.relation(b)
	around := w.outer
	w.outer = maps.Clone(around)
	w.outer[0] = name // Even with no column to read, the subquery is inside.
	for c := range b.Cols.All() {
		w.outer[c] = name + "." + w.name(c)
	}
	subquery()
	w.outer = around
	return &sql.Block{Stem: "step", Cols: b.Cols, From: []string{item}}
}

// statement returns the SQL for a whole plan.
func (w *writer) statement(root *plan.Node) string {
	out, ok := root.Op.(*plan.Output)
	if !ok || len(out.Names) != len(out.Cols) {
		return w.failf("the root of a query must be an Output that names each column, not this %s", root.Op.Name())
	}
	for n := range root.All() {
		if scan, ok := n.Op.(*plan.Scan); ok {
			w.taken[strings.ToLower(scan.Table.Name)] = true // A named query would hide the table.
		}
	}
	in, limit := root.Inputs[0], (*plan.Limit)(nil)
	if top := beneathSorts(in); len(top.Inputs) == 1 {
		if l, ok := top.Op.(*plan.Limit); ok && !l.Partial && slices.Equal(l.Order, out.Order) {
			in, limit = top.Inputs[0], l
		}
	}
	item, name := w.relation(w.blocks.Node(in))
	b := &sql.Block{From: []string{item}}
	// The order's columns are qualified because a heading may be spelt like one.
	b.Tail = sql.Clause("\nORDER BY ", orderBy(out.Order, func(c props.ColID) string { return name + "." + w.name(c) }))
	if limit != nil {
		b.Tail += limitClauses(limit)
	}
	items := make([]string, len(out.Cols))
	for i, c := range out.Cols {
		if items[i] = w.name(c); out.Names[i] != "" {
			items[i] = as(items[i], identifier(out.Names[i]))
		}
	}
	return "WITH " + strings.Join(w.ctes, ", ") + "\n" + selecting(b, items)
}

func beneathSorts(n *plan.Node) *plan.Node {
	if _, ok := n.Op.(*plan.Sort); ok {
		return beneathSorts(n.Inputs[0])
	}
	return n
}

// orderBy writes the keys of an order. Trino puts NULLs last unless told.
func orderBy(order props.Ordering, spell func(props.ColID) string) string {
	return sql.OrderBy(order, spell, "")
}
