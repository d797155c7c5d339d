package lake

import (
	"regexp"
	"strings"
)

var (
	// chatter is a line that a client prints around a result.
	chatter = regexp.MustCompile(`(?m)^[ \t|]*("?(Create (Table|View|Materialized View)|createtab_stmt)"?|\+[-+]+\+|\(1 row\)|OK|Time taken: .*|\d+ rows? selected .*)[ \t|]*\r?$`)
	// boxed is a line of Beeline's or Spark's table.
	boxed = regexp.MustCompile(`(?m)^\|.*$|^.*\|[ \t]*\r?$`)
	// aligned is a result of Trino's client, whose lines but the last end in +.
	aligned   = regexp.MustCompile(`(?im)^-+\r?\n create .*\+\r?\n(.*\+\r?\n)*`)
	lineEnd   = regexp.MustCompile(`\+\r?\n`)
	csvField  = regexp.MustCompile(`(?im)^"create (?:[^"]|"")*"\r?$`)
	csvQuoted = regexp.MustCompile(`""[^"]+""`)
)

func blank(text string) string { return strings.Repeat(" ", len(text)) }

// unframe blanks out what the engines' clients put around the result of SHOW
// CREATE TABLE. Every offset stays as it was.
func unframe(text string) string {
	boxes := strings.Contains(text, "+--")
	text = routines.ReplaceAllStringFunc(chatter.ReplaceAllStringFunc(text, blank), blank)
	if boxes {
		text = boxed.ReplaceAllStringFunc(text, func(line string) string {
			inner := strings.TrimPrefix(line, "|")
			body := strings.TrimSuffix(strings.TrimRight(inner, " \t\r"), "|")
			return blank(line[:len(line)-len(inner)]) + body + blank(inner[len(body):])
		})
	}
	text = aligned.ReplaceAllStringFunc(text, func(lines string) string {
		return lineEnd.ReplaceAllStringFunc(lines, func(s string) string { return " " + s[1:] })
	})
	return csvField.ReplaceAllStringFunc(text, func(field string) string {
		last := strings.LastIndexByte(field, '"')
		body := csvQuoted.ReplaceAllStringFunc(field[1:last], func(name string) string { return " " + name[1:len(name)-1] + " " })
		return " " + body + ";" + field[last+1:]
	})
}
