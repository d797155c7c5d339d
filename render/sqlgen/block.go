package sqlgen

import (
	"strconv"
	"strings"

	"github.com/weir/weir/props"
)

// block is one SELECT. Operators add to their input's block while SQL's order
// of evaluation allows, which keeps the text shallow.
type block struct {
	// whole, if set, is the complete query, and only cols counts besides.
	whole string

	cols props.ColSet
	// computed holds the expressions of the cols that from does not have.
	computed map[props.ColID]string
	from     string
	where    []string
	// tail is what follows WHERE.
	tail string
}

func (b *block) define(c props.ColID, expr string) {
	if b.computed == nil {
		b.computed = map[props.ColID]string{}
	}
	b.computed[c] = expr
}

func (b *block) String() string {
	if b.whole != "" {
		return b.whole
	}
	items := each(b.cols.List(), func(c props.ColID) string {
		if expr, ok := b.computed[c]; ok {
			return expr + " AS " + Column(c)
		}
		return Column(c)
	})
	return "SELECT " + selectList(items) + b.source() + b.tail
}

// source returns the FROM and WHERE clauses.
func (b *block) source() string {
	return clause(" FROM ", b.from) + clause(" WHERE ", strings.Join(b.where, " AND "))
}

// open returns a block with b's rows in which any clause can read b's columns.
func (w *writer) open(b *block) *block {
	if b.whole == "" && b.computed == nil && b.tail == "" {
		return b
	}
	from, _ := w.aliased(b)
	return &block{cols: b.cols, from: from}
}

// aliased returns b as an item of a FROM clause, and its alias.
func (w *writer) aliased(b *block) (item, alias string) {
	alias = w.alias()
	return "(" + b.String() + ") AS " + alias, alias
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
	return list(items)
}

func orderBy(qualifier string, order props.Ordering) string {
	return list(each(order, func(k props.SortKey) string {
		text := qualifier + Column(k.Col)
		if k.Descending {
			text += " DESC"
		}
		if k.NullsFirst {
			return text + " NULLS FIRST"
		}
		return text + " NULLS LAST"
	}))
}

func columnList(cols []props.ColID) string { return list(each(cols, Column)) }

func list(items []string) string { return strings.Join(items, ", ") }

// clause returns keyword and text, or nothing if text is empty.
func clause(keyword, text string) string {
	if text == "" {
		return ""
	}
	return keyword + text
}

func each[T any](items []T, write func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = write(item)
	}
	return out
}
