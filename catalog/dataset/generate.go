package dataset

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// CatalogFile is the name of a folder's own catalog.
const CatalogFile = "catalog.json"

// The scale factors that [Generate] accepts.
const (
	MinScale = 0.001
	MaxScale = 100
)

// Generate writes the tables of the benchmark "tpch" or "tpcds" into the folder
// dir, as Parquet files with a [CatalogFile]. The data comes from DuckDB's dbgen
// and dsdgen, at a scale factor from 0.001 to 100. The catalog has [Full]
// statistics, and the benchmark's primary keys and NOT NULL wherever the data
// bears them out. Files already in dir are replaced only once all are made.
func Generate(ctx context.Context, benchmark string, scale float64, dir string, progress Progress) error {
	b, ok := benchmarkNamed(benchmark)
	if !ok {
		return fmt.Errorf("unknown benchmark %q: expected tpch or tpcds", benchmark)
	}
	if !(scale >= MinScale && scale <= MaxScale) {
		return fmt.Errorf("scale must be from %v to %v, not %v", MinScale, MaxScale, scale)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".generating-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := b.generate(ctx, scale, staging, progress); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	}
	files, err := os.ReadDir(staging)
	for _, f := range files {
		if err := os.Rename(filepath.Join(staging, f.Name()), filepath.Join(dir, f.Name())); err != nil {
			return err
		}
	}
	return err
}

// benchmark is a data generator of DuckDB's, and what its specification promises.
type benchmark struct {
	generator string
	// keys returns the primary key of each table.
	keys func(context.Context, *sql.DB) (map[string][]string, error)
	// notNull reports whether a column may never be NULL.
	notNull func(key []string, column string) bool
}

func benchmarkNamed(name string) (benchmark, bool) {
	switch strings.ToLower(name) {
	case "tpch":
		return benchmark{"dbgen", tpchKeys, func([]string, string) bool { return true }}, true
	case "tpcds":
		return benchmark{"dsdgen", tpcdsKeys, tpcdsNotNull}, true
	}
	return benchmark{}, false
}

func tpchKeys(context.Context, *sql.DB) (map[string][]string, error) {
	return map[string][]string{
		"customer": {"c_custkey"},
		"lineitem": {"l_orderkey", "l_linenumber"},
		"nation":   {"n_nationkey"},
		"orders":   {"o_orderkey"},
		"part":     {"p_partkey"},
		"partsupp": {"ps_partkey", "ps_suppkey"},
		"region":   {"r_regionkey"},
		"supplier": {"s_suppkey"},
	}, nil
}

// tpcdsKeys reads the keys off empty tables, as filling tables with keys is slow.
func tpcdsKeys(ctx context.Context, db *sql.DB) (map[string][]string, error) {
	if _, err := db.ExecContext(ctx, "CREATE SCHEMA keyed; CALL dsdgen(sf = 0, keys = true, schema = 'keyed')"); err != nil {
		return nil, err
	}
	rows, err := queryStrings(ctx, db,
		"SELECT table_name, array_to_string(constraint_column_names, ' ') FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY'")
	keys := map[string][]string{}
	for _, row := range rows {
		keys[row[0]] = strings.Fields(row[1])
	}
	return keys, err
}

// tpcdsNotNull holds for primary keys, and for the business key x_id of a
// dimension whose surrogate key is x_sk.
func tpcdsNotNull(key []string, column string) bool {
	stem, isID := strings.CutSuffix(column, "_id")
	return slices.Contains(key, column) || isID && slices.Equal(key, []string{stem + "_sk"})
}

func (b benchmark) generate(ctx context.Context, scale float64, dir string, progress Progress) error {
	db, err := duck.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	keys, err := b.keys(ctx, db)
	if err != nil {
		return err
	}
	a := newAnalysis(Full, len(keys), progress)
	progress.report("generating", 0, a.steps+1)
	a.done, a.steps = 1, a.steps+1
	if _, err := db.ExecContext(ctx, fmt.Sprintf("CALL %s(sf = %v)", b.generator, scale)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		if err := b.describe(ctx, db, a, name, keys[name]); err != nil {
			return err
		}
		file := duck.Literal(filepath.Join(dir, name+".parquet"))
		if _, err := db.ExecContext(ctx, fmt.Sprintf("COPY %s TO %s (FORMAT parquet)", duck.Ident(name), file)); err != nil {
			return err
		}
	}
	cat, err := a.finish(ctx)
	if err != nil {
		return err
	}
	data, err := cat.MarshalJSON()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, CatalogFile), append(data, '\n'), 0o666)
}

// describe measures a generated table. At tiny scales the generators repeat
// some keys, which are then left out.
func (b benchmark) describe(ctx context.Context, db *sql.DB, a *analysis, name string, key []string) error {
	t := &catalog.Table{Name: name, PrimaryKey: key}
	src := &source{db: db, relation: duck.Ident(name)}
	var err error
	if src.columns, err = src.describe(ctx, src.relation); err != nil {
		return err
	}
	if err := a.add(ctx, src, t); err != nil {
		return err
	}
	broken, err := brokenPromise(ctx, db, t)
	if broken != "" {
		t.PrimaryKey = nil
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		c.NotNull = b.notNull(key, c.Name) && *c.NullFraction == 0
	}
	return err
}
