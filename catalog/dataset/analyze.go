package dataset

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/collect"
	"github.com/weir/weir/internal/duck"
)

// Statistics says how much [AnalyzeWith] collects.
type Statistics uint8

const (
	// Full adds common values, histograms and sampled rows, which are users' data,
	// within [collect.Budget] for each table.
	Full Statistics = iota
	// Basic is the row count and each column's distinct count, NULL fraction,
	// range and width.
	Basic
)

// memoryLimit is how much of its work analysis keeps in memory. The rest spills.
var memoryLimit = duck.Option{Name: "memory_limit", Value: "2GiB"}

// Analyze is [AnalyzeWith] for [Basic] statistics.
func Analyze(ctx context.Context, dir string, progress Progress) (cat *catalog.Catalog, warnings []string, err error) {
	return AnalyzeWith(ctx, dir, Basic, progress)
}

// AnalyzeWith returns a catalog of the tables in the folder dir. Its counts are
// exact, and the same files give the same catalog. It declares no key and no NOT
// NULL: those are promises about tomorrow's data too, which only its owner can make.
//
// The warnings tell of CSV that may not have been read as it was meant, such as
// a column of numbers that one stray word has turned into text.
func AnalyzeWith(ctx context.Context, dir string, level Statistics, progress Progress) (cat *catalog.Catalog, warnings []string, err error) {
	all, others, err := discover(dir)
	if err != nil {
		return nil, nil, err
	}
	var leftOut []string
	for _, s := range others {
		leftOut = append(leftOut, filepath.Base(s.path))
	}
	if leftOut != nil {
		warnings = append(warnings, fmt.Sprintf("%s: left out, as neither Parquet nor named .csv: %s", dir, strings.Join(leftOut, ", ")))
	}
	if len(all) == 0 {
		return nil, warnings, fmt.Errorf("%s holds no tables: expected TABLE.csv, TABLE.parquet or TABLE/*.parquet", dir)
	}
	// DuckDB would run an IN list as a join, which loses the order of rows that samples go by.
	db, err := duck.Open(ctx, memoryLimit, duck.Option{Name: "disabled_optimizers", Value: "in_clause"})
	if err != nil {
		return nil, nil, err
	}
	defer db.Close()
	a := newAnalysis(level, len(all), progress)
	for _, files := range all {
		if _, err := find(dir, files.table, all); err != nil {
			return nil, nil, err
		}
		doubts, err := files.open(ctx, db, func(s *source) error {
			return a.add(ctx, s, &catalog.Table{Name: files.table, PartitionedBy: files.partitionedBy(s)})
		})
		warnings = append(warnings, doubts...)
		if err != nil {
			return nil, nil, err
		}
	}
	cat, err = a.finish(ctx)
	return cat, warnings, err
}

// analysis measures tables one by one, and samples them once it has seen all:
// which rows matter in one table depends on what the others refer to.
type analysis struct {
	level      Statistics
	tables     []measured
	candidates []*collect.Candidate

	progress    Progress
	done, steps int
}

func newAnalysis(level Statistics, tables int, progress Progress) *analysis {
	if level == Full {
		tables *= 2
	}
	return &analysis{level: level, steps: tables, progress: progress}
}

// add gives t the columns of s, with all their statistics but the sample.
func (a *analysis) add(ctx context.Context, s *source, t *catalog.Table) error {
	a.progress.report("analyzing "+t.Name, a.done, a.steps)
	m := measured{Table: t, db: s.db, relation: fmt.Sprintf(`"table %d"`, len(a.tables))}
	if err := s.typed(ctx, m); err != nil {
		return err
	}
	counts, err := m.measure(ctx, a.level == Full, func(columns int) {
		if columns > 0 {
			a.progress.report(fmt.Sprintf("analyzing %s, column %d of %d", t.Name, columns+1, len(t.Columns)), a.done, a.steps)
		}
	})
	if err != nil {
		return err
	}
	a.tables, a.done = append(a.tables, m), a.done+1
	if a.level == Basic {
		return nil
	}
	a.candidates = append(a.candidates, collect.Candidates(t, counts)...)
	return collect.Distribute(t, counts)
}

func (a *analysis) finish(ctx context.Context) (*catalog.Catalog, error) {
	cat, keys := &catalog.Catalog{}, collect.FindKeys(a.candidates)
	for _, m := range a.tables {
		if cat.Tables = append(cat.Tables, m.Table); a.level == Basic {
			continue
		}
		a.progress.report("sampling "+m.Name, a.done, a.steps)
		a.done++
		if err := m.sample(ctx, keys[m.Table]); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, fmt.Errorf("table %q: %s", m.Name, cause(err))
		}
	}
	return cat, cat.Validate()
}

// typed gives m the source's columns, and makes its relation. Text is parsed
// once and kept; other files are read in place.
func (s *source) typed(ctx context.Context, m measured) error {
	kind := "VIEW"
	if s.text {
		if _, err := s.db.ExecContext(ctx, "CREATE OR REPLACE TABLE parsed AS FROM "+s.relation); err != nil {
			return err
		}
		s.relation, kind = "parsed", "TABLE"
		if err := s.survey(ctx); err != nil {
			return err
		}
		if err := s.dropUnnamed(); err != nil {
			return err
		}
	}
	for i, c := range s.columns {
		typ, err := s.infer(ctx, c)
		if err == nil && c.inNanoseconds() {
			typ, err = s.nanosecondType(ctx, c)
			s.columns[i].stored = c.typ.DuckDB() // It is then cast with no second check.
		}
		if err != nil {
			return err
		}
		s.warnOfReading(c, typ)
		m.Columns = append(m.Columns, catalog.Column{Name: c.name, Type: typ})
	}
	if _, err := s.db.ExecContext(ctx, fmt.Sprintf("CREATE %s %s AS %s", kind, m.relation, s.converted(s.relation, s.columns, m.Columns, false))); err != nil {
		return err
	}
	if err := s.warnOfExponents(ctx, s.columns, m.Columns); err != nil {
		return err
	}
	return s.warnOfNullWords(ctx, m.relation, m.Columns)
}

// nanosecondType returns c's type if that holds its values, and otherwise Unknown, whose values stay as they are.
func (s *source) nanosecondType(ctx context.Context, c sourceColumn) (catalog.Type, error) {
	var finer int
	err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT count(%s) - count(%s) FROM %s", c.sql, s.convert(c, c.typ), s.relation)).Scan(&finer)
	if finer == 0 {
		return c.typ, err
	}
	s.warnf("column %q has nanoseconds in %d rows, which a %s cannot hold, so its type is unknown, and has few uses", c.name, finer, c.typ)
	return catalog.Type{}, err
}
