package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
)

// duckPlanner is the peer that bench measures against. It holds the tables of
// one catalog at a time, and makes each when a query first reads it.
type duckPlanner struct {
	dataDir string
	read    func(context.Context, *sql.DB, *catalog.Table) error
	db      *sql.DB
	catalog *catalog.Catalog
	made    map[string]bool
}

func (d *duckPlanner) close() {
	if d.db != nil {
		d.db.Close()
	}
}

// prepare makes the tables and views that q reads.
func (d *duckPlanner) prepare(ctx context.Context, q *query) (err error) {
	if q.textIn(frontend.DuckDB) == "" {
		return nil
	}
	if d.db == nil || d.catalog != q.catalog {
		d.close()
		d.catalog, d.made = q.catalog, map[string]bool{}
		if d.db, err = duck.Open(ctx); err != nil {
			return err
		}
	}
	bound, err := q.bind()
	if err != nil {
		return err
	}
	for n := range bound.Root.All() {
		if scan, ok := n.Op.(*plan.Scan); ok && !d.made[scan.Table.Name] {
			if err := d.makeTable(ctx, scan.Table); err != nil {
				return err
			}
			d.made[scan.Table.Name] = true
		}
	}
	if q.catalog != nil {
		for _, v := range q.catalog.Views {
			d.tryView(ctx, v)
		}
	}
	return nil
}

// tryView makes a view if it is one query over tables that are there. Should q
// need one that is not, explain says so.
func (d *duckPlanner) tryView(ctx context.Context, v *catalog.View) {
	if _, err := frontend.Parse(v.SQL, d.catalog); err != nil || d.made[v.Name] {
		return
	}
	head := duck.Ident(v.Name)
	if len(v.Columns) > 0 {
		quoted := make([]string, len(v.Columns))
		for i, name := range v.Columns {
			quoted[i] = duck.Ident(name)
		}
		head += "(" + strings.Join(quoted, ", ") + ")"
	}
	_, err := d.db.ExecContext(ctx, "CREATE VIEW "+head+" AS "+v.SQL)
	d.made[v.Name] = err == nil
}

func (d *duckPlanner) makeTable(ctx context.Context, t *catalog.Table) error {
	if d.dataDir != "" {
		return d.read(ctx, d.db, t)
	}
	if err := dataset.Create(ctx, d.db, t); err != nil {
		return err
	}
	const most = 10_000
	rows := int(min(*cmp.Or(t.Rows, new(float64(most))), most))
	values := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		values[i] = standIn(c, rows)
	}
	_, err := d.db.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s SELECT %s FROM range(%d) AS r(i)", duck.Ident(t.Name), strings.Join(values, ", "), rows))
	return err
}

// standIn returns SQL for the value of c in row i. The values span the column's
// range, or a wide one, so that DuckDB's statistics rule out no filter that real
// data would pass.
func standIn(c catalog.Column, rows int) string {
	between := func(low, high float64) string {
		from, hasMin := c.Type.Ordinal(c.Min)
		to, hasMax := c.Type.Ordinal(c.Max)
		if !hasMin || !hasMax {
			from, to = low, high
		}
		return fmt.Sprintf("%g::double + %g::double * i / %d", from, to-from, max(rows-1, 1))
	}
	value := "NULL"
	switch k := c.Type.Kind; {
	case c.Type.Numeric():
		value = between(-100, 1e6)
	case c.Type.HasDate():
		value = "make_timestamp(((" + between(0, 36500) + ") * 86400)::bigint * 1000000)"
	case k == catalog.Boolean:
		value = "i % 2 = 0"
	case k == catalog.Varchar:
		value = "CASE i WHEN 0 THEN '' WHEN 1 THEN chr(65533) ELSE i::varchar END"
	}
	if !c.NotNull {
		value = "CASE WHEN i <> 2 THEN " + value + " END"
	}
	if c.Type.Kind == catalog.Unknown || c.Type.Kind == catalog.State {
		return value
	}
	return fmt.Sprintf("TRY_CAST(%s AS %s)", value, c.Type.DuckDB())
}

// explain times DuckDB from the text of q to its plan.
func (d *duckPlanner) explain(ctx context.Context, q *query) (time.Duration, error) {
	if q.sql == "" {
		return 0, errors.New("it does not read Substrait")
	}
	if q.dialect != frontend.DuckDB {
		return 0, errors.New("it does not read Trino's dialect")
	}
	var kind, text string
	start := time.Now()
	err := d.db.QueryRowContext(ctx, "EXPLAIN (FORMAT JSON) "+q.sql).Scan(&kind, &text)
	return time.Since(start), err
}
