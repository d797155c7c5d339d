package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// noValue lists what databases, R, Excel and pandas write for NULL.
const noValue = `'', '\N', 'NULL', 'null', 'NA', 'N/A', '#N/A', '<NA>', 'NaT'`

// isFreeText reports whether any text is a value of type t, with its spaces, and if it is empty too.
func isFreeText(t catalog.Type) bool { return t.Kind == catalog.Varchar || t.Kind == catalog.Blob }

// value returns SQL for c that is NULL where a value of type t is absent.
func (s *source) value(c sourceColumn, t catalog.Type) string {
	switch {
	case (s.text || c.key) && t.Kind == catalog.JSON: // null is a value of JSON.
		return fmt.Sprintf("CASE WHEN trim(%s) = 'null' OR trim(%[1]s) NOT IN (%s) THEN trim(%[1]s) END", c.sql, noValue)
	case (s.text || c.key) && !isFreeText(t) && t.Kind != catalog.Unknown:
		return fmt.Sprintf("CASE WHEN trim(%s) NOT IN (%s) THEN trim(%[1]s) END", c.sql, noValue)
	case s.padded && isFreeText(t): // Only quotes leave a field empty, and not a space.
		return fmt.Sprintf("CASE WHEN %s = '' THEN '' ELSE nullif(ltrim(%[1]s, ' '), '') END", c.sql)
	case s.padded:
		return "nullif(ltrim(" + c.sql + ", ' '), '')"
	case s.text && t.Kind == catalog.Unknown:
		return "nullif(" + c.sql + ", '')"
	}
	return c.sql
}

// convert returns SQL for c as type t, which is NULL where c is not exactly a
// value of that type. A bare cast would round, and drop what t has no room for.
func (s *source) convert(c sourceColumn, t catalog.Type) string {
	v := s.value(c, t)
	switch {
	case t.Kind == catalog.Unknown, s.text && t == c.typ:
		return v
	case t == c.typ && !c.inNanoseconds():
		return fmt.Sprintf("CAST(%s AS %s)", v, t.DuckDB()) // typeOf may have widened it
	case c.typ.Kind == catalog.Blob && t.Kind == catalog.Varchar: // A cast would write escapes,
		return "try(decode(" + v + "))"
	case c.typ.Kind == catalog.Varchar && t.Kind == catalog.Blob && !s.text: // or read them.
		return "encode(" + v + ")"
	case s.text && t.Kind == catalog.Blob: // PostgreSQL writes \xdead, and DuckDB \xDE\xAD. Either may have meant \xDEAD.
		return fmt.Sprintf(`CASE WHEN regexp_full_match(%s, '\\x([0-9a-f]{2})*') THEN unhex(%[1]s[3:])
			WHEN NOT regexp_full_match(%[1]s, '\\x([[:xdigit:]]{2}){2,}') THEN TRY_CAST(%[1]s AS blob) END`, v)
	case c.typ.Kind == catalog.Varchar && t.Nested():
		return nestedFromText(v, t)
	case s.text && t.Kind == catalog.Interval: // A cast refuses PostgreSQL's -1 days +02:00:00, and the P0M-1DT7200S of an answer.
		v = fmt.Sprintf(`regexp_replace(regexp_replace(%s, '([a-z]) \+(\d)', '\1 \2', 'g'), '^P(-?\d+)M(-?\d+)DT(-?[\d.]+)S$', '\1 months \2 days \3 seconds')`, v)
	case t.Numeric():
		v = c.marks.plain(v)
	case s.text && t.Kind == catalog.TimestampTZ: // Rails and git write 10:00:00 -0800, and Snowflake 10:00:00 Z, which a cast refuses.
		v = fmt.Sprintf(`regexp_replace(%s, '(:\d\d:[\d.]+) ([-+]|Z$)', '\1\2')`, v)
	}
	cast := fmt.Sprintf("TRY_CAST(%s AS %s)", v, t.DuckDB())
	exact := fmt.Sprintf("TRY_CAST(%s AS %s) = %s", cast, c.stored, v)
	switch {
	case t.Kind == catalog.Varchar:
		return cast
	case c.typ.Kind == catalog.Varchar:
		exact = spelledExactly(v, cast, t)
	case c.typ.Kind == catalog.Double && t.Kind == catalog.Real: // 0.1 is a value of both
		exact += fmt.Sprintf(" OR %s::varchar::double = %s", cast, v)
	}
	return fmt.Sprintf("CASE WHEN %s THEN %s END", exact, cast)
}

func (c sourceColumn) inNanoseconds() bool { return strings.HasSuffix(c.stored, "_NS") }

// spelledExactly returns a condition that the cast of the text v to t loses nothing.
func spelledExactly(v, cast string, t catalog.Type) string {
	const (
		day   = `\d{4,}[-/]\d\d?[-/]\d\d?` // a cast would take 01/02/24 for the year 1
		clock = `\d\d?:\d\d(:\d\d(\.\d{0,6}0*)?)?`
		zone  = `( ?[-+A-Za-z].*)?`
		utc   = `( ?(Z|UTC|[-+]00(:?00)?))?`
		// Each of these is in use for another zone than the one that DuckDB knows by it.
		ambiguous = `(?i).*[\d ](ACT|ART|AST|BST|CST|ECT|IST|MIT|NST|SST)`
		// This is a part of an interval with digits below a microsecond.
		tooFine = `(?i).*\.(\d{6}0*[1-9]|\d{3}0*[1-9]\d* *(ms|millis)|0*[1-9]\d* *(us|micros)).*`
	)
	matches := func(pattern string) string { return fmt.Sprintf("regexp_full_match(%s, %s)", v, duck.Literal(pattern)) }
	switch t.Kind {
	case catalog.Date:
		return matches(day + `([ T]0?0:00(:00(\.0*)?)?` + utc + `)?|-?infinity`)
	case catalog.Timestamp:
		return matches(day + `([ T]` + clock + utc + `)?|-?infinity`)
	case catalog.TimestampTZ:
		return matches(day+`([ T]`+clock+zone+`)?|-?infinity`) + " AND NOT " + matches(ambiguous)
	case catalog.Time:
		return matches(clock + utc)
	case catalog.Interval:
		return "NOT " + matches(tooFine)
	case catalog.Real: // A fraction is rounded, as it must be, but not a whole number such as an id.
		return fmt.Sprintf("CASE WHEN %s THEN TRY_CAST(%s AS double) IN (%s::double, %[3]s::varchar::double) ELSE %s END",
			matches(`-?\d{8,}`), v, cast, spelledExactly(v, cast, catalog.Double.Type()))
	case catalog.Double:
		return fmt.Sprintf("isfinite(%s) OR %s", cast, matches(`\D+`))
	}
	if t.Numeric() {
		return fmt.Sprintf("%s OR %s AND %s::varchar::double = TRY_CAST(%s AS double)",
			matches(fmt.Sprintf(`[-+]?\d*(\.\d{0,%d}0*)?`, t.Scale)), matches(`.*[eE].*`), cast, v)
	}
	return "TRUE"
}

// convertOrFail is convert, with an error in place of a NULL for a bad value. The
// error names the column by the SQL expression label.
func (s *source) convertOrFail(c sourceColumn, t catalog.Type, label string) string {
	if t == c.typ && !c.inNanoseconds() || t.Kind == catalog.Unknown {
		return s.convert(c, t)
	}
	hint := map[catalog.TypeKind]string{
		catalog.Real:        " (about 7 digits; a double has 15)",
		catalog.Decimal:     fmt.Sprintf(" (at most %d digits before the point, and %d after it)", t.Precision-t.Scale, t.Scale),
		catalog.Date:        " (YYYY-MM-DD, with no time of day)",
		catalog.Timestamp:   " (YYYY-MM-DD HH:MM:SS, to the microsecond; a UTC offset needs timestamptz, and nanoseconds varchar)",
		catalog.TimestampTZ: " (YYYY-MM-DD HH:MM:SS+HH:MM, to the microsecond; a zone may be Europe/London or CET, but not one with several meanings, such as BST)",
		catalog.Time:        " (HH:MM:SS, to the microsecond, with no UTC offset)",
		catalog.Interval:    " (such as 1 year -2 days 03:00:00 or P12M-2DT10800S, to the microsecond)",
		catalog.Array:       " (JSON, DuckDB's [a, b] or, for one dimension, PostgreSQL's {a,b}, with each member exactly of its type; an escape such as \\n needs JSON)",
		catalog.Map:         " (JSON or DuckDB's {k=v}, with each member exactly of its type; an escape such as \\n needs JSON)",
		catalog.Row:         " (JSON or DuckDB's {'name': v}, with each member exactly of its type; an escape such as \\n needs JSON with every field)",
	}[t.Kind]
	message := fmt.Sprintf(`concat('column ', %s, ' holds "', %s::varchar, %s)`,
		label, c.sql, duck.Literal(`", which is not of type `+t.String()+hint))
	return fmt.Sprintf("coalesce(%s, CASE WHEN %s IS NOT NULL THEN error(%s) END)", s.convert(c, t), s.value(c, t), message)
}

// converted returns a query for some columns of from, which has the source's rows,
// as the wanted ones. If strict, a bad value is an error and not NULL.
//
// Each conversion of text compiles patterns that take megabytes, so the columns of
// a wide file that are converted alike go through one, as a list.
func (s *source) converted(from string, have []sourceColumn, want []catalog.Column, strict bool) string {
	convert := func(c sourceColumn, t catalog.Type, label string) string {
		if strict {
			return s.convertOrFail(c, t, label)
		} else if c.key && !s.text { // keyType has tried every value, and a view would do so at each reading.
			return fmt.Sprintf("TRY_CAST(%s AS %s)", c.sql, t.DuckDB())
		}
		return s.convert(c, t)
	}
	const wide = 32
	var conversions, inner []string
	var members [][]string
	outer := make([]string, len(want))
	for i, c := range have {
		name, label := duck.Ident(want[i].Name), duck.Literal(strconv.Quote(c.name))
		if !s.text || len(want) < wide {
			outer[i] = convert(c, want[i].Type, label) + " AS " + name
			continue
		}
		cell := c
		cell.sql = `("one cell").value`
		conversion := convert(cell, want[i].Type, `("one cell").label`) + ` FOR "one cell"`
		at := slices.Index(conversions, conversion)
		if at < 0 {
			at, conversions, members = len(conversions), append(conversions, conversion), append(members, nil)
		}
		members[at] = append(members[at], fmt.Sprintf("{value: %s, label: %s}", c.sql, label))
		outer[i] = fmt.Sprintf("lists.l%d[%d] AS %s", at, len(members[at]), name)
	}
	for at, conversion := range conversions {
		inner = append(inner, fmt.Sprintf("[%s IN [%s]] AS l%d", conversion, strings.Join(members[at], ", "), at))
	}
	if len(inner) > 0 {
		from = fmt.Sprintf("(SELECT %s FROM %s) AS lists", strings.Join(inner, ", "), from)
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(outer, ", "), from)
}
