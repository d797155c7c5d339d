package memo

import "iter"

// Constraint narrows the plans that may meet a goal, as a hint does. It is handed
// down a plan as a requirement is. A value must be comparable: equal ones share goals.
type Constraint interface {
	// Inputs yields each way for a plan with that choice on top to obey, as one
	// constraint for each input, or nil for an input that is free. The goal and
	// the inputs of the choice are the unconstrained ones.
	Inputs(g *Goal, c *Choice) iter.Seq[[]Constraint]
}

// family links a goal to its variants under constraints.
type family struct {
	// A variant has constraint and free, and the free goal has variants.
	constraint Constraint
	free       *Goal
	variants   map[Constraint]*Goal
}

// Constraint returns what the goal's plans must obey, or nil.
func (g *Goal) Constraint() Constraint {
	if g.family == nil {
		return nil
	}
	return g.family.constraint
}

// Constrained returns the one goal with g's group and requirement whose plans must
// obey c, which may be nil.
func (m *Memo) Constrained(g *Goal, c Constraint) *Goal {
	if g.Constraint() != nil {
		g = g.family.free
	}
	if c == nil {
		return g
	}
	if g.family == nil {
		g.family = &family{variants: map[Constraint]*Goal{}}
	}
	variant := g.family.variants[c]
	if variant == nil {
		variant = m.newGoal(g.group, &g.Required, 0)
		variant.family, g.family.variants[c] = &family{constraint: c, free: g}, variant
	}
	return variant
}
