package normalize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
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
	return c.windowed(root, c.runningAggregate, func(r *running) bool { return !r.open })
}

// windowOpenBands is windowSubqueries for a band of timestamps that leaves out an end. Its frame
// ends a microsecond short, which not every engine can say.
func windowOpenBands(c *Context, root *plan.Node) *plan.Node {
	for col := range props.ColID(c.Columns.Len()) {
		if c.Columns.Get(col+1).Type.Kind == catalog.Timestamp {
			return c.windowed(root, c.runningAggregate, func(r *running) bool { return r.open })
		}
	}
	return root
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
		if out := r.early(n.Inputs[0]); out != nil {
			return out
		}
		return cmp.Or(r.overUnion(n.Inputs[0]), n)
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
	// rows are those of the subquery, free of the outer query.
	rows *plan.Node
	// inner and outer are the values that are equated, and last those that are ordered.
	inner, outer []*plan.Scalar
	descending   bool
	frame        *plan.Frame
	// open is set if the frame counts in microseconds.
	open bool
	// counted are the conditions under which an inner row can match at all.
	counted []*plan.Scalar
}

// inequality is the condition inner f outer.
type inequality struct {
	f            plan.Func
	inner, outer *plan.Scalar
}

// runningAt returns the subquery that n applies, or nil if it is not of that form.
func (c *Context) runningAt(n *plan.Node) *running {
	a, ok := n.Op.(*plan.Apply)
	if !ok || a.Kind != plan.Inner || a.Guard != nil {
		return nil
	}
	subquery := n.Inputs[1]
	op, ok := subquery.Op.(*plan.Aggregate)
	p := c.puller(n.Inputs[0].Logical.Cols, subquery, nil)
	if !ok || len(op.Keys) > 0 || op.Uses().Intersects(p.outer) || p.pinned(subquery) ||
		slices.ContainsFunc(op.Calls, func(call plan.AggCall) bool { _, steps := call.StateType(); return !steps }) {
		return nil
	}
	rows, on := p.pull(subquery.Inputs[0])
	if rows == nil {
		return nil
	}
	r := &running{Context: c, calls: op.Calls, rows: rows}
	var bounds []inequality
	for _, s := range on {
		mirror, _ := comparison(s.Func)
		if mirror == "" && s.Func != plan.NotDistinct || s.Func == plan.Ne || s.Volatile {
			return nil
		}
		inner, outer, ok := sides(plan.Test(plan.Eq, s.Args...), rows.Logical.Cols, p.outer)
		switch {
		case !ok || inner.CanFail() || inner.Type.Nested():
			return nil
		case s.Func == plan.Eq || s.Func == plan.NotDistinct:
			r.inner, r.outer = append(r.inner, inner), append(r.outer, outer)
		case inner == s.Args[0]:
			bounds = append(bounds, inequality{s.Func, inner, outer})
		default:
			bounds = append(bounds, inequality{mirror, inner, outer})
		}
		if s.Func != plan.NotDistinct {
			r.counted = append(r.counted, notNull(inner))
		}
	}
	if !r.bound(bounds) {
		return nil
	}
	return r
}

// bound sets the order and the frame that the inequalities amount to, if any do.
func (r *running) bound(bounds []inequality) bool {
	if len(bounds) == 2 && bounds[0].outer.Cols() == bounds[1].outer.Cols() && size(bounds[0].outer) > size(bounds[1].outer) {
		bounds[0], bounds[1] = bounds[1], bounds[0]
	}
	if len(bounds) == 0 || len(bounds) > 2 {
		return false
	}
	end := bounds[0]
	r.inner, r.outer, r.descending = append(r.inner, end.inner), append(r.outer, end.outer), end.f == plan.Gt || end.f == plan.Ge
	strict, start := end.f == plan.Lt || end.f == plan.Gt, plan.Bound{Side: plan.Preceding}
	if len(bounds) == 1 {
		if strict {
			r.frame = &plan.Frame{Unit: plan.Groups, Start: start, End: plan.Bound{Side: plan.Preceding, Offset: plan.Int(1)}}
		}
		return true
	}
	far, near := r.reach(end, bounds[1])
	r.frame = &plan.Frame{Unit: plan.Range, Start: plan.Bound{Side: plan.Preceding, Offset: far}, End: plan.Bound{Side: plan.CurrentRow}}
	if strict {
		r.frame.End = plan.Bound{Side: plan.Preceding, Offset: near}
	}
	if end.inner.Type.HasDate() && (strict || bounds[1].f == plan.Lt || bounds[1].f == plan.Gt) {
		// A day from an infinite date is the same date, which a frame could not leave out.
		r.counted, r.open = append(r.counted, plan.Test("isfinite", end.inner)), end.inner.Type.HasClock()
	}
	return far != nil && (!r.open || max(end.inner.Type.Digits(), end.outer.Type.Digits()) <= 6)
}

// reach returns how far back from end the bound start lies, or nil if that is not fixed, and how
// far the value before end does.
func (r *running) reach(end, start inequality) (far, near *plan.Scalar) {
	back, inclusive, exclusive := plan.Sub, plan.Ge, plan.Gt
	if r.descending {
		back, inclusive, exclusive = plan.Add, plan.Le, plan.Lt
	}
	if start.inner.Func == plan.Cast && start.inner.Type.Kind == catalog.Timestamp && start.inner.Args[0].Type.Kind == catalog.Date {
		start.inner = start.inner.Args[0] // A date less an interval is a timestamp.
	}
	if !start.inner.Equal(end.inner) || start.outer.Func != back || !start.outer.Args[0].Equal(end.outer) || start.f != inclusive && start.f != exclusive {
		return nil, nil
	}
	by, t := start.outer.Args[1], end.inner.Type
	n, unit := spanOf(by)
	var short int64 // by how many of the least steps the band is
	if start.f == exclusive {
		short = 1
	}
	const mostDays = 1e6 // A frame computes with timestamps, whose range is less than that of dates.
	span := func(n int64, unit string) *plan.Scalar {
		return plan.Literal(fmt.Sprint(n, " ", unit), catalog.Interval.Type())
	}
	switch {
	case unit == "" || n <= 0:
	case t.Integral() && n > short:
		return plan.Int(n - short), plan.Int(1)
	case t.Kind == catalog.Date && n > short && n <= mostDays && unit == interval.Day:
		return span(n-short, "day"), span(1, "day")
	case t.Kind != catalog.Timestamp || by.Type.Kind != catalog.Interval || unit.Seconds() == 0:
	case short == 0:
		return by, span(1, "microsecond")
	case n*unit.Seconds() <= mostDays*interval.Day.Seconds():
		return span(n*unit.Seconds()*1e6-short, "microsecond"), span(1, "microsecond")
	}
	return nil, nil
}

// window returns in with the calls computed over its rows that pass a filter.
// The last of keys orders them. An outer row with a NULL there sees no other.
func (r *running) window(in *plan.Node, keys []*plan.Scalar, calls []plan.AggCall, filter *plan.Scalar) *plan.Node {
	cols := make([]props.ColID, len(keys))
	for i, key := range keys {
		in, cols[i] = r.column(in, key)
	}
	last := len(cols) - 1
	return plan.NewNode(&plan.Window{
		Partition: union(nil, cols[:last]),
		Order:     props.Ordering{{Col: cols[last], Descending: r.descending, NullsFirst: true}},
		Calls: each(calls, func(call plan.AggCall) plan.WindowCall {
			return plan.WindowCall{Col: call.Col, Func: call.Func, Args: call.Args, Filter: allOf(filter, call.Filter), Frame: r.frame, Type: call.Type, Declared: call.Declared}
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
