package normalize

import (
	"cmp"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// windowSubqueries computes an aggregate that is correlated by an inequality as a
// running one, where a join would pair each outer row with all the earlier rows:
//
//	Apply(a, Aggregate sum(b.v) (Filter b.k = a.k AND b.t < a.t (b)))
//	    =>   Filter from a (Window sum(b.v) FILTER (from b) by k, over the rows with a lower t (UnionAll(a, b)))
//
// If a and b are one table, the window runs over that table alone. The join can
// be cheaper where few outer rows ask for it. An aggregate over such a join is read as
// a subquery first.
func windowSubqueries(c *Context, root *plan.Node) *plan.Node {
	return c.windowed(root, func(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
		if overKeysAlone(n) {
			return nil
		}
		return c.runningAggregate(n, window)
	}, (*running).portable)
}

// windowConditions is windowSubqueries for a join by keys alone, whose inputs the calls above it compare:
//
//	Aggregate by a.id, count(*) FILTER (b.t < a.t) (a ⋈ b on k)
//
// Such a join is often a lookup, which needs no window though the rest of the query may.
func windowConditions(c *Context, root *plan.Node) *plan.Node {
	if !contains(root, overKeysAlone) {
		return root
	}
	return c.windowed(root, func(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
		if !overKeysAlone(n) {
			return nil
		}
		return c.runningJoin(n, window)
	}, (*running).portable)
}

// overKeysAlone reports whether n is an aggregate of a join that tests nothing but its keys.
func overKeysAlone(n *plan.Node) bool {
	if !is[*plan.Aggregate](n) {
		return false
	}
	if n = n.Inputs[0]; is[*plan.Project](n) {
		n = n.Inputs[0]
	}
	j, ok := n.Op.(*plan.Join)
	return ok && len(j.Filter) == 0
}

func (r *running) portable() bool { return !r.excludes }

// windowExclusions is windowSubqueries for the frames that not every engine has: those that leave
// out the outer value, for <>, or one end of a band of timestamps, and those that count in months.
func windowExclusions(c *Context, root *plan.Node) *plan.Node {
	mayExclude := func(s *plan.Scalar) bool {
		return s.Cols().Len() > 1 && (s.Func == plan.Ne || len(s.Args) == 2 && s.Type.Kind == catalog.Boolean && s.Args[0].Type.HasClock())
	}
	if !contains(root, func(n *plan.Node) bool { return holdsScalar(n, mayExclude) }) {
		return root
	}
	return c.windowed(root, c.runningAggregate, func(r *running) bool { return r.excludes })
}

func (c *Context) runningAggregate(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
	return cmp.Or(c.runningJoin(n, window), window(n))
}

// windowed replaces each node for which rewrite returns another. It gives rewrite a function
// that turns an Apply into a window if takes agrees, or returns it as it is.
func (c *Context) windowed(root *plan.Node, rewrite func(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node, takes func(*running) bool) *plan.Node {
	// Each union has new columns for the results of all the subqueries before it.
	before := c.Columns.Len()
	tooWide := func() bool { return c.Columns.Len()-before > maxColumns/4 }
	window := func(n *plan.Node) *plan.Node {
		r := c.runningAt(n)
		if r == nil || tooWide() || !takes(r) {
			return n
		}
		return cmp.Or(r.beside(n.Inputs[0]), n)
	}
	next := bottomUp(root, func(n *plan.Node) *plan.Node { return cmp.Or(rewrite(n, window), n) })
	if next == root || tooWide() {
		return root
	}
	return pushPredicates(c, next)
}

// running is a subquery that aggregates the rows up to some point in an order.
type running struct {
	*Context
	calls []plan.AggCall
	// results are computed from those of the calls.
	results []plan.Item
	// rows are those of the subquery, free of the outer query.
	rows *plan.Node
	// inner and outer are the values that are equated, and last so many that are ordered.
	inner, outer []*plan.Scalar
	ordered      int
	descending   bool
	frame        *plan.Frame
	// excludes is set if the frame is one for windowExclusions.
	excludes bool
	// counted are the conditions under which an inner row can match at all.
	counted []*plan.Scalar
}

// runningAt returns the subquery that n applies, or nil if it is not of that form.
func (c *Context) runningAt(n *plan.Node) *running {
	a, ok := n.Op.(*plan.Apply)
	if !ok || a.Kind != plan.Inner || a.Guard != nil {
		return nil
	}
	subquery := n.Inputs[1]
	op, ok := subquery.Op.(*plan.Aggregate)
	if !ok || len(op.Keys) > 0 {
		return nil
	}
	p := c.puller(n.Inputs[0].Logical.Cols, subquery, nil)
	var results []plan.Item
	if op.Uses().Intersects(p.outer) {
		op, results = c.withoutGaps(op, subquery.Inputs[0].Logical.Cols)
		subquery = plan.NewNode(op, subquery.Inputs...)
	}
	if op.Uses().Intersects(p.outer) || p.pinned(subquery) ||
		slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool { _, steps := call.StateType(); return !steps && !countsValues(call) }) {
		return nil
	}
	rows := subquery.Inputs[0]
	if f, ok := rows.Op.(*plan.Filter); ok {
		if terms, changed := mapped(f.Conjuncts, func(s *plan.Scalar) *plan.Scalar { return withoutDifference(s, rows.Logical.Cols) }); changed {
			rows = plan.NewNode(&plan.Filter{Conjuncts: terms}, rows.Inputs...)
		}
	}
	rows, on := p.pull(rows)
	if rows == nil {
		return nil
	}
	r := &running{Context: c, calls: op.Calls, results: results, rows: rows}
	if distinct := len(those(op.Calls, countsValues)); !r.correlate(on) || distinct > 0 && (distinct > maxSeparate || !fromFirstPeers(r.frame)) {
		return nil
	}
	return r
}

// beside returns left with the results of the subquery, or nil.
func (r *running) beside(left *plan.Node) *plan.Node {
	out := r.early(left)
	if out == nil {
		if out = r.overUnion(left); out == nil {
			return nil
		}
	}
	return extend(out, r.results...)
}

// window returns in with the calls computed over its rows that pass a filter.
// The last of keys order them. An outer row with a NULL there sees no other.
func (r *running) window(in *plan.Node, keys []*plan.Scalar, calls []plan.AggCall, filter *plan.Scalar) *plan.Node {
	cols := make([]props.ColID, len(keys))
	for i, key := range keys {
		in, cols[i] = r.column(in, key)
	}
	last := len(cols) - r.ordered
	var order props.Ordering
	for _, col := range cols[last:] {
		if !order.Cols().Has(col) {
			order = append(order, props.SortKey{Col: col, Descending: r.descending, NullsFirst: true})
		}
	}
	return plan.NewNode(&plan.Window{
		Partition: union(nil, cols[:last]),
		Order:     order,
		Calls: each(calls, func(call plan.AggCall) plan.WindowCall {
			return plan.WindowCall{
				Col: call.Col, Func: call.Func, Args: call.Args, Distinct: countsValues(call), Filter: allOf(filter, call.Filter),
				Frame: r.frame, Type: call.Type, Declared: call.Declared,
			}
		}),
	}, in)
}

// overUnion returns left with the results, from a window over the rows of both sides. It
// returns nil if the type of a column is not known.
func (r *running) overUnion(left *plan.Node) *plan.Node {
	if !typed(r.Columns, left.Logical.Cols.Union(r.rows.Logical.Cols)) {
		return nil
	}
	sides := [2]*plan.Node{left, filter(r.rows, r.counted...)}
	u := &plan.UnionAll{From: make([][]props.ColID, 2)}
	var items [2][]plan.Item
	add := func(name string, values [2]*plan.Scalar) *plan.Scalar {
		out := r.Columns.New(name, values[0].Type)
		u.Cols = append(u.Cols, out)
		for i, value := range values {
			col := r.Columns.New(name, value.Type)
			items[i], u.From[i] = append(items[i], plan.Item{Col: col, Expr: value}), append(u.From[i], col)
		}
		return r.Columns.Ref(out)
	}
	isInner := add("inner", [2]*plan.Scalar{plan.Bool(false), plan.Bool(true)})
	keys := make([]*plan.Scalar, len(r.inner))
	for i := range keys {
		keys[i] = add("key", [2]*plan.Scalar{r.outer[i], r.inner[i]})
	}
	carry := func(side int, cols props.ColSet) renaming {
		names := renaming{}
		for col := range cols.All() {
			values := [2]*plan.Scalar{plan.Null(r.Columns.Get(col).Type), plan.Null(r.Columns.Get(col).Type)}
			values[side] = r.Columns.Ref(col)
			names[col] = add(r.Columns.Get(col).Name, values).Col
		}
		return names
	}
	written := &plan.Aggregate{Calls: r.calls}
	outer, inner := carry(0, left.Logical.Cols), carry(1, written.Uses().Intersect(r.rows.Logical.Cols))
	both := plan.NewNode(u, project(sides[0], props.ColSet{}, items[0]), project(sides[1], props.ColSet{}, items[1]))
	renamed, _ := written.Rename(inner.col).(*plan.Aggregate)
	rows := filter(r.window(both, keys, renamed.Calls, isInner), not(isInner))
	// The union's own columns end here, or the next subquery would carry each one twice.
	results := props.Cols(each(r.calls, func(call plan.AggCall) props.ColID { return call.Col })...)
	return project(rows, results, each(left.Logical.Cols.List(), func(col props.ColID) plan.Item {
		return plan.Item{Col: col, Expr: r.Columns.Ref(outer[col])}
	}))
}

// early returns n with the results, computed below its top. That is over the scan that supplies
// the outer values, if the subquery compares them with the same values of the same table, or
// else before a join repeats them. It returns nil if there is no such place.
func (r *running) early(n *plan.Node) *plan.Node {
	side, repeats, outer := 0, false, plan.ColsOf(r.outer)
	switch op := n.Op.(type) {
	case *plan.Scan:
		return r.overScan(op)
	case *plan.Filter, *plan.Project, *plan.Window, *plan.Apply:
	case *plan.Join:
		if !outer.SubsetOf(n.Inputs[0].Logical.Cols) {
			side = 1
		}
		if op.Kind.Pads(side) {
			return nil
		}
		repeats = op.Kind.Outputs(1-side) && !n.Inputs[1-side].Logical.Unique(props.Cols(op.KeyCols(1-side)...))
	default:
		return nil
	}
	if !outer.SubsetOf(n.Inputs[side].Logical.Cols) {
		return nil
	}
	inputs := slices.Clone(n.Inputs)
	if inputs[side] = r.early(inputs[side]); inputs[side] == nil && repeats && !slices.ContainsFunc(r.outer, canFail) {
		inputs[side] = r.overUnion(n.Inputs[side])
	}
	if inputs[side] == nil {
		return nil
	}
	if p, ok := n.Op.(*plan.Project); ok {
		return plan.NewNode(&plan.Project{Pass: inputs[0].Logical.Cols, Items: p.Items}, inputs...)
	}
	return over(n, inputs...)
}

func (r *running) overScan(scan *plan.Scan) *plan.Node {
	b, ok := r.block(filter(r.rows, r.counted...))
	if !ok || len(b.scans) != 1 || !sameRows(*scan, *b.scans[0]) {
		return nil
	}
	names := renaming{}
	scan = r.adopt(scan, b.scans[0], names)
	for i, s := range r.inner {
		if s, ok = inline(s, b.items); !ok || s.CanFail() || !names.scalar(s).Equal(r.outer[i]) {
			return nil
		}
	}
	calls := slices.Clone(r.calls)
	for i := range calls {
		if calls[i], ok = b.call(calls[i], names); !ok || calls[i].CanFail() {
			return nil
		}
	}
	return r.window(plan.NewNode(scan), r.outer, calls, allOf(each(b.terms, names.scalar)...))
}
