package normalize

import (
	"reflect"

	"github.com/weir/weir/plan"
)

// embedded returns the operator that op becomes, given what one of its methods returned.
// An operator that embeds another has that one's methods, which return only the embedded
// part. The rest of it must not be lost.
func embedded(op, returned plan.Operator) plan.Operator {
	outer, inner := reflect.ValueOf(op), reflect.ValueOf(returned)
	if returned == nil || outer.Type() == inner.Type() || outer.Kind() != reflect.Pointer || inner.Kind() != reflect.Pointer {
		return returned
	}
	whole, ok := withEmbedded(outer, inner)
	if !ok {
		return returned
	}
	op, _ = reflect.TypeAssert[plan.Operator](whole)
	return op
}

// withEmbedded returns the struct that outer points to with inner in place of the embedded
// field of that type, at any depth. It is a copy, unless inner is that very field.
func withEmbedded(outer, inner reflect.Value) (reflect.Value, bool) {
	if outer.Type() == inner.Type() {
		return inner, true
	}
	if outer.IsNil() || outer.Elem().Kind() != reflect.Struct {
		return outer, false
	}
	for field, old := range outer.Elem().Fields() {
		if !field.Anonymous || !field.IsExported() {
			continue
		}
		byValue := old.Kind() != reflect.Pointer
		if byValue {
			old = old.Addr()
		}
		part, ok := withEmbedded(old, inner)
		if !ok {
			continue
		}
		if part.Equal(old) {
			return outer, true
		}
		if byValue {
			part = part.Elem()
		}
		copied := reflect.New(outer.Type().Elem())
		copied.Elem().Set(outer.Elem())
		copied.Elem().FieldByIndex(field.Index).Set(part)
		return copied, true
	}
	return outer, false
}
