package normalize

import (
	"reflect"
	"slices"

	"github.com/weir/weir/plan"
)

// block is a plan of scans, inner joins, filters and projections, taken apart.
type block struct {
	scans []*plan.Scan
	// terms are the conditions, and items the computed columns, over the scans' columns.
	terms []*plan.Scalar
	items []plan.Item
}

// block takes n apart. It fails if n has another operator, or a condition that
// cannot be tested on any row in any order.
func (c *Context) block(n *plan.Node) (*block, bool) {
	b := &block{}
	return b, !n.Logical.Volatile && b.add(c, n) && !slices.ContainsFunc(b.terms, canFail)
}

// maxBlock is the most scans in a block. Each join of a long chain asks for all that is below it.
const maxBlock = 64

func (b *block) add(c *Context, n *plan.Node) bool {
	var terms []*plan.Scalar
	var items []plan.Item
	switch op := n.Op.(type) {
	case *plan.Scan:
		if b.scans = append(b.scans, op); len(b.scans) > maxBlock {
			return false
		}
	case *plan.Filter:
		terms = op.Conjuncts
	case *plan.Project:
		items = op.Items
	case *plan.Join:
		if op.Kind != plan.Inner {
			return false
		}
	default:
		return false
	}
	ok := !slices.ContainsFunc(n.Inputs, func(in *plan.Node) bool { return !b.add(c, in) })
	if ok && is[*plan.Join](n) {
		terms = c.open(n).on
	}
	for i := 0; ok && i < len(terms); i++ {
		var s *plan.Scalar
		s, ok = inline(terms[i], b.items)
		b.terms = addConjuncts(b.terms, s)
	}
	for i := 0; ok && i < len(items); i++ {
		item := items[i]
		item.Expr, ok = inline(item.Expr, b.items)
		b.items = append(b.items, item)
	}
	return ok
}

// sameRows reports whether two scans differ at most in their columns and alias.
func sameRows(a, b plan.Scan) bool {
	a.Cols, a.Alias, b.Cols, b.Alias = nil, "", nil, ""
	return a.Table == b.Table && reflect.DeepEqual(a, b)
}

// adopt returns scan with every column that other, a scan of the same table, reads.
// It adds to names the ids that those have in it.
func (c *Context) adopt(scan, other *plan.Scan, names renaming) *plan.Scan {
	scan = new(*scan)
	for _, col := range other.Cols {
		at, found := slices.BinarySearchFunc(scan.Cols, col.Index, func(c plan.ScanCol, index int) int { return c.Index - index })
		if !found {
			own := col
			own.Col = c.Columns.Add(c.Columns.Get(col.Col))
			scan.Cols = slices.Insert(slices.Clone(scan.Cols), at, own)
		}
		names[col.Col] = scan.Cols[at].Col
	}
	return scan
}

// call returns an aggregate call over the scans' columns, under other names.
func (b *block) call(call plan.AggCall, names renaming) (_ plan.AggCall, ok bool) {
	ok = len(call.Order) == 0 && !call.Volatile()
	over := func(s *plan.Scalar) *plan.Scalar {
		s, inlined := inline(s, b.items)
		ok = ok && inlined
		return names.scalar(s)
	}
	call.Args, call.Filter = each(call.Args, over), over(call.Filter)
	return call, ok
}

// allOf returns the AND of conditions, or nil if there are none.
func allOf(conditions ...*plan.Scalar) *plan.Scalar {
	if terms := conjuncts(conditions...); len(terms) > 0 {
		return plan.AllOf(terms...)
	}
	return nil
}

// notNull returns the condition s IS NOT NULL.
func notNull(s *plan.Scalar) *plan.Scalar { return plan.Test(plan.Not, plan.Test(plan.IsNull, s)) }
