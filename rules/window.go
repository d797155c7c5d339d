package rules

import (
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// LimitRanks lets each worker drop the rows whose rank is already too high,
// before they are exchanged and sorted:
//
//	Filter r <= n (Window r := rank() (x))   =>   Filter r <= n (Window r := rank() (GroupLimit rank <= n (x)))
//
// A row's rank among some rows is never higher than among all. Every call of
// the window must read only the rows up to its own, as a lag or a running sum does.
// The row numbers of a single partition may also take a top-N, which can go further down.
func limitRanks() Rule {
	return On("LimitRanks", func(c *Context, f *plan.Filter, in []*memo.Group) {
		e := written(in[0])
		w, ok := e.Op.(*plan.Window)
		if !ok {
			return
		}
		below := written(e.Inputs[0]).Op
		limit := rankLimit(w, f.Conjuncts)
		if _, limited := below.(*plan.GroupLimit); limited || limit == nil || limits(below, limit.Count) {
			return
		}
		c.Emit(f, c.Add(w, c.Add(limit, e.Inputs[0])))
		if len(limit.Partition) == 0 && limit.Func == "row_number" {
			c.Emit(f, c.Add(w, c.Add(&plan.Limit{Count: limit.Count, Order: limit.Order}, e.Inputs[0])))
		}
	})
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

// number returns the value of a numeric literal.
func number(s *plan.Scalar) (float64, bool) {
	n, err := strconv.ParseFloat(s.Value, 64)
	return n, err == nil && s.Type.Numeric() && math.Abs(n) < noBound
}

// noBound is beyond any rank that is worth a limit.
const noBound = 1 << 40

// upperBound returns a value that no rank in col exceeds where s is true, or noBound.
func upperBound(s *plan.Scalar, col props.ColID) int64 {
	bound := int64(noBound)
	switch s.Func {
	case plan.And:
		for _, arg := range s.Args {
			bound = min(bound, upperBound(arg, col))
		}
	case plan.Or, plan.In:
		bound = 0
		for _, term := range alternatives(s) {
			bound = max(bound, upperBound(term, col))
		}
	case plan.Eq, plan.Le, plan.Lt, plan.Ge, plan.Gt:
		rank, literal, rising := s.Args[0], s.Args[1], s.Func != plan.Ge && s.Func != plan.Gt
		if rank.IsLiteral() {
			rank, literal, rising = literal, rank, s.Func != plan.Le && s.Func != plan.Lt
		}
		if rank.Func == plan.Cast && !rank.CanFail() && rank.Type.Kind != catalog.Real {
			rank = rank.Args[0]
		}
		if n, ok := number(literal); ok && rising && rank.Col == col {
			if bound = int64(n); literal.Type.Integral() && (s.Func == plan.Lt || s.Func == plan.Gt) {
				bound--
			}
		}
	}
	return bound
}
