package rules

import (
	"iter"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/joingraph"
)

// These bound the places of an early aggregate in the plan space.
const (
	// maxAbove is the most relations that are joined after it, unless it is on one alone.
	maxAbove = 3
	// allRows is the share of the rows from which an estimate says that none is dropped.
	allRows = 0.99
)

// workForHeight is the work that a copy of a join takes for each join below it, besides what the
// search counts: its estimate and its region read all their relations.
const workForHeight = 6

// descent is a partial aggregate on its way down a plan.
type descent struct {
	partial *plan.Aggregate
	input   *memo.Group
	// coarse are those of its keys that a projection above computes, and that it computes here instead.
	coarse []plan.Item

	// above is the place before, which is op over inputs. input is the one at side.
	above  *descent
	op     plan.Operator
	inputs []*memo.Group
	side   int
}

// places yields each group below g that partial can go on, and whose rows it is
// estimated to reduce. Among joins, those are every relation, and every join of all
// the relations but a few.
func places(c *Context, partial *plan.Aggregate, g *memo.Group) iter.Seq[*descent] {
	return func(yield func(*descent) bool) {
		seen := map[*memo.Group]bool{}
		for queue := []*descent{{partial: partial, input: g}}; len(queue) > 0; queue = queue[1:] {
			for _, d := range queue[0].below(c) {
				if seen[d.input] {
					continue
				}
				if c.Remaining() <= c.rebuilt {
					c.Truncated()
					return
				}
				if d.reduces(c) && !yield(d) {
					return
				}
				if seen[d.input] = true; !c.isPart(d.input) || !c.isPart(queue[0].input) {
					queue = append(queue, d)
				}
			}
		}
	}
}

// hasPlaces reports whether g starts with an operator that a partial step gains by passing.
func hasPlaces(g *memo.Group) bool {
	e := written(g)
	switch e.Op.(type) {
	case *plan.Project, *plan.Filter:
		return hasPlaces(e.Inputs[0])
	case *plan.Expand:
		return true
	}
	return len(e.Inputs) > 1
}

// below returns the places one operator further down, or in a region of joins all
// the places in it.
func (d *descent) below(c *Context) []*descent {
	if p := c.notes(d.input).part; p != nil {
		return d.within(c, p)
	}
	var found []*descent
	e := written(d.input)
	if _, filters := e.Op.(*plan.Filter); filters && !hasPlaces(d.input) {
		return nil
	}
	for side := range e.Inputs {
		if next := d.step(e.Op, e.Inputs, side); next != nil {
			found = append(found, next)
		}
	}
	return found
}

// within returns the places among the sets of a region that top is part of.
func (d *descent) within(c *Context, top *part) []*descent {
	var args props.ColSet
	for _, call := range d.partial.Calls {
		args = args.Union(call.Uses())
	}
	r, reached := top.region, map[joingraph.Set]bool{}
	var found []*descent
	var visit func(d *descent, s joingraph.Set)
	visit = func(d *descent, s joingraph.Set) {
		for p := range r.orders.Splits(s) {
			for side, in := range [...]joingraph.Set{p.Left(), p.Right()} {
				near := top.set.Len()-in.Len() <= maxAbove
				if reached[in] || !args.SubsetOf(r.graph.Cols(in)) || !near && !r.leadsToNew(in, args, reached) {
					continue
				}
				next := d.step(r.graph.Join(p), []*memo.Group{r.part(c, p.Left()).group, r.part(c, p.Right()).group}, side)
				if next == nil {
					continue
				}
				if reached[in] = true; near || in.Len() == 1 {
					found = append(found, next)
				}
				visit(next, in)
			}
		}
	}
	visit(d, top.set)
	return found
}

// leadsToNew reports whether s has a relation with all of cols that is not reached.
func (r *region) leadsToNew(s joingraph.Set, cols props.ColSet, reached map[joingraph.Set]bool) bool {
	for i := range s.All() {
		if !reached[joingraph.Single(i)] && cols.SubsetOf(r.graph.Relation(i).Cols) {
			return true
		}
	}
	return false
}

// step returns the place on one input of op, or nil if there is none.
func (d *descent) step(op plan.Operator, inputs []*memo.Group, side int) *descent {
	rest, coarse := d.coarseBelow(op, side, inputs[side].Logical())
	partial := partialBelow(rest, op, side, inputs[side].Logical().Cols)
	if partial == nil {
		return nil
	}
	if len(coarse) > 0 {
		keys := partial.GroupKeys()
		coarse = slices.DeleteFunc(coarse, func(item plan.Item) bool { return item.Expr.Cols().SubsetOf(keys) })
		partial.Keys = keys.Union(defined(coarse)).List()
	}
	// With no key, a partial step makes a row out of none.
	if len(partial.Keys) == 0 {
		return nil
	}
	return &descent{partial: partial, input: inputs[side], coarse: coarse, above: d, op: op, inputs: inputs, side: side}
}

// reduces reports whether the step is estimated to drop rows here. Passing a
// projection or a filter alone gains nothing.
func (d *descent) reduces(c *Context) bool {
	in := d.input.Logical()
	switch d.op.(type) {
	case *plan.Project, *plan.Filter:
		return false
	}
	if in.Rows <= 1 || in.Unique(props.Cols(d.partial.Keys...)) {
		return false
	}
	return d.rowsOf(c, d.partial) < allRows*in.Rows
}

// rowsOf returns the estimated rows of an aggregate at this place.
func (d *descent) rowsOf(c *Context, a *plan.Aggregate) float64 {
	in := d.input.Logical()
	if len(d.coarse) > 0 {
		in = estimate(c, d.projection(), in)
	}
	return estimate(c, a, in).Rows
}

// estimate describes op over inputs without adding it to the memo.
func estimate(c *Context, op plan.Operator, inputs ...*props.Logical) *props.Logical {
	out := op.Derive(inputs)
	out.Estimate = c.Estimator().Estimate(op, &out, inputs)
	return &out
}

// partialBelow returns the form that partial takes over the input of op that has
// the available columns, or nil if it cannot go there.
func partialBelow(partial *plan.Aggregate, op plan.Operator, side int, available props.ColSet) *plan.Aggregate {
	keys, calls := props.Cols(partial.Keys...), partial.Calls
	switch op := op.(type) {
	case *plan.Join:
		if !op.Kind.Outputs(side) || op.Kind == plan.Full || tellsEqualsApart(op) || slices.ContainsFunc(calls, func(call plan.AggCall) bool {
			return !call.Uses().SubsetOf(available) || fallible(call) || op.Kind.Pads(side) && !call.SkipsPadding()
		}) {
			return nil
		}
		keys = keys.Union(op.Uses())
	case *plan.Filter:
		if !respectEquality(op.Conjuncts) || slices.ContainsFunc(calls, fallible) {
			return nil
		}
		keys = keys.Union(op.Uses())
	case *plan.Project:
		for _, item := range op.Items {
			if keys.Has(item.Col) {
				if !item.Expr.RespectsEquality() {
					return nil
				}
				keys = keys.Union(item.Expr.Cols())
			}
		}
		calls = slices.Clone(calls)
		for i := range calls {
			calls[i] = rewritten(calls[i], op.Inline)
		}
	case *plan.Expand:
		if calls = callsBelowExpand(calls, op); calls == nil && len(partial.Calls) > 0 {
			return nil
		}
		for _, k := range op.Keys {
			keys = keys.With(k.In)
		}
	default:
		return nil
	}
	if slices.ContainsFunc(calls, func(call plan.AggCall) bool { return call.Volatile() }) {
		return nil
	}
	return &plan.Aggregate{Keys: keys.Intersect(available).List(), Calls: calls, Step: plan.Partial, Early: true}
}

// fallible reports whether a call may fail on rows that it would not have been given.
func fallible(call plan.AggCall) bool { return !call.Function().Infallible || call.CanFail() }

// callsBelowExpand returns calls without their test of e.Present, or nil if they
// read what e computes. The rows that e makes up then hold NULL states.
func callsBelowExpand(calls []plan.AggCall, e *plan.Expand) []plan.AggCall {
	calls = slices.Clone(calls)
	for i := range calls {
		call, terms := &calls[i], plan.Conjuncts(calls[i].Filter)
		if e.Present != 0 {
			at := slices.IndexFunc(terms, func(s *plan.Scalar) bool { return s.Col == e.Present })
			if at < 0 {
				return nil
			}
			if terms, call.Filter = slices.Delete(terms, at, at+1), nil; len(terms) > 0 {
				call.Filter = plan.AllOf(terms...)
			}
		}
		if !call.Uses().SubsetOf(e.Pass) {
			return nil
		}
	}
	return calls
}

// rebuild adds a at this place and, over its states, the operators passed on the
// way down.
func (d *descent) rebuild(c *Context, a *plan.Aggregate) *memo.Group {
	var states props.ColSet
	for _, call := range a.Calls {
		states = states.With(call.Col)
	}
	g, done := d.input, defined(d.coarse)
	if len(d.coarse) > 0 {
		g = c.Add(d.projection(), g)
	}
	g = c.Add(a, g)
	for height := 0; d.above != nil; d, height = d.above, height+1 {
		c.rebuilt += workForHeight * height
		inputs := slices.Clone(d.inputs)
		inputs[d.side] = g
		g = c.Add(returning(d.op, states.Union(d.above.keysRead(done)), inputs), inputs...)
	}
	return g
}

// returning returns a join, a projection or an expansion that outputs cols.
func returning(op plan.Operator, cols props.ColSet, inputs []*memo.Group) plan.Operator {
	passed := cols.Intersect(inputs[0].Logical().Cols)
	switch op := op.(type) {
	case *plan.Join:
		j := *op
		j.Omit = props.ColSet{}
		j.Omit = j.OutputCols(memo.Logicals(nil, inputs)).Minus(cols).Without(j.Mark)
		return &j
	case *plan.Project:
		unused := func(item plan.Item) bool { return !cols.Has(item.Col) || passed.Has(item.Col) }
		return &plan.Project{Pass: passed, Items: slices.DeleteFunc(slices.Clone(op.Items), unused)}
	case *plan.Expand:
		e := *op
		e.Pass = passed
		return &e
	}
	return op
}
