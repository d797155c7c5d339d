package normalize

import (
	"slices"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// mergeAggregates drops an aggregate whose results another only aggregates further, as a
// report does those of a daily summary:
//
//	Aggregate by k, sum(s) (Aggregate by k, day, s := sum(x) (a))   =>   Aggregate by k, sum(s) (Project s := x (a))
//
// Projections, filters and joins may lie between, if they leave those results alone.
func mergeAggregates(c *Context, n *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || a.Step != plan.Whole {
		return n
	}
	r := regrouping{plain: a.GroupKeys()}
	for _, call := range a.Calls {
		r.plain = r.plain.Union(call.Filter.Cols())
		switch merge := mergeOf(&call); {
		case call.Volatile():
			return n
		case merge != "" && call.Function().Bare() != "count":
			r.read(call.Args[0], merge)
		case call.Distinct || ignoresRepeats(&call):
			r.plain = r.plain.Union(call.Uses())
		default:
			return n
		}
	}
	if rows := c.regrouped(n.Inputs[0], r); rows != nil {
		return over(n, rows)
	}
	return n
}

// mergeOf returns which of sum, min and max gives a call's result from those on parts of its rows, or "".
func mergeOf(call *plan.AggCall) string {
	if call.Declared != nil || call.Distinct || len(call.Order) > 0 || len(call.Args) > 1 {
		return ""
	}
	switch name := call.Function().Bare(); {
	case name == "count", name == "sum" && call.Args[0].Type.Numeric() && call.Type.Numeric():
		return "sum"
	case name == "min", name == "max":
		return name
	}
	return ""
}

// regrouping is what an aggregate reads of the rows at some place below it.
type regrouping struct {
	// merged are the columns that it takes the sum, min or max of, and plain the others.
	merged []mergedColumn
	plain  props.ColSet
	// broken is set if it sums something that a repeated row would add to.
	broken bool
}

type mergedColumn struct {
	col   props.ColID
	merge string
}

// read notes an expression of which the sum, min or max is taken.
func (r *regrouping) read(s *plan.Scalar, merge string) {
	switch adds := merge == "sum"; {
	case s.Col != 0:
		if m := (mergedColumn{s.Col, merge}); !slices.Contains(r.merged, m) {
			r.merged = append(r.merged, m)
		}
	case s.Null, adds && isZero(s):
	case s.Func == plan.Case:
		for i, arg := range s.Args {
			if i%2 == 0 && i < len(s.Args)-1 {
				r.plain = r.plain.Union(arg.Cols())
			} else {
				r.read(arg, merge)
			}
		}
	case adds && s.Func == plan.Coalesce && len(s.Args) == 2 && isZero(s.Args[1]):
		r.read(s.Args[0], merge)
	default:
		r.plain, r.broken = r.plain.Union(s.Cols()), r.broken || adds
	}
}

// isZero reports whether s is the number 0, perhaps cast.
func isZero(s *plan.Scalar) bool {
	if s.Func == plan.Cast && s.Type.Numeric() {
		return isZero(s.Args[0])
	}
	return s.IsLiteral() && !s.Null && s.Type.Numeric() && strings.Trim(s.Value, "0.") == ""
}

// cols returns all that are read.
func (r *regrouping) cols() props.ColSet {
	cols := r.plain
	for _, m := range r.merged {
		cols = cols.With(m.col)
	}
	return cols
}

// regrouped returns n with the rows of an aggregate in it in place of their groups, or nil. It has at least the columns that r reads.
func (c *Context) regrouped(n *plan.Node, r regrouping) *plan.Node {
	if r.broken || n.Logical.Volatile {
		return nil
	}
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		return c.rowResults(op, n.Inputs[0], r)
	case *plan.Filter:
		r.plain = r.plain.Union(op.Uses())
		if rows := c.regrouped(n.Inputs[0], r); rows != nil {
			return over(n, rows)
		}
	case *plan.Project:
		below := regrouping{plain: r.plain.Intersect(op.Pass)}
		for _, item := range itemsIn(op.Items, r.plain) {
			below.plain = below.plain.Union(item.Expr.Cols())
		}
		for _, m := range r.merged {
			below.read(op.Inline(c.Columns.Ref(m.col)), m.merge)
		}
		if rows := c.regrouped(n.Inputs[0], below); rows != nil {
			return project(rows, op.Pass.Intersect(r.cols()), itemsIn(op.Items, r.cols()))
		}
	case *plan.Join:
		return c.regroupedJoin(op, n, r)
	}
	return nil
}

// regroupedJoin is regrouped for a join, one of whose inputs has a column that is summed and all the others.
func (c *Context) regroupedJoin(j *plan.Join, n *plan.Node, r regrouping) *plan.Node {
	at := slices.IndexFunc(r.merged, func(m mergedColumn) bool { return m.merge == "sum" })
	if at < 0 || j.Kind == plan.Full {
		return nil
	}
	side := slices.IndexFunc(n.Inputs, func(in *plan.Node) bool { return in.Logical.Cols.Has(r.merged[at].col) })
	if side < 0 {
		return nil
	}
	cols := n.Inputs[side].Logical.Cols
	below := regrouping{plain: r.plain.Union(j.Uses()).Intersect(cols)}
	for _, m := range r.merged {
		if cols.Has(m.col) {
			below.merged = append(below.merged, m)
		} else if m.merge == "sum" {
			return nil
		}
	}
	inputs := slices.Clone(n.Inputs)
	if inputs[side] = c.regrouped(inputs[side], below); inputs[side] == nil {
		return nil
	}
	return over(n, inputs...)
}

// rowResults returns the input of an aggregate with each row's own results of the calls that r merges, or nil.
func (c *Context) rowResults(a *plan.Aggregate, in *plan.Node, r regrouping) *plan.Node {
	keys := a.GroupKeys()
	if a.Step != plan.Whole || keys.Empty() || !r.plain.SubsetOf(keys) || !c.interchangeable(keys) {
		return nil
	}
	var items []plan.Item
	for _, m := range r.merged {
		at := slices.IndexFunc(a.Calls, func(call plan.AggCall) bool { return call.Col == m.col })
		switch {
		case at < 0 && m.merge != "sum":
		case at < 0 || mergeOf(&a.Calls[at]) != m.merge:
			return nil
		default:
			items = append(items, plan.Item{Col: m.col, Expr: ofOneRow(&a.Calls[at])})
		}
	}
	return project(in, keys, items)
}

// ofOneRow returns the result of a count, sum, min or max on one row.
func ofOneRow(call *plan.AggCall) *plan.Scalar {
	counts := plan.Conjuncts(call.Filter)
	value, otherwise := plan.Literal("1", call.Type), plan.Literal("0", call.Type)
	if call.Function().Bare() != "count" {
		if value, otherwise = call.Args[0], plan.Null(call.Type); value.Type != call.Type {
			value = plan.Call(plan.Cast, call.Type, value)
		}
	} else if len(call.Args) == 1 {
		value = plan.Call(plan.Case, call.Type, notNull(call.Args[0]), value, otherwise)
	}
	if len(counts) == 0 {
		return value
	}
	return plan.Call(plan.Case, call.Type, call.Filter, value, otherwise)
}
