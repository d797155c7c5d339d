package verify

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/verify/sim"
)

// This file tells from a bound query what all its right answers have in common.

// play is a set of ways in which a column can differ between right answers.
type play uint8

const (
	// inexact values have last bits that depend on the engine or on the plan.
	inexact play = 1 << iota
	// summed values come from a floating-point sum, whose terms may cancel.
	summed
	// chosen values depend on chance, the clock or the order of tied rows.
	chosen

	unsteady = summed | chosen
	anyPlay  = inexact | unsteady
)

// lineage has the play of a query's columns. The zero value knows nothing.
type lineage struct {
	columns *plan.Columns
	plays   map[props.ColID]play
	output  plan.Output
	// counted is set if all right answers have the same number of rows.
	counted bool
}

// lineageOf follows the columns of q, which may be nil.
func lineageOf(q *plan.Query) (l lineage) {
	if q == nil {
		return l
	}
	if output, ok := q.Root.Op.(*plan.Output); ok {
		l = lineage{columns: q.Columns, plays: map[props.ColID]play{}, output: *output}
		l.counted = l.trace(q.Root)
	}
	return l
}

// trace notes the play of the columns of a plan, and reports whether its number of rows has none.
func (l *lineage) trace(n *plan.Node) (counted bool) {
	counted = true
	first, added := true, n.Logical.Cols
	for i, in := range n.Inputs {
		own := l.trace(in)
		if counted, added = counted && own, added.Minus(in.Logical.Cols); i == 0 {
			first = own
		}
	}
	read := l.readBy(n.Op)
	switch op := n.Op.(type) {
	case *plan.Scan, *plan.Output, *plan.With, *plan.Ref:
	case *plan.Values:
		for _, row := range op.Rows {
			for i, s := range row {
				l.plays[op.Cols[i]] |= l.ofScalars(s)
			}
		}
	case *plan.Project:
		for _, item := range op.Items {
			l.plays[item.Col] |= l.ofScalars(item.Expr)
		}
	case *plan.UnionAll:
		for _, from := range op.From {
			for i, c := range from {
				l.plays[op.Cols[i]] |= l.plays[c]
			}
		}
	case *plan.Expand:
		for _, key := range op.Keys {
			l.plays[key.Out] |= l.plays[key.In]
		}
	case *plan.Unnest:
		for _, array := range op.Arrays {
			l.add(added, l.ofScalars(array.Expr))
		}
		counted = counted && l.of(added)&unsteady == 0
	case *plan.Limit:
		l.chooseIf(n.Logical.Volatile || read&unsteady != 0, n.Logical.Cols)
	case *plan.Window:
		for _, c := range op.Calls {
			l.plays[c.Col] |= ofCall(c.Function(), c.Type) | l.ofScalars(c.Scalars()...)
		}
		l.add(added, l.of(op.Order.Cols().With(op.Partition...))&unsteady)
		l.chooseIf(n.Logical.Volatile, added)
	case *plan.Aggregate:
		for _, c := range op.Calls {
			l.plays[c.Col] |= ofCall(c.Function(), c.Type) | l.ofScalars(c.Args...) | (l.ofScalars(c.Filter)|l.of(c.Uses()))&unsteady
		}
		l.chooseIf(!counted || plan.VariationOf(op, n.Inputs[0].Logical) == plan.VariesByChoice, added)
		counted = len(op.Keys) == 0 || counted && l.of(op.GroupKeys())&unsteady == 0
	case *plan.Filter:
		counted = counted && (read&unsteady == 0 || l.cutsByNumber(op, n.Inputs[0]))
	case *plan.Join:
		for _, m := range op.Merged {
			l.plays[m.Col] |= l.plays[m.Left] | l.plays[m.Right]
		}
		counted = counted && read&unsteady == 0
	case *plan.Apply:
		if counted = counted && read&unsteady == 0; op.Kind == plan.Single || op.Kind == plan.Mark {
			l.chooseIf(!counted, n.Logical.Cols.Minus(n.Inputs[0].Logical.Cols))
			counted = first
		}
	default:
		l.add(n.Logical.Cols, anyPlay)
		counted = false
	}
	for c := range picked(n.Op).All() {
		if t := l.columns.Get(c).Type; t.Floating() || t.Kind == catalog.Interval {
			l.plays[c] |= chosen // It may be either zero, or any of some equal intervals.
		}
	}
	return counted
}

// cutsByNumber reports whether f reads only a row_number of its input, and so keeps as
// many rows of each partition however their ties fall.
func (l *lineage) cutsByNumber(f *plan.Filter, input *plan.Node) bool {
	switch op := input.Op.(type) {
	case *plan.Project:
		return l.cutsByNumber(f, input.Inputs[0])
	case *plan.Window:
		numbers := func(c plan.WindowCall) bool { return c.Func == "row_number" && f.Uses() == props.Cols(c.Col) }
		own := (&lineage{}).ofScalars(f.Conjuncts...)
		return slices.ContainsFunc(op.Calls, numbers) && (own|l.of(props.Cols(op.Partition...)))&unsteady == 0
	}
	return false
}

func (l *lineage) add(cols props.ColSet, p play) {
	for c := range cols.All() {
		l.plays[c] |= p
	}
}

func (l *lineage) chooseIf(open bool, cols props.ColSet) {
	if open {
		l.add(cols, chosen)
	}
}

func (l *lineage) of(cols props.ColSet) (p play) {
	for c := range cols.All() {
		p |= l.plays[c]
	}
	return p
}

// readBy returns the play of all that an operator reads and computes.
func (l *lineage) readBy(op plan.Operator) (p play) {
	if reader, ok := op.(plan.Reader); ok {
		p = l.of(reader.Uses())
	}
	if mapper, ok := op.(plan.ScalarMapper); ok {
		mapper.MapScalars(func(s *plan.Scalar) *plan.Scalar { p |= l.ofScalars(s); return s })
	}
	return p
}

// ofScalars returns the play of some expressions, which may be nil.
func (l *lineage) ofScalars(list ...*plan.Scalar) (p play) {
	for _, s := range list {
		if s == nil {
			continue
		}
		if p |= l.plays[s.Col] | l.ofScalars(s.Args...); s.Volatile || s.Function().Clock {
			p |= chosen
		}
		if !discrete(s.Type) && !roundsAlike(s) {
			p |= inexact
		}
	}
	return p
}

// ofCall returns the play that an aggregate or window function adds to that of its arguments.
func ofCall(f *function.Function, result catalog.Type) play {
	switch {
	case discrete(result) || f.Selects || f.Order == function.Follows:
		return 0
	case rounds(f):
		return inexact | summed
	}
	return inexact
}

// discrete reports whether a value of the type holds no floating-point number.
func discrete(t catalog.Type) bool {
	return !t.Floating() && t.Kind != catalog.Unknown && t.Kind != catalog.Array && t.Kind != catalog.Map && t.Kind != catalog.Row
}

// roundsAlike reports whether every engine makes the same floating-point number of the
// arguments of s: it picks one of them, or IEEE 754 fixes the result.
func roundsAlike(s *plan.Scalar) bool {
	// Engines differ in how they convert a number with more digits than a double holds.
	const digits = 15
	long := func(arg *plan.Scalar) bool {
		t := arg.Type
		return !t.Numeric() || t.Kind == catalog.HugeInt || t.Kind == catalog.Decimal && t.Precision > digits
	}
	switch s.Func {
	case "":
		return s.Value == "" || s.Type.Kind == catalog.Double && len(s.Value) <= digits
	case plan.Case, plan.Coalesce, plan.Neg, "abs", "floor", "ceil", "greatest", "least":
		return true
	case plan.Cast, plan.TryCast, plan.Add, plan.Sub, plan.Mul, plan.Div, "sqrt":
		return s.Type.Kind == catalog.Double && !slices.ContainsFunc(s.Args, long)
	}
	return false
}

// ofResult returns the play of the result's column at a position.
func (l *lineage) ofResult(at int) play {
	if at >= len(l.output.Cols) {
		return anyPlay
	}
	return l.plays[l.output.Cols[at]]
}

// exactKeys reports, for each of so many keys of the outermost ORDER BY, whether it is
// exact. The bound query lacks those that decide nothing.
func (l *lineage) exactKeys(n int) []bool {
	exact, order := make([]bool, n), l.output.Order
	for i := range exact {
		cols := order.Cols()
		if len(order) == n {
			cols = props.Cols(order[i].Col)
		}
		exact[i] = !cols.Empty() && l.of(cols)&inexact == 0
	}
	return exact
}

// pin returns an answer with decimals for its exact floating-point numbers, so that
// [sim.Compare] allows them no tolerance. An exact number that is made of a floating-point
// sum becomes a floating-point number, so that it gets the slack of one.
func (l *lineage) pin(a *sim.Answer) *sim.Answer {
	pinned := *a
	pinned.Rows = slices.Clone(a.Rows)
	for at, c := range l.output.Cols {
		t := l.columns.Get(c).Type
		respell := decimal
		if t.Numeric() && !t.Floating() && l.plays[c]&(inexact|summed) == inexact|summed {
			respell = approximately
		} else if !t.Floating() || l.plays[c]&inexact != 0 {
			continue
		}
		for i, row := range pinned.Rows {
			if at < len(row) {
				pinned.Rows[i] = slices.Clone(row)
				pinned.Rows[i][at] = respell(row[at], t)
			}
		}
	}
	return &pinned
}

// approximately returns an exact number as a floating-point one, and any other value as it is.
func approximately(v any, _ catalog.Type) any {
	if x, err := strconv.ParseFloat(fmt.Sprint(v), 64); err == nil {
		return x
	}
	return v
}

// decimal spells a finite floating-point number of a type, and returns any other value as it is.
func decimal(v any, t catalog.Type) any {
	x, ok := v.(float64)
	bits := 64
	if t.Kind == catalog.Real {
		if short, is := v.(float32); is {
			x, ok = float64(short), true
		}
		bits = 32
	}
	switch {
	case !ok || math.IsNaN(x) || math.IsInf(x, 0):
		return v
	case x == 0:
		return json.Number("0")
	}
	return json.Number(strconv.FormatFloat(x, 'f', -1, bits))
}
