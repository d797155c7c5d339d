package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

const (
	// maxBranches and maxPassCalls bound one pass. Each column becomes a CASE over its branches.
	maxBranches, maxPassCalls = 64, 512
	// maxDistinctCalls is the most calls with DISTINCT that a union merges. Each may need a step of its own.
	maxDistinctCalls = 16
)

// mergeBranches computes in one pass the branches of a union that aggregate the same tables,
// joined in the same way. They may differ in their filters, keys and calls:
//
//	UnionAll(Aggregate by a, sum(x) (Filter p (t)), Aggregate by b, sum(x) (t))
//	    =>   Project by set (Filter by set (Aggregate sum(x) FILTER (p), count(*) FILTER (p), sum(x) (Expand (a), (b) (t))))
//
// Branches with the same keys share a grouping set, whose rows are repeated for each.
func mergeBranches(c *Context, n *plan.Node) *plan.Node {
	u, ok := n.Op.(*plan.UnionAll)
	if !ok {
		return n
	}
	out, inputs, merged := &plan.UnionAll{Cols: u.Cols}, []*plan.Node{}, map[int]bool{}
	for _, family := range c.families(u, n.Inputs) {
		if rows, cols := c.inOnePass(family, u.Cols); rows != nil {
			inputs, out.From = append(inputs, pushPredicates(c, rows)), append(out.From, cols)
			for _, b := range family {
				merged[b.place] = true
			}
		}
	}
	if len(merged) == 0 {
		return n
	}
	for i, in := range n.Inputs {
		if !merged[i] {
			inputs, out.From = append(inputs, in), append(out.From, u.From[i])
		}
	}
	if len(inputs) > 1 {
		return plan.NewNode(out, inputs...)
	}
	items := make([]plan.Item, len(u.Cols))
	for i, col := range u.Cols {
		items[i] = plan.Item{Col: col, Expr: c.Columns.Ref(out.From[0][i])}
	}
	return project(inputs[0], props.ColSet{}, items)
}

// branch is an input of a union that selects from an aggregation of a block.
type branch struct {
	*block
	op    *plan.Aggregate
	place int
	// values are its columns, and having its conditions, over those of op.
	values, having []*plan.Scalar
	// keys and calls are those of op, over the columns of the scans.
	keys  []*plan.Scalar
	calls []plan.AggCall
	// set is the place of its keys among the grouping sets.
	set int
}

// families returns the sets of two or more branches that read the same joins.
func (c *Context) families(u *plan.UnionAll, inputs []*plan.Node) (families [][]*branch) {
	growing, distinct := map[string]int{}, 0
	for i, in := range inputs {
		b := c.branchOf(in, u.From[i])
		if b == nil {
			continue
		}
		if own := len(those(b.calls, isDistinct)); own > 0 {
			if distinct += own; distinct > maxDistinctCalls {
				continue
			}
		}
		shape, _ := b.shape()
		at, ok := growing[shape]
		if !ok || len(families[at]) >= min(maxBranches, maxPassCalls/max(1, len(b.calls))) {
			at, growing[shape], families = len(families), len(families), append(families, nil)
		}
		b.place, families[at] = i, append(families[at], b)
	}
	return slices.DeleteFunc(families, func(family []*branch) bool { return len(family) < 2 })
}

// branchOf returns some columns of n as a branch, or nil.
func (c *Context) branchOf(n *plan.Node, cols []props.ColID) *branch {
	top := n
	for is[*plan.Project](top) || is[*plan.Filter](top) {
		top = top.Inputs[0]
	}
	op, ok := top.Op.(*plan.Aggregate)
	if !ok || op.Step != plan.Whole || n.Logical.Volatile || !typed(c.Columns, props.Cols(cols...).Union(top.Logical.Cols)) {
		return nil
	}
	b, terms := &branch{op: op}, each(cols, c.Columns.Ref)
	for ; n != top; n = n.Inputs[0] {
		switch step := n.Op.(type) {
		case *plan.Filter:
			terms = append(terms, step.Conjuncts...)
		case *plan.Project:
			for i := 0; ok && i < len(terms); i++ {
				terms[i], ok = inline(terms[i], step.Items)
			}
		}
	}
	if b.values, b.having = terms[:len(cols)], terms[len(cols):]; !ok || slices.ContainsFunc(b.having, canFail) {
		return nil
	}
	if b.block, ok = c.block(top.Inputs[0]); !ok || !b.inlineAggregate(c) {
		return nil
	}
	return b
}

// inlineAggregate spells the keys and calls over the scans' columns. It fails unless they can be
// computed for the rows and the groups of other branches too.
func (b *branch) inlineAggregate(c *Context) bool {
	for _, col := range b.op.Keys {
		key, ok := inline(c.Columns.Ref(col), b.items)
		if !ok || len(b.terms) > 0 && (key.CanFail() || !plan.Interchangeable(key.Type)) {
			return false
		}
		b.keys = append(b.keys, key)
	}
	for _, written := range b.op.Calls {
		call, ok := b.call(written, nil)
		if !ok || call.Filter.CanFail() || !call.Function().Infallible {
			return false
		}
		b.calls = append(b.calls, call)
	}
	return true
}
