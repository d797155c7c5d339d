package bind

import "google.golang.org/protobuf/reflect/protoreflect"

// syntaxHas reports whether a syntax tree has a node of type T that passes a test.
func syntaxHas[T any](m protoreflect.Message, test func(T) bool) bool {
	node, ok := m.Interface().(T)
	found := ok && test(node)
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case found || field.Message() == nil:
		case field.IsList():
			for i := 0; i < v.List().Len() && !found; i++ {
				found = syntaxHas(v.List().Get(i).Message(), test)
			}
		default:
			found = syntaxHas(v.Message(), test)
		}
		return !found
	})
	return found
}

// sameSyntax reports whether two syntax trees differ only in their places in the text.
func sameSyntax(a, b protoreflect.Message) bool {
	same, unmatched := a.Descriptor() == b.Descriptor(), 0
	a.Range(func(field protoreflect.FieldDescriptor, x protoreflect.Value) bool {
		if same && field.Name() != "location" {
			same = b.Has(field) && sameField(field, x, b.Get(field))
			unmatched--
		}
		return same
	})
	b.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		if field.Name() != "location" {
			unmatched++
		}
		return same
	})
	return same && unmatched == 0
}

func sameField(field protoreflect.FieldDescriptor, x, y protoreflect.Value) bool {
	switch {
	case field.Message() == nil:
		return x.Equal(y)
	case !field.IsList():
		return sameSyntax(x.Message(), y.Message())
	}
	same := x.List().Len() == y.List().Len()
	for i := 0; same && i < x.List().Len(); i++ {
		same = sameSyntax(x.List().Get(i).Message(), y.List().Get(i).Message())
	}
	return same
}
