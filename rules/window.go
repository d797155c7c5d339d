package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// LimitRanks lets each worker drop the rows whose rank is already too high,
// before they are exchanged and sorted:
//
//	Filter r <= n (Window r := rank() (x))   =>   Filter r <= n (Window r := rank() (GroupLimit rank <= n (x)))
//
// A row's rank among some rows is never higher than among all. Every call of
// the window must read only the rows up to its own, as a lag or a running sum does.
// The row numbers of a single partition may also take a top-N, which can go further down.
// The rows that equal their partition's least or greatest value are those of rank 1.
// A top-N bounds a rank that it sorts by, and that of a single partition whose order it has.
func limitRanks() Rule {
	accepts := func(op memo.Operator) bool {
		switch op.(type) {
		case *plan.Filter, *plan.Limit:
			return true
		}
		return false
	}
	return Rule{Name: "LimitRanks", Pattern: search.Pattern{Accepts: accepts}, Apply: func(c *Context, match search.Binding) {
		p, rows := &plan.Project{Pass: match.Inputs[0].Logical().Cols}, match.Inputs[0]
		top, sorts := match.Op.(*plan.Limit)
		if sorts {
			p, rows = underProjection(rows)
		}
		w, ok := written(rows).Op.(*plan.Window)
		if !ok {
			return
		}
		var limit *plan.GroupLimit
		if sorts {
			limit = firstRanks(c, top, p, w)
		} else if f, ok := match.Op.(*plan.Filter); ok {
			limit = cmp.Or(rankLimit(w, f.Conjuncts), extremeLimit(w, f.Conjuncts))
		}
		in := written(rows).Inputs[0]
		if _, limited := written(in).Op.(*plan.GroupLimit); limited || limit == nil || limits(written(in).Op, limit.Count) {
			return
		}
		emit := func(first plan.Operator) { c.Emit(match.Op, projected(c, c.Add(w, c.Add(first, in)), p.Pass, p.Items)) }
		if emit(limit); len(limit.Partition) == 0 && limit.Func == "row_number" {
			emit(&plan.Limit{Count: limit.Count, Order: limit.Order})
		}
	}}
}

// firstRanks returns the limit on the ranks of w that leaves the rows which top takes of a projection of it, or nil.
func firstRanks(c *Context, top *plan.Limit, p *plan.Project, w *plan.Window) *plan.GroupLimit {
	first := top.PartialStep()
	if first == nil || first.Count == 0 || len(top.Order) == 0 || slices.ContainsFunc(w.Calls, func(call plan.WindowCall) bool { return rowsNeeded(&call) == laterRows }) {
		return nil
	}
	order := slices.Clone(top.Order)
	for i, k := range order {
		order[i].Col = p.Inline(c.Columns.Ref(k.Col)).Col
	}
	if len(w.Partition) == 0 && len(w.Order) > 0 && len(order) >= len(w.Order) && slices.Equal(order[:len(w.Order)], w.Order) {
		return &plan.GroupLimit{Order: w.Order, Count: first.Count, Func: "rank"}
	}
	if order[0].Col == 0 || order[0].Descending {
		return nil
	}
	// A partition that has a higher rank has enough rows with a lower one.
	return rankLimit(w, []*plan.Scalar{plan.Test(plan.Le, c.Columns.Ref(order[0].Col), plan.Int(first.Count))})
}

// rankLimit returns the tightest limit that conjuncts put on a rank of w, or nil.
func rankLimit(w *plan.Window, conjuncts []*plan.Scalar) *plan.GroupLimit {
	var limit *plan.GroupLimit
	needs := earlierRows
	for _, call := range w.Calls {
		if needs = max(needs, rowsNeeded(&call)); needs == laterRows {
			return nil
		}
		rank := call.Function()
		if !rank.Ranks {
			continue
		}
		if count := upperBound(plan.AllOf(conjuncts...), call.Col); count > 0 && count < noBound && (limit == nil || count < limit.Count) {
			limit = &plan.GroupLimit{Partition: w.Partition, Order: w.Order, Count: count, Func: plan.Func(rank.Name)}
		}
	}
	if limit != nil && limit.Func == "row_number" && needs == peerRows {
		limit.Func = "rank"
	}
	return limit
}

// extremeLimit returns the limit to the rows that have the least or the greatest value
// of a column, if that is all that w computes and conjuncts keep no others. Else it is nil.
func extremeLimit(w *plan.Window, conjuncts []*plan.Scalar) *plan.GroupLimit {
	if len(w.Calls) != 1 {
		return nil
	}
	call := &w.Calls[0]
	if call.Func != "min" && call.Func != "max" || call.Declared != nil || len(call.Args) != 1 || call.Filter != nil || !readsPartition(w, call) {
		return nil
	}
	value := call.Args[0]
	reaches := func(s *plan.Scalar) bool {
		side := slices.IndexFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Col == call.Col })
		if side < 0 || len(s.Args) != 2 || s.Args[1-side].Col != value.Col {
			return false
		}
		atLeast := (side == 1) == (call.Func == "max")
		return s.Func == plan.Eq || s.Func == plan.NotDistinct || s.Func == plan.Ge && atLeast || s.Func == plan.Le && !atLeast
	}
	if value.Col == 0 || !sortsAsCompared(value.Type) || !slices.ContainsFunc(conjuncts, reaches) {
		return nil
	}
	return &plan.GroupLimit{Partition: w.Partition, Order: props.Ordering{{Col: value.Col, Descending: call.Func == "max"}}, Count: 1, Func: "rank"}
}

// extent is how far into its partition a window function looks from a row.
type extent uint8

const (
	earlierRows extent = iota
	peerRows
	laterRows
)

func rowsNeeded(call *plan.WindowCall) extent {
	entry := call.Function()
	if entry.Ranks {
		return earlierRows
	}
	switch strings.TrimPrefix(string(call.Func), function.TrinoPrefix) {
	case "lag":
		if len(call.Args) < 2 || atLeastZero(call.Args[1]) {
			return earlierRows
		}
		return laterRows
	case "first_value", "last_value", "nth_value":
	default:
		if entry.Kind != function.Aggregate {
			return laterRows
		}
	}
	switch f := call.Frame; {
	case f == nil:
		return peerRows
	case f.End.Side == plan.Following || f.End.Offset != nil && !atLeastZero(f.End.Offset):
		return laterRows
	case f.Unit == plan.Rows:
		return earlierRows
	}
	return peerRows
}

func atLeastZero(s *plan.Scalar) bool {
	n, ok := number(s)
	return ok && n >= 0
}
