// Package words prepares text for people: it suggests the name that a misspelt one
// was meant to be, and lays out text for terminals and Graphviz so that names and
// literals from a query stay text.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Graphviz box shows at most boxLines lines of boxWidth characters of arguments.
const (
	boxWidth = 48
	boxLines = 8
)

// Count spells n of a thing, as in "1 worker" and "4 workers".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

// Visible spells out the characters of a name or literal that would otherwise
// break a line or steer a terminal.
func Visible(s string) string {
	plain := 0
	for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' {
		plain++
	}
	if !strings.ContainsFunc(s[plain:], func(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Wrap makes s visible and breaks it into lines of at most width characters,
// unless one word is longer.
func Wrap(s string, width int) []string {
	var lines []string
	for s = Visible(s); ; {
		at := breakPoint(s, width)
		if at < 0 {
			return append(lines, s)
		}
		lines, s = append(lines, s[:at]), s[at+1:]
	}
}

// breakPoint returns the offset of the space at which the first line of s ends,
// or -1 if there is no second line. A break between the items of a list or the
// terms of a condition is best, and then one in the fewest parentheses.
// A set in braces or brackets is kept whole if it can be.
func breakPoint(s string, width int) int {
	const insideTerm, insideSet = 100, 110
	best, bestPenalty, depth := -1, 0, 0
	for at, column := 0, 0; at < len(s); column++ {
		if column > width && best >= 0 {
			return best
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		case '{', '[':
			depth += insideSet
		case '}', ']':
			depth -= insideSet
		case ' ':
			penalty := depth
			if !strings.HasSuffix(s[:at], ",") && !strings.HasPrefix(s[at:], " AND ") && !strings.HasPrefix(s[at:], " OR ") {
				penalty += insideTerm
			}
			if column < width/2 {
				penalty = 2 * insideTerm
			}
			if best < 0 || penalty <= bestPenalty {
				best, bestPenalty = at, penalty
			}
		}
		at += size
	}
	return -1
}

// Clip wraps text to the size of a box and drops what does not fit.
func Clip(text string) []string {
	lines := Wrap(text, boxWidth)
	if len(lines) > boxLines {
		lines = append(lines[:boxLines-1], "…")
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > 2*boxWidth {
			lines[i] = string(runes[:2*boxWidth]) + "…"
		}
	}
	return lines
}

// Label quotes lines as one left-aligned label. Graphviz reads backslash
// escapes and HTML entities even in a plain string.
func Label(lines ...string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)
	text := `"`
	for _, line := range lines {
		text += escaper.Replace(Visible(line)) + `\l`
	}
	return text + `"`
}
