package function

import (
	"strings"

	"github.com/weir/weir/catalog"
)

func (x index) aggregates() {
	const (
		counts    = "count regr_count approx_count_distinct "
		extremes  = "min max bool_and bool_or bit_and bit_or "
		moments   = "stddev_samp stddev_pop var_samp var_pop sem skewness kurtosis kurtosis_pop product fsum kahan_sum sumkahan favg "
		paired    = "corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy "
		winners   = "arg_min arg_max argmin argmax min_by max_by "
		firsts    = "first last arbitrary arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last "
		quantiles = "median quantile quantile_cont quantile_disc "
		texts     = "string_agg listagg group_concat "
		lists     = "list array_agg "
		sketches  = "approx_quantile reservoir_quantile "
		means     = "geomean geometric_mean weighted_avg wavg "
	)
	for _, m := range []struct{ names, signature, text string }{
		{"geomean geometric_mean", "(double) double", "exp(@avg(ln($1)))"},
		{"weighted_avg wavg", "(any, any) double", "(@sum($1 * $2) / @sum(CASE WHEN $1 IS NOT NULL THEN $2 ELSE 0 END))"},
		{"json_group_array", "(any) json", "to_json(@list($1))"},
		{"json_group_object", "(any, any) json", "to_json(map(@list($1), @list($2)))"},
	} {
		x.set(m.names, func(f *Function) {
			*f = Function{Name: f.Name, Kind: Aggregate, Signatures: m.signature, DuckDB: Template(m.text)}
		})
	}

	x.set(counts+extremes+quantiles+"count_if countif bit_xor histogram", func(f *Function) { f.Order = Ignores })
	x.set(winners+firsts+texts+lists+"any_value mode approx_top_k json_group_array json_group_object", func(f *Function) { f.Order = Follows })
	x.set(sketches, func(f *Function) { f.Order = Samples })
	x["sum"].Order, x["avg"].Order = Sums, Averages

	skipping := extremes + moments + paired + winners + quantiles + texts + "approx_quantile sum avg any_value bit_xor count_if countif mode "
	x.set(skipping+counts, func(f *Function) { f.SkipsNulls = true })
	x.set(skipping+firsts+lists+means, func(f *Function) { f.OnEmpty = EmptyNull })
	x.set(counts, func(f *Function) { f.OnEmpty, f.NeverNull = EmptyZero, true })
	x.set(extremes+"any_value", func(f *Function) { f.IgnoresRepeats = true })
	x.set("min max any_value first last arbitrary", func(f *Function) { f.Selects = true })
	x.set(counts+extremes+winners+firsts+lists+texts+moments+paired+"sum avg any_value bit_xor count_if countif", func(f *Function) { f.Infallible = true })

	x.set(extremes+"sum any_value bit_xor", func(f *Function) { f.Steps = Steps{State: Result, Merge: f.Name, MaxArgs: 1} })
	x.set("count count_if countif", func(f *Function) { f.Steps = Steps{State: Result, Merge: "sum"} })
	x["avg"].Steps.State = SumAndCount
	x.set(moments+paired+winners+firsts+means+"regr_count approx_count_distinct approx_quantile", func(f *Function) { f.Steps.State = Internal })
	x.set(winners+firsts, func(f *Function) { f.Steps.MaxArgs = 2 }) // DuckDB cannot export the state of the best n.
	x.set(lists+texts+"json_group_array json_group_object", func(f *Function) { f.Steps = Steps{State: Internal, Grows: true} })
}

// aggregateType settles the results that depend on more than the overload.
func aggregateType(name string, args []Arg, declared catalog.Type) catalog.Type {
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
		return arrayOf(t)
	case "arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by", "quantile", "quantile_disc":
		if len(args) == 2 && (!strings.HasPrefix(name, "quantile") || args[1].Type.Numeric()) {
			return t
		}
		return catalog.Type{}
	case "median", "quantile_cont":
		return interpolated(args)
	case "list", "array_agg", "approx_top_k":
		return arrayOf(t)
	}
	return declared
}

// arrayOf is Unknown for values that are, since array(unknown) holds only NULLs.
func arrayOf(t catalog.Type) catalog.Type {
	if t.Kind == catalog.Unknown {
		return t
	}
	return catalog.ArrayOf(t)
}

// interpolated returns the type of a value between two of the first argument's.
func interpolated(args []Arg) catalog.Type {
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

func (x index) windows() {
	window := func(names string, entry Function) {
		x.set(names, func(f *Function) { entry.Name, entry.Kind = f.Name, Window; *f = entry })
	}
	window("rank dense_rank", Function{Signatures: "() bigint", Order: Ignores, NeverNull: true, Ranks: true})
	window("percent_rank cume_dist", Function{Signatures: "() double", Order: Ignores})
	window("row_number", Function{Signatures: "() bigint", Order: Follows, NeverNull: true, Ranks: true})
	window("ntile", Function{Signatures: "(any) bigint", Order: Follows})
	window("first_value last_value", Function{Signatures: "(T) T", Order: Follows, Navigates: true})
	window("nth_value", Function{Signatures: "(T, any) T", Order: Follows, Navigates: true})
	window("fill", Function{Signatures: "(T) T", Order: Follows})
	for _, name := range []string{"lag", "lead"} {
		window(name, Function{Order: Follows, Navigates: true, Resolve: func(args []Arg) (Signature, error) {
			if len(args) < 1 || len(args) > 3 {
				return Signature{}, CannotTake(name, args)
			}
			// The default takes the type of the value.
			return Signature{Params: []catalog.Type{2: args[0].Type}, Result: args[0].Type}, nil
		}})
	}
}
