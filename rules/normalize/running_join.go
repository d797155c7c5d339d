package normalize

import (
	"slices"

	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
)

// runningJoin returns an aggregate over a join by an inequality as one over a running
// subquery, or nil if it is not of that form:
//
//	Aggregate by a.g, sum(b.v) (a ⋈ b on b.t < a.t)
//	    =>   Aggregate by a.g, sum(s) (Filter n > 0 (Apply(a, Aggregate s := sum(b.v), n := count(*) (Filter b.t < a.t (b)))))
//
// Calls that compare the two inputs themselves get a subquery for each such condition.
// window turns an Apply into a window or a join, or returns it as it is.
func (c *Context) runningJoin(n *plan.Node, window func(*plan.Node) *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Aggregate)
	if !ok || len(a.Calls) == 0 {
		return nil
	}
	in, keys := n.Inputs[0], &plan.Project{}
	if p, ok := in.Op.(*plan.Project); ok {
		in, keys = in.Inputs[0], p
	}
	compares := func(call plan.AggCall) bool { return readsBoth(call, in) }
	if op, ok := in.Op.(*plan.Join); !ok || op.Kind != plan.Inner && op.Kind != plan.Left || len(op.Filter) == 0 && !slices.ContainsFunc(a.Calls, compares) {
		return nil
	}
	j := c.open(in)
	a, results := c.byOutcomes(a, in)
	out := c.perRow(a, keys.Items, j, window)
	if out == nil && j.kind == plan.Inner {
		j.left, j.right = j.right, j.left
		out = c.perRow(a, keys.Items, j, window)
	}
	if out == nil {
		return nil
	}
	return extend(out, results...)
}

// byOutcomes returns a with two calls for each bool_or or bool_and of a comparison of the inputs
// of a join, and what computes it from them:
//
//	bool_or(b.t > a.t)   =>   coalesce(bool_or(true) FILTER (b.t > a.t), bool_or(false) FILTER (b.t <= a.t))
func (c *Context) byOutcomes(a *plan.Aggregate, join *plan.Node) (split *plan.Aggregate, results []plan.Item) {
	split = &plan.Aggregate{Keys: a.Keys}
	for _, call := range a.Calls {
		if !testsOrder(call, join) {
			split.Calls = append(split.Calls, call)
			continue
		}
		seen := each([]bool{call.Func == "bool_or", call.Func != "bool_or"}, func(outcome bool) *plan.Scalar {
			some := plan.AggCall{Col: c.Columns.New("outcome", call.Type), Func: "bool_or", Args: []*plan.Scalar{plan.Bool(outcome)}, Filter: call.Args[0], Type: call.Type}
			if !outcome {
				some.Filter = fold(not(some.Filter))
			}
			split.Calls = append(split.Calls, some)
			return c.Columns.Ref(some.Col)
		})
		results = append(results, plan.Item{Col: call.Col, Expr: plan.Call(plan.Coalesce, call.Type, seen...)})
	}
	return split, results
}

// testsOrder reports whether a call is the bool_or or bool_and of an inequality between the inputs of a join.
func testsOrder(call plan.AggCall, join *plan.Node) bool {
	if call.Func != "bool_or" && call.Func != "bool_and" || call.Declared != nil || call.Filter != nil || !readsBoth(call, join) {
		return false
	}
	test, ok := near.Compared(call.Args[0], join.Inputs[1].Logical.Cols)
	return ok && (test.Above() || test.Below()) && !test.Own.Type.Floating()
}

// perRow is runningJoin for the right input of j. The keys of a may be among items.
func (c *Context) perRow(a *plan.Aggregate, items []plan.Item, j join, window func(*plan.Node) *plan.Node) *plan.Node {
	own, other := j.left.Logical.Cols, j.right.Logical.Cols
	for _, item := range items {
		if item.Expr.Volatile || !item.Expr.Cols().SubsetOf(own) {
			return nil
		}
		own = own.With(item.Col)
	}
	respelt := func(s *plan.Scalar) *plan.Scalar { return withoutDifferences(s, other) }
	a, j.on = mapScalars(a, respelt).(*plan.Aggregate), each(j.on, respelt)
	ofLeft := func(call plan.AggCall) bool { return takesRowsOnce(call) && call.Uses().SubsetOf(own) }
	kept, ofRight := slices.Clone(those(a.Calls, ofLeft)), slices.DeleteFunc(slices.Clone(a.Calls), ofLeft)
	calls := each(ofRight, func(call plan.AggCall) paired {
		return c.orOfLeft(pairedCall(call, j.left.Logical.Cols, other), j, own)
	})
	if !own.HasAll(a.Keys) || len(calls) == 0 || slices.ContainsFunc(kept, isUnsafe) || j.canFail() ||
		slices.ContainsFunc(calls, func(call paired) bool { return !call.fits(j) }) {
		return nil
	}
	upper := &plan.Aggregate{Keys: a.Keys, Calls: kept}
	var parts []subquery
	lower := func(on []*plan.Scalar) *plan.Aggregate {
		at := slices.IndexFunc(parts, func(part subquery) bool { return slices.EqualFunc(part.on, on, (*plan.Scalar).Equal) })
		if at < 0 {
			at, parts = len(parts), append(parts, subquery{on, &plan.Aggregate{}})
		}
		return parts[at].totals
	}
	var results []plan.Item
	for _, call := range calls {
		if call.ofLeft != nil {
			call.ofLeft.Filter = plan.Test(plan.Gt, c.countInto(lower(call.on), call.Filter), plan.Int(0))
			upper.Calls = append(upper.Calls, *call.ofLeft)
			continue
		}
		if results = append(results, c.restack(call.AggCall, lower(call.on), upper)...); call.otherwise != nil {
			args := upper.Calls[len(upper.Calls)-1].Args
			args[0] = c.withOtherwise(call, args[0], lower)
		}
	}
	var matched []*plan.Scalar
	if j.kind == plan.Inner {
		matched = append(matched, c.anyRow(lower(nil)))
	}
	rows := c.applyAll(j, parts, window)
	if rows == nil {
		return nil
	}
	return extend(plan.NewNode(upper, extend(filter(rows, matched...), items...)), results...)
}

// subquery aggregates the matches of a row that pass further conditions.
type subquery struct {
	on     []*plan.Scalar
	totals *plan.Aggregate
}

// applyAll returns the left input of j with the results of subqueries on its right one. It returns nil
// unless window takes one of them, and each other is a window that every engine has, or has only equalities.
func (c *Context) applyAll(j join, parts []subquery, window func(*plan.Node) *plan.Node) *plan.Node {
	if len(parts) > 1 && (len(parts) > maxSeparate || !mayCopy(j.right) || plan.AnyVolatile(j.on...)) {
		return nil
	}
	rows, taken := j.left, false
	for i, part := range parts {
		right := j.right
		if on := slices.Concat(j.on, part.on); len(on) > 0 {
			right = plan.NewNode(&plan.Filter{Conjuncts: on}, right)
		}
		if right = plan.NewNode(part.totals, right); i > 0 {
			var err error
			if right, err = c.onCopy(right); err != nil {
				return nil
			}
		}
		apply := plan.NewNode(&plan.Apply{Kind: plan.Inner}, rows, right)
		if rows = window(apply); rows != apply {
			taken = true
		} else if r := c.runningAt(apply); r != nil && !r.excludes && len(parts) > 1 {
			rows = r.beside(apply.Inputs[0])
		} else if len(parts) > 1 {
			rows = unnest(c, apply)
		}
		if rows == nil || is[*plan.Apply](rows) {
			return nil
		}
	}
	if !taken {
		return nil
	}
	return rows
}

// onCopy returns an aggregate without keys over a copy of its input. Its results keep their columns.
func (c *Context) onCopy(n *plan.Node) (*plan.Node, error) {
	in, names, err := c.duplicate(n.Inputs[0])
	if err != nil {
		return nil, err
	}
	op, _ := names.operator(n.Op)
	return plan.NewNode(op, in), nil
}

// isUnsafe reports whether it matters on which rows a call's arguments are computed.
func isUnsafe(call plan.AggCall) bool { return call.Volatile() || call.CanFail() }
