package lake

import (
	"regexp"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/words"
)

// maxNesting bounds the depth of a type.
const maxNesting = 64

// opaque are the engines' types whose values Weir only passes through.
const opaque = "json variant void ipaddress hyperloglog p4hyperloglog qdigest tdigest setdigest geometry geography sphericalgeography bingtile"

// columnType reads a type. bounded says that it is a string with a length.
func (s *scanner) columnType() (typ catalog.Type, bounded bool) {
	start := s.token.start
	bounded = s.sees("varchar (", "char (")
	text := s.typeText(0)
	typ, err := catalog.ParseType(text)
	if err != nil && strings.HasPrefix(text, "decimal") {
		s.failf(start, "%v", err)
	}
	return typ, bounded
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// typeText reads a type of any of the engines, and spells it as the catalog does.
func (s *scanner) typeText(depth int) string {
	if depth > maxNesting {
		s.failf(s.token.start, "the type is nested past the limit of %d levels", maxNesting)
	}
	if s.token.kind != word {
		s.expected("a type")
		return ""
	}
	head := s.name()
	var parts []string
	item := func() { parts = append(parts, s.typeText(depth+1)) }
	switch head.text {
	case "array", "map", "uniontype":
	case "row", "struct":
		head.text, item = "row", func() { parts = append(parts, s.field(depth+1)) }
	default:
		return s.simpleType(head)
	}
	if s.is("<") {
		s.list("<", ">", item)
	} else {
		s.list("(", ")", item)
	}
	if head.text == "array" && len(parts) != 1 || head.text == "map" && len(parts) != 2 {
		s.failf(head.at, "an array has one type, and a map two")
	}
	if head.text == "uniontype" || len(parts) == 0 {
		return "unknown"
	}
	return head.text + "(" + strings.Join(parts, ", ") + ")"
}

func (s *scanner) field(depth int) string {
	label := s.name().text
	if !plainName.MatchString(label) {
		label = `"` + strings.ReplaceAll(label, `"`, `""`) + `"`
	}
	s.accept(":")
	text := label + " " + s.typeText(depth)
	if s.accept("not null"); s.accept("comment") {
		s.string()
	}
	return text
}

func (s *scanner) simpleType(head name) string {
	var sizes []string
	if s.acceptAny("precision", "varying"); s.is("(") {
		s.list("(", ")", func() { sizes = append(sizes, s.next().text) })
	}
	if at := s.token.start; s.accept("collate") {
		s.collation(at)
	}
	zoned := s.acceptAny("with time zone", "with local time zone")
	s.accept("without time zone")
	switch head.text {
	case "decimal", "numeric", "dec":
		switch {
		case len(sizes) > 0:
			return "decimal(" + strings.Join(sizes, ",") + ")"
		case s.backslashes:
			return "decimal(10,0)"
		}
		return "decimal(38,0)"
	case "timestamp", "timestamp_ntz", "timestamp_ltz":
		if zoned || head.text == "timestamp_ltz" {
			return "timestamptz"
		}
		return "timestamp"
	case "interval":
		for s.acceptAny("year", "month", "day", "hour", "minute", "second", "to") {
		}
	case "byte":
		return "tinyint"
	}
	if _, err := catalog.ParseType(head.text); err == nil && !zoned {
		return head.text
	}
	const known = "boolean tinyint smallint integer int bigint decimal real float double varchar string varbinary binary date timestamp array struct"
	if hint := words.Hint(head.text, strings.Fields(known)); hint != "" && !zoned && !strings.Contains(" "+opaque+" ", " "+head.text+" ") {
		s.failf(head.at, "unknown type %q%s", head.text, hint)
	}
	return "unknown"
}
