package dataset

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// This file reads arrays, maps and rows from text, a level at a time. A bare cast would
// round members, put NULL in place of bad ones, and drop the backslash of an escape.

const (
	quotedText = `"(?:[^"\\]|\\.)*"`
	// numberMark starts a JSON number while that is held as a string, since the parser
	// would round it to a double. It is no character of Unicode.
	numberMark = "\uffff"
)

// nestedFromText returns SQL for the text v as the nested type t, which is NULL
// unless each member is exactly a value of its type.
func nestedFromText(v string, t catalog.Type) string {
	var value string
	switch t.Kind {
	case catalog.Array:
		value = eachFromText("texts", t.Elem())
	case catalog.Map:
		value = fmt.Sprintf("map(%s, %s)", eachFromText("map_keys(texts)", t.Key()), eachFromText("map_values(texts)", t.Elem()))
	default:
		var fields []string
		for i, f := range t.Fields() {
			fields = append(fields, eachFromText(fmt.Sprintf("[struct_extract_at(texts, %d)]", i+1), f.Type)+"[1]")
		}
		value = "row(" + strings.Join(fields, ", ") + ")"
	}
	return fmt.Sprintf("try([CAST(%s AS %s) FOR texts IN [%s] IF texts IS NOT NULL][1])", value, t.DuckDB(), memberTexts(v, t))
}

// eachFromText converts a list of texts. It fails at a bad one by a cast, since TRY does not take the function error.
func eachFromText(list string, t catalog.Type) string {
	member := sourceColumn{sql: "member", typ: catalog.Varchar.Type()}
	return fmt.Sprintf(`[coalesce(%s, [NULL][CAST('bad ' || member AS bigint)]) FOR member IN [regexp_replace(marked, '"?%s([^"]*)"?', '\1', 'g') FOR marked IN %s]]`,
		(&source{text: true}).convert(member, t), numberMark, list)
}

// memberTexts splits v, which is spelt as in DuckDB, JSON or PostgreSQL, into a value like one of t with text for members.
func memberTexts(v string, t catalog.Type) string {
	fields, named := t.Fields(), t.Fields()
	for i, f := range fields {
		if f.Type.Kind != catalog.JSON {
			fields[i].Type = catalog.Varchar.Type()
		}
		if named[i] = fields[i]; t.Kind == catalog.Row && f.Name == "" {
			named[i].Name = fmt.Sprint("field", i)
		}
	}
	texts := t.WithFields(fields...).DuckDB()
	// DuckDB's reading is JSON's too, if no escape is for more than a quote or a backslash.
	spellings := []string{fmt.Sprintf(`CASE WHEN regexp_full_match(%s, '[^"'']*|([^\\]|\\["''\\])*') THEN TRY_CAST(%[1]s AS %s) END`, v, texts)}
	// With a number after the text, each match ends in one, so the next cannot start within a string.
	marked := fmt.Sprintf(`regexp_replace(%s || ' 0', '((?:%s|[^"\d-])*)([\d-][\w.+-]*)', '\1"%s\2"', 'g')[:-5]`, v, quotedText, numberMark)
	spellings = append(spellings, fmt.Sprintf("CASE WHEN json_valid(%s) THEN try(%s::json::%s::%s) END", v, marked, t.WithFields(named...).DuckDB(), texts))
	if t.Kind == catalog.Array {
		const element = quotedText + `|[^"\\{},\s]+`
		spellings = append(spellings, fmt.Sprintf(`CASE WHEN regexp_full_match(%s, %s) THEN
			[CASE WHEN upper(item) <> 'NULL' THEN regexp_replace(item, '\\(.)|"', '\1', 'g') END FOR item IN regexp_extract_all(%[1]s, %[3]s)]::%s END`,
			v, duck.Literal(`\{((`+element+`)(,(`+element+`))*)?\}`), duck.Literal(element), texts))
	}
	return fmt.Sprintf(`CASE WHEN NOT regexp_matches(%s, '(?i)%s|\\uffff') THEN coalesce(%s) END`, v, numberMark, strings.Join(spellings, ", "))
}
