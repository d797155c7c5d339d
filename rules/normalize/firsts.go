package normalize

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// pickFirsts gives a partial step to the calls that want only the first row in an order:
//
//	first(x ORDER BY a, b DESC)        =>   arg_min_null(x, the sort key of a, b DESC)
//	array_agg(x ORDER BY a, b)[1]      =>   the same, if nothing else reads the array
//
// An aggregate that has some other ordered call keeps its orders.
func pickFirsts(c *Context, root *plan.Node) *plan.Node {
	head := func(list *plan.Scalar) props.ColID {
		return c.Columns.Keyed("first", fmt.Sprint("of the list ", list.Col), list.Type.Elem())
	}
	lists := substitution{with: func(s *plan.Scalar) *plan.Scalar {
		if !isHead(s) {
			return nil
		}
		return c.Columns.Ref(head(s.Args[0]))
	}}
	if !contains(root, func(n *plan.Node) bool {
		a, ok := n.Op.(*plan.Aggregate)
		return ok && slices.ContainsFunc(a.Calls, isOrdered)
	}) {
		return root
	}
	lists.cols = orderedLists(root)
	lists.narrow(root)
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		n = lists.node(n)
		a, ok := n.Op.(*plan.Aggregate)
		if !ok {
			return n
		}
		plain := &plan.Aggregate{Keys: a.Keys, Calls: slices.Clone(a.Calls)}
		for i, call := range a.Calls {
			if lists.cols.Has(call.Col) {
				first := &plain.Calls[i]
				first.Col, first.Func, first.Type = head(c.Columns.Ref(call.Col)), "first", call.Type.Elem()
			}
		}
		if calls := each(plain.Calls, c.bySortKey); !slices.ContainsFunc(calls, isOrdered) && slices.ContainsFunc(plain.Calls, isOrdered) {
			plain.Calls = calls
		} else if !n.Logical.Cols.Intersects(lists.cols) {
			return n
		}
		return plan.NewNode(plain, n.Inputs...)
	})
}

func isOrdered(call plan.AggCall) bool { return len(call.Order) > 0 }

func isList(call plan.AggCall) bool {
	name := call.Function().Bare()
	return call.Declared == nil && (name == "list" || name == "array_agg") && call.Type.Kind == catalog.Array && call.Type.Elem() == call.Args[0].Type
}

// orderedLists returns the results of the calls that list all their rows in an order.
func orderedLists(root *plan.Node) (cols props.ColSet) {
	for n := range root.All() {
		if a, ok := n.Op.(*plan.Aggregate); ok {
			for _, call := range a.Calls {
				if isOrdered(call) && !call.Distinct && isList(call) {
					cols = cols.With(call.Col)
				}
			}
		}
	}
	return cols
}

// isHead reports whether s is the first element of an array.
func isHead(s *plan.Scalar) bool {
	if isElement(s) {
		at, _ := s.Args[1].Count()
		return at == 1
	}
	return s.Declared == nil && s.Function().Bare() == "list_first" && s.Type == s.Args[0].Type.Elem()
}

// isElement reports whether s is the element of an array at some position.
func isElement(s *plan.Scalar) bool {
	return s.Declared == nil && s.Type == s.Args[0].Type.Elem() && slices.Contains([]string{"array_extract", "list_extract", "$subscript", "element_at"}, s.Function().Bare())
}

// bySortKey returns an ordered call that picks one value as a call without an order.
// It returns any other as it is.
func (c *Context) bySortKey(call plan.AggCall) plan.AggCall { return c.bySettledKey(call, nil) }

// bySettledKey is bySortKey, with values that decide between rows that tie.
func (c *Context) bySettledKey(call plan.AggCall, ties []*plan.Scalar) plan.AggCall {
	var f plan.Func
	switch call.Func {
	case "first", "arbitrary":
		f = "arg_min_null"
	case "last":
		f = "arg_max_null"
	case "any_value":
		f = "arg_min"
	}
	if f == "" || !isOrdered(call) || call.Distinct || !keptByArgMin(call.Type) {
		return call
	}
	var parts []*plan.Scalar
	for _, k := range call.Order {
		value, direction, nulls := c.Columns.Ref(k.Col), "ASC", " NULLS LAST"
		if !plan.Interchangeable(value.Type) && !value.Type.Numeric() {
			return call // A month and 30 days have different sort keys.
		}
		if k.Descending {
			direction = "DESC"
		}
		if k.NullsFirst {
			nulls = " NULLS FIRST"
		}
		parts = append(parts, value, plan.Literal(direction+nulls, catalog.Varchar.Type()))
	}
	for _, value := range ties {
		parts = append(parts, value, plan.Literal("ASC NULLS LAST", catalog.Varchar.Type()))
	}
	call.Func, call.Order, call.Args = f, nil, []*plan.Scalar{call.Args[0], plan.Call("create_sort_key", catalog.Blob.Type(), parts...)}
	return call
}

// keptByArgMin reports whether arg_min returns values of a type as they are. It loses the sign of
// a zero that is a 32-bit float or in a nested value.
func keptByArgMin(t catalog.Type) bool {
	switch t.Kind {
	case catalog.Boolean, catalog.Decimal, catalog.Double, catalog.Varchar, catalog.Time, catalog.UUID, catalog.JSON:
		return true
	}
	return t.Integral() || t.HasDate()
}
