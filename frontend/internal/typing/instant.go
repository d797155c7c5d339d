package typing

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// instantSyntax has a date, and may have hours and minutes, seconds, and Z or the two parts of an offset.
var instantSyntax = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:[ T](\d\d?:\d\d)(:\d\d(?:\.\d{1,6}0*)?)?(?:(Z)|([+-]\d\d)(?::?(\d\d))?)?)?$`)

// respellInstant is respell for dates and timestamps in the forms of ISO 8601. It leaves to the
// engine a time that needs the session's zone, and an offset that its type would drop.
func respellInstant(text string, t catalog.Type) (string, bool) {
	m := instantSyntax.FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	clock, offset, zoned := cmp.Or(m[2], "00:00")+cmp.Or(m[3], ":00"), cmp.Or(m[5], "+00")+cmp.Or(m[6], "00"), m[4]+m[5] != ""
	at, err := time.Parse("2006-1-2 15:04:05-0700", m[1]+" "+clock+offset)
	valid := err == nil && at.UTC().Year() > 0 && at.UTC().Year() <= 9999
	const layout = time.DateTime + ".999999"
	switch t.Kind {
	case catalog.Date:
		return at.Format(time.DateOnly), valid && offset == "+0000"
	case catalog.Timestamp:
		return at.Format(layout), valid && offset == "+0000"
	default:
		return at.UTC().Format(layout) + "+00", valid && zoned && t == catalog.TimestampTZ.Type()
	}
}

// numericFormat matches the formats of to_date and to_timestamp that have a whole date and may have a time.
var numericFormat = regexp.MustCompile(`^(?:YYYY[-/.]MM[-/.]DD|(?:DD[-/.]MM|MM[-/.]DD)[-/.]YYYY|YYYYMMDD)(?: HH24:MI(?::SS)?)?$`)

// parseInstant is PostgreSQL's to_date or to_timestamp. It fails on a text that does not fit
// the format, and returns nil for a format that it does not know.
func parseInstant(name string, text, format *plan.Scalar) (at *plan.Scalar, err error) {
	const withTime = "YYYY-MM-DD HH24:MI:SS"
	fields := strings.ToUpper(format.Value)
	layout := map[string]string{"YYYY-MM-DD": time.DateOnly, withTime: time.DateTime, withTime + ".US": time.DateTime + ".000000"}[fields]
	switch value, unfit := time.Parse(layout, text.Value); {
	case layout != "" && unfit == nil && value.Format(layout) == text.Value:
		at, err = Cast(text, catalog.Timestamp.Type())
	case numericFormat.MatchString(fields):
		at, err = Call("strptime", text, String(strings.NewReplacer("YYYY", "%Y", "MM", "%m", "DD", "%d", "HH24", "%H", "MI", "%M", "SS", "%S").Replace(fields)))
	}
	switch {
	case at == nil || err != nil:
		return nil, err
	case name == "to_timestamp":
		return Cast(at, catalog.TimestampTZ.Type())
	}
	return Cast(at, catalog.Date.Type())
}
