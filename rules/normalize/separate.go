package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// These bound the copies of a join that one aggregate makes, and the operators in each.
// Nested aggregates would otherwise multiply them.
const maxSeparate, maxSeparated = 6, 32

// separateCalls aggregates apart the DISTINCT calls on different tables of a join:
//
//	Aggregate by k, count(DISTINCT b.x), count(DISTINCT c.y) (a ⋈ b ⋈ c)
//	    =>   Aggregate by k, count(DISTINCT b.x) (a ⋈ b ⋈ c)  ⋈  Aggregate by k, count(DISTINCT c.y) (a ⋈ b ⋈ c) on k
//
// Each copy can then drop a join that it does not read, or the repeats of its input,
// and so need not pair every row of b with every row of c. Over any input it parts a median, or a list
// of a group's first rows, from the calls that would keep it from being tallied or limited.
func separateCalls(c *Context, root *plan.Node) *plan.Node {
	read := lengthsRead(root)
	limited := func(call plan.AggCall) bool { return listsFirst(call, read) }
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		a, ok := n.Op.(*plan.Aggregate)
		if !ok || len(a.Calls) < 2 || slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return call.Volatile() }) {
			return n
		}
		in := n.Inputs[0]
		apart := slices.ContainsFunc(a.Calls, needsAllValues) || slices.ContainsFunc(a.Calls, limited) || slices.ContainsFunc(a.Calls, isDistinct) && multiplies(in)
		if !apart || !mayCopy(in) {
			return n
		}
		return c.separated(n, a, familiesOf(a.Calls, in, limited))
	})
}

// separated returns a join of one aggregate for each family of a's calls, or n.
func (c *Context) separated(n *plan.Node, a *plan.Aggregate, families [][]plan.AggCall) *plan.Node {
	if len(families) < 2 || len(families) > maxSeparate {
		return n
	}
	in := n.Inputs[0]
	out := plan.NewNode(&plan.Aggregate{Keys: a.Keys, Calls: families[0]}, in)
	for _, calls := range families[1:] {
		other, names, err := c.duplicate(plan.NewNode(&plan.Aggregate{Keys: a.Keys, Calls: calls}, in))
		if err != nil {
			return n
		}
		sameGroup := each(a.Keys, func(k props.ColID) *plan.Scalar { return c.equal(k, names[k], true) })
		results := each(calls, func(call plan.AggCall) plan.Item {
			return plan.Item{Col: call.Col, Expr: c.Columns.Ref(names[call.Col])}
		})
		out = join{kind: plan.Inner, left: out, right: project(other, props.Cols(names.list(a.Keys)...), results), on: sameGroup}.node()
	}
	return out
}

// mayCopy reports whether n is small, and its copies would have the same rows.
func mayCopy(n *plan.Node) bool {
	size := 0
	return !contains(n, func(*plan.Node) bool { size++; return size > maxSeparated }) && !n.Logical.Volatile && plan.VariationWithin(n) == plan.Invariant
}

func isDistinct(call plan.AggCall) bool { return call.Distinct && !ignoresRepeats(&call) }

// familiesOf divides calls: the limited lists, which come first; those that ignore repeats, by the relations
// of in that they read; and those that need all values, by those values. A sum and its like goes with
// the first of the last kind, since it can be tallied too. The others stay together.
func familiesOf(calls []plan.AggCall, in *plan.Node, limited func(plan.AggCall) bool) (families [][]plan.AggCall) {
	type trait struct {
		sources []*plan.Node
		values  props.ColSet
	}
	lists, calls := partition(calls, limited)
	var tallied props.ColSet
	if at := slices.IndexFunc(calls, needsAllValues); at >= 0 {
		tallied = plan.ColsOf(calls[at].Args)
	}
	bySources := slices.ContainsFunc(calls, isDistinct)
	var seen []trait
	for _, call := range calls {
		var own trait
		switch {
		case bySources && (call.Distinct || ignoresRepeats(&call)):
			own.sources = sources(in, call.Uses())
		case needsAllValues(call):
			own.values = plan.ColsOf(call.Args)
		case restacks(&call):
			own.values = tallied
		}
		at := slices.IndexFunc(seen, func(other trait) bool { return slices.Equal(own.sources, other.sources) && own.values == other.values })
		if at < 0 {
			at, seen, families = len(seen), append(seen, own), append(families, nil)
		}
		families[at] = append(families[at], call)
	}
	if len(lists) > 0 {
		families = slices.Insert(families, 0, lists)
	}
	return families
}

// sources returns the relations, below the joins at the top of n, that cols are computed from.
func sources(n *plan.Node, cols props.ColSet) (found []*plan.Node) {
	if !n.Logical.Cols.Intersects(cols) {
		return nil
	}
	if !onSpine(n) {
		return []*plan.Node{n}
	}
	if p, ok := n.Op.(*plan.Project); ok {
		cols = (&plan.Project{Pass: p.Pass.Intersect(cols), Items: itemsIn(p.Items, cols)}).Uses()
	}
	for _, in := range n.Inputs {
		found = append(found, sources(in, cols)...)
	}
	return found
}

// multiplies reports whether one of the joins at the top of n can repeat rows of both its inputs.
func multiplies(n *plan.Node) bool {
	switch j, ok := n.Op.(*plan.Join); {
	case ok && !j.Kind.Outputs(1):
		return multiplies(n.Inputs[0])
	case ok && !n.Inputs[0].Logical.Unique(props.Cols(j.KeyCols(0)...)) && !n.Inputs[1].Logical.Unique(props.Cols(j.KeyCols(1)...)):
		return true
	}
	return onSpine(n) && slices.ContainsFunc(n.Inputs, multiplies)
}
