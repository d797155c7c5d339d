// Package joingraph finds the orders in which a tree of joins can be done.
// Both planners choose among the same orders.
//
// Inner joins are taken apart into relations, classes of equal columns and
// other predicates. A left, semi, anti or mark join is an extension: its right
// input is one relation, which can be joined to any set that has the relations
// its condition reads. Every other operator ends the graph.
//
// A set of relations outputs one column for each class that is still needed,
// whatever order built it, so it is one group in a memo.
package joingraph

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Graph is a tree of joins taken apart.
type Graph struct {
	relations  []relation
	classes    []class
	predicates []predicate
	// owner and classOf map a column to its relation and its class.
	owner, classOf map[props.ColID]int
	// outputs are the columns that the tree returned.
	outputs props.ColSet
	// written holds the tree's own joins, inputs first.
	written [][2]set

	// results are the sets of relations met so far, the single ones first.
	results []result
	index   map[set]Result
}

type relation struct {
	node       *plan.Node
	neighbours set
	// extension is the join that brings the relation in, unless that is an
	// inner one, and needs are the relations that its condition reads.
	extension *plan.Join
	needs     set
}

// class is a set of columns that inner joins equate.
type class struct {
	// members are in the order of preference for standing for the class.
	members   []member
	relations set
	// output is set if the tree returned one of the members.
	output bool
}

type member struct {
	col      props.ColID
	relation int
}

// predicate is a term of an inner join's condition that is in no class: a key
// if filter is nil.
type predicate struct {
	key    plan.JoinKey
	filter *plan.Scalar
	cols   props.ColSet
	needs  set
}

// reorderable returns the join at n if it can be part of a graph.
func reorderable(n *plan.Node) (*plan.Join, bool) {
	j, ok := n.Op.(*plan.Join)
	if !ok || plan.AnyVolatile(j.Filter...) || plan.AnyVolatile(j.Test) {
		return nil, false
	}
	return j, slices.Contains([]plan.JoinKind{plan.Inner, plan.Left, plan.Semi, plan.Anti, plan.Mark}, j.Kind)
}

// takeApart returns the graph of the joins at root. Each relation is what
// visit returns for the node that stood there.
func takeApart(root *plan.Node, visit func(*plan.Node) *plan.Node) *Graph {
	g := &Graph{outputs: root.Logical.Cols, owner: map[props.ColID]int{}, classOf: map[props.ColID]int{}, index: map[set]Result{}}
	c := collector{Graph: g, visit: visit, spare: maxRelations - 1}
	c.collect(root)
	g.finishClasses()
	g.connect()
	for i, r := range g.relations {
		g.index[single(i)] = Result(i)
		g.results = append(g.results, result{relations: single(i), cols: r.node.Logical.Cols, built: true})
	}
	return g
}

type collector struct {
	*Graph
	visit func(*plan.Node) *plan.Node
	// spare is how many more joins fit in the graph.
	spare int
}

func (c *collector) collect(n *plan.Node) set {
	j, ok := reorderable(n)
	if !ok || c.spare == 0 {
		return c.add(relation{node: c.visit(n)})
	}
	c.spare--
	left := c.collect(n.Inputs[0])
	var right set
	if j.Kind == plan.Inner {
		right = c.collect(n.Inputs[1])
		c.addCondition(j, left, right)
	} else {
		needs := c.owners(j.Uses().Intersect(n.Inputs[0].Logical.Cols))
		if needs.empty() {
			needs = single(left.first())
		}
		right = c.add(relation{node: c.visit(n.Inputs[1]), extension: j, needs: needs})
	}
	c.written = append(c.written, [2]set{left, right})
	return left.union(right)
}

func (g *Graph) add(r relation) set {
	i := len(g.relations)
	g.relations = append(g.relations, r)
	for c := range r.node.Logical.Cols.All() {
		g.owner[c] = i
	}
	if r.extension != nil && r.extension.Mark != 0 {
		g.owner[r.extension.Mark] = i
	}
	return single(i)
}

func (g *Graph) owners(cols props.ColSet) set {
	var s set
	for c := range cols.All() {
		s = s.union(single(g.owner[c]))
	}
	return s
}

func (g *Graph) addCondition(j *plan.Join, left, right set) {
	add := func(p predicate) {
		// A term that reads one side only still waits for a join.
		p.needs = g.owners(p.cols)
		for _, side := range []set{left, right} {
			if !p.needs.intersects(side) {
				p.needs = p.needs.union(single(side.first()))
			}
		}
		g.predicates = append(g.predicates, p)
	}
	for _, k := range j.Keys {
		if k.NullSafe || g.relations[g.owner[k.Left]].extension != nil || g.relations[g.owner[k.Right]].extension != nil || !g.equate(k) {
			add(predicate{key: k, cols: props.Cols(k.Left, k.Right)})
		}
	}
	for _, f := range j.Filter {
		add(predicate{filter: f, cols: f.Cols()})
	}
}

// equate puts the columns of a key in one class. It refuses if the class would
// then have two columns of one relation that may differ there.
func (g *Graph) equate(k plan.JoinKey) bool {
	a, b := g.classFor(k.Left), g.classFor(k.Right)
	if a == b {
		return true
	}
	into, from := &g.classes[min(a, b)], &g.classes[max(a, b)]
	if into.relations.intersects(from.relations) {
		return false
	}
	for _, m := range from.members {
		g.classOf[m.col] = min(a, b)
	}
	into.members, into.relations = append(into.members, from.members...), into.relations.union(from.relations)
	*from = class{}
	return true
}

// classFor returns the class of c, which starts as its equivalents in its relation.
func (g *Graph) classFor(c props.ColID) int {
	if i, ok := g.classOf[c]; ok {
		return i
	}
	r := g.owner[c]
	fresh := class{relations: single(r)}
	for col := range g.relations[r].node.Logical.Equal.Of(c).All() {
		fresh.members = append(fresh.members, member{col, r})
		g.classOf[col] = len(g.classes)
	}
	g.classes = append(g.classes, fresh)
	return len(g.classes) - 1
}

// finishClasses prefers the members that the tree returned, so that the last
// join seldom needs a projection above it.
func (g *Graph) finishClasses() {
	rank := func(m member) int {
		if g.outputs.Has(m.col) {
			return 0
		}
		return 1
	}
	for i := range g.classes {
		c := &g.classes[i]
		slices.SortFunc(c.members, func(a, b member) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.col, b.col)) })
		c.output = len(c.members) > 0 && rank(c.members[0]) == 0
	}
}
