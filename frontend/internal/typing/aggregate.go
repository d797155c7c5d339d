package typing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// aggregateName returns the planner's name for an aggregate or window function.
func aggregateName(name string) string {
	switch name {
	case "count_star":
		return "count"
	case "mean":
		return "avg"
	case "stddev":
		return "stddev_samp"
	case "variance":
		return "var_samp"
	case "every":
		return "bool_and"
	case "approx_distinct":
		return "approx_count_distinct"
	case "approx_percentile":
		return "approx_quantile"
	case "bitwise_and_agg":
		return "bit_and"
	case "bitwise_or_agg":
		return "bit_or"
	case "rank_dense":
		return "dense_rank"
	}
	return name
}

// IsAggregate reports whether a function reads many rows, in any of the
// dialects. [Aggregate] refuses those that DuckDB lacks.
func IsAggregate(name string) bool {
	switch name = aggregateName(name); name {
	case "geomean", "geometric_mean", "weighted_avg", "wavg", "json_group_array", "json_group_object", "json_group_structure",
		"percentile_cont", "percentile_disc", "xmlagg", "checksum", "approx_set", "approx_most_frequent", "numeric_histogram",
		"map_union", "map_union_sum", "set_union", "merge", "collect_list", "collect_set":
		return true
	}
	return lookUp(name).class == "aggregate" || strings.HasSuffix(name, "_agg") && !strings.HasPrefix(name, "list_") || IsWindow(name)
}

// IsWindow reports whether a function is meaningful only with OVER.
func IsWindow(name string) bool {
	switch aggregateName(name) {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value", "fill":
		return true
	}
	return false
}

// Aggregate returns a typed call of an aggregate function, without its column.
func Aggregate(name string, args ...*plan.Scalar) (plan.AggCall, error) {
	name = aggregateName(name)
	switch {
	case IsWindow(name):
		return plan.AggCall{}, fmt.Errorf("the window function %s needs OVER", name)
	case lookUp(name).class != "aggregate":
		return plan.AggCall{}, fmt.Errorf("%s is not a supported aggregate function", name)
	case name == "approx_count_distinct" && len(args) == 2:
		// Presto's second argument only bounds the error.
		args = args[:1]
	case name == "approx_quantile" && len(args) == 2:
		fraction, err := Cast(args[1], catalog.Real.Type())
		if err != nil {
			return plan.AggCall{}, err
		}
		args = []*plan.Scalar{args[0], fraction}
	}
	t, _, err := resultType(name, args)
	if err == nil && len(args) > 0 {
		t = aggregateType(name, args, t)
	}
	return plan.AggCall{Func: plan.Func(name), Args: args, Type: t}, err
}

// aggregateType settles the results that depend on more than the overload.
func aggregateType(name string, args []*plan.Scalar, declared catalog.Type) catalog.Type {
	t := args[0].Type
	switch name {
	case "sum":
		if t.Kind == catalog.Decimal {
			return catalog.DecimalType(catalog.MaxPrecision, int(t.Scale))
		}
	case "avg":
		if t.Numeric() {
			return catalog.Double.Type()
		}
	case "min", "max", "any_value", "first", "last", "arbitrary", "mode":
		if len(args) == 1 {
			return t
		}
	case "arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by", "quantile", "quantile_disc":
		if len(args) == 2 && (!strings.HasPrefix(name, "quantile") || args[1].Type.Numeric()) {
			return t
		}
		return catalog.Type{}
	case "median", "quantile_cont":
		return interpolated(args)
	}
	return declared
}

// interpolated returns the type of a value between two of the first argument's.
func interpolated(args []*plan.Scalar) catalog.Type {
	switch t := args[0].Type; {
	case len(args) > 1 && !args[1].Type.Numeric():
		return catalog.Type{}
	case t.Integral():
		return catalog.Double.Type()
	case t.Kind == catalog.Date:
		return catalog.Timestamp.Type()
	default:
		return t
	}
}

// Window returns a typed call of a window or aggregate function, without its column.
func Window(name string, args ...*plan.Scalar) (plan.WindowCall, error) {
	if name = aggregateName(name); !IsWindow(name) {
		call, err := Aggregate(name, args...)
		return plan.WindowCall{Func: call.Func, Args: call.Args, Type: call.Type}, err
	}
	call := plan.WindowCall{Func: plan.Func(name), Args: args, Type: catalog.BigInt.Type()}
	least, most, ofArgument := 0, 0, true
	switch name {
	case "lag", "lead":
		least, most = 1, 3
	case "first_value", "last_value", "fill":
		least, most = 1, 1
	case "nth_value":
		least, most = 2, 2
	case "ntile":
		least, most, ofArgument = 1, 1, false
	case "percent_rank", "cume_dist":
		call.Type, ofArgument = catalog.Double.Type(), false
	default:
		ofArgument = false
	}
	if len(args) < least || len(args) > most {
		return call, cannotTake(name, args)
	}
	if ofArgument {
		call.Type = args[0].Type
	}
	if len(args) < 3 || call.Type.Kind == catalog.Unknown {
		return call, nil
	}
	fallback, err := Cast(args[2], call.Type)
	call.Args = append(slices.Clone(args[:2]), fallback)
	return call, err
}
