package greedy

import (
	"strconv"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// window shuffles on all its partition keys unless its partitions are together.
// A partial step, if given, goes below that shuffle.
func (p *planner) window(n *plan.Node, op *plan.Window, parent preference, partial *plan.GroupLimit) (placed, error) {
	in, err := p.place(n.Inputs[0], preferTogether(op.Partition).merge(parent))
	if err != nil {
		return placed{}, err
	}
	if !in.together(op.Partition) || len(op.Partition) == 0 && !in.single {
		if _, limited := in.node.Op.(*plan.GroupLimit); partial != nil && !limited {
			in.node = search.NewNode(p.estimator, partial, in.node)
		}
		in = p.shuffle(in, p.hashOn(op.Partition))
	}
	out := placed{rebuild(n, op, in.node), in.unordered()}
	if len(op.Partition) == 0 {
		out.order = op.Order
	}
	return out, nil
}

// rowCap returns the partial step of a window that only numbers its rows, if
// the filter above it bounds the number. Otherwise it returns nil.
func rowCap(w *plan.Window, above *plan.Filter) *plan.GroupLimit {
	if len(w.Calls) != 1 || w.Calls[0].Func != "row_number" {
		return nil
	}
	var limit *plan.GroupLimit
	for _, conjunct := range above.Conjuncts {
		if count, ok := upperBound(conjunct, w.Calls[0].Col); ok && (limit == nil || count < limit.Count) {
			limit = &plan.GroupLimit{Partition: w.Partition, Order: w.Order, Count: count, Func: w.Calls[0].Func}
		}
	}
	return limit
}

// upperBound returns the largest value of an integer column that passes a
// comparison with a literal, if that is positive.
func upperBound(s *plan.Scalar, col props.ColID) (int64, bool) {
	var column, literal *plan.Scalar
	switch {
	case s.Func == plan.Lt, s.Func == plan.Le, s.Func == plan.Eq && s.Args[0].Col != 0:
		column, literal = s.Args[0], s.Args[1]
	case s.Func == plan.Gt, s.Func == plan.Ge, s.Func == plan.Eq:
		column, literal = s.Args[1], s.Args[0]
	default:
		return 0, false
	}
	bound, err := strconv.ParseInt(literal.Value, 10, 64)
	if err != nil || column.Col != col || bound <= 0 {
		return 0, false
	}
	if s.Func == plan.Lt || s.Func == plan.Gt {
		bound--
	}
	return bound, bound > 0
}
