package sqlgen

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// windowCall moves a FILTER into the argument, and refuses what else Spark lacks.
func (spark) windowCall(w *writer, c plan.WindowCall) plan.WindowCall {
	if slices.Contains([]plan.Func{"lag", "lead", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"}, c.Func) {
		c.Frame = nil // These ignore a frame, and Spark refuses one.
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
