package dataset

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// source is a table's files, opened as a relation that SQL can select from.
type source struct {
	db *sql.DB
	// relation is empty if there are no files, or only empty ones.
	relation string
	columns  []sourceColumn
	// text is set for CSV, whose values are all read as text and typed here, so
	// that Analyze and Load agree and nothing is rounded or guessed in silence.
	text  bool
	parts []csvPart
	// padded is set for CSV whose header has a space after each separator.
	padded bool
	// exponents and commas are set for CSV in which a number may have one.
	exponents, commas bool
	// emptyRows counts the lines of CSV that have only empty fields.
	emptyRows int
	// surveys, once made, are by the quoted name of each column with values.
	surveys map[string]columnSurvey
	// warnings are about readings that may not be what the file's owner meant.
	warnings []string
}

func (s *source) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

type sourceColumn struct {
	name string
	sql  string // the quoted name
	typ  catalog.Type
	// stored is DuckDB's name for the type in the file.
	stored string
	// key is set if the values are text from the names of key=value folders.
	key bool
	// own is the type of such a key in Parquet files that hold it too.
	own catalog.Type
	// loss, if set, says why DuckDB's reader may have rounded the values.
	loss string
	reading
}

// open calls use with the files as a source. Warnings and errors name the files.
func (s stored) open(ctx context.Context, db *sql.DB, use func(*source) error) (warnings []string, err error) {
	scratch, err := os.MkdirTemp("", "weir-csv-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	src := &source{db: db}
	if err = src.open(ctx, s, scratch); err == nil {
		err = use(src)
	}
	for _, warning := range src.warnings {
		warnings = append(warnings, s.path+": "+warning)
	}
	if err == nil || ctx.Err() != nil {
		return warnings, ctx.Err()
	}
	return warnings, fmt.Errorf("%s: %s", s.path, strings.ReplaceAll(cause(src.orFaultyPart(ctx, err)), scratch+string(os.PathSeparator), ""))
}

// cause is an error's text without DuckDB's advice on options that our callers
// cannot pass, and without the SQL that they did not write.
func cause(err error) string {
	text := err.Error()
	if strings.Contains(text, "detect the CSV parsing dialect") {
		return "cannot be read as CSV: look for a stray quote, or lines with different numbers of fields"
	} else if strings.Contains(text, "Maximum line size") {
		return "has a row that is longer than 2 MB: look for a quote that is not closed"
	}
	for _, advice := range []string{"Possible fix", "Possible Solution", "The search space used", "\n\nLINE "} {
		text, _, _ = strings.Cut(text, advice)
	}
	return strings.TrimSpace(strings.TrimPrefix(text, "Invalid Input Error: "))
}

func (s *source) open(ctx context.Context, from stored, scratch string) error {
	format, err := from.format()
	if err != nil || from.files == nil {
		return err
	}
	if slices.ContainsFunc(from.files, func(f string) bool { return hiveWrites.MatchString(filepath.Base(filepath.Dir(from.relative(f)))) }) {
		s.warnf("is a Hive ACID table, so rows of aborted writes, which only its metastore knows, are read too")
	}
	if s.text = format == csv; s.text {
		return s.openCSV(ctx, from, scratch)
	}
	return s.openParquet(ctx, from)
}

// pathList spells paths for DuckDB, which would take some as patterns.
func pathList(paths []string) string {
	escape := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")
	quoted := make([]string, len(paths))
	for i, p := range paths {
		quoted[i] = duck.Literal(escape.Replace(p))
	}
	return strings.Join(quoted, ", ")
}

// describe lists the columns of a relation.
func (s *source) describe(ctx context.Context, relation string) ([]sourceColumn, error) {
	rows, err := queryStrings(ctx, s.db, "SELECT column_name, column_type FROM (DESCRIBE SELECT * FROM "+relation+")")
	columns := make([]sourceColumn, len(rows))
	for i, row := range rows {
		columns[i] = sourceColumn{name: strings.TrimSpace(row[0]), sql: duck.Ident(row[0]), typ: typeOf(row[1]), stored: row[1]}
	}
	return columns, err
}

// firstFault returns as an error the first text that a query gives.
func (s *source) firstFault(ctx context.Context, query string) error {
	rows, err := queryStrings(ctx, s.db, "FROM ("+query+") AS faults(fault) WHERE fault IS NOT NULL LIMIT 1")
	if len(rows) > 0 {
		return errors.New(rows[0][0])
	}
	return err
}

// typeOf returns the catalog's type that holds all values of a DuckDB type.
func typeOf(name string) catalog.Type {
	switch name {
	case "UTINYINT":
		return catalog.SmallInt.Type()
	case "USMALLINT":
		return catalog.Integer.Type()
	case "UINTEGER":
		return catalog.BigInt.Type()
	case "UBIGINT":
		return catalog.HugeInt.Type()
	case "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS":
		return catalog.Timestamp.Type()
	case "TIMESTAMPTZ_NS":
		return catalog.TimestampTZ.Type()
	case "TIME_NS":
		return catalog.Time.Type()
	case "JSON":
		return catalog.Varchar.Type()
	}
	t, err := catalog.ParseType(name)
	if err != nil {
		return catalog.Unknown.Type()
	}
	return t
}
