package dataset

import (
	"bytes"
	"context"
	"fmt"
	"slices"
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

// findMarks gives the columns their marks, or else a doubt.
func (s *source) findMarks(ctx context.Context, want *catalog.Table) error {
	var cells []string
	for _, c := range s.columns {
		cells = append(cells, c.sql)
	}
	rows, err := s.db.QueryContext(ctx, fmt.Sprintf(`SELECT place, bool_and(point), bool_and(comma), bool_or(contains(v, ',')), bool_or(contains(v, ',') AND contains(v, '.')),
			coalesce(min(v) FILTER (point AND comma AND contains(v, '.')), ''), coalesce(min(v) FILTER (point AND comma AND contains(v, ',')), '')
		FROM (SELECT *, regexp_full_match(v, '%s') AS point, regexp_full_match(v, '%s') AS comma
			FROM (SELECT unnest(range(%d)) AS place, trim(unnest([%s])) AS v FROM %s) WHERE contains(v, '.') OR contains(v, ','))
		WHERE point OR comma GROUP BY place`, withPoint, withComma, len(cells), strings.Join(cells, ", "), s.relation))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var place int
		var e markEvidence
		if err := rows.Scan(&place, &e.point, &e.comma, &e.commas, &e.both, &e.lonePoint, &e.loneComma); err != nil {
			return err
		}
		if c := &s.columns[place]; !c.key {
			s.chooseMarks(c, e, wantedType(want, c.name))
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

// chooseMarks weighs the evidence. Spreadsheets write semicolons where the comma is the decimal
// mark. Elsewhere 1,5 and 101,102 may be lists, unless the column is wanted as numbers.
func (s *source) chooseMarks(c *sourceColumn, e markEvidence, t catalog.Type) {
	semicolons := slices.ContainsFunc(s.parts, csvPart.hasSemicolons)
	others := slices.ContainsFunc(s.parts, func(p csvPart) bool { return !p.hasSemicolons() && len(p.fields) > 1 })
	doubt := func(mark, value string) {
		c.marks, c.commas = decimalComma, e.commas
		c.doubt = fmt.Sprintf("the %s in %q may mark thousands: write numbers with no such marks", mark, value)
	}
	switch declared := t.Numeric() && !semicolons && e.commas; {
	case semicolons && others && e.commas: // The files may differ in their marks too.
	case e.point && (e.both || declared && (!e.comma || !holdsThousandths(t) && e.lonePoint == "")):
		c.marks = commaThousands
	case e.comma && e.both:
		c.marks = pointThousands
	case e.lonePoint != "" && (e.commas || semicolons && e.comma):
		doubt("point", e.lonePoint)
	case e.loneComma != "" && (semicolons && (!e.comma || e.point && t.Integral()) || declared && e.point):
		doubt("comma", e.loneComma)
	case semicolons, declared && e.comma:
		c.marks = decimalComma
	}
}

func holdsThousandths(t catalog.Type) bool { return t.Floating() || t.Scale >= 3 }

func (p csvPart) hasSemicolons() bool { return p.separator == ";" }
