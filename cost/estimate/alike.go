package estimate

import (
	"cmp"

	"github.com/weir/weir/plan"
)

// alike returns a call of another engine's function as one of the plain
// function that its entry says it resembles, and a CASE that only guards
// against an error as its value. Anything else stays as it is.
func alike(s *plan.Scalar) *plan.Scalar {
	if s.Func == plan.Case && len(s.Args) == 3 && s.Args[1].Func == "error" {
		return s.Args[2]
	}
	if s.Func == "" || s.Func.Operator() {
		return s
	}
	if name := s.Function().Resembles; name != "" && len(s.Args) > 0 && (len(s.Args) == 1 || plan.Func(name) != plan.Cast) {
		return plan.Call(plan.Func(name), s.Type, s.Args...)
	}
	return s
}

// plainName is alike for the name of an aggregate.
func plainName(call *plan.AggCall) string {
	return cmp.Or(call.Function().Resembles, string(call.Func))
}
