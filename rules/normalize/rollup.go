package normalize

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// shareFinestGroups computes grouping sets from their finest groups, which it keeps:
//
//	Aggregate (Expand (a, b), (a), () (x))
//	    =>   With f = Aggregate by a, b (x): UnionAll(Aggregate (Expand (a, b), (a) (f)), Aggregate (Expand () (f)))
//
// If f is partitioned on a, the sets that have a need no exchange. It does not pay
// where the groups are few, or a has few values.
func shareFinestGroups(c *Context, root *plan.Node) *plan.Node {
	if c.Settings.CTEMaterialization != "" || !contains(root, is[*plan.Expand]) {
		return root
	}
	next := unusedSharedID(root)
	var rewrite func(*plan.Node) *plan.Node
	rewrite = func(n *plan.Node) *plan.Node {
		if !evaluatedOnce(n) {
			return n
		}
		n = mapInputs(n, rewrite)
		if r := c.rollupAt(n); r != nil && next < props.MaxShared {
			next++
			return r.shared(next - 1)
		}
		return n
	}
	return rewrite(root)
}

// evaluatedOnce reports whether n's operator is known to run its inputs once, as
// they stand. A read of a shared subplan, or a recursion, does not.
func evaluatedOnce(n *plan.Node) bool {
	switch n.Op.(type) {
	case *plan.Output, *plan.With, *plan.Filter, *plan.Project, *plan.Join, *plan.Apply, *plan.Aggregate, *plan.Window, *plan.Expand,
		*plan.Limit, *plan.UnionAll, *plan.TableWriter, *plan.TableFinish, plan.RowWise:
		return true
	}
	return false
}

// unusedSharedID returns an id above that of every With in a plan.
func unusedSharedID(root *plan.Node) (id props.SharedID) {
	for n := range root.All() {
		if w, ok := n.Op.(*plan.With); ok {
			id = max(id, w.ID+1)
		}
	}
	return id
}

// rollup is an aggregation over grouping sets.
type rollup struct {
	*Context
	op     *plan.Aggregate
	expand *plan.Expand
	rows   *plan.Node
	// calls are op's without their test for the rows that expand makes up.
	calls []plan.AggCall
	// with are the sets that have the key lead, and without the others.
	lead          plan.Mapping
	with, without []int
}

// rollupAt returns the aggregation at n, if it can be computed in two levels and
// has a key that is in several sets but not in all.
func (c *Context) rollupAt(n *plan.Node) *rollup {
	op, ok := n.Op.(*plan.Aggregate)
	if !ok || op.Step != plan.Whole {
		return nil
	}
	e, ok := n.Inputs[0].Op.(*plan.Expand)
	if !ok || !typed(c.Columns, n.Logical.Cols) || op.GroupKeys() != n.Inputs[0].Logical.Cols.Minus(e.Pass).Without(e.Present) {
		return nil
	}
	r := &rollup{Context: c, op: op, expand: e, rows: n.Inputs[0].Inputs[0]}
	for _, call := range op.Calls {
		call.Filter = allOf(slices.DeleteFunc(plan.Conjuncts(call.Filter), func(s *plan.Scalar) bool { return e.Present != 0 && s.Col == e.Present })...)
		if call.Distinct || !restacks(&call) || call.Volatile() || !call.Uses().SubsetOf(e.Pass) {
			return nil
		}
		r.calls = append(r.calls, call)
	}
	for _, key := range e.Keys {
		var with, without []int
		for i, set := range e.Sets {
			if set.Has(key.Out) {
				with = append(with, i)
			} else {
				without = append(without, i)
			}
		}
		if len(with) > len(r.with) {
			r.lead, r.with, r.without = key, with, without
		}
	}
	if len(r.with) < 2 || len(r.without) == 0 {
		return nil
	}
	return r
}

func (r *rollup) shared(id props.SharedID) *plan.Node {
	finest, merges := &plan.Aggregate{Keys: union(nil, each(r.expand.Keys, func(k plan.Mapping) props.ColID { return k.In }))}, &plan.Aggregate{}
	var results []plan.Item
	for _, call := range r.calls {
		results = append(results, r.restack(call, finest, merges)...)
	}
	producer := plan.NewNode(finest, r.rows)
	with := &plan.With{ID: id, Label: fmt.Sprint("finest_", id), Once: true}
	u := &plan.UnionAll{Cols: slices.Concat(r.op.Keys, each(merges.Calls, func(call plan.AggCall) props.ColID { return call.Col }))}
	var branches []*plan.Node
	for _, sets := range [][]int{r.with, r.without} {
		names := r.fresh(producer.Logical.Cols.With(u.Cols...))
		cols := each(producer.Logical.Cols.List(), func(col props.ColID) plan.Mapping { return plan.Mapping{In: col, Out: names[col]} })
		read := plan.NewNode(&plan.Ref{SharedRead: plan.SharedRead{ID: id, Label: with.Label, Cols: cols}, Once: true},
			plan.NewNode(&plan.Unexpanded{Producer: producer, Cols: cols}))
		branches, u.From = append(branches, r.branch(sets, merges, read, names)), append(u.From, names.list(u.Cols))
	}
	return extend(plan.NewNode(with, producer, plan.NewNode(u, branches...)), results...)
}

// branch merges the finest groups into those of some sets, under other names.
func (r *rollup) branch(sets []int, merges *plan.Aggregate, finest *plan.Node, names renaming) *plan.Node {
	id := r.Columns.Ref(r.Columns.Add(r.Columns.Get(r.expand.SetID)))
	a, _ := merges.Rename(names.col).(*plan.Aggregate)
	e := &plan.Expand{Pass: a.Uses(), SetID: id.Col, Sets: make([]props.ColSet, len(sets))}
	var items []plan.Item
	for _, key := range r.expand.Keys {
		in, out := names[key.In], names[key.Out]
		// The lead keeps its id, which shows that the groups are partitioned as finest is.
		if key == r.lead && sets[0] == r.with[0] {
			e.Pass, a.Keys, items = e.Pass.With(in), append(a.Keys, in), append(items, plan.Item{Col: out, Expr: r.Columns.Ref(in)})
			continue
		}
		e.Keys, a.Keys = append(e.Keys, plan.Mapping{In: in, Out: out}), append(a.Keys, out)
		for i, set := range sets {
			if r.expand.Sets[set].Has(key.Out) {
				e.Sets[i] = e.Sets[i].With(out)
			}
		}
	}
	var numbers []*plan.Scalar
	for i, set := range sets {
		if i < len(sets)-1 {
			numbers = append(numbers, plan.Test(plan.Eq, id, plan.Literal(strconv.Itoa(i), id.Type)))
		}
		numbers = append(numbers, plan.Literal(strconv.Itoa(set), id.Type))
		if r.expand.Sets[set].Empty() && r.expand.Present != 0 && e.Present == 0 {
			e.Present = r.Columns.Add(r.Columns.Get(r.expand.Present))
		}
	}
	for i := range a.Calls {
		if e.Present != 0 {
			a.Calls[i].Filter = r.Columns.Ref(e.Present)
		}
	}
	a.Keys = append(a.Keys, id.Col)
	items = append(items, plan.Item{Col: names[r.expand.SetID], Expr: fold(plan.Call(plan.Case, id.Type, numbers...))})
	return extend(plan.NewNode(a, plan.NewNode(e, finest)), items...)
}
