package substrait

import (
	"fmt"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// subtree is a relation of the plan that others refer to. Each reference reads
// a copy of it. If there are several, one more copy is the producer that they
// may share.
type subtree struct {
	uses int
	// busy is set while it is being read.
	busy     bool
	producer relation
	// with stays nil if the copies are inlined.
	with *plan.With
}

func (r *reader) reference(ordinal int32) relation {
	if ordinal < 0 || int(ordinal) >= len(r.plan.Relations) || r.plan.Relations[ordinal].GetRel() == nil {
		r.failf("the plan has no subtree %d", ordinal)
		return nothing()
	}
	if r.subtrees[ordinal] == nil {
		r.subtrees[ordinal] = &subtree{}
	}
	t, rel := r.subtrees[ordinal], r.plan.Relations[ordinal].GetRel()
	copied := r.copyOf(t, rel)
	if t.uses++; t.uses == 2 {
		r.share(t, ordinal, r.copyOf(t, rel))
	}
	node := lower.Later(copied.node, func(input *plan.Node) *plan.Node {
		if t.with == nil {
			return input
		}
		read := &plan.Ref{SharedRead: plan.SharedRead{ID: t.with.ID, Label: t.with.Label}, Once: t.with.Once}
		for i, f := range copied.fields {
			if m := (plan.Mapping{In: t.producer.fields[i].ID, Out: f.ID}); !slices.Contains(read.Cols, m) {
				read.Cols = append(read.Cols, m)
			}
		}
		return plan.NewNode(read, input)
	})
	return relation{node: node, fields: copied.fields}
}

// copyOf reads a subtree, which sees no enclosing query, with an id for each field.
func (r *reader) copyOf(t *subtree, rel *pb.Rel) relation {
	if t.busy {
		r.failf("a subtree refers to itself")
	}
	outer := r.outer
	r.outer, t.busy = nil, true
	copied := r.relation(rel)
	r.outer, t.busy = outer, false
	for _, f := range copied.fields {
		f.Col(r.columns)
	}
	return relation{node: lower.Trim(copied.node, nil, copied.fields), fields: copied.fields}
}

// share makes a copy the subtree's producer.
func (r *reader) share(t *subtree, ordinal int32, producer relation) {
	if r.err != nil {
		return
	}
	producer.node = lower.Finish(producer.node)
	switch volatile := producer.node.Logical.Volatile; {
	case len(r.shared) < props.MaxShared:
		t.producer, t.with = producer, &plan.With{ID: props.SharedID(len(r.shared)), Label: fmt.Sprint("subtree ", ordinal), Once: volatile}
		r.shared = append(r.shared, t)
	case volatile:
		r.failf("subtree %d must be computed once, and the plan is past the limit of %d shared subtrees", ordinal, props.MaxShared)
	}
}

// withShared puts the producers above the whole plan.
func (r *reader) withShared(root *plan.Node) *plan.Node {
	for _, t := range slices.Backward(r.shared) {
		root = plan.NewNode(t.with, t.producer.node, root)
	}
	return root
}
