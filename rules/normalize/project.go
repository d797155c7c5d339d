package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// keep returns n with the given columns alone.
func keep(n *plan.Node, cols props.ColSet) *plan.Node { return project(n, cols, nil) }

// extend returns n with computed columns added.
func extend(n *plan.Node, items ...plan.Item) *plan.Node { return project(n, n.Logical.Cols, items) }

// project returns a projection of n: none if it would do nothing, and one for
// two if n is a projection too.
func project(n *plan.Node, pass props.ColSet, items []plan.Item) *plan.Node {
	if len(items) == 0 && pass == n.Logical.Cols {
		return n
	}
	p := &plan.Project{Pass: pass, Items: items}
	if below, ok := n.Op.(*plan.Project); ok {
		if both, ok := compose(p, below); ok && !redefines(both.Items, n.Inputs[0]) {
			if len(both.Items) > manyItems && !is[*plan.Project](n.Inputs[0]) {
				return standingFor(plan.NewNode(p, n), both, n.Inputs[0])
			}
			return project(n.Inputs[0], both.Pass, both.Items)
		}
	}
	return plan.NewNode(p, n)
}

// redefines reports whether an item has the id of a column of in. A key that an aggregate has
// turned into a call gets its id back above it, where the rows may come to have the key again.
func redefines(items []plan.Item, in *plan.Node) bool {
	return slices.ContainsFunc(items, func(item plan.Item) bool { return in.Logical.Cols.Has(item.Col) })
}

// manyItems is the size past which a projection that is moved or extended keeps the
// properties that it had. One that gains an item at each of many steps would otherwise
// have all its items derived again at each.
const manyItems = 32

// standingFor returns p over in, which has the very rows and columns of n, with n's properties.
func standingFor(n *plan.Node, p *plan.Project, in *plan.Node) *plan.Node {
	return &plan.Node{Op: p, Inputs: []*plan.Node{in}, Logical: n.Logical}
}

// compose returns the projection that does below and then above.
func compose(above, below *plan.Project) (*plan.Project, bool) {
	both := &plan.Project{Pass: above.Pass.Intersect(below.Pass), Items: itemsIn(below.Items, above.Pass)}
	for _, item := range above.Items {
		expr, ok := inline(item.Expr, below.Items)
		if !ok {
			return nil, false
		}
		if expr.Col == item.Col {
			both.Pass = both.Pass.With(item.Col) // It was renamed, and gets its id back.
		} else {
			both.Items = append(both.Items, plan.Item{Col: item.Col, Expr: expr})
		}
	}
	return both, true
}

// itemsIn returns the items that define one of cols. To append to them copies them.
func itemsIn(items []plan.Item, cols props.ColSet) []plan.Item {
	return slices.Clip(those(items, func(item plan.Item) bool { return cols.Has(item.Col) }))
}

// maxGrowth is how many terms inlining may add to an expression. Without a
// bound, a stack of x := y + y would double it at every level.
const maxGrowth = 128

// inline returns s with the items' expressions in place of their columns. It
// fails if that would copy a volatile expression or make s much larger.
func inline(s *plan.Scalar, items []plan.Item) (*plan.Scalar, bool) {
	growth, volatile := 0, false
	out := s.Substitute(func(ref *plan.Scalar) *plan.Scalar {
		for _, item := range items {
			if item.Col == ref.Col && growth <= maxGrowth {
				growth, volatile = growth+size(item.Expr)-1, volatile || item.Expr.Volatile
				return item.Expr
			}
		}
		return nil
	})
	if volatile || growth > maxGrowth {
		return nil, false
	}
	if out == s {
		return s, true
	}
	return fold(out), true
}

func size(s *plan.Scalar) int {
	n := 1
	for _, arg := range s.Args {
		n += size(arg)
	}
	return n
}

// affordsInlined reports whether a condition may pass a projection that makes inlined of it.
// Each projection copies the conditions that it changes, so a stack that adds a condition and
// a term at every level would take cubic time. One rule grows only so many large ones.
func (c *Context) affordsInlined(s, inlined *plan.Scalar) bool {
	const small, most = 32, 500_000
	if inlined == s {
		return true
	}
	terms := size(inlined)
	if terms <= small || terms <= size(s) {
		return true
	}
	c.grown += terms
	return c.grown <= most
}

// column returns n with a column that holds s, and that column.
func (c *Context) column(n *plan.Node, s *plan.Scalar) (*plan.Node, props.ColID) {
	if n.Logical.Cols.Has(s.Col) {
		return n, s.Col
	}
	if p, ok := n.Op.(*plan.Project); ok && !s.Volatile {
		if at := slices.IndexFunc(p.Items, func(item plan.Item) bool { return item.Expr.Equal(s) }); at >= 0 {
			return n, p.Items[at].Col
		}
	}
	name := "expr"
	if s.Cols().Len() == 1 {
		name = c.Columns.Get(s.Cols().First()).Name + "_" + name
	}
	col := c.Columns.New(name, s.Type)
	return extend(n, plan.Item{Col: col, Expr: s}), col
}
