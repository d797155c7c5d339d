package sqlgen

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// foreignDate matches spellings of a date that Spark fails on or misreads.
var foreignDate = regexp.MustCompile(`(?i)infinity|\(BC\)|^\s*\d+/`)

// conversion writes a CAST or a TRY_CAST of x.
func (d spark) conversion(w *writer, s *plan.Scalar, x string) string {
	if text, ok := sql.IntervalText(s); ok {
		return d.interval(w, text)
	}
	from, to, try := s.Args[0].Type, s.Type, s.Func == plan.TryCast
	switch text := from.Kind == catalog.Varchar; {
	case s.Args[0].Null:
	case text && to.HasDate() && foreignDate.MatchString(s.Args[0].Value):
		return w.failf("Spark cannot read the %s %s", to, x)
	case text && to.Kind == catalog.UUID:
		return d.uuid(x, try)
	case text && try && to.Kind == catalog.JSON:
		return w.failf("TRY_CAST to json has no translation for Spark")
	case text && try && (to.Numeric() || to.HasDate()):
		w.doubt(fmt.Sprintf("Spark and DuckDB take different unusual spellings in TRY_CAST of text to %s", to))
		x = d.castable(w, d.readable(x, to), from, to)
	case text && try && to.Kind == catalog.Boolean: // Spark would trim it.
		x = fmt.Sprintf("IF(%s RLIKE %s, NULL, %[1]s)", x, d.text(`\s`))
	case try && from.Kind == catalog.Double && to.Kind == catalog.Real: // Spark overflows to an infinity.
		x = fmt.Sprintf("IF(abs(FLOAT(%s)) = %s AND abs(%[1]s) < %[2]s, NULL, %[1]s)", x, infinity)
	case text && to.Kind == catalog.Blob:
		if !s.Args[0].IsLiteral() || strings.Contains(s.Args[0].Value, `\`) {
			w.doubt("Spark reads no escapes in text that is cast to a blob")
		}
	default:
		x = d.castable(w, x, from, to)
	}
	return w.convert(strings.ToUpper(string(s.Func)), x, to)
}

// readable gives a date hyphens for its slashes. It makes NULL of what only Spark
// would read: a date without a day, or a number with one of Java's suffixes.
func (d spark) readable(x string, to catalog.Type) string {
	switch {
	case to.HasDate():
		return fmt.Sprintf("IF(%s RLIKE %s, regexp_replace(%[1]s, %[3]s, %s), NULL)", x, d.text(`^\s*-?\d+[-/]\d+[-/]`), d.text(`^(\s*\d+)/(\d+)/`), d.text("$1-$2-"))
	case to.Floating():
		return fmt.Sprintf("IF(%s RLIKE %s, NULL, %[1]s)", x, d.text(`[\d.][dDfF]`))
	}
	return x
}

// uuid respells text as DuckDB prints a UUID, since Spark keeps one as a string.
func (d spark) uuid(x string, try bool) string {
	otherwise := "NULL"
	if !try {
		otherwise = "raise_error('not a UUID: ' || " + x + ")"
	}
	digits := "lower(translate(" + x + ", '-{}', ''))"
	return fmt.Sprintf("IF(NOT %s RLIKE %s, %s, regexp_replace(%[1]s, '^(.{8})(.{4})(.{4})(.{4})', %[4]s))",
		digits, d.text(`^[0-9a-f]{32}\z`), otherwise, d.text("$1-$2-$3-$4-"))
}

// castable prepares a value so that Spark's cast gives what DuckDB's does.
func (d spark) castable(w *writer, x string, from, to catalog.Type) string {
	inexact := from.Floating()
	switch {
	case to.Integral() && inexact: // Spark truncates.
		return "rint(" + x + ")"
	case to.Integral() && from.Kind == catalog.Decimal:
		return "round(" + x + ")"
	case to.Integral() && from.Kind == catalog.Varchar:
		return "COALESCE(TRY_CAST(TRY_CAST(" + x + " AS DECIMAL(38,0)) AS STRING), " + x + ")"
	case to.Kind == catalog.Decimal && to.Scale > 0 && inexact:
		return roundScaled(x, int(to.Scale))
	case to.Kind == catalog.Varchar && from.Kind == catalog.Decimal && from.Scale == from.Precision: // DuckDB writes .5
		return "replace(" + w.cast(x, to) + ", '0.', '.')"
	case to.Kind == catalog.Varchar && from.Kind == catalog.TimestampTZ:
		return "(" + w.cast(x, to) + " || '+00')"
	case to.Kind == catalog.Varchar && (inexact || from.Nested() || from.Kind == catalog.Interval || from.Kind == catalog.Blob):
		w.doubt(fmt.Sprintf("Spark spells some values of type %s differently as text", from))
	case to.HasDate() && from.Numeric(), to.Numeric() && from.HasDate(), to.Nested() && !d.castsMembers(w, from, to):
		return w.failf("a cast from %s to %s has no translation for Spark", from, to)
	}
	return x
}

// castsMembers reports whether Spark's own cast is right for each member of an array, map or row.
func (d spark) castsMembers(w *writer, from, to catalog.Type) bool {
	members := to.Fields()
	for i, f := range from.Fields() {
		if i >= len(members) || d.castable(w, "", f.Type, members[i].Type) != "" {
			return false
		}
	}
	return true
}

func (d spark) asText(w *writer, s *plan.Scalar, args []string) []string {
	for i, arg := range s.Args {
		if text := catalog.Varchar.Type(); arg.Type != text {
			args[i] = w.cast(d.castable(w, args[i], arg.Type, text), text)
		}
	}
	return args
}
