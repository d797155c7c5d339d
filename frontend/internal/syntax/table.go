package syntax

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// OlderTable blanks out what a CREATE TABLE of PostgreSQL 18 has and the
// grammar lacks: how a virtual column is generated, and NOT NULL as a
// constraint of the table. Every offset stays as it was.
func OlderTable(text string) string {
	tokens, _ := scan(text)
	out := []byte(text)
	blank := func(first, last int) {
		start, end := tokens[first].Start, tokens[last].End
		copy(out[start:], strings.Repeat(" ", int(end-start)))
	}
	is := func(i int, kind pg.Token) bool { return i >= 0 && i < len(tokens) && tokens[i].Token == kind }
	for i := 0; i < len(tokens); i++ {
		switch {
		case is(i, pg.Token_GENERATED) && is(i+2, pg.Token_AS) && is(i+3, pg.Token_ASCII_40):
			last := closing(tokens, i+3)
			if is(last+1, pg.Token_STORED) || is(last+1, pg.Token_IDENT) {
				last++
			}
			blank(i, last)
			i = last
		case is(i, pg.Token_NOT) && is(i+1, pg.Token_NULL_P) && (is(i+3, pg.Token_ASCII_44) || is(i+3, pg.Token_ASCII_41)):
			before := i - 1
			if is(i-2, pg.Token_CONSTRAINT) {
				before = i - 3
			}
			switch {
			case is(before, pg.Token_ASCII_44):
				blank(before, i+2)
			case is(before, pg.Token_ASCII_40) && is(i+3, pg.Token_ASCII_44):
				blank(before+1, i+3)
			case is(before, pg.Token_ASCII_40):
				blank(before+1, i+2)
			}
		}
	}
	return string(out)
}

// closing returns the position of the bracket that closes the one at open, or of the last token.
func closing(tokens []*pg.ScanToken, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Token {
		case pg.Token_ASCII_40:
			depth++
		case pg.Token_ASCII_41:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens) - 1
}
