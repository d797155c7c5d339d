// Package interval reads the text of interval literals, and adds months to a time.
package interval

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Unit is a unit of time, by its usual name.
type Unit string

// The units that are read.
const (
	Millisecond Unit = "millisecond"
	Second      Unit = "second"
	Minute      Unit = "minute"
	Hour        Unit = "hour"
	Day         Unit = "day"
	Week        Unit = "week"
	Month       Unit = "month"
	Year        Unit = "year"
)

// UnitOf returns the unit of a spelling such as "Days" or "hr", or "" if it knows none.
func UnitOf(spelling string) Unit {
	switch strings.ToLower(spelling) {
	case "millisecond", "milliseconds", "ms":
		return Millisecond
	case "second", "seconds", "sec", "secs", "s":
		return Second
	case "minute", "minutes", "min", "mins", "m":
		return Minute
	case "hour", "hours", "hr", "hrs", "h":
		return Hour
	case "day", "days", "d":
		return Day
	case "week", "weeks", "w":
		return Week
	case "month", "months", "mon", "mons":
		return Month
	case "year", "years", "yr", "yrs", "y":
		return Year
	}
	return ""
}

// Seconds returns the unit's length, or zero if that is no fixed number of seconds.
func (u Unit) Seconds() int64 {
	switch u {
	case Second:
		return 1
	case Minute:
		return 60
	case Hour:
		return 60 * 60
	case Day:
		return 24 * 60 * 60
	case Week:
		return 7 * 24 * 60 * 60
	}
	return 0
}

// Term is so many of a unit.
type Term struct {
	// Count is digits, perhaps with a minus sign and a fraction.
	Count string
	Unit  Unit
}

var (
	termSyntax  = regexp.MustCompile(`^(-?\d+(?:\.\d+)?) *([a-zA-Z]+)(?: +|$)`)
	microSyntax = regexp.MustCompile(`(?:^| )(-?\d+) microseconds?$`)
	clockSyntax = regexp.MustCompile(`^(-?)(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
)

// Terms reads text such as "1 year 2 months", "1.5h" or "2 days 01:30:00".
func Terms(text string) (terms []Term, ok bool) {
	for text = strings.TrimSpace(text); text != ""; {
		if m := clockSyntax.FindStringSubmatch(text); m != nil {
			return append(terms, Term{m[1] + m[2], Hour}, Term{m[1] + m[3], Minute}, Term{m[1] + m[4], Second}), true
		}
		m := termSyntax.FindStringSubmatch(text)
		if m == nil || UnitOf(m[2]) == "" {
			return nil, false
		}
		terms, text = append(terms, Term{m[1], UnitOf(m[2])}), text[len(m[0]):]
	}
	return terms, len(terms) > 0
}

// Totals adds up the terms of an interval into the two that SQL keeps apart, in the
// order in which they are added to a time: months, and a fixed length. One that the
// text does not name is left out. It takes no fraction of a month or of a microsecond.
func Totals(text string) (totals []Term, ok bool) {
	terms, ok := Terms(text)
	var months, seconds *big.Rat
	for _, t := range terms {
		n, _ := new(big.Rat).SetString(t.Count) // A count is a number.
		_, fraction, _ := strings.Cut(t.Count, ".")
		ok = ok && len(fraction) <= digits
		switch t.Unit {
		case Year:
			months = plus(months, n, 12, 1)
		case Month:
			months = plus(months, n, 1, 1)
		case Millisecond:
			seconds = plus(seconds, n, 1, 1000)
		default:
			seconds = plus(seconds, n, t.Unit.Seconds(), 1)
		}
		ok = ok && (months == nil || months.IsInt())
	}
	if months != nil {
		totals = append(totals, Term{months.RatString(), Month})
	}
	if seconds != nil {
		places, _ := seconds.FloatPrec()
		totals, ok = append(totals, inLargestUnit(seconds, places)), ok && places <= digits
	}
	if !ok {
		return nil, false
	}
	return totals, true
}

// digits is how many digits of a second an interval keeps.
const digits = 6

// plus returns total + n * num / den, where a nil total is zero.
func plus(total, n *big.Rat, num, den int64) *big.Rat {
	return n.Add(n.Mul(n, big.NewRat(num, den)), cmp.Or(total, new(big.Rat)))
}

func inLargestUnit(seconds *big.Rat, places int) Term {
	for _, unit := range []Unit{Day, Hour, Minute} {
		if n := new(big.Rat).Quo(seconds, big.NewRat(unit.Seconds(), 1)); n.IsInt() {
			return Term{n.RatString(), unit}
		}
	}
	return Term{seconds.FloatString(places), Second}
}

// Days returns the length of an interval that [Terms] reads, which may also end in microseconds.
// A month and a year have their mean length.
func Days(text string) (total float64, ok bool) {
	const year, day = 365.2425, 24 * 60 * 60
	if m := microSyntax.FindStringSubmatch(text); m != nil {
		micros, _ := strconv.ParseFloat(m[1], 64) // It is a number.
		text, total = strings.TrimSuffix(text, m[0])+" 0 s", micros/1e6/day
	}
	terms, ok := Terms(text)
	for _, t := range terms {
		n, _ := strconv.ParseFloat(t.Count, 64) // A count is a number.
		switch t.Unit {
		case Year:
			total += n * year
		case Month:
			total += n * (year / 12)
		case Millisecond:
			total += n * (0.001 / day)
		default:
			total += n * (float64(t.Unit.Seconds()) / day)
		}
	}
	return total, ok
}

// Whole reads a whole number of one unit, as in "30 minute". The number fits 32 bits.
// The unit is "" for any other text.
func Whole(text string) (int64, Unit) {
	count, unit, _ := strings.Cut(text, " ")
	n, err := strconv.ParseInt(count, 10, 32)
	if err != nil {
		return 0, ""
	}
	return n, UnitOf(unit)
}

// AddMonths ends on the last day of a month that is too short, as SQL does.
func AddMonths(at time.Time, months int) time.Time {
	moved := at.AddDate(0, months, 0)
	if moved.Day() != at.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}
