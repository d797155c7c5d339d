package normalize

import (
	"maps"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// limitLists lets each worker send only the first rows of a group, if every call lists those in one order:
//
//	Aggregate by k, max_by(x, y, 3) (a)   =>   Aggregate by k, max_by(x, y, 3) (GroupLimit 3 by k, x IS NULL, order by y DESC (a))
//
// So do max(y, 3), and array_agg(x ORDER BY y DESC) if nothing reads past its third element.
// The rows that a call may skip are limited apart, so that they take no other's place.
func limitLists(c *Context, root *plan.Node) *plan.Node {
	read := lengthsRead(root)
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		a, ok := n.Op.(*plan.Aggregate)
		if !ok || len(a.Calls) == 0 || slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return !listsFirst(call, read) }) {
			return n
		}
		in, calls, limit := n.Inputs[0], slices.Clone(a.Calls), &plan.GroupLimit{Partition: a.Keys, Func: "row_number"}
		for i := range calls {
			call := &calls[i]
			in = c.onColumns(call, in)
			order, apart := call.Order, call.Filter.Cols()
			if bestOf(*call) > 0 {
				by := call.Args[len(call.Args)-2].Col
				if order = (props.Ordering{{Col: by, Descending: wantsGreatest[call.Function().Bare()]}}); by != call.Args[0].Col {
					var skipped props.ColID
					in, skipped = c.column(in, plan.Test(plan.IsNull, call.Args[0]))
					apart = apart.With(skipped)
				}
			}
			if i > 0 && !slices.Equal(order, limit.Order) || slices.ContainsFunc(order, func(k props.SortKey) bool { return !sortsPlainly(c.Columns.Get(k.Col).Type) }) {
				return n
			}
			limit.Partition, limit.Order, limit.Count = union(limit.Partition, apart.List()), order, max(limit.Count, read[call.Col], bestOf(*call))
		}
		return plan.NewNode(&plan.Aggregate{Keys: a.Keys, Calls: calls}, plan.NewNode(limit, in))
	})
}

// listsFirst reports whether only the first rows in some order count for a call, given the lengths that are read.
func listsFirst(call plan.AggCall, read map[props.ColID]int64) bool {
	return (read[call.Col] > 0 || bestOf(call) > 0) && !call.Distinct && !call.Volatile()
}

// wantsGreatest has the functions that can list the best n.
var wantsGreatest = map[string]bool{
	"max": true, "max_by": true, "arg_max": true, "argmax": true,
	"min": false, "min_by": false, "arg_min": false, "argmin": false,
}

// bestOf returns the n of max(y, n), max_by(x, y, n) and their kin, or zero.
func bestOf(call plan.AggCall) int64 {
	if len(call.Args) < 2 || call.Declared != nil || isOrdered(call) {
		return 0
	}
	name, last := call.Function().Bare(), len(call.Args)-1
	by := call.Args[last-1]
	if _, lists := wantsGreatest[name]; !lists || (last == 1) != (name == "min" || name == "max") || by.Constant() ||
		by.Type.Floating() && string(call.Func) != name { // Trino has NaN elsewhere in the order.
		return 0
	}
	n, _ := call.Args[last].Count()
	return n
}

// lengthsRead returns how many elements are read of each ordered list of which only the first ones are.
func lengthsRead(root *plan.Node) map[props.ColID]int64 {
	lengths := map[props.ColID]int64{}
	lists := substitution{with: func(s *plan.Scalar) *plan.Scalar {
		slice := (s.Func == "array_slice" || s.Func == "list_slice") && len(s.Args) == 3
		if slice {
			first, _ := s.Args[1].Count()
			slice = first > 0
		}
		last, _ := s.Args[len(s.Args)-1].Count()
		if last == 0 || !slice && !isElement(s) {
			return nil
		}
		lengths[s.Args[0].Col] = max(lengths[s.Args[0].Col], last)
		return plan.Null(s.Type)
	}}
	if lists.cols = orderedLists(root); !lists.cols.Empty() {
		lists.narrow(root)
	}
	maps.DeleteFunc(lengths, func(col props.ColID, _ int64) bool { return !lists.cols.Has(col) })
	return lengths
}
