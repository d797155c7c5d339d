package rules

import (
	"slices"
	"strconv"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// LimitRanks lets each worker drop the rows whose rank is already too high,
// before they are exchanged and sorted:
//
//	Filter r <= n (Window r := rank() (x))   =>   Filter r <= n (Window r := rank() (GroupLimit rank <= n (x)))
//
// A row's rank among some rows is never higher than among all. Every call of
// the window must be a rank: a sum or a lead would miss the dropped rows.
func limitRanks() Rule {
	return On("LimitRanks", func(c *Context, f *plan.Filter, in []*memo.Group) {
		e := written(in[0])
		w, ok := e.Op.(*plan.Window)
		if !ok {
			return
		}
		if _, limited := written(e.Inputs[0]).Op.(*plan.GroupLimit); limited {
			return
		}
		if limit := rankLimit(w, f.Conjuncts); limit != nil {
			c.Emit(f, c.Add(w, c.Add(limit, e.Inputs[0])))
		}
	})
}

// rankLimit returns the tightest limit that conjuncts put on a rank of w, or nil.
func rankLimit(w *plan.Window, conjuncts []*plan.Scalar) *plan.GroupLimit {
	var limit *plan.GroupLimit
	for _, call := range w.Calls {
		if !slices.Contains([]plan.Func{"row_number", "rank", "dense_rank"}, call.Func) {
			return nil
		}
		for _, s := range conjuncts {
			if count := upperBound(s, call.Col); count > 0 && (limit == nil || count < limit.Count) {
				limit = &plan.GroupLimit{Partition: w.Partition, Order: w.Order, Count: count, Func: call.Func}
			}
		}
	}
	return limit
}

// upperBound returns the largest value of an integer column that passes s, or
// zero if s does not bound it by a literal.
func upperBound(s *plan.Scalar, col props.ColID) int64 {
	if len(s.Args) != 2 {
		return 0
	}
	literal, strict, loose := s.Args[1], plan.Lt, plan.Le
	if s.Args[1].Col == col {
		literal, strict, loose = s.Args[0], plan.Gt, plan.Ge
	} else if s.Args[0].Col != col {
		return 0
	}
	bound, err := strconv.ParseInt(literal.Value, 10, 64)
	switch {
	case err != nil || bound <= 0:
		return 0
	case s.Func == strict:
		return bound - 1
	case s.Func == loose || s.Func == plan.Eq:
		return bound
	}
	return 0
}
