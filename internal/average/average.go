// Package average takes an average apart into a sum and a count, for rules that compute those in their own way.
package average

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average/quotient"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Is reports whether a call is an average of numbers, which [Of] can compute.
func Is(call *plan.AggCall) bool {
	return call.State() == function.SumAndCount && len(call.Args) == 1 && call.Args[0].Type.Numeric() && call.Type.Kind == catalog.Double && !call.Volatile()
}

// Of divides a sum by a count.
func Of(sum, count *plan.Scalar) *plan.Scalar {
	return plan.Call(quotient.Func, catalog.Double.Type(), sum, count)
}

// InArithmetic is [Of] for a back end that takes no SQL.
func InArithmetic(sum, count *plan.Scalar) *plan.Scalar {
	double := catalog.Double.Type()
	if n := quotient.Unit(sum.Type); n > 1 {
		unit := plan.Int(n)
		sum = plan.Call(plan.Cast, double, plan.Call(plan.Mul, sum.Type, sum, unit))
		count = plan.Call(plan.Mul, double, plan.Call(plan.Cast, double, count), plan.Literal(unit.Value, double))
	}
	return plan.Call(plan.Div, double, sum, count)
}

// SumType returns the type of a sum of numbers.
func SumType(t catalog.Type) catalog.Type {
	switch {
	case t.Integral():
		return catalog.HugeInt.Type()
	case t.Floating():
		return catalog.Double.Type()
	}
	return catalog.DecimalType(catalog.MaxPrecision, int(t.Scale))
}
