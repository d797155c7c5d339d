package typing

import (
	"cmp"
	"regexp"
	"time"

	"github.com/weir/weir/catalog"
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
	switch {
	case t.Kind == catalog.Date:
		return at.Format(time.DateOnly), valid && offset == "+0000"
	case t.Kind == catalog.Timestamp:
		return at.Format(layout), valid && offset == "+0000"
	}
	return at.UTC().Format(layout) + "+00", valid && zoned && t == catalog.TimestampTZ.Type()
}
