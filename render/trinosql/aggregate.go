package trinosql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// aggregate writes a GROUP BY, which in Trino is a partial step, an exchange
// unless the rows are together, and a final step.
func (w *writer) aggregate(a *plan.Aggregate, n *plan.Node) *sql.Block {
	in := n.Inputs[0]
	if whole, below := joinSteps(a, in); whole != nil {
		a, in = whole, below
	} else if route, ok := routeOf(in); ok && (route.Kind != plan.Hash || props.Cols(route.Keys...) == props.Cols(a.Keys...)) {
		in = in.Inputs[0]
	}
	if e, ok := in.Op.(*plan.Expand); ok && isGroupingSets(a, e) {
		return w.groupingSets(a, e, in.Inputs[0])
	}
	b := w.blocks.Open(w.blocks.Node(in))
	for i := range a.Calls {
		b.Define(a.Calls[i].Col, w.in(b).aggregate(a.Step, &a.Calls[i]))
	}
	if b.Stem, b.Tail = "grouped", "\nGROUP BY "+w.refs(b, a.Keys); len(a.Keys) == 0 {
		b.Tail = "\nGROUP BY ()"
	}
	return b
}

// joinSteps returns the aggregate of which last and a step at or just below n are
// the two parts, and that step's input. It returns nil if there is no such step.
func joinSteps(last *plan.Aggregate, n *plan.Node) (*plan.Aggregate, *plan.Node) {
	if _, ok := routeOf(n); ok {
		n = n.Inputs[0]
	}
	first, ok := n.Op.(*plan.Aggregate)
	merges := func(l, f plan.AggCall) bool { return len(l.Args) == 1 && l.Args[0].Col == f.Col }
	if !ok || !first.Step.Partial() || last.Step != plan.Final ||
		!slices.Equal(last.Keys, first.Keys) || !slices.EqualFunc(last.Calls, first.Calls, merges) {
		return nil, nil
	}
	whole := &plan.Aggregate{Keys: last.Keys, Calls: slices.Clone(first.Calls)}
	if first.Step == plan.Intermediate {
		whole.Step = plan.Final
	}
	for i := range whole.Calls {
		whole.Calls[i].Col = last.Calls[i].Col
	}
	return whole, n.Inputs[0]
}

// aggregate writes one step of a call. SQL has only the states that are results.
func (s scope) aggregate(step plan.Step, c *plan.AggCall) string {
	f := c.Function()
	apply := func(name string, args ...string) string {
		order := orderBy(c.Order, func(c props.ColID) string { return s.ref(s.b, c) })
		rest := "(" + sql.Arguments(name, c.Distinct, args) + sql.Clause(" ORDER BY ", order) + ")" + s.filter(c.Filter)
		if name == "any_value" && order != "" { // Trino's takes no notice of the order.
			v := s.fresh("x", true)
			return "element_at(filter(array_agg" + rest + ", " + v + " -> " + v + " IS NOT NULL), 1)"
		}
		return name + rest
	}
	switch {
	case len(c.Order) > 0 && slices.Contains(strings.Fields("arg_min arg_max argmin argmax min_by max_by"), f.Name):
		return s.failf("%s with ORDER BY has no translation for Trino", f.Name)
	case step != plan.Whole && f.Steps.State != function.Result:
		return s.failf("Trino's SQL cannot compute %s in steps", f.Bare())
	case step == plan.Whole || step == plan.Partial:
		return s.function(f, c.Declared != nil, c.Args, c.Type, apply)
	}
	merged := s.function(plan.Func(f.Steps.Merge).Function(), false, c.Args, c.Type, apply)
	if f.OnEmpty == function.EmptyZero {
		return "COALESCE(" + merged + ", 0)"
	}
	return merged
}

func (s scope) filter(condition *plan.Scalar) string {
	if condition == nil {
		return ""
	}
	return " FILTER (WHERE " + s.top(condition) + ")"
}

// isGroupingSets reports whether a over e is just what GROUPING SETS does, so
// that GROUPING() can tell its sets apart.
func isGroupingSets(a *plan.Aggregate, e *plan.Expand) bool {
	const mostKeys = 62
	var in, out props.ColSet
	for _, k := range e.Keys {
		in, out = in.With(k.In), out.With(k.Out)
	}
	var used props.ColSet
	for i, set := range e.Sets {
		if used = used.Union(set); slices.Contains(e.Sets[:i], set) || set.Empty() && e.Present == 0 {
			return false
		}
	}
	return props.Cols(a.Keys...) == out.With(e.SetID) && used == out && in.Len() == len(e.Keys) && len(e.Keys) > 0 && len(e.Keys) <= mostKeys &&
		!slices.ContainsFunc(a.Calls, func(c plan.AggCall) bool {
			own, ok := ofPresentRows(c, e)
			return !ok || !own.Uses().SubsetOf(e.Pass)
		})
}

// ofPresentRows returns c without its test for the rows that e makes up.
func ofPresentRows(c plan.AggCall, e *plan.Expand) (plan.AggCall, bool) {
	if e.Present == 0 {
		return c, true
	}
	terms := plan.Conjuncts(c.Filter)
	at := slices.IndexFunc(terms, func(s *plan.Scalar) bool { return s.Col == e.Present })
	if at < 0 {
		// A state is NULL in those rows, and so counts for nothing.
		return c, len(c.Args) == 1 && c.Args[0].Col != 0 && c.Function().SkipsNulls
	}
	if terms, c.Filter = slices.Delete(terms, at, at+1), nil; len(terms) > 0 {
		c.Filter = plan.AllOf(terms...)
	}
	return c, true
}

func (w *writer) groupingSets(a *plan.Aggregate, e *plan.Expand, in *plan.Node) *sql.Block {
	b := w.blocks.Open(w.blocks.Node(in))
	var keys []props.ColID
	for _, k := range e.Keys {
		b.Define(k.Out, w.ref(b, k.In))
		keys = append(keys, k.In)
	}
	for _, c := range a.Calls {
		c, _ = ofPresentRows(c, e)
		b.Define(c.Col, w.in(b).aggregate(a.Step, &c))
	}
	sets, position := make([]string, len(e.Sets)), "CASE GROUPING("+w.refs(b, keys)+")"
	for i, set := range e.Sets {
		var having []props.ColID
		var lacking uint64
		for _, k := range e.Keys {
			if lacking <<= 1; set.Has(k.Out) {
				having = append(having, k.In)
			} else {
				lacking++
			}
		}
		sets[i], position = "("+w.refs(b, having)+")", fmt.Sprintf("%s WHEN %d THEN %d", position, lacking, i)
	}
	b.Define(e.SetID, position+" END")
	b.Stem, b.Tail = "grouped", "\nGROUP BY GROUPING SETS ("+sql.List(sets)+")"
	return b
}

// lacksFilter reports whether a call has a FILTER that a NULL argument cannot stand in for.
func lacksFilter(c plan.WindowCall) bool { return c.Filter != nil && !c.Function().SkipsNulls }

func (w *writer) window(op *plan.Window, b *sql.Block) *sql.Block {
	s := w.in(b)
	order := orderBy(op.Order, func(c props.ColID) string { return w.ref(b, c) })
	for _, c := range op.Calls {
		f := c.Function()
		switch {
		case c.Distinct || len(c.Order) > 0:
			w.failf("Trino has neither DISTINCT nor ORDER BY in the call of a window function")
		case c.Frame != nil && c.Frame.Exclude != "":
			w.failf("Trino has no EXCLUDE in a window frame")
		case lacksFilter(c):
			w.failf("Trino has no FILTER for the window function %s", f.Bare())
		case c.Filter != nil:
			args := append(slices.Clone(c.Args), plan.Int(1))[:max(1, len(c.Args))]
			args[0] = plan.Call(plan.Case, args[0].Type, c.Filter, args[0], plan.Null(args[0].Type))
			c.Args = args
		}
		if f.Kind == function.Window && !strings.HasSuffix(f.Name, "_value") {
			c.Frame = nil // It means nothing to these, and Trino refuses one for some.
		}
		keys := order
		if keys == "" && (f.Name == "lag" || f.Name == "lead") {
			keys = "TRUE" // Trino wants some order for these.
		}
		over := " OVER (" + strings.TrimSpace(sql.Clause("PARTITION BY ", w.refs(b, op.Partition))+sql.Clause(" ORDER BY ", keys)+s.frame(c.Frame)) + ")"
		if c.IgnoreNulls {
			over = " IGNORE NULLS" + over
		}
		b.Define(c.Col, s.function(f, c.Declared != nil, c.Args, c.Type, func(name string, args ...string) string {
			return name + "(" + sql.Arguments(name, false, args) + ")" + over
		}))
	}
	b.Stem = "windowed"
	return b
}

func (s scope) frame(f *plan.Frame) string {
	if f == nil {
		return ""
	}
	return " " + s.keyword(string(f.Unit)) + " BETWEEN " + s.bound(f.Start) + " AND " + s.bound(f.End)
}

func (s scope) bound(b plan.Bound) string {
	side := s.keyword(string(b.Side))
	switch {
	case b.Side == plan.CurrentRow:
		return side
	case b.Offset == nil:
		return "UNBOUNDED " + side
	case b.Offset.Type.Kind == catalog.Interval:
		return s.operand(b.Offset) + " " + side
	}
	return s.compared(b.Offset) + " " + side
}

// keyword writes a word of a frame. A plan built in Go may hold any text there.
func (w *writer) keyword(word string) string {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz ") != "" {
		return w.failf("%q is no part of a window frame", word)
	}
	return strings.ToUpper(word)
}
