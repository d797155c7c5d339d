// Package streams describes how a worker's rows are divided among its streams. The
// search goes down by [Require]. Greedy plans and the checker go up by [Divide].
package streams

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Division is how a worker's rows are divided among streams. The zero value is
// several streams divided in no known way.
type Division struct {
	// One is set if there is a single stream.
	One bool
	// Keys, unless empty, are the columns whose hash picks a row's stream.
	Keys []props.ColID
}

// Meets reports whether an operator with that need is right over rows that are
// described by l and divided as d says.
func (d Division) Meets(need props.Streams, l *props.Logical) bool {
	switch {
	case d.One || !need.One && len(need.Keys) == 0:
		return true
	case need.One || len(d.Keys) == 0:
		return false
	case need.Exact:
		return slices.EqualFunc(d.Keys, need.Keys, l.Equal.Same)
	}
	return l.Closure(props.Cols(need.Keys...)).With(props.FixedKey).HasAll(d.Keys)
}

// Divide returns the division of the output of n, given those of its inputs.
// It reads the Logical and Delivered fields of n and of its inputs.
func Divide(n *plan.Node, inputs []Division) Division {
	from, keyed := carrier(n.Op, len(inputs))
	if from < 0 {
		return fresh(n.Op, len(inputs), &n.Delivered)
	}
	d := Division{One: inputs[from].One}
	if keyed {
		kept, _ := props.Partitioning{Keys: inputs[from].Keys}.Restrict(n.Inputs[from].Logical, n.Logical.Cols)
		d.Keys = kept.Keys
	}
	return d
}

// carrier returns the input whose streams run on through op, or -1 if op starts
// its own, and whether their rows keep their keys.
func carrier(op plan.Operator, inputs int) (from int, keyed bool) {
	switch op := op.(type) {
	case plan.Remote, *plan.LocalExchange, *plan.UnionAll:
		return -1, false
	case *plan.With:
		return 1, true
	case plan.Joiner:
		if op.AsJoin().Kind.Tracks(1) && !plan.StreamsFor(op, 0).One {
			return -1, false // The build rows are returned by a stream of their own.
		}
	case *plan.Expand:
		return 0, op.Present == 0
	}
	return min(inputs, 1) - 1, true
}

// fresh returns the streams that op starts, given what it delivers.
func fresh(op plan.Operator, inputs int, d *props.Delivered) Division {
	switch op := op.(type) {
	case *plan.Values:
		return Division{One: true}
	case *plan.LocalExchange:
		return Division{One: op.Kind == plan.Gather, Keys: op.Keys}
	}
	// A source that promises an order can keep its word only in one stream.
	_, remote := op.(plan.Remote)
	return Division{One: (remote || inputs == 0) && HasLocal(d)}
}

// HasLocal reports whether d claims anything that mixing streams would lose.
func HasLocal(d *props.Delivered) bool { return len(d.Order)+len(d.Grouped) > 0 }

// needOf returns what op asks of the streams of input i, which in describes. Rows
// stay in one stream from where an order that it relies on arises, and several are
// of no use for one row or to an operator that only holds a place.
func needOf(op plan.Operator, i int, in *props.Logical, ordered bool) props.Streams {
	need := plan.StreamsFor(op, i)
	if _, merges := op.(*plan.LocalExchange); ordered && !merges {
		return props.Streams{One: true}
	}
	placeholder, ok := op.(search.Placeholder)
	need.Several = need.Several && !in.AtMostOneRow() && (!ok || !placeholder.HoldsPlace(in))
	return need
}
