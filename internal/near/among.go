package near

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Among reads a condition that is true just where a value equals an element of an array.
// The elements have the value's type, or are narrower whole numbers.
func Among(s *plan.Scalar) (array, value *plan.Scalar, ok bool) {
	switch s.Func {
	case "list_contains", "list_has", "array_contains", "array_has", "contains", function.TrinoPrefix + "contains":
	default:
		return nil, nil, false
	}
	if s.Declared != nil || len(s.Args) != 2 || s.Args[0].Type.Kind != catalog.Array {
		return nil, nil, false
	}
	array, value = s.Args[0], s.Args[1]
	element, t := array.Type.Elem(), value.Type
	return array, value, plan.Interchangeable(t) && (element == t || element.Integral() && t.Integral() && element.Kind < t.Kind)
}
