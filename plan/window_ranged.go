package plan

import (
	"errors"
	"slices"

	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Rangeable reports whether the window can run Ranged: it has an order, and
// each call needs no more of each other range than one state, or a [Loan].
func (w *Window) Rangeable() bool {
	for i := range w.Calls {
		if c := &w.Calls[i]; c.Declared != nil || AnyVolatile(c.Scalars()...) || !c.carries() && !c.Loan().Any() {
			return false
		}
	}
	return len(w.Order) > 0
}

// rangeOrder returns the order that is cut into ranges. It starts with the partition,
// so a worker shares only its first and last partitions with others.
func (w *Window) rangeOrder() props.Ordering {
	partition := props.Cols(w.Partition...)
	order := props.Ascending(partition.List()...)
	for _, key := range w.Order {
		if !partition.Has(key.Col) {
			order = append(order, key)
		}
	}
	return order
}

// carries reports whether the call is a ranking, or an aggregate with an open frame
// whose states on two shares of the rows merge into its state on both.
func (c *WindowCall) carries() bool {
	switch c.Func {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist":
		return true
	case "ntile":
		tiles, _ := c.Args[0].Count()
		return len(c.Order) == 0 && tiles > 0
	}
	steps := c.Function().Steps
	merges := steps.State == function.Result && slices.Contains([]string{"sum", "min", "max", "bool_and", "bool_or"}, steps.Merge)
	return c.Frame.open() && !c.Distinct && len(c.Args) <= 1 && (merges || c.averages())
}

// open reports whether a frame, which may be nil, has all the rows on one side of its own
// and its peers, and on the other side all or none.
func (f *Frame) open() bool {
	if f == nil {
		return true
	}
	beside := func(b Bound, side BoundSide) bool {
		return b.Side == CurrentRow || f.Unit != Range && b.Side == side && b.rows() == 1
	}
	first, last := f.Start == Bound{Side: Preceding}, f.End == Bound{Side: Following}
	return f.Exclude == "" && (first && (last || beside(f.End, Preceding)) || last && beside(f.Start, Following))
}

// averages reports whether the call is a sum of numbers over their count.
func (c *WindowCall) averages() bool {
	return c.Function().Steps.State == function.SumAndCount && len(c.Args) == 1 && c.Args[0].Type.Numeric()
}

func (w *Window) rangedNeed() props.Required {
	return props.Required{Distribution: props.SpreadOut(), Extra: []props.Property{props.Ranges{Order: w.rangeOrder()}}}
}

// requireRanges offers the window over ranges of its order.
func (w *Window) requireRanges(site *search.Site, want *props.Required) {
	if want.Kind == props.Any && want.Lifespans == 0 && unordered(site, want) {
		site.Offer(w, w.rangedNeed())
	}
}

func (w *Window) deliverRanges(inputs []*Node) (props.Delivered, error) {
	if !w.Rangeable() {
		return props.Delivered{}, errors.New("a call over ranges must need only the totals of the other ranges, or a few of their rows")
	}
	return props.Delivered{}, search.Need(inputs, 0, w.rangedNeed())
}

// carryWork returns what it takes to send each worker the totals and loans of all the others.
func (w *Window) carryWork(l Load) Work {
	const valueBytes = 8
	values, lent := len(w.Calls)+len(w.Partition), int64(1)
	for i := range w.Calls {
		if lent = max(lent, w.Calls[i].Loan().Rows()); w.Calls[i].averages() {
			values++
		}
	}
	bytes := l.Workers * float64(lent) * (RowOverhead + valueBytes*float64(values))
	if len(w.Partition) > 0 {
		bytes *= 2 // for the first partition and the last
	}
	near := w.nearRows(l)
	nearBytes := near * (l.First.Of.Width + RowOverhead)
	return Work{CPU: StageCost/4 + l.First.Rows*EvaluateCost*float64(len(w.Calls)) + nearBytes + sorting(near, near), Network: bytes + nearBytes}
}

// nearRows returns how many rows a worker of the largest partition borrows for RANGE frames.
func (w *Window) nearRows(l Load) (rows float64) {
	in := l.First.Of
	for i := range w.Calls {
		if c := &w.Calls[i]; c.Loan().Near && l.First.Place != props.EveryWorker {
			rows = max(rows, in.Rows*in.Heaviest(w.Partition, props.NullsTogether)*c.Frame.share(in, w.Order[0].Col))
		}
	}
	return rows
}
