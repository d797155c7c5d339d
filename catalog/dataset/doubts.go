package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file finds well-formed CSV that different writers mean differently.

var copyEscape = regexp.MustCompile(`\\[\\bfnrtv0]`)

// checkUnquoted refuses a file with tabs or bars that may be of a format with no
// quotes, if that would give other values. Such are PostgreSQL's and MySQL's text dumps.
func checkUnquoted(path string, d dialect) error {
	if d.separator != "\t" && d.separator != "|" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := records(f, d.separator)
	r.FieldsPerRecord, r.ReuseRecord = -1, true
	var escaped error
	dump, literal := d.headerless, false
	for {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) && dump && !literal {
			return escaped
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, field := range fields {
			switch line, _ := r.FieldPos(i); {
			case strings.Contains(field, "\n") && isRows(fields, d.separator):
				return fmt.Errorf("line %d has a quote that may be text, or may join it to the next line: save the file as CSV with commas", line)
			case !strings.Contains(field, `\`):
			case field == `\N`:
				dump = true
			case strings.Contains(copyEscape.ReplaceAllString(field, ""), `\`):
				literal = true
			case escaped == nil:
				escaped = fmt.Errorf("line %d has %s, which may be an escape of a database's text dump: save the file as CSV with commas", line, copyEscape.FindString(field))
			}
		}
	}
}

// isRows reports whether each line of a record has as many fields as the whole.
func isRows(fields []string, separator string) bool {
	lines := strings.Split(strings.Join(fields, separator), "\n")
	return len(fields) > 1 && !slices.ContainsFunc(lines, func(line string) bool { return strings.Count(line, separator) != len(fields)-1 })
}

// emptyIsNull reports whether "" is the only NULL that a relation's files have.
func (s *source) emptyIsNull(ctx context.Context, relation string) (only bool, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT coalesce(bool_or(v = '') AND count(v) = count(*), false) FROM (SELECT unnest([*COLUMNS(*)]) AS v FROM "+relation+")").Scan(&only)
	return only, err
}

// findThousands marks the columns with a number such as 1.000, unless their other
// values show that the point is the decimal mark.
func (s *source) findThousands(ctx context.Context) error {
	var cells []string
	for _, c := range s.columns {
		cells = append(cells, c.sql)
	}
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT place::varchar, min(v) FILTER (grouped) AS example
		FROM (SELECT *, regexp_full_match(v, '[-+]?[1-9]\d?\d?\.\d{3}') AS grouped
			FROM (SELECT unnest(range(%d)) AS place, trim(unnest([%s])) AS v FROM %s) WHERE contains(v, '.') OR contains(v, ','))
		GROUP BY place HAVING example IS NOT NULL AND (bool_or(contains(v, ',')) OR bool_and(grouped))`,
		len(cells), strings.Join(cells, ", "), s.relation))
	for _, row := range rows {
		place, _ := strconv.Atoi(row[0])
		if c := &s.columns[place]; !c.key {
			c.doubt = fmt.Sprintf("the point in %q may mark thousands in a file with semicolons: write numbers as 1234,5", row[1])
		}
	}
	return err
}
