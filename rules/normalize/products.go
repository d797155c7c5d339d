package normalize

import (
	"cmp"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// factorSums adds up one factor of an exact product before a many-to-many join:
//
//	Aggregate by a.g, sum(a.x * b.y) (a ⋈ b on k)   =>   Aggregate by a.g, sum(a.x * s) (a ⋈ Aggregate by k, s := sum(b.y) (b))
func factorSums(c *Context, root *plan.Node) *plan.Node {
	next := bottomUp(root, func(n *plan.Node) *plan.Node {
		if a, ok := n.Op.(*plan.Aggregate); !ok || !slices.ContainsFunc(a.Calls, sumsProducts) || !multiplies(n.Inputs[0]) {
			return n
		}
		return cmp.Or(c.runningJoin(n, c.factored), n)
	})
	if next == root {
		return root
	}
	return pushPredicates(c, next)
}

// factored returns an Apply of an aggregate as a join, with the outer factors taken out of its sums.
// It returns it as it is if there are none, or if that is not enough for a join.
func (c *Context) factored(apply *plan.Node) *plan.Node {
	rows, plain := apply.Inputs[1].Inputs[0], &plan.Aggregate{}
	var sums []plan.Item
	for _, call := range apply.Inputs[1].Op.(*plan.Aggregate).Calls {
		at := factorSide(call, rows.Logical.Cols)
		if at < 0 {
			plain.Calls = append(plain.Calls, call)
			continue
		}
		product, inner := call.Args[0], call
		inner.Args, inner.Type = product.Args[at:at+1], average.SumType(product.Args[at].Type)
		inner.Col = c.Columns.New("sum", inner.Type)
		plain.Calls = append(plain.Calls, inner)
		sum := plan.Call(plan.Mul, call.Type, c.Columns.Ref(inner.Col), product.Args[1-at])
		if product.CanFail() {
			// If a product overflows, so does one of these two.
			sum = plan.Call(plan.Case, sum.Type, notNull(plan.Call("least", product.Type, c.atExtremes(plain, call, at)...)), sum, plan.Null(sum.Type))
		}
		sums = append(sums, plan.Item{Col: call.Col, Expr: sum})
	}
	joined := unnest(c, plan.NewNode(apply.Op, apply.Inputs[0], plan.NewNode(plain, rows)))
	if len(sums) == 0 || is[*plan.Apply](joined) {
		return apply
	}
	return extend(joined, sums...)
}

func sumsProducts(call plan.AggCall) bool {
	return call.Func == "sum" && call.Args[0].Func == plan.Mul && call.Args[0].Cols().Len() > 1 && isExact(call.Type)
}

// factorSide returns which factor reads the inner columns, in a sum of exact products whose other
// factor is an outer value, or -1. They must be so narrow that no sum of one overflows.
func factorSide(call plan.AggCall, inner props.ColSet) int {
	if !sumsProducts(call) || call.Volatile() {
		return -1
	}
	return innerOperand(call.Args[0], inner, sumFits)
}

// sumFits reports whether a type is exact, and so narrow that no sum of it overflows.
func sumFits(t catalog.Type) bool {
	return isExact(t) && wholeDigits(t)+int(t.Scale) <= wholeDigits(catalog.BigInt.Type())
}
