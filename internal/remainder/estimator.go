package remainder

import (
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/stored"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// described stands for a consumer's copy of a subplan that is computed once. It
// is never run, so what is known of its rows is all there is to it.
type described struct{ rows *props.Logical }

func (*described) Name() string { return "SharedRows" }

func (d *described) Derive([]*props.Logical) props.Logical { return d.rows.Restrict(d.rows.Cols) }

// estimator knows the leaves of a remainder, and leaves the rest to another.
type estimator struct {
	inner    search.Estimator
	finished Sizes
}

func (e estimator) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	switch op := op.(type) {
	case *described:
		return op.rows.Estimate
	case *fragmenter.Finished:
		table := *op.From.Written(op.Table).Logical
		table.Estimate = e.finished[op.Table]
		return e.read(readOf(&op.TempScan), &table).Estimate
	}
	return e.inner.Estimate(op, out, inputs)
}

// read describes the rows that r takes from a table.
func (e estimator) read(r plan.SharedRead, table *props.Logical) *props.Logical {
	n := &plan.Node{Logical: table}
	for _, op := range stored.Reading(r, table.Cols) {
		n = search.NewNode(e.inner, op, n)
	}
	return n.Logical
}
