package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average/quotient"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// function writes a call of one of DuckDB's scalar functions, but for its type.
func (d spark) function(w *writer, s *plan.Scalar, args []string) string {
	name := s.Function().Name
	if s.Declared != nil || slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Type.Nested() }) {
		return d.untranslated(w, name) + "(" + sql.List(args) + ")"
	}
	if name == "date_part" && s.Args[0].IsLiteral() && len(args) == 2 {
		if part := strings.ToLower(s.Args[0].Value); sparkDatePart(part) != "" {
			name, args = part, args[1:]
		}
	}
	if form := sparkDatePart(name); form != "" && len(args) == 1 && s.Args[len(s.Args)-1].Type.Kind != catalog.Interval {
		return fmt.Sprintf(form, args[0])
	}
	if form := sparkFunction(name, len(args)); form != "" {
		operands := make([]any, len(args))
		for i, arg := range args {
			operands[i] = arg
		}
		return fmt.Sprintf(form, operands...)
	}
	switch name {
	case "greatest", "least":
		return name + "(" + sql.List(append(args, "NULL")) + ")"
	case "concat": // Spark's is NULL if any argument is.
		return "concat_ws('', " + sql.List(d.asText(w, s, args)) + ")"
	case "substring", "substr":
		if !slices.ContainsFunc(s.Args[1:], func(arg *plan.Scalar) bool { return !positive(arg) }) {
			return "substring(" + sql.List(args) + ")"
		}
		if len(args) == 3 && s.Args[1].Value == "0" && positive(s.Args[2]) { // It starts before the first letter.
			return fmt.Sprintf("left(%s, %s - 1)", args[0], args[2])
		}
	case "//":
		if s.Type.Integral() && s.Type.Kind != catalog.HugeInt {
			return w.cast("("+args[0]+" DIV "+args[1]+")", s.Type)
		}
		return w.failf("// of values of type %s has no translation for Spark", s.Type)
	case "pow", "power":
		if _, finite := s.Args[1].Type.Ordinal(s.Args[1].Value); finite {
			return "pow(" + sql.List(args) + ")"
		}
		// Spark's is NaN for 1 to a power that is not finite.
		return fmt.Sprintf("IF(abs(%s) = 1 AND abs(%s) = %s OR %[1]s = 1 AND isnan(%[2]s), 1, pow(%[1]s, %[2]s))", args[0], args[1], infinity)
	case "date_diff":
		if text := elapsed(s.Args[0].Value, args[1], args[2]); text != "" {
			return text
		}
		return w.failf("date_diff in %s has no translation for Spark", args[0])
	case "regexp_matches", "regexp_full_match":
		if len(args) == 2 {
			w.doubt("Spark reads regular expressions as Java does, and DuckDB as RE2 does")
			if name == "regexp_full_match" {
				args[1] = `'\\A(?:' || ` + args[1] + ` || ')\\z'`
			}
			return "regexp_like(" + sql.List(args) + ")"
		}
	case "floor", "ceil":
		if s.Type.Floating() { // Spark's result has 64 bits.
			return fmt.Sprintf("IF(abs(%s) < %s, %s(%[1]s), %[1]s)", args[0], allWhole, name)
		}
		return name + "(" + sql.List(args) + ")"
	case "trunc": // Spark's is for dates.
		if len(args) == 1 && s.Type.Floating() {
			return fmt.Sprintf("IF(abs(%s) < %s, %[1]s - %[1]s %% 1, %[1]s)", args[0], allWhole)
		}
		if len(args) == 1 {
			return fmt.Sprintf("(%s - %[1]s %% 1)", args[0])
		}
		return w.failf("trunc to a number of digits has no translation for Spark")
	case "date_trunc", "datetrunc":
		return d.truncated(w, s, args)
	case "round":
		if text := d.round(s, args); text != "" {
			return text
		}
	}
	return d.untranslated(w, name) + "(" + sql.List(args) + ")"
}

// elapsed returns the number of boundaries of a unit between two times, or "".
func elapsed(unit, from, to string) string {
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "year":
		return fmt.Sprintf("BIGINT(year(%s) - year(%s))", to, from)
	case "month":
		return fmt.Sprintf("BIGINT(12 * (year(%[1]s) - year(%[2]s)) + month(%[1]s) - month(%[2]s))", to, from)
	case "day":
		return fmt.Sprintf("BIGINT(datediff(%s, %s))", to, from)
	}
	return ""
}

// allWhole is a size from which every double is a whole number.
const allWhole = "4503599627370496e0"

const infinity = "DOUBLE('Infinity')"

// truncated writes date_trunc. Spark gives NULL for a unit that it does not know.
func (spark) truncated(w *writer, s *plan.Scalar, args []string) string {
	unit := strings.ToLower(s.Args[0].Value)
	switch {
	case s.Args[0].Null:
		return "NULL"
	case !s.Args[0].IsLiteral() || len(args) != 2:
		return w.failf("Spark needs a literal for the unit of date_trunc")
	}
	for form, spellings := range map[string]string{
		"date_trunc('year', %s)":        "year years yr yrs y",
		"date_trunc('quarter', %s)":     "quarter quarters",
		"date_trunc('month', %s)":       "month months mon mons",
		"date_trunc('week', %s)":        "week weeks w weekofyear yearweek",
		"date_trunc('day', %s)":         "day days d dayofmonth dow dayofweek weekday isodow doy dayofyear julian",
		"date_trunc('hour', %s)":        "hour hours hr hrs h",
		"date_trunc('minute', %s)":      "minute minutes min mins m",
		"date_trunc('second', %s)":      "second seconds sec secs s epoch",
		"date_trunc('millisecond', %s)": "millisecond milliseconds ms msec msecs",
		"date_trunc('microsecond', %s)": "microsecond microseconds us usec usecs",

		"make_date(INT(year(%s) DIV 10 * 10), 1, 1)":                       "decade decades dec decs",
		"make_date(INT(year(%s) DIV 100 * 100), 1, 1)":                     "century centuries cent",
		"make_date(INT(year(%s) DIV 1000 * 1000), 1, 1)":                   "millennium millennia millenniums mil mils",
		"date_trunc('week', make_date(extract(YEAROFWEEK FROM %s), 1, 4))": "isoyear",
	} {
		if slices.Contains(strings.Fields(spellings), unit) {
			return fmt.Sprintf(form, args[1])
		}
	}
	return w.failf("Spark has no unit %q for date_trunc", unit)
}

// untranslated passes a function's name through.
func (d spark) untranslated(w *writer, name string) string {
	w.doubt(fmt.Sprintf("the function %q is passed to Spark as it is, and may be missing or differ there", name))
	return d.quote("", name)
}

func positive(s *plan.Scalar) bool {
	n, err := strconv.Atoi(s.Value)
	return err == nil && n > 0
}

func (spark) round(s *plan.Scalar, args []string) string {
	digits, err := 0, error(nil)
	if len(args) > 1 {
		digits, err = strconv.Atoi(s.Args[1].Value)
	}
	switch {
	case err != nil:
		return ""
	case s.Type.Kind == catalog.Double && digits > 0:
		return roundScaled(args[0], digits)
	}
	return fmt.Sprintf("round(%s, %d)", args[0], digits)
}

// roundScaled rounds the scaled number, as DuckDB does. Spark would round the shortest decimal spelling.
func roundScaled(x string, digits int) string {
	const mostDigits = 308
	if digits > mostDigits {
		return x
	}
	return fmt.Sprintf("IF(abs(%s * 1e%d) < %s, round(%[1]s * 1e%[2]d) / 1e%[2]d, %[1]s)", x, digits, infinity)
}

// sparkDatePart returns the format of a part of a date or time, or "".
func sparkDatePart(name string) string {
	switch name {
	case "year", "quarter", "month", "day", "hour", "minute", "second", "dayofyear":
		return name + "(%s)"
	case "doy":
		return "dayofyear(%s)"
	case "week":
		return "weekofyear(%s)"
	case "dow", "dayofweek":
		return "(dayofweek(%s) - 1)"
	case "isodow":
		return "(weekday(%s) + 1)"
	case "epoch":
		return "(unix_micros(CAST(%s AS TIMESTAMP)) / 1e6)"
	}
	return ""
}

// spaces are Unicode's space separators, all of which DuckDB trims.
const spaces = `' \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000'`

// sparkFunction returns the format of a call with that many arguments, or "".
func sparkFunction(name string, arity int) string {
	switch name + "/" + strconv.Itoa(arity) {
	case "abs/1", "sqrt/1", "cbrt/1", "exp/1", "sin/1", "cos/1", "tan/1", "atan/1",
		"length/1", "reverse/1", "md5/1", "last_day/1":
		return name + "(%s)"
	case "contains/2", "repeat/2", "instr/2", "nullif/2":
		return name + "(%s, %s)"
	case "replace/3", "lpad/3", "rpad/3", "make_date/3":
		return name + "(%s, %s, %s)"
	case "dayname/1":
		return "date_format(%s, 'EEEE')"
	case "monthname/1":
		return "date_format(%s, 'MMMM')"
	case "log/1":
		return sparkFunction("log10", 1)
	case "ln/1", "log2/1", "log10/1": // Spark's are NULL from 0 down.
		return "CASE WHEN %[1]s = 0 THEN DOUBLE('-Infinity') WHEN %[1]s < 0 THEN DOUBLE('NaN') ELSE " + name + "(%[1]s) END"
	case "atan2/2": // Spark drops the sign of a zero, which its reciprocal has.
		return "(IF(%[1]s = 0 AND pow(%[1]s, -1) < 0, -1, 1) * atan2(%[1]s, IF(%[1]s = 0 AND %[2]s = 0, pow(%[2]s, -1), %[2]s)))"
	case "sign/1":
		return "nanvl(signum(%s), 0)"
	case "isnan/1": // Spark's is never NULL.
		return "(%s = DOUBLE('NaN'))"
	case "upper/1": // DuckDB maps each letter to one letter, whatever stands around it.
		return "upper(translate(%s, 'ß', 'ẞ'))"
	case "lower/1":
		return "lower(translate(%s, 'İΣ', 'iσ'))"
	case "trim/1", "ltrim/1", "rtrim/1":
		return fmt.Sprintf(sparkFunction(name, 2), "%s", spaces)
	case "split_part/3":
		return "IF(%[3]s = 0 AND %[1]s || %[2]s IS NOT NULL, '', " +
			"IF(%[2]s = '' AND %[3]s IS NOT NULL, IF(abs(%[3]s) > length(%[1]s), '', substring(%[1]s, %[3]s, 1)), split_part(%[1]s, %[2]s, nullif(%[3]s, 0))))"
	case "strpos/2", "position/2":
		return "instr(%s, %s)"
	case "starts_with/2", "prefix/2":
		return "startswith(%s, %s)"
	case "ends_with/2", "suffix/2":
		return "endswith(%s, %s)"
	case "left/2":
		return "left(%[1]s, IF(%[2]s < 0, length(%[1]s) + %[2]s, %[2]s))"
	case "right/2":
		return "right(%[1]s, IF(%[2]s < 0, length(%[1]s) + %[2]s, %[2]s))"
	case "trim/2":
		return "btrim(%s, %s)"
	case "ltrim/2":
		return "trim(LEADING %[2]s FROM %[1]s)"
	case "rtrim/2":
		return "trim(TRAILING %[2]s FROM %[1]s)"
	case "error/1":
		return "raise_error(%s)"
	case "random/0":
		return "rand()"
	case "pi/0", "now/0", "current_date/0":
		return name + "()"
	}
	return ""
}

// lacksAggregate reports whether DuckDB's aggregate takes a type that Spark's does not.
func lacksAggregate(name string, t catalog.Type) bool {
	switch name {
	case "avg", "median":
		return !t.Numeric() && t.Kind != catalog.Unknown
	case "bit_and", "bit_or", "bit_xor":
		return t.Kind == catalog.HugeInt
	}
	return false
}

func (d spark) aggregate(w *writer, f plan.Func, args []*plan.Scalar, result catalog.Type, apply func(string, ...string) string) string {
	name, written := string(f), w.scalars(args)
	if len(args) > 0 && lacksAggregate(name, args[0].Type) {
		return w.failf("%s of values of type %s has no translation for Spark", name, args[0].Type)
	}
	switch name {
	case "count", "bool_and", "bool_or":
		return apply(name, written...)
	case "min", "max":
		d.ordered(w, args[0].Type)
		return apply(name, written...)
	case "sum":
		if args[0].Type.Kind == catalog.BigInt {
			written[0] = w.cast(written[0], catalog.DecimalType(19, 0)) // The sum may pass 64 bits.
		}
		if args[0].Type.Kind == catalog.Boolean {
			written[0] = "INT(" + written[0] + ")"
		}
	case "avg":
		if args[0].Type.Kind == catalog.Decimal { // Spark would round it to four more digits.
			return quotient.Portable(quotient.PortableFraction(apply("sum", written[0]), apply("count", written[0]), args[0].Type))
		}
	case "count_if", "countif": // Spark's is 0, not NULL, over no values.
		name, written[0] = "sum", "INT(BOOLEAN("+written[0]+"))"
	case "any_value":
		written = append(written, "TRUE") // It skips NULLs.
	case "ntile", "lag", "lead", "nth_value":
		if at := min(1, len(args)-1); at > 0 || name == "ntile" {
			if !args[at].Constant() || args[at].Null {
				w.failf("Spark needs a constant other than NULL for the count in %s", name)
			}
			if name == "nth_value" && args[at].IsLiteral() && !positive(args[at]) {
				w.failf("Spark needs a positive count in nth_value")
			}
			written[at] = w.cast(written[at], catalog.Integer.Type())
		}
	case "stddev_samp", "stddev_pop", "var_samp", "var_pop", "covar_samp", "covar_pop", "bit_and", "bit_or", "bit_xor",
		"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "first_value", "last_value", "first", "last":
	case "arg_max", "arg_min", "argmax", "argmin", "max_by", "min_by":
		if len(args) != 2 {
			return w.failf("Spark has no %s with a count", name)
		}
		d.ordered(w, args[1].Type)
		if strings.Contains(name, "max") {
			name = "max_by"
		} else {
			name = "min_by"
		}
		written[1] = "IF(" + written[0] + " IS NULL, NULL, " + written[1] + ")" // Spark's does not skip NULLs.
	case "median":
		if result.Kind != catalog.Double {
			w.doubt("Spark takes the median of numbers as doubles")
		}
	default:
		name = d.untranslated(w, name)
	}
	return w.cast(apply(name, written...), result)
}
