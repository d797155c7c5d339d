package function

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

func (l *trinoList) json() {
	either := func(signature string) string { return each(signature, "varchar", "json") }
	l.total("json_format", "(json) varchar", as("CAST($1 AS VARCHAR)"))
	l.strict("json_parse", "(varchar) json", translate(func(t *translator) string {
		// DuckDB would take NaN, and a comma before a closing bracket.
		return t.sql(`CASE WHEN regexp_matches(regexp_replace($1, $2, '""', 'g'), '(?i),\s*[]}]|nan|inf') THEN $F(left($1, 40) || ' is not JSON') `+
			"ELSE CAST(json_normalize(CAST($1 AS JSON)) AS JSON) END", t.arg(0), t.Quote(jsonString))
	}))
	l.strict("json_extract", either("(#, varchar) json"), atPath(func(t *translator, document, path string) string {
		return t.sql("json_extract($1, $2)", document, path)
	}))
	l.strict("json_extract_scalar", either("(#, varchar) varchar"), atPath(func(t *translator, document, path string) string {
		return t.sql("CASE json_type($1, $2) WHEN 'OBJECT' THEN NULL WHEN 'ARRAY' THEN NULL WHEN 'DOUBLE' THEN json_extract_string($3, $2) ELSE json_extract_string($1, $2) END",
			document, path, t.quoteNumbers(document))
	}))
	l.strict("json_size", either("(#, varchar) bigint"), atPath(func(t *translator, document, path string) string {
		return t.sql("CAST(CASE json_type($1, $2) WHEN 'OBJECT' THEN len(json_keys($1, $2)) ELSE json_array_length($1, $2) END AS BIGINT)", document, path)
	}))
	l.strict("is_json_scalar", either("(#) boolean"), as("json_type($1) NOT IN ('OBJECT', 'ARRAY')"))
	array := func(t *translator) string {
		return t.sql("CASE WHEN json_valid($1) AND starts_with(ltrim($1, $2), '[') THEN json_extract($1, '$[*]') END", t.arg(0), t.Quote(" \t\r\n"))
	}
	l.total("json_array_length", either("(#) bigint"), translate(func(t *translator) string { return "len(" + array(t) + ")" }))
	l.total("json_array_contains", either("(#, bigint) boolean; (#, double) boolean; (#, boolean) boolean; (#, varchar) boolean"), translate(func(t *translator) string {
		kinds := map[catalog.TypeKind]string{catalog.BigInt: "'BIGINT', 'UBIGINT'", catalog.Double: "'DOUBLE'", catalog.Boolean: "'BOOLEAN'", catalog.Varchar: "'VARCHAR'"}
		values := t.transform(array(t), func(e string) string {
			return t.sql("CASE WHEN json_type($1) IN ("+kinds[t.kind(1)]+") THEN TRY_CAST(json_extract_string($1, '$') AS "+t.TypeName(t.Args[1].Type)+") END", e)
		})
		return t.sql("list_contains($1, $2)", values, t.arg(1))
	}))
	// Trino's json_array_get gives a string without its quotes, which is no JSON.
	l.total("json_array_get", either("(#, bigint) json"), translate(func(t *translator) string {
		return t.sql("CASE json_type($1) WHEN 'VARCHAR' THEN $2 WHEN 'NULL' THEN NULL ELSE $1 END",
			t.sql("$1[$2 + CAST($2 >= 0 AS INTEGER)]", array(t), t.arg(1)), t.refuseValue("an element that is a string; use json_extract"))
	}))
	l.standardJSON()
}

// standardJSON lists JSON_EXISTS, JSON_VALUE and JSON_QUERY, which can be run on a path of plain steps.
func (l *trinoList) standardJSON() {
	add := func(name, result string, write func(t *translator, document, path string) string) {
		l.add(name, Function{Signatures: "(varchar, varchar) " + result, Strict: true,
			Trino: func(c *Call) (string, error) {
				return c.Name + "(" + c.Args[0].SQL + ", " + c.Quote(c.Args[1].Value) + ")", nil
			},
			DuckDB: translate(func(t *translator) string {
				mode, path, _ := strings.Cut(strings.TrimSpace(t.literal(1, "a path")), " ")
				steps := t.jsonPath(strings.TrimSpace(path))
				if mode != "lax" && mode != "strict" {
					return t.refuse("a path that starts with neither lax nor strict")
				}
				return t.let(t.sql("CASE WHEN json_valid($1) THEN $1 END", t.arg(0)), func(document string) string {
					text := write(t, document, t.Quote(pointer(steps)))
					for i := 0; i < len(steps) && mode == "lax"; i++ {
						// A lax path looks into an array for a key, and takes any other value for an array of one.
						mismatch := map[bool]string{true: "NOT IN ('ARRAY')", false: "IN ('ARRAY')"}[steps[i].subscript]
						text = t.sql("CASE WHEN json_type($1, $2) "+mismatch+" THEN $3 ELSE $4 END",
							document, t.Quote(pointer(steps[:i])), t.refuseValue("a lax path that wraps or unwraps an array"), text)
					}
					return text
				})
			})})
	}
	add("json_exists", "boolean", func(t *translator, document, path string) string {
		return t.sql("CASE WHEN $3 IS NOT NULL THEN coalesce(json_exists($1, $2), FALSE) END", document, path, t.arg(0))
	})
	add("json_query", "varchar", func(t *translator, document, path string) string {
		return t.sql("CAST(json_extract($1, $2) AS VARCHAR)", document, path)
	})
	add("json_value", "varchar", func(t *translator, document, path string) string {
		return "TRY(" + t.fromJSON(t.sql("json_extract($1, $2)", document, path), t.Type) + ")"
	})
}

// pathStep is a key of an object or a position in an array.
type pathStep struct {
	key       string
	subscript bool
}

var pathStepSyntax = regexp.MustCompile(`^(?:\.([\pL\d_:]+)|\.?\["((?:[^"\\]|\\["\\])*)"\]|\."([^"\\]*)"|\.?\[([\pL\d_:]+)\])`)

func (t *translator) jsonPath(path string) (steps []pathStep) {
	rest, rooted := strings.CutPrefix(path, "$")
	for rest != "" || !rooted {
		m := pathStepSyntax.FindStringSubmatch(rest)
		if m == nil || !rooted {
			t.refuse(`the path %q: its steps must be .key, ["key"] or [0]`, path)
			break
		}
		key := m[1] + strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(m[2]) + m[3] + m[4]
		_, err := strconv.Atoi(key)
		steps, rest = append(steps, pathStep{key, err == nil}), rest[len(m[0]):]
	}
	return steps
}

// pointer spells a path as a JSON Pointer, in which a number is also a key, as in Trino.
func pointer(steps []pathStep) string {
	if len(steps) == 0 {
		return "$"
	}
	var text strings.Builder
	for _, step := range steps {
		text.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.key))
	}
	return text.String()
}

// pathArg returns the second argument as a pointer, and the brackets that close a text after its value.
func (t *translator) pathArg() (path, closers string) {
	if !t.Args[1].Literal || t.Args[1].Null {
		const step = `\.(\w+)|\[(\d+)\]`
		steps := t.sql("CASE WHEN NOT regexp_full_match($1, $2) THEN $3 ELSE substr($1, 2) END",
			t.arg(1), t.Quote(`\$(?:`+step+`)+`), t.refuseValue("a computed path whose steps are not .key or [0]"))
		return t.sql(`regexp_replace($1, $2, '/\1\2', 'g')`, steps, t.Quote(step)),
			t.sql(`reverse(translate(regexp_replace($1, '[\w[]', '', 'g'), '.', '}'))`, steps)
	}
	steps := t.jsonPath(t.Args[1].Value)
	for _, step := range steps {
		closers = map[bool]string{true: "]", false: "}"}[step.subscript] + closers
	}
	return t.Quote(pointer(steps)), t.Quote(closers)
}

// jsonString matches a string in JSON.
const jsonString = `"(?:[^"\\]|\\.)*"`

// atPath writes a function of a text and a path. Trino reads the text only as
// far as the value, so of one that is malformed, the start that holds the value counts.
func atPath(write func(t *translator, document, path string) string) Text {
	return translate(func(t *translator) string {
		path, closers := t.pathArg()
		read := func(document string) string { return write(t, document, path) }
		if t.kind(0) == catalog.JSON {
			return t.let(t.arg(0), read)
		}
		return t.let(t.let(t.arg(0), func(text string) string {
			start := t.sql("list_filter(list_transform(range(1, len($1) + 1), lambda $i: list_aggr($1[1:$i], 'string_agg', '') || $2), "+
				"lambda $d: json_exists(CASE WHEN json_valid($d) THEN $d END, $3))[1]",
				t.sql("regexp_extract_all($1, $2)", text, t.Quote(`(?s)`+jsonString+`|[-+.\w]+|.`)), closers, path)
			return t.sql(`CASE WHEN json_valid($1) THEN $1 WHEN regexp_matches($1, '^\s*[{[]') THEN $2 END`, text, start)
		}), read)
	})
}

// quoteNumbers makes strings of the numbers in a document, which keeps them as they were typed.
func (t *translator) quoteNumbers(document string) string {
	// The number that is added ends the last match, which would else start inside a string.
	return t.sql(`left(regexp_replace(CAST($1 AS VARCHAR) || ' 0', $2, '\1"\2"', 'g'), -4)`, document, t.Quote(`((?:`+jsonString+`|[^"\d-])*)(-?\d[-+.\deE]*)`))
}

// fromJSON casts from JSON.
func (t *translator) fromJSON(value string, to catalog.Type) string {
	if to.Kind == catalog.JSON {
		return value
	}
	return t.let(value, func(json string) string {
		text, varchar := "json_extract_string("+json+", '$')", catalog.Varchar.Type()
		elements, members := "json_extract("+json+", '$[*]')", "json_extract("+json+", '$.*')"
		var branches []string
		when := func(kind, result string) { branches = append(branches, "WHEN '"+kind+"' THEN "+t.typed(result, to)) }
		row := func(member func(i int, f catalog.Field) string) string {
			var fields []string
			for i, f := range to.Fields() {
				fields = append(fields, t.fromJSON(member(i, f), f.Type))
			}
			return "row(" + strings.Join(fields, ", ") + ")"
		}
		switch to.Kind {
		case catalog.Array:
			when("ARRAY", t.transform(elements, func(e string) string { return t.fromJSON(e, to.Elem()) }))
		case catalog.Map:
			when("OBJECT", "map("+t.transform("json_keys("+json+")", func(key string) string { return t.cast(key, varchar, to.Key()) })+", "+
				t.transform(members, func(e string) string { return t.fromJSON(e, to.Elem()) })+")")
		case catalog.Row:
			when("OBJECT", row(func(_ int, f catalog.Field) string {
				return t.sql("$1[list_position(list_transform(json_keys($2), lambda $k: lower($k)), $3)]", members, json, t.Quote(strings.ToLower(f.Name)))
			}))
			when("ARRAY", t.sql("CASE WHEN json_array_length($1) = $2 THEN $3 ELSE $F('the array and the row differ in length') END",
				json, strconv.Itoa(len(to.Fields())), row(func(i int, _ catalog.Field) string { return elements + "[" + strconv.Itoa(i+1) + "]" })))
		default:
			when("VARCHAR", t.cast(text, varchar, to))
			for _, n := range []struct {
				kind string
				typ  catalog.Type
			}{{"BOOLEAN", catalog.Boolean.Type()}, {"DOUBLE", catalog.Double.Type()}, {"BIGINT", catalog.BigInt.Type()}, {"UBIGINT", catalog.HugeInt.Type()}} {
				when(n.kind, t.cast(t.typed(text, n.typ), n.typ, to))
			}
		}
		return "CASE coalesce(json_type(" + json + "), 'NULL') WHEN 'NULL' THEN NULL " + strings.Join(branches, " ") +
			" ELSE " + t.Fail("left(CAST("+json+" AS VARCHAR), 40) || "+t.Quote(" cannot be cast to "+to.String())) + " END"
	})
}

// toJSON returns the text of a value as JSON.
func (t *translator) toJSON(value string, from catalog.Type) string {
	member := func(value string, typ catalog.Type) string { return "coalesce(" + t.toJSON(value, typ) + ", 'null')" }
	quoted := func(text string) string { return "CAST(to_json(" + text + ") AS VARCHAR)" }
	switch from.Kind {
	case catalog.Array:
		return "('[' || " + t.join(t.transform(value, func(e string) string { return member(e, from.Elem()) }), "','") + " || ']')"
	case catalog.Map:
		entries := t.transform("map_entries("+value+")", func(e string) string {
			key := t.print(fieldAt(e, 0), from.Key())
			if from.Key().Floating() {
				key = t.javaNumber(fieldAt(e, 0))
			}
			return "row(" + key + ", " + member(fieldAt(e, 1), from.Elem()) + ")"
		})
		pairs := t.transform("list_sort("+entries+")", func(e string) string { return quoted(fieldAt(e, 0)) + " || ':' || " + fieldAt(e, 1) })
		return "('{' || " + t.join(pairs, "','") + " || '}')"
	case catalog.Row:
		return t.let(value, func(row string) string {
			var pairs []string
			for i, f := range from.Fields() {
				pairs = append(pairs, quoted(t.Quote(f.Name))+" || ':' || "+member(fieldAt(row, i), f.Type))
			}
			return "CASE WHEN " + row + " IS NOT NULL THEN '{' || " + strings.Join(pairs, " || ',' || ") + " || '}' END"
		})
	case catalog.Real, catalog.Double:
		return t.sql(`regexp_replace($1, '.*[Ny]$', '"\0"')`, t.javaNumber(value))
	case catalog.Varchar, catalog.Date, catalog.Timestamp:
		return quoted(t.print(value, from))
	default:
		return t.print(value, from)
	}
}
