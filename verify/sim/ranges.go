package sim

import (
	"context"
	"fmt"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
)

// divide routes rows, whose target is still their sender, by ranges of an order.
// Each sender samples its rows, and a sample stands for its share of them. The
// bounds cut the samples into equal parts.
func (s section) divide(ctx context.Context, f *fragmenter.Fragment, rows *store) error {
	senders, err := s.counts(ctx, "SELECT count(*) FROM "+rows.name+" GROUP BY target")
	if err != nil {
		return err
	}
	workers, samples := int64(s.plan.Workers), int64(0)
	for _, n := range senders {
		samples += min(n, plan.RangeSamples)
	}
	s.report(Message{From: f, What: "samples and bounds of ranges", Sent: samples, Received: samples + workers*(workers-1), Busiest: samples + workers - 1})
	weighed := fmt.Sprintf("SELECT *, CASE WHEN row_number() OVER (PARTITION BY target ORDER BY hash(rowid)) <= %d "+
		"THEN (count(*) OVER (PARTITION BY target) + %[1]d - 1) // %[1]d ELSE 0 END AS weight FROM %s", plan.RangeSamples, rows.name)
	target := fmt.Sprintf("CAST(%d * sum(weight)%s // (1 + sum(weight) OVER ()) AS INTEGER) AS target", workers, over(nil, f.Output.Ranges))
	return s.replace(ctx, rows, "SELECT "+list(append(columns(rows.cols.List()), target))+" FROM ("+weighed+")")
}
