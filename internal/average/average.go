// Package average computes an average from a sum and a count. Its last bit matters: a query may
// compare it with one of the values, or with another copy of a CTE that is computed in another way.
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

// Unit returns the factor that makes a decimal with few places whole, and 1 for any other type.
// A sum and a count are both multiplied by it, so that their quotient is rounded once.
func Unit(t catalog.Type) int64 {
	const mostPlaces = 6
	if t.Kind != catalog.Decimal || t.Scale > mostPlaces {
		return 1
	}
	return int64(math.Pow10(int(t.Scale)))
}

// Of divides a sum by a count.
func Of(sum, count *plan.Scalar) *plan.Scalar {
	double := catalog.Double.Type()
	if n := Unit(sum.Type); n > 1 {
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
