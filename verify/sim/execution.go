package sim

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
)

// Execution is a run whose caller schedules the sections. It holds the
// temporary tables that they write. It is not safe for concurrent use.
type Execution struct {
	// conn owns all intermediate tables, which end with it.
	conn   *sql.Conn
	opts   Options
	tables map[fragmenter.TableID]*store
	stores int
	// held, filters and totals are what running fragments have computed ahead: inputs,
	// runtime filters, and for each ranged window the table of its totals.
	held    map[*plan.Node]*store
	filters map[plan.FilterID]*filter
	totals  map[*plan.Window]string
	result  Result
	// written has the rows of the table writers, until the answer takes them.
	written *Answer
	// inTransaction is set once the clock has been stopped.
	inTransaction bool
}

// store is a table of intermediate rows. Besides the plan's columns it has
// target, the worker that holds the row, and if ordered is set, sender and
// position, the stream that sent the row and its place in that stream.
type store struct {
	name    string
	cols    props.ColSet
	ordered bool
	// lanes is set if there may be several senders.
	lanes bool
	// placed is set if the column place numbers the rows in their order.
	placed bool
	rows   int64
	// received counts, under [Options.Profile], the rows that an exchange gives each worker.
	received []int64
}

// everyWorker is the target of a row that all workers hold.
const everyWorker = -1

// Start begins an execution, which the caller must close.
func Start(ctx context.Context, db *sql.DB, opts Options) (*Execution, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	e := &Execution{conn: conn, opts: opts, tables: map[fragmenter.TableID]*store{}}
	e.held, e.filters, e.totals = map[*plan.Node]*store{}, map[plan.FilterID]*filter{}, map[*plan.Window]string{}
	if err := e.exec(ctx, "PRAGMA disable_optimizer"); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close frees the temporary tables.
func (e *Execution) Close() {
	// A connection that reports itself bad is closed, not returned to the pool.
	_ = e.conn.Raw(func(any) error { return driver.ErrBadConn })
}

// Section runs one section of p, whose needs must have run. It replaces the
// section's table, if there is one already. The plan may differ from call to
// call, provided that finished tables keep their ids and their columns' ids.
func (e *Execution) Section(ctx context.Context, p *fragmenter.Plan, id fragmenter.SectionID) error {
	if id < 0 || int(id) >= len(p.Sections) {
		return fmt.Errorf("the plan has no section %d", id)
	}
	if p.Unrunnable != "" {
		return errors.New(p.Unrunnable)
	}
	if p.Workers < 1 {
		return fmt.Errorf("the plan is for %d workers", p.Workers)
	}
	s := section{Execution: e, plan: p}
	_, err := s.run(ctx, p.Fragments[p.Sections[id].Fragments[0]], nil)
	return err
}

// Result returns what the sections run so far have found. A section that ran
// twice counts twice.
func (e *Execution) Result() *Result {
	r := e.result
	r.Exchanges, r.Work, r.Operators = slices.Clone(r.Exchanges), slices.Clone(r.Work), maps.Clone(r.Operators)
	r.Messages = slices.Clone(r.Messages)
	return &r
}

// Drop discards a temporary table, as a failure would. A section that reads it
// then fails until it is written again.
func (e *Execution) Drop(ctx context.Context, table fragmenter.TableID) error {
	t := e.tables[table]
	if t == nil {
		return nil
	}
	delete(e.tables, table)
	return e.exec(ctx, "DROP TABLE "+t.name)
}

// Observed is what a temporary table holds.
type Observed struct {
	Rows    int64
	Columns map[props.ColID]ObservedColumn
}

// ObservedColumn counts a column's NULLs, and its distinct values besides.
type ObservedColumn struct{ Distinct, Nulls int64 }

// Observe counts the rows of a temporary table, on all workers together, and
// the values of those of cols that it has.
func (e *Execution) Observe(ctx context.Context, table fragmenter.TableID, cols props.ColSet) (Observed, error) {
	t, err := e.table(table)
	if err != nil {
		return Observed{}, err
	}
	o := Observed{Rows: t.rows, Columns: map[props.ColID]ObservedColumn{}}
	for c := range cols.Intersect(t.cols).All() {
		var counts ObservedColumn
		query := fmt.Sprintf("SELECT count(DISTINCT %s), count(*) - count(%[1]s) FROM %s", sqlgen.Column(c), t.name)
		if err := e.conn.QueryRowContext(ctx, query).Scan(&counts.Distinct, &counts.Nulls); err != nil {
			return Observed{}, cause(ctx, err)
		}
		o.Columns[c] = counts
	}
	return o, nil
}

func (e *Execution) table(id fragmenter.TableID) (*store, error) {
	if t := e.tables[id]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("temporary table %d has not been written", id)
}

func (e *Execution) exec(ctx context.Context, statement string) error {
	_, err := e.conn.ExecContext(ctx, statement)
	return cause(ctx, err)
}

// count runs a statement that returns a number, as one that writes rows does.
func (e *Execution) count(ctx context.Context, statement string) (int64, error) {
	var n int64
	err := e.row(ctx, statement, &n)
	return n, err
}
