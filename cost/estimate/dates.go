package estimate

import (
	"math"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

// This file computes the functions of dates and times, which statistics hold as days.

func dateFunction(s *plan.Scalar) kernel {
	formatted := func(format func(args []stats.Value) string) kernel {
		return func(a []stats.Value) datum { return text(strftime.Format(format(a), moment(a[0].Number))) }
	}
	switch n, ofDate := len(s.Args), s.Args[0].Type.HasDate(); {
	case s.Func == "strftime" && n == 2 && ofDate:
		return formatted(func(a []stats.Value) string { return a[1].Text })
	case s.Func == "dayname" && ofDate:
		return formatted(func([]stats.Value) string { return "%A" })
	case s.Func == "monthname" && ofDate:
		return formatted(func([]stats.Value) string { return "%B" })
	case (s.Func == plan.Add || s.Func == plan.Sub) && ofDate && monthsOf(s.Args[1]) != 0:
		return addingMonths(s)
	case s.Func == "last_day" && ofDate:
		return func(a []stats.Value) datum {
			t := moment(a[0].Number)
			return number(inDays(time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC)))
		}
	case countsSeconds(s):
		return func(a []stats.Value) datum { return number(math.Round(a[n-1].Number*millisPerDay) / 1000) }
	case s.Func == "to_timestamp" && n == 1:
		return func(a []stats.Value) datum { return number(a[0].Number * 1000 / millisPerDay) }
	case s.Func == "timezone" && n == 2:
		// A few hours hardly change an estimate.
		return func(a []stats.Value) datum { return number(a[1].Number) }
	case s.Func == "age" && n == 2:
		return func(a []stats.Value) datum { return number(a[0].Number - a[1].Number) }
	case s.Func == "time_bucket" && n == 2:
		return func(a []stats.Value) datum { return number(math.Floor(a[1].Number/a[0].Number) * a[0].Number) }
	case s.Func == "strptime" && n == 2:
		return func(a []stats.Value) datum {
			t, err := strftime.Parse(a[1].Text, a[0].Text)
			return datum{stats.Value{Number: inDays(t)}, err != nil}
		}
	case s.Func == "make_date" && n == 3, s.Func == "make_timestamp" && n == 6:
		return func(a []stats.Value) datum {
			var part [6]int
			for i := range a {
				part[i] = int(a[i].Number)
			}
			return number(inDays(time.Date(part[0], time.Month(part[1]), part[2], part[3], part[4], part[5], 0, time.UTC)))
		}
	case s.Func == "date_diff" && n == 3:
		return dateDifference(unitName(s.Args[0].Value))
	}
	return datePart(s)
}

// countsSeconds reports whether s gives its last argument in seconds.
func countsSeconds(s *plan.Scalar) bool {
	return len(s.Args) > 0 && (s.Func == "epoch" || s.Func == "date_part" && s.Args[0].Value == "epoch")
}

func inDays(t time.Time) float64 { return float64(t.UnixMilli()) / millisPerDay }

// dateDifference counts the starts of a unit between two times.
func dateDifference(unit string) kernel {
	days, _, _ := timeUnit(unit)
	start := dateStart(unit)
	if start == nil {
		return nil
	}
	return func(a []stats.Value) datum {
		return number(math.Round((start(moment(a[2].Number)) - start(moment(a[1].Number))) / days))
	}
}

// datePart computes date_part, date_trunc and shorthands such as year.
func datePart(s *plan.Scalar) kernel {
	unit, last := string(s.Func), len(s.Args)-1
	if (s.Func == "date_part" || s.Func == "date_trunc") && last == 1 {
		unit = s.Args[0].Value
	} else if last != 0 {
		return nil
	}
	field := dateField(unitName(unit))
	if s.Func == "date_trunc" {
		field = dateStart(unitName(unit))
	}
	if field == nil || !s.Args[last].Type.HasDate() {
		return nil
	}
	return func(a []stats.Value) datum { return number(field(moment(a[last].Number))) }
}

func dateField(unit string) func(time.Time) float64 {
	whole := func(f func(time.Time) int) func(time.Time) float64 {
		return func(t time.Time) float64 { return float64(f(t)) }
	}
	switch unit {
	case "year":
		return whole(time.Time.Year)
	case "quarter":
		return whole(func(t time.Time) int { return (int(t.Month()) + 2) / 3 })
	case "month":
		return whole(func(t time.Time) int { return int(t.Month()) })
	case "week":
		return whole(func(t time.Time) int { _, week := t.ISOWeek(); return week })
	case "day":
		return whole(time.Time.Day)
	case "dow", "dayofweek":
		return whole(func(t time.Time) int { return int(t.Weekday()) })
	case "isodow":
		return whole(func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 })
	case "doy", "dayofyear":
		return whole(time.Time.YearDay)
	case "hour":
		return whole(time.Time.Hour)
	case "minute":
		return whole(time.Time.Minute)
	}
	return nil
}

// dateStart returns the function that cuts a time down to a unit.
func dateStart(unit string) func(time.Time) float64 {
	switch days, _, _ := timeUnit(unit); {
	case unit == "year" || unit == "quarter" || unit == "month":
		months := time.Month(math.Round(days * 12 / daysPerYear))
		return func(t time.Time) float64 {
			return inDays(time.Date(t.Year(), t.Month()-(t.Month()-1)%months, 1, 0, 0, 0, 0, time.UTC))
		}
	case days > 0:
		// Go's time starts on a Monday, as weeks do.
		step := time.Duration(math.Round(days*millisPerDay)) * time.Millisecond
		return func(t time.Time) float64 { return inDays(t.Truncate(step)) }
	}
	return nil
}

// monthsOf returns the months of an interval literal that is so many months or years, or else zero.
func monthsOf(s *plan.Scalar) int {
	if s.Type.Kind != catalog.Interval || !s.IsLiteral() {
		return 0
	}
	n, unit := interval.Whole(s.Value)
	return int(n) * map[interval.Unit]int{interval.Month: 1, interval.Year: 12}[unit]
}

// addingMonths goes by the calendar, so that the first of a month is equal to the first of another.
func addingMonths(s *plan.Scalar) kernel {
	months := monthsOf(s.Args[1])
	if s.Func == plan.Sub {
		months = -months
	}
	return func(a []stats.Value) datum { return number(inDays(interval.AddMonths(moment(a[0].Number), months))) }
}
