// Package stats holds the statistics that go beyond a column's counts and
// range: a [Distribution] of its values, and its part of a table's [Sample].
// Both hold users' data. Neither changes once made, and both are safe for
// concurrent use.
//
// Package collect makes them from rows, and a catalog carries them.
package stats

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// Scale says how the values of a type are ordered.
type Scale uint8

// The scales.
const (
	// None is for types whose values have no statistics.
	None Scale = iota
	// Text orders values by their bytes.
	Text
	// Number orders numbers.
	Number
	// Time orders dates and timestamps, as days since 1970.
	Time
	// Truth has false at 0 and true at 1.
	Truth
)

// Value is a value other than NULL.
type Value struct {
	// Text spells it so that a cast to its column's type gives it.
	Text string
	// Number is its place on any scale but [Text].
	Number float64
}

// exactBelow is where whole numbers begin to share a float64.
const exactBelow = 1 << 53

// Compare orders two values of the scale.
func (s Scale) Compare(a, b Value) int {
	if a.Number != b.Number {
		return cmp.Compare(a.Number, b.Number)
	}
	if s == Text || math.Abs(a.Number) >= exactBelow && a.Text != "" && b.Text != "" {
		return strings.Compare(a.Text, b.Text)
	}
	return 0
}

// Parse reads a value, and reports whether it has a finite place on the scale.
// One that has none, such as NaN or the date "infinity", is put at an end.
func (s Scale) Parse(text string) (Value, bool) {
	v, ok := Value{Text: text}, true
	switch s {
	case None:
		ok = false
	case Number:
		x, err := strconv.ParseFloat(text, 64)
		v.Number, ok = x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	case Time:
		v.Number, ok = days(text)
	case Truth:
		if text == "true" {
			v.Number = 1
		}
		ok = text == "true" || text == "false"
	}
	switch {
	case ok:
	case strings.HasPrefix(text, "-") || strings.Contains(text, "(BC)"):
		v.Number = -math.MaxFloat64
	default:
		v.Number = math.MaxFloat64
	}
	return v, ok
}

func days(text string) (float64, bool) {
	layout := time.DateOnly
	if len(text) > len(layout) {
		layout, text = time.DateTime, strings.Replace(text, "T", " ", 1)
		if strings.Count(text, ":") == 1 {
			layout = strings.TrimSuffix(layout, ":05")
		}
		if zone := strings.IndexAny(text[len(time.DateOnly):], "+-Z"); zone >= 0 {
			layout += [...]string{"Z07", "Z07:00"}[min(1, strings.Count(text[len(time.DateOnly)+zone:], ":"))]
		}
	}
	at, err := time.Parse(layout, text)
	return (float64(at.Unix()) + float64(at.Nanosecond())/1e9) / (24 * 60 * 60), err == nil
}
