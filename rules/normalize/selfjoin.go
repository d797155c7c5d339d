package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// mergeSelfJoins reads a row once where a join looks it up again by its primary key:
//
//	t a ⋈ Filter p (t b) on a.id = b.id             =>   Filter p (t)
//	t a SEMI JOIN (t b ⋈ u on p) on a.id = b.id     =>   t SEMI JOIN u on p
//
// It can cost more, since the columns of the second reading then travel with the first.
func mergeSelfJoins(c *Context, root *plan.Node) *plan.Node {
	keys := repeatedKeys(root)
	if keys.Empty() {
		return root
	}
	merged := bottomUp(root, func(n *plan.Node) *plan.Node {
		if !reorderable(n) || !uses(n).Intersects(keys) {
			return n
		}
		j := c.open(n)
		out := c.withoutLookup(j, keys)
		if out == nil && j.kind == plan.Inner {
			j.left, j.right = j.right, j.left
			out = c.withoutLookup(j, keys)
		}
		if out == nil {
			return n
		}
		return keep(out, n.Logical.Cols)
	})
	if merged == root {
		return root
	}
	return pushPredicates(c, merged)
}

// repeatedKeys returns the primary keys' columns in the scans of tables that are read several times.
func repeatedKeys(root *plan.Node) props.ColSet {
	var cols []props.ColID
	first := map[*catalog.Table]*plan.Scan{}
	for n := range root.All() {
		if scan, ok := n.Op.(*plan.Scan); !ok {
			continue
		} else if other := first[scan.Table]; other == nil {
			first[scan.Table] = scan
		} else {
			cols = append(append(cols, primaryKey(other)...), primaryKey(scan)...)
		}
	}
	return props.Cols(cols...)
}

// primaryKey returns the columns of the table's key, or nil if the scan does not read one whole.
func primaryKey(scan *plan.Scan) []props.ColID {
	if key := each(scan.Table.PrimaryKey, scan.Col); !slices.Contains(key, 0) {
		return key
	}
	return nil
}

// withoutLookup returns j without a scan of its right input whose row the left
// input has already, or nil if there is none.
func (c *Context) withoutLookup(j join, keys props.ColSet) *plan.Node {
	if !plan.ColsOf(j.on).Intersect(keys).Intersects(j.right.Logical.Cols) || j.canFail() {
		return nil
	}
	b, ok := c.block(j.right)
	if !ok || slices.ContainsFunc(b.items, func(item plan.Item) bool { return item.Expr.CanFail() }) {
		return nil
	}
	for i, scan := range b.scans {
		key := across(j.keys(), primaryKey(scan), 0)
		l := lookup{Context: c, scan: scan, names: renaming{}}
		if left := l.widen(j.left, key); left != nil {
			j.left, b.scans = left, slices.Delete(b.scans, i, i+1)
			return l.rejoin(j, b)
		}
	}
	return nil
}

// across returns cols with those that are keys of one input replaced by the keys of input to.
func across(keys []plan.JoinKey, cols []props.ColID, to int) []props.ColID {
	return each(cols, func(col props.ColID) props.ColID {
		if at := slices.IndexFunc(keys, func(k plan.JoinKey) bool { return k.Side(1-to) == col }); at >= 0 {
			return keys[at].Side(to)
		}
		return col
	})
}

// lookup is a scan of which a join wants only the row with a given primary key.
type lookup struct {
	*Context
	scan *plan.Scan
	// names are the scan's columns in the one that stands in for it.
	names renaming
}

// widen returns n with the columns of the table's row that has the values of key,
// NULL if there is none. It returns nil unless n has read that row already, and n
// itself if that has the columns.
func (l lookup) widen(n *plan.Node, key []props.ColID) *plan.Node {
	if key == nil || !n.Logical.Cols.HasAll(key) {
		return nil
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		if op.Table == l.scan.Table && slices.Equal(key, primaryKey(op)) && sameRows(*op, *l.scan) {
			if wide := l.adopt(op, l.scan, l.names); len(wide.Cols) > len(op.Cols) {
				return plan.NewNode(wide)
			}
			return n
		}
	case *plan.Filter, *plan.Limit, *plan.Window:
		if in := l.widen(n.Inputs[0], key); in != nil {
			return over(n, in)
		}
	case *plan.Project:
		if !op.Pass.HasAll(key) {
			key = each(key, func(col props.ColID) props.ColID { return op.Inline(l.Columns.Ref(col)).Col })
		}
		if in := l.widen(n.Inputs[0], key); in != nil {
			own := props.Cols(each(l.scan.Cols, func(c plan.ScanCol) props.ColID { return l.names[c.Col] })...)
			if in == n.Inputs[0] && own.SubsetOf(op.Pass) {
				return n
			}
			if itemsIn(op.Items, own) == nil {
				return project(in, op.Pass.Union(own), op.Items)
			}
		}
	case *plan.Join:
		return l.widenJoin(op, n, key)
	}
	return nil
}

func (l lookup) widenJoin(op *plan.Join, n *plan.Node, key []props.ColID) *plan.Node {
	for side, in := range n.Inputs {
		own := key
		if op.Kind == plan.Inner || side == 1 && onlyLooksUp(op, n, key) {
			own = across(op.Keys, key, side)
		}
		switch wide := l.widen(in, own); {
		case wide == in && op.Omit.Empty():
			return n
		case wide != nil:
			whole, inputs := *op, slices.Clone(n.Inputs)
			whole.Omit, inputs[side] = props.ColSet{}, wide
			return plan.NewNode(&whole, inputs...)
		}
	}
	return nil
}

// onlyLooksUp reports whether n is a left join of a whole table, on key and nothing else.
func onlyLooksUp(op *plan.Join, n *plan.Node, key []props.ColID) bool {
	return op.Kind == plan.Left && len(op.Keys) == len(key) && len(op.Filter) == 0 && n.Inputs[0].Logical.Cols.HasAll(key) &&
		props.Cols(key...).Len() == len(key) &&
		!contains(n.Inputs[1], func(n *plan.Node) bool { return !is[*plan.Scan](n) && !is[*plan.Project](n) })
}

// rejoin puts j together from a left input that has the scan's columns, and the
// rest of the block that was its right input.
func (l lookup) rejoin(j join, b *block) *plan.Node {
	fits := true
	spell := func(s *plan.Scalar) *plan.Scalar {
		s, ok := inline(s, b.items)
		fits = fits && ok
		return l.names.scalar(s)
	}
	var results []plan.Item
	for col := range j.right.Logical.Cols.All() {
		if value := spell(l.Columns.Ref(col)); j.kind.Outputs(1) && value.Col != col {
			results = append(results, plan.Item{Col: col, Expr: value})
		}
	}
	found := notNull(spell(l.Columns.Ref(primaryKey(l.scan)[0])))
	j.on, j.test, j.right = each(slices.Concat(j.on, b.terms), spell), spell(j.test), nil
	if !fits {
		return nil
	}
	j.on = append(slices.DeleteFunc(j.on, l.equatesKeyWithItself), found)
	decideNullTests(j.on, j.left.Logical.NotNull)
	j.on = conjuncts(j.on...)
	for _, scan := range b.scans {
		if in := plan.NewNode(scan); j.right == nil {
			j.right = in
		} else {
			j.right = join{kind: plan.Inner, left: j.right, right: in}.node()
		}
	}
	return l.returning(j, results)
}

func (l lookup) equatesKeyWithItself(s *plan.Scalar) bool {
	return (s.Func == plan.Eq || s.Func == plan.NotDistinct) && s.Args[0].Col != 0 && s.Args[0].Col == s.Args[1].Col &&
		slices.ContainsFunc(primaryKey(l.scan), func(col props.ColID) bool { return l.names[col] == s.Args[0].Col })
}

// returning returns j with results in the place of its right input's columns. If
// it has no such input, each left row matches once where the condition holds.
func (c *Context) returning(j join, results []plan.Item) *plan.Node {
	matched := plan.AllOf(j.on...)
	if !matched.NeverNull(j.left.Logical.NotNull) {
		matched = plan.Test(plan.Coalesce, matched, plan.Bool(false))
	}
	out := j.left
	switch {
	case j.right != nil && j.kind == plan.Left:
		var marker props.ColID
		j.right, marker = c.column(j.right, plan.Bool(true))
		out, matched = j.node(), c.Columns.Ref(marker)
	case j.right != nil:
		out = j.node()
	case j.kind == plan.Inner || j.kind == plan.Semi:
		out = filter(out, j.on...)
	case j.kind == plan.Anti:
		out = filter(out, plan.Test(plan.Not, matched))
	case j.kind == plan.Mark && j.test == nil:
		results = []plan.Item{{Col: j.mark, Expr: matched}}
	case j.kind == plan.Mark:
		results = []plan.Item{{Col: j.mark, Expr: plan.Call(plan.Case, matched.Type, matched, j.test, plan.Bool(false))}}
	}
	for i, item := range results {
		if j.kind == plan.Left && !matched.IsBool(true) {
			results[i].Expr = plan.Call(plan.Case, item.Expr.Type, matched, item.Expr, plan.Null(item.Expr.Type))
		}
	}
	return extend(out, results...)
}
