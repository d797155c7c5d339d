package joingraph

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Result numbers the sets of relations of a graph. The relations themselves
// come first, in the order of [Graph.Relations].
type Result int32

type result struct {
	relations set
	cols      props.ColSet
	built     bool
}

// Pair is one join of two sets of relations.
type Pair struct {
	Left, Right, Out Result
}

// Relations returns the inputs of the tree of joins.
func (g *Graph) Relations() []*plan.Node {
	nodes := make([]*plan.Node, len(g.relations))
	for i, r := range g.relations {
		nodes[i] = r.node
	}
	return nodes
}

// Results returns one more than the highest Result so far.
func (g *Graph) Results() int { return len(g.results) }

// Whole returns the result that has every relation.
func (g *Graph) Whole() Result { return g.result(g.everything()) }

func (g *Graph) everything() set { return upTo(len(g.relations) - 1) }

func (g *Graph) result(s set) Result {
	r, ok := g.index[s]
	if !ok {
		r = Result(len(g.results))
		g.index[s] = r
		g.results = append(g.results, result{relations: s})
	}
	return r
}

func (g *Graph) pair(left, right set) Pair {
	return Pair{Left: g.result(left), Right: g.result(right), Out: g.result(left.union(right))}
}

// extension returns the relation that s is, if it is the right input of an extension.
func (g *Graph) extension(s set) *relation {
	if r := &g.relations[s.first()]; r.extension != nil && s.size() == 1 {
		return r
	}
	return nil
}

// orient returns two disjoint sets as the inputs of a join, if they can be joined.
func (g *Graph) orient(a, b set) (left, right set, ok bool) {
	if g.extension(a) != nil || g.extension(b) == nil && b.first() < a.first() {
		a, b = b, a
	}
	r := g.extension(b)
	if r == nil {
		return a, b, true
	}
	// An extension has no place for the condition of an inner join.
	due := func(p predicate) bool { return p.due(a, b) }
	return a, b, g.extension(a) == nil && r.needs.within(a) && !slices.ContainsFunc(g.predicates, due)
}

// due reports whether the join of left and right is the first that can test p.
func (p *predicate) due(left, right set) bool {
	return p.needs.within(left.union(right)) && !p.needs.within(left) && !p.needs.within(right)
}

// standIn returns the column by which the relations s output their column c.
func (g *Graph) standIn(c props.ColID, s set) props.ColID {
	if i, ok := g.classOf[c]; ok {
		return g.classes[i].standIn(s)
	}
	return c
}

func (c *class) standIn(s set) props.ColID {
	for _, m := range c.members {
		if s.has(m.relation) {
			return m.col
		}
	}
	return 0
}

// cols returns the columns that r outputs: those needed by the joins still to
// come or by the tree's own parent.
func (g *Graph) cols(r Result) props.ColSet {
	res := &g.results[r]
	if res.built {
		return res.cols
	}
	s, needed := res.relations, g.outputs
	for i := range g.predicates {
		if p := &g.predicates[i]; !p.needs.within(s) {
			needed = needed.Union(p.cols)
		}
	}
	cols := make([]props.ColID, 0, 32)
	for i := range g.relations {
		switch e := g.relations[i].extension; {
		case e == nil:
		case !s.has(i):
			needed = needed.Union(e.Uses())
		case e.Mark != 0:
			cols = append(cols, e.Mark)
		}
	}
	for c := range needed.All() {
		if s.has(g.owner[c]) {
			cols = append(cols, g.standIn(c, s))
		}
	}
	for i := range g.classes {
		if c := &g.classes[i]; c.relations.intersects(s) && !c.relations.within(s) {
			cols = append(cols, c.standIn(s))
		}
	}
	res.cols, res.built = props.Cols(cols...), true
	return res.cols
}

// Join returns the operator of a pair.
func (g *Graph) Join(p Pair) *plan.Join {
	left, right := g.results[p.Left].relations, g.results[p.Right].relations
	spell := func(c props.ColID) props.ColID {
		if left.has(g.owner[c]) {
			return g.standIn(c, left)
		}
		return g.standIn(c, right)
	}
	j := &plan.Join{Kind: plan.Inner}
	available := g.cols(p.Left)
	if r := g.extension(right); r != nil {
		e := r.extension
		j.Kind, j.Mark, j.Test, j.Mirrored = e.Kind, e.Mark, e.Test.Rename(spell), e.Mirrored
		for _, k := range e.Keys {
			j.Keys = append(j.Keys, plan.JoinKey{Left: spell(k.Left), Right: k.Right, NullSafe: k.NullSafe})
		}
		for _, f := range e.Filter {
			j.Filter = append(j.Filter, f.Rename(spell))
		}
	} else {
		g.innerCondition(j, left, right, spell)
	}
	if j.Kind.Outputs(1) {
		available = available.Union(g.cols(p.Right))
	}
	j.Omit = available.Minus(g.cols(p.Out))
	return j
}

func (g *Graph) innerCondition(j *plan.Join, left, right set, spell func(props.ColID) props.ColID) {
	for i := range g.classes {
		if c := &g.classes[i]; c.relations.intersects(left) && c.relations.intersects(right) {
			j.Keys = append(j.Keys, plan.JoinKey{Left: c.standIn(left), Right: c.standIn(right)})
		}
	}
	for i := range g.predicates {
		p := &g.predicates[i]
		switch k := p.key; {
		case !p.due(left, right):
		case p.filter != nil:
			j.Filter = append(j.Filter, p.filter.Rename(spell))
		case left.has(g.owner[k.Left]):
			j.Keys = append(j.Keys, plan.JoinKey{Left: spell(k.Left), Right: spell(k.Right), NullSafe: k.NullSafe})
		default:
			j.Keys = append(j.Keys, plan.JoinKey{Left: spell(k.Right), Right: spell(k.Left), NullSafe: k.NullSafe})
		}
	}
}

// restore returns the projection that turns the whole's columns into those
// that the tree returned, or nil if they are the same.
func (g *Graph) restore(columns *plan.Columns) *plan.Project {
	have := g.cols(g.Whole())
	if have == g.outputs {
		return nil
	}
	p := &plan.Project{Pass: have.Intersect(g.outputs)}
	for c := range g.outputs.Minus(have).All() {
		p.Items = append(p.Items, plan.Item{Col: c, Expr: columns.Ref(g.standIn(c, g.everything()))})
	}
	return p
}
