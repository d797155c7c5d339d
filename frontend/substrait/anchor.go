package substrait

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/weir/weir/frontend/internal/lower"
)

// Later releases of Substrait number a relation, so that an outer reference can
// name it. Their Go packages lack fields that older plans need, so the two new
// ones are read from among a message's unknown fields.

// laterField returns the number and the names of the one such field that a
// message may have, or 0.
func laterField(message protoreflect.MessageDescriptor) (protowire.Number, []string) {
	switch message.FullName() {
	case "substrait.RelCommon":
		return 5, []string{"relAnchor", "rel_anchor"}
	case "substrait.Expression.FieldReference.OuterReference":
		return 2, []string{"relReference", "rel_reference"}
	}
	return 0, nil
}

// anchorIn returns the value of a message's later field, or 0. It reports whether
// the message has no other unknown field.
func anchorIn(message proto.Message) (anchor uint64, known bool) {
	m := message.ProtoReflect()
	unknown := m.GetUnknown()
	want, _ := laterField(m.Descriptor())
	number, typ, tagSize := protowire.ConsumeTag(unknown)
	if tagSize < 0 || number != want || typ != protowire.VarintType {
		return 0, len(unknown) == 0
	}
	anchor, size := protowire.ConsumeVarint(unknown[tagSize:])
	return anchor, tagSize+size == len(unknown)
}

func anchorOf(rel *pb.Rel) uint64 {
	if b, ok := alternative(rel).(body); ok {
		anchor, _ := anchorIn(b.GetCommon())
		return anchor
	}
	return 0
}

// anchoredField resolves an outer reference by anchor. That is on the relation
// that holds the subquery, or on an input of that relation.
func (r *reader) anchoredField(anchor uint64, position int32) (*lower.Source, *scope) {
	for _, sc := range slices.Backward(r.outer) {
		if sc.anchor == anchor {
			return r.at(sc.fields, position), sc
		}
		if fields := r.anchored[anchor]; len(fields) > 0 && slices.Contains(sc.fields, fields[0]) {
			if f := r.at(fields, position); f == nil || slices.Contains(sc.fields, f) {
				return f, sc
			}
		}
	}
	r.failf("a reference names the relation %d, which does not enclose it", anchor)
	return nil, nil
}
