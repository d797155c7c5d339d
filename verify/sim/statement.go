package sim

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"
)

// mayReadClock matches a call with no arguments, and the two others of DuckDB's
// that depend on the present time.
var mayReadClock = regexp.MustCompile(`"\(\)|"ag[eo]"\(`)

// rows runs a statement of the plan, and hands its result to read.
func (e *Execution) rows(ctx context.Context, statement string, read func(*sql.Rows) error) (err error) {
	defer func() { err = cause(ctx, err) }()
	// DuckDB's clock stands still in a transaction, so all workers and fragments
	// get one value of now(). A batch is for tiny tables, where commits take much of the time.
	if !e.inTransaction && (e.opts.Batch || mayReadClock.MatchString(statement)) {
		if err := e.exec(ctx, "BEGIN"); err != nil {
			return err
		}
		e.inTransaction = true
	}
	prepared, err := e.conn.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	// With its optimizer off, DuckDB also aggregates each window frame from
	// scratch, in quadratic time. It looks at the switch when a statement starts,
	// by when the plan is fixed. But one that reads a variable is planned again, which
	// would drop its meters and reorder its tests.
	if strings.Contains(statement, " OVER (") && !strings.Contains(statement, "getvariable(") {
		if err := e.exec(ctx, "PRAGMA enable_optimizer"); err != nil {
			return err
		}
		defer func() {
			if again := e.exec(context.WithoutCancel(ctx), "PRAGMA disable_optimizer"); err == nil {
				err = again
			}
		}()
	}
	rows, err := prepared.QueryContext(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return rows.Err()
}

// row runs a statement of the plan that returns one row.
func (e *Execution) row(ctx context.Context, statement string, dest ...any) error {
	return e.rows(ctx, statement, func(rows *sql.Rows) error {
		if !rows.Next() {
			return errors.Join(rows.Err(), sql.ErrNoRows)
		}
		return rows.Scan(dest...)
	})
}
