package catalog

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/words"
)

// TypeKind is a SQL type without its parameters.
type TypeKind uint8

// The kinds of type. The numeric ones, TinyInt to Double, ascend in the order
// in which they promote.
const (
	// Unknown is the type of an untyped NULL, of a function that the planner
	// does not model, and of a column whose type it does not model. Such values
	// pass through, and are never join keys.
	Unknown TypeKind = iota
	Boolean
	TinyInt
	SmallInt
	Integer
	BigInt
	HugeInt
	Decimal
	Real
	Double
	Varchar
	Blob
	Date
	Time
	Timestamp
	TimestampTZ
	Interval
	UUID
	// State is the intermediate state of an aggregate such as avg.
	State
	// Array, Map and Row have members: see [ArrayOf], [MapOf] and [RowOf].
	Array
	Map
	Row
	JSON
)

var kinds = [...]struct {
	name    string
	width   float64
	aliases string
}{
	Unknown:     {"unknown", 16, ""},
	Boolean:     {"boolean", 1, "bool|logical"},
	TinyInt:     {"tinyint", 1, "int1"},
	SmallInt:    {"smallint", 2, "int2|smallserial|short"},
	Integer:     {"integer", 4, "int|int4|serial|signed"},
	BigInt:      {"bigint", 8, "int8|bigserial|long"},
	HugeInt:     {"hugeint", 16, "int128"},
	Decimal:     {"decimal", 8, "numeric|dec"},
	Real:        {"float", 4, "real|float4"},
	Double:      {"double", 8, "double precision|float8"},
	Varchar:     {"varchar", 20, "text|string|char|bpchar|character|character varying|nvarchar"},
	Blob:        {"blob", 32, "bytea|binary|varbinary"},
	Date:        {"date", 4, ""},
	Time:        {"time", 8, "time without time zone"},
	Timestamp:   {"timestamp", 8, "datetime|timestamp without time zone"},
	TimestampTZ: {"timestamptz", 8, "timestamp with time zone"},
	Interval:    {"interval", 16, ""},
	UUID:        {"uuid", 16, ""},
	State:       {"state", 16, ""},
	Array:       {"array", 0, ""},
	Map:         {"map", 0, ""},
	Row:         {"row", 0, ""},
	JSON:        {"json", 64, ""},
}

// MaxPrecision is the most digits that a decimal can have.
const MaxPrecision = 38

// Type is a SQL type. Types compare with ==. Strings have no length: as in
// DuckDB, char(n) and varchar(n) are varchar.
type Type struct {
	Kind TypeKind
	// Precision and Scale apply to Decimal. For a temporal type, see [Type.Digits].
	Precision, Scale uint8

	members members
}

// Type returns the type of that kind with no parameters.
func (k TypeKind) Type() Type { return Type{Kind: k} }

// DecimalType returns decimal(precision, scale), cut to what a decimal can hold.
func DecimalType(precision, scale int) Type {
	precision = max(1, min(precision, MaxPrecision))
	return Type{Kind: Decimal, Precision: uint8(precision), Scale: uint8(max(0, min(scale, precision)))}
}

var typeSyntax = regexp.MustCompile(`^([a-z0-9 ]+?) ?(?:\( ?(\d{1,9}) ?(?:, ?(\d{1,9}) ?)?\))?( with(?:out)? time zone)?$`)

// ParseType reads a SQL type in any of its common spellings. Those of a nested
// type are Trino's array(row(a bigint)), Hive's array<struct<a:bigint>> and
// DuckDB's STRUCT(a BIGINT)[].
func ParseType(text string) (Type, error) { return parseNested(text, 0) }

func parsePlain(text string) (Type, error) {
	if t, ok := parseTemporal(text); ok {
		return t, nil
	}
	m := typeSyntax.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(text), " ")))
	if m == nil {
		return Type{}, fmt.Errorf("unknown type %q", text)
	}
	name := m[1] + m[4]
	digits, _ := strconv.Atoi(m[2])
	for kind, k := range kinds {
		switch {
		case TypeKind(kind).Type().Nested(), name != k.name && !strings.Contains("|"+k.aliases+"|", "|"+name+"|"):
		case TypeKind(kind).Type().HasClock() && m[2] != "":
			return TypeKind(kind).Type().WithDigits(digits), nil
		case name == "float" && digits > 24: // SQL's float(n) counts bits.
			return Double.Type(), nil
		case TypeKind(kind) != Decimal:
			return TypeKind(kind).Type(), nil
		case m[2] == "":
			return DecimalType(18, 3), nil
		default:
			scale, _ := strconv.Atoi("0" + m[3])
			if digits < 1 || digits > MaxPrecision || scale > digits {
				return Type{}, fmt.Errorf("type %q needs a precision from 1 to %d and a scale no larger", text, MaxPrecision)
			}
			return DecimalType(digits, scale), nil
		}
	}
	var names []string
	for _, k := range kinds[Boolean:State] {
		names = append(names, k.name)
	}
	return Type{}, fmt.Errorf("unknown type %q%s", text, words.Hint(name, names))
}

// String spells the type as SQL does.
func (t Type) String() string {
	if t.Kind == Decimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	if t.Nested() {
		return kinds[t.Kind].name + "(" + t.spellMembers(Type.String, quoteIfNeeded) + ")"
	}
	return kinds[t.Kind].name
}

// MarshalText writes the type as [Type.Detailed] spells it.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.Detailed()), nil }

// UnmarshalText reads the type with [ParseType].
func (t *Type) UnmarshalText(text []byte) (err error) {
	*t, err = ParseType(string(text))
	return err
}

// Integral reports whether t holds whole numbers.
func (t Type) Integral() bool { return t.Kind >= TinyInt && t.Kind <= HugeInt }

// Floating reports whether t holds floating-point numbers.
func (t Type) Floating() bool { return t.Kind == Real || t.Kind == Double }

// Numeric reports whether t holds numbers.
func (t Type) Numeric() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// Width returns the size in bytes assumed for a value when statistics give none.
func (t Type) Width() float64 {
	if t.Kind == Decimal && t.Precision > 18 {
		return 16
	}
	if t.Nested() {
		return t.nestedWidth()
	}
	return kinds[t.Kind].width
}

// Ordinal places a value of type t on a numeric scale, for estimates: a number
// as itself, and an ISO date or timestamp as days since 1970. It fails for
// other types and for text that is not such a value.
func (t Type) Ordinal(value string) (float64, bool) {
	switch {
	case value == "":
	case t.Numeric():
		x, err := strconv.ParseFloat(value, 64)
		return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	case t.Kind == Date || t.Kind == Timestamp || t.Kind == TimestampTZ:
		layout := time.DateOnly
		if len(value) >= len(time.DateTime) {
			layout = time.DateTime
			value = strings.Replace(value[:len(layout)], "T", " ", 1)
		}
		at, err := time.Parse(layout, value)
		return float64(at.Unix()) / (24 * 60 * 60), err == nil
	}
	return 0, false
}
