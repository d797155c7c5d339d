package trinosql

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// typeName spells a type. A hugeint is a bigint, so past 64 bits Trino fails.
func (w *writer) typeName(t catalog.Type) string {
	switch t.Kind {
	case catalog.HugeInt:
		return "BIGINT"
	case catalog.Real:
		return "REAL"
	case catalog.Blob:
		return "VARBINARY"
	case catalog.Time, catalog.Timestamp:
		return fmt.Sprintf("%s(%d)", strings.ToUpper(t.String()), t.Digits())
	case catalog.TimestampTZ:
		return fmt.Sprintf("TIMESTAMP(%d) WITH TIME ZONE", t.Digits())
	case catalog.Interval:
		if t == catalog.YearToMonth() {
			return "INTERVAL YEAR TO MONTH"
		}
		return "INTERVAL DAY TO SECOND"
	case catalog.Array, catalog.Map, catalog.Row:
		return map[catalog.TypeKind]string{catalog.Array: "ARRAY", catalog.Map: "MAP", catalog.Row: "ROW"}[t.Kind] +
			"(" + sql.List(sql.Each(t.Fields(), func(f catalog.Field) string {
			if f.Name == "" {
				return w.typeName(f.Type)
			}
			return Quote(f.Name) + " " + w.typeName(f.Type)
		})) + ")"
	case catalog.State:
		return w.failf("Trino's SQL has no type for the state of an aggregate")
	default:
		return strings.ToUpper(t.String())
	}
}

// cast leaves text as it is if the type is not known.
func (w *writer) cast(text string, t catalog.Type) string { return w.convert("CAST", text, t) }

func (w *writer) convert(keyword, text string, t catalog.Type) string {
	if t.Holds(catalog.Unknown) {
		return text
	}
	return keyword + "(" + text + " AS " + w.typeName(t) + ")"
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// literal writes a value so that Trino gives it the literal's type.
func (w *writer) literal(e *plan.Scalar) string {
	value, t := e.Value, e.Type
	switch {
	case e.Null:
		return w.cast("NULL", t)
	case e.IsBool(true), e.IsBool(false):
		return strings.ToUpper(value)
	case t.Floating():
		return w.floating(e)
	case t.Numeric() && plainNumber.MatchString(value):
		return w.exact(value, t)
	}
	switch t.Kind {
	case catalog.Varchar, catalog.Unknown:
		return Text(value)
	case catalog.Date, catalog.UUID, catalog.JSON:
		return strings.ToUpper(t.String()) + " " + Text(value)
	case catalog.Time, catalog.Timestamp, catalog.TimestampTZ:
		return w.clock(value, t)
	case catalog.Interval:
		return w.interval(value)
	case catalog.Blob:
		return w.blob(value)
	case catalog.Array, catalog.Map, catalog.Row:
		return w.failf("a literal of type %s has no translation for Trino", t)
	default:
		return w.cast(Text(value), t)
	}
}

func (w *writer) exact(value string, t catalog.Type) string {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(value, "-"), ".")
	_, beyond64 := strconv.ParseInt(value, 10, 64)
	switch digits := len(strings.TrimLeft(whole, "0")) + len(fraction); {
	case t.Kind == catalog.Integer && fraction == "":
		return value
	case t.Kind == catalog.HugeInt && beyond64 != nil:
		return "DECIMAL " + Text(value)
	case t.Integral() && fraction == "":
		return w.typeName(t) + " " + Text(value)
	case t.Kind == catalog.Decimal && fraction != "" && t == catalog.DecimalType(digits, len(fraction)):
		return value
	}
	return w.cast("DECIMAL "+Text(value), t)
}

func (w *writer) floating(e *plan.Scalar) string {
	x, err := strconv.ParseFloat(strings.TrimSpace(e.Value), 64)
	text := strconv.FormatFloat(x, 'E', -1, 64)
	switch {
	case err != nil:
		text = Text(e.Value)
	case math.IsNaN(x):
		text = "nan()"
	case math.IsInf(x, 0):
		text = strings.TrimPrefix(text[:1], "+") + "infinity()"
	}
	if err != nil || e.Type.Kind == catalog.Real {
		return w.cast(text, e.Type)
	}
	return text
}

var plainClock = regexp.MustCompile(`^((?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d)(?:\.(\d+))?$`)

// clock writes a time or a timestamp, whose digits tell Trino its type.
func (w *writer) clock(value string, t catalog.Type) string {
	m := plainClock.FindStringSubmatch(value)
	if m == nil {
		return w.cast(Text(value), t.WithDigits(microseconds))
	}
	fraction := m[2] + strings.Repeat("0", max(0, t.Digits()-len(m[2])))
	value = strings.Replace(m[1], "T", " ", 1) + sql.Clause(".", fraction)
	if t.Kind != catalog.TimestampTZ {
		return strings.ToUpper(t.String()) + " " + Text(value)
	}
	text := "TIMESTAMP " + Text(value+" UTC")
	if zone := t.Zone(); zone != "UTC" && zone != catalog.AnyZone {
		return "at_timezone(" + text + ", " + Text(zone) + ")"
	}
	return text
}

// microseconds is how many digits of a second DuckDB keeps.
const microseconds = 6

var blobEscape = regexp.MustCompile(`\\x[0-9A-Fa-f]{2}|(?s:.)`)

// blob writes bytes that are spelt as themselves or as \xNN.
func (*writer) blob(value string) string {
	return "X'" + blobEscape.ReplaceAllStringFunc(value, func(part string) string {
		if digits, escaped := strings.CutPrefix(part, `\x`); escaped {
			return digits
		}
		return fmt.Sprintf("%X", part)
	}) + "'"
}
