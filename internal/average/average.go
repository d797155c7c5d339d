// Package average computes an average from a sum and a count, for the rules that take those apart.
package average

import (
	"math"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Is reports whether a call is an average of numbers, which [Of] can compute.
func Is(call *plan.AggCall) bool {
	return call.State() == function.SumAndCount && len(call.Args) == 1 && call.Args[0].Type.Numeric() && call.Type.Kind == catalog.Double && !call.Volatile()
}

// Of divides a sum by a count. As in the steps of an average, a decimal with few
// places is first made whole, so that the quotient is rounded once.
func Of(sum, count *plan.Scalar) *plan.Scalar {
	const mostPlaces = 6
	double := catalog.Double.Type()
	if places := int(sum.Type.Scale); places > 0 && places <= mostPlaces {
		unit := plan.Int(int64(math.Pow10(places)))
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
