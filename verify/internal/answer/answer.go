// Package answer compares the rows of a plan with those that DuckDB gives for
// the query's SQL on one node.
//
// SQL leaves the order of ties open, and with it which of them a LIMIT keeps.
// So rows that differ from DuckDB's are compared again, with the query's whole
// sorted result cut into runs of ties: each row must be one of the run that
// covers its position, and no row of a run may be used twice.
package answer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Querier is a DuckDB database, or a connection to one.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Reference is the one-node answer to a query.
type Reference struct {
	Columns []string
	Rows    []Row

	db  Querier
	sql string
}

// Mismatch is the error for rows that are no answer to the query.
type Mismatch struct {
	Cause string
	// Unsure is set if the query's ties could not be worked out, and may be the cause.
	Unsure bool
}

func (m *Mismatch) Error() string { return m.Cause }

// Ask runs a query. The reference may ask db again when it is compared.
func Ask(ctx context.Context, db Querier, query string) (*Reference, error) {
	r := &Reference{db: db, sql: query}
	for row, err := range stream(ctx, db, query, &r.Columns) {
		if err != nil {
			return nil, err
		}
		r.Rows = append(r.Rows, row)
	}
	return r, nil
}

// stream yields the rows of a query, after it has set the names of the columns.
func stream(ctx context.Context, db Querier, query string, columns *[]string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		rows, err := db.QueryContext(ctx, query)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for *columns, err = rows.Columns(); err == nil && rows.Next(); {
			row, into := make(Row, len(*columns)), make([]any, len(*columns))
			for i := range row {
				into[i] = &row[i]
			}
			if err = rows.Scan(into...); err == nil && !yield(row, nil) {
				return
			}
		}
		if err := errors.Join(err, rows.Err()); err != nil {
			yield(nil, err)
		}
	}
}

// Compare returns a [*Mismatch] unless the rows are an answer to the query.
func (r *Reference) Compare(ctx context.Context, rows []Row) error {
	switch {
	case len(rows) != len(r.Rows):
		return &Mismatch{Cause: fmt.Sprintf("%d rows, but one node gives %d%s", len(rows), len(r.Rows), r.example(rows))}
	case len(rows) > 0 && len(rows[0]) != len(r.Columns):
		return &Mismatch{Cause: fmt.Sprintf("%d columns, but one node gives %d", len(rows[0]), len(r.Columns))}
	case slices.EqualFunc(rows, r.Rows, func(a, b Row) bool { return slices.EqualFunc(a, b, same) }):
		return nil
	}
	ranks, err := rank(r.sql, r.Columns)
	example := r.example(rows)
	if err == nil && ranks.sql == "" {
		if example == "" {
			return nil
		}
		return &Mismatch{Cause: "other rows than one node gives" + example}
	}
	at := -1
	if err == nil {
		at, err = r.misplaced(ctx, ranks, rows)
	}
	if err == nil && at >= 0 {
		// Trust the ranking only if it admits DuckDB's own answer.
		if own, ownErr := r.misplaced(ctx, ranks, r.Rows); own >= 0 || ownErr != nil {
			err = errors.New("the query does not give the same rows twice")
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return &Mismatch{Cause: fmt.Sprintf("other rows or another order than one node gives%s; ties are unknown: %v", example, err), Unsure: true}
	case at >= 0:
		return &Mismatch{Cause: fmt.Sprintf("row %d is %s, but one node gives %s, and no tie explains it", at+1, spellRow(rows[at]), spellRow(r.Rows[at]))}
	}
	return nil
}

// pool indexes rows for comparison with the reference's.
func (r *Reference) pool(rows []Row) *pool {
	inexact := make([]bool, len(r.Columns))
	for _, row := range slices.Concat(rows, r.Rows) {
		for i := range inexact {
			inexact[i] = inexact[i] || floating(row[i])
		}
	}
	return newPool(rows, inexact)
}

// example names a missing row and a surplus one. It is empty if there is neither.
func (r *Reference) example(rows []Row) string {
	if len(rows) > 0 && len(rows[0]) != len(r.Columns) {
		return ""
	}
	p, text := r.pool(rows), ""
	for _, row := range r.Rows {
		if !p.claim(row) && text == "" {
			text = "; missing " + spellRow(row)
		}
	}
	if at := slices.Index(p.claimed, false); at >= 0 {
		text += "; surplus " + spellRow(rows[at])
	}
	return text
}

// misplaced returns the position of the first row that is not among the ties
// that cover it, or -1. It reads no more of the sorted result than it must.
func (r *Reference) misplaced(ctx context.Context, ranks ranking, rows []Row) (int, error) {
	p := r.pool(rows)
	// The current run of ties covers the positions from start to end.
	start, end := 0, -ranks.offset
	unclaimed := func() int {
		if at := slices.Index(p.claimed[start:min(max(end, 0), len(rows))], false); at >= 0 {
			return start + at
		}
		return -1
	}
	var columns []string
	var last Row
	for row, err := range stream(ctx, r.db, ranks.sql, &columns) {
		if err != nil {
			return 0, err
		}
		if len(row) < len(r.Columns) || len(ranks.keys) > 0 && slices.Max(ranks.keys) >= len(row) {
			return 0, errors.New("a sort key is not a column of the result")
		}
		if last != nil && !ranks.tied(last, row) {
			if at := unclaimed(); at >= 0 || end >= len(rows) {
				return at, nil
			}
			start = max(end, 0)
			p.release(start)
		}
		p.claim(row)
		last, end = row, end+1
		if end >= len(rows) && len(p.claims) == len(rows)-start {
			return -1, nil
		}
	}
	end = len(rows)
	return unclaimed(), nil
}
