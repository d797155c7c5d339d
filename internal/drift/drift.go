// Package drift says how far two runs of an aggregate or a window over the same
// rows may differ. Workers see their rows in no fixed order, so two copies of a
// subplan agree only if that order does not matter.
package drift

import (
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Level is a degree of difference. Each allows those before it.
type Level uint8

const (
	// None is for a count, a minimum or an exact sum.
	None Level = iota
	// Steps is for an exact average, whose last bit may depend on whether it is
	// computed in steps, but not on the order of the rows.
	Steps
	// Rounding is for a sum of floating-point numbers, and whatever is not known.
	Rounding
	// Choice is for any_value, or a list in no total order.
	Choice
)

// Of returns the level of one operator, which only matters if it has an input.
// A window's choices are left to [props.Logical.Volatile].
func Of(op plan.Operator, input *props.Logical) Level {
	level := None
	switch op := op.(type) {
	case *plan.Aggregate:
		for i := range op.Calls {
			c := &op.Calls[i]
			if own := ofCall(c.Func, c.Args); own < Choice || !settled(c, op.Keys, input) {
				level = max(level, own)
			}
		}
	case *plan.Window:
		for _, c := range op.Calls {
			if own := ofCall(c.Func, c.Args); own < Choice {
				level = max(level, own)
			}
		}
	}
	return level
}

// Within returns the highest level in a plan. All copies of a read of a shared
// subplan agree if it is computed once.
func Within(n *plan.Node) Level {
	if ref, ok := n.Op.(*plan.Ref); ok && ref.Once || len(n.Inputs) == 0 {
		return None
	}
	level := Of(n.Op, n.Inputs[0].Logical)
	for _, in := range n.Inputs {
		level = max(level, Within(in))
	}
	return level
}

// settled reports whether the rows that tie in a call's order are alike to it.
func settled(c *plan.AggCall, keys []props.ColID, input *props.Logical) bool {
	fixed := c.Order.Cols().With(keys...)
	return !strings.HasSuffix(string(c.Func), "_quantile") && (input.Unique(fixed) || plan.ColsOf(c.Args).SubsetOf(input.Closure(fixed)))
}

func ofCall(f plan.Func, args []*plan.Scalar) Level {
	exact := len(args) > 0 && (args[0].Type.Integral() || args[0].Type.Kind == catalog.Decimal || args[0].Type.Kind == catalog.Boolean)
	switch f {
	case "count", "count_if", "countif", "regr_count", "approx_count_distinct", "min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "bit_xor",
		"median", "quantile", "quantile_cont", "quantile_disc", "histogram", "rank", "dense_rank", "percent_rank", "cume_dist":
		return None
	case "any_value", "arbitrary", "first", "last", "mode", "list", "array_agg", "string_agg", "listagg", "group_concat",
		"min_by", "max_by", "approx_quantile", "reservoir_quantile", "approx_top_k",
		"row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value", "fill":
		return Choice
	case "sum":
		if exact {
			return None
		}
	case "avg":
		if exact {
			return Steps
		}
	}
	if strings.HasPrefix(string(f), "arg") {
		return Choice
	}
	return Rounding
}
