package dataset

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

// This file decides what the commas and points in a column of numbers mean.

// marks is a way to write numbers.
type marks uint8

const (
	decimalPoint   marks = iota // 1234.5
	decimalComma                // 1234,5
	commaThousands              // 1,234.5
	pointThousands              // 1.234,5
)

// These match the numbers whose decimal mark is a point, and a comma, with or without thousands.
const (
	withPoint = `[-+]?([1-9]\d?\d?(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?`
	withComma = `[-+]?([1-9]\d?\d?(\.\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?`
)

// plain returns SQL for the text v, with a number spelt as a cast takes it.
func (m marks) plain(v string) string {
	switch m {
	case decimalComma:
		return "replace(" + v + ", ',', '.')"
	case commaThousands:
		return fmt.Sprintf("CASE WHEN regexp_full_match(trim(%s), '%s') THEN replace(%[1]s, ',', '') ELSE %[1]s END", v, withPoint)
	case pointThousands:
		return fmt.Sprintf("CASE WHEN regexp_full_match(trim(%s), '%s') THEN translate(%[1]s, ',.', '.') ELSE %[1]s END", v, withComma)
	default:
		return v
	}
}

// hasNumberWithComma is a quick test that spares most files the reading by findMarks.
// It looks between quotes and the separators other than a comma.
func hasNumberWithComma(line []byte) bool {
	for rest := line; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\";\t|"+ctrlA)
		if end < 0 && len(rest) == len(line) {
			return false
		} else if end < 0 {
			end = len(rest)
		}
		field := bytes.TrimSpace(rest[:end])
		if len(bytes.TrimLeft(field, "0123456789,.+-eE")) == 0 && bytes.IndexByte(field, ',') > 0 && field[len(field)-1] != ',' {
			return true
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return false
}

// markEvidence is what the numbers of a column that have a comma or a point show.
type markEvidence struct {
	// point and comma are set if that could be the decimal mark of them all.
	point, comma bool
	// commas is set if one has a comma, and both if one has a point too.
	commas, both bool
	// lonePoint and loneComma are values such as 1.000 and 1,000, whose mark could be either.
	lonePoint, loneComma string
}

// findMarks gives the columns their marks, or else a doubt. It weighs each column's numbers
// in the whole table, and then in each file.
func (s *source) findMarks(ctx context.Context, want *catalog.Table) error {
	cells := make([]string, len(s.columns))
	for i, c := range s.columns {
		if cells[i] = c.sql; c.key {
			cells[i] = "NULL::varchar"
		}
	}
	rows, err := s.db.QueryContext(ctx, fmt.Sprintf(`SELECT place, coalesce(file, ''), bool_and(point), bool_and(comma), bool_or(contains(v, ',')), bool_or(contains(v, ',') AND contains(v, '.')),
			coalesce(min(v) FILTER (point AND comma AND contains(v, '.')), ''), coalesce(min(v) FILTER (point AND comma AND contains(v, ',')), '')
		FROM (SELECT *, regexp_full_match(v, '%s') AS point, regexp_full_match(v, '%s') AS comma
			FROM (SELECT "the file" AS file, unnest(range(%d)) AS place, trim(unnest([%s])) AS v FROM %s) WHERE contains(v, '.') OR contains(v, ','))
		WHERE point OR comma GROUP BY place, ROLLUP (file) ORDER BY 2`, withPoint, withComma, len(cells), strings.Join(cells, ", "), readCSV(s.parts, noKeys+withFile, false)))
	if err != nil {
		return err
	}
	defer rows.Close()
	parts := map[string]csvPart{}
	for _, p := range s.parts {
		parts[p.copy] = p
	}
	for rows.Next() {
		var place int
		var file string
		var e markEvidence
		if err := rows.Scan(&place, &file, &e.point, &e.comma, &e.commas, &e.both, &e.lonePoint, &e.loneComma); err != nil {
			return err
		}
		c := &s.columns[place]
		if t := wantedType(want, c.name); file == "" {
			c.reading = e.reading(s.parts, t)
		} else {
			c.reading = c.heldTo(parts[filepath.Clean(file)], e, t)
		}
	}
	return rows.Err()
}

// wantedType returns the type of a column of t, which may be nil, or else Unknown.
func wantedType(t *catalog.Table, name string) catalog.Type {
	if t != nil {
		if at := slices.IndexFunc(t.Columns, func(c catalog.Column) bool { return sameName(c.Name, name) }); at >= 0 {
			return t.Columns[at].Type
		}
	}
	return catalog.Type{}
}

// reading is how a column's numbers are taken.
type reading struct {
	marks marks
	// doubt, if set, says that a mark in the text may be one of thousands, and commas
	// that it cannot simply be taken for a decimal point.
	doubt  string
	commas bool
}

func doubtOf(mark, value string, commas bool) reading {
	return reading{decimalComma, fmt.Sprintf("the %s in %s may mark thousands: write numbers with no such marks", mark, value), commas}
}

// reading weighs the evidence of some files. Spreadsheets write semicolons where the comma is the
// decimal mark. Elsewhere 1,5 and 101,102 may be lists, unless the column is wanted as numbers.
func (e markEvidence) reading(parts []csvPart, t catalog.Type) reading {
	semicolons := slices.ContainsFunc(parts, csvPart.hasSemicolons)
	others := slices.ContainsFunc(parts, func(p csvPart) bool { return !p.hasSemicolons() && len(p.fields) > 1 })
	switch declared := t.Numeric() && !semicolons && e.commas; {
	case semicolons && others && e.commas: // The files may differ in their marks too.
	case e.point && (e.both || declared && (!e.comma || !holdsThousandths(t) && e.lonePoint == "")):
		return reading{marks: commaThousands}
	case e.comma && e.both:
		return reading{marks: pointThousands}
	case e.lonePoint != "" && (e.commas || semicolons && e.comma):
		return doubtOf("point", strconv.Quote(e.lonePoint), e.commas)
	case e.loneComma != "" && (semicolons && (!e.comma || e.point && t.Integral()) || declared && e.point):
		return doubtOf("comma", strconv.Quote(e.loneComma), e.commas)
	case semicolons, declared && e.comma:
		return reading{marks: decimalComma}
	}
	return reading{}
}

// heldTo returns a table's reading, or a doubt if that would make of 1,000 or 1.000 in
// one file what the file alone does not. Files may come from different writers.
func (r reading) heldTo(p csvPart, e markEvidence, t catalog.Type) reading {
	own := e.reading([]csvPart{p}, t)
	in := func(value string) string { return fmt.Sprintf("%q of %s", value, p.name) }
	switch {
	case r.doubt != "":
	case e.loneComma != "" && r.marks != decimalPoint && (own.doubt != "" || own.marks == decimalPoint || (own.marks == commaThousands) != (r.marks == commaThousands)):
		return doubtOf("comma", in(e.loneComma), true)
	case e.lonePoint != "" && (own.marks == pointThousands) != (r.marks == pointThousands):
		return doubtOf("point", in(e.lonePoint), true)
	case e.lonePoint != "" && own.doubt != "":
		return doubtOf("point", in(e.lonePoint), own.commas || r.marks != decimalComma)
	}
	return r
}

func holdsThousandths(t catalog.Type) bool { return t.Floating() || t.Scale >= 3 }

func (p csvPart) hasSemicolons() bool { return p.separator == ";" }
