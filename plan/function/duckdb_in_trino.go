package function

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average/quotient"
	"github.com/weir/weir/internal/interval"
)

// spacesInTrino are Unicode's space separators, all of which DuckDB trims.
const spacesInTrino = `U&' \00A0\1680\2000\2001\2002\2003\2004\2005\2006\2007\2008\2009\200A\202F\205F\3000'`

// inTrino returns Trino's text for one of DuckDB's functions, or nil.
func inTrino(name string) Text {
	if part := datePartInTrino(name); part != "" {
		return func(c *Call) (string, error) { return partInTrino(c, part) }
	}
	if template := templateInTrino(name); template != "" {
		return Template(template)
	}
	switch name {
	case "min", "max", "any_value":
		return ByArity("", "@"+name+"($1)")
	case "sum":
		return byFirstKind("@sum($1)", map[catalog.TypeKind]string{catalog.Boolean: "@sum(CAST($1 AS BIGINT))", catalog.Real: "@sum(CAST($1 AS DOUBLE))"})
	case "lag", "lead":
		return offsetInTrino
	case "string_agg", "listagg", "group_concat":
		return stringAggInTrino
	case "sign":
		const floating = "CAST(IF(is_nan($1), 0, sign($1)) AS $T)"
		return byFirstKind("CAST(sign($1) AS $T)", map[catalog.TypeKind]string{catalog.Real: floating, catalog.Double: floating})
	case "reverse":
		return func(c *Call) (string, error) {
			c.Doubt("Trino's reverse parts a letter from its combining marks, and DuckDB's does not")
			return c.Expand("reverse($1)")
		}
	case "//":
		return func(c *Call) (string, error) {
			if !c.Type.Integral() {
				return "", fmt.Errorf("// has a translation for Trino only for integers")
			}
			return c.Expand("($1 / $2)")
		}
	case "list_contains", "array_contains":
		return ofFirstKind(map[catalog.TypeKind]string{catalog.Array: "IF($2 IS NOT NULL, any_match($1, $v -> $v IS NOT DISTINCT FROM $2))"})
	case "arg_min", "argmin", "min_by":
		return ByArity("", "", "@min_by($1, IF($1 IS NOT NULL, $2))")
	case "arg_max", "argmax", "max_by":
		return ByArity("", "", "@max_by($1, IF($1 IS NOT NULL, $2))")
	case "split_part":
		return splitPartInTrino
	case "regexp_matches", "regexp_full_match":
		return matchInTrino
	case "date_diff", "datediff":
		return dateDiffInTrino
	case "strftime":
		return strftimeInTrino
	case "avg":
		return averageInTrino
	case "length", "len", "char_length", "character_length":
		return ofFirstKind(map[catalog.TypeKind]string{catalog.Varchar: "length($1)", catalog.Array: "cardinality($1)"})
	case "isfinite":
		const always = "IF($1 IS NOT NULL, true)"
		return ofFirstKind(map[catalog.TypeKind]string{catalog.Date: always, catalog.Timestamp: always, catalog.Real: "is_finite($1)", catalog.Double: "is_finite($1)"})
	case "epoch":
		const ofLocalTime = "to_unixtime(with_timezone(CAST($1 AS TIMESTAMP(6)), 'UTC'))"
		return ofFirstKind(map[catalog.TypeKind]string{catalog.Date: ofLocalTime, catalog.Timestamp: ofLocalTime, catalog.TimestampTZ: "to_unixtime($1)"})
	case "contains":
		return ofFirstKind(map[catalog.TypeKind]string{catalog.Varchar: "(strpos($1, $2) > 0)"})
	case "substring", "substr":
		return substringInTrino
	case "trim", "ltrim", "rtrim": // Trino's own default is all white space.
		return ByArity("", name+"($1, "+spacesInTrino+")", name+"($1, $2)")
	case "generate_series": // Trino's would count down. It fails past 10,000 elements.
		return ByArity("", "", "IF($1 <= $2, sequence($1, $2), IF($1 > $2, ARRAY[]))")
	case "list_distinct":
		return ByArity("", "filter(array_distinct($1), $v -> $v IS NOT NULL)")
	case "list_concat": // DuckDB's takes NULL for an empty array.
		return ByArity("", "", "concat(coalesce($1, ARRAY[]), coalesce($2, ARRAY[]))")
	case "round":
		return roundInTrino
	case "log":
		return ByArity("", "log10($1)", "(log10($2) / log10($1))")
	case "greatest", "least": // DuckDB's skip NULLs.
		return Template(map[string]string{"greatest": "array_max", "least": "array_min"}[name] + "(filter(ARRAY[$*], $v -> $v IS NOT NULL))")
	case "concat":
		return concatInTrino
	case "date_part":
		return func(c *Call) (string, error) {
			part := datePartInTrino(strings.ToLower(c.Args[0].Value))
			if len(c.Args) == 2 && strings.EqualFold(c.Args[0].Value, "epoch") {
				c.Args = c.Args[1:]
				return inTrino("epoch")(c)
			}
			if len(c.Args) != 2 || part == "" {
				return "", fmt.Errorf("date_part of %s has no translation for Trino", c.Args[0].SQL)
			}
			c.Args = c.Args[1:]
			return partInTrino(c, part)
		}
	case "date_trunc":
		return func(c *Call) (string, error) {
			unit := unitInTrino(c.Args[0].Value)
			if unit == "" || !c.Args[1].Type.HasDate() {
				return "", fmt.Errorf("date_trunc to %s of a value of type %s has no translation for Trino", c.Args[0].SQL, c.Args[1].Type)
			}
			return c.Expand("CAST(date_trunc(" + unit + ", " + withClock(c.Args[1], "$2") + ") AS $T)")
		}
	}
	return nil
}

// templateInTrino returns the one template for all forms of a function, or "".
func templateInTrino(name string) string {
	switch name {
	case "abs", "sqrt", "cbrt", "exp", "ln", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "degrees", "radians",
		"pi", "pow", "power", "floor", "ceil", "ceiling", "lower", "strpos", "starts_with", "nullif", "random", "now",
		"map_keys", "map_values":
		return name + "($*)"
	case "count", "bool_and", "bool_or",
		"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "first_value", "last_value", "nth_value":
		return "@" + name + "($*)"
	case "stddev_samp", "stddev_pop", "var_samp", "var_pop":
		return "@" + name + "(CAST($1 AS DOUBLE))"
	case "covar_samp", "covar_pop":
		return "@" + name + "(CAST($1 AS DOUBLE), CAST($2 AS DOUBLE))"
	}
	return map[string]string{
		"count_if":     "@sum(CAST($1 AS BIGINT))",
		"list":         "@array_agg($1)",
		"array_agg":    "@array_agg($1)",
		"chr":          "chr($1)",
		"bit_and":      "@bitwise_and_agg($1)",
		"bit_or":       "@bitwise_or_agg($1)",
		"row":          "ROW($*)",
		"list_value":   "ARRAY[$*]",
		"upper":        "replace(upper($1), 'ß', 'ẞ')",
		"lpad":         "lpad($1, greatest($2, 0), $3)",
		"rpad":         "rpad($1, greatest($2, 0), $3)",
		"dayname":      "split('Monday Tuesday Wednesday Thursday Friday Saturday Sunday', ' ')[day_of_week($1)]",
		"monthname":    "split('January February March April May June July August September October November December', ' ')[month($1)]",
		"isnan":        "is_nan($1)",
		"instr":        "strpos($1, $2)",
		"position":     "strpos($1, $2)",
		"prefix":       "starts_with($1, $2)",
		"ends_with":    "starts_with(reverse($1), reverse($2))",
		"suffix":       "starts_with(reverse($1), reverse($2))",
		"ilike":        "(lower($1) LIKE lower($2))",
		"replace":      "IF($2 = '' AND $3 IS NOT NULL, $1, replace($1, $2, $3))",
		"left":         "substr($1, 1, IF($2 < 0, length($1) + $2, $2))",
		"right":        "reverse(substr(reverse($1), 1, IF($2 < 0, length($1) + $2, $2)))",
		"md5":          "lower(to_hex(md5(to_utf8($1))))",
		"last_day":     "last_day_of_month($1)",
		"current_date": "current_date",
		"error":        "fail($1)",
		"to_years":     "(INTERVAL '1' YEAR * $1)",
		"to_months":    "(INTERVAL '1' MONTH * $1)",
		"to_weeks":     "(INTERVAL '7' DAY * $1)",
		"to_days":      "(INTERVAL '1' DAY * $1)",
		"to_hours":     "(INTERVAL '1' HOUR * $1)",
		"to_minutes":   "(INTERVAL '1' MINUTE * $1)",
	}[name]
}

// datePartInTrino returns the template for a part of a date or a time, or "".
func datePartInTrino(name string) string {
	switch name {
	case "year", "quarter", "month", "week", "day", "hour", "minute", "second":
		return name + "($1)"
	case "dayofmonth":
		return "day($1)"
	case "weekofyear":
		return "week($1)"
	case "isoyear":
		return "year_of_week($1)"
	case "dayofyear", "doy":
		return "day_of_year($1)"
	case "isodow":
		return "day_of_week($1)"
	case "dayofweek", "dow", "weekday":
		return "(day_of_week($1) % 7)"
	}
	return ""
}

func partInTrino(c *Call, template string) (string, error) {
	return ofFirstKind(map[catalog.TypeKind]string{catalog.Date: template, catalog.Time: template, catalog.Timestamp: template, catalog.TimestampTZ: template})(c)
}

// ofFirstKind picks a template by the type of the first argument.
func ofFirstKind(templates map[catalog.TypeKind]string) Text { return byFirstKind("", templates) }

// byFirstKind is [ofFirstKind] with a template for all other types.
func byFirstKind(others string, templates map[catalog.TypeKind]string) Text {
	return func(c *Call) (string, error) {
		if template := cmp.Or(templates[c.Args[0].Type.Kind], others); template != "" {
			return c.Expand(template)
		}
		return "", fmt.Errorf("%s of a value of type %s has no translation for Trino", c.Name, c.Args[0].Type)
	}
}

// averageInTrino divides once, as DuckDB does. Trino would round the mean of
// decimals to their scale.
func averageInTrino(c *Call) (string, error) {
	switch t := c.Args[0].Type; {
	case !t.Numeric():
		return "", fmt.Errorf("avg of values of type %s has no translation for Trino", t)
	case t.Kind != catalog.Decimal:
		return c.Expand("@avg(CAST($1 AS DOUBLE))")
	default:
		return c.Expand(quotient.Portable(quotient.PortableFraction("@sum($1)", "@count($1)", t)))
	}
}

// substringInTrino takes only a start from the left and a length that are
// literals. The engines differ on the others.
func substringInTrino(c *Call) (string, error) {
	for _, arg := range c.Args[1:] {
		if n, err := strconv.Atoi(arg.Value); err != nil || n < 1 {
			return "", fmt.Errorf("%s has a translation for Trino only with positive literals", c.Name)
		}
	}
	text := "substr($1"
	for _, arg := range c.Args[1:] {
		text += ", " + arg.Value
	}
	return c.Expand(text + ")")
}

func roundInTrino(c *Call) (string, error) {
	digits, err := 0, error(nil)
	if len(c.Args) > 1 {
		digits, err = strconv.Atoi(c.Args[1].Value)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("round has a translation for Trino only with a literal number of digits")
	case c.Type.Kind == catalog.Decimal: // Trino keeps the scale.
		return c.Expand(fmt.Sprintf("CAST(round($1, %d) AS $T)", digits))
	}
	return c.Expand(fmt.Sprintf("round($1, %d)", digits))
}

// concatInTrino skips NULLs, as DuckDB does.
func concatInTrino(c *Call) (string, error) {
	parts := []string{"''"}
	for _, arg := range c.Args {
		switch t := arg.Type; {
		case t.Kind == catalog.Varchar:
			parts = append(parts, arg.SQL)
		case t.Kind == catalog.Decimal && t.Scale == t.Precision: // DuckDB writes .5
			parts = append(parts, "replace(CAST("+arg.SQL+" AS VARCHAR), '0.', '.')")
		case t.Integral() || t.Kind == catalog.Decimal || t.Kind == catalog.Date || t.Kind == catalog.Boolean || arg.Null:
			parts = append(parts, "CAST("+arg.SQL+" AS VARCHAR)")
		default:
			return "", fmt.Errorf("concat of a value of type %s has no translation for Trino", t)
		}
	}
	return "concat_ws(" + strings.Join(parts, ", ") + ")", nil
}

// offsetInTrino writes lag or lead. Trino takes no negative offset.
func offsetInTrino(c *Call) (string, error) {
	name := c.Name
	if len(c.Args) > 1 && strings.HasPrefix(c.Args[1].Value, "-") {
		name, c.Args[1].SQL = map[string]string{"lag": "lead", "lead": "lag"}[name], "(-"+c.Args[1].SQL+")"
	}
	return c.Expand("@" + name + "($*)")
}

func stringAggInTrino(c *Call) (string, error) {
	if c.Args[0].Type.Kind != catalog.Varchar || len(c.Args) > 1 && !c.Args[1].isString() {
		return "", fmt.Errorf("%s has a translation for Trino only for strings, with a literal between them", c.Name)
	}
	return ByArity("", "IF(@count($1) > 0, array_join(@array_agg($1), ','))", "IF(@count($1) > 0, array_join(@array_agg($1), $2))")(c)
}

// splitPartInTrino gives the empty string past the last part, where Trino gives NULL.
func splitPartInTrino(c *Call) (string, error) {
	n, _ := strconv.Atoi(c.Args[2].Value)
	if !c.Args[1].isString() || c.Args[1].Value == "" || n == 0 {
		return "", fmt.Errorf("split_part has a translation for Trino only with literals that are neither empty nor zero")
	}
	return c.Expand("COALESCE(element_at(split($1, $2), $3), IF($1 IS NOT NULL, ''))")
}

// patternPart matches an escape, a class, the start of a group, a repetition or a character.
var patternPart = regexp.MustCompile(`(?s)\\.|\[\^?(?:[^\[\]\\&]|\\[[:punct:]])+\]|\(\?:?|\{(?:0|[1-9]\d*)(?:,(?:[1-9]\d*)?)?\}|.`)

// matchInTrino takes the literal patterns that can be spelt so that Java reads them as RE2 does.
func matchInTrino(c *Call) (string, error) {
	_, err := regexp.Compile(c.Args[1].Value)
	known := err == nil && len(c.Args) == 2 && c.Args[1].isString()
	pattern := patternPart.ReplaceAllStringFunc(c.Args[1].Value, func(part string) string {
		if spelt, ok := map[string]string{
			`$`: `\z`, `\d`: `[0-9]`, `\D`: `[^0-9]`, `\w`: `[0-9A-Za-z_]`, `\W`: `[^0-9A-Za-z_]`, `\s`: `[ \t\n\f\r]`, `\S`: `[^ \t\n\f\r]`,
		}[part]; ok {
			return spelt
		}
		known = known && part != "[" && part != "{" && part != "(?" && (part[0] != '\\' || strings.Contains(`\.+*?()|[]{}^$-/`, part[1:]))
		return part
	})
	if !known {
		return "", fmt.Errorf("%s has a translation for Trino only with a plain literal pattern, and no options", c.Name)
	}
	if c.Name == "regexp_full_match" {
		pattern = `\A(?:` + pattern + `)\z`
	}
	return "regexp_like(" + c.Args[0].SQL + ", " + c.Quote(pattern) + ")", nil
}

// unitInTrino returns the literal for a unit of time, or "".
func unitInTrino(spelling string) string {
	if strings.EqualFold(spelling, "quarter") {
		return "'quarter'"
	}
	if unit := interval.UnitOf(spelling); unit != "" {
		return "'" + string(unit) + "'"
	}
	return ""
}

// withClock makes a timestamp of a date, in which Trino finds no hours.
func withClock(arg Arg, text string) string {
	if arg.Type.Kind == catalog.Date {
		return "CAST(" + text + " AS TIMESTAMP)"
	}
	return text
}

// dateDiffInTrino counts the boundaries between two times, where Trino counts whole units.
func dateDiffInTrino(c *Call) (string, error) {
	unit := unitInTrino(c.Args[0].Value)
	if unit == "" || unit == "'week'" || !c.Args[1].Type.HasDate() || !c.Args[2].Type.HasDate() {
		return "", fmt.Errorf("%s in %s of values of type %s has no translation for Trino", c.Name, c.Args[0].SQL, c.Args[1].Type)
	}
	return c.Expand(fmt.Sprintf("date_diff(%s, date_trunc(%[1]s, %s), date_trunc(%[1]s, %[3]s))", unit, withClock(c.Args[1], "$2"), withClock(c.Args[2], "$3")))
}

var formatCode = regexp.MustCompile(`(?s)%.?`)

// strftimeInTrino takes a literal format of numbers. Trino spells names in the session's language.
func strftimeInTrino(c *Call) (string, error) {
	known := c.Args[0].Type.HasDate() && c.Args[1].isString()
	format := formatCode.ReplaceAllStringFunc(c.Args[1].Value, func(code string) string {
		known = known && len(code) == 2 && strings.Contains("YymdHIMSj%", code[1:])
		return strings.Replace(code, "M", "i", 1)
	})
	if !known {
		return "", fmt.Errorf("strftime with the format %s has no translation for Trino", c.Args[1].SQL)
	}
	return "date_format(" + withClock(c.Args[0], c.Args[0].SQL) + ", " + c.Quote(format) + ")", nil
}
