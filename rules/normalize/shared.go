package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
)

// chooseSharing applies cte_materialization_strategy to each With:
//
//	With(producer, ... Ref(copy) ...)   =>   ... copy ...
//
// or marks it as computed once. If the setting is unset, the memo chooses. A
// producer is always computed once if it is volatile, or if its copies could
// differ with the order of their rows, as sums of floating-point numbers do.
func chooseSharing(c *Context, root *plan.Node) *plan.Node {
	strategy := c.Settings.CTEMaterialization
	// A With comes after those in its body, whose producers may read its own.
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		w, ok := n.Op.(*plan.With)
		if !ok || w.Once {
			return n
		}
		producer, body := n.Inputs[0], n.Inputs[1]
		if plan.VariationWithin(producer) > plan.VariesBySteps {
			return computedOnce(*w, producer, body)
		}
		if strategy == "" {
			return n
		}
		often := len(refsTo(nil, w.ID, body)) >= c.Settings.CTEThreshold
		if strategy == settings.MaterializeAll || strategy == settings.MaterializeHeuristic && often ||
			strategy == settings.MaterializeHeuristicComplex && often && isComplex(producer) {
			return computedOnce(*w, producer, body)
		}
		return inlined(w.ID, body)
	})
}

// inlineCTEs lets every consumer run its own copy, where chooseSharing left that
// open. The rewrites and the join order then reach across the copy's edge.
func inlineCTEs(_ *Context, root *plan.Node) *plan.Node {
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		switch op := n.Op.(type) {
		case *plan.With:
			if !op.Once {
				return n.Inputs[1]
			}
		case *plan.Ref:
			if !op.Once {
				return n.Inputs[0]
			}
		}
		return n
	})
}

// isComplex reports whether n reads a table, and joins or aggregates.
func isComplex(n *plan.Node) bool {
	return contains(n, is[*plan.Scan]) && (contains(n, is[*plan.Join]) || contains(n, is[*plan.Apply]) || contains(n, is[*plan.Aggregate]))
}

// refsTo appends the reads of a producer that a finished plan may have.
func refsTo(refs []*plan.Ref, id props.SharedID, n *plan.Node) []*plan.Ref {
	if r, ok := n.Op.(*plan.Ref); ok && r.ID == id {
		return append(refs, r)
	}
	if n.Logical.Reads.Has(id) {
		for _, in := range n.Inputs {
			refs = refsTo(refs, id, in)
		}
	}
	return refs
}

// mapRefs replaces each read of a producer.
func mapRefs(id props.SharedID, body *plan.Node, f func(r plan.Ref, copied *plan.Node) *plan.Node) *plan.Node {
	return bottomUp(body, func(n *plan.Node) *plan.Node {
		if r, ok := n.Op.(*plan.Ref); ok && r.ID == id {
			return f(*r, n.Inputs[0])
		}
		return n
	})
}

// unshared returns a body without its producer, or nil if that has several consumers, or
// one whose copy cannot run.
func unshared(w *plan.With, body *plan.Node, refs []*plan.Ref) *plan.Node {
	if len(refs) > 1 {
		return nil
	}
	if body = inlined(w.ID, body); len(refs) == 1 && w.Once && lacksPart(body) {
		return nil
	}
	return body
}

// lacksPart reports whether a plan would have to run an Unexpanded. A copy is left with one
// when a producer that only it reads has been dropped.
func lacksPart(n *plan.Node) bool {
	if r, ok := n.Op.(*plan.Ref); ok && r.Once {
		return false
	}
	return is[*plan.Unexpanded](n) || slices.ContainsFunc(n.Inputs, lacksPart)
}

func inlined(id props.SharedID, body *plan.Node) *plan.Node {
	return mapRefs(id, body, func(_ plan.Ref, copied *plan.Node) *plan.Node { return copied })
}

func computedOnce(w plan.With, producer, body *plan.Node) *plan.Node {
	w.Once = true
	return plan.NewNode(&w, producer, mapRefs(w.ID, body, func(r plan.Ref, copied *plan.Node) *plan.Node {
		r.Once = true
		return plan.NewNode(&r, copied)
	}))
}

// narrowShared lets a producer drop the rows that no consumer wants:
//
//	With(p, Ref where a ... Ref where b)   =>   With(Filter a OR b (p), ...)
//
// One consumer without a filter needs them all. A producer that is left with a
// single consumer is inlined.
func narrowShared(c *Context, n *plan.Node) *plan.Node {
	w, ok := n.Op.(*plan.With)
	if !ok {
		return n
	}
	refs := refsTo(nil, w.ID, n.Inputs[1])
	if body := unshared(w, n.Inputs[1], refs); body != nil {
		return body
	}
	return over(n, c.pushInto(n.Inputs[0], conjuncts(connect(plan.Or, each(refs, wantedBy)))), n.Inputs[1])
}

// wantedBy returns a consumer's filter over the producer's columns.
func wantedBy(r *plan.Ref) *plan.Scalar {
	up := renaming{}
	for _, col := range r.Cols {
		up[col.Out] = col.In
	}
	return up.scalar(plan.AllOf(r.Filter...))
}
