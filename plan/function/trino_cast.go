package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
)

// casts lists the casts that DuckDB does differently. The call's type is the
// target, and a second argument is the length of a varchar.
func (l *trinoList) casts() {
	inTrino := func(keyword string) Text {
		return func(c *Call) (string, error) {
			target := trinoTypeName(c, c.Type)
			if len(c.Args) > 1 {
				target += "(" + c.Args[1].Value + ")"
			}
			return keyword + "(" + exactlyInTrino(c, c.Args[0]) + " AS " + target + ")", nil
		}
	}
	l.add("$cast", Function{Strict: true, Trino: inTrino("CAST"), DuckDB: translate(func(t *translator) string { return t.castCall(t.arg(0)) })})
	l.add("$try_cast", Function{Strict: true, Infallible: true, Trino: inTrino("TRY_CAST"), DuckDB: translate(func(t *translator) string {
		return t.let(t.arg(0), func(value string) string { return "TRY(" + t.castCall(value) + ")" })
	})})
}

// trinoTypeName spells a type with its digits of a second.
func trinoTypeName(c *Call, typ catalog.Type) string {
	switch typ.Kind {
	case catalog.Time, catalog.Timestamp:
		return fmt.Sprintf("%s(%d)", typ, typ.Digits())
	case catalog.TimestampTZ:
		return fmt.Sprintf("timestamp(%d) with time zone", typ.Digits())
	default:
		return c.TypeName(typ)
	}
}

// exactlyInTrino returns an argument with the digits of a second that it had in the query.
func exactlyInTrino(c *Call, arg Arg) string {
	if !arg.Type.HasClock() {
		return arg.SQL
	}
	return "CAST(" + arg.SQL + " AS " + trinoTypeName(c, arg.Type) + ")"
}

// Casting says how Trino's cast between two types compares with DuckDB's.
type Casting uint8

// The kinds of cast.
const (
	// NoCast is for types that Trino has no cast between.
	NoCast Casting = iota
	// OwnCast is for a cast that is Trino's own: "trino.$cast".
	OwnCast
	// PlainCast is for a cast that is the same in both.
	PlainCast
)

// TrinoCasting returns the kind of Trino's cast between two types.
func TrinoCasting(from, to catalog.Type) Casting {
	number := func(t catalog.Type) bool { return t.Numeric() || t.Kind == catalog.Boolean }
	exact := func(t catalog.Type) bool { return t.Numeric() && !t.Floating() }
	switch {
	case from == to || from.Kind == catalog.Unknown:
		return PlainCast
	case from.Nested() && from.Kind == to.Kind:
		return memberCasting(from, to)
	case to.Kind == catalog.JSON:
		return ownIf(!from.Holds(catalog.Blob, catalog.Time, catalog.TimestampTZ, catalog.Interval, catalog.UUID))
	case from.Kind == catalog.JSON:
		return ownIf(!to.Holds(catalog.Blob, catalog.Date, catalog.Time, catalog.Timestamp, catalog.TimestampTZ, catalog.Interval, catalog.UUID))
	case from.Floating() && exact(to):
		return OwnCast
	case number(from) && number(to):
		return PlainCast
	case to.Kind == catalog.Varchar && (from.Integral() || from.Kind == catalog.Boolean || from.Kind == catalog.Date || from.Kind == catalog.UUID):
		return PlainCast
	case to.Kind == catalog.Varchar:
		return ownIf(!from.Nested() && from.Kind != catalog.Blob)
	case from.Kind == catalog.Varchar:
		return ownIf(!to.Nested() && to.Kind != catalog.Interval)
	case from.Zone() == "UTC" && to.Zone() == "UTC" && from.HasDate() && to.HasDate() && (to.Kind == catalog.Date || from.Digits() <= to.Digits()),
		from.Kind == to.Kind && from.Digits() <= to.Digits() && from.HasClock():
		return PlainCast
	}
	return ownIf(from.HasDate() && to.HasDate() || from.HasClock() && to.Kind == catalog.Time)
}

func ownIf(exists bool) Casting {
	if exists {
		return OwnCast
	}
	return NoCast
}

func memberCasting(from, to catalog.Type) Casting {
	casting, targets := PlainCast, to.Fields()
	if len(from.Fields()) != len(targets) {
		return NoCast
	}
	for i, f := range from.Fields() {
		// DuckDB matches fields by name, and Trino by position.
		if casting = min(casting, TrinoCasting(f.Type, targets[i].Type)); f.Name != "" && f.Name != targets[i].Name {
			casting = min(casting, OwnCast)
		}
	}
	return casting
}

func (t *translator) castCall(value string) string {
	text := t.cast(value, t.Args[0].Type, t.Type)
	switch {
	case len(t.Args) == 1:
		return text
	case t.kind(0) == catalog.Varchar:
		return t.sql("left($1, $2)", text, t.arg(1))
	}
	return t.sql("CASE WHEN length($1) > $2 THEN $F($1 || ' is too long for varchar(' || $2 || ')') ELSE $1 END", text, t.arg(1))
}

func (t *translator) cast(value string, from, to catalog.Type) string {
	switch casting := TrinoCasting(from, to); {
	case from == to:
		return value
	case casting == PlainCast:
		return t.typed(value, to)
	case casting == NoCast:
		return t.refuse("a cast from %s to %s", from, to)
	case from.Kind == catalog.JSON:
		return t.fromJSON(value, to)
	case to.Kind == catalog.JSON:
		return t.typed(t.toJSON(value, from), to)
	case from.Nested():
		return t.typed(t.castMembers(value, from, to), to)
	case to.Kind == catalog.Varchar:
		return t.print(value, from)
	case from.Kind == catalog.Varchar:
		return t.parse(value, to)
	case to.Integral():
		return t.typed("round("+value+")", to)
	case to.Kind == catalog.Decimal:
		// Trino rounds the shortest text that reads back as the number.
		return t.typed("CAST("+value+" AS VARCHAR)", to)
	case to.Kind != catalog.TimestampTZ:
		value = t.local(value, from)
	}
	if to.HasClock() {
		value = t.roundTime(value, from.Digits(), to.Digits())
	}
	return t.typed(value, to)
}

func (t *translator) castMembers(value string, from, to catalog.Type) string {
	switch from.Kind {
	case catalog.Array:
		return t.transform(value, func(e string) string { return t.cast(e, from.Elem(), to.Elem()) })
	case catalog.Map:
		return "map_from_entries(" + t.transform("map_entries("+value+")", func(e string) string {
			return "row(" + t.cast(fieldAt(e, 0), from.Key(), to.Key()) + ", " + t.cast(fieldAt(e, 1), from.Elem(), to.Elem()) + ")"
		}) + ")"
	default:
		return t.let(value, func(row string) string {
			var fields []string
			for i, f := range to.Fields() {
				fields = append(fields, t.cast(fieldAt(row, i), from.Fields()[i].Type, f.Type))
			}
			return "CASE WHEN " + row + " IS NOT NULL THEN row(" + strings.Join(fields, ", ") + ") END"
		})
	}
}

// checked returns a string if it has some syntax, and otherwise fails.
func (t *translator) checked(text, syntax, what string) string {
	return t.sql("CASE WHEN NOT regexp_full_match($1, $2) THEN $F('''' || $1 || $3) ELSE $1 END", text, t.Quote(syntax), t.Quote("' is not a valid "+what))
}

const (
	numberSyntax = `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
	dateSyntax   = `\d{1,4}-\d\d?-\d\d?`
	timeSyntax   = `(?:2[0-3]|[01]?\d):\d\d?(?::\d\d?(?:\.\d+)?)?`
	zoneSyntax   = `[-+]\d\d?(?::?\d\d)?|Z|UTC|GMT|[A-Z]\w+/[-+/\w]+`
)

// parse casts a string. DuckDB would take many that Trino does not.
func (t *translator) parse(text string, to catalog.Type) string {
	valid := func(syntax string) string { return t.checked(text, syntax, to.String()) }
	switch to.Kind {
	case catalog.Boolean:
		text = valid(`(?i)t|true|1|f|false|0`)
	case catalog.Decimal:
		text = valid(numberSyntax)
	case catalog.Real, catalog.Double:
		text = t.sql(`regexp_replace($1, '([\d.])[dDfF]\s*$', '\1')`, valid(`\s*(?:`+numberSyntax+`[dDfF]?|[-+]?(?:NaN|Infinity))\s*`))
	case catalog.Date:
		text = "strptime(" + valid(`\s*`+dateSyntax+`\s*`) + ", '%Y-%m-%d')"
	case catalog.Time:
		text = t.roundTime("CAST("+valid(`\s*`+timeSyntax+`\s*`)+" AS TIME)", microDigits, to.Digits())
	case catalog.Timestamp, catalog.TimestampTZ:
		text = t.parseTimestamp(valid(`\s*\d{4}-\d\d?-\d\d?(?: `+timeSyntax+`)?\s*(?:`+zoneSyntax+`)?\s*`), to)
	case catalog.Blob:
		return "encode(" + text + ")"
	case catalog.UUID:
	default:
		text = valid(`[-+]?\d+`)
	}
	return t.typed(text, to)
}

func (t *translator) parseTimestamp(text string, to catalog.Type) string {
	parts := t.Quote(`^\s*(\S{8,10}?\b(?: ` + timeSyntax + `)?)\s*(` + zoneSyntax + `)?\s*$`)
	return t.let(text, func(text string) string {
		local := t.roundTime(t.sql("CAST(regexp_extract($1, $2, 1) AS TIMESTAMP)", text, parts), microDigits, to.Digits())
		if to.Kind == catalog.Timestamp {
			return local
		}
		return t.inUTC(local, t.sql("regexp_extract($1, $2, 2)", text, parts))
	})
}

// print casts to varchar.
func (t *translator) print(value string, from catalog.Type) string {
	switch from.Kind {
	case catalog.Decimal:
		return "CAST(" + widest(value, int(from.Scale)) + " AS VARCHAR)"
	case catalog.Real:
		return t.scientific("CAST(printf('%.6e', " + value + ") AS DOUBLE)")
	case catalog.Double:
		return t.scientific(value)
	case catalog.Time, catalog.Timestamp:
		return t.printTime(value, from, " ")
	case catalog.TimestampTZ:
		return "(" + t.printTime(value, from, " ") + " || " + t.Quote(" "+from.Zone()) + ")"
	case catalog.Interval:
		if from == catalog.YearToMonth() {
			return t.sql("(CASE WHEN $1 < 0 THEN '-' ELSE '' END || abs($1) // 12 || '-' || abs($1) % 12)", t.units(value, from))
		}
		return t.sql("(CASE WHEN $1 < 0 THEN '-' ELSE '' END || abs($1) // 86400000 || strftime(epoch_ms(abs($1)), ' %H:%M:%S.%g'))", t.units(value, from))
	default:
		return "CAST(" + value + " AS VARCHAR)"
	}
}

// finiteOr returns some text for a finite number, and Java's words for the others.
func (t *translator) finiteOr(x, text string) string {
	return t.sql("CASE WHEN isfinite($1) THEN $2 WHEN isnan($1) THEN 'NaN' WHEN $1 > 0 THEN 'Infinity' WHEN $1 < 0 THEN '-Infinity' END", x, text)
}

// scientific prints the shortest digits of a number as 1.25E2.
func (t *translator) scientific(value string) string {
	return t.let(value, func(x string) string {
		digits := t.let("string_split(CAST(abs("+x+") AS VARCHAR), 'e')", func(parts string) string {
			return t.sql("CASE WHEN $1 = 0 THEN '0E0' ELSE left($3, 1) || '.' || coalesce(nullif(substr($3, 2), ''), '0') || 'E' || "+
				"(coalesce(CAST($2[2] AS INTEGER), 0) + strpos($2[1] || '.', '.') - 2 - (length($4) - length(ltrim($4, '0')))) END",
				x, parts, "trim(replace("+parts+"[1], '.', ''), '0')", "replace("+parts+"[1], '.', '')")
		})
		return t.finiteOr(x, "CASE WHEN signbit("+x+") THEN '-' ELSE '' END || "+digits)
	})
}

// javaNumber prints a floating-point number as Java does: 125.0, but 1.25E7.
func (t *translator) javaNumber(value string) string {
	return t.let(value, func(x string) string {
		return t.sql("CASE WHEN $1 = 0 OR abs($1) >= 1e-3 AND abs($1) < 1e7 THEN CAST($1 AS VARCHAR) ELSE $2 END", x, t.scientific(x))
	})
}

// among reports whether a type is of one of some kinds.
func among(typ catalog.Type, kinds ...catalog.TypeKind) bool { return slices.Contains(kinds, typ.Kind) }
