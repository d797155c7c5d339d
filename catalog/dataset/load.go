package dataset

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/words"
)

// Load reads tables from the folder dir into the DuckDB database db. Each gets
// its catalog name, and its columns in the catalog's order and types. Files and
// columns are matched by name in any letter case.
//
// Plans rely on NOT NULL and primary keys, so data that breaks one is an error,
// as is a value that its column's type cannot hold exactly.
// Statistics need not match.
func Load(ctx context.Context, db *sql.DB, dir string, tables ...*catalog.Table) error {
	_, err := LoadWithWarnings(ctx, db, dir, tables...)
	return err
}

// LoadWithWarnings is [Load], and tells as [AnalyzeWith] does of files that may not
// have been read as they were meant. Warnings may come with an error.
func LoadWithWarnings(ctx context.Context, db *sql.DB, dir string, tables ...*catalog.Table) (warnings []string, err error) {
	all, others, err := discover(dir)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		files, err := find(dir, t.Name, all, others)
		if err != nil {
			return warnings, err
		}
		files.want = t
		doubts, err := files.open(ctx, db, func(s *source) error { return s.load(ctx, t) })
		if warnings = append(warnings, doubts...); err != nil {
			return warnings, err
		}
	}
	return warnings, nil
}

func (s *source) load(ctx context.Context, t *catalog.Table) error {
	if s.relation == "" {
		return Create(ctx, s.db, t)
	}
	have := make([]sourceColumn, len(t.Columns))
	var filled, promised []string
	notNull := required(t)
	for i, want := range t.Columns {
		c, err := s.column(want.Name)
		if err != nil {
			return err
		}
		if c.loss != "" && !want.Type.Holds(catalog.Real, catalog.Double) {
			return fmt.Errorf("column %q %s", c.name, c.loss)
		}
		if settled := !c.commas && holdsThousandths(want.Type); c.doubt != "" && want.Type.Numeric() && !settled {
			return fmt.Errorf("column %q: %s", c.name, c.doubt)
		}
		s.warnOfReading(c, want.Type)
		have[i] = c
		filled = append(filled, c.sql+" <> ''")
		if slices.Contains(notNull, want.Name) {
			promised = append(promised, s.value(c, want.Type)+" IS NOT NULL")
		}
	}
	s.warnOfDefinition(have, t)
	from := s.relation
	if s.text && len(promised) > 0 {
		// A row of empty cells that breaks a promise is not data. Spreadsheets leave them behind.
		from += " WHERE " + strings.Join(filled, " OR ") + " OR " + strings.Join(promised, " AND ")
	}
	if _, err := s.db.ExecContext(ctx, fmt.Sprintf("CREATE TABLE %s AS %s", duck.Ident(t.Name), s.converted(from, have, asRead(t.Columns), true))); err != nil {
		return err
	}
	if err := s.conform(ctx, t); err != nil {
		return err
	}
	broken, err := brokenPromise(ctx, s.db, t)
	if broken != "" {
		return errors.New(broken)
	} else if err != nil {
		return err
	}
	if err := s.warnOfExponents(ctx, have, t.Columns); err != nil {
		return err
	}
	return s.warnOfNullWords(ctx, duck.Ident(t.Name), t.Columns)
}

func (s *source) column(name string) (sourceColumn, error) {
	var names []string
	for _, c := range s.columns {
		if sameName(c.name, name) {
			return c, nil
		}
		names = append(names, c.name)
	}
	hint := words.Hint(name, names)
	if hint == "" {
		hint = "; its columns are " + strings.Join(names, ", ")
	}
	return sourceColumn{}, fmt.Errorf("has no column %q%s", name, hint)
}

// required returns the columns that are promised never to be NULL.
func required(t *catalog.Table) []string {
	var names []string
	for i, c := range t.Columns {
		if c.NotNull || slices.ContainsFunc(t.PrimaryKey, func(key string) bool { return t.ColumnIndex(key) == i }) {
			names = append(names, c.Name)
		}
	}
	return names
}

// brokenPromise says how the table of t's name breaks t's NOT NULL or key, if
// it does.
func brokenPromise(ctx context.Context, db *sql.DB, t *catalog.Table) (string, error) {
	var checks []string
	for _, name := range required(t) {
		message := fmt.Sprintf("column %q holds NULL, but the catalog says that it cannot", name)
		checks = append(checks, fmt.Sprintf("(SELECT %s FROM %s WHERE %s IS NULL LIMIT 1)",
			duck.Literal(message), duck.Ident(t.Name), duck.Ident(name)))
	}
	if len(t.PrimaryKey) > 0 {
		quoted := make([]string, len(t.PrimaryKey))
		for i, name := range t.PrimaryKey {
			quoted[i] = duck.Ident(name)
		}
		message := fmt.Sprintf("the catalog's primary key (%s) is not unique: several rows have ", strings.Join(t.PrimaryKey, ", "))
		checks = append(checks, fmt.Sprintf(
			"(SELECT %s || concat_ws(', ', %s) FROM %s GROUP BY %[2]s HAVING count(*) > 1 ORDER BY %[2]s LIMIT 1)",
			duck.Literal(message), strings.Join(quoted, ", "), duck.Ident(t.Name)))
	}
	var broken string
	err := db.QueryRowContext(ctx, "SELECT coalesce("+strings.Join(append(checks, "''"), ", ")+")").Scan(&broken)
	return broken, err
}
