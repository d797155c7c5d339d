package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

// promises says when calls that might fail cannot, which lets the planner move
// them, and what the estimator may take their results for.
func (l *trinoList) promises() {
	set := func(names string, change func(f *Function)) {
		for name := range strings.FieldsSeq(names) {
			change(&(*l)[slices.IndexFunc(*l, func(f Function) bool { return f.Bare() == name })])
		}
	}
	safeFor := func(names string, test func(args []Arg) bool) { set(names, func(f *Function) { f.SafeFor = test }) }
	// given tests that the arguments from a position on are literals, and none is empty, zero or negative.
	given := func(from int) func([]Arg) bool {
		return func(args []Arg) bool {
			return !slices.ContainsFunc(args[from:], func(a Arg) bool {
				return !a.Literal || a.Value == "" || a.Type.Numeric() && (a.Value == "0" || a.Value[0] == '-')
			})
		}
	}
	set("concat floor ceil ceiling sign truncate greatest least array_max array_min transform filter any_match all_match none_match "+
		"zip_with map_filter transform_values map_zip_with reduce", func(f *Function) { f.Infallible = true })
	safeFor("split split_part lpad rpad regexp_like regexp_split regexp_count json_extract json_extract_scalar json_size date_format format_datetime", given(1))
	safeFor("regexp_extract regexp_extract_all regexp_replace", func(args []Arg) bool { return args[1].Literal && (len(args) == 2 || args[2].Literal) })
	safeFor("date_trunc date_diff", func(args []Arg) bool { return args[0].Literal })
	safeFor("date_add", func(args []Arg) bool { return args[0].Literal && args[1].Literal })
	safeFor("at_timezone with_timezone", given(1))
	safeFor("element_at", func(args []Arg) bool {
		return args[0].Type.Kind == catalog.Map || args[1].Literal && args[1].Value != "0"
	})
	safeFor("round abs", func(args []Arg) bool { return !args[0].Type.Integral() })
	safeFor("$divide $modulus", func(args []Arg) bool { return args[0].Type.Numeric() && args[1].SafeDivisor() })
	safeFor("$subtract", func(args []Arg) bool { return args[1].Type.Kind != catalog.Interval })

	set("year quarter month week day hour minute second doy date_trunc lower upper length trim substr substring starts_with abs floor ceil round "+
		"date_diff split_part strpos replace regexp_extract sum avg min max count_if",
		func(f *Function) { f.Resembles = f.Bare() })
	for names, plain := range map[string]string{
		"day_of_month": "day", "day_of_year": "doy", "week_of_year": "week", "day_of_week dow": "isodow", "ceiling": "ceil", "regexp_like": "regexp_matches",
		"to_unixtime": "epoch", "last_day_of_month": "last_day",
		"$cast $try_cast": "cast", "$multiply": "*", "$modulus": "%", "$add": "+", "$subtract": "-",
	} {
		set(names, func(f *Function) { f.Resembles = plain })
	}

	set("$array", func(f *Function) { f.Length = func(args []Arg) (float64, bool) { return float64(len(args)), true } })
	set("sequence", func(f *Function) { f.Length = sequenceLength })
}

// sequenceLength counts a sequence of literal numbers, or of dates by days.
func sequenceLength(args []Arg) (float64, bool) {
	start, hasStart := args[0].Type.Ordinal(args[0].Value)
	stop, hasStop := args[1].Type.Ordinal(args[1].Value)
	step := 1.0
	if len(args) > 2 {
		step, _ = strconv.ParseFloat(strings.TrimSuffix(args[2].Value, " day"), 64)
	}
	if !hasStart || !hasStop || step == 0 {
		return 0, false
	}
	steps := (stop - start) / step
	return float64(int64(max(steps, -steps))) + 1, true
}
