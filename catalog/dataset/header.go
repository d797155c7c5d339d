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
	if fields != len(wanted) {
		return fmt.Errorf("%s, and has %d fields for their %d", noHeader, fields, len(wanted))
	}
	// A heading fails as a value, unless it is blank or its column is text.
	var proven bool
	for _, p := range s.parts {
		for i, c := range wanted[:min(len(wanted), len(p.fields))] {
			proven = proven || !isFreeText(c.Type) && c.Type.Kind != catalog.Unknown && strings.TrimSpace(p.fields[i]) != ""
		}
	}
	if first := s.parts[0]; !proven {
		return errors.New(noHeader + ", and as all its values are text it may be a header or a row: add a header with the catalog's names")
	} else if len(first.fields) > 1 && slices.EqualFunc(first.fields, s.columns[:fields], func(f string, c sourceColumn) bool { return "column"+f == c.name }) {
		s.warnf("the first line, %q, is taken as a row, though pandas writes such a header", first.header)
	}
	for i, c := range wanted {
		s.columns[i].name = c.Name
	}
	return nil
}

var (
	unnamedColumn = regexp.MustCompile(`^column\d+$`)
	numberOrDate  = regexp.MustCompile(`^\s*[-+]?\d[-\d.,:/ T]*$`)
	yearHeading   = regexp.MustCompile(`^\s*(19|20)\d\d\s*$`)
)

// checkRepeats tells of a name that two columns have. DuckDB renames the second, so
// a catalog, which may be nil, must not ask for the one name alone.
func (s *source) checkRepeats(names []string, want *catalog.Table) error {
	for i, name := range names {
		switch name = strings.TrimSpace(name); {
		case name == "" || !hasName(names[:i], name):
		case hasName(names, name+"_1"), want != nil && namesNone([]string{name + "_1"}, want) && !namesNone([]string{name}, want):
			return fmt.Errorf("two columns are named %q", name)
		case want == nil || !namesNone([]string{name + "_1"}, want):
			s.warnf("two columns are named %q, so the second is %q", name, name+"_1")
		}
	}
	return nil
}

// checkHeader refuses a header that repeats a name of want's or, if no catalog
// vouches for it, one that DuckDB takes for a row of values.
func (s *source) checkHeader(ctx context.Context, file string, d dialect, want *catalog.Table) error {
	if err := s.checkRepeats(d.fields, want); err != nil {
		return err
	}
	numbers := slices.DeleteFunc(d.names(), func(name string) bool { return !numberOrDate.MatchString(name) })
	if want != nil || len(numbers) == 0 {
		return nil
	}
	var hasHeader bool
	err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT HasHeader FROM sniff_csv(%s, %s, nullstr = [%s])", pathList([]string{file}), d.options(), nullMarks)).Scan(&hasHeader)
	switch {
	case err != nil || hasHeader:
		return err
	case len(numbers) > 1 && !slices.ContainsFunc(numbers, func(n string) bool { return !yearHeading.MatchString(n) }):
		s.warnf("the first line, %q, is taken as a header of years, though it may be a row", d.header)
		return nil
	case d.title != "":
		return orMalformed(file, "", fmt.Errorf("line %d has more fields than the lines above it", d.skipped+1))
	}
	return fmt.Errorf("the first line, %q, looks like a row and not a header: add a header, or give a catalog that names the columns", d.header)
}

// dropUnnamed removes the empty columns that a separator at the end of each line
// makes. Values under an empty heading mean that the first line is not the
// header, unless most columns have one, or it starts with none, as where pandas puts its index.
func (s *source) dropUnnamed() error {
	unnamed := func(c sourceColumn) bool {
		return unnamedColumn.MatchString(c.name) && !c.key && !slices.ContainsFunc(s.parts, func(p csvPart) bool { return hasName(p.fields, c.name) })
	}
	first := s.columns[0]
	if unnamed(first) && slices.ContainsFunc(s.parts, func(p csvPart) bool { return len(p.names()) > 0 }) {
		return nil
	}
	s.columns = slices.DeleteFunc(s.columns, func(c sourceColumn) bool {
		_, filled := s.surveys[c.sql]
		return unnamed(c) && !filled && c != first
	})
	named := len(slices.DeleteFunc(slices.Clone(s.columns), unnamed))
	for i, c := range s.columns {
		switch {
		case i == 0 || !unnamed(c):
		case 2*named <= len(s.columns):
			return fmt.Errorf("the first line has no name for column %d: it must be the header, with nothing above it", i+1)
		default:
			s.warnf("the header has no name for column %d, so it is %q", i+1, c.name)
		}
	}
	return nil
}
