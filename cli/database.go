package cli

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
)

// database holds the tables of --data, each from when it is first needed.
type database struct {
	*sql.DB
	dir      string
	progress dataset.Progress
	loaded   map[string]*catalog.Table
}

// openDatabase returns an empty database, which the caller must close.
func (a *app) openDatabase(ctx context.Context) (*database, error) {
	db, err := duck.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &database{DB: db, dir: a.dataDir, progress: a.progress, loaded: map[string]*catalog.Table{}}, nil
}

// load reads the tables that the trees scan.
func (d *database) load(ctx context.Context, roots ...*plan.Node) error {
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
		if err := dataset.Load(ctx, d.DB, d.dir, t); err != nil {
			return err
		}
		d.loaded[t.Name] = t
	}
	return nil
}

// samePromises reports whether data that was loaded for a also serves b.
func samePromises(a, b *catalog.Table) bool {
	return slices.Equal(a.PrimaryKey, b.PrimaryKey) && slices.EqualFunc(a.Columns, b.Columns, func(x, y catalog.Column) bool {
		return x.Name == y.Name && x.Type == y.Type && x.NotNull == y.NotNull
	})
}
