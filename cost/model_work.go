package cost

import (
	"math"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// The unit of work is passing one byte from an operator to the next.
const (
	// rowOverhead is what a row takes besides its values.
	rowOverhead = 16
	// evaluate is one expression on one row, and compare one step of a sort.
	evaluate = 4
	compare  = 4
	// insert and write are for each byte put in a hash table or a temporary table.
	insert = 2
	write  = 4
	// stageStart and lifespanStart are for scheduling a fragment or one of its
	// lifespans. They keep tiny results from being exchanged for nothing.
	stageStart    = 100_000
	lifespanStart = 100
)

// volume returns the bytes that the rows take in flight.
func volume(l *props.Logical) float64 { return l.Rows * (l.Width + rowOverhead) }

// work returns what a step other than an exchange takes on a worker with the
// given shares. Its CPU grows with each share, which makes even ones a floor.
func work(step *search.Step, s shares) Usage {
	out := volume(step.Out) * s.out
	if len(step.Inputs) == 0 {
		if scan, ok := step.Op.(*plan.SharedScan); ok {
			return Usage{CPU: max(out, scan.Rows*(step.Out.Width+rowOverhead)*s.out)}
		}
		return Usage{CPU: out}
	}
	rows, in := step.Inputs[0].Rows*s.first, volume(step.Inputs[0])*s.first
	switch op := step.Op.(type) {
	case *plan.HashJoin:
		return hashJoinWork(step, op, s)
	case *plan.MergeJoin:
		return Usage{CPU: in + volume(step.Inputs[1])*s.second + out}
	case *plan.Filter:
		return Usage{CPU: rows * evaluate * float64(len(op.Conjuncts))}
	case *plan.Project:
		return Usage{CPU: rows * evaluate * computed(op)}
	case *plan.Aggregate:
		return aggregateWork(op, in, out)
	case *plan.MarkDistinct:
		return Usage{CPU: in * insert, Memory: in}
	case *plan.Sort:
		return Usage{CPU: in + sorting(rows, rows), Memory: in}
	case *plan.Window:
		return Usage{CPU: in + sorting(rows, rows) + out, Memory: in}
	case *plan.Limit:
		return limitWork(op, rows, step.Out.Width+rowOverhead)
	case *plan.GroupLimit:
		return Usage{CPU: in + sorting(rows, float64(op.Count)), Memory: out}
	case *plan.With:
		return Usage{CPU: 2*stageStart + write*in}
	case *plan.Expand:
		return Usage{CPU: out}
	case *plan.UnionAll, *plan.Output, *plan.Ref, *plan.LocalExchange:
		return Usage{}
	}
	for _, other := range step.Inputs[1:] {
		in += volume(other) * s.second
	}
	return Usage{CPU: in + out}
}

// computed counts the items of a projection that do more than rename.
func computed(p *plan.Project) float64 {
	n := 0.0
	for _, item := range p.Items {
		if item.Expr.Col == 0 {
			n++
		}
	}
	return n
}

// sorting returns the work of putting rows through a heap of a given size.
func sorting(rows, heap float64) float64 { return rows * compare * math.Log2(2+heap) }

func hashJoinWork(step *search.Step, j *plan.HashJoin, s shares) Usage {
	probe, build := step.Inputs[0], step.Inputs[1]
	held := volume(build) * s.second
	u := Usage{CPU: volume(probe)*s.first + insert*held + volume(step.Out)*s.out, Memory: held}
	if len(j.Keys) > 0 {
		return u
	}
	if _, hashed := j.NullAwareKey(probe.Cols); !hashed && (j.Kind.Outputs(1) || len(j.Filter) > 0 || j.Test != nil) {
		u.CPU += min(probe.Rows*s.first*build.Rows*s.second, ceiling) * evaluate
	}
	return u
}

// aggregateWork counts no table for a streaming step, nor for a partial one,
// which flushes its table when that is full.
func aggregateWork(a *plan.Aggregate, in, out float64) Usage {
	u := Usage{CPU: in + out}
	if !a.Streaming && !a.Step.Partial() {
		u.Memory = out
	}
	return u
}

func limitWork(l *plan.Limit, rows, width float64) Usage {
	kept := rows
	if l.Count != plan.NoLimit {
		kept = min(rows, float64(l.Count)+float64(l.Offset))
	}
	if len(l.Order) == 0 {
		return Usage{CPU: kept}
	}
	return Usage{CPU: rows*width + sorting(rows, kept), Memory: kept * width}
}
