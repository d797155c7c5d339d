package sqlgen

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

func (w *writer) group(a *plan.Aggregate, b *block) *block {
	for i := range a.Calls {
		b.define(a.Calls[i].Col, w.step(a.Step, &a.Calls[i]))
	}
	if b.tail = " GROUP BY " + columnList(a.Keys); len(a.Keys) == 0 {
		b.tail = w.oneGroup()
	}
	return b
}

// step writes one step of an aggregate call.
func (w *writer) step(step plan.Step, c *plan.AggCall) string {
	apply := func(name string, args ...string) string {
		return name + "(" + arguments(name, c.Distinct, args) + clause(" ORDER BY ", orderBy("", c.Order)) + ")" + w.filter(c.Filter)
	}
	if len(c.Order) > 0 && w.Dialect == Spark {
		return w.failf("Spark has no ORDER BY in a call of %q", c.Func)
	}
	if step == plan.Whole {
		return w.aggregate(w, c.Func, c.Args, c.Type, apply)
	}
	if len(c.Args) == 0 && (c.Func != "count" || step != plan.Partial) {
		return w.failf("the %s step of %s has no argument", step, c.Func)
	}
	state, ok := c.StateType()
	switch {
	case !ok:
		return w.failf("this call of %s cannot be done in steps", c.Func)
	case c.Func == "avg":
		return w.average(step, c.Args[0], apply)
	case state.Kind == catalog.State && w.Dialect == Spark:
		return w.failf("Spark cannot compute %s in steps", c.Func)
	case state.Kind == catalog.State:
		return variance(step, c.Func, w.scalar(c.Args[0]), apply)
	case c.Func == "count" && step != plan.Partial:
		return w.cast("COALESCE("+apply("sum", w.scalar(c.Args[0]))+", 0)", catalog.BigInt.Type())
	}
	return w.aggregate(w, c.Func, c.Args, c.Type, apply)
}

func arguments(name string, distinct bool, args []string) string {
	switch {
	case distinct:
		return "DISTINCT " + list(args)
	case name == "count" && len(args) == 0:
		return "*"
	}
	return list(args)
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
	x := w.scalar(arg)
	if step == plan.Partial {
		scale := wholeScale(arg.Type)
		return w.record("'total'", apply("sum", x)+scale, "'n'", apply("count", x)+scale)
	}
	total, n := apply("sum", x+"['total']"), apply("sum", x+"['n']")
	if step == plan.Intermediate {
		return w.record("'total'", total, "'n'", n)
	}
	return "(CAST(" + total + " AS DOUBLE) / CAST(NULLIF(" + n + ", 0) AS DOUBLE))"
}

// wholeScale returns the multiplication that makes a value of type t a whole
// number, or "" if none is needed or a row count could not safely grow by it.
func wholeScale(t catalog.Type) string {
	const maxScale = 6
	if t.Kind != catalog.Decimal || t.Scale == 0 || t.Scale > maxScale {
		return ""
	}
	return " * 1" + strings.Repeat("0", int(t.Scale))
}

// mergeMoments combines two states {n, mean, m2}, where m2 is the sum of
// squared distances from the mean. Unlike sums of squares, it does not cancel.
const mergeMoments = "lambda a, b: {'n': a['n'] + b['n'], " +
	"'mean': a['mean'] + (b['mean'] - a['mean']) * b['n'] / (a['n'] + b['n']), " +
	"'m2': a['m2'] + b['m2'] + pow(b['mean'] - a['mean'], 2) * a['n'] * b['n'] / (a['n'] + b['n'])}"

// variance writes a step of a variance or a standard deviation.
func variance(step plan.Step, f plan.Func, x string, apply func(string, ...string) string) string {
	if step == plan.Partial {
		n := apply("count", x)
		return fmt.Sprintf("{'n': %s, 'mean': %s, 'm2': %s * %[1]s}", n, apply("avg", x), apply("var_pop", x))
	}
	merged := fmt.Sprintf("list_reduce(list(%s) FILTER (WHERE %[1]s['n'] > 0), %s)", x, mergeMoments)
	if step == plan.Intermediate {
		return merged
	}
	n := "sum(" + x + "['n'])"
	if strings.HasSuffix(string(f), "_samp") {
		n = "NULLIF(" + n + " - 1, 0)"
	}
	result := "(" + merged + "['m2'] / " + n + ")"
	if strings.HasPrefix(string(f), "stddev") {
		return "sqrt" + result
	}
	return result
}
