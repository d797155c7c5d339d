package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/verify/sim"
)

// database holds the tables of --data, each from when it is first needed.
type database struct {
	*sql.DB
	dir      string
	progress dataset.Progress
	read     func(context.Context, *sql.DB, *catalog.Table) error
	loaded   map[string]*catalog.Table
	options  []duck.Option
}

// A database may take defaultMemoryLimit bytes, and spill spillFactor times its
// limit to disk.
const (
	defaultMemoryLimit = 2 << 30
	spillFactor        = 8
)

// memoryFlag gives cmd --memory-limit.
func (a *app) memoryFlag(cmd *cobra.Command) {
	cmd.Flags().Func("memory-limit", "keep the data within `SIZE` of memory, and spill 8 times that to disk (default 2GB)", func(text string) (err error) {
		// Sizes are binary, as in settings.
		a.memoryLimit, err = humanize.ParseBytes(decimalUnit.ReplaceAllString(text, "${1}iB"))
		if err != nil || a.memoryLimit < 16<<20 || a.memoryLimit > 1<<50 {
			return errors.New("expected a size of at least 16MB, such as 8GB")
		}
		return nil
	})
}

var decimalUnit = regexp.MustCompile(`(?i)([kmgt])b?$`)

// pastLimit rewords an error that comes of --memory-limit.
func (a *app) pastLimit(err error) error {
	if e, ok := errors.AsType[*duckdb.Error](err); ok && e.Type == duckdb.ErrorTypeOutOfMemory || errors.Is(err, sim.ErrTooLarge) {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("the query needs more than the --memory-limit of %s (%s)", humanize.IBytes(cmp.Or(a.memoryLimit, defaultMemoryLimit)), cause)
	}
	return err
}

// openDatabase returns an empty database, which the caller must close.
func (a *app) openDatabase(ctx context.Context) (*database, error) {
	limit := cmp.Or(a.memoryLimit, defaultMemoryLimit)
	d := &database{dir: a.dataDir, progress: a.progress, read: a.loadTable, options: []duck.Option{
		{Name: "memory_limit", Value: fmt.Sprint(limit, "B")},
		{Name: "max_temp_directory_size", Value: fmt.Sprint(spillFactor*limit, "B")},
	}}
	if err := d.open(ctx); err != nil {
		return nil, err
	}
	return d, nil
}

// open makes d an empty database.
func (d *database) open(ctx context.Context) error {
	db, err := duck.Open(ctx, d.options...)
	if err == nil {
		d.DB, d.loaded = db, map[string]*catalog.Table{}
	}
	return err
}

// Close closes the database that d is by then.
func (d *database) Close() error { return d.DB.Close() }

// revive starts anew if d answers no more. After an internal error DuckDB refuses every
// statement, which would fail all later queries for the fault of one.
func (d *database) revive(ctx context.Context) error {
	if _, err := d.ExecContext(ctx, "SELECT 1"); err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	_ = d.Close() // Its tables can be read again.
	return d.open(ctx)
}

// load reads the tables that the trees scan.
func (d *database) load(ctx context.Context, roots ...*plan.Node) error {
	if err := d.revive(ctx); err != nil {
		return err
	}
	var tables []*catalog.Table
	for _, root := range roots {
		for n := range root.All() {
			if scan, ok := n.Op.(*plan.Scan); ok && !slices.Contains(tables, scan.Table) {
				tables = append(tables, scan.Table)
			}
		}
	}
	for i, t := range tables {
		if have := d.loaded[t.Name]; have != nil && samePromises(have, t) {
			continue
		}
		if d.dir == "" {
			return usagef("table %s needs data: give --data DIR ('explore generate' makes some)", t.Name)
		}
		d.progress(fmt.Sprint("loading ", t.Name), i, len(tables))
		delete(d.loaded, t.Name)
		if _, err := d.ExecContext(ctx, "DROP TABLE IF EXISTS "+duck.Ident(t.Name)); err != nil {
			return err
		}
		if err := d.read(ctx, d.DB, t); err != nil {
			return err
		}
		d.loaded[t.Name] = t
	}
	return nil
}

// defineViews gives DuckDB those views of a catalog whose tables are loaded.
func (d *database) defineViews(ctx context.Context, cat *catalog.Catalog) {
	// A view may read one that is listed after it.
	for left, before := slices.Clone(cat.Views), -1; len(left) != before; {
		before = len(left)
		left = slices.DeleteFunc(left, func(v *catalog.View) bool {
			heading := duck.Ident(v.Name)
			if len(v.Columns) > 0 {
				names := make([]string, len(v.Columns))
				for i, name := range v.Columns {
					names[i] = duck.Ident(name)
				}
				heading += " (" + strings.Join(names, ", ") + ")"
			}
			// The function query takes nothing but one SELECT.
			_, err := d.ExecContext(ctx, "CREATE OR REPLACE VIEW "+heading+" AS FROM query("+duck.Literal(v.SQL)+")")
			return err == nil
		})
	}
}

// samePromises reports whether data that was loaded for a also serves b.
func samePromises(a, b *catalog.Table) bool {
	return slices.Equal(a.PrimaryKey, b.PrimaryKey) && slices.EqualFunc(a.Columns, b.Columns, func(x, y catalog.Column) bool {
		return x.Name == y.Name && x.Type == y.Type && x.NotNull == y.NotNull
	})
}
