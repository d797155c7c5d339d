package joingraph

import (
	"math/bits"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Graph is a tree of joins taken apart. It is not safe for concurrent use.
type Graph struct {
	relations []relation
	classes   []class
	edges     []edge
	outer     []outerJoin
	// owner and classOf map a column to its relation and its class. Owner leaves out
	// the first relation, which in a long chain has the columns of all the joins below.
	owner, classOf map[props.ColID]int
	// outputs are the columns that the tree returned, and equated those of them in a class.
	outputs, equated props.ColSet
	// ofFirst are the other outputs of the first relation, and unequated lists the rest, by relation.
	ofFirst   props.ColSet
	unequated [][]props.ColID
	// written holds the tree's own joins, inputs first.
	written []Pair
	// simple is set if any two sets that are neighbours can be joined.
	simple bool
	// nested is set if it has a full join, or an outer join that pads several relations.
	nested bool
	// chained is set if a left join reads what another has padded: (a ⟕ b) ⟕ c may be a ⟕ (b ⟕ c).
	chained bool

	columns   *plan.Columns
	estimator search.Estimator
	// These remember what has been worked out for sets.
	cols      map[Set]props.ColSet
	described map[Set]*props.Logical
	buildable map[Set]bool
}

type relation struct {
	logical *props.Logical
	// neighbours share a class, an edge or an outer join with the relation.
	neighbours Set
}

// class is a set of columns that inner joins equate.
type class struct {
	// members are in the order of preference for standing for the class.
	members   []member
	relations Set
}

type member struct {
	col      props.ColID
	relation int
}

// edge is a term of an inner join's condition that is in no class: a filter or
// a key. An edge with neither allows a cross join.
type edge struct {
	filter *plan.Scalar
	key    plan.JoinKey
	cols   props.ColSet
	// needs are the relations that the first join to test it must have.
	needs Set
}

// Pair is a join of two sets of relations, as [Graph.Pair] gives it.
type Pair struct{ left, right Set }

// Left returns the relations of the join's left input.
func (p Pair) Left() Set { return p.left }

// Right returns the relations of the join's right input.
func (p Pair) Right() Set { return p.right }

// Union returns the relations of the join's result.
func (p Pair) Union() Set { return p.left.Union(p.right) }

// All returns the set of every relation.
func (g *Graph) All() Set { return upTo(len(g.relations) - 1) }

// Relation describes relation i, with its estimate.
func (g *Graph) Relation(i int) *props.Logical { return g.relations[i].logical }

// Neighbours returns the relations outside s that a condition links to one in it.
func (g *Graph) Neighbours(s Set) Set {
	var out Set
	for rest := s.lo; rest != 0; rest &= rest - 1 {
		out = out.Union(g.relations[bits.TrailingZeros64(rest)].neighbours)
	}
	for rest := s.hi; rest != 0; rest &= rest - 1 {
		out = out.Union(g.relations[64+bits.TrailingZeros64(rest)].neighbours)
	}
	return out.Minus(s)
}

// Pair returns the join of two sets, with each on the side where it belongs. It
// fails if they overlap, if no condition links them, or if joining them now
// would change the result.
func (g *Graph) Pair(a, b Set) (Pair, bool) {
	if a.empty() || b.empty() || a.intersects(b) || !a.Union(b).within(g.All()) {
		return Pair{}, false
	}
	linked := slices.ContainsFunc(g.classes, func(c class) bool { return c.relations.intersects(a) && c.relations.intersects(b) }) ||
		slices.ContainsFunc(g.edges, func(e edge) bool { return e.needs.due(a, b) })
	due, count := g.outerDue(a, b)
	switch {
	case count == 0:
		return inOrder(a, b), linked
	case count > 1 || linked:
		// An outer join has no place for any condition but its own.
		return Pair{}, false
	case due.allows(a, b):
		return Pair{a, b}, true
	}
	return Pair{b, a}, due.allows(b, a)
}

// inOrder returns an inner join with the side that was written first on the left.
func inOrder(a, b Set) Pair {
	if b.first() < a.first() {
		return Pair{b, a}
	}
	return Pair{a, b}
}

// outerDue counts the outer joins that are due between a and b, and returns one.
func (g *Graph) outerDue(a, b Set) (due *outerJoin, count int) {
	for i := range g.outer {
		if o := &g.outer[i]; o.needs.due(a, b) {
			due, count = o, count+1
		}
	}
	return due, count
}

// Describe returns the properties and the estimate of a join's result. Each
// input must be one relation or the result of a pair described before; if not,
// it returns nil.
func (g *Graph) Describe(p Pair) *props.Logical {
	if known := g.described[p.Union()]; known != nil {
		return known
	}
	inputs := []*props.Logical{g.describe(p.left), g.describe(p.right)}
	if slices.Contains(inputs, nil) {
		return nil
	}
	j := g.Join(p)
	out := j.Derive(inputs)
	out.Estimate = g.estimator.Estimate(j, &out, inputs)
	g.described[p.Union()] = &out
	return &out
}

func (g *Graph) describe(s Set) *props.Logical {
	if s.Len() == 1 {
		return g.Relation(s.first())
	}
	return g.described[s]
}

// reach returns the relations that paths from start through within lead to.
func (g *Graph) reach(start, within Set) Set {
	reached := start
	for fresh := start; !fresh.empty() && reached != within; reached = reached.Union(fresh) {
		fresh = g.Neighbours(fresh).intersect(within).Minus(reached)
	}
	return reached
}

// link makes every two of the relations neighbours.
func (g *Graph) link(relations Set) {
	for i := range relations.All() {
		g.relations[i].neighbours = g.relations[i].neighbours.Union(relations.Minus(Single(i)))
	}
}

func (g *Graph) owners(cols props.ColSet) Set {
	var s Set
	for c := range cols.All() {
		s = s.Union(Single(g.owner[c]))
	}
	return s
}

// Written returns each relation, and then the result of each join as it was written.
func (g *Graph) Written() []Set {
	sets := make([]Set, 0, 2*len(g.relations))
	for i := range g.relations {
		sets = append(sets, Single(i))
	}
	for _, p := range g.written {
		sets = append(sets, p.Union())
	}
	return sets
}

// Plain reports whether no outer join as written pads more than one relation, and no
// condition is a disjunction.
func (g *Graph) Plain() bool {
	return !g.nested && !g.HasCondition(func(s *plan.Scalar) bool { return s.Func == plan.Or })
}

// Chained reports whether some order pads several relations that no join as written does.
func (g *Graph) Chained() bool { return g.chained }

// Inner reports whether all the joins are inner ones.
func (g *Graph) Inner() bool { return len(g.outer) == 0 }

// HasCondition reports whether is holds of some condition besides the keys.
func (g *Graph) HasCondition(is func(*plan.Scalar) bool) bool {
	return slices.ContainsFunc(g.edges, func(e edge) bool { return e.filter != nil && is(e.filter) }) ||
		slices.ContainsFunc(g.outer, func(o outerJoin) bool { return slices.ContainsFunc(o.op.Filter, is) })
}

// OnlyProbed reports whether s is the right input of a semi, anti or mark join.
func (g *Graph) OnlyProbed(s Set) bool {
	return slices.ContainsFunc(g.outer, func(o outerJoin) bool { return !o.op.Kind.Outputs(1) && o.needs.Minus(o.left) == s })
}

// Cut reports whether the graph is as large as one can be, so that its relations
// may be joins that it had no room for.
func (g *Graph) Cut() bool { return len(g.relations) == maxRelations }
