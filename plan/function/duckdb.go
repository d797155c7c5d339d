package function

import (
	_ "embed" // for the list of functions
	"fmt"
	"strings"
	"sync"
)

// duckDBCatalog has a line for each of DuckDB's functions:
//
//	substr scalar varchar,bigint,bigint>varchar varchar,bigint>varchar
//
// "other" is a nested type or one that the planner does not model, and "..."
// any further arguments. A test compares the file with DuckDB's catalog.
//
//go:embed duckdb.txt
var duckDBCatalog string

// index holds DuckDB's functions while their traits are filled in.
type index map[string]*Function

// set applies a change to each of the named functions, adding those that are missing.
func (x index) set(names string, change func(f *Function)) {
	for name := range strings.FieldsSeq(names) {
		if x[name] == nil {
			x[name] = &Function{Name: name}
		}
		change(x[name])
	}
}

// translated holds entries that get their text for Trino on first
// use, so that a process pays only for the functions that it meets.
type translated map[string]*lazyEntry

type lazyEntry struct {
	once sync.Once
	f    *Function
}

func (t translated) find(name string) *Function {
	e := t[name]
	if e == nil {
		return nil
	}
	e.once.Do(func() { e.f.Trino = inTrino(e.f.Name) })
	return e.f
}

func duckDBFunctions() translated {
	entries := make([]Function, 0, strings.Count(duckDBCatalog, "\n"))
	x := make(index, cap(entries)*5/4)
	for line := range strings.Lines(duckDBCatalog) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		class, overloads, _ := strings.Cut(rest, " ")
		entries = append(entries, Function{Name: name, Volatile: class == "volatile", Resolve: listed{name, overloads}.resolve})
		if x[name] = &entries[len(entries)-1]; class == "aggregate" {
			x[name].Kind = Aggregate
		}
	}
	x.scalars()
	x.nested()
	x.aggregates()
	x.windows()
	x.postgres()
	x.unsupported()
	x.likenesses()
	t, lazy := make(translated, len(x)*5/4), make([]lazyEntry, len(x))
	for name, f := range x {
		entry := &lazy[len(t)]
		entry.f, t[name] = f, entry
	}
	t.aliases()
	return t
}

func (x index) scalars() {
	x.set("pg_sleep", func(f *Function) { f.Volatile = true })
	x.set("now ago get_current_timestamp transaction_timestamp current_date today current_localtime current_localtimestamp get_current_time",
		func(f *Function) { f.Clock = true })
	x.set(`lower upper lcase ucase length len strlen char_length character_length trim ltrim rtrim reverse replace contains starts_with
		ends_with prefix suffix strpos instr position ascii unicode md5 sha1 sha256 substr substring ilike floor ceil sign isnan isinf isfinite
		year quarter month week day dayofmonth dayofweek dayofyear isodow isoyear hour minute second dayname monthname
		last_day weekday weekofyear yearweek epoch  cardinality list_contains list_count list_distinct map_keys map_values map_contains map_extract_value`,
		func(f *Function) { f.Strict, f.Infallible = true, true })
	x.set(`abs round trunc sqrt exp ln log log2 log10 pow power left right lpad rpad repeat date_part date_trunc
		date_diff strftime strptime regexp_matches regexp_full_match regexp_extract regexp_replace like_escape ilike_escape
		array_extract list_extract struct_extract struct_extract_at`, func(f *Function) { f.Strict = true })
	x.set("greatest least string_split nullif concat_ws list_concat concat hash create_sort_key typeof list_value row struct_extract struct_extract_at", func(f *Function) { f.Infallible = true })
	x.set("abs round trunc", func(f *Function) {
		f.SafeFor = func(args []Arg) bool { return args[0].Type.Numeric() && !args[0].Type.Integral() }
	})
	// A literal unit or pattern fails for every row or for none.
	x.set("date_part date_trunc date_diff", func(f *Function) { f.SafeFor = func(args []Arg) bool { return args[0].isString() } })
	x.set("regexp_matches regexp_full_match", func(f *Function) { f.SafeFor = func(args []Arg) bool { return len(args) == 2 && args[1].isString() } })
	x.set("// divide", func(f *Function) {
		f.SafeFor = func(args []Arg) bool { return len(args) == 2 && args[1].SafeDivisor() }
	})
	x.set("ilike", func(f *Function) { f.Signatures, f.DuckDB = "(varchar, varchar) boolean", Template("($1 ILIKE $2)") })
	for name, unit := range map[string]string{"round_to_seconds": "S", "round_to_milliseconds": "MS"} {
		x[name] = &Function{
			Name: name, Signatures: "(timestamp) timestamp", Strict: true, Infallible: true,
			DuckDB: Template("CAST(CAST($1 AS TIMESTAMP_" + unit + ") AS TIMESTAMP)"),
		}
	}
	x.set("[]", func(f *Function) { f.Signatures, f.DuckDB, f.Strict = "(any, any) any", Template("($1)[$2]"), true })
	x.set("//", func(f *Function) { f.Resolve, f.Strict = x["divide"].Resolve, true })
}

// unsupported adds what other engines, or DuckDB elsewhere than in an
// expression, take for aggregates and tables. None must pass for a scalar.
func (x index) unsupported() {
	x.set(`json_group_structure percentile percentile_approx percentile_cont percentile_disc xmlagg checksum approx_set approx_most_frequent
		numeric_histogram map_union map_union_sum set_union merge collect_list collect_set jsonb_agg json_object_agg
		jsonb_object_agg map_agg multimap_agg set_agg reduce_agg`, func(f *Function) {
		f.Kind = Aggregate
		f.Resolve = func([]Arg) (Signature, error) {
			return Signature{}, fmt.Errorf("%s is not a supported aggregate function", f.Name)
		}
	})
	x.set(`unnest unlist generate_subscripts regexp_split_to_table string_to_table explode json_each json_each_text jsonb_each
		jsonb_each_text json_tree json_object_keys jsonb_object_keys json_array_elements json_array_elements_text
		jsonb_array_elements jsonb_array_elements_text jsonb_path_query`, func(f *Function) { f.Kind, f.Resolve = Table, nil })
}

// likenesses notes the functions that DuckDB has under several names, or nearly so.
func (x index) likenesses() {
	for names, plain := range map[string]string{
		"datediff date_sub datesub": "date_diff", "dayofmonth": "day", "weekday": "dayofweek", "weekofyear": "week",
		"len char_length character_length": "length", "instr position": "strpos", "pow": "power", "lcase": "lower", "ucase": "upper",
	} {
		x.set(names, func(f *Function) { f.Resembles = plain })
	}
}

// aliases adds the other spellings that DuckDB, PostgreSQL and Presto have.
func (t translated) aliases() {
	for pair := range strings.FieldsSeq(`count_star=count mean=avg stddev=stddev_samp variance=var_samp every=bool_and
		approx_distinct=approx_count_distinct approx_percentile=approx_quantile bitwise_and_agg=bit_and bitwise_or_agg=bit_or
		rank_dense=dense_rank array_join=array_to_string btrim=trim ceiling=ceil codepoint=unicode day_of_month=day
		day_of_week=isodow dow=isodow day_of_year=dayofyear doy=dayofyear extract=date_part datepart=date_part is_finite=isfinite
		is_nan=isnan json_extract_scalar=json_extract_string levenshtein_distance=levenshtein rand=random
		regexp_like=regexp_matches to_unixtime=epoch truncate=trunc week_of_year=week year_of_week=isoyear yow=isoyear`) {
		alias, name, _ := strings.Cut(pair, "=")
		t[alias] = t[name]
	}
}
