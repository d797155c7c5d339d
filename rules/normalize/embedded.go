package normalize

import (
	"reflect"
	"slices"

	"github.com/weir/weir/plan"
)

// embedded returns the operator that op becomes, given what one of its methods returned.
// An operator that embeds another has that one's methods, which return only the embedded
// part. The rest of it must not be lost.
func embedded(op, returned plan.Operator) plan.Operator {
	outer, inner := reflect.ValueOf(op), reflect.ValueOf(returned)
	if returned == nil || outer.Type() == inner.Type() || reflect.Indirect(outer).Kind() != reflect.Struct {
		return returned
	}
	fields := reflect.VisibleFields(reflect.Indirect(outer).Type())
	at := slices.IndexFunc(fields, func(f reflect.StructField) bool {
		return f.Anonymous && (f.Type == inner.Type() || reflect.PointerTo(f.Type) == inner.Type())
	})
	if at < 0 {
		return returned
	}
	old := reflect.Indirect(outer).FieldByIndex(fields[at].Index)
	if old.Kind() == reflect.Struct && old.CanAddr() {
		old = old.Addr()
	}
	if old.Type() == inner.Type() && old.Comparable() && old.Equal(inner) {
		return op
	}
	whole := reflect.New(outer.Type()).Elem()
	if whole.Set(outer); !setCopied(whole, fields[at].Index, inner) {
		return op
	}
	op, _ = reflect.TypeAssert[plan.Operator](whole)
	return op
}

// setCopied sets the field of v at the end of a path, and copies what the pointers on the
// way point to. It fails at one that is not exported.
func setCopied(v reflect.Value, path []int, to reflect.Value) bool {
	if (len(path) == 0 || v.Kind() == reflect.Pointer) && !v.CanSet() {
		return false
	}
	if len(path) == 0 {
		if v.Type() != to.Type() {
			to = to.Elem()
		}
		v.Set(to)
		return true
	}
	if v.Kind() == reflect.Pointer {
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
	}
	return setCopied(reflect.Indirect(v).Field(path[0]), path[1:], to)
}
