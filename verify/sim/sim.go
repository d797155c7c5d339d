// Package sim runs distributed plans on simulated workers.
//
// It is a test oracle, not an engine. [Run] executes each fragment on embedded
// DuckDB once for each worker, over that worker's share of the rows, and routes
// the output exactly as the plan says. Nothing repairs a plan, and DuckDB's
// optimizer is off, so a wrong plan gives wrong rows:
//
//   - Tables without buckets are scattered regardless of any key, and
//     differently in each scan.
//   - The system hash and each family of bucket functions are unrelated.
//   - Partial and final aggregation are separate steps.
//   - Rows have an order only where an operator or a layout gives them one. A
//     merge or a streaming aggregation takes them as they come.
//   - Under grouped execution a worker runs one lifespan at a time, and
//     remembers nothing of the last.
//   - A runtime filter is built from the rows of its source, and lets its false
//     positives through. The bounds of ranges come from a sample of the rows.
//   - A worker's streams are kept apart until a local exchange joins them.
//
// [Query] and [Evaluate] give the answer on one node, and [Compare] tells
// whether two answers agree. An [Execution] runs a plan section by section.
//
// All of them take a DuckDB database that holds each table whole, under its
// catalog name, as package dataset loads it. They never change it, and may be
// called concurrently. Rows stay inside DuckDB until the answer. An operator
// defined elsewhere runs if it implements [sqlgen.Operator], and a leaf may be a [Source].
//
// This package needs cgo.
package sim

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"regexp"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/sqlgen"
)

// Options adjust a run. The zero value is ready.
type Options struct {
	// Profile counts the rows of every operator. An operator stops early, as in
	// an engine, below a limit that is full or a join with nothing to probe.
	Profile bool
	// Batch runs all tasks of a fragment in one pass, kept apart by a column. That
	// is several times faster on tiny tables, where the time goes into compiling
	// SQL, and slower on large ones. It is implied past 64 tasks. Profile overrides it.
	Batch bool
	// MaxAnswerBytes, unless zero, bounds the memory that the answer may take,
	// roughly. Past it a run fails with [ErrTooLarge].
	MaxAnswerBytes int64
	// CountOnly leaves the rows that a statement writes out of its [Answer].
	CountOnly bool
	// Progress, if set, is called before each fragment runs.
	Progress func(f *fragmenter.Fragment)
}

// Result is what a run found.
type Result struct {
	// Answer is nil until section 0 has run.
	*Answer
	// RowsMoved is the number of rows that fragments received from other
	// fragments: the sum of Received over Exchanges and Messages. Reading a
	// temporary table in place moves none.
	RowsMoved int64
	// BusiestReceived is, under [Options.Profile], the sum of Busiest over them.
	BusiestReceived int64
	// Exchanges has an entry for each fragment that fed another, in the order in
	// which they ran.
	Exchanges []Exchange
	// Messages are what else the workers sent.
	Messages []Message
	// Operators holds, under [Options.Profile], the rows that each node of each
	// fragment returned.
	Operators map[*plan.Node]Rows
	// ByWorker holds them for each worker that ran the node, once however many of its
	// lifespans read them. For a remote source it is all that each worker received.
	ByWorker map[*plan.Node][]int64
	// Work holds, under [Options.Profile], the sum of those rows on each worker.
	Work []int64
	// Files is what a statement's table writers would write, by worker. It is nil
	// for a query.
	Files []File
}

// Exchange counts the output of one fragment.
type Exchange struct {
	From *fragmenter.Fragment
	// Estimated is the planner's figure for Sent.
	Estimated float64
	// Sent counts each row once, and Received once for each worker that got it.
	Sent, Received int64
	// Busiest is, under [Options.Profile], the most that one worker got.
	Busiest int64
}

// Rows counts the output of one operator.
type Rows struct {
	// Total is over all workers, and Busiest is the most on any one.
	Total, Busiest int64
}

// Run executes p on p.Workers simulated workers. It does not check the plan.
func Run(ctx context.Context, db *sql.DB, p *fragmenter.Plan, opts Options) (*Result, error) {
	e, err := Start(ctx, db, opts)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	for _, id := range p.Order() {
		if err := e.Section(ctx, p, id); err != nil {
			return nil, err
		}
	}
	return e.Result(), nil
}

// Query returns DuckDB's own answer to a query.
func Query(ctx context.Context, db *sql.DB, query string) (*Answer, error) {
	a, err := querier(func(ctx context.Context, query string, read func(*sql.Rows) error) error {
		rows, err := db.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		return cmp.Or(read(rows), rows.Err())
	}).answer(ctx, query, 0)
	return a, cause(ctx, err)
}

// Evaluate returns the answer to a logical plan on one node.
func Evaluate(ctx context.Context, db *sql.DB, q *plan.Query) (*Answer, error) {
	if q.Unrunnable != "" {
		return nil, errors.New(q.Unrunnable)
	}
	query, err := sqlgen.DuckDB.Query(q)
	if err != nil {
		return nil, err
	}
	return Query(ctx, db, query)
}

// cause returns the context's error in place of that of a query it interrupted, and a
// refusal without the error that it poses as.
func cause(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	if found := posedRefusal.FindStringSubmatch(err.Error()); found != nil {
		return errors.New(found[1])
	}
	return err
}

// posedRefusal matches the error by which a function of Trino's refuses a value.
var posedRefusal = regexp.MustCompile(`Unknown TimeZone '(Trino's .*)'!`)
