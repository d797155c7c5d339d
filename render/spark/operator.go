package spark

import (
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/search"
)

func (w *writer) visit(n *plan.Node) rows {
	if instead := obstacle(search.StepOf(n)); instead != "" {
		w.departs(n, instead)
	}
	r := w.operator(n)
	r.placement = r.restricted(n.Logical.Cols)
	if n.Delivered.Place == props.OneNode && !r.single {
		// This moves no row. It tells Spark that there is one partition.
		return rows{hinted(r.node, "COALESCE(1)"), placement{single: true}}
	}
	return r
}

func (w *writer) operator(n *plan.Node) rows {
	switch op := n.Op.(type) {
	case *fragmenter.RemoteSource:
		from := w.sender(n)
		return w.route(w.define(from, from.Root), n)
	case *plan.Scan:
		if view := w.views[op.Table.Name]; view != "" {
			scan, table := *op, *op.Table
			scan.Table, table.Name = &table, view
			return rows{over(n, &scan), w.placed(n, nil)}
		}
	case *fragmenter.TempScan:
		return w.tempScan(n, op)
	case *plan.Aggregate:
		return w.aggregate(n, op)
	case *plan.Limit:
		return w.limit(n, op)
	case *plan.MergeJoin:
		return w.join(n, op.Join, "MERGE")
	case sqlgen.Operator:
	case plan.Joiner:
		return w.join(n, *op.AsJoin(), "SHUFFLE_HASH")
	case *plan.GroupLimit, *plan.LocalExchange:
		w.departs(n, "leaves this step out")
		return w.visit(n.Inputs[0])
	}
	inputs, nodes := make([]rows, len(n.Inputs)), make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = w.visit(in)
		nodes[i] = inputs[i].node
	}
	return rows{over(n, n.Op, nodes...), w.placed(n, inputs)}
}

// placed returns the placement of an operator that needs no hint.
func (w *writer) placed(n *plan.Node, inputs []rows) placement {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return w.scanned(n, op)
	case *plan.Filter, *plan.Sort, plan.RowWise:
		return inputs[0].placement
	case *plan.Project:
		return inputs[0].copied(renames(op))
	case *plan.Expand:
		if op.Present == 0 {
			return inputs[0].copied(inEverySet(op))
		}
	case *plan.UnionAll:
		return united(op, inputs)
	case *plan.Window:
		return w.together(n, inputs[0].placement, op.Partition)
	case *plan.MarkDistinct:
		return w.together(n, inputs[0].placement, op.Keys)
	}
	return placement{}
}

// together returns the placement of an operator that needs rows together on keys.
func (w *writer) together(n *plan.Node, in placement, keys []props.ColID) placement {
	if in.together(w.plainCols(keys)) {
		return in
	}
	w.departs(n, "cannot tell that the rows are together, and shuffles them")
	return hashedOn(keys)
}

// plainCols leaves out floating-point keys, which Spark normalises first.
func (w *writer) plainCols(keys []props.ColID) props.ColSet {
	return props.Cols(slices.DeleteFunc(slices.Clone(keys), func(c props.ColID) bool { return floating(w.plan.Columns, c) })...)
}

// aggregate writes a GROUP BY, which in Spark is a partial step, a shuffle on
// all keys unless the rows are together, and a final step.
func (w *writer) aggregate(n *plan.Node, op *plan.Aggregate) rows {
	in := n.Inputs[0]
	if whole := joinSteps(op, in); whole != nil {
		op, in = whole, in.Inputs[0]
	} else if from := w.sender(in); from != nil && shufflesOnAll(from.Output, op.Keys) {
		if whole := joinSteps(op, from.Root); whole != nil {
			whole.Keys = from.Output.Keys
			r := w.define(from, from.Root.Inputs[0])
			grouped := rows{over(n, whole, r.node), hashedOn(whole.Keys)}
			if r.together(w.plainCols(whole.Keys)) {
				return w.route(grouped, in)
			}
			return grouped
		}
	}
	r := w.visit(in)
	if distinctInputs(op) > 1 {
		w.departs(n, "expands the rows for each DISTINCT, and shuffles them again")
		return rows{over(n, op, r.node), hashedOn(op.Keys)}
	}
	return rows{over(n, op, r.node), w.together(n, r.placement, op.Keys)}
}

func shufflesOnAll(out fragmenter.Scheme, keys []props.ColID) bool {
	return (out.Kind == plan.Gather || out.Kind == plan.Hash) && out.Func == nil && out.Via == nil &&
		props.Cols(out.Keys...) == props.Cols(keys...)
}

// joinSteps returns the aggregate of which below and final are the two steps, or nil.
func joinSteps(final *plan.Aggregate, below *plan.Node) *plan.Aggregate {
	partial, ok := below.Op.(*plan.Aggregate)
	merges := func(f, p plan.AggCall) bool { return len(f.Args) == 1 && f.Args[0].Col == p.Col }
	if !ok || partial.Step != plan.Partial || final.Step != plan.Final ||
		!slices.Equal(final.Keys, partial.Keys) || !slices.EqualFunc(final.Calls, partial.Calls, merges) {
		return nil
	}
	whole := &plan.Aggregate{Keys: final.Keys, Calls: slices.Clone(partial.Calls)}
	for i := range whole.Calls {
		whole.Calls[i].Col = final.Calls[i].Col
	}
	return whole
}

// distinctInputs counts the different lists of arguments that are made
// distinct. A FILTER counts as one more, since Spark treats it so.
func distinctInputs(a *plan.Aggregate) int {
	var lists [][]*plan.Scalar
	filtered := 0
	for _, c := range a.Calls {
		same := func(args []*plan.Scalar) bool { return slices.EqualFunc(args, c.Args, (*plan.Scalar).Equal) }
		if c.Distinct && !slices.ContainsFunc(lists, same) {
			lists = append(lists, c.Args)
		}
		if c.Distinct && c.Filter != nil {
			filtered = 1
		}
	}
	return len(lists) + filtered
}

// limit writes a LIMIT, which in Spark is a partial step, a gather and a limit.
func (w *writer) limit(n *plan.Node, op *plan.Limit) rows {
	in := n.Inputs[0]
	if op.Partial {
		if n.Delivered.Place != props.OneNode {
			w.departs(n, "leaves this step out")
		}
		return w.visit(in)
	}
	if from := w.sender(in); from != nil {
		if below, ok := from.Root.Op.(*plan.Limit); ok && below.Partial {
			return rows{over(n, op, w.define(from, from.Root.Inputs[0]).node), placement{single: true}}
		}
	}
	return rows{over(n, op, w.visit(in).node), placement{single: true}}
}

// join puts the hint for its method on the build side.
func (w *writer) join(n *plan.Node, j plan.Join, hint string) rows {
	probe, build := w.visit(n.Inputs[0]), w.visit(n.Inputs[1])
	j.Keys = slices.Clone(j.Keys)
	for i, k := range j.Keys {
		j.Keys[i].NullSafe = k.NullSafe && !probe.node.Logical.NotNull.Has(k.Left) && !build.node.Logical.NotNull.Has(k.Right)
	}
	keys, at := plainKeys(&j, w.plan.Columns), probe.placement
	switch copied := n.Inputs[1].Delivered.Place == props.EveryWorker; {
	case copied && j.Kind.Tracks(1) && n.Delivered.Place != props.EveryWorker:
		w.departs(n, "cannot pool matches, and broadcasts nothing")
		at = placement{}
	case copied:
		hint = "BROADCAST"
	case len(j.Keys) == 0:
		hint, at = "SHUFFLE_REPLICATE_NL", placement{}
	case !aligned(probe.placement, build.placement, keys):
		w.departs(n, "cannot tell that the inputs line up, and shuffles them on all keys")
		at = placement{}
	case j.Kind == plan.Full:
		at = placement{}
	case j.Kind == plan.Right:
		at = build.placement
	}
	if j.Kind == plan.Inner {
		at = at.copied(keys)
	}
	switch {
	case !j.Kind.Outputs(0):
		w.departs(n, "builds on the other side")
		at = placement{}
	case j.Test != nil && !j.Test.NeverNull(probe.node.Logical.NotNull.Union(build.node.Logical.NotNull)):
		w.departs(n, "joins twice, once for matches and once for NULLs")
	case j.Kind == plan.Mark && len(j.Keys)+len(j.Filter) == 0 && j.Test == nil:
		w.departs(n, "fetches one row of the build side in place of a broadcast")
	}
	return rows{over(n, &j, probe.node, hinted(build.node, hint)), at}
}
