// Package effort says how long an estimate from samples and listed values takes. Its unit
// is one comparison on one row, which takes under ten nanoseconds.
package effort

import (
	"slices"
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

// ofPlan returns the effort of trying the filters and joins of a plan on its tables' samples, and on
// their columns' common values and bounds. Neither depends on the order in which they are estimated.
func ofPlan(root *plan.Node) (onSamples, onLists int) {
	e := extentOf(root)
	return e.onSamples, e.onLists
}

// listed is about how often a condition is tried on a column's common values and bounds.
const listed = 400

// extent is what the estimates of a subplan read.
type extent struct {
	// largest is the most sampled rows of one table, which a join is tried on, and all those of all tables.
	largest, all int
	// filtered and lists are the sampled rows and the listed values that a filter is tried on, in all branches of unions.
	filtered, lists int

	onSamples, onLists int
}

func extentOf(n *plan.Node) (e extent) {
	_, union := n.Op.(*plan.UnionAll)
	for _, input := range n.Inputs {
		in := extentOf(input)
		e.largest, e.all, e.onSamples, e.onLists = max(e.largest, in.largest), e.all+in.all, e.onSamples+in.onSamples, e.onLists+in.onLists
		if union {
			e.filtered, e.lists = e.filtered+in.filtered, e.lists+in.lists
		} else {
			e.filtered, e.lists = max(e.filtered, in.filtered), max(e.lists, in.lists)
		}
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		if sample := op.Table.Sample; sample != nil {
			e.largest, e.all, e.filtered = sample.Len(), sample.Len(), sample.Len()
		}
		if slices.ContainsFunc(op.Cols, func(c plan.ScanCol) bool { return op.Table.Columns[c.Index].Distribution != nil }) {
			e.lists = listed
		}
	case *plan.Filter:
		each := ofTried(op.Conjuncts)
		e.onSamples, e.onLists = e.onSamples+min(each*e.filtered, Most*e.all), e.onLists+each*e.lists
	case plan.Joiner:
		e.onSamples += (join + min(ofTried(op.AsJoin().Filter), Most)) * e.largest
	case *plan.Apply:
		e.onSamples += join * e.largest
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
