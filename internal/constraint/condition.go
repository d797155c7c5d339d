package constraint

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/joingraph"
)

// Condition is a constraint that can be put into words.
type Condition struct {
	memo.Constraint
	// Text completes "a plan that ...".
	Text string
	// Reason says why no plan obeys, once that is known.
	Reason func(q *Inquiry) string
}

// somewhere asks for a step anywhere in a plan but in a copy: see [IsCopy].
type somewhere struct {
	*Relations
	// is says whether a choice is that step, and what it then asks of its inputs,
	// which may be nothing.
	is func(g *memo.Goal, c *memo.Choice) (below []memo.Constraint, ok bool)
	// within is false for a result whose plans cannot have the step.
	within func(s *source) bool
	// joins are the sets of relations that the step needs to have been joined.
	joins []*pattern
}

// Inputs implements [memo.Constraint].
func (s *somewhere) Inputs(g *memo.Goal, c *memo.Choice) iter.Seq[[]memo.Constraint] {
	return func(yield func([]memo.Constraint) bool) {
		if below, ok := s.is(g, c); ok {
			yield(append(below, make([]memo.Constraint, len(c.Inputs)-len(below))...))
			return
		}
		for i, in := range c.Inputs {
			if IsCopy(c.Op, i) || !s.within(s.ofGoal(in)) {
				continue
			}
			below := make([]memo.Constraint, len(c.Inputs))
			if below[i] = s; !yield(below) {
				return
			}
		}
	}
}

// Joined tells a join enumerator what it must not leave out.
func (s *somewhere) Joined(relations []*memo.Group) []joingraph.Set {
	return s.joined(s.joins, relations)
}

// step asks for a choice that passes a test, over the relations of p.
func (r *Relations) step(p *pattern, is func(g *memo.Goal, c *memo.Choice) bool) *somewhere {
	return &somewhere{
		Relations: r, joins: []*pattern{p},
		is:     func(g *memo.Goal, c *memo.Choice) ([]memo.Constraint, bool) { return nil, is(g, c) },
		within: func(s *source) bool { return p.within(s.below) },
	}
}

// nowhere forbids a step.
type nowhere struct {
	*Relations
	is     func(g *memo.Goal, c *memo.Choice) bool
	within func(s *source) bool
}

// Inputs implements [memo.Constraint].
func (n *nowhere) Inputs(g *memo.Goal, c *memo.Choice) iter.Seq[[]memo.Constraint] {
	return func(yield func([]memo.Constraint) bool) {
		if n.is(g, c) {
			return
		}
		below := make([]memo.Constraint, len(c.Inputs))
		for i, in := range c.Inputs {
			if n.within(n.ofGoal(in)) {
				below[i] = n
			}
		}
		yield(below)
	}
}

// routeOf returns the zero routing for an operator that is no exchange.
func routeOf(op plan.Operator) plan.Routing {
	if remote, ok := op.(plan.Remote); ok {
		return remote.Route()
	}
	return plan.Routing{}
}

// Broadcast asks for an exchange that copies the rows of a table to every worker,
// or with several names the rows of their join.
func (r *Relations) Broadcast(tables []string) (*Condition, error) {
	if len(tables) == 0 {
		return nil, errors.New("a broadcast needs a table")
	}
	p, err := r.pattern(tables)
	if err != nil {
		return nil, err
	}
	return r.broadcast(p), nil
}

func (r *Relations) broadcast(p *pattern) *Condition {
	is := func(g *memo.Goal, c *memo.Choice) bool {
		return routeOf(c.Op).Kind == plan.Broadcast && p.is(r.ofGoal(g).tables)
	}
	return &Condition{r.step(p, is), "broadcasts " + p.String(), func(q *Inquiry) string { return q.whyNoBroadcast(p) }}
}

// ShuffleOn asks for an exchange that partitions rows on a column of each set and
// no others, or on columns that are equal to them there.
func (r *Relations) ShuffleOn(names []string, keys []props.ColSet) *Condition {
	shuffle := &somewhere{
		Relations: r,
		is: func(g *memo.Goal, c *memo.Choice) ([]memo.Constraint, bool) {
			route := routeOf(c.Op)
			return nil, route.Kind == plan.Hash && spells(route.Keys, keys, g.Group().Logical())
		},
		within: func(s *source) bool { return hasEach(s.cols, keys) },
	}
	return &Condition{shuffle, "shuffles on (" + strings.Join(names, ", ") + ")", func(q *Inquiry) string { return q.whyNoShuffle(keys) }}
}

// hasEach reports whether cols holds a column of each set.
func hasEach(cols props.ColSet, sets []props.ColSet) bool {
	return !slices.ContainsFunc(sets, func(s props.ColSet) bool { return !s.Intersects(cols) })
}

// spells reports whether keys are a column of each of the named sets, and no others.
func spells(keys []props.ColID, named []props.ColSet, l *props.Logical) bool {
	var all props.ColSet
	for _, s := range named {
		all = all.Union(s)
	}
	return hasEach(l.Equal.Closure(props.Cols(keys...)), named) && l.Equal.Closure(all).HasAll(keys)
}

// NoExchange forbids the exchanges that pass a test and move the rows of a group,
// even on the other side of a filter or a projection, or in another normal form.
func (r *Relations) NoExchange(of *memo.Group, is func(g *memo.Goal, exchange plan.Remote) bool) memo.Constraint {
	rows := r.ofGroup(of)
	return &nowhere{
		Relations: r,
		is: func(g *memo.Goal, c *memo.Choice) bool {
			exchange, ok := c.Op.(plan.Remote)
			return ok && r.ofGoal(g).tables == rows.tables && slices.Equal(r.ofGoal(g).stages, rows.stages) && is(g, exchange)
		},
		within: func(s *source) bool { return rows.tables.SubsetOf(s.below) },
	}
}
