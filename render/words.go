package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number spells a row count or a cost to three significant digits, as in 25,
// 1.5K, 6M, 12.3B and 4T.
func Number(x float64) string {
	if x = math.Round(x); x < 1000 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	scaled := x
	for _, unit := range "KMBT" {
		if scaled /= 1000; scaled < 999.5 {
			return fmt.Sprintf("%.3g%c", scaled, unit)
		}
	}
	return fmt.Sprintf("%.2g", x)
}

// count spells n of a thing, as in "1 worker" and "4 workers".
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

// rows spells an estimated row count with its unit.
func rows(x float64) string {
	if Number(x) == "1" {
		return "1 row"
	}
	return Number(x) + " rows"
}

// list joins ids with commas.
func list[T ~int](ids []T) string {
	parts := make([]string, len(ids))
	for i, id := range ids {
		parts[i] = strconv.Itoa(int(id))
	}
	return strings.Join(parts, ", ")
}

// visible spells out the characters of a name or literal that would otherwise
// break a line or steer a terminal.
func visible(s string) string {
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

// wrap makes s visible and breaks it into lines of at most width characters,
// unless one word is longer.
func wrap(s string, width int) []string {
	var lines []string
	for s = visible(s); ; {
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
func breakPoint(s string, width int) int {
	const insideTerm = 100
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
