package syntax

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// This file puts expressions of DuckDB's that PostgreSQL lacks into its grammar.

// integerDivision is the spelling that // gets, so that it binds as / does.
const integerDivision = "/ /* whole */"

// IsIntegerDivision reports whether the operator at an offset of Text was typed as //.
func (s *Statement) IsIntegerDivision(offset int32) bool {
	return offset >= 0 && len(s.edits) > 0 && strings.HasPrefix(s.Text[offset:], integerDivision)
}

// mayHaveDuckDBForms is a quick test of a text in lower case.
func mayHaveDuckDBForms(lower string) bool {
	for i := 1; i < len(lower); i++ {
		switch before, c := lower[i-1], lower[i]; {
		case c == '[' || c == '?' || c == '>' && before == '-' || c == before && (c == '/' || c == '*'):
			return true
		case (c == '-' || c == '+') && strings.IndexByte("=%^|&~", before) >= 0:
			return true
		}
	}
	return strings.Contains(lower, "lambda") || strings.Contains(lower, "ignore") || strings.Contains(lower, "respect")
}

// respelling collects the edits of one text.
type respelling struct {
	text   string
	tokens []*pg.ScanToken
	// partner has, for each bracket, the position of the one that matches it, and
	// for any other token that of the bracket around it. It is -1 if there is none.
	partner    []int
	parameters int
	edits      []edit
	// chains has the latest chain of arrows within each bracket.
	chains map[int]chain
}

func duckDBEdits(text string, tokens []*pg.ScanToken) []edit {
	r := &respelling{text: text, tokens: tokens, partner: make([]int, len(tokens)), chains: map[int]chain{}}
	open := []int{-1}
	for i := range tokens {
		top := open[len(open)-1]
		switch word := r.word(i); {
		case word == "(" || word == "[":
			r.partner[i], open = -1, append(open, i)
		case (word == ")" || word == "]") && top >= 0:
			r.partner[i], r.partner[top], open = top, i, open[:len(open)-1]
		default:
			r.partner[i] = top
		}
	}
	for i, t := range tokens {
		switch word := r.word(i); {
		case word == "->":
			r.arrow(i)
		case t.Token == pg.Token_Op:
			r.operator(i)
		case word == "lambda":
			r.lambda(i)
		case word == "[":
			r.bracket(i)
		case (word == "ignore" || word == "respect") && r.word(i+1) == "nulls":
			r.nullTreatment(i)
		}
	}
	return r.edits
}

func (r *respelling) word(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return strings.ToLower(r.text[r.tokens[i].Start:r.tokens[i].End])
}

// isName reports whether token i can be the name of a column or a function.
func (r *respelling) isName(i int) bool {
	return i >= 0 && i < len(r.tokens) && (r.tokens[i].Token == pg.Token_IDENT ||
		r.tokens[i].KeywordKind == pg.KeywordKind_UNRESERVED_KEYWORD && r.word(i) != "by" || r.tokens[i].KeywordKind == pg.KeywordKind_COL_NAME_KEYWORD && r.word(i) != "between")
}

func (r *respelling) replace(first, last int, text string) {
	r.edits = append(r.edits, edit{int(r.tokens[first].Start), int(r.tokens[last].End), text})
}

func (r *respelling) insert(at int32, text string) {
	r.edits = append(r.edits, edit{int(at), int(at), text})
}

// operator parts what PostgreSQL reads as one operator: the signs after it, and parameters.
func (r *respelling) operator(i int) {
	if first := r.word(0); (first == "create" || first == "alter") && strings.Contains(r.word(i), "?") {
		return // A definition has no parameters, but may have PostgreSQL's JSON operators.
	}
	var parts []string
	for n, run := range strings.Split(r.word(i), "?") {
		if n > 0 {
			r.parameters++
			parts = append(parts, "$"+strconv.Itoa(r.parameters))
		}
		name := strings.TrimRight(run, "+-")
		signs := strings.Split(run[len(name):], "")
		switch name {
		case "**":
			name = "^"
		case "//":
			name = integerDivision
		}
		parts = append(append(parts, name), signs...)
	}
	if len(parts) > 1 || parts[0] != r.word(i) {
		r.replace(i, i, " "+strings.Join(parts, " ")+" ")
	}
}

// body brackets the rest of the argument after token i.
func (r *respelling) body(i int) {
	end := i + 1
	for ; end < len(r.tokens) && r.word(end) != "," && r.word(end) != ")"; end++ {
		if word := r.word(end); word == "(" || word == "[" {
			end = max(end, r.partner[end])
		}
	}
	if end < len(r.tokens) {
		r.insert(r.tokens[i].End, "(")
		r.insert(r.tokens[end].Start, ")")
	}
}

// lambda respells "lambda x, y: body" as "(x, y) -> (body)".
func (r *respelling) lambda(i int) {
	colon := i + 2
	for r.isName(colon-1) && r.word(colon) == "," && r.word(colon+1) != "lambda" {
		colon += 2
	}
	if r.isName(colon-1) && r.word(colon) == ":" {
		r.replace(i, i, "(")
		r.replace(colon, colon, ") -> ")
		r.body(colon)
	}
}

// sizedTypes may be followed by a size and then the bounds of an array.
const sizedTypes = " varchar char character varying numeric decimal bit timestamp time "

// bracket respells the list [1, 2], and brackets a call or a list before its subscript.
func (r *respelling) bracket(i int) {
	switch before := r.word(i - 1); {
	case before == ")" && r.isName(r.partner[i-1]-1) && !strings.Contains(sizedTypes, " "+r.word(r.partner[i-1]-1)+" ") && r.word(i+1) != "]":
		r.insert(r.tokens[r.partner[i-1]-1].Start, "(")
		r.insert(r.tokens[i].Start, ")")
	case r.startsList(i):
		start, word := r.tokens[i].Start, "ARRAY"
		if before == "array" {
			start, word = r.tokens[i-1].Start, ""
		}
		if end := r.partner[i]; end > 0 && r.word(end+1) == "[" {
			word = "(" + word
			r.insert(r.tokens[end].End, ")")
		}
		r.insert(start, " "+word)
	}
}

func (r *respelling) startsList(i int) bool {
	before := r.word(i - 1)
	return before != ")" && before != "]" && before != "end" && r.word(i-2) != "." && !r.isName(i-1) && !strings.HasPrefix(before, "'") && !strings.HasPrefix(before, "$")
}

// nullTreatment moves IGNORE NULLS, from inside a call or after it, to where the
// syntax tree has a schema. RESPECT NULLS is what calls do anyway.
func (r *respelling) nullTreatment(i int) {
	open := r.partner[i]
	if r.word(i+2) == "over" && r.word(i-1) == ")" {
		open = r.partner[i-1]
	} else if r.word(i+2) != ")" || r.word(i+3) != "over" {
		return
	}
	if !r.isName(open - 1) {
		return
	}
	if r.replace(i, i+1, ""); r.word(i) == "ignore" {
		r.insert(r.tokens[open-1].Start, `"ignore nulls".`)
	}
}
