package function

import "github.com/weir/weir/catalog"

// sameAs is the Same of a function that always has the plain one's meaning.
func sameAs(name string) func([]Arg) string { return func([]Arg) string { return name } }

// overRows is [translate] for a template with aggregates, whose arguments cannot be computed ahead.
func overRows(template string, finish func(t *translator, result string) string) Text {
	return translate(func(t *translator) string {
		result, err := t.Expand(template)
		if t.err = err; finish == nil {
			return result
		}
		return finish(t, result)
	})
}

// then finishes an aggregate by a template, in which it is $1.
func then(template string) func(*translator, string) string {
	return func(t *translator, result string) string { return t.sql(template, result) }
}

func (l *trinoList) aggregates() {
	for _, f := range [][3]string{
		{"count", "() bigint; (any) bigint", "count"},
		{"bool_and every", "(boolean) boolean", "bool_and"},
		{"bool_or", "(boolean) boolean", "bool_or"},
		{"bitwise_and_agg", "(bigint) bigint", "bit_and"},
		{"bitwise_or_agg", "(bigint) bigint", "bit_or"},
		{"any_value arbitrary", "(T) T", "any_value"},
		{"stddev stddev_samp", "(double) double", "stddev_samp"},
		{"stddev_pop", "(double) double", "stddev_pop"},
		{"variance var_samp", "(double) double", "var_samp"},
		{"var_pop", "(double) double", "var_pop"},
	} {
		l.add(f[0], Function{Kind: Aggregate, Signatures: f[1], Same: sameAs(f[2])})
	}
	l.add("count_if", Function{Kind: Aggregate, Signatures: "(boolean) bigint", DuckDB: Template("@count(CASE WHEN $1 THEN $1 END)"),
		Order: Ignores, OnEmpty: EmptyZero, NeverNull: true, SkipsNulls: true, Infallible: true, Steps: Steps{State: Result, Merge: "sum"}})
	l.sums()
	l.extremes()
	l.statistics()
	l.collections()
	l.sketches()
}

// folded lists an aggregate that is NULL for no rows, and whose steps are those of the aggregates in its text.
func (l *trinoList) folded(names, signatures string, order OrderUse, text Text) {
	l.add(names, Function{Kind: Aggregate, Signatures: signatures, Order: order, OnEmpty: EmptyNull, Steps: Steps{State: Internal}, DuckDB: text})
}

func (l *trinoList) sums() {
	const others = "(decimal) any; (real) real; (double) double; (interval) interval; (interval year to month) interval year to month"
	add := func(name, ofIntegers string, decimal func(catalog.Type) catalog.Type, same func(catalog.Type) bool, text func(t *translator) string) {
		l.add(name, Function{Kind: Aggregate, Order: Sums, OnEmpty: EmptyNull, SkipsNulls: true, Steps: Steps{State: Internal}, DuckDB: translate(text),
			Resolve: bySignatures(name, "(bigint) "+ofIntegers+"; "+others, func(args []Arg, s *Signature) bool {
				if typ := args[0].Type; typ.Kind == catalog.Decimal {
					s.Params[0], s.Result = typ, decimal(typ)
				} else if typ.Integral() {
					s.Params[0] = typ
				}
				return true
			}),
			Same: func(args []Arg) string { return map[bool]string{true: name}[same(args[0].Type)] }})
	}
	add("sum", "bigint", func(t catalog.Type) catalog.Type { return catalog.DecimalType(catalog.MaxPrecision, int(t.Scale)) }, catalog.Type.Numeric,
		func(t *translator) string { return t.fromUnits(t.Aggregate("sum", t.units(t.arg(0), t.Type))) })
	add("avg", "double", func(t catalog.Type) catalog.Type { return t }, func(t catalog.Type) bool { return t.Integral() || t.Floating() },
		func(t *translator) string {
			if t.Type.Kind == catalog.Interval {
				return t.fromUnits("floor(" + t.Aggregate("avg", t.units(t.arg(0), t.Type)) + " + 0.5)")
			}
			total := unscaled(t.Aggregate("sum", t.arg(0)), t.Type.Scale, int(t.Type.Scale))
			return t.scaled(t.quotient(total, "nullif("+t.Aggregate("count", t.arg(0))+", 0)"))
		})
}

func (l *trinoList) extremes() {
	// ranked returns an argument as a key by which NaN comes last in either direction.
	ranked := func(t *translator, key int, direction string) string {
		if direction == "'ASC'" || !t.Args[key].Type.Floating() {
			return t.arg(key)
		}
		return t.sql("CASE WHEN isnan($1) THEN ''::BLOB WHEN $1 IS NOT NULL THEN create_sort_key($1, 'ASC NULLS LAST') END", t.arg(key))
	}
	// first lists the values of the n rows whose keys come first.
	first := func(t *translator, key, n int, direction string) string {
		pairs := t.sql("list_filter($1, lambda $p: $p[1] IS NOT NULL)", t.Aggregate("list", "row("+ranked(t, key, direction)+", "+t.arg(0)+")"))
		return t.sql("CASE WHEN len($1) > 0 THEN list_transform(list_sort($1, $2)[1:$3], lambda $p: $p[2]) END", pairs, direction, t.Quote(t.literal(n, "a count"))+"::BIGINT")
	}
	for name, direction := range map[string]string{"min": "'ASC'", "max": "'DESC'"} {
		l.add(name, Function{Kind: Aggregate, Order: Ignores, OnEmpty: EmptyNull, SkipsNulls: true, Steps: Steps{State: Internal},
			Resolve: bySignatures(name, "(T) T; (T, bigint) array(T)", func(args []Arg, _ *Signature) bool { return orderable(args[0].Type) }),
			Same: func(args []Arg) string {
				return map[bool]string{true: name}[len(args) == 1 && (name == "min" || !args[0].Type.Floating())]
			},
			DuckDB: translate(func(t *translator) string {
				if len(t.Args) == 2 {
					return first(t, 0, 1, direction)
				}
				// NaN is the largest number only if there is no other.
				return "coalesce(" + t.Aggregate("max", t.call("CASE WHEN NOT isnan($1) THEN $1 END")) + ", " + t.Aggregate("max", t.arg(0)) + ")"
			})})
		l.folded(name+"_by", "(V, K) V; (V, K, bigint) array(V)", Follows, translate(func(t *translator) string {
			if len(t.Args) == 3 {
				return first(t, 1, 2, direction)
			}
			return t.Aggregate("arg_"+name+"_null", t.arg(0), ranked(t, 1, direction))
		}))
	}
}

func (l *trinoList) statistics() {
	// Where a function takes both, Trino makes an exact number a real and not a double.
	const one, two = "(double) double", "(real, real) real; (double, double) double"
	for _, name := range []string{"corr", "regr_slope", "regr_intercept"} {
		l.folded(name, two, Rounds, overRows("@"+name+"($1, $2)", then("CAST(CASE WHEN isfinite($1) THEN $1 END AS $T)")))
	}
	l.folded("covar_pop", two, Rounds, Template("CAST(@covar_pop($1, $2) AS $T)"))
	l.folded("covar_samp", two, Rounds, Template("CAST(@covar_samp($1, $2) AS $T)"))
	l.folded("geometric_mean", "(bigint) double; (real) real; "+one, Rounds, Template("CAST(exp(@avg(ln(CAST($1 AS DOUBLE)))) AS $T)"))
	// DuckDB's skewness is corrected for the size of the sample, and both moments are NULL for equal values.
	l.folded("skewness", one, Rounds, translate(func(t *translator) string {
		return t.sql("CASE WHEN $2 > 2 THEN coalesce($1 * ($2 - 2) / sqrt($2 * ($2 - 1e0)), 'NaN') END", t.Aggregate("skewness", t.arg(0)), t.Aggregate("count", t.arg(0)))
	}))
	l.folded("kurtosis", one, Rounds, Template("CASE WHEN @count($1) > 3 THEN coalesce(@kurtosis($1), 'NaN') END"))
}

func (l *trinoList) collections() {
	collect := func(names, signatures string, text Text) {
		l.add(names, Function{Kind: Aggregate, Signatures: signatures, Order: Follows, OnEmpty: EmptyNull, Steps: Steps{State: Internal, Grows: true}, DuckDB: text})
	}
	keyed := func(build func(t *translator, entries string) string) Text {
		return overRows("@list(row($1, $2))", func(t *translator, pairs string) string {
			return t.sql("CASE WHEN cardinality($1) > 0 THEN $1 END", build(t, t.sql("list_filter($1, lambda $p: $p[1] IS NOT NULL)", pairs)))
		})
	}
	collect("array_agg", "(T) array(T)", Template("@list($1)"))
	collect("map_agg", "(K, V) map(K, V)", keyed((*translator).firstEntries))
	collect("multimap_agg", "(K, V) map(K, array(V))", keyed((*translator).multimap))
	collect("map_union", "(map(K, V)) map(K, V)", overRows("@list(map_entries($1))", func(t *translator, lists string) string {
		return t.firstEntries(t.sql("CASE WHEN list_count($1) > 0 THEN flatten($1) END", lists))
	}))
	collect("histogram", "(T) map(T, bigint)", overRows("@list($1)", func(t *translator, values string) string {
		return t.sql("CASE WHEN cardinality($1) > 0 THEN $1 END", t.histogram(values))
	}))
	l.add("listagg", Function{Kind: Aggregate, Signatures: "(varchar) varchar; (varchar, varchar) varchar", Order: Follows, OnEmpty: EmptyNull, SkipsNulls: true,
		DuckDB: ByArity("", "@string_agg($1, '')", "@string_agg($1, $2)"),
		Trino:  ByArity("", "IF(@count($1) > 0, array_join(@array_agg($1), ''))", "IF(@count($1) > 0, array_join(@array_agg($1), $2))")})
}

// sketches lists the approximate aggregates. Two are run exactly, which is within their promise.
func (l *trinoList) sketches() {
	l.add("approx_distinct", Function{Kind: Aggregate, Signatures: "(any) bigint; (any, double) bigint", Order: Ignores, OnEmpty: EmptyZero,
		NeverNull: true, SkipsNulls: true, IgnoresRepeats: true, Steps: Steps{State: Internal},
		DuckDB: Template("CAST(coalesce(list_unique(@list($1)), 0) AS BIGINT)")})
	l.folded("approx_percentile", each("(#, double) #; (#, array(double)) array(#); (#, double, double) #; (#, double, array(double)) array(#)", "bigint", "real", "double"),
		Samples, translate(func(t *translator) string {
			if len(t.Args) > 2 {
				return t.refuse("weights")
			}
			return t.let(t.sql("list_sort(list_filter($1, lambda $x: $x IS NOT NULL))", t.Aggregate("list", t.arg(0))), func(sorted string) string {
				at := func(fraction string) string {
					return t.sql("CASE WHEN $2 NOT BETWEEN 0 AND 1 THEN $F('a percentile is from 0 to 1') ELSE $1[least(CAST(floor($2 * len($1)) AS BIGINT) + 1, len($1))] END", sorted, fraction)
				}
				if t.kind(1) != catalog.Array {
					return at(t.Aggregate("any_value", t.arg(1)))
				}
				return "CASE WHEN len(" + sorted + ") > 0 THEN " + t.transform(t.Aggregate("any_value", t.arg(1)), at) + " END"
			})
		}))
	l.folded("checksum", "(any) blob", Ignores, nil)
	l.folded("approx_most_frequent", "(bigint, T, bigint) map(T, bigint)", Samples, nil)
	l.folded("numeric_histogram", "(bigint, double) map(double, double); (bigint, double, double) map(double, double)", Samples, nil)
}

func (l *trinoList) windows() {
	for _, f := range [][2]string{
		{"row_number", "() bigint"}, {"rank", "() bigint"}, {"dense_rank", "() bigint"}, {"percent_rank", "() double"}, {"cume_dist", "() double"},
		{"ntile", "(bigint) bigint"}, {"first_value", "(T) T"}, {"last_value", "(T) T"}, {"nth_value", "(T, bigint) T"},
		{"lag", "(T) T; (T, bigint) T; (T, bigint, T) T"}, {"lead", "(T) T; (T, bigint) T; (T, bigint, T) T"},
	} {
		l.add(f[0], Function{Kind: Window, Signatures: f[1], Same: sameAs(f[0]), Navigates: f[1][1] == 'T'})
	}
}
