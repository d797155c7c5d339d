// Package remainder turns the sections of a plan that have yet to run back into
// a logical query, whose leaves include the tables of those that have.
package remainder

import (
	"fmt"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Sizes holds the size of each finished table.
type Sizes map[fragmenter.TableID]props.Estimate

// Of returns what is left of p, in normal form, and an estimator that extends e
// to the leaves that stand for temporary tables.
//
// Exchanges, sorts, reducing semi joins and the choice of join method are undone.
// Whatever else the rules rewrote stays, as does each shared subplan.
func Of(p *fragmenter.Plan, finished Sizes, e search.Estimator) (*plan.Query, search.Estimator, error) {
	b := builder{plan: p, columns: p.Columns.Clone(), estimator: estimator{e, finished}}
	root := b.logical(p.Fragments[0].Root)
	if len(b.shared) > props.MaxShared {
		return nil, nil, fmt.Errorf("the plan has %d shared subplans yet to run, and at most %d can be planned again", len(b.shared), props.MaxShared)
	}
	body := root.Inputs[0]
	for _, s := range slices.Backward(b.shared) {
		body = b.node(s.with, s.producer, body)
	}
	return &plan.Query{Root: b.node(root.Op, body), Columns: b.columns}, b.estimator, nil
}

type builder struct {
	plan      *fragmenter.Plan
	columns   *plan.Columns
	estimator estimator
	// shared are the shared subplans yet to run, each after those that it reads.
	shared []shared
}

type shared struct {
	table    fragmenter.TableID
	with     *plan.With
	producer *plan.Node
}

func (b *builder) node(op plan.Operator, inputs ...*plan.Node) *plan.Node {
	return search.NewNode(b.estimator, op, inputs...)
}

// logical returns the logical form of a fragment's node, with all that feeds it.
func (b *builder) logical(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *fragmenter.RemoteSource:
		return b.logical(b.plan.Fragments[op.Fragment].Root)
	case *fragmenter.TempScan:
		return b.table(op)
	case *plan.LocalExchange, *plan.Sort, *plan.ApplyFilter:
		return b.logical(n.Inputs[0])
	case plan.Joiner:
		if j := op.AsJoin(); j.Reducer {
			return b.reduced(*j, n.Inputs[0], n.Inputs[1])
		}
	case *plan.Scan:
		return b.node(&plan.Scan{Table: op.Table, Alias: op.Alias, Cols: op.Cols, Partitions: op.Partitions})
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = b.logical(in)
	}
	switch op := n.Op.(type) {
	case plan.Joiner:
		return b.join(*op.AsJoin(), inputs[0], inputs[1])
	case *plan.Aggregate:
		return b.aggregate(*op, inputs[0])
	case *plan.Window:
		whole := *op
		whole.Ranged = false
		return b.node(&whole, inputs[0])
	case *plan.Limit:
		if below, ok := inputs[0].Op.(*plan.Limit); ok && below.Partial && !op.Partial && slices.Equal(below.Order, op.Order) {
			return b.node(op, inputs[0].Inputs[0])
		}
	}
	return b.node(n.Op, inputs...)
}

// join puts the side that a join keeps on the left.
func (b *builder) join(j plan.Join, left, right *plan.Node) *plan.Node {
	if j.Kind == plan.Right || !j.Kind.Outputs(0) {
		mirror := j.Mirror()
		mirror.Mirrored = j.Kind == plan.Right
		return b.node(mirror, right, left)
	}
	return b.node(&j, left, right)
}

// reduced returns the input of a reducer, for the rules to reduce anew. A reducer
// stays if it reads a table which must stay in the plan, or if the plan above may rely
// on it. Its keys then get new ids, since a tree of joins cannot have one id in two inputs.
func (b *builder) reduced(j plan.Join, rows, keys *plan.Node) *plan.Node {
	if !j.Kind.Outputs(0) {
		j, rows, keys = *j.Mirror(), keys, rows
	}
	if !b.readsTable(keys) && !equatesColumns(&j, rows.Logical, keys.Logical) {
		return b.logical(rows)
	}
	if j.Kind == plan.Anti {
		return b.node(&j, b.logical(rows), b.logical(keys)) // A bound has ids of its own.
	}
	rename := &plan.Project{}
	j.Keys = slices.Clone(j.Keys)
	for i, k := range j.Keys {
		j.Keys[i].Right = b.columns.Add(b.columns.Get(k.Right))
		rename.Items = append(rename.Items, plan.Item{Col: j.Keys[i].Right, Expr: b.columns.Ref(k.Right)})
	}
	return b.node(&j, b.logical(rows), b.node(rename, b.logical(keys)))
}

// equatesColumns reports whether a semi join shows two of its left columns to be
// equal, after which a join above tests only one of them.
func equatesColumns(j *plan.Join, left, right *props.Logical) bool {
	return slices.ContainsFunc(j.Derive([]*props.Logical{left, right}).Equal, func(class props.ColSet) bool {
		return !class.SubsetOf(left.Equal.Of(class.First()))
	})
}

// readsTable reports whether a finished or a shared table feeds root.
func (b *builder) readsTable(root *plan.Node) bool {
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *fragmenter.RemoteSource:
			if b.readsTable(b.plan.Fragments[op.Fragment].Root) {
				return true
			}
		case *fragmenter.TempScan:
			if _, done := b.estimator.finished[op.Table]; done || !isExchange(op) || b.readsTable(b.plan.Written(op.Table)) {
				return true
			}
		}
	}
	return false
}

// aggregate makes one step of a final one and the partial one directly below it.
func (b *builder) aggregate(op plan.Aggregate, in *plan.Node) *plan.Node {
	op.Streaming = false
	partial, ok := in.Op.(*plan.Aggregate)
	if !ok || op.Step != plan.Final || partial.Step != plan.Partial || props.Cols(op.Keys...) != props.Cols(partial.Keys...) {
		return b.node(&op, in)
	}
	whole := &plan.Aggregate{Keys: op.Keys}
	for _, merge := range op.Calls {
		at := slices.IndexFunc(partial.Calls, func(c plan.AggCall) bool { return c.Col == merge.Args[0].Col })
		if at < 0 {
			return b.node(&op, in)
		}
		call := partial.Calls[at]
		call.Col = merge.Col
		whole.Calls = append(whole.Calls, call)
	}
	return b.node(whole, in.Inputs[0])
}

// table returns what stands for the scan of a temporary table: a leaf if that is
// finished, the exchange's input if it is an exchange's, or else a reference.
func (b *builder) table(scan *fragmenter.TempScan) *plan.Node {
	if _, done := b.estimator.finished[scan.Table]; done {
		leaf := &fragmenter.Finished{TempScan: *scan, From: b.plan}
		leaf.Grouped = false
		return b.node(leaf)
	}
	written := b.plan.Written(scan.Table)
	if isExchange(scan) {
		return b.logical(written)
	}
	at := slices.IndexFunc(b.shared, func(s shared) bool { return s.table == scan.Table })
	if at < 0 {
		producer := b.logical(written)
		at = len(b.shared)
		with := &plan.With{ID: props.SharedID(at % props.MaxShared), Label: scan.Label, Once: true} //nolint:gosec // in range
		b.shared = append(b.shared, shared{scan.Table, with, producer})
	}
	read := readOf(scan)
	read.ID = b.shared[at].with.ID
	copied := b.estimator.read(read, b.shared[at].producer.Logical)
	return b.node(&plan.Ref{SharedRead: read, Once: true}, b.node(&described{copied}))
}

// isExchange reports whether scan is the end of a materialized exchange.
func isExchange(scan *fragmenter.TempScan) bool {
	return scan.Label == "" && !slices.ContainsFunc(scan.Cols, func(m plan.Mapping) bool { return m.In != m.Out })
}

func readOf(scan *fragmenter.TempScan) plan.SharedRead {
	return plan.SharedRead{Label: scan.Label, Cols: scan.Cols, Filter: scan.Filter, Omit: scan.Omit}
}
