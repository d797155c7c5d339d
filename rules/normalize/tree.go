package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Operators name their columns by id, so a rewrite may leave a node with more
// columns than it had. PruneColumns drops them in the end.

// bottomUp replaces each node by what rewrite returns for it, inputs first.
func bottomUp(n *plan.Node, rewrite func(*plan.Node) *plan.Node) *plan.Node {
	return rewrite(mapInputs(n, func(in *plan.Node) *plan.Node { return bottomUp(in, rewrite) }))
}

// mapInputs returns n over what f returns for its inputs, or n if that is them.
// An operator that does not say what it reads keeps the very columns it had.
func mapInputs(n *plan.Node, f func(*plan.Node) *plan.Node) *plan.Node {
	inputs, changed := mapped(n.Inputs, f)
	if !changed {
		return n
	}
	if _, ok := n.Op.(plan.Reader); !ok {
		for i, in := range n.Inputs {
			inputs[i] = keep(inputs[i], in.Logical.Cols)
		}
	}
	return plan.NewNode(n.Op, inputs...)
}

// mapped returns f of each item. It returns list itself if nothing changes.
func mapped[T comparable](list []T, f func(T) T) (out []T, changed bool) {
	out = list
	for i, item := range list {
		if next := f(item); next != item {
			if !changed {
				out, changed = slices.Clone(list), true
			}
			out[i] = next
		}
	}
	return out, changed
}

// over returns n's operator over other inputs, or n if they are its own.
func over(n *plan.Node, inputs ...*plan.Node) *plan.Node {
	if slices.Equal(inputs, n.Inputs) {
		return n
	}
	return plan.NewNode(n.Op, slices.Clone(inputs)...)
}

// is reports whether n's operator is a T.
func is[T any](n *plan.Node) bool {
	_, ok := n.Op.(T)
	return ok
}

// contains reports whether a node of the tree passes the test.
func contains(n *plan.Node, test func(*plan.Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Inputs, func(in *plan.Node) bool { return contains(in, test) })
}

// uses returns the columns that n's own operator reads.
func uses(n *plan.Node) props.ColSet {
	if r, ok := n.Op.(plan.Reader); ok {
		return r.Uses()
	}
	return props.ColSet{}
}

// reads reports whether an operator of the tree reads one of cols.
func reads(n *plan.Node, cols props.ColSet) bool {
	return contains(n, func(n *plan.Node) bool { return uses(n).Intersects(cols) })
}

// noRows returns the empty result with the given columns.
func noRows(cols props.ColSet) *plan.Node { return plan.NewNode(&plan.Values{Cols: cols.List()}) }

func isEmpty(n *plan.Node) bool {
	v, ok := n.Op.(*plan.Values)
	return ok && len(v.Rows) == 0
}

// oneRow reports whether n is known to return exactly one row.
func oneRow(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Project:
		return oneRow(n.Inputs[0])
	case *plan.Aggregate:
		return len(op.Keys) == 0 && op.Step == plan.Whole
	case *plan.Values:
		return len(op.Rows) == 1
	}
	return false
}

// mapScalars returns op with each of its expressions replaced by f of it.
func mapScalars(op plan.Operator, f func(*plan.Scalar) *plan.Scalar) plan.Operator {
	if m, ok := op.(plan.ScalarMapper); ok {
		return embedded(op, m.MapScalars(f))
	}
	return op
}

// each returns f of each item, in a new slice.
func each[T, U any](list []T, f func(T) U) []U {
	if len(list) == 0 {
		return nil
	}
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}
