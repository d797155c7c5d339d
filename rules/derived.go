package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// twin returns the column that stands for col in some role.
func twin(c *Context, col props.ColID, role string) props.ColID {
	of := c.Columns.Get(col)
	return c.Columns.Keyed(of.Name, fmt.Sprint(col, " ", role), of.Type)
}

// twinKeys returns the keys that join rows to a copy of them on some columns, and the items
// that give the copy its own. Only a column outside notNull needs NULL to match NULL.
func twinKeys(c *Context, cols []props.ColID, notNull props.ColSet, role string) (keys []plan.JoinKey, renamed []plan.Item) {
	for _, col := range cols {
		other := twin(c, col, role)
		renamed = append(renamed, plan.Item{Col: other, Expr: c.Columns.Ref(col)})
		keys = append(keys, plan.JoinKey{Left: col, Right: other, NullSafe: !notNull.Has(col)})
	}
	return keys, renamed
}

// computed returns a column that holds s, and adds its definition to items
// unless it is among the columns of the input.
func computed(c *Context, s *plan.Scalar, input props.ColSet, items *[]plan.Item) props.ColID {
	if s.Col != 0 {
		return s.Col
	}
	col := c.Columns.Keyed("expr", s.String(), s.Type)
	if !input.Has(col) && !slices.ContainsFunc(*items, func(item plan.Item) bool { return item.Col == col }) {
		*items = append(*items, plan.Item{Col: col, Expr: s})
	}
	return col
}

// projected returns the columns pass of g, and the items.
func projected(c *Context, g *memo.Group, pass props.ColSet, items []plan.Item) *memo.Group {
	if len(items) == 0 && pass == g.Logical().Cols {
		return g
	}
	return c.Add(&plan.Project{Pass: pass, Items: items}, g)
}

// underProjection returns the projection that g was made for, and its input. If there is
// none, it returns one that does nothing, and g.
func underProjection(g *memo.Group) (*plan.Project, *memo.Group) {
	if p, ok := written(g).Op.(*plan.Project); ok {
		return p, written(g).Inputs[0]
	}
	return &plan.Project{Pass: g.Logical().Cols}, g
}

// mayFail reports whether an item of p can fail.
func mayFail(p *plan.Project) bool {
	return slices.ContainsFunc(p.Items, func(item plan.Item) bool { return item.Expr.CanFail() })
}

// omitting returns j with the columns of its inputs omitted, but for those in keep.
func omitting(j plan.Join, keep props.ColSet, inputs ...*memo.Group) *plan.Join {
	j.Omit = props.ColSet{}
	j.Omit = j.OutputCols(memo.Logicals(nil, inputs)).Minus(keep).Without(j.Mark)
	return &j
}

// across returns the operands of a comparison, if one reads the columns left alone
// and the other the columns right alone, and they have one known type.
func across(s *plan.Scalar, left, right props.ColSet) (l, r *plan.Scalar, ok bool) {
	if len(s.Args) != 2 {
		return nil, nil, false
	}
	if l, r = s.Args[0], s.Args[1]; l.Cols().Intersects(right) {
		l, r = r, l
	}
	return l, r, l.Type == r.Type && l.Type.Kind != catalog.Unknown &&
		!l.Cols().Empty() && l.Cols().SubsetOf(left) && !r.Cols().Empty() && r.Cols().SubsetOf(right)
}

// emitIfAsStrong emits op unless the matched group knows more of its rows than op
// shows. The plan above may rely on what the group knows, to save a sort or an
// exchange, and a finished plan must show by itself that it is right.
func emitIfAsStrong(c *Context, op plan.Operator, inputs ...*memo.Group) {
	known, shown := c.Group().Logical(), op.Derive(memo.Logicals(nil, inputs))
	parted := func(class props.ColSet) bool { return !class.SubsetOf(shown.Equal.Of(class.First())) }
	if known.Constant.SubsetOf(shown.Constant) && known.NotNull.SubsetOf(shown.NotNull) && !slices.ContainsFunc(known.Equal, parted) {
		c.Emit(op, inputs...)
	}
}
