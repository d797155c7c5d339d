package sqlgen

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// windowCall moves a FILTER into the argument, and refuses what else Spark lacks.
func (d spark) windowCall(w *writer, c plan.WindowCall) plan.WindowCall {
	if slices.Contains([]plan.Func{"lag", "lead", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"}, c.Func) {
		c.Frame = nil // These ignore a frame, and Spark refuses one.
	}
	if c.Frame != nil {
		frame := *c.Frame
		frame.Start.Offset, frame.End.Offset = d.offset(w, frame.Unit, frame.Start.Offset), d.offset(w, frame.Unit, frame.End.Offset)
		c.Frame = &frame
	}
	switch {
	case c.Func == "median":
		w.failf("median over a window cannot be written for Spark")
	case c.Distinct:
		w.failf("Spark has no DISTINCT in a window function")
	case c.Frame != nil && (c.Frame.Unit == plan.Groups || c.Frame.Exclude != ""):
		w.failf("Spark has neither GROUPS nor EXCLUDE in a window frame")
	case c.Filter == nil:
	case !slices.Contains([]plan.Func{"count", "sum", "avg", "min", "max", "bool_and", "bool_or"}, c.Func):
		w.failf("Spark has no FILTER for the window function %q", c.Func)
	default:
		arg := plan.Int(1)
		if len(c.Args) > 0 {
			arg = c.Args[0]
		}
		c.Args, c.Filter = []*plan.Scalar{plan.Call(plan.Case, arg.Type, c.Filter, arg, plan.Null(arg.Type))}, nil
	}
	return c
}

// offset returns the offset of a frame's bound as Spark takes it: a literal, and for rows an INT.
func (spark) offset(w *writer, unit plan.FrameUnit, s *plan.Scalar) *plan.Scalar {
	if s == nil {
		return nil
	}
	text, _ := sql.IntervalText(s)
	switch totals, _ := interval.Totals(text); {
	case !s.Constant():
		w.failf("Spark needs a constant for the offset of a window frame")
	case len(totals) > 1:
		w.failf("Spark cannot mix months with days or less in the offset of a window frame")
	case unit == plan.Rows && s.Type.Kind != catalog.Integer:
		return plan.Call(plan.Cast, catalog.Integer.Type(), s)
	}
	return s
}

// anyOrder is a constant, as Spark ranks rows only in a stated order.
func (spark) anyOrder() string { return "TRUE" }

// oneGroup avoids GROUP BY (), which Spark takes for a grouping set.
func (spark) oneGroup() string { return " HAVING TRUE" }

func (spark) materialized() string { return "" }

func (spark) record(fields ...string) string { return "named_struct(" + sql.List(fields) + ")" }

// stored gives a column the type that the plan takes it to have.
func (spark) stored(w *writer, column string, t catalog.Type) string { return w.cast(column, t) }

// copies generates rows in place, where a cross join would need a broadcast.
func (spark) copies(w *writer, ids []string, id string) string {
	return fmt.Sprintf(" LATERAL VIEW explode(array(%s)) %s AS %s", sql.List(ids), w.alias(), id)
}

// anyOf asks twice if the test may be NULL, which Spark's IN gives only as a filter.
func (spark) anyOf(w *writer, j *plan.Join, matches *sql.Block, neverNull bool) string {
	exists := func(test string) string {
		b := *matches
		b.Where = append(slices.Clip(b.Where), test)
		return "EXISTS (SELECT 1" + source(&b) + ")"
	}
	test := w.scalar(j.Test)
	if neverNull {
		return exists(test)
	}
	return "CASE WHEN " + exists(test) + " THEN TRUE WHEN NOT " + exists(test+" IS NULL") + " THEN FALSE END"
}
