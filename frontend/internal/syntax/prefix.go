package syntax

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// AfterExplain returns the offset of the query that follows a leading EXPLAIN
// and its options, or 0 if the text has none.
func AfterExplain(text string) int {
	tokens, _ := scan(text)
	if len(tokens) == 0 || tokens[0].Token != pg.Token_EXPLAIN {
		return 0
	}
	first := slices.IndexFunc(tokens, func(t *pg.ScanToken) bool {
		return t.Token == pg.Token_SELECT || t.Token == pg.Token_WITH || t.Token == pg.Token_VALUES || t.Token == pg.Token_TABLE
	})
	if first < 0 {
		return 0
	}
	for tokens[first-1].Token == pg.Token_ASCII_40 {
		first--
	}
	return int(tokens[first].Start)
}
