package joingraph

// connect sets the neighbours of each relation. Where no condition on two
// relations links two parts of the graph, one on more does, and failing that
// a cross join.
func (g *Graph) connect() {
	var inner set
	for i, r := range g.relations {
		if r.extension == nil {
			inner = inner.union(single(i))
		}
	}
	for _, c := range g.classes {
		g.link(c.relations)
	}
	for _, p := range g.predicates {
		if p.needs.size() == 2 {
			g.link(p.needs)
		}
	}
	bridge := func(relations set) {
		previous := -1
		for i := range relations.intersect(inner).all() {
			if previous >= 0 && !g.reach(previous, inner).has(i) {
				g.link(single(previous).union(single(i)))
			}
			previous = i
		}
	}
	for _, p := range g.predicates {
		bridge(p.needs)
	}
	bridge(inner)
	for i, r := range g.relations {
		for need := range r.needs.all() {
			g.link(single(i).union(single(need)))
		}
	}
}

// link makes every two of the relations neighbours.
func (g *Graph) link(relations set) {
	for i := range relations.all() {
		g.relations[i].neighbours = g.relations[i].neighbours.union(relations.minus(single(i)))
	}
}

// neighbours returns the relations outside s that are next to one in it.
func (g *Graph) neighbours(s set) set {
	var out set
	for i := range s.all() {
		out = out.union(g.relations[i].neighbours)
	}
	return out.minus(s)
}

// reach returns the relations that paths from start through within lead to.
func (g *Graph) reach(start int, within set) set {
	reached := single(start)
	for {
		more := g.neighbours(reached).intersect(within)
		if more.empty() {
			return reached
		}
		reached = reached.union(more)
	}
}
