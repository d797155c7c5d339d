package plan

import (
	"strconv"

	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// Loan says which of a worker's rows in a partition the other workers need, to
// compute a call over ranges. The zero value is none.
type Loan struct {
	// First and Last count rows from each end of the order, and Least and Greatest from those of the call's second argument.
	First, Last, Least, Greatest int64
	// SkipsNulls leaves out the rows whose first argument is NULL.
	SkipsNulls bool
	// Near asks for the rows that the RANGE frames of the borrower's rows reach.
	Near bool
}

// Any reports whether rows are lent.
func (l Loan) Any() bool { return l.Near || l.Rows() > 0 }

// Rows returns the most that a worker lends of one partition, besides those that are near.
func (l Loan) Rows() int64 { return l.First + l.Last + l.Least + l.Greatest }

// maxLoan is the furthest that a call over ranges may look, in rows.
const maxLoan = 1000

// Loan returns the rows that the call needs of other ranges, if a few will do.
func (c *WindowCall) Loan() (l Loan) {
	switch entry := c.Function(); {
	case len(c.Order) > 0, entry.Kind == function.Window && !entry.Navigates:
	case entry.Bare() == "lag" || entry.Bare() == "lead":
		l = c.neighbours()
	case c.Frame.slides():
		l = Loan{First: c.Frame.toward(Following), Last: c.Frame.toward(Preceding)}
	case c.Frame.spans():
		l = Loan{Near: true}
	case c.Frame.open():
		l = c.picked()
	}
	if max(l.First, l.Last) > maxLoan {
		return Loan{}
	}
	return l
}

// neighbours is Loan for a lag or a lead. A lent row may lack its own neighbour, so the default must not fail.
func (c *WindowCall) neighbours() Loan {
	rows := int64(1)
	if len(c.Args) > 1 {
		rows, _ = c.Args[1].Count()
	}
	switch {
	case len(c.Args) > 2 && c.Args[2].CanFail():
		return Loan{}
	case c.Function().Bare() == "lead":
		return Loan{First: rows, SkipsNulls: c.IgnoreNulls}
	}
	return Loan{Last: rows, SkipsNulls: c.IgnoreNulls}
}

// picked is Loan for a call that picks one row of an open frame.
func (c *WindowCall) picked() Loan {
	switch name, skips := c.Function().Bare(), c.Function().SkipsNulls; {
	case name == "first_value":
		return Loan{First: 1, SkipsNulls: c.IgnoreNulls}
	case name == "last_value":
		return Loan{Last: 1, SkipsNulls: c.IgnoreNulls}
	case len(c.Args) != 2 || c.Frame != nil && c.Frame.End == Bound{Side: Following}: // Workers might pick among ties differently.
	case c.Func == "arg_min" || c.Func == "min_by" || c.Func == "arg_min_null":
		return Loan{Least: 1, SkipsNulls: skips}
	case c.Func == "arg_max" || c.Func == "max_by" || c.Func == "arg_max_null":
		return Loan{Greatest: 1, SkipsNulls: skips}
	}
	return Loan{}
}

// slides reports whether a frame, which may be nil, has both ends a fixed number of rows from its own, and no use for peers.
func (f *Frame) slides() bool {
	fixed := func(b Bound) bool { return b.Side == CurrentRow || b.rows() > 0 }
	return f != nil && f.Unit == Rows && fixed(f.Start) && fixed(f.End) && (f.Exclude == "" || f.Exclude == ExcludeCurrentRow)
}

// spans reports whether a frame, which may be nil, has the rows whose value lies within a fixed way of its own.
func (f *Frame) spans() bool {
	fixed := func(b Bound) bool { return b.Side == CurrentRow || b.Offset != nil && b.Offset.IsLiteral() }
	return f != nil && f.Unit == Range && fixed(f.Start) && fixed(f.End) && (f.Start.Offset != nil || f.End.Offset != nil)
}

// nearEstimates is implemented by the [props.ValueEstimates] that know how close together values lie.
type nearEstimates interface {
	// Near returns the share of the pairs of rows whose values of a column differ by at most way. A time counts in days.
	Near(col props.ColID, way float64) (share float64, ok bool)
}

// share returns the part of some rows that such a frame over a column reaches, on both sides together.
func (f *Frame) share(rows *props.Logical, order props.ColID) float64 {
	const guess = 0.05
	values, ok := rows.Values.(nearEstimates)
	if !ok {
		return guess
	}
	reach := map[BoundSide]float64{}
	for _, b := range []Bound{f.Start, f.End} {
		if b.Offset == nil {
			continue
		}
		way, read := interval.Days(b.Offset.Value)
		if n, err := strconv.ParseFloat(b.Offset.Value, 64); err == nil {
			way, read = n, true
		}
		share, known := values.Near(order, way)
		if !read || !known {
			return guess
		}
		reach[b.Side] = max(reach[b.Side], share/2)
	}
	return reach[Preceding] + reach[Following]
}

// rows returns the offset of a bound if it is a whole literal, or zero.
func (b Bound) rows() int64 {
	n, _ := b.Offset.Count()
	return n
}

// toward returns how many rows a frame that slides reaches to one side.
func (f *Frame) toward(side BoundSide) (rows int64) {
	for _, b := range []Bound{f.Start, f.End} {
		if b.Side == side {
			rows = max(rows, b.rows())
		}
	}
	return rows
}
