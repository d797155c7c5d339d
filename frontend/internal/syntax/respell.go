package syntax

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// edit replaces the bytes from start to end of the text as it was typed.
type edit struct {
	start, end int
	text       string
	form       Form
}

// respelt returns the text as the parser can take it: with long names shortened, and DuckDB's
// expressions, and if asked its clauses, in PostgreSQL's grammar.
func respelt(text string, clauses bool) (*Statement, *Error) {
	s := &Statement{Text: text}
	if !clauses && !mayHaveLongName(text) && !mayHaveDuckDBForms(strings.ToLower(text)) {
		return s, nil
	}
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	r := newRespelling(text, tokens)
	for i, t := range tokens {
		if t.Token == pg.Token_IDENT && t.End-t.Start > maxName {
			r.replace(i, i, s.shorten(text[t.Start:t.End]))
		}
	}
	if r.expressions(); clauses || r.qualifiesByName() {
		r.clauses()
	}
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	s.apply(r.edits)
	return s, nil
}

// apply makes sorted edits to Text.
func (s *Statement) apply(edits []edit) {
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(s.Text[done:max(done, e.start)])
		if e.form != Plain {
			s.forms = append(s.forms, placedForm{Span{out.Len(), out.Len() + len(e.text)}, e.form})
		}
		out.WriteString(e.text)
		done = max(done, e.end)
	}
	s.Text, s.edits = out.String()+s.Text[done:], edits
}

// Place moves an error, which may be nil, from its offset in Text to that in
// the text as it was typed.
func (s *Statement) Place(err *Error) *Error {
	for _, e := range s.edits {
		if err == nil || err.Offset <= e.start {
			break
		}
		err.Offset = max(e.start, err.Offset-len(e.text)+e.end-e.start)
	}
	return err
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

func newRespelling(text string, tokens []*pg.ScanToken) *respelling {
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
	return r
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

func (r *respelling) replace(first, last int, text string) { r.standIn(first, last, Plain, text) }

// standIn replaces tokens by text that stands for a form.
func (r *respelling) standIn(first, last int, form Form, text string) {
	r.edits = append(r.edits, edit{int(r.tokens[first].Start), int(r.tokens[last].End), text, form})
}

func (r *respelling) insert(at int32, text string) {
	r.edits = append(r.edits, edit{int(at), int(at), text, Plain})
}
