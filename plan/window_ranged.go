package plan

import (
	"errors"
	"slices"
	"strconv"

	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Rangeable reports whether the window can run Ranged: it has an order, and
// each call needs no more of the other ranges than one state for each.
func (w *Window) Rangeable() bool {
	for i := range w.Calls {
		if !w.Calls[i].carries() {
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

// readsNeighbour reports whether the call takes its value from the next row or the last.
func (c *WindowCall) readsNeighbour() bool { return c.Func == "lag" || c.Func == "lead" }

// unsettled returns the columns that a lag or a lead reads, and in which rows that tie
// may differ. Workers need not agree on which of those is at the edge of a range.
func (w *Window) unsettled() (cols props.ColSet) {
	for _, c := range w.Calls {
		if c.readsNeighbour() {
			cols = cols.Union(c.Args[0].Cols())
		}
	}
	return cols.Minus(w.Order.Cols()).Without(w.Partition...)
}

// settles reports whether the order can gain the unsettled columns though rows tie: those
// that still tie then give a lag or a lead the very same value, and no call loses peers.
func (w *Window) settles() bool {
	gains := !w.unsettled().Empty()
	return !slices.ContainsFunc(w.Calls, func(c WindowCall) bool {
		return c.readsNeighbour() && c.Args[0].likeness() != identical || gains && c.readsPeers()
	})
}

// readsPeers reports whether it matters to a call that carries which rows tie.
func (c *WindowCall) readsPeers() bool {
	if f := c.Function(); f.Kind == function.Window {
		return f.Order != function.Follows
	}
	return c.Frame == nil || c.Frame.Unit != Rows
}

// OverRanges returns the window computed over ranges, or nil if it cannot be. The order
// gains the columns that a lag or a lead reads, so that workers agree on the value at
// the edge of a range. Where rows tie, that is one of the orders that the query allows.
func (w *Window) OverRanges(input *props.Logical) *Window {
	if !w.Rangeable() || !w.settles() && !input.Unique(w.Order.Cols().With(w.Partition...)) {
		return nil
	}
	ranged := *w
	ranged.Ranged, ranged.Order = true, slices.Concat(w.Order, props.Ascending(w.unsettled().List()...))
	return &ranged
}

// carries reports whether the call is a ranking, a step of one row, or a running
// aggregate whose states on two shares of the rows merge into its state on both.
func (c *WindowCall) carries() bool {
	if c.Declared != nil || AnyVolatile(c.Scalars()...) {
		return false
	}
	switch c.Func {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist":
		return true
	case "ntile":
		return len(c.Order) == 0 && wholeLiteral(c.Args[0]) > 0
	case "lag", "lead":
		return len(c.Order) == 0 && !c.IgnoreNulls && (len(c.Args) == 1 || wholeLiteral(c.Args[1]) == 1) && (len(c.Args) < 3 || !c.Args[2].CanFail())
	}
	f := c.Frame
	running := f == nil || f.Start == Bound{Side: Preceding} && f.Exclude == "" && (f.End == Bound{Side: CurrentRow} || f.endsJustBefore())
	steps := c.Function().Steps
	merges := steps.State == function.Result && (steps.Merge == "sum" || steps.Merge == "min" || steps.Merge == "max")
	return running && !c.Distinct && len(c.Args) <= 1 && (merges || c.averages())
}

// endsJustBefore reports whether the frame ends with the last row before its own, or before its peers.
func (f *Frame) endsJustBefore() bool {
	return f.Unit != Range && f.End.Side == Preceding && f.End.Offset != nil && wholeLiteral(f.End.Offset) == 1
}

// averages reports whether the call is a sum of numbers over their count.
func (c *WindowCall) averages() bool {
	return c.Function().Steps.State == function.SumAndCount && len(c.Args) == 1 && c.Args[0].Type.Numeric()
}

// wholeLiteral returns the value of an integer literal, or zero.
func wholeLiteral(s *Scalar) int64 {
	n, err := strconv.ParseInt(s.Value, 10, 64)
	if err != nil || !s.IsLiteral() || !s.Type.Integral() {
		return 0
	}
	return n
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
	if !w.Rangeable() || !w.unsettled().Empty() {
		return props.Delivered{}, errors.New("only rankings, running sums, counts, averages and extremes, and a lag or lead of one row in a column of the order can be computed over ranges")
	}
	return props.Delivered{}, search.Need(inputs, 0, w.rangedNeed())
}

// carryWork returns what it takes to send each worker the totals of all the others.
func (w *Window) carryWork(l Load) Work {
	const valueBytes = 8
	values := len(w.Calls) + len(w.Partition)
	for i := range w.Calls {
		if w.Calls[i].averages() {
			values++
		}
	}
	bytes := l.Workers * (RowOverhead + valueBytes*float64(values))
	if len(w.Partition) > 0 {
		bytes *= 2 // for the first partition and the last
	}
	return Work{CPU: StageCost/4 + l.First.Rows*EvaluateCost*float64(len(w.Calls)), Network: bytes}
}
