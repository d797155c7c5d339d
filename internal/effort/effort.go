// Package effort says how long an estimate from samples and listed values takes. Its unit
// is one comparison on one row, which takes under ten nanoseconds.
package effort

import (
	"strings"

	"github.com/weir/weir/plan"
)

// Most bounds the effort that one filter or other expression gets on each row of a sample.
const Most = 512

// The effort of a function, of a regular expression and of a join, on one row.
const call, pattern, join = 8, 64, 32

// Of returns the effort of s on one row.
func Of(s *plan.Scalar) int { return with(s, pattern) }

// OfCalls is Of with a regular expression counted as any other function.
func OfCalls(s *plan.Scalar) int { return with(s, call) }

func with(s *plan.Scalar, pattern int) int {
	total := 1
	switch {
	case len(s.Args) == 0:
		return 0
	case strings.Contains(string(s.Func), "regexp_"):
		total = pattern
	case s.Func == plan.Like || !s.Func.Operator():
		total = call
	}
	for _, arg := range s.Args {
		total += with(arg, pattern)
	}
	return total
}

// OfPlan returns the effort of the filters and joins of a plan, if they are tried on so many
// rows of each table. It does not depend on the order in which they will be estimated.
func OfPlan(root *plan.Node, rows func(*plan.Scan) int) int {
	return extentOf(root, rows).effort
}

// extent is what the estimates of a subplan read.
type extent struct {
	// largest is the most rows of one table, which a join is tried on. A filter is tried on
	// those of each branch of a union, and so on filtered.
	largest, filtered int
	effort            int
}

func extentOf(n *plan.Node, rows func(*plan.Scan) int) (e extent) {
	_, union := n.Op.(*plan.UnionAll)
	for _, input := range n.Inputs {
		in := extentOf(input, rows)
		if e.largest, e.effort = max(e.largest, in.largest), e.effort+in.effort; union {
			e.filtered += in.filtered
		} else {
			e.filtered = max(e.filtered, in.filtered)
		}
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		e.largest, e.filtered = rows(op), rows(op)
	case *plan.Filter:
		e.effort += ofTried(op.Conjuncts) * e.filtered
	case plan.Joiner:
		e.effort += (join + ofTried(op.AsJoin().Filter)) * e.largest
	case *plan.Apply:
		e.effort += join * e.largest
	}
	return e
}

// ofTried returns the effort of those conjuncts that are not too long to try.
func ofTried(conjuncts []*plan.Scalar) (total int) {
	for _, s := range conjuncts {
		if OfCalls(s) <= Most {
			total += Of(s)
		}
	}
	return total
}
