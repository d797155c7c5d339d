package sim

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Message counts what workers send each other beside the rows of an exchange: a
// runtime filter, the samples that bound ranges, the totals or lent rows of ranges, or the matches of copied rows.
type Message struct {
	From *fragmenter.Fragment
	// What says which of those it is.
	What string
	// Sent counts the keys, samples, totals or rows. Received is over all workers, and
	// Busiest on the one that got most. For a filter or matches, both are its bytes over eight.
	Sent, Received, Busiest int64
}

func (e *Execution) report(m Message) {
	e.result.Messages = append(e.result.Messages, m)
	e.result.RowsMoved += m.Received
	if e.opts.Profile {
		e.result.BusiestReceived += m.Busiest
	}
}

// copies reports whether a routing other than a broadcast sends some rows to every worker.
func copies(r plan.Routing) bool {
	return r.Nulls == props.NullsEverywhere || r.Hot != nil && (len(r.Hot.Copied) > 0 || r.Hot.CopiesNull)
}

// received counts the rows that all of so many workers get from a store and, under
// [Options.Profile], those that the busiest does.
func (s section) received(ctx context.Context, out *store, r plan.Routing, receivers int) (total, busiest int64, err error) {
	switch {
	case r.Kind == plan.Broadcast:
		total, busiest = out.rows*int64(receivers), out.rows
	case r.Kind == plan.Gather, receivers == s.plan.Workers && !copies(r) && !s.opts.Profile:
		total, busiest = out.rows, out.rows
	default:
		var copied int64
		err = s.row(ctx, fmt.Sprintf("SELECT coalesce(max(n) FILTER (target = %d), 0), CAST(coalesce(sum(n) FILTER (target >= 0), 0) AS BIGINT), coalesce(max(n) FILTER (target >= 0), 0) "+
			"FROM (SELECT target, count(*) AS n FROM %s WHERE target < %d GROUP BY target)", everyWorker, out.name, receivers), &copied, &total, &busiest)
		total, busiest = total+copied*int64(receivers), busiest+copied
	}
	if !s.opts.Profile {
		busiest = 0
	}
	return total, busiest, err
}

// counts runs a statement that returns one column of numbers.
func (e *Execution) counts(ctx context.Context, statement string) (found []int64, err error) {
	err = e.rows(ctx, statement, func(rows *sql.Rows) error {
		for rows.Next() {
			var n int64
			if err := rows.Scan(&n); err != nil {
				return err
			}
			found = append(found, n)
		}
		return rows.Err()
	})
	return found, err
}
