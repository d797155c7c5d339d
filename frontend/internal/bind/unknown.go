package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// A function that the registry lacks passes through as a scalar of unknown
// type, but only where it cannot be another engine's aggregate.

// unknownCall is a call of such a function where an aggregate may stand.
type unknownCall struct {
	node  *pg.Node
	value *plan.Scalar
}

// checkUnknownCalls refuses a block that would be as valid, or more so, if its
// unknown functions were aggregates.
func (b *binder) checkUnknownCalls(blk *block) {
	for _, call := range blk.unknown {
		ambiguous := blk.grouping == nil && !slices.ContainsFunc(blk.items, blk.showsInput) && blk.readsInput(call.value)
		if ambiguous || blk.grouping != nil && call.value.Cols().Has(blk.ungrouped) {
			b.mayAggregate(call)
		}
	}
}

// mayAggregate refuses a call.
func (b *binder) mayAggregate(call unknownCall) {
	known := function.Names()
	for _, f := range b.catalog.Functions {
		known = append(known, f.Name)
	}
	slices.Sort(known)
	name := string(call.value.Func)
	b.failf(location(call.node), `the unknown function %q may be an aggregate; declare it under "functions" in the catalog%s`, name, words.Hint(name, known))
}

func (blk *block) readsInput(s *plan.Scalar) bool {
	return slices.ContainsFunc(s.Cols().List(), func(c props.ColID) bool { _, ok := blk.inputs[c]; return ok })
}

// showsInput reports whether an entry uses a column of FROM outside any unknown
// function, which no aggregating query without keys could.
func (blk *block) showsInput(it *item) bool {
	var bare func(s *plan.Scalar) bool
	bare = func(s *plan.Scalar) bool {
		if slices.ContainsFunc(blk.unknown, func(call unknownCall) bool { return call.value.Func == s.Func }) {
			return false
		}
		return s.Col != 0 && blk.readsInput(s) || slices.ContainsFunc(s.Args, bare)
	}
	return it.star != nil || it.value != nil && bare(it.value)
}
