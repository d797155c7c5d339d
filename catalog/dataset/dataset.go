// Package dataset works with folders of table data, through embedded DuckDB.
//
// A folder holds each table as TABLE.csv, which may be compressed, TABLE.parquet, or a
// folder TABLE of such files, with Hive-style key=value folders inside if it likes. [Analyze]
// makes a catalog of a folder, [Load] puts its tables into a database, and
// [Generate] writes one with TPC-H or TPC-DS data.
//
// This package needs cgo.
package dataset

import (
	"context"
	"database/sql"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// Progress is told of each step as it starts, and how many are done. It may
// be nil.
type Progress func(step string, done, total int)

func (p Progress) report(step string, done, total int) {
	if p != nil {
		p(step, done, total)
	}
}

// Create makes the tables in the DuckDB database db, with no rows.
func Create(ctx context.Context, db *sql.DB, tables ...*catalog.Table) error {
	for _, t := range tables {
		columns := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			columns[i] = duck.Ident(c.Name) + " " + c.Type.DuckDB()
			if c.Type.Kind == catalog.Unknown || c.Type.Kind == catalog.State {
				columns[i] = duck.Ident(c.Name) + " varchar"
			}
		}
		if _, err := db.ExecContext(ctx, "CREATE TABLE "+duck.Ident(t.Name)+" ("+strings.Join(columns, ", ")+")"); err != nil {
			return err
		}
	}
	return nil
}

// queryStrings returns the rows of a query whose columns are text.
func queryStrings(ctx context.Context, db *sql.DB, query string) ([][]string, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var all [][]string
	for rows.Next() {
		row, dest := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			dest[i] = &row[i]
		}
		if err := rows.Scan(dest...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
