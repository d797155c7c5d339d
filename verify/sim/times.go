package sim

import (
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/weir/weir/internal/duck"
)

// This file keeps the time 24:00:00 apart from 00:00:00.

var timeType = regexp.MustCompile(`\bTIME\b`)

// withTimesAsText returns a query whose columns have the given types, with text for each time
// at any depth, or "" if it has none. The driver would give 24:00:00 as 00:00:00.
func withTimesAsText(query string, types []*sql.ColumnType) string {
	hasTime := func(t *sql.ColumnType) bool { return timeType.MatchString(t.DatabaseTypeName()) }
	if !slices.ContainsFunc(types, hasTime) {
		return ""
	}
	items := make([]string, len(types))
	for i, t := range types {
		if items[i] = fmt.Sprint("#", i+1); hasTime(t) {
			items[i] = "replace_type(" + items[i] + ", NULL::TIME, NULL::VARCHAR)"
		}
	}
	return "SELECT " + list(items) + " FROM query(" + duck.Literal(query) + ")"
}

// zonedTime spells a time with its own offset, as DuckDB tells apart those that are one in UTC.
// The driver gives 24:00:00 as the start of a second day.
func zonedTime(t time.Time) string {
	layout := clock + "Z07:00"
	if _, offset := t.Zone(); offset%60 != 0 {
		layout += ":00"
	}
	return fmt.Sprintf("%02d%s", t.Hour()+24*(t.Day()-1), t.Format(layout)[2:])
}
