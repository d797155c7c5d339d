package function

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

// specifier matches one of Java's format specifiers: its position, flags, width, precision and conversion.
var specifier = regexp.MustCompile(`%(?:(\d{1,3})\$)?([-#+ 0,(<]*)(\d{0,4})(?:\.(\d{1,2}))?([tT]?.?)`)

// format writes format(), whose specifiers are Java's.
func (t *translator) format() string {
	layout := t.literal(0, "a format")
	var pieces []string
	done, next := 0, 1
	for _, at := range specifier.FindAllStringIndex(layout, -1) {
		m := specifier.FindStringSubmatch(layout[at[0]:at[1]])
		pieces, done = append(pieces, t.Quote(layout[done:at[0]])), at[1]
		if fixed, ok := map[string]string{"%%": "%", "%n": "\n"}[m[0]]; ok {
			pieces = append(pieces, t.Quote(fixed))
			continue
		}
		position, err := strconv.Atoi(m[1])
		if err != nil {
			position, next = next, next+1
		}
		if position < 1 || position >= len(t.Args) {
			return t.refuse("no argument for %s", m[0])
		}
		pieces = append(pieces, t.let(t.arg(position), func(value string) string {
			return t.specified(value, t.Args[position].Type, m)
		}))
	}
	return concatenation(append(pieces, t.Quote(layout[done:])))
}

func (t *translator) specified(value string, typ catalog.Type, m []string) string {
	flags, width, precision, conversion := m[2], m[3], m[4], m[5]
	var text string
	switch lower := strings.ToLower(conversion); {
	case strings.ContainsAny(flags, "#<"):
	case typ.Kind == catalog.Unknown:
		text = "'null'"
	case lower == "s":
		text = t.javaText(value, typ)
	case lower == "b" && typ.Kind == catalog.Boolean:
		text = "coalesce(CAST(" + value + " AS VARCHAR), 'false')"
	case conversion == "d" && typ.Integral():
		text = t.signed(value, "CAST(abs(CAST("+value+" AS HUGEINT)) AS VARCHAR)", flags, width)
	case lower == "x" && typ.Integral():
		text = t.signed("0", "lower(hex(CAST("+value+" AS BIGINT)))", flags, width)
	case conversion == "f" && typ.Numeric() && !typ.Integral():
		text = t.fixedPoint(value, typ, flags, width, precision)
	case strings.HasPrefix(lower, "t") && typ.HasDate() && javaTimeFields[conversion[1:]] != "":
		text = t.sql("strftime($1, $2)", t.local(value, typ), t.Quote(javaTimeFields[conversion[1:]]))
	}
	if text == "" {
		return t.refuse("%s on a value of type %s", m[0], typ)
	}
	// Java prints the word null, and cuts it as any string.
	if text = "coalesce(" + text + ", 'null')"; precision != "" && conversion != "f" {
		text = "left(" + text + ", " + precision + ")"
	} else if precision != "" {
		text = t.sql("CASE WHEN $1 IS NULL THEN left('null', $2) ELSE $3 END", value, precision, text)
	}
	if conversion[0] < 'a' {
		text = "upper(" + text + ")"
	}
	switch {
	case width == "":
		return text
	case strings.Contains(flags, "-"):
		return t.sql("($1 || repeat(' ', $2 - length($1)))", text, width)
	}
	return t.sql("(repeat(' ', $2 - length($1)) || $1)", text, width)
}

var javaTimeFields = map[string]string{
	"Y": "%Y", "y": "%y", "m": "%m", "d": "%d", "e": "%-d", "j": "%j", "H": "%H", "I": "%I", "k": "%-H", "l": "%-I", "M": "%M", "S": "%S", "L": "%g",
	"B": "%B", "b": "%b", "A": "%A", "a": "%a", "F": "%Y-%m-%d", "T": "%H:%M:%S", "R": "%H:%M", "D": "%m/%d/%y",
}

// javaText is what %s makes of a value, or "" if it is not known.
func (t *translator) javaText(value string, typ catalog.Type) string {
	switch {
	case typ.Floating():
		return t.javaNumber(value)
	case typ.Kind == catalog.Timestamp:
		return t.sql(`regexp_replace(strftime($1, '%Y-%m-%dT%H:%M:%S.%f'), '(:00)?\.000000$|000$', '')`, value)
	case typ.Numeric() || among(typ, catalog.Varchar, catalog.Boolean, catalog.Date, catalog.UUID, catalog.JSON):
		return t.print(value, typ)
	}
	return ""
}

func (t *translator) fixedPoint(value string, typ catalog.Type, flags, width, precision string) string {
	scale, _ := strconv.Atoi(cmp.Or(precision, "6"))
	if !typ.Floating() {
		return t.signed(value, "CAST("+widest("abs("+value+")", scale)+" AS VARCHAR)", flags, width)
	}
	// Java rounds the shortest text that reads back as the number.
	digits := "CAST(" + widest("CAST(abs(CAST("+value+" AS DOUBLE)) AS VARCHAR)", scale) + " AS VARCHAR)"
	return t.finiteOr(value, t.signed(value, digits, flags, width))
}

// signed gives the digits of a number their sign, commas and leading zeros.
func (t *translator) signed(value, digits, flags, width string) string {
	if strings.Contains(flags, ",") {
		digits = t.sql(`(ltrim(reverse(regexp_replace(reverse(split_part($1, '.', 1)), '\d{3}', '\0,', 'g')), ',') || regexp_extract($1, '\..*'))`, digits)
	}
	plus, minus, closing := "''", "'-'", "''"
	if at := strings.IndexAny(flags, "+ "); at >= 0 {
		plus = t.Quote(flags[at : at+1])
	}
	if strings.Contains(flags, "(") {
		minus, closing = "'('", "')'"
	}
	sign := t.sql("CASE WHEN $1 < 0 THEN $2 ELSE $3 END", value, minus, plus)
	digits = t.sql("($1 || CASE WHEN $2 < 0 THEN $3 ELSE '' END)", digits, value, closing)
	if strings.Contains(flags, "0") && width != "" {
		return t.sql("($1 || repeat('0', $3 - length($1 || $2)) || $2)", sign, digits, width)
	}
	return "(" + sign + " || " + digits + ")"
}
