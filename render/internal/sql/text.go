package sql

import (
	"strings"

	"github.com/weir/weir/props"
)

// List puts commas between items.
func List(items []string) string { return strings.Join(items, ", ") }

// Clause returns keyword and text, or nothing if text is empty.
func Clause(keyword, text string) string {
	if text == "" {
		return ""
	}
	return keyword + text
}

// Each writes each of the items.
func Each[T any](items []T, write func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = write(item)
	}
	return out
}

// Arguments writes the arguments of a call of an aggregate or a window function.
func Arguments(name string, distinct bool, args []string) string {
	switch {
	case distinct:
		return "DISTINCT " + List(args)
	case name == "count" && len(args) == 0:
		return "*"
	}
	return List(args)
}

// OrderBy writes the keys of an order. nullsLast follows each that has NULLs last.
func OrderBy(order props.Ordering, spell func(props.ColID) string, nullsLast string) string {
	return List(Each(order, func(k props.SortKey) string {
		text := spell(k.Col)
		if k.Descending {
			text += " DESC"
		}
		if k.NullsFirst {
			return text + " NULLS FIRST"
		}
		return text + nullsLast
	}))
}
