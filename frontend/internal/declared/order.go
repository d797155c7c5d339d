package declared

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// maxRanked is the size of the largest expression that is written again for each label.
const maxRanked = 200

// conversions surround an operator that orders enums.
type conversions struct {
	// ranks are computed before it, and labels from its results.
	ranks  lower.Stage
	labels []plan.Item
}

// ranked returns an expression that sorts as s does among the values v, or else a refusal.
func (t *tracer) ranked(s *plan.Scalar, v *value, use string) (*plan.Scalar, *value) {
	switch {
	case v.plain():
		return s, nil
	case v.err != nil || v.kind != enum || v.held:
		return s, v.refuse(use)
	case v.mixed:
		return s, v.refuse(use + " with other values than its labels")
	case s.Volatile || lower.Size(s) > maxRanked:
		return s, v.refuse(use + " on a volatile or very long expression")
	}
	none := plan.Null(catalog.BigInt.Type())
	switch literal := t.constant(s); {
	case literal != nil && literal.Null:
		return none, nil
	case literal != nil && s.Constant():
		return plan.Int(int64(slices.Index(v.typ.Labels, literal.Value))), nil
	}
	var arms []*plan.Scalar
	for i, label := range v.typ.Labels {
		arms = append(arms, plan.Test(plan.Eq, s, plan.Literal(label, catalog.Varchar.Type())), plan.Int(int64(i)))
	}
	return plan.Call(plan.Case, none.Type, append(arms, none)...), nil
}

// labelled returns the enum's label for a rank.
func (v *value) labelled(rank *plan.Scalar) *plan.Scalar {
	text := catalog.Varchar.Type()
	var arms []*plan.Scalar
	for i, label := range v.typ.Labels {
		arms = append(arms, plan.Test(plan.Eq, rank, plan.Int(int64(i))), plan.Literal(label, text))
	}
	return plan.Call(plan.Cast, catalog.Type{}, plan.Call(plan.Case, text, append(arms, plan.Null(text))...))
}

// ordering returns an order in which each enum is replaced by its rank, which the stage computes.
func (t *tracer) ordering(stage *lower.Stage, order props.Ordering) props.Ordering {
	order = slices.Clone(order)
	for i, key := range order {
		ref := t.columns.Ref(key.Col)
		rank, refusal := t.ranked(ref, t.of(ref), "ORDER BY")
		if t.need(refusal); rank == ref {
			continue
		}
		if order[i].Col = stage.Find(rank); order[i].Col == 0 {
			order[i].Col = stage.Compute(t.columns, t.columns.Get(key.Col).Name+"_rank", rank)
		}
	}
	return order
}

// staged puts a stage over n, but below the shared subplans, which stay at the top.
func staged(stage *lower.Stage, n *plan.Node) *plan.Node {
	if with, ok := n.Op.(*plan.With); ok {
		return plan.NewNode(with, n.Inputs[0], staged(stage, n.Inputs[1]))
	}
	return lower.Finish(stage.Over(n))
}
