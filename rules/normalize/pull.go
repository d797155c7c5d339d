package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// puller takes the conditions that read an enclosing query out of a subquery.
type puller struct {
	*Context
	// outer are the columns of the enclosing query.
	outer props.ColSet
	// guard is the Apply's.
	guard *plan.Scalar
	// random is set if the subquery is correlated and calls a function such as
	// random, which must be drawn anew for each outer row.
	random bool
}

func (c *Context) puller(outer props.ColSet, subquery *plan.Node, guard *plan.Scalar) puller {
	random := subquery.Logical.Volatile && evaluates(subquery, draws) && reads(subquery, outer)
	return puller{Context: c, outer: outer, guard: guard, random: random}
}

// depends reports whether n must be computed for the outer rows, and not once
// for them all.
func (p puller) depends(n *plan.Node) bool {
	return reads(n, p.outer) || p.random && evaluates(n, draws) || p.guard != nil && evaluates(n, fails)
}

// pinned reports whether n's own operator must see no other rows than those of
// each outer row.
func (p puller) pinned(n *plan.Node) bool { return p.random && draws(n) || fails(n) }

func (p puller) correlated(s *plan.Scalar) bool { return s.Cols().Intersects(p.outer) }

// pull returns a plan that reads no outer column, and conditions that leave of
// its rows those of n. It returns nil if it finds none.
func (p puller) pull(n *plan.Node) (*plan.Node, []*plan.Scalar) {
	if !p.depends(n) {
		return n, nil
	}
	// A filter can give up its terms that can fail, to be tested after the others.
	if p.pinned(n) && (!is[*plan.Filter](n) || p.guard != nil || p.random && draws(n)) {
		return nil, nil
	}
	if is[*plan.Join](n) {
		return p.join(p.open(n))
	}
	if len(n.Inputs) != 1 || !is[*plan.Filter](n) && uses(n).Intersects(p.outer) {
		return nil, nil
	}
	in, pulled := p.pull(n.Inputs[0])
	if in == nil {
		return nil, nil
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		own, rest := partition(conjuncts(op.Conjuncts...), func(s *plan.Scalar) bool { return p.correlated(s) || s.CanFail() })
		// As a key, a term would be computed ahead of the conditions from below.
		if len(pulled) > 0 && slices.ContainsFunc(own, func(s *plan.Scalar) bool { return s.CanFail() && p.correlated(s) }) {
			return nil, nil
		}
		return filter(in, rest...), append(pulled, own...)
	case *plan.Project:
		return project(in, op.Pass.Union(plan.ColsOf(pulled).Intersect(in.Logical.Cols)), op.Items), pulled
	case *plan.Aggregate:
		if in, keys := p.groups(in, pulled, op.Keys); in != nil && len(op.Keys) > 0 {
			return plan.NewNode(&plan.Aggregate{Keys: keys, Calls: op.Calls}, in), pulled
		}
	case *plan.Window:
		if in, keys := p.groups(in, pulled, op.Partition); in != nil {
			return plan.NewNode(&plan.Window{Partition: keys, Order: op.Order, Calls: op.Calls}, in), pulled
		}
	case *plan.Limit:
		if in, keys := p.groups(in, pulled, nil); in != nil {
			return p.limitEach(op, keys, in), pulled
		}
	case plan.RowWise:
		return over(n, in), pulled
	}
	return nil, nil
}

func (p puller) join(j join) (*plan.Node, []*plan.Scalar) {
	var pulled, fromRight, own []*plan.Scalar
	if j.left, pulled = p.pull(j.left); j.left == nil {
		return nil, nil
	}
	if j.right, fromRight = p.pull(j.right); j.right == nil {
		return nil, nil
	}
	own, j.on = partition(append(j.on, fromRight...), p.correlated)
	if j.kind == plan.Full || j.kind != plan.Inner && len(own) > 0 || p.correlated(j.test) {
		return nil, nil
	}
	return j.node(), append(pulled, own...)
}

// groups adds to keys so that the pulled conditions keep or drop whole groups,
// and of those with one value of the old keys keep at most one. That takes
// equalities, which it respells in place. It returns in with the keys'
// columns, or nil.
func (p puller) groups(in *plan.Node, pulled []*plan.Scalar, keys []props.ColID) (*plan.Node, []props.ColID) {
	free := in.Logical.Cols.Without(keys...)
	keys = slices.Clone(keys)
	for i, s := range pulled {
		if s.Volatile {
			return nil, nil
		}
		// One that tells 0.0 from -0.0 would split a group.
		if !s.Cols().Intersects(in.Logical.Cols) || !s.Cols().Intersects(free) && s.RespectsEquality() {
			continue
		}
		inner, outer, ok := sides(s, in.Logical.Cols, p.outer)
		if !ok {
			return nil, nil
		}
		var col props.ColID
		if in, col = p.column(in, inner); !slices.Contains(keys, col) {
			keys = append(keys, col)
		}
		pulled[i] = s.WithArgs(outer, p.Columns.Ref(col))
	}
	return in, keys
}

// limitEach applies a limit to the rows of each value of keys.
func (c *Context) limitEach(l *plan.Limit, keys []props.ColID, in *plan.Node) *plan.Node {
	if len(keys) == 0 {
		return plan.NewNode(l, in)
	}
	call := plan.WindowCall{Col: c.Columns.New("row_number", catalog.BigInt.Type()), Func: "row_number", Type: catalog.BigInt.Type()}
	var bounds []*plan.Scalar
	if l.Offset > 0 {
		bounds = append(bounds, plan.Test(plan.Gt, c.Columns.Ref(call.Col), plan.Int(l.Offset)))
	}
	if first := l.PartialStep(); first != nil {
		bounds = append(bounds, plan.Test(plan.Le, c.Columns.Ref(call.Col), plan.Int(first.Count)))
	}
	return filter(plan.NewNode(&plan.Window{Partition: keys, Order: l.Order, Calls: []plan.WindowCall{call}}, in), bounds...)
}
