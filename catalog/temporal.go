package catalog

import (
	"strconv"
	"strings"
)

// Trino's temporal types have details that decide how a value prints and what
// it adds to: digits of a second, a zone, and whether an interval is of months.
// They change nothing in how a value is stored, so [Type.String] omits them.

// usualDigits is what Trino takes a time or timestamp to have if it states none.
const usualDigits = 3

// maxDigits is the most digits of a second that a type can state.
const maxDigits = 12

// AnyZone is the zone of timestamps that are not all in one.
const AnyZone = "any"

// YearToMonth returns the type of intervals of whole months. A plain
// [Interval] is Trino's interval day to second.
func YearToMonth() Type { return Type{Kind: Interval, Scale: 1} }

// HasDate reports whether t is a date or a timestamp, with a zone or without.
func (t Type) HasDate() bool { return t.Kind == Date || t.Kind == Timestamp || t.Kind == TimestampTZ }

// HasClock reports whether t has a time of day.
func (t Type) HasClock() bool { return t.Kind >= Time && t.Kind <= TimestampTZ }

// Digits returns how many digits of a second a time or timestamp has, or 0 for another type.
func (t Type) Digits() int {
	switch {
	case !t.HasClock():
		return 0
	case t.Precision == 0:
		return usualDigits
	}
	return int(t.Precision) - 1
}

// WithDigits returns a time or timestamp type with that many digits of a second.
func (t Type) WithDigits(digits int) Type {
	if !t.HasClock() {
		return t
	}
	if t.Precision = 0; digits != usualDigits {
		t.Precision = uint8(min(digits, maxDigits) + 1)
	}
	return t
}

// Zone returns the zone in which timestamps of type t show: a name, an offset
// such as +05:30, or [AnyZone]. It is UTC unless [Type.InZone] has set another.
func (t Type) Zone() string {
	if t.Kind != TimestampTZ || t.members == (members{}) {
		return "UTC"
	}
	return t.members.first.Value().Name
}

// InZone returns the type of timestamps in a zone, with the digits of t.
func (t Type) InZone(zone string) Type {
	if zone == "UTC" {
		return TimestampTZ.Type().WithDigits(t.Digits())
	}
	return nest(TimestampTZ, Field{Name: zone}).WithDigits(t.Digits())
}

// Detailed is [Type.String] with the details of temporal types, as in
// "timestamptz(6) at Asia/Tokyo". [ParseType] reads it back.
func (t Type) Detailed() string {
	switch {
	case t.Nested():
		return kinds[t.Kind].name + "(" + t.spellMembers(Type.Detailed, quoteIfNeeded) + ")"
	case t == YearToMonth():
		return "interval year to month"
	}
	text := t.String()
	if t.HasClock() && t.Precision > 0 {
		text += "(" + strconv.Itoa(t.Digits()) + ")"
	}
	if t.Zone() != "UTC" {
		text += " at " + t.Zone()
	}
	return text
}

// parseTemporal reads the spellings that only a detail has.
func parseTemporal(text string) (Type, bool) {
	switch strings.ToLower(text) {
	case "interval year to month":
		return YearToMonth(), true
	case "interval day to second":
		return Interval.Type(), true
	}
	plain, zone, found := strings.Cut(text, " at ")
	if !found || strings.ContainsAny(zone, " ()'\",") {
		return Type{}, false
	}
	t, err := parsePlain(plain)
	return t.InZone(zone), err == nil && t.Kind == TimestampTZ
}
