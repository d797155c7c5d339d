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
	"github.com/weir/weir/internal/duck"
)

// This file finds well-formed CSV that different writers mean differently.

var dumpEscape = regexp.MustCompile(`\\[\\bfnrtv0\n]`)

// checkDump looks for signs that a file is a database's text dump, in which a quote
// is text and every backslash starts an escape. Strong signs are an error.
func (s *source) checkDump(path string, d dialect) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := records(f, d.separator)
	r.FieldsPerRecord, r.ReuseRecord = -1, true
	var joined int
	var escape string
	var null, literal bool
	for {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		if rows, numbered := joinsRows(fields, d); numbered {
			return fmt.Errorf("line %d has a quote that may be text, or may join it to the next line: save the file as CSV with commas", line)
		} else if rows {
			joined = cmp.Or(joined, line)
		}
		for _, field := range fields {
			switch {
			case !strings.Contains(field, `\`):
			case field == `\N`:
				null = true
			case literal || strings.Contains(dumpEscape.ReplaceAllString(field, ""), `\`):
				literal = true
			case escape == "":
				escape = fmt.Sprintf("line %d has %s, which may be an escape of a database's text dump", line, strings.Replace(dumpEscape.FindString(field), "\n", " at its end", 1))
			}
		}
	}
	if joined > 0 {
		s.warnf("a quote in line %d is taken to join it to the next line, though each would be a row", joined)
	}
	switch {
	case escape == "" || literal:
	case d.mayBeDump && (null || d.headerless && d.separator != "|"):
		return errors.New(escape + ": save the file as CSV with commas")
	case d.mayBeDump || null:
		s.warnf("%s, and is taken as it stands", escape)
	}
	return nil
}

// joinsRows reports whether a record's lines would each be a row if quotes were
// text, and whether they also each start with a number or date.
func joinsRows(fields []string, d dialect) (rows, numbered bool) {
	lines := strings.Split(strings.Join(fields, d.separator), "\n")
	rows, numbered = d.mayBeDump && len(lines) > 1 && len(fields) > 1, true
	for _, line := range lines {
		first, _, _ := strings.Cut(line, d.separator)
		rows = rows && strings.Count(line, d.separator) == len(fields)-1
		numbered = rows && numbered && numberOrDate.MatchString(first)
	}
	return rows, numbered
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

// warnOfDefinition warns of what the table's definition means and its rows, once loaded, do not.
func (s *source) warnOfDefinition(have []sourceColumn, t *catalog.Table) {
	for _, caveat := range t.Caveats {
		s.warnf("%s", caveat)
	}
	var names []string
	for i, c := range t.Columns {
		if c.Type.Kind == catalog.Unknown && c.Declared == nil && have[i].typ.Kind == catalog.Varchar {
			names = append(names, strconv.Quote(c.Name))
		}
	}
	if len(names) > 0 {
		s.warnf("columns of a type that Weir does not know are compared and sorted as text, which is not the order of an enum or money, nor the equality of citext: %s", strings.Join(names, ", "))
	}
}

// warnOfNullWords warns of text columns of a relation that have no NULL, but a word
// that R or MySQL writes for one.
func (s *source) warnOfNullWords(ctx context.Context, relation string, columns []catalog.Column) error {
	words, found := `'NULL', 'null'`, []string{}
	if slices.ContainsFunc(s.parts, func(p csvPart) bool { return !p.quotesText }) {
		words += ", 'NA'"
	}
	for _, c := range columns {
		if from, _ := s.column(c.Name); s.text && !from.key && isFreeText(c.Type) {
			found = append(found, fmt.Sprintf("CASE WHEN count(%s) = count(*) THEN [%s, min(CASE WHEN %[1]s IN (%[3]s) THEN %[1]s::varchar END)] END", duck.Ident(c.Name), duck.Literal(from.name), words))
		}
	}
	if len(found) == 0 {
		return nil
	}
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf("SELECT w[1], w[2] FROM (SELECT unnest([%s]) AS w FROM %s) WHERE w[2] IS NOT NULL", strings.Join(found, ", "), relation))
	for _, row := range rows {
		s.warnf("column %q holds %s, which is taken as text: for no value, leave the field empty", row[0], row[1])
	}
	return err
}

// hasExponent is a quick test that spares most files the second reading by warnOfExponents.
func hasExponent(line []byte) bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	for i := 2; i < len(line); i++ {
		if line[i-1]|0x20 == 'e' && digit(line[i-2]) && (digit(line[i]) || line[i] == '+') {
			return true
		}
	}
	return false
}

// warnOfExponents warns of columns, wanted as numbers, that are whole numbers but for
// codes such as 12E3, or long ids as a spreadsheet rounds them.
func (s *source) warnOfExponents(ctx context.Context, have []sourceColumn, want []catalog.Column) error {
	const (
		code    = `\d+E\d+|\d\d+e\d+` // Programs write 1e16, 1E+16 or 1.0E16.
		rounded = `\d[.,]\d{5}E\+1[1-9]`
		whole   = `\d([.,]\d{1,5})?E\+[1-9]\d|\d+[eE]\d+`
	)
	var names, cells []string
	for i, c := range have {
		if s.exponents && want[i].Type.Numeric() {
			names, cells = append(names, duck.Literal(c.name)), append(cells, c.sql)
		}
	}
	if len(cells) == 0 {
		return nil
	}
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT name, min(v) FILTER (regexp_full_match(v, '%s|%s')) AS example
		FROM (SELECT name, trim(cell) AS v FROM (SELECT unnest([%s]) AS name, unnest([%s]) AS cell FROM %s) WHERE regexp_matches(cell, '[.,eE]'))
		GROUP BY name HAVING example IS NOT NULL AND bool_and(regexp_full_match(v, '%s')) ORDER BY name`,
		code, rounded, strings.Join(names, ", "), strings.Join(cells, ", "), s.relation, whole))
	for _, row := range rows {
		s.warnf("column %q is taken as numbers, though %q may be a code, or an id that a spreadsheet has rounded", row[0], row[1])
	}
	return err
}
