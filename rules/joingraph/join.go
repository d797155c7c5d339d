package joingraph

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Cols returns the columns that a set outputs: one for each class or other
// column that a join still to come, or the tree's own parent, needs.
func (g *Graph) Cols(s Set) props.ColSet {
	if s.Len() == 1 {
		return g.Relation(s.first()).Cols
	}
	known, ok := g.cols[s]
	if ok {
		return known
	}
	cols := make([]props.ColID, 0, 32)
	keep := func(needed props.ColSet) {
		for c := range needed.All() {
			if s.Has(g.owner[c]) {
				cols = append(cols, g.standIn(c, s))
			}
		}
	}
	for i, own := range g.unequated {
		if len(own) > 0 && s.Has(i) {
			cols = append(cols, own...)
		}
	}
	keep(g.equated)
	for i := range g.edges {
		if e := &g.edges[i]; e.needs.intersects(s) && !e.needs.within(s) {
			keep(e.cols)
		}
	}
	for i := range g.outer {
		switch o := &g.outer[i]; {
		case !o.needs.within(s):
			keep(o.uses)
		case o.op.Mark != 0:
			cols = append(cols, o.op.Mark)
		}
	}
	for i := range g.classes {
		if c := &g.classes[i]; c.relations.intersects(s) && !c.relations.within(s) {
			cols = append(cols, c.standIn(s))
		}
	}
	if s.Has(0) {
		known = g.ofFirst
	}
	known = known.With(cols...)
	g.cols[s] = known
	return known
}

// Join returns the operator of a pair.
func (g *Graph) Join(p Pair) *plan.Join {
	spell := func(c props.ColID) props.ColID {
		if p.left.Has(g.owner[c]) {
			return g.standIn(c, p.left)
		}
		return g.standIn(c, p.right)
	}
	j := &plan.Join{Kind: plan.Inner}
	if o, _ := g.outerDue(p.left, p.right); o != nil {
		j.Kind, j.Mark, j.Test, j.Mirrored = o.op.Kind, o.op.Mark, o.op.Test.Rename(spell), o.op.Mirrored
		j.Exists, j.Witness = o.op.Exists, o.op.Witness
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
		case p.left.Has(g.owner[k.Left]) == p.left.Has(g.owner[k.Right]):
			// The key waited for an outer join that needs more than it reads.
			j.Filter = append(j.Filter, g.asFilter(k, spell))
		case p.left.Has(g.owner[k.Left]):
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
