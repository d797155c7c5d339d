package joingraph

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// use is a column that something reads.
type use struct {
	member
	class *class
	// by are the needs of the join that reads it. They are empty for the tree's parent.
	by Set
}

func (g *Graph) listUses() {
	add := func(cols props.ColSet, by Set) {
		for c := range cols.All() {
			u := use{member: member{c, g.owner(c)}, by: by}
			if i := g.classOf(c); i >= 0 {
				u.class = &g.classes[i]
			}
			g.uses = append(g.uses, u)
		}
	}
	g.uses = make([]use, 0, g.outputs.Len()+2*len(g.edges)+2*len(g.outer))
	add(g.outputs, Set{})
	for _, e := range g.edges {
		add(e.cols, e.needs)
	}
	for _, o := range g.outer {
		add(o.uses, o.needs)
	}
}

// Cols returns the columns that a set outputs: one for each class or other
// column that a join still to come, or the tree's own parent, needs.
func (g *Graph) Cols(s Set) props.ColSet {
	if s.Len() == 1 {
		return g.Relation(s.first()).Cols
	}
	cols := make([]props.ColID, 0, 32)
	for i := range g.uses {
		switch u := &g.uses[i]; {
		case !s.Has(u.relation) || !u.by.empty() && u.by.within(s):
		case u.class != nil:
			cols = append(cols, u.class.standIn(s))
		default:
			cols = append(cols, u.col)
		}
	}
	for i := range g.outer {
		if o := &g.outer[i]; o.op.Mark != 0 && o.needs.within(s) {
			cols = append(cols, o.op.Mark)
		}
	}
	for i := range g.classes {
		if c := &g.classes[i]; c.relations.intersects(s) && !c.relations.within(s) {
			cols = append(cols, c.standIn(s))
		}
	}
	return props.Cols(cols...)
}

// Join returns the operator of a pair.
func (g *Graph) Join(p Pair) *plan.Join {
	spell := func(c props.ColID) props.ColID {
		if p.left.Has(g.owner(c)) {
			return g.standIn(c, p.left)
		}
		return g.standIn(c, p.right)
	}
	j := &plan.Join{Kind: plan.Inner}
	if o, _ := g.outerDue(p.left, p.right); o != nil {
		j.Kind, j.Mark, j.Test, j.Mirrored = o.op.Kind, o.op.Mark, o.op.Test.Rename(spell), o.op.Mirrored
		j.Exists = o.op.Exists
		for _, k := range o.op.Keys {
			j.Keys = append(j.Keys, plan.JoinKey{Left: spell(k.Left), Right: spell(k.Right), NullSafe: k.NullSafe})
		}
		for _, f := range o.op.Filter {
			j.Filter = append(j.Filter, f.Rename(spell))
		}
	} else {
		g.innerCondition(j, p, spell)
	}
	available := g.Cols(p.left)
	if j.Kind.Outputs(1) {
		available = available.Union(g.Cols(p.right))
	}
	j.Omit = available.Minus(g.Cols(p.Union()))
	return j
}

func (g *Graph) innerCondition(j *plan.Join, p Pair, spell func(props.ColID) props.ColID) {
	for i := range g.classes {
		if c := &g.classes[i]; c.relations.intersects(p.left) && c.relations.intersects(p.right) {
			j.Keys = append(j.Keys, plan.JoinKey{Left: c.standIn(p.left), Right: c.standIn(p.right)})
		}
	}
	for i := range g.edges {
		e := &g.edges[i]
		switch k := e.key; {
		case !e.needs.due(p.left, p.right):
		case e.filter != nil:
			j.Filter = append(j.Filter, e.filter.Rename(spell))
		case k.Left == 0:
		case p.left.Has(g.owner(k.Left)) == p.left.Has(g.owner(k.Right)):
			// The key waited for an outer join that needs more than it reads.
			j.Filter = append(j.Filter, g.asFilter(k, spell))
		case p.left.Has(g.owner(k.Left)):
			j.Keys = append(j.Keys, plan.JoinKey{Left: spell(k.Left), Right: spell(k.Right), NullSafe: k.NullSafe})
		default:
			j.Keys = append(j.Keys, plan.JoinKey{Left: spell(k.Right), Right: spell(k.Left), NullSafe: k.NullSafe})
		}
	}
}

func (g *Graph) asFilter(k plan.JoinKey, spell func(props.ColID) props.ColID) *plan.Scalar {
	test := plan.Eq
	if k.NullSafe {
		test = plan.NotDistinct
	}
	return plan.Test(test, g.columns.Ref(spell(k.Left)), g.columns.Ref(spell(k.Right)))
}

// Restore returns the projection that turns the columns of all the relations into
// those that the tree returned, or nil if they are the same.
func (g *Graph) Restore() *plan.Project {
	have := g.Cols(g.All())
	if have == g.outputs {
		return nil
	}
	p := &plan.Project{Pass: have.Intersect(g.outputs)}
	for c := range g.outputs.Minus(have).All() {
		p.Items = append(p.Items, plan.Item{Col: c, Expr: g.columns.Ref(g.standIn(c, g.All()))})
	}
	return p
}
