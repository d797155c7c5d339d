package function

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
)

// microDigits is how many digits of a second DuckDB keeps.
const microDigits = 6

func (l *trinoList) dates() {
	l.clock()
	l.fields()
	instants := []string{"date", "timestamp", "timestamptz"}
	all := append(instants, "time")
	l.total("last_day_of_month", each("(#) date", instants...), translate(func(t *translator) string { return "last_day(" + t.localArg(0) + ")" }))
	l.refined("date_trunc", each("(varchar, #) #", all...), likeParam(1), translate((*translator).dateTrunc))
	l.refined("date_add", each("(varchar, bigint, #) #", all...), likeParam(2), translate((*translator).dateAdd))
	l.strict("date_diff", each("(varchar, #, #) bigint", all...), translate((*translator).dateDiff))
	l.total("to_unixtime", "(timestamp) double; (timestamptz) double", as("epoch_us($1) / 1e6"))
	l.total("to_milliseconds", "(interval) bigint", as("epoch_ms($1)"))
	l.strict("parse_duration", "(varchar) interval", translate(func(t *translator) string {
		const syntax = `\s*(\d+(?:\.\d+)?)\s*(ns|us|ms|s|m|h|d)\s*`
		return t.sql("to_milliseconds(round(CAST(regexp_extract($1, $2, 1) AS DOUBLE) * "+
			"[1e-6, 1e-3, 1, 1e3, 6e4, 36e5, 864e5][list_position(['ns', 'us', 'ms', 's', 'm', 'h', 'd'], regexp_extract($1, $2, 2))]))",
			t.checked(t.arg(0), syntax, "duration"), t.Quote("^"+syntax+"$"))
	}))
	l.strict("human_readable_seconds", "(double) varchar", translate(func(t *translator) string {
		return t.sql("coalesce(nullif($1, ''), CASE WHEN $1 = '' THEN '0 seconds' END)", t.join(t.sql(
			"CASE WHEN $1 IS NOT NULL THEN list_filter(list_transform([$1 // 604800, $1 // 86400 % 7, $1 // 3600 % 24, $1 // 60 % 60, $1 % 60], lambda $n, $i: "+
				"nullif($n, 0) || ' ' || ['week', 'day', 'hour', 'minute', 'second'][$i] || CASE WHEN $n > 1 THEN 's' ELSE '' END), lambda $p: $p IS NOT NULL) END",
			t.call("CAST(round(abs($1)) AS BIGINT)")), "', '"))
	}))
}

// clock lists the functions of the time at which the query started, in a session whose zone is UTC.
func (l *trinoList) clock() {
	const now = `date_trunc('millisecond', "now"())`
	for _, c := range [][3]string{
		{"now", "timestamptz", now},
		{"current_timestamp", "timestamptz", now},
		{"current_date", "date", "CAST(" + now + " AS DATE)"},
		{"localtimestamp", "timestamp", "CAST(" + now + " AS TIMESTAMP)"},
		{"localtime", "time", "CAST(CAST(" + now + " AS TIMESTAMP) AS TIME)"},
	} {
		f := Function{Signatures: "() " + c[1], Clock: true, Infallible: true, NeverNull: true, DuckDB: as(c[2])}
		if c[0] != "now" {
			f.Trino = Template(c[0])
		}
		l.add(c[0], f)
	}
	l.total("current_timezone", "() varchar", as("'UTC'"))
}

func (l *trinoList) fields() {
	const (
		dates  = "(date) bigint; (timestamp) bigint; (timestamptz) bigint"
		times  = "(timestamp) bigint; (timestamptz) bigint; (time) bigint; (interval) bigint"
		months = dates + "; (interval year to month) bigint"
	)
	for _, f := range []struct{ names, signatures, ofInstant, ofInterval string }{
		{"year", months, "year($1)", "$1 // 12"},
		{"quarter", dates, "quarter($1)", ""},
		{"month", months, "month($1)", "$1 % 12"},
		{"week week_of_year", dates, "week($1)", ""},
		{"year_of_week yow", dates, "isoyear($1)", ""},
		{"day day_of_month", dates + "; (interval) bigint", "day($1)", "$1 // 86400000"},
		{"day_of_week dow", dates, "isodow($1)", ""},
		{"day_of_year doy", dates, "dayofyear($1)", ""},
		{"hour", times, "hour($1)", "$1 // 3600000 % 24"},
		{"minute", times, "minute($1)", "$1 // 60000 % 60"},
		{"second", times, "second($1)", "$1 // 1000 % 60"},
		{"millisecond", times, "millisecond($1) % 1000", "$1 % 1000"},
	} {
		l.total(f.names, f.signatures, translate(func(t *translator) string {
			if t.kind(0) == catalog.Interval {
				return t.sql(f.ofInterval, t.units(t.arg(0), t.Args[0].Type))
			}
			return t.sql(f.ofInstant, t.localArg(0))
		}))
	}
}

// units returns the months or the milliseconds of an interval.
func (t *translator) units(interval string, typ catalog.Type) string {
	if typ == catalog.YearToMonth() {
		return t.sql("(12 * year($1) + month($1))", interval)
	}
	return "epoch_ms(" + interval + ")"
}

// fromUnits returns an interval of the call's type.
func (t *translator) fromUnits(count string) string {
	if t.Type == catalog.YearToMonth() {
		return "to_months(CAST(" + count + " AS INTEGER))"
	}
	return "to_microseconds(1000 * CAST(" + count + " AS BIGINT))"
}

// shift adds an interval to a date or a timestamp in a zone, or takes one from it.
func (t *translator) shift(sign string) string {
	switch {
	case t.kind(1) != catalog.Interval:
		return t.fromUnits(t.call("round((epoch_us($1) - epoch_us($2)) / 1000)"))
	case t.kind(0) == catalog.Date:
		return t.call("CASE WHEN epoch_ms($2) % 86400000 <> 0 THEN $F('only whole days can be added to a date') ELSE CAST($1 " + sign + " $2 AS DATE) END")
	}
	return t.unlocal(t.localArg(0)+" "+sign+" "+t.arg(1), t.Type)
}

// roundTime rounds a time or timestamp to fewer digits of a second.
func (t *translator) roundTime(value string, from, to int) string {
	if to >= min(from, microDigits) {
		return value
	}
	return t.sql("($1 + to_microseconds($2 // 2 - ((epoch_us($1) + $2 // 2) % $2 + $2) % $2))", value, powerOfTen(microDigits-to))
}

// calendarUnit is a unit of date_add, date_diff and date_trunc: some months, or else some microseconds.
type calendarUnit struct {
	name           string
	months, micros int64
}

const dayMicros = 24 * 60 * 60 * 1_000_000

func (u calendarUnit) ofDates() bool { return u.months > 0 || u.micros >= dayMicros }

// byUnit returns the text for the unit that the first argument names.
func (t *translator) byUnit(typ catalog.Type, write func(calendarUnit) string) string {
	var branches []string
	for _, u := range []calendarUnit{
		{"millisecond", 0, 1000}, {"second", 0, 1e6}, {"minute", 0, 60e6}, {"hour", 0, 3600e6},
		{"day", 0, dayMicros}, {"week", 0, 7 * dayMicros}, {"month", 1, 0}, {"quarter", 3, 0}, {"year", 12, 0},
	} {
		switch {
		case typ.Kind == catalog.Date && !u.ofDates() || typ.Kind == catalog.Time && u.ofDates():
		case !t.Args[0].Literal:
			branches = append(branches, "WHEN '"+u.name+"' THEN "+write(u))
		case strings.EqualFold(t.Args[0].Value, u.name):
			return write(u)
		}
	}
	if t.Args[0].Literal {
		return t.refuse("the unit %q on a %s", t.Args[0].Value, typ)
	}
	return t.let("lower("+t.arg(0)+")", func(unit string) string {
		return "CASE " + unit + " " + strings.Join(branches, " ") + " ELSE " + t.Fail(unit+" || ' is not a unit of this type'") + " END"
	})
}

func (t *translator) dateTrunc() string {
	return t.let(t.arg(1), func(value string) string {
		return t.byUnit(t.Type, func(u calendarUnit) string {
			local := t.local(value, t.Type)
			if u.ofDates() {
				return t.typed(t.unlocal("date_trunc('"+u.name+"', "+local+")", t.Type), t.Type)
			}
			// A time of day keeps its offset from UTC.
			return fmt.Sprintf("(%s - to_microseconds((epoch_us(%s) %% %d + %[3]d) %% %[3]d))", value, local, u.micros)
		})
	})
}

func (t *translator) dateAdd() string {
	return t.let(t.arg(1), func(n string) string {
		return t.let(t.arg(2), func(value string) string {
			return t.byUnit(t.Type, func(u calendarUnit) string {
				span := fmt.Sprintf("to_microseconds(%s * %d)", n, u.micros)
				if u.months > 0 {
					span = fmt.Sprintf("to_months(CAST(%s * %d AS INTEGER))", n, u.months)
				}
				switch {
				case u.ofDates():
					return t.typed(t.unlocal(t.local(value, t.Type)+" + "+span, t.Type), t.Type)
				case u.name == "millisecond":
					return t.roundTime("("+value+" + "+span+")", max(3, t.Type.Digits()), t.Type.Digits())
				}
				return "(" + value + " + " + span + ")"
			})
		})
	})
}

// dateDiff counts whole units, in the zone of the earlier argument. DuckDB's counts the boundaries between them.
func (t *translator) dateDiff() string {
	typ := t.Args[1].Type
	// Trino drops the microseconds of a timestamp, and keeps those of a time of day.
	instant := func(i int) string {
		if own := t.Args[i].Type; own.HasDate() && own.HasClock() && own.Digits() > 3 {
			return t.sql("date_trunc('millisecond', $1)", t.arg(i))
		}
		return t.arg(i)
	}
	return t.let(instant(1), func(from string) string {
		return t.let(instant(2), func(to string) string {
			return t.byUnit(typ, func(u calendarUnit) string {
				a, b := from, to
				// Past milliseconds, it counts in UTC.
				if u.ofDates() && max(typ.Digits(), t.Args[2].Type.Digits()) <= 3 {
					a, b = t.local(a, typ), t.local(b, typ)
				}
				if u.months == 0 {
					return t.sql("((epoch_us($2) - epoch_us($1)) // $3)", a, b, fmt.Sprint(u.micros))
				}
				months := t.sql("CAST(12 * (year($2) - year($1)) + month($2) - month($1) AS INTEGER)", a, b)
				return t.sql("(CAST(CASE WHEN $1 <= $2 THEN $3 - CAST($1 + to_months($3) > $2 AS INTEGER) ELSE $3 + CAST($2 - to_months($3) > $1 AS INTEGER) END AS BIGINT) // $4)",
					a, b, months, fmt.Sprint(u.months))
			})
		})
	})
}
