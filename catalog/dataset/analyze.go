package dataset

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// longestBound is the most bytes of a string that is kept as a min or max.
const longestBound = 32

// Analyze returns a catalog of the tables in the folder dir, with exact
// statistics. It declares no key and no NOT NULL: those are promises about
// tomorrow's data too, which only its owner can make.
//
// The warnings tell of CSV that may not have been read as it was meant, such as
// a column of numbers that one stray word has turned into text.
func Analyze(ctx context.Context, dir string, progress Progress) (cat *catalog.Catalog, warnings []string, err error) {
	all, err := discover(dir)
	if err != nil {
		return nil, nil, err
	}
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("%s holds no tables: expected TABLE.csv, TABLE.parquet or TABLE/*.parquet", dir)
	}
	db, err := duck.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer db.Close()
	cat = &catalog.Catalog{}
	for i, files := range all {
		progress.report("analyzing "+files.table, i, len(all))
		if _, err := find(all, dir, files.table); err != nil {
			return nil, nil, err
		}
		t := &catalog.Table{Name: files.table}
		err := files.open(ctx, db, func(s *source) error {
			err := s.analyze(ctx, t)
			for _, warning := range s.warnings {
				warnings = append(warnings, files.path+": "+warning)
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		cat.Tables = append(cat.Tables, t)
	}
	return cat, warnings, cat.Validate()
}

func (s *source) analyze(ctx context.Context, t *catalog.Table) error {
	if s.text { // parse the file once, not once for each column
		if _, err := s.db.ExecContext(ctx, "CREATE OR REPLACE TABLE parsed AS FROM "+s.relation); err != nil {
			return err
		}
		s.relation = "parsed"
		if err := s.warnOfEmptyRows(ctx); err != nil {
			return err
		}
	}
	for _, c := range s.columns {
		typ, err := s.infer(ctx, c)
		if err != nil {
			return err
		}
		t.Columns = append(t.Columns, catalog.Column{Name: c.name, Type: typ})
		if err := measure(ctx, s.db, "(SELECT "+s.convert(c, typ)+" AS v FROM "+s.relation+")", t, len(t.Columns)-1); err != nil {
			return err
		}
	}
	if s.text {
		return dropUnnamed(t)
	}
	return nil
}

// warnOfEmptyRows warns of lines of bare separators, which a spreadsheet leaves
// for a blank row, and a database writes for a row of NULLs.
func (s *source) warnOfEmptyRows(ctx context.Context) error {
	var empty int
	err := s.db.QueryRowContext(ctx, "SELECT count(*) FROM "+s.relation+" WHERE COLUMNS(*) IS NULL").Scan(&empty)
	if empty > 0 && len(s.columns) > 1 {
		s.warnf("lines with only empty fields count as rows of NULLs; it has %d", empty)
	}
	return err
}

// dropUnnamed removes the empty columns that a separator at the end of each line
// makes. Values under an empty heading mean that the first line is not the
// header, unless they are in the first column, where pandas puts its index.
func dropUnnamed(t *catalog.Table) error {
	unnamed := func(i int) bool { // DuckDB calls these column0, column1, ...
		digits, ok := strings.CutPrefix(t.Columns[i].Name, "column")
		n, err := strconv.Atoi(digits)
		return ok && err == nil && n == i
	}
	for i := len(t.Columns) - 1; i > 0 && !unnamed(0); i-- {
		if !unnamed(i) {
			continue
		}
		if *t.Columns[i].Distinct > 0 {
			return fmt.Errorf("the first line has no name for column %d: it must be the header, with nothing above it", i+1)
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
	}
	return nil
}

// measure fills in the row count of t and the statistics of one of its columns,
// from a relation whose one column is v.
func measure(ctx context.Context, db *sql.DB, relation string, t *catalog.Table, index int) error {
	c := &t.Columns[index]
	ordered, size := "NULL", "NULL"
	switch k := c.Type.Kind; {
	case k == catalog.Varchar:
		ordered, size = "v", "strlen(v)"
	case k == catalog.Blob:
		size = "octet_length(v)"
	case k == catalog.TimestampTZ:
		ordered = "CASE WHEN isfinite(v) THEN timezone('UTC', v) END"
	case k == catalog.Real || k == catalog.Double || k == catalog.Date || k == catalog.Timestamp:
		ordered = "CASE WHEN isfinite(v) THEN v END"
	case c.Type.Numeric():
		ordered = "v"
	}
	var rows, values, distinct float64
	var low, high sql.NullString
	var width sql.NullFloat64
	err := db.QueryRowContext(ctx, fmt.Sprintf(
		"SELECT count(*), count(v), count(DISTINCT v), min(%s)::varchar, max(%[1]s)::varchar, avg(%s::bigint) FROM %s",
		ordered, size, relation)).Scan(&rows, &values, &distinct, &low, &high, &width)
	if err != nil {
		return err
	}
	t.Rows, c.Distinct, c.NullFraction = &rows, &distinct, new(sixDigits((rows-values)/max(rows, 1)))
	if usableBound(c.Type, low.String) && usableBound(c.Type, high.String) {
		c.Min, c.Max = low.String, high.String
	}
	if width.Valid {
		c.Width = new(math.Round(width.Float64*100) / 100)
	}
	return nil
}

func usableBound(t catalog.Type, text string) bool {
	_, ok := t.Ordinal(text)
	return ok || t.Kind == catalog.Varchar && text != "" && len(text) <= longestBound
}

// sixDigits rounds to significant digits, so that a rare NULL is not lost.
func sixDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64)
	return rounded
}
