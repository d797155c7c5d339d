package plan

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// Window adds columns computed over each row's partition, which it sorts itself.
type Window struct {
	Partition []props.ColID  `json:"partition,omitempty"`
	Order     props.Ordering `json:"order,omitempty"`
	Calls     []WindowCall   `json:"calls"`
	// Ranged has each worker compute one range of the order, with the totals or
	// a few rows of the other ranges, which the workers send each other.
	Ranged bool `json:"ranged,omitempty"`
}

// WindowCall is one window function, or an aggregate used as one.
type WindowCall struct {
	Col      props.ColID `json:"col"`
	Func     Func        `json:"func"`
	Args     []*Scalar   `json:"args,omitempty"`
	Distinct bool        `json:"distinct,omitempty"`
	Filter   *Scalar     `json:"filter,omitempty"`
	// Order is that in which an aggregate takes the rows of its frame.
	Order props.Ordering `json:"order,omitempty"`
	// Frame is nil for SQL's default frame.
	Frame *Frame       `json:"frame,omitempty"`
	Type  catalog.Type `json:"type"`
	// IgnoreNulls has a function such as lag pass over the rows whose value is NULL.
	IgnoreNulls bool `json:"ignore_nulls,omitempty"`
	// Declared is set in a call of a user's function.
	Declared *catalog.Function `json:"declared,omitempty"`
}

// Frame is the part of a partition that a window function sees.
type Frame struct {
	Unit    FrameUnit `json:"unit"`
	Start   Bound     `json:"start"`
	End     Bound     `json:"end"`
	Exclude Exclusion `json:"exclude,omitempty"`
}

// FrameUnit is what a frame's offsets count.
type FrameUnit string

// The units of a frame.
const (
	Rows   FrameUnit = "rows"
	Range  FrameUnit = "range"
	Groups FrameUnit = "groups"
)

// Exclusion is what a frame leaves out. The empty string is nothing.
type Exclusion string

// The exclusions of a frame.
const (
	ExcludeCurrentRow Exclusion = "current row"
	ExcludeGroup      Exclusion = "group"
	ExcludeTies       Exclusion = "ties"
)

// Bound is one end of a frame. A nil Offset before or after the row is unbounded.
type Bound struct {
	Side   BoundSide `json:"side"`
	Offset *Scalar   `json:"offset,omitempty"`
}

// BoundSide says on which side of the current row a bound is.
type BoundSide string

// The sides of a bound.
const (
	Preceding  BoundSide = "preceding"
	CurrentRow BoundSide = "current row"
	Following  BoundSide = "following"
)

// Scalars returns every expression of the call. Some may be nil.
func (c *WindowCall) Scalars() []*Scalar {
	list := append([]*Scalar{c.Filter}, c.Args...)
	if c.Frame != nil {
		list = append(list, c.Frame.Start.Offset, c.Frame.End.Offset)
	}
	return list
}

// Spans reports whether the frame of one of w's calls starts with the first row of the
// partition and excludes none, and whether it ends with the last.
func (w *Window) Spans(c *WindowCall) (fromFirst, toLast bool) {
	if f := c.Frame; f != nil {
		return f.Start == Bound{Side: Preceding} && f.Exclude == "", f.End == Bound{Side: Following}
	}
	return true, len(w.Order) == 0
}

// breaksTies reports whether the result depends on the order among peers.
func (c *WindowCall) breaksTies() bool {
	switch f := c.Function(); f.Order {
	case function.Ignores, function.Sums, function.Averages:
		return f.Kind == function.Aggregate && c.Frame != nil && c.Frame.Unit == Rows
	default:
		return true
	}
}

// Name implements [Operator].
func (*Window) Name() string { return "Window" }

// Uses implements [Reader].
func (w *Window) Uses() props.ColSet {
	cols := w.Order.Cols().With(w.Partition...)
	for i := range w.Calls {
		cols = cols.Union(ColsOf(w.Calls[i].Scalars())).Union(w.Calls[i].Order.Cols())
	}
	return cols
}

// Derive implements [Operator].
func (w *Window) Derive(inputs []*props.Logical) props.Logical {
	l := inputs[0].Restrict(inputs[0].Cols)
	total := l.Unique(w.Order.Cols().With(w.Partition...))
	for i := range w.Calls {
		c := &w.Calls[i]
		l.Cols = l.Cols.With(c.Col)
		if c.Function().NeverNull {
			l.NotNull = l.NotNull.With(c.Col)
		}
		if AnyVolatile(c.Scalars()...) || !total && c.breaksTies() || len(c.Order) > 0 && !l.Unique(c.Order.Cols().With(w.Partition...)) {
			l.Volatile = true
		}
		// Whether a key shows depends on the order of the joins below, so copies never rely on one.
		l.Replicable = l.Replicable && !AnyVolatile(c.Scalars()...) && !c.breaksTies() && len(c.Order) == 0
	}
	hintKeys(&l, w.Partition)
	return l
}

// Describe implements [Describer].
func (w *Window) Describe(names props.Namer) string {
	calls := join(w.Calls, ", ", func(c WindowCall) string {
		call := AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Order: c.Order}
		nulls := ""
		if c.IgnoreNulls {
			nulls = "IGNORE NULLS"
		}
		return phrase(call.format(names), nulls, c.Frame.format(names))
	})
	order := "order by"
	if w.Ranged {
		order = "over ranges of"
	}
	return phrase(clause("partition by", names.List(w.Partition)), clause(order, w.Order.Format(names)), calls)
}

func (f *Frame) format(names props.Namer) string {
	if f == nil {
		return ""
	}
	bound := func(b Bound) string {
		side := strings.ToUpper(string(b.Side))
		switch {
		case b.Side == CurrentRow:
			return side
		case b.Offset == nil:
			return "UNBOUNDED " + side
		}
		return b.Offset.Format(names) + " " + side
	}
	text := fmt.Sprintf("%s BETWEEN %s AND %s", strings.ToUpper(string(f.Unit)), bound(f.Start), bound(f.End))
	if f.Exclude != "" {
		text += " EXCLUDE " + strings.ToUpper(string(f.Exclude))
	}
	return text
}
