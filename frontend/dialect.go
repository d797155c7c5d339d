package frontend

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/syntax/trino"
	"github.com/weir/weir/plan"
)

// Dialect says how SQL is read.
type Dialect uint8

// The dialects. docs/sql.md says where they differ.
const (
	// DuckDB is PostgreSQL's grammar with DuckDB's meaning.
	DuckDB = Dialect(syntax.DuckDB)
	// Trino is Trino's grammar and meaning, which Presto and Athena share.
	Trino = Dialect(syntax.Trino)
)

// ParseDialect returns the dialect called duckdb, trino, presto or athena.
func ParseDialect(name string) (Dialect, error) {
	switch strings.ToLower(name) {
	case "duckdb":
		return DuckDB, nil
	case "trino", "presto", "athena":
		return Trino, nil
	}
	return DuckDB, fmt.Errorf("unknown dialect %q: expected duckdb, trino, presto or athena", name)
}

// String returns the dialect's name.
func (d Dialect) String() string {
	if d == Trino {
		return "trino"
	}
	return "duckdb"
}

// Parse is [Parse] in the dialect.
func (d Dialect) Parse(sql string, cat *catalog.Catalog) (*plan.Query, error) {
	s := whole("", sql)
	s.Dialect = d
	return s.Parse(cat)
}

// Split is [Split] in the dialect, which its statements then have.
func (d Dialect) Split(file, text string) ([]Statement, error) {
	rest := whole(file, text)
	rest.Dialect = d
	if len(text) > maxScript {
		return nil, rest.place(syntax.Errorf(0, "the file is longer than the limit of %d MiB", maxScript>>20))
	}
	split := syntax.Split
	if d == Trino {
		split = trino.Split
	}
	spans, err := split(rest.SQL)
	if err == nil && len(spans) == 0 {
		err = syntax.Errorf(0, "there is no SQL statement")
	}
	if err != nil {
		return nil, rest.place(err)
	}
	d.takeInHints(rest.SQL, spans)
	statements := make([]Statement, len(spans))
	offset := 0
	for i, span := range spans {
		rest, offset = rest.from(span.Start-offset), span.Start
		statements[i] = rest
		statements[i].SQL = rest.SQL[:span.End-span.Start]
	}
	return statements, nil
}

func (d Dialect) afterExplain(text string) int {
	// Such text will be refused, and is slow to scan.
	if len(text) > syntax.MaxStatement {
		return 0
	}
	if d == Trino {
		return trino.AfterExplain(text)
	}
	return syntax.AfterExplain(text)
}
