// Package syntax calls PostgreSQL's parser, on input that it can survive.
package syntax

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
)

// MaxStatement is the most bytes that a statement may have.
const MaxStatement = 1 << 20

// TooLong returns the error for a statement past MaxStatement.
func TooLong() *Error {
	return Errorf(0, "the statement is longer than the limit of %d MiB", MaxStatement>>20)
}

// Dialect says which grammar a statement has, and whose meaning.
type Dialect uint8

// The dialects.
const (
	DuckDB Dialect = iota
	Trino
)

// Statement is a parsed statement.
type Statement struct {
	Node    *pg.Node
	Dialect Dialect
	// Text is what the offsets in the tree count. It is the text as typed, with edits.
	Text  string
	edits []edit
	forms []placedForm
	// longNames maps each stand-in in Text to its name.
	longNames map[string]string
}

// Parse returns the one statement in text.
func Parse(text string) (*Statement, *Error) {
	if len(text) > MaxStatement {
		return nil, TooLong()
	}
	text, fault := clean(text)
	if fault == nil {
		fault = guard(text)
	}
	if fault != nil {
		return nil, fault
	}
	// DuckDB's clauses are looked for only in what PostgreSQL refuses or would misread, so a column may be called qualify.
	if s, fault := parse(text, false); fault == nil {
		return s, nil
	}
	return parse(text, true)
}

func parse(text string, clauses bool) (*Statement, *Error) {
	s, fault := respelt(text, clauses)
	if fault != nil {
		return nil, fault
	}
	tree, err := pg.Parse(s.Text)
	switch {
	case err != nil:
		return nil, s.Place(explain(s.Text, err))
	case len(tree.Stmts) == 0:
		return nil, Errorf(0, "there is no SQL statement")
	case len(tree.Stmts) > 1:
		return nil, s.Place(Errorf(int(tree.Stmts[1].StmtLocation), "expected one statement, found %d", len(tree.Stmts)))
	}
	if s.Node = tree.Stmts[0].Stmt; s.longNames != nil {
		s.restoreNames(s.Node.ProtoReflect())
	}
	return s, nil
}

// CheckEncoding refuses what a C string or a protobuf string cannot hold.
func CheckEncoding(text string) *Error {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return Errorf(at, "the text has a NUL byte; save it as UTF-8, or as UTF-16 with a byte-order mark")
	}
	if !utf8.ValidString(text) {
		return Errorf(strings.IndexRune(text, utf8.RuneError), "the text is not valid UTF-8")
	}
	return nil
}

// clean checks the encoding, and returns the text with plain spaces.
func clean(text string) (string, *Error) {
	if err := CheckEncoding(text); err != nil {
		return "", err
	}
	return plainSpaces(text)
}

// explain positions an error of the parser or scanner.
func explain(text string, err error) *Error {
	var fault *parser.Error
	if !errors.As(err, &fault) {
		if strings.Contains(err.Error(), "recursion depth") {
			return TooDeep(0)
		}
		return Errorf(0, "cannot read the statement: %v", err)
	}
	offset := 0
	for range min(fault.Cursorpos-1, len(text)) {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	if strings.HasPrefix(fault.Message, "memory exhausted") {
		return TooDeep(offset)
	}
	// The message quotes the token, which if unterminated is the rest of the text.
	message, _, _ := strings.Cut(fault.Message, "\n")
	if construct := hint(text, offset); construct != "" {
		return Errorf(offset, "%.120s: %s", message, construct)
	}
	return Errorf(offset, "%.120s", message)
}

// scan returns the tokens of a text, without its comments.
func scan(text string) ([]*pg.ScanToken, *Error) {
	result, err := pg.Scan(text)
	if err != nil {
		return nil, explain(text, err)
	}
	return slices.DeleteFunc(result.Tokens, func(t *pg.ScanToken) bool {
		return t.Token == pg.Token_SQL_COMMENT || t.Token == pg.Token_C_COMMENT
	}), nil
}

// Span is the place of a statement in a text, without its semicolon.
type Span struct{ Start, End int }

// Split finds the statements of a script. Each starts at its first token.
func Split(text string) ([]Span, *Error) {
	text, err := clean(text)
	if err != nil {
		return nil, err
	}
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	var spans []Span
	open := false
	for _, t := range tokens {
		switch {
		case t.Token == pg.Token_ASCII_59 && open:
			spans[len(spans)-1].End, open = int(t.Start), false
		case t.Token != pg.Token_ASCII_59 && !open:
			spans, open = append(spans, Span{Start: int(t.Start), End: len(text)}), true
		}
	}
	return spans, nil
}

// ViewQuery returns the query in the text of a CREATE VIEW statement.
func ViewQuery(text string) (string, *Error) {
	text, err := clean(text)
	if err != nil {
		return "", err
	}
	tokens, err := scan(text)
	if err != nil {
		return "", err
	}
	start := slices.IndexFunc(tokens, func(t *pg.ScanToken) bool { return t.Token == pg.Token_AS }) + 1
	end := len(tokens)
	// The query may be followed by WITH [NO] DATA or WITH [LOCAL] CHECK OPTION.
	if last := tokens[end-1].Token; last == pg.Token_DATA_P || last == pg.Token_OPTION {
		for i := max(start+1, end-4); i < len(tokens); i++ {
			if tokens[i].Token == pg.Token_WITH && tokens[i+1].Token != pg.Token_TIME {
				end = i
			}
		}
	}
	return text[tokens[start].Start:tokens[end-1].End], nil
}
