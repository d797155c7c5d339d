package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules/joingraph"
)

// longestEntered is the most relations in a chain of left joins whose padded sides a
// runtime filter may enter. Such filters multiply the goals.
const longestEntered = 16

// EnumerateJoins returns the rule that gives each group of joins the orders that
// enumerate offers:
//
//	(a ⋈ b) ⋈ c   =>   a ⋈ (b ⋈ c), (a ⋈ c) ⋈ b
//	(a ⟕ b) ⟕ c   =>   a ⟕ (b ⟕ c), if c's condition reads only b and rejects its NULLs
//
// It serves any join in the memo, whichever rule added that. The work is top down
// and deferred: a set of relations is split, and a split is built, only once the
// search finds that it might be part of the winner.
func EnumerateJoins(enumerate joingraph.Enumerator) Rule {
	r := On("EnumerateJoins", func(c *Context, j *plan.Join, in []*memo.Group) {
		if !c.Settings.JoinReordering.ByCost() {
			return
		}
		switch known := c.notes(c.Group()).part; {
		case c.isOrdered(j, in):
			c.ordered[j].part.order(c, j)
		case known != nil && c.keepsOrder(j, in):
		case slices.ContainsFunc(in, func(g *memo.Group) bool { _, ok := written(g).Op.(*plan.Join); return ok }):
			takeApart(c, j, in, enumerate)
		}
	})
	r.Essential, r.TopDown, r.ReadsInputs = true, true, true
	return r
}

// isOrdered reports whether a region has j over these inputs. A rule may put the same
// operator over others.
func (c *Context) isOrdered(j *plan.Join, inputs []*memo.Group) bool {
	known, ok := c.ordered[j]
	return ok && known.left.Current() == inputs[0].Current() && known.right.Current() == inputs[1].Current()
}

// orderedJoin says which set a region's join makes, and of which groups.
type orderedJoin struct {
	part        *part
	left, right *memo.Group
}

// keepsOrder reports whether j over inputs is a join of its group's region with
// only its right input changed. A rule that adds such a join does so in each order.
func (c *Context) keepsOrder(j *plan.Join, inputs []*memo.Group) bool {
	return slices.ContainsFunc(c.Group().Exprs(), func(e *memo.Expr) bool {
		other, ok := e.Op.(*plan.Join)
		return ok && c.isOrdered(other, e.Inputs) && other.Kind == j.Kind && !j.Kind.Outputs(1) && e.Inputs[0].Current() == inputs[0].Current()
	})
}

// region is a graph of joins whose relations are groups.
type region struct {
	graph  *joingraph.Graph
	orders joingraph.Orders
	parts  map[joingraph.Set]*part
	// relations are the parts of one relation each.
	relations []*part
	// lazy is set if orders can be pruned before they are built, and plain if no
	// runtime filter enters its joins from one of them.
	lazy, plain bool
	// splittable is set if SplitOrJoin may replace a join by several.
	splittable bool
	// nested are the relations that are joins themselves, as a subquery may be. A graph that
	// was cut has none: its joins are those of one order, and its search is incomplete anyway.
	nested joingraph.Set
}

// promised returns how much of the floor of its joins the region can promise. The
// branches of a split join have estimates of their own, which may add up to less.
func (r *region) promised(floor float64) float64 {
	if r.splittable {
		return 0
	}
	return floor
}

// part is a set of a region's relations, with its group.
type part struct {
	region *region
	set    joingraph.Set
	group  *memo.Group
	// queued is set once its splits have been added or deferred.
	queued bool
	// first is the split that its group was made from, unless the group was there before.
	first joingraph.Pair
}

// isPart reports whether g is a set of several relations of a region.
func (c *Context) isPart(g *memo.Group) bool { return c.notes(g).part != nil }

// takeApart makes a region of j over inputs, which is in the matched group.
func takeApart(c *Context, j *plan.Join, inputs []*memo.Group, enumerate joingraph.Enumerator) {
	r := &region{parts: map[joingraph.Set]*part{}}
	limit := (c.Remaining() - c.reserved) / mostWork
	estimator := &countingEstimator{Estimator: c.Estimator()}
	tree := joingraph.Tree[*memo.Group]{
		Open:    func(g *memo.Group) (plan.Operator, []*memo.Group) { return written(g).Op, written(g).Inputs },
		Logical: (*memo.Group).Logical, Columns: c.Columns, Estimator: estimator,
	}
	var below map[joingraph.Set]*memo.Group
	if r.graph, below = tree.Graph(j, inputs, limit); r.graph == nil {
		return
	}
	r.lazy, r.splittable = c.mayDefer(j) && !c.mayReduce(r.graph, below), maySplit(r.graph)
	if c.variesLargeRegion(r.graph, below) {
		enumerate = joingraph.AsWritten
	}
	r.orders, r.plain = enumerate(r.graph, limit), r.graph.Plain() && !r.splittable && (!r.graph.Chained() || r.graph.All().Len() > longestEntered)
	c.ordering += estimator.asked * r.graph.All().Len()
	c.reserve(r, below)
	if !r.orders.Complete || r.graph.Cut() {
		c.Truncated()
		r.addRequired(c, below)
	}
	// A join below is a set's group if it has the set's columns. With others, it
	// has yet to test an equality that follows from the joins above.
	for _, s := range r.graph.Written() {
		if g := below[s]; g != nil && g.Logical().Cols == r.graph.Cols(s) {
			r.add(c, s, g)
		}
	}
	all := r.graph.All()
	for i := range all.All() {
		relation := r.parts[joingraph.Single(i)]
		r.relations = append(r.relations, relation)
		if _, ok := written(relation.group).Op.(*plan.Join); ok && !r.graph.Cut() {
			r.nested = r.nested.Union(relation.set)
		}
	}
	if restore := r.graph.Restore(); restore != nil {
		if whole := r.part(c, all); whole != nil {
			c.Emit(restore, whole.group)
		}
		return
	}
	whole := r.add(c, all, c.Group())
	c.ordered[j] = orderedJoin{whole, inputs[0], inputs[1]}
	whole.order(c, j)
}

// mayDefer reports whether every rule that might match an order of j keeps the
// promise on which deferring rests.
func (c *Context) mayDefer(j *plan.Join) bool {
	if !slices.ContainsFunc(c.rules, func(r Rule) bool { return !r.ReadsInputs }) {
		return true
	}
	joins := []plan.Operator{j, &plan.HashJoin{Join: *j}}
	for _, kind := range []plan.JoinKind{plan.Inner, plan.Left, plan.Full, plan.Semi, plan.Anti, plan.Mark} {
		other := *j
		other.Kind = kind
		joins = append(joins, &other)
	}
	return !slices.ContainsFunc(c.rules, func(r Rule) bool { return !r.ReadsInputs && slices.ContainsFunc(joins, r.Pattern.Accepts) })
}

// add records that g is the set s. A group of joins that is in no region yet
// becomes part of this one.
func (r *region) add(c *Context, s joingraph.Set, g *memo.Group) *part {
	p := c.parts.New()
	p.region, p.set, p.group, r.parts[s] = r, s, g, p
	if j, ok := written(g).Op.(*plan.Join); ok && s.Len() > 1 && !c.isPart(g) {
		c.notes(g).part, c.ordered[j] = p, orderedJoin{p, written(g).Inputs[0], written(g).Inputs[1]}
	}
	return p
}

// part returns the part for s. If that is new, its group starts with its first
// split, and it is nil if there is none.
func (r *region) part(c *Context, s joingraph.Set) *part {
	if p := r.parts[s]; p != nil {
		return p
	}
	return r.newPart(c, s)
}

// newPart is apart from part because its loop allocates, even where it is not reached.
func (r *region) newPart(c *Context, s joingraph.Set) *part {
	for first := range r.orders.Splits(s) {
		p := r.add(c, s, c.Add(r.graph.Join(first), r.part(c, first.Left()).group, r.part(c, first.Right()).group))
		p.first = first
		return p
	}
	return nil
}

// order adds the splits of p to the matched group, now or when they might win. j is
// the matched join.
func (p *part) order(c *Context, j *plan.Join) {
	if p.queued {
		return
	}
	r := p.region
	if p.queued = true; !r.lazy {
		if c.Remaining() <= 0 {
			c.Truncated() // Every set has one order already.
		} else {
			p.split(c)
		}
		return
	}
	// In a plain region, a runtime filter is applied to a set whole or to one relation.
	// It may enter the joins of a nested one, which then cost less than with no requirement.
	if r.plain && p.set.Minus(r.nested) == p.set {
		c.Monotone()
	}
	var buffer [32]*memo.Group
	if p.first != (joingraph.Pair{}) && written(p.group).Op == j {
		floor, inputs := p.promise(c, r.parts[p.first.Left()], r.parts[p.first.Right()], buffer[:0])
		c.Postpone(r.promised(floor), inputs...)
	}
	if p.set.Len() > 2 || p.set == r.graph.All() {
		// Every order reads each relation once, and writes the result.
		floor, relations := c.floorsOf(p.group).write, buffer[:0]
		for i := range p.set.All() {
			if relation := r.relations[i]; relation.alwaysRead() {
				floor, relations = floor+c.floorsOf(relation.group).read(), append(relations, relation.group)
			}
		}
		c.Defer(r.promised(floor), func() { p.split(c) }, relations...)
	}
}

func (p *part) split(c *Context) {
	r := p.region
	for pair := range r.orders.Splits(p.set) {
		if pair == p.first {
			continue
		}
		left, right := r.part(c, pair.Left()), r.part(c, pair.Right())
		if !r.lazy {
			p.join(c, pair)
			continue
		}
		var buffer [2]*memo.Group
		floor, inputs := p.promise(c, left, right, buffer[:0])
		c.Defer(r.promised(floor), func() { p.join(c, pair) }, inputs...)
	}
}

// join adds one split of p, whose sides are parts.
func (p *part) join(c *Context, pair joingraph.Pair) {
	r := p.region
	j, left, right := r.graph.Join(pair), r.parts[pair.Left()].group, r.parts[pair.Right()].group
	c.ordered[j] = orderedJoin{p, left, right}
	c.Emit(j, left, right)
}

// promise returns the floor of the join that makes p of two parts, and appends the
// inputs that it is sure to compute.
func (p *part) promise(c *Context, left, right *part, inputs []*memo.Group) (float64, []*memo.Group) {
	a, write := c.floorsOf(left.group), c.floorsOf(p.group).write
	if !right.alwaysRead() {
		return a.read() + write, append(inputs, left.group)
	}
	b := c.floorsOf(right.group)
	return min(a.probe+b.build, a.build+b.probe) + write, append(inputs, left.group, right.group)
}

// alwaysRead reports whether every plan for a join with p computes p and reads it.
// A rule may put a smaller input in place of one that is only probed for a match.
func (p *part) alwaysRead() bool { return !p.region.graph.OnlyProbed(p.set) }
