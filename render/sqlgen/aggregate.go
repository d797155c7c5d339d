package sqlgen

import (
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average/quotient"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/render/internal/sql"
)

func (w *writer) group(a *plan.Aggregate, b *sql.Block) *sql.Block {
	for i := range a.Calls {
		b.Define(a.Calls[i].Col, w.step(a.Step, &a.Calls[i]))
	}
	if b.Tail = " GROUP BY " + columnList(a.Keys); len(a.Keys) == 0 {
		b.Tail = w.oneGroup()
	}
	return b
}

// step writes one step of an aggregate call.
func (w *writer) step(step plan.Step, c *plan.AggCall) string {
	apply := func(name string, args ...string) string {
		return name + "(" + sql.Arguments(name, c.Distinct, args) + sql.Clause(" ORDER BY ", orderBy("", c.Order)) + ")" + w.filter(c.Filter)
	}
	if len(c.Order) > 0 && w.Dialect == Spark {
		return w.failf("Spark has no ORDER BY in a call of %q", c.Func)
	}
	f := c.Function()
	if step == plan.Whole {
		return w.atOnce(f, c.Args, c.Type, c.Volatile(), apply)
	}
	_, ok := c.StateType()
	switch state := c.State(); {
	case len(c.Args) == 0 && (c.Func != "count" || step != plan.Partial):
		return w.failf("the %s step of %s has no argument", step, c.Func)
	case !ok:
		return w.failf("this call of %s cannot be done in steps", c.Func)
	case state == function.SumAndCount:
		return w.average(step, c.Args[0], apply)
	case state == function.Internal:
		return w.internalStep(step, f, c, apply)
	case step == plan.Partial:
		return w.manyRows(f, c.Args, c.Type, apply)
	case f.OnEmpty == function.EmptyZero:
		return w.cast("COALESCE("+apply(f.Steps.Merge, w.scalar(c.Args[0]))+", 0)", c.Type)
	}
	return w.manyRows(plan.Func(f.Steps.Merge).Function(), c.Args, c.Type, apply)
}

// atOnce writes a call that is not done in steps. DuckDB's own avg divides more finely than the steps do,
// so an exact one is written as a sum over a count, unless it must stay whole: a volatile part
// would give those different rows, and a sliding frame has no steps to agree with.
func (w *writer) atOnce(f *function.Function, args []*plan.Scalar, result catalog.Type, whole bool, apply applier) string {
	exact := len(args) == 1 && (args[0].Type.Integral() || args[0].Type.Kind == catalog.Decimal)
	if w.Dialect != DuckDB || f.Name != "avg" || f.DuckDB != nil || !exact || whole {
		return w.manyRows(f, args, result, apply)
	}
	x := w.scalar(args[0])
	return quotient.Of(quotient.Fraction(apply("sum", x), apply("count", x), args[0].Type))
}

func (w *writer) filter(condition *plan.Scalar) string {
	if condition == nil {
		return ""
	}
	return " FILTER (WHERE " + w.scalar(condition) + ")"
}

// average has the state {total, n}. For a decimal both are scaled to whole
// numbers, so that the quotient is rounded once, as in the undivided function.
func (w *writer) average(step plan.Step, arg *plan.Scalar, apply func(string, ...string) string) string {
	x, fraction, divide := w.scalar(arg), quotient.Fraction, quotient.Of
	if w.Dialect != DuckDB {
		fraction, divide = quotient.PortableFraction, quotient.Portable
	}
	if step == plan.Partial {
		total, n := fraction(apply("sum", x), apply("count", x), arg.Type)
		return w.record("'total'", total, "'n'", n)
	}
	total, n := apply("sum", x+"['total']"), apply("sum", x+"['n']")
	if step == plan.Intermediate {
		return w.record("'total'", total, "'n'", n)
	}
	return divide(total, n)
}

// internalStep writes a step on DuckDB's own states, which merge as they do
// between its threads. The state is a record with one for each aggregate in the
// function's text.
func (w *writer) internalStep(step plan.Step, f *function.Function, c *plan.AggCall, apply applier) string {
	if w.Dialect != DuckDB {
		return w.failf("only DuckDB can compute %s in steps", f.Bare())
	}
	var fields []string
	each := func(name string, args ...string) string {
		field := w.text("s" + strconv.Itoa(len(fields)/2))
		state := apply(name, args...) + " EXPORT_STATE"
		if step != plan.Partial {
			state = "combine_aggr(" + w.scalar(c.Args[0]) + "[" + field + "])"
		}
		fields = append(fields, field, state)
		return "finalize(" + state + ")"
	}
	args := c.Args
	if step != plan.Partial {
		args = standIns(c.Takes)
	}
	if result := w.manyRows(f, args, c.Type, each); step == plan.Final {
		return result
	}
	return w.record(fields...)
}

// standIns returns expressions with the types and constants of a call's arguments.
func standIns(args []function.Arg) []*plan.Scalar {
	out := make([]*plan.Scalar, len(args))
	for i, arg := range args {
		if out[i] = plan.Col(1, arg.Type); arg.Literal {
			out[i] = &plan.Scalar{Type: arg.Type, Value: arg.Value, Null: arg.Null}
		}
	}
	return out
}
