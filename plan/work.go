package plan

import (
	"math"

	"github.com/weir/weir/props"
)

// Costed is an operator that says what it takes to run. The built-in cost model
// finds the busiest worker, asks the operator, and weighs the answer. Any other
// operator is taken to read its inputs and write its output.
type Costed interface {
	// Work returns what the operator takes on a worker with that load. Its CPU
	// must not fall when a flow grows, since even loads give the search its floors.
	Work(load Load) Work
}

// Placed is an operator whose first input is on the workers by the values of some
// columns. The built-in cost model has it pay for the heaviest of those values.
type Placed interface {
	// PlacedBy returns the columns, if any, and the number of buckets, or zero.
	PlacedBy() (keys []props.ColID, buckets int)
}

// Work is what an operator takes on one worker, in bytes: processed, sent or
// received, and held at once. Passing a byte to the next operator is one unit of CPU.
type Work struct {
	CPU, Network, Memory float64
}

// Load is what one worker sees of an operator's output and inputs.
type Load struct {
	// Second sums all inputs after the first.
	Out, First, Second Flow
	Workers            float64
}

// Flow is one worker's part of a result.
type Flow struct {
	// Bytes includes [RowOverhead] for each row.
	Rows, Bytes float64
	// Of describes the whole result. It is nil for an input that is not there.
	Of *props.Logical
	// Place says where that is. For a floor it is EveryWorker, where nothing need be sent.
	Place props.Place
}

// The prices of common steps, in the units of [Work].
const (
	// RowOverhead is what a row takes besides its values.
	RowOverhead = 16
	// EvaluateCost is for one expression on one row, and CompareCost for one step of a sort.
	EvaluateCost = 4
	CompareCost  = 4
	// InsertCost and WriteCost are for each byte put in a hash table or a temporary table.
	InsertCost = 2
	WriteCost  = 4
	// StageCost is for scheduling a fragment. It keeps tiny results from being
	// exchanged for nothing.
	StageCost = 100_000
)

// sorting returns the work of putting rows through a heap of a given size.
func sorting(rows, heap float64) float64 { return rows * CompareCost * math.Log2(2+heap) }

// Work implements [Costed].
func (s *SharedScan) Work(l Load) Work {
	return Work{CPU: l.Out.Bytes * max(1, s.Rows/max(1, l.Out.Of.Rows))}
}

// Work implements [Costed].
func (j *HashJoin) Work(l Load) Work {
	probe, build := l.First, l.Second
	w := Work{CPU: probe.Bytes + InsertCost*build.Bytes + l.Out.Bytes, Memory: build.Bytes}
	if j.Makes != nil {
		filter := j.Makes.work(l, j.FilterRoute(probe.Place, build.Place))
		w = Work{CPU: w.CPU + filter.CPU, Network: filter.Network, Memory: w.Memory + filter.Memory}
	}
	if j.Pooled {
		// The workers wait for each other, and send at most a bit for each build row.
		w.CPU, w.Network = w.CPU+StageCost/4, w.Network+build.Rows/8
	}
	w.CPU += min(j.tested(l), math.MaxFloat64/(2*EvaluateCost)) * EvaluateCost
	return w
}

// tested returns the pairs of rows that a worker tries one by one. With keys, one for each row
// that it reads is part of the hashing.
func (j *HashJoin) tested(l Load) float64 {
	probe, build := l.First, l.Second
	residual := len(j.Filter) > 0 || j.Test != nil
	if len(j.Keys) == 0 {
		if _, hashed := j.NullAwareKey(probe.Of.Cols); hashed || !residual && !j.Kind.Outputs(1) {
			return 0
		}
		return probe.Rows * build.Rows
	}
	if !residual || probe.Rows == 0 || build.Rows == 0 {
		return 0
	}
	share := min(probe.Rows/probe.Of.Rows, build.Rows/build.Of.Rows)
	return share * max(0, j.Pairs(probe.Of, build.Of)-probe.Of.Rows-build.Of.Rows)
}

// Work implements [Costed].
func (f *Filter) Work(l Load) Work {
	return Work{CPU: l.First.Rows * EvaluateCost * float64(len(f.Conjuncts))}
}

// Work implements [Costed]. An item that only renames is free.
func (p *Project) Work(l Load) Work {
	var w Work
	for _, item := range p.Items {
		if item.Expr.Col == 0 {
			w.CPU += l.First.Rows * EvaluateCost
		}
	}
	return w
}

// Work implements [Costed]. It counts no table for a streaming step, nor for a
// partial one, which flushes its table when that is full.
func (a *Aggregate) Work(l Load) Work {
	w := Work{CPU: l.First.Bytes + l.Out.Bytes}
	if !a.Streaming && !a.Step.Partial() {
		w.Memory = l.Out.Bytes
	}
	return w
}

// Work implements [Costed].
func (*MarkDistinct) Work(l Load) Work {
	return Work{CPU: l.First.Bytes * InsertCost, Memory: l.First.Bytes}
}

// Work implements [Costed].
func (*Sort) Work(l Load) Work {
	return Work{CPU: l.First.Bytes + sorting(l.First.Rows, l.First.Rows), Memory: l.First.Bytes}
}

// Work implements [Costed].
func (w *Window) Work(l Load) Work {
	var carry Work
	if w.Ranged {
		carry = w.carryWork(l)
	}
	return Work{CPU: l.First.Bytes + sorting(l.First.Rows, l.First.Rows) + l.Out.Bytes + carry.CPU, Network: carry.Network, Memory: l.First.Bytes}
}

// Work implements [Costed].
func (l *Limit) Work(load Load) Work {
	rows, width := load.First.Rows, load.Out.Of.Width+RowOverhead
	kept := rows
	if l.Count != NoLimit {
		kept = min(rows, float64(l.Count)+float64(l.Offset))
	}
	if len(l.Order) == 0 {
		return Work{CPU: kept}
	}
	return Work{CPU: rows*width + sorting(rows, kept), Memory: kept * width}
}

// Work implements [Costed].
func (g *GroupLimit) Work(l Load) Work {
	return Work{CPU: l.First.Bytes + float64(1+len(g.Also))*sorting(l.First.Rows, float64(g.Count)), Memory: l.Out.Bytes}
}

// Work implements [Costed].
func (*With) Work(l Load) Work { return Work{CPU: 2*StageCost + WriteCost*l.First.Bytes} }

// Work implements [Costed].
func (*Expand) Work(l Load) Work { return Work{CPU: l.Out.Bytes} }

// Work implements [Costed].
func (*UnionAll) Work(Load) Work { return Work{} }

// Work implements [Costed].
func (*Output) Work(Load) Work { return Work{} }

// Work implements [Costed].
func (*Ref) Work(Load) Work { return Work{} }

// Work implements [Costed].
func (e *LocalExchange) Work(l Load) Work {
	if len(e.Order) > 0 {
		return Work{CPU: l.First.Bytes + l.First.Rows*CompareCost}
	}
	return Work{CPU: l.First.Bytes}
}
