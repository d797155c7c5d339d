package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// pruneColumns drops each column as soon as nothing above reads it, and the
// operators that only add such columns:
//
//	Project a.x (a LEFT JOIN b on a.y = b.id)   =>   Scan a.x,   if b.id is unique
//
// Where repeats make no difference, as below DISTINCT, b.id need not be unique.
// An aggregate whose groups are single rows goes too, if it only picks, counts or sums their values.
// A producer keeps the columns that any of its consumers reads.
func pruneColumns(c *Context, root *plan.Node) *plan.Node {
	p := pruner{Context: c, shared: map[props.SharedID]props.ColSet{}}
	return p.exactly(root, root.Logical.Cols)
}

type pruner struct {
	*Context
	// shared are the columns of each producer that the consumers met so far read.
	shared map[props.SharedID]props.ColSet
	// asSet is set if it matters only which rows the node returns, and not how often.
	asSet bool
	// inSubquery is set if that is for a semi, anti or mark join, and not an aggregate.
	inSubquery bool
	// onSet, if set, may replace a node that an aggregate reads as a set.
	onSet func(n *plan.Node, need props.ColSet) *plan.Node
}

// exactly returns n with those of its columns that are in need, and no other.
// That is for the inputs that may have to cross an exchange.
func (p pruner) exactly(n *plan.Node, need props.ColSet) *plan.Node {
	need = need.Intersect(n.Logical.Cols)
	return keep(p.prune(n, need), need)
}

// prune returns n with the columns need, and any that would take a projection to drop.
func (p pruner) prune(n *plan.Node, need props.ColSet) *plan.Node {
	if p.asSet && !p.inSubquery && p.onSet != nil {
		n = p.onSet(n, need)
	}
	p.asSet = p.asSet && keepsSets(n.Op)
	switch op := n.Op.(type) {
	case *plan.Scan:
		if need == n.Logical.Cols {
			return n
		}
		scan := *op
		scan.Cols = those(op.Cols, func(c plan.ScanCol) bool { return need.Has(c.Col) })
		return plan.NewNode(&scan)
	case *plan.Filter:
		return over(n, p.prune(n.Inputs[0], need.Union(op.Uses())))
	case *plan.Project:
		kept := plan.Project{Pass: op.Pass.Intersect(need), Items: itemsIn(op.Items, need)}
		in := p.prune(n.Inputs[0], kept.Uses())
		if len(kept.Items) == 0 {
			return in
		}
		return project(in, kept.Pass, kept.Items)
	case *plan.Join:
		return p.join(*op, n, need)
	case *plan.With:
		return p.with(op, n, need)
	case *plan.Ref:
		return p.ref(*op, n, need)
	case plan.Pruner:
		return p.operator(op, n, need)
	}
	if _, ok := n.Op.(plan.Reader); !ok || is[*plan.Apply](n) {
		return mapInputs(n, func(in *plan.Node) *plan.Node { return p.exactly(in, in.Logical.Cols) })
	}
	need = need.Union(uses(n))
	return mapInputs(n, func(in *plan.Node) *plan.Node { return p.exactly(in, need) })
}

// operator lets n's operator prune itself.
func (p pruner) operator(op plan.Pruner, n *plan.Node, need props.ColSet) *plan.Node {
	pruned, reads := op.Prune(need)
	if pruned = embedded(n.Op, pruned); pruned == nil {
		return p.prune(n.Inputs[0], need)
	}
	a, groups := pruned.(*plan.Aggregate)
	if groups && len(a.Keys)+len(a.Calls) == 0 {
		return plan.NewNode(&plan.Values{Rows: [][]*plan.Scalar{{}}})
	}
	p.asSet, p.inSubquery = groups && readsSet(a), false
	inputs, changed := mapped(n.Inputs, func(in *plan.Node) *plan.Node { return p.exactly(in, reads) })
	if groups && a.Step == plan.Whole {
		if rows := ungrouped(a, inputs[0]); rows != nil {
			return rows
		}
	}
	if !changed && pruned == n.Op {
		return n
	}
	return plan.NewNode(pruned, inputs...)
}

func (p pruner) join(j plan.Join, n *plan.Node, need props.ColSet) *plan.Node {
	left, right := n.Inputs[0], n.Inputs[1]
	if !need.Intersects(right.Logical.Cols) && !need.Has(j.Mark) && (keepsLeftRows(&j, right) || p.asSet && j.Kind == plan.Left) {
		return p.prune(left, need)
	}
	if crosses(n) && !need.Intersects(left.Logical.Cols) && oneRow(left) {
		return p.prune(right, need)
	}
	j.Merged = those(j.Merged, func(m plan.Merged) bool { return need.Has(m.Col) })
	read := need.Union(j.Uses())
	left = p.exactly(left, read)
	probed := !j.Kind.Outputs(1) && keepsSets(&j)
	p.asSet, p.inSubquery = p.asSet || probed, p.inSubquery || probed
	if right = p.exactly(right, read); probed && right.Logical.Cols.Empty() && !right.Logical.AtMostOneRow() {
		right = plan.NewNode(&plan.Limit{Count: 1}, right)
	}
	j.Omit = props.ColSet{}
	j.Omit = j.OutputCols([]*props.Logical{left.Logical, right.Logical}).Minus(need)
	return plan.NewNode(&j, left, right)
}

// keepsLeftRows reports whether a join returns each row of its left input once.
func keepsLeftRows(j *plan.Join, right *plan.Node) bool {
	return j.Kind == plan.Mark || j.Kind == plan.Left && right.Logical.Unique(props.Cols(j.KeyCols(1)...)) ||
		j.Kind == plan.Inner && len(j.Keys)+len(j.Filter) == 0 && oneRow(right)
}

func (p pruner) with(op *plan.With, n *plan.Node, need props.ColSet) *plan.Node {
	body := p.exactly(n.Inputs[1], need)
	if alone := unshared(op, body, refsTo(nil, op.ID, body)); alone != nil {
		return alone
	}
	return over(n, p.exactly(n.Inputs[0], p.shared[op.ID]), body)
}

func (p pruner) ref(r plan.Ref, n *plan.Node, need props.ColSet) *plan.Node {
	read := need.Union(plan.ColsOf(r.Filter))
	r.Cols, r.Omit = those(r.Cols, func(c plan.Mapping) bool { return read.Has(c.Out) }), read.Minus(need)
	p.shared[r.ID] = p.shared[r.ID].With(each(r.Cols, func(c plan.Mapping) props.ColID { return c.In })...)
	return plan.NewNode(&r, p.exactly(n.Inputs[0], need))
}

// those returns the items that pass a test, which may be list itself.
func those[T any](list []T, test func(T) bool) []T {
	fails := func(item T) bool { return !test(item) }
	if !slices.ContainsFunc(list, test) {
		return nil
	}
	if !slices.ContainsFunc(list, fails) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), fails)
}
