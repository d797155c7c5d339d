package function

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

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
	case "avg":
		return averageInTrino
	case "length", "len":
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
		return ByArity("", name+"($1, ' ')", name+"($1, $2)")
	case "generate_series": // Trino's would count down. It fails past 10,000 elements.
		return ByArity("", "", "IF($1 <= $2, sequence($1, $2), IF($1 > $2, ARRAY[]))")
	case "list_distinct":
		return ByArity("", "filter(array_distinct($1), $v -> $v IS NOT NULL)")
	case "list_concat": // DuckDB's takes NULL for an empty array.
		return ByArity("", "", "concat(coalesce($1, ARRAY[]), coalesce($2, ARRAY[]))")
	case "round":
		return roundInTrino
	case "log":
		return ByArity("", "log10($1)", "log($1, $2)")
	case "greatest", "least": // DuckDB's skip NULLs.
		return Template(map[string]string{"greatest": "array_max", "least": "array_min"}[name] + "(filter(ARRAY[$*], $v -> $v IS NOT NULL))")
	case "concat":
		return concatInTrino
	case "date_part":
		return func(c *Call) (string, error) {
			part := datePartInTrino(strings.ToLower(c.Args[0].Value))
			if len(c.Args) != 2 || part == "" {
				return "", fmt.Errorf("date_part of %s has no translation for Trino", c.Args[0].SQL)
			}
			c.Args = c.Args[1:]
			return partInTrino(c, part)
		}
	case "date_trunc":
		return func(c *Call) (string, error) {
			if !slices.Contains(strings.Fields("second minute hour day week month quarter year"), strings.ToLower(c.Args[0].Value)) {
				return "", fmt.Errorf("date_trunc to %s has no translation for Trino", c.Args[0].SQL)
			}
			return c.Expand("CAST(date_trunc($1, $2) AS $T)")
		}
	}
	return nil
}

// templateInTrino returns the one template for all forms of a function, or "".
func templateInTrino(name string) string {
	switch name {
	case "abs", "sqrt", "cbrt", "exp", "ln", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "degrees", "radians",
		"pi", "pow", "power", "floor", "ceil", "ceiling", "sign", "lower", "upper", "reverse", "strpos", "starts_with", "nullif", "random", "now",
		"map_keys", "map_values":
		return name + "($*)"
	case "count", "sum", "bool_and", "bool_or",
		"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value":
		return "@" + name + "($*)"
	case "stddev_samp", "stddev_pop", "var_samp", "var_pop":
		return "@" + name + "(CAST($1 AS DOUBLE))"
	case "covar_samp", "covar_pop":
		return "@" + name + "(CAST($1 AS DOUBLE), CAST($2 AS DOUBLE))"
	}
	return map[string]string{
		"count_if":     "@sum(CAST($1 AS BIGINT))",
		"bit_and":      "@bitwise_and_agg($1)",
		"bit_or":       "@bitwise_or_agg($1)",
		"list_value":   "ARRAY[$*]",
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
	case "dayofyear", "doy":
		return "day_of_year($1)"
	case "isodow":
		return "day_of_week($1)"
	case "dayofweek", "dow":
		return "(day_of_week($1) % 7)"
	}
	return ""
}

func partInTrino(c *Call, template string) (string, error) {
	return ofFirstKind(map[catalog.TypeKind]string{catalog.Date: template, catalog.Time: template, catalog.Timestamp: template, catalog.TimestampTZ: template})(c)
}

// ofFirstKind picks a template by the type of the first argument.
func ofFirstKind(templates map[catalog.TypeKind]string) Text {
	return func(c *Call) (string, error) {
		if template := templates[c.Args[0].Type.Kind]; template != "" {
			return c.Expand(template)
		}
		return "", fmt.Errorf("%s of a value of type %s has no translation for Trino", c.Name, c.Args[0].Type)
	}
}

// averageInTrino divides once, as DuckDB does. Trino would round the mean of
// decimals to their scale.
func averageInTrino(c *Call) (string, error) {
	const maxScale = 6
	switch t := c.Args[0].Type; {
	case !t.Numeric():
		return "", fmt.Errorf("avg of values of type %s has no translation for Trino", t)
	case t.Kind != catalog.Decimal:
		return c.Expand("@avg(CAST($1 AS DOUBLE))")
	case t.Scale == 0 || t.Scale > maxScale:
		return c.Expand("(CAST(@sum($1) AS DOUBLE) / @count($1))")
	default:
		unit := "1" + strings.Repeat("0", int(t.Scale))
		return c.Expand("(CAST(@sum($1) * " + unit + " AS DOUBLE) / (@count($1) * " + unit + "))")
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
		case t.Integral() || t.Kind == catalog.Decimal || t.Kind == catalog.Date || t.Kind == catalog.Boolean || arg.Null:
			parts = append(parts, "CAST("+arg.SQL+" AS VARCHAR)")
		default:
			return "", fmt.Errorf("concat of a value of type %s has no translation for Trino", t)
		}
	}
	return "concat_ws(" + strings.Join(parts, ", ") + ")", nil
}
