package function

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
)

// operators lists those whose meaning is not that of package plan's. The binder
// works out the types of arithmetic.
func (l *trinoList) operators() {
	arithmetic := func(name, symbol string, write func(t *translator) string) {
		l.add(name, Function{Strict: true, DuckDB: translate(write), Trino: between(symbol)})
	}
	arithmetic("$add", "+", func(t *translator) string { return t.shift("+") })
	arithmetic("$subtract", "-", func(t *translator) string { return t.shift("-") })
	arithmetic("$multiply", "*", (*translator).multiply)
	arithmetic("$divide", "/", (*translator).divide)
	arithmetic("$modulus", "%", (*translator).modulus)

	l.add("$equal", Function{Signatures: "(T, T) boolean", Strict: true, Infallible: true, Trino: between("="),
		DuckDB: translate(func(t *translator) string { return t.equal(t.arg(0), t.arg(1), t.Args[0].Type) })})
	// The third argument says whether equal values pass.
	l.add("$less", Function{Strict: true, DuckDB: translate(func(t *translator) string {
		return t.sql("($1 < 0 OR $1 = 0 AND $2)", t.order(t.arg(0), t.arg(1), t.Args[0].Type), t.arg(2))
	}), Trino: func(c *Call) (string, error) {
		return c.Expand(map[string]string{"true": "($1 <= $2)", "false": "($1 < $2)"}[c.Args[2].Value])
	}})
	l.add("$like", Function{Signatures: "(varchar, varchar, varchar) boolean", Strict: true,
		DuckDB: as("like_escape($1, $2, $3)"), Trino: Template("($1 LIKE $2 ESCAPE $3)")})
	l.add("$subscript", Function{Signatures: "(array(T), bigint) T; (map(K, V), K) V", Strict: true, Trino: Template("($1)[$2]"),
		DuckDB: translate(func(t *translator) string {
			if t.kind(0) == catalog.Map {
				return t.call("CASE WHEN NOT map_contains($1, $2) THEN $F('the map has no key ' || CAST($2 AS VARCHAR)) ELSE map_extract_value($1, $2) END")
			}
			return t.call("CASE WHEN $1 IS NOT NULL AND $2 NOT BETWEEN 1 AND len($1) THEN $F('the array has no element ' || $2) ELSE list_extract($1, $2) END")
		})})
	l.add("$array", Function{Signatures: "(T...) array(T)", Infallible: true, NeverNull: true, Trino: Template("ARRAY[$*]"),
		DuckDB: translate(func(t *translator) string { return t.typed(t.call("[$*]"), t.Type) })})
	l.add("$row", Function{Infallible: true, NeverNull: true, DuckDB: Template("row($*)"), Trino: Template("ROW($*)"),
		Resolve: func(args []Arg) (Signature, error) {
			fields := make([]catalog.Field, len(args))
			for i, arg := range args {
				fields[i].Type = arg.Type
			}
			return Signature{Result: catalog.RowOf(fields...)}, nil
		}})
}

// powerOfTen returns the literal 10^n, which for a negative n is a decimal.
func powerOfTen(n int) string {
	if n < 0 {
		return "." + strings.Repeat("0", -n-1) + "1"
	}
	return "1" + strings.Repeat("0", n)
}

// widest returns an exact number as a decimal of 38 digits.
func widest(value string, scale int) string {
	return fmt.Sprintf("CAST(%s AS DECIMAL(38,%d))", value, scale)
}

// unscaled returns an exact number times 10^digits, which are no fewer than its scale.
func unscaled(value string, scale uint8, digits int) string {
	whole := "CAST(" + value + " AS HUGEINT)"
	if scale > 0 {
		whole = "CAST(replace(CAST(" + value + " AS VARCHAR), '.', '') AS HUGEINT)"
	}
	if digits == int(scale) {
		return whole
	}
	return "(" + whole + " * " + powerOfTen(digits-int(scale)) + ")"
}

// scaled undoes [unscaled] for the call's type.
func (t *translator) scaled(whole string) string {
	return t.typed(widest(whole, 0)+" * "+powerOfTen(-int(t.Type.Scale)), t.Type)
}

// quotient divides two whole numbers, and rounds a half away from zero.
func (t *translator) quotient(a, b string) string {
	return t.sql("(sign($1) * sign($2) * ((abs($1) + abs($2) // 2) // abs($2)))", a, b)
}

func (t *translator) multiply() string {
	if t.Type.Kind == catalog.Interval {
		return t.fromUnits("trunc(" + t.units(t.arg(0), t.Type) + " * " + t.arg(1) + ")")
	}
	// DuckDB keeps a product of narrow decimals narrow, and so overflows.
	return t.typed(widest(t.arg(0), int(t.Args[0].Type.Scale))+" * "+t.arg(1), t.Type)
}

func (t *translator) divide() string {
	a, b := t.Args[0], t.Args[1]
	switch t.Type.Kind {
	case catalog.Interval:
		return t.fromUnits("trunc(" + t.units(a.SQL, t.Type) + " / " + b.SQL + ")")
	case catalog.Decimal:
		return t.scaled(t.quotient(unscaled(a.SQL, a.Type.Scale, int(t.Type.Scale+b.Type.Scale)), unscaled(b.SQL, b.Type.Scale, int(b.Type.Scale))))
	default:
		return t.call("$1 // $2")
	}
}

func (t *translator) modulus() string {
	a, b, scale := t.Args[0], t.Args[1], int(t.Type.Scale)
	return t.scaled(unscaled(a.SQL, a.Type.Scale, scale) + " % " + unscaled(b.SQL, b.Type.Scale, scale))
}

// allOf is the three-valued AND of a list of booleans.
func (t *translator) allOf(list string) string {
	return t.sql("CASE WHEN list_contains($1, FALSE) THEN FALSE WHEN list_count($1) = len($1) THEN TRUE END", list)
}

// anyOf is the three-valued OR of a list of booleans.
func (t *translator) anyOf(list string) string {
	return t.sql("CASE WHEN list_contains($1, TRUE) THEN TRUE WHEN list_count($1) = len($1) THEN FALSE END", list)
}

// equal compares two values. A NULL member leaves the result open, NaN equals
// nothing, and the order of a map's entries does not count.
func (t *translator) equal(left, right string, typ catalog.Type) string {
	if typ.Floating() {
		return t.sql("($1 = $2 AND NOT (isnan($1) AND isnan($2)))", left, right)
	}
	if !typ.Nested() {
		return "(" + left + " = " + right + ")"
	}
	return t.let(left, func(a string) string {
		return t.let(right, func(b string) string {
			switch typ.Kind {
			case catalog.Array:
				same := t.transform(t.sql("range(1, len($1) + 1)", a), func(i string) string { return t.equal(a+"["+i+"]", b+"["+i+"]", typ.Elem()) })
				return t.sql("CASE WHEN len($1) = len($2) THEN $3 WHEN len($1) <> len($2) THEN FALSE END", a, b, t.allOf(same))
			case catalog.Map:
				same := t.transform("map_keys("+a+")", func(key string) string {
					return t.sql("map_contains($1, $2) AND $3", b, key, t.equal(a+"["+key+"]", b+"["+key+"]", typ.Elem()))
				})
				return t.sql("CASE WHEN cardinality($1) = cardinality($2) THEN $3 WHEN cardinality($1) <> cardinality($2) THEN FALSE END", a, b, t.allOf(same))
			default:
				var terms []string
				for i, f := range typ.Fields() {
					terms = append(terms, t.equal(fieldAt(a, i), fieldAt(b, i), f.Type))
				}
				return "(" + strings.Join(terms, " AND ") + ")"
			}
		})
	})
}

// order returns -1, 0 or 1 for two values. Trino fails if a NULL member comes before the first difference.
func (t *translator) order(left, right string, typ catalog.Type) string {
	if !typ.Nested() {
		return t.sql("(CAST($1 > $2 AS INTEGER) - CAST($1 < $2 AS INTEGER))", left, right)
	}
	return t.let(left, func(a string) string {
		return t.let(right, func(b string) string {
			var members []string
			for i, f := range typ.Fields() {
				if typ.Kind == catalog.Row {
					members = append(members, t.order(fieldAt(a, i), fieldAt(b, i), f.Type))
				}
			}
			orders := "[" + strings.Join(members, ", ") + "]"
			if typ.Kind == catalog.Array {
				orders = t.transform(t.sql("range(1, least(len($1), len($2)) + 1)", a, b), func(i string) string {
					return t.order(a+"["+i+"]", b+"["+i+"]", typ.Elem())
				}) + t.sql(" || [sign(len($1) - len($2))]", a, b)
			}
			return t.sql("CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN coalesce((list_filter($3, lambda $o: $o IS DISTINCT FROM 0) || [0])[1], "+
				"$F('values with NULL members have no order')) END", a, b, orders)
		})
	})
}

func fieldAt(row string, i int) string { return fmt.Sprintf("struct_extract_at(%s, %d)", row, i+1) }
