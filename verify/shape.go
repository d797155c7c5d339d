package verify

import (
	"regexp"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file tells from a bound query how far one answer to it can be trusted.

// limited reports whether the query's outermost block has a LIMIT or an OFFSET.
func limited(n *plan.Node) bool {
	switch n.Op.(type) {
	case *plan.Output, *plan.With, *plan.Project:
		return limited(n.Inputs[len(n.Inputs)-1])
	case *plan.Limit:
		return true
	}
	return false
}

// leavesChoice reports whether anything but the outermost LIMIT may have several
// results: a volatile function, or a LIMIT, a window or an aggregate such as
// string_agg over rows that may tie.
func leavesChoice(n *plan.Node) bool {
	for n := range n.All() {
		if len(n.Inputs) > 0 && plan.VariationOf(n.Op, n.Inputs[0].Logical) == plan.VariesByChoice {
			return true
		}
	}
	for {
		switch op := n.Op.(type) {
		case *plan.Output:
		case *plan.With:
			if n.Inputs[0].Logical.Volatile {
				return true
			}
		case *plan.Project:
			if slices.ContainsFunc(op.Items, func(i plan.Item) bool { return i.Expr.Volatile }) {
				return true
			}
		case *plan.Limit:
			return n.Inputs[0].Logical.Volatile
		default:
			return n.Logical.Volatile
		}
		n = n.Inputs[len(n.Inputs)-1]
	}
}

// losesEmptySet reports whether a plan has an empty grouping set over rows that
// depend on the outer columns. The set has a row even if there are none.
func losesEmptySet(n *plan.Node, outer props.ColSet) bool {
	if expand, ok := n.Op.(*plan.Expand); ok && expand.Present != 0 {
		for below := range n.All() {
			if reader, ok := below.Op.(plan.Reader); ok && reader.Uses().Intersects(outer) {
				return true
			}
		}
	}
	for _, in := range n.Inputs {
		if losesEmptySet(in, outer) {
			return true
		}
		if _, ok := n.Op.(*plan.Apply); ok {
			outer = outer.Union(in.Logical.Cols)
		}
	}
	return false
}

var countOfRows = regexp.MustCompile(`(?i)\bcount\s*\([^()]+\.\s*\*\s*\)`)

// countsPaddedRows reports whether a query has count(t.*) in its SQL, and an outer join.
func countsPaddedRows(text string, root *plan.Node) bool {
	for n := range root.All() {
		kind := plan.Inner
		switch op := n.Op.(type) {
		case *plan.Join:
			kind = op.Kind
		case *plan.Apply:
			kind = op.Kind
		}
		if kind == plan.Left || kind == plan.Right || kind == plan.Full {
			return countOfRows.MatchString(text)
		}
	}
	return false
}

// callsDefined reports whether a plan calls a function whose declaration has a text for DuckDB.
func callsDefined(root *plan.Node) (found bool) {
	note := func(f *catalog.Function) { found = found || f != nil && f.DuckDB != "" }
	var visit func(s *plan.Scalar) *plan.Scalar
	visit = func(s *plan.Scalar) *plan.Scalar {
		note(s.Declared)
		for _, arg := range s.Args {
			visit(arg)
		}
		return s
	}
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *plan.Aggregate:
			for _, c := range op.Calls {
				note(c.Declared)
			}
		case *plan.Window:
			for _, c := range op.Calls {
				note(c.Declared)
			}
		}
		if op, ok := n.Op.(plan.ScalarMapper); ok {
			op.MapScalars(visit)
		}
	}
	return found
}
