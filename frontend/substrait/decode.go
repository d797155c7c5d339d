package substrait

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/internal/words"
)

const maxBytes = 32 << 20

// decode reads either form of a plan. Outside the relations it skips unknown
// fields, such as the extension URIs of older releases. Inside them, one might
// change the meaning, and is an error.
func decode(data []byte) (*pb.Plan, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("the plan is longer than the limit of %d MiB", maxBytes>>20)
	}
	p := &pb.Plan{}
	// A binary plan may start with a newline and a brace too, but JSON is never a whole binary plan.
	binaryErr := proto.Unmarshal(data, p)
	if binaryErr == nil && len(p.Relations) > 0 {
		return p, checkRelations(p)
	}
	text, err := textfile.Decode(data)
	if err != nil || !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, errors.New("not a Substrait plan, in JSON or in binary")
	}
	if err := decodeJSON(text, p); err != nil {
		return nil, err
	}
	return p, checkRelations(p) // JSON too may give an enum value by number.
}

func checkRelations(p *pb.Plan) error {
	for _, rel := range p.Relations {
		if err := checkKnown(rel.ProtoReflect()); err != nil {
			return err
		}
	}
	return nil
}

// renamed matches the types of join that older releases had only for the left side.
var renamed = regexp.MustCompile(`("type"\s*:\s*"JOIN_TYPE_)(SEMI"|ANTI"|SINGLE")`)

func decodeJSON(text string, p *pb.Plan) error {
	text = renamed.ReplaceAllString(text, "${1}LEFT_$2")
	var loose struct{ Relations []any }
	err := json.Unmarshal([]byte(text), &loose)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return textfile.At(text, int(syntax.Offset)-1, err)
	}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true, Resolver: anyType{protoregistry.GlobalTypes}}).Unmarshal([]byte(text), p); err != nil {
		return fmt.Errorf("not a Substrait plan: %s", strings.TrimLeftFunc(strings.TrimPrefix(err.Error(), "proto:"), unicode.IsSpace))
	}
	if len(loose.Relations) != len(p.Relations) { // the field's name is in other letters
		return nil
	}
	return checkJSON(loose.Relations, p.ProtoReflect().Descriptor().Fields().ByName("relations"), func(i int) protoreflect.Value {
		return protoreflect.ValueOf(p.Relations[i].ProtoReflect())
	})
}

// anyType reads each google.protobuf.Any as an empty message, since none is looked into.
type anyType struct{ *protoregistry.Types }

func (anyType) FindMessageByURL(string) (protoreflect.MessageType, error) {
	return (&pb.RelCommon_Direct{}).ProtoReflect().Type(), nil
}

// checkJSON refuses an unknown field or enum value among the values of a field.
// decoded returns what was made of each.
func checkJSON(values []any, field protoreflect.FieldDescriptor, decoded func(int) protoreflect.Value) error {
	for i, value := range values {
		switch v := value.(type) {
		case string:
			if enum := field.Enum(); enum != nil && enum.Values().ByName(protoreflect.Name(v)) == nil {
				return fmt.Errorf("%.80q is not a known %s", v, enum.Name())
			}
		case map[string]any:
			if message := field.Message(); message != nil && !field.IsMap() && message.FullName() != "google.protobuf.Any" {
				if err := checkObject(v, decoded(i).Message()); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkObject also gives m its later field, as the binary form would.
func checkObject(object map[string]any, m protoreflect.Message) error {
	message := m.Descriptor()
	fields := message.Fields()
	later, laterNames := laterField(message)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if anchor, ok := object[name].(float64); ok && m.IsValid() && slices.Contains(laterNames, name) {
			m.SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, later, protowire.VarintType), uint64(anchor)))
			continue
		}
		field := fields.ByJSONName(name)
		if field == nil {
			field = fields.ByTextName(name)
		}
		if field == nil {
			known := make([]string, fields.Len())
			for i := range known {
				known[i] = fields.Get(i).JSONName()
			}
			return fmt.Errorf("%s has no field %.80q%s", message.Name(), name, words.Hint(name, known))
		}
		values, isList := object[name].([]any)
		if !isList {
			values = []any{object[name]}
		}
		err := checkJSON(values, field, func(i int) protoreflect.Value {
			if field.IsList() {
				return m.Get(field).List().Get(i)
			}
			return m.Get(field)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkKnown fails for a field or an enum value, at any depth, that no known release has.
func checkKnown(m protoreflect.Message) (err error) {
	if _, known := anchorIn(m.Interface()); !known {
		return fmt.Errorf("a %s has a field from an unknown release of Substrait", m.Descriptor().Name())
	}
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case field.Enum() != nil && !field.IsList() && field.Enum().Values().ByNumber(v.Enum()) == nil:
			err = fmt.Errorf("%d is not a known %s", v.Enum(), field.Enum().Name())
		case field.Message() == nil:
		case field.IsList():
			for i := 0; i < v.List().Len() && err == nil; i++ {
				err = checkKnown(v.List().Get(i).Message())
			}
		default:
			err = checkKnown(v.Message())
		}
		return err == nil
	})
	return err
}

// alternative returns the message that is set in a message's first oneof, or nil.
func alternative(message proto.Message) proto.Message {
	m := message.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil && field.Message() != nil {
		return m.Get(field).Message().Interface()
	}
	return nil
}

// chosen returns the name of the alternative that is set in a message's first oneof.
func chosen(message proto.Message) string {
	m := message.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
		return field.JSONName()
	}
	return "(missing)"
}
