package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// promise is what the consumers in one normal form need of a producer.
type promise struct {
	cols props.ColSet
	// wanted are their filters. There are none if one of them reads all rows.
	wanted []*plan.Scalar
}

func promiseOf(with *plan.Node, id props.SharedID) promise {
	p := promise{cols: with.Inputs[0].Logical.Cols}
	if refs := refsTo(nil, id, with.Inputs[1]); !slices.ContainsFunc(refs, func(r *plan.Ref) bool { return len(r.Filter) == 0 }) {
		p.wanted = each(refs, wantedBy)
	}
	return p
}

func (p promise) equal(other promise) bool {
	return p.cols == other.cols && slices.EqualFunc(p.wanted, other.wanted, (*plan.Scalar).Equal)
}

// separateProducers gives producers of several normal forms one id only if their consumers
// need the same of them. A memo may put the consumers of one form below the producer of another,
// which has kept only the rows and columns that its own read. A later form for which no id is left is dropped.
func separateProducers(forms []*plan.Query) []*plan.Query {
	var unused props.SharedID
	for _, form := range forms {
		unused = max(unused, unusedSharedID(form.Root))
	}
	if unused == 0 {
		return forms
	}
	type meaning struct {
		promise
		id props.SharedID
	}
	// meanings has, for an id that the rewrites gave, the final id of each promise.
	meanings, first := map[props.SharedID][]meaning{}, forms[0]
	return slices.DeleteFunc(forms, func(form *plan.Query) (dropped bool) {
		form.Root = bottomUp(form.Root, func(n *plan.Node) *plan.Node {
			w, ok := n.Op.(*plan.With)
			if !ok {
				return n
			}
			own, known := meaning{promiseOf(n, w.ID), w.ID}, meanings[w.ID]
			switch at := slices.IndexFunc(known, func(m meaning) bool { return m.equal(own.promise) }); {
			case at >= 0:
				return renumbered(n, *w, known[at].id)
			case len(known) > 0 && unused == props.MaxShared:
				dropped = form != first
				return n
			case len(known) > 0:
				own.id, unused = unused, unused+1
			}
			meanings[w.ID] = append(known, own)
			return renumbered(n, *w, own.id)
		})
		return dropped
	})
}

// renumbered returns n, whose operator is w, with another id for its producer.
func renumbered(n *plan.Node, w plan.With, id props.SharedID) *plan.Node {
	if id == w.ID {
		return n
	}
	body := mapRefs(w.ID, n.Inputs[1], func(r plan.Ref, copied *plan.Node) *plan.Node {
		r.ID = id
		return plan.NewNode(&r, copied)
	})
	w.ID = id
	return plan.NewNode(&w, n.Inputs[0], body)
}
