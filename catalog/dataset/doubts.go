package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

// This file finds well-formed CSV that different writers mean differently.

// eachRecord calls visit with each record of a file and the line where it starts.
func eachRecord(path, separator string, visit func(line int, fields []string)) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := records(f, separator)
	r.FieldsPerRecord, r.ReuseRecord = -1, true
	for {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		visit(line, fields)
	}
}

// checkJoinedLines warns of quotes around lines that would each be a row in a format
// with no quotes. It fails if they also each start with a number or date.
func (s *source) checkJoinedLines(path, separator string) error {
	var doubtful, likely int
	err := eachRecord(path, separator, func(at int, fields []string) {
		lines := strings.Split(strings.Join(fields, separator), "\n")
		rows, numbered := len(lines) > 1 && len(fields) > 1, true
		for _, line := range lines {
			first, _, _ := strings.Cut(line, separator)
			rows, numbered = rows && strings.Count(line, separator) == len(fields)-1, numbered && numberOrDate.MatchString(first)
		}
		if rows && numbered {
			likely = cmp.Or(likely, at)
		} else if rows {
			doubtful = cmp.Or(doubtful, at)
		}
	})
	if likely > 0 {
		return fmt.Errorf("line %d has a quote that may be text, or may join it to the next line: save the file as CSV with commas", likely)
	} else if doubtful > 0 {
		s.warnf("a quote in line %d is taken to join it to the next line, though each would be a row", doubtful)
	}
	return err
}

var copyEscape = regexp.MustCompile(`\\[\\bfnrtv0]`)

// checkEscapes refuses what looks like PostgreSQL's or MySQL's text dump with
// escapes: it has \N for a field, and every other backslash starts one.
func checkEscapes(path, separator string) error {
	var escaped error
	var null, literal bool
	err := eachRecord(path, separator, func(line int, fields []string) {
		for _, field := range fields {
			switch {
			case !strings.Contains(field, `\`):
			case field == `\N`:
				null = true
			case strings.Contains(copyEscape.ReplaceAllString(field, ""), `\`):
				literal = true
			case escaped == nil:
				escaped = fmt.Errorf("line %d has %s, which may be an escape of a database's text dump: save the file as CSV with commas", line, copyEscape.FindString(field))
			}
		}
	})
	if err == nil && null && !literal {
		return escaped
	}
	return err
}

// emptyIsNull reports whether the parts that may have "" for NULL have it, and no
// other. A bare NULL shows nothing in a row or a file's column that has no value,
// unless it is a blank line from a writer that quotes only at need.
func (s *source) emptyIsNull(ctx context.Context) (only bool, err error) {
	parts := slices.DeleteFunc(slices.Clone(s.parts), func(p csvPart) bool { return !p.mayQuoteNull() })
	if len(parts) == 0 {
		return false, nil
	}
	err = s.db.QueryRowContext(ctx, fmt.Sprintf(`SELECT coalesce(bool_or(quoted) AND NOT bool_or(bare), false)
		FROM (SELECT bool_or(v = '') AS quoted, count(v) BETWEEN 1 AND count(*) - 1 AS bare
			FROM (SELECT file, unnest(cells) AS v, generate_subscripts(cells, 1) AS place
				FROM (SELECT "the file" AS file, [*COLUMNS(* EXCLUDE "the file")] AS cells FROM %s) WHERE list_count(cells) > 0 OR %t)
			GROUP BY file, place)`,
		readCSV(parts, noKeys+withFile, false), !slices.ContainsFunc(parts, csvPart.quotesFreely))).Scan(&only)
	if only {
		s.warnf(`"" is taken as NULL, since the writer seems to quote empty fields and leaves none bare`)
	}
	return only, err
}

// warnOfReading warns of what may be lost or mistaken when c is read as type t.
func (s *source) warnOfReading(c sourceColumn, t catalog.Type) {
	if c.loss != "" {
		s.warnf("column %q %s", c.name, c.loss)
	} else if c.doubt != "" && t.Numeric() {
		s.warnf("column %q is taken as fractions, though %s", c.name, c.doubt)
	}
}

// findThousands marks the columns with a number such as 1.000, unless their other
// values show that the point is the decimal mark.
func (s *source) findThousands(ctx context.Context) error {
	var cells []string
	for _, c := range s.columns {
		cells = append(cells, c.sql)
	}
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT place::varchar, min(v) FILTER (grouped) AS example, bool_or(contains(v, ',')) AS commas
		FROM (SELECT *, regexp_full_match(v, '[-+]?[1-9]\d?\d?\.\d{3}') AS grouped
			FROM (SELECT unnest(range(%d)) AS place, trim(unnest([%s])) AS v FROM %s) WHERE contains(v, '.') OR contains(v, ','))
		GROUP BY place HAVING example IS NOT NULL AND (commas OR bool_and(grouped))`,
		len(cells), strings.Join(cells, ", "), s.relation))
	for _, row := range rows {
		place, _ := strconv.Atoi(row[0])
		if c := &s.columns[place]; !c.key {
			c.doubt = fmt.Sprintf("the point in %q may mark thousands in a file with semicolons: write numbers as 1234,5", row[1])
			c.commas = row[2] == "true"
		}
	}
	return err
}
