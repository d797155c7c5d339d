package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// countCopies counts the copies of each row, where EXCEPT ALL and INTERSECT ALL would number them and match them one by one:
//
//	Window i := row_number() by x (a) ▷ Window j := row_number() by y (b) on x = y AND i = j
//	    =>   Filter i > m (Unnest i of 1 to n (Aggregate by x, n := count(*) (a) LEFT JOIN Aggregate by y, m := count(*) (b) on x = y))
//
// A semi join keeps the other copies. It pays where rows repeat.
func countCopies(c *Context, root *plan.Node) *plan.Node {
	next := bottomUp(root, func(n *plan.Node) *plan.Node {
		op, ok := n.Op.(*plan.Join)
		if !ok || op.Kind != plan.Semi && op.Kind != plan.Anti || len(op.Filter) > 0 {
			return n
		}
		numbers := plan.JoinKey{Left: c.copyNumber(n.Inputs[0]), Right: c.copyNumber(n.Inputs[1])}
		keys := those(op.Keys, func(k plan.JoinKey) bool { return k.Left != numbers.Left && k.Right != numbers.Right })
		counted := &plan.Join{Kind: plan.Left, Keys: keys}
		if !slices.Contains(op.Keys, numbers) || len(keys) != len(op.Keys)-1 || props.Cols(op.KeyCols(1)...) != n.Inputs[1].Logical.Cols {
			return n
		}
		bigint := catalog.BigInt.Type()
		var counts []props.ColID
		inputs := each(n.Inputs, func(in *plan.Node) *plan.Node {
			count := plan.AggCall{Col: c.Columns.New("copies", bigint), Func: "count", Type: bigint}
			counts = append(counts, count.Col)
			return plan.NewNode(&plan.Aggregate{Keys: in.Op.(*plan.Window).Partition, Calls: []plan.AggCall{count}}, in.Inputs[0])
		})
		kept := plan.Test(plan.Gt, c.Columns.Ref(numbers.Left), c.orZero(counts[1]))
		if op.Kind == plan.Semi {
			counted.Kind, kept = plan.Inner, plan.Test(plan.Le, kept.Args[0], c.Columns.Ref(counts[1]))
		}
		copies := plan.Item{Col: numbers.Left, Expr: plan.Call("generate_series", catalog.ArrayOf(bigint), plan.Int(1), c.Columns.Ref(counts[0]))}
		return keep(filter(plan.NewNode(&plan.Unnest{Arrays: []plan.Item{copies}}, plan.NewNode(counted, inputs...)), kept), n.Logical.Cols)
	})
	if next == root {
		return root
	}
	return pruneColumns(c, next)
}

// copyNumber returns the column in which n numbers the copies of each row, if that is all it does, or zero.
func (c *Context) copyNumber(n *plan.Node) props.ColID {
	w, ok := n.Op.(*plan.Window)
	if !ok || len(w.Calls) != 1 || w.Calls[0].Func != "row_number" || len(w.Partition) == 0 || props.Cols(w.Partition...) != n.Inputs[0].Logical.Cols ||
		!c.interchangeable(n.Inputs[0].Logical.Cols) {
		return 0
	}
	return w.Calls[0].Col
}
