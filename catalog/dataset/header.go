package dataset

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
)

// This file decides whether the first line of a CSV file names its columns.

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return sameName(n, name) })
}

// namesNone reports whether no field of a line is the name of a column of t.
func namesNone(fields []string, t *catalog.Table) bool {
	return !slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return hasName(fields, c.Name) })
}

// checkAlike refuses a part that is not written like the widest of its table. It
// may lack columns, which are then NULL, but not have others in their place.
func checkAlike(p, widest csvPart, want *catalog.Table) error {
	lacks := func(a, b csvPart) []string {
		return slices.DeleteFunc(b.names(), func(name string) bool { return hasName(a.fields, name) })
	}
	switch own := lacks(widest, p); {
	case p.headerless != widest.headerless:
		return errors.New("only some of the files start with a header that names the catalog's columns")
	case len(p.fields) > 1 && p.padded() != widest.padded():
		return fmt.Errorf("its first line, %q, is not spaced like that of %s, %q: write all the files alike", p.header, widest.name, widest.header)
	case p.headerless && len(p.fields) != len(widest.fields):
		return fmt.Errorf("has %d fields, but %s has %d", len(p.fields), widest.name, len(widest.fields))
	case !p.headerless && len(own) > 0 && (want == nil || !namesNone(append(own, lacks(p, widest)...), want)):
		return fmt.Errorf("its header, %q, names other columns than that of %s, %q: give every file the same header", p.header, widest.name, widest.header)
	}
	return nil
}

// nameByPosition gives the columns of a file with no header the names of t's,
// in order. DuckDB calls them column0, column1 and so on, and puts the keys of
// folders last.
func (s *source) nameByPosition(ctx context.Context, t *catalog.Table) error {
	fields := len(s.columns)
	for fields > 0 && !unnamedColumn.MatchString(s.columns[fields-1].name) {
		fields--
	}
	wanted := slices.DeleteFunc(slices.Clone(t.Columns), func(c catalog.Column) bool {
		return slices.ContainsFunc(s.columns[fields:], func(key sourceColumn) bool { return sameName(key.name, c.Name) })
	})
	if fields == len(wanted)+1 { // as when each line ends with a separator
		var values int
		if err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT count(nullif(%s, '')) FROM %s", s.columns[fields-1].sql, s.relation)).Scan(&values); err != nil {
			return err
		} else if values == 0 {
			fields--
		}
	}
	const noHeader = "the first line names none of the catalog's columns"
	switch {
	case fields != len(wanted):
		return fmt.Errorf("%s, and has %d fields for their %d", noHeader, fields, len(wanted))
	case !slices.ContainsFunc(wanted, func(c catalog.Column) bool { return c.Type.Kind != catalog.Varchar && c.Type.Kind != catalog.Unknown }):
		// In any other column, a heading fails as a value.
		return errors.New(noHeader + ", and as all are text it may be a header or a row: add a header with the catalog's names")
	}
	for i, c := range wanted {
		s.columns[i].name = c.Name
	}
	return nil
}

var (
	unnamedColumn = regexp.MustCompile(`^column\d+$`)
	numberOrDate  = regexp.MustCompile(`^\s*[-+]?\d[-\d.,:/ T]*$`)
)

// checkHeader refuses a header that repeats a name or, if no catalog vouches
// for it, one that DuckDB takes for a row of values.
func (s *source) checkHeader(ctx context.Context, file string, d dialect, vouched bool) error {
	for i, name := range d.fields {
		if strings.TrimSpace(name) != "" && hasName(d.fields[:i], name) && vouched {
			return fmt.Errorf("the header names two columns %q", name)
		}
	}
	if vouched || !slices.ContainsFunc(d.fields, numberOrDate.MatchString) {
		return nil
	}
	var hasHeader bool
	err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT HasHeader FROM sniff_csv(%s, %s%s)", pathList([]string{file}), csvOptions, delimOption(d.separator))).Scan(&hasHeader)
	switch {
	case err != nil || hasHeader:
		return err
	case d.title != "":
		return orMalformed(file, "", fmt.Errorf("line %d has more fields than the lines above it", d.skipped+1))
	}
	return fmt.Errorf("the first line, %q, looks like a row and not a header: add a header, or give a catalog that names the columns", d.header)
}
