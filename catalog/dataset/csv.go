package dataset

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// csvOptions are what DuckDB's reader is not to guess.
const csvOptions = `comment = '', compression = 'none', new_line = '\n'`

// nullMarks lists the fields that are NULL in any CSV file.
const nullMarks = `'', '\N'`

// csvPart is one of a table's files.
type csvPart struct {
	dialect
	// name is its path from the table's folder, and copy the path that DuckDB reads.
	name, copy string
}

func (p csvPart) fault(err error) error {
	if p.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.name, err)
}

// openCSV makes s read the files, through copies in scratch.
func (s *source) openCSV(ctx context.Context, from stored, scratch string) (err error) {
	parts := make([]csvPart, len(from.files))
	for i, f := range from.files {
		p := &parts[i]
		p.name = from.relative(f)
		p.copy = filepath.Join(scratch, filepath.Base(from.path), p.name)
		if p.dialect, err = s.prepareCSV(ctx, from, f, p.copy); err != nil {
			return p.fault(err)
		}
	}
	if parts = slices.DeleteFunc(parts, func(p csvPart) bool { return p.empty }); len(parts) == 0 {
		if from.want == nil {
			return errors.New("is empty: a CSV file needs a header line")
		}
		s.warnf("is empty, and is taken as a table with no rows")
		return nil
	}
	widest := slices.MaxFunc(parts, func(a, b csvPart) int { return len(a.names()) - len(b.names()) })
	if !widest.blank && !widest.headerless {
		parts = slices.DeleteFunc(parts, func(p csvPart) bool { return p.blank })
	}
	for _, p := range parts {
		if err := checkAlike(p, widest, from.want); err != nil {
			return p.fault(err)
		}
	}
	if s.emptyRows > 0 && from.want != nil && required(from.want) != nil {
		s.warnf("lines with only empty fields are skipped if they break a key or NOT NULL; it has %d", s.emptyRows)
	} else if s.emptyRows > 0 {
		s.warnf("lines with only empty fields count as rows; it has %d", s.emptyRows)
	}
	s.padded = widest.padded()
	s.parts = parts
	quotedNulls, err := s.emptyIsNull(ctx)
	if err != nil {
		return err
	}
	if err := s.read(ctx, from, func(options string) string { return readCSV(parts, options, quotedNulls) }); err != nil {
		return err
	}
	if widest.headerless {
		if err := s.nameByPosition(ctx, from.want); err != nil {
			return err
		}
	}
	if s.commas || slices.ContainsFunc(parts, csvPart.hasSemicolons) {
		return s.findMarks(ctx, from.want)
	}
	return nil
}

// orFaultyPart returns the fault of the first part that DuckDB cannot read, or else err.
func (s *source) orFaultyPart(ctx context.Context, err error) error {
	for _, p := range s.parts {
		if _, err := s.db.ExecContext(ctx, "SELECT count(*) FROM "+readCSV([]csvPart{p}, noKeys, false)); err != nil && ctx.Err() == nil {
			return p.fault(orMalformed(p.copy, p.separator, err))
		}
	}
	return err
}

// readCSV returns a relation of the parts. With quotedNulls, "" is NULL in those
// whose writer may have meant that.
func readCSV(parts []csvPart, options string, quotedNulls bool) string {
	var queries []string
	paths := map[string][]string{} // by the query that reads them, with %s in their place
	for _, p := range parts {
		cells, header, nulls := "COLUMNS(*)", "true", nullMarks
		if p.quotesText {
			nulls += ", 'NA'"
		}
		if quotedNulls && p.mayQuoteNull() {
			cells = "nullif(COLUMNS(*), '')"
		}
		if p.headerless {
			header = "false, skip = 0"
		}
		query := fmt.Sprintf("SELECT %s FROM read_csv([%%s], %s, header = %s, nullstr = [%s], all_varchar = true, allow_quoted_nulls = false, union_by_name = %t, %s)",
			cells, p.options(), header, nulls, len(parts) > 1, options)
		if paths[query] == nil {
			queries = append(queries, query)
		}
		paths[query] = append(paths[query], p.copy)
	}
	for i, query := range queries {
		queries[i] = fmt.Sprintf(query, pathList(paths[query]))
	}
	return "(" + strings.Join(queries, " UNION ALL BY NAME ") + ")"
}

// prepareCSV copies one file and checks it. Only a catalog's columns can stand in
// for a header.
func (s *source) prepareCSV(ctx context.Context, from stored, file, to string) (d dialect, err error) {
	seen, err := copyText(file, to)
	if err != nil {
		return d, err
	}
	if info, err := os.Stat(to); err == nil && info.Size() == 0 {
		return dialect{empty: true}, nil
	}
	if d, err = s.sniff(ctx, to, seen.separator, from.wantedOf(file)); err != nil {
		return d, err
	}
	if len(d.fields) > 1 {
		s.emptyRows += seen.emptyRows
	} else if seen.endsBlank && !d.blank {
		s.warnf("has one column, so the blank lines at its end count as NULL")
	}
	s.exponents, s.commas = s.exponents || seen.exponent, s.commas || seen.comma
	d.headerless = from.want != nil && namesNone(d.fields, from.want)
	if seen.dumpNull || d.mayBeDump && (seen.backslash || seen.joinedLines) {
		if err := s.checkDump(to, d); err != nil {
			return d, err
		}
	}
	if d.headerless {
		return d, nil
	}
	if seen.repeat > 0 && d.title == "" && len(d.names()) > 1 {
		return d, fmt.Errorf("line %d is the same as the first, which is taken as the header: if files were joined, remove it or keep them apart in a folder", seen.repeat)
	}
	if d.title != "" {
		s.warnf("the header is taken to be line %d, %q, since the lines above it have other numbers of fields", d.skipped+1, d.header)
	}
	return d, s.checkHeader(ctx, to, d, from.want)
}
