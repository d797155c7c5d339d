package function

import (
	"strconv"

	"github.com/weir/weir/catalog"
)

func (l *trinoList) mathematics() {
	l.total("sqrt cbrt exp ln log2 log10 sin cos tan asin acos atan sinh cosh tanh degrees radians", "(double) double",
		translate(func(t *translator) string { return t.call(t.Name + "($1)") }))
	l.total("pow power", "(double, double) double", as("pow($1, $2)"))
	l.total("atan2", "(double, double) double", as("atan2($1, $2)"))
	l.total("log", "(double, double) double", as("ln($2) / ln($1)"))
	l.total("pi", "() double", as("pi()"))
	l.total("e", "() double", as("exp(1)"))
	l.total("nan", "() double", as("CAST('NaN' AS DOUBLE)"))
	l.total("infinity", "() double", as("CAST('Infinity' AS DOUBLE)"))
	l.total("is_nan", "(double) boolean", as("isnan($1)"))
	l.total("is_finite", "(double) boolean", as("isfinite($1)"))
	l.total("is_infinite", "(double) boolean", as("isinf($1)"))
	l.rounding()
	l.bits()

	l.add("rand random", Function{Volatile: true, Strict: true, Signatures: "() double; " + each("(#) #; (#, #) #", "integer", "bigint"),
		DuckDB: asByArity(0, "random()", "CAST(floor(random() * $1) AS $T)", "CAST($1 + floor(random() * ($2 - $1)) AS $T)")})
	l.refined("greatest least", "(T, T...) T", func(_ []Arg, s *Signature) bool { return orderable(s.Result) },
		translate(func(t *translator) string { return t.extreme(t.call("[$*]"), t.Type, t.Name == "greatest") }))
	l.strict("width_bucket", "(double, array(double)) bigint; (double, double, double, bigint) bigint", translate(func(t *translator) string {
		if len(t.Args) == 2 {
			return t.call("CASE WHEN $1 IS NOT NULL THEN len(list_filter($2, lambda $b: $b <= $1)) END")
		}
		ascending := t.call("CASE WHEN $2 = $3 OR $4 <= 0 OR isnan($1) THEN $F('width_bucket needs a number, two bounds that differ and a positive count') " +
			"WHEN $1 + $2 + $3 + $4 IS NULL THEN NULL WHEN $1 < least($2, $3) THEN 0 WHEN $1 >= greatest($2, $3) THEN $4 + 1 " +
			"ELSE CAST(trunc($4 * ($1 - least($2, $3)) / abs($3 - $2) + 1) AS BIGINT) END")
		return t.call("CASE WHEN $2 > $3 THEN $4 + 1 - $5 ELSE $5 END", ascending)
	}))
	l.strict("to_base", "(bigint, bigint) varchar", as("CASE WHEN $1 < 0 THEN '-' ELSE '' END || lower(to_base(abs($1), CAST($2 AS INTEGER)))"))
	l.strict("from_base", "(varchar, bigint) bigint", translate(func(t *translator) string {
		digits := t.transform("regexp_extract_all(lower("+t.checked(t.arg(0), `[-+]?[0-9a-zA-Z]+`, "number")+`), '\w')`, func(digit string) string {
			return "strpos('0123456789abcdefghijklmnopqrstuvwxyz', " + digit + ") - 1"
		})
		return t.call("CASE WHEN list_max($3) >= $2 THEN $F($1 || ' is not a number in base ' || $2) "+
			"ELSE list_reduce($3, lambda $a, $b: $a * $2 + $b) * CASE WHEN starts_with($1, '-') THEN -1 ELSE 1 END + 0 * $2 END", digits)
	}))
	const wilson = "CASE WHEN $1 < 0 OR $2 <= 0 OR $1 > $2 OR $3 < 0 THEN $F('the successes must be from 0 to the trials') ELSE ($1 / $2 + $3 * $3 / (2 * $2) "
	const spread = " $3 * sqrt($1 / $2 * (1 - $1 / $2) / $2 + $3 * $3 / (4e0 * $2 * $2))) / (1 + $3 * $3 / $2) END"
	l.strict("wilson_interval_lower", "(bigint, bigint, double) double", as(wilson+"-"+spread))
	l.strict("wilson_interval_upper", "(bigint, bigint, double) double", as(wilson+"+"+spread))
	l.strict("normal_cdf inverse_normal_cdf beta_cdf inverse_beta_cdf", "(double, double, double) double", nil)
	l.strict("cosine_similarity", "(map(varchar, double), map(varchar, double)) double", translate(func(t *translator) string {
		norm := func(m string) string {
			return t.sql("CASE WHEN list_count($1) = len($1) THEN sqrt(list_dot_product($1, $1)) END", "map_values("+m+")")
		}
		return t.call("coalesce(list_sum(list_transform(map_entries($1), lambda $e: $e['value'] * map_extract_value($2, $e['key']))), 0) / ($3 * $4)", norm(t.arg(0)), norm(t.arg(1)))
	}))
}

func orderable(t catalog.Type) bool { return !t.Holds(catalog.Map, catalog.JSON) }

// extreme returns the largest or smallest element, or NULL if any is. NaN is never preferred.
func (t *translator) extreme(list string, elem catalog.Type, largest bool) string {
	pick := "list_min($1)"
	switch {
	case largest && elem.Floating():
		pick = "coalesce(list_max(list_filter($1, lambda $x: NOT isnan($x))), list_max($1))"
	case largest:
		pick = "list_max($1)"
	}
	return t.sql("CASE WHEN list_count($1) = len($1) THEN "+pick+" END", list)
}

func (l *trinoList) rounding() {
	// numeric takes a number first, and gives the type that ofDecimal says for a decimal.
	numeric := func(ofDecimal func(precision, scale int, digits bool) (int, int)) refinement {
		return func(args []Arg, s *Signature) bool {
			switch s.Result = args[0].Type; s.Result.Kind {
			case catalog.Unknown:
				s.Params[0], s.Result = catalog.BigInt.Type(), catalog.BigInt.Type()
			case catalog.Decimal:
				s.Result = catalog.DecimalType(ofDecimal(int(s.Result.Precision), int(s.Result.Scale), len(args) > 1))
			default:
			}
			return s.Result.Numeric()
		}
	}
	const unary, withDigits = "(any) any", "(any) any; (any, bigint) any"
	whole := func(p, s int, _ bool) (int, int) { return p - s + min(s, 1), 0 }
	// toWhole writes a function that leaves an integer as it is.
	toWhole := func(t *translator, name string) string {
		if t.Type.Integral() {
			return t.arg(0)
		}
		return t.call("CAST(" + name + "($1) AS $T)")
	}
	l.refined("abs", unary, numeric(func(p, s int, _ bool) (int, int) { return p, s }), as("abs($1)"))
	l.refined("sign", unary, numeric(func(int, int, bool) (int, int) { return 1, 0 }), translate(func(t *translator) string {
		if t.Type.Floating() {
			return t.call("CASE WHEN isnan($1) THEN $1 ELSE CAST(sign($1) AS $T) END")
		}
		return t.call("CAST(sign($1) AS $T)")
	}))
	l.refined("floor ceil ceiling", unary, numeric(whole), translate(func(t *translator) string { return toWhole(t, t.Name) }))
	l.refined("round", withDigits, numeric(func(p, s int, digits bool) (int, int) {
		if digits {
			return p + 1, s
		}
		return whole(p, s, digits)
	}), translate(func(t *translator) string {
		if len(t.Args) == 1 {
			return toWhole(t, "round")
		}
		return t.toDigits("round")
	}))
	l.refined("truncate", withDigits, numeric(func(p, s int, digits bool) (int, int) {
		if digits {
			return p, s
		}
		return p - s, 0
	}), translate(func(t *translator) string {
		if len(t.Args) == 1 {
			return toWhole(t, "trunc")
		}
		return t.toDigits("trunc")
	}))
}

// toDigits rounds or cuts a number to some digits after the point.
func (t *translator) toDigits(name string) string {
	switch {
	case t.Args[1].Null:
		return t.typed("NULL", t.Type)
	case t.Type.Floating():
		return t.call("CAST(CASE WHEN abs($1 * pow(10, $2)) >= 9e18 THEN $1 ELSE " + name + "(CAST($1 AS DOUBLE) * pow(10, $2)) / pow(10, $2) END AS $T)")
	}
	digits, _ := strconv.Atoi(t.literal(1, "an exact number and a count of digits"))
	return t.typed(name+"("+widest(t.arg(0), int(t.Type.Scale))+", "+strconv.Itoa(max(digits, -catalog.MaxPrecision))+")", t.Type)
}

func (l *trinoList) bits() {
	l.total("bitwise_and", "(bigint, bigint) bigint", as("$1 & $2"))
	l.total("bitwise_or", "(bigint, bigint) bigint", as("$1 | $2"))
	l.total("bitwise_xor", "(bigint, bigint) bigint", as("xor($1, $2)"))
	l.total("bitwise_not", "(bigint) bigint", as("~ $1"))
	l.strict("bit_count", "(bigint, bigint) bigint", as("CAST(bit_count(CAST($1 AS HUGEINT) & ((CAST(1 AS HUGEINT) << $2) - 1)) AS BIGINT)"))

	// shift works on the bits as an unsigned number $1 below $3, shifted by $2.
	shift := func(name, template string) {
		l.strict(name, each("(#, integer) #", "tinyint", "smallint", "integer", "bigint"), translate(func(t *translator) string {
			bits := strconv.Itoa(8 * int(t.Type.Width()))
			limit := "(CAST(1 AS HUGEINT) << " + bits + ")"
			count := t.sql("CASE WHEN $1 > $2 THEN $2 ELSE $1 END", t.arg(1), bits)
			shifted := t.sql(template, "(CAST("+t.arg(0)+" AS HUGEINT) & ("+limit+" - 1))", count, limit)
			return t.sql("CAST(CASE WHEN $1 >= $2 // 2 THEN $1 - $2 ELSE $1 END AS $T)", shifted, limit)
		}))
	}
	shift("bitwise_left_shift", "(($1 % ($3 >> $2)) << $2)")
	shift("bitwise_right_shift", "($1 >> $2)")
	shift("bitwise_right_shift_arithmetic", "(($1 >> $2) + CASE WHEN $1 >= $3 // 2 THEN $3 - ($3 >> $2) ELSE 0 END)")
}
