package joingraph

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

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
	into.members, into.relations = append(into.members, from.members...), into.relations.Union(from.relations)
	*from = class{}
	return true
}

// classFor returns the class of c, which starts as its equivalents in its relation.
func (g *Graph) classFor(c props.ColID) int {
	if i, ok := g.classOf[c]; ok {
		return i
	}
	r := g.owner[c]
	fresh := class{relations: Single(r)}
	for col := range g.Relation(r).Equal.Of(c).All() {
		fresh.members = append(fresh.members, member{col, r})
		g.classOf[col] = len(g.classes)
	}
	g.classes = append(g.classes, fresh)
	return len(g.classes) - 1
}

// rankMembers drops the classes that were merged away. In the others it prefers
// the members that the tree returned, so that the last join seldom needs a
// projection above it.
func (g *Graph) rankMembers() {
	rank := func(m member) int {
		if g.outputs.Has(m.col) {
			return 0
		}
		return 1
	}
	g.classes = slices.DeleteFunc(g.classes, func(c class) bool { return len(c.members) == 0 })
	for i, c := range g.classes {
		slices.SortFunc(c.members, func(a, b member) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.col, b.col)) })
		for _, m := range c.members {
			g.classOf[m.col] = i
		}
	}
}

// standIn returns the column by which the relations s output their column c.
func (g *Graph) standIn(c props.ColID, s Set) props.ColID {
	if i, ok := g.classOf[c]; ok {
		return g.classes[i].standIn(s)
	}
	return c
}

func (c *class) standIn(s Set) props.ColID {
	for _, m := range c.members {
		if s.Has(m.relation) {
			return m.col
		}
	}
	return 0
}
