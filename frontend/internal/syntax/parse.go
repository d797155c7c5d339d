// Package syntax calls PostgreSQL's parser, on input that it can survive.
package syntax

import (
	"errors"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
)

// MaxStatement is the most bytes that a statement may have.
const MaxStatement = 1 << 20

// Parse returns the one statement in text.
func Parse(text string) (*pg.Node, *Error) {
	if len(text) > MaxStatement {
		return nil, Errorf(0, "the statement is longer than the limit of %d MiB", MaxStatement>>20)
	}
	if err := checkText(text); err != nil {
		return nil, err
	}
	if err := guard(text); err != nil {
		return nil, err
	}
	tree, err := pg.Parse(text)
	switch {
	case err != nil:
		return nil, explain(text, err)
	case len(tree.Stmts) == 0:
		return nil, Errorf(0, "there is no SQL statement")
	case len(tree.Stmts) > 1:
		return nil, Errorf(int(tree.Stmts[1].StmtLocation), "expected one statement, found %d", len(tree.Stmts))
	}
	return tree.Stmts[0].Stmt, nil
}

// checkText refuses what a C string or a protobuf string cannot hold.
func checkText(text string) *Error {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return Errorf(at, "the text has a NUL byte")
	}
	if utf8.ValidString(text) {
		return nil
	}
	return Errorf(strings.IndexRune(text, utf8.RuneError), "the text is not valid UTF-8")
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

func scan(text string) ([]*pg.ScanToken, *Error) {
	result, err := pg.Scan(text)
	if err != nil {
		return nil, explain(text, err)
	}
	return result.Tokens, nil
}

// Span is the place of a statement in a text, without its semicolon.
type Span struct{ Start, End int }

// Split finds the statements of a script. Each starts at its first token.
func Split(text string) ([]Span, *Error) {
	if err := checkText(text); err != nil {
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
		case t.Token == pg.Token_SQL_COMMENT || t.Token == pg.Token_C_COMMENT:
		case t.Token == pg.Token_ASCII_59 && open:
			spans[len(spans)-1].End, open = int(t.Start), false
		case t.Token != pg.Token_ASCII_59 && !open:
			spans, open = append(spans, Span{Start: int(t.Start), End: len(text)}), true
		}
	}
	return spans, nil
}
