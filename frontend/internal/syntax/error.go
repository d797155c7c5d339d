package syntax

import (
	"fmt"
	"regexp"
	"strings"
)

// Error is a fault at a place in SQL text.
type Error struct {
	// Offset counts bytes from the start of the text.
	Offset int
	Cause  string
}

// Error returns the cause.
func (e *Error) Error() string { return e.Cause }

// Errorf returns an error at an offset.
func Errorf(offset int, format string, args ...any) *Error {
	return &Error{Offset: offset, Cause: fmt.Sprintf(format, args...)}
}

// foreign lists constructs of other dialects that PostgreSQL's grammar lacks.
// Each pattern is matched against the text around a syntax error, with a NUL
// at the error.
func foreign() [][2]string {
	return [][2]string{
		{`\*\s*\x00(replace|rename)\b`, "REPLACE and RENAME need brackets around their list"},
		{`\binterval\s+(\x00[-+\d(]|\([^\x00]*\x00)`, "INTERVAL needs a whole or quoted number; for any other, multiply: n * interval '1' day"},
		{`\binterval\s*'[^']*'\s*(as\s+)?\x00`, "the unit of an INTERVAL is YEAR, MONTH, DAY, HOUR, MINUTE or SECOND, or inside the quotes"},
		{`\x00limit\s+\d+\s*,`, "use LIMIT count OFFSET offset"},
		{`\x00comment\s+'`, "COMMENT is not supported inside CREATE TABLE"},
		{`\b(bucketed_by|partitioned_by|sorted_by)\s*=\s*(array\s*)?\x00|\x00(clustered|partitioned|stored)\s+(by|as)\b`, "storage clauses are not supported; a JSON catalog describes layouts"},
		{`\x00create\s+(table|view)\b`, "the statement before this one needs a semicolon"},
		{`\bcreate\s+or\s+replace\s+(\w+\s+)?\x00table\b`, "CREATE OR REPLACE TABLE is not supported; leave out OR REPLACE"},
		{`\binsert\s+into\s+\S+\s+\x00by\s+name\b`, "INSERT BY NAME is not supported; list the columns"},
		{`\bselect\s+top\s+\x00`, "SELECT TOP is not supported; use LIMIT"},
		{`\b(map|row|array|struct)\s*(\x00[(<]|\(\s*\x00)|\bas\s+\x00(map|row|array)\b`, "this spelling of a nested type needs --dialect trino"},
		{`\x00?\b(match_recognize|pivot|unpivot)\s*(\x00|\([^\x00]{0,40}\x00)`, "MATCH_RECOGNIZE, PIVOT and UNPIVOT are not supported"},
		{`\x00(semi|anti|asof|positional)\s+(\w+\s+)?join\b`, "this kind of join is not supported"},
		{`\bselect \* from\s[^\x00]*\x00select\b`, "SELECT after FROM is not supported"},
		{`\blateral\s+view\s+\x00`, "LATERAL VIEW is not supported"},
		{`\bvalues\s+\x00[^(]`, "each row of VALUES needs parentheses"},
		{`\x00for\s+(system_)?(time|timestamp|version)\b|\bfor\s+\x00(system_)?(time|timestamp|version)\b`, "FOR TIMESTAMP AS OF and FOR VERSION AS OF are not supported"},
		{`\bin\s+\x00array\[`, "IN needs a list in round brackets; for an array, use = ANY (array)"},
		{`\blimit\s+[\d.]+\s*(%\s*\x00|\x00percent)`, "LIMIT by a percentage is not supported"},
		{`\[[^\]]*\x00for\b`, "list comprehensions are not supported; use list_transform"},
		{`\)\s*\x00\.\w+\(`, "a call after a dot is not supported; write f(x)"},
		{`^\s*\x00(un)?pivot\b`, "PIVOT and UNPIVOT are not supported"},
		{`\x00\{`, "struct literals are not supported; use ROW(...)"},
		{"`[^\\n]*\\x00|\\x00`", `names are quoted with ", not with backquotes`},
	}
}

// hint names the construct behind a syntax error, or returns nothing.
func hint(text string, offset int) string {
	const reach = 200
	around := strings.ToLower(text[max(0, offset-reach):offset] + "\x00" + text[offset:min(len(text), offset+reach)])
	for _, f := range foreign() {
		if regexp.MustCompile(f[0]).MatchString(around) {
			return f[1]
		}
	}
	return ""
}

// Lookalike says so if the line of an error has the quotes that word
// processors put in place of straight ones, or returns nothing.
func Lookalike(text string, offset int) string {
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:offset], '\n')+1:], "\n")
	if strings.ContainsAny(line, "‘’“”") {
		return "this line has curly quotes; use straight ones"
	}
	return ""
}
