package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Constraint is something that a plan must obey, for [Explainer.WhyNot]. Names
// may be in any letter case. A table goes by its name or its alias, and a CTE
// by its name; where several have one name, any of them will do.
type Constraint struct {
	bind func(e *Explainer) (*condition, error)
}

// condition is a constraint with its names looked up.
type condition struct {
	// text completes "a plan that ...".
	text string
	// musts are operators that the plan has to have.
	musts []must
	// forbids, if set, tells the choices that it must not make.
	forbids func(g *memo.Goal, c *memo.Choice) bool
	// whyIllegal is called if no plan obeys.
	whyIllegal func() string
}

// must is an operator that a plan has to have somewhere.
type must struct {
	is func(g *memo.Goal, c *memo.Choice) bool
	// within is false for a group whose plans cannot have it.
	within func(s *source) bool
}

// Broadcast asks for an exchange that copies the rows of a table to every
// worker, or with several names the rows of their join. The rows may have been
// filtered or aggregated first.
func Broadcast(tables ...string) Constraint {
	return Constraint{func(e *Explainer) (*condition, error) {
		if len(tables) == 0 {
			return nil, errors.New("a broadcast needs a table")
		}
		broadcast := must{
			is: func(g *memo.Goal, c *memo.Choice) bool {
				return routeOf(c).Kind == plan.Broadcast && e.sourceOf(g.Group()).is(tables)
			},
			within: func(s *source) bool { return assign(tables, s.below) },
		}
		return &condition{
			text: "broadcasts " + braced(tables), musts: []must{broadcast},
			whyIllegal: func() string { return e.whyNoBroadcast(tables) },
		}, e.knownTables(tables)
	}}
}

// Shuffle asks for an exchange that partitions rows on just these columns, in
// any order, or on columns that are equal to them there.
func Shuffle(columns ...string) Constraint {
	return Constraint{func(e *Explainer) (*condition, error) {
		if len(columns) == 0 {
			return nil, errors.New("a shuffle needs a column")
		}
		keys := make([]props.ColSet, len(columns))
		for i, name := range columns {
			var err error
			if keys[i], err = e.columnsCalled(name); err != nil {
				return nil, err
			}
		}
		shuffle := must{
			is: func(g *memo.Goal, c *memo.Choice) bool {
				return routeOf(c).Kind == plan.Hash && spells(routeOf(c).Keys, keys, g.Group().Logical())
			},
			within: func(s *source) bool { return hasEach(s.cols, keys) },
		}
		return &condition{
			text: "shuffles on (" + strings.Join(columns, ", ") + ")", musts: []must{shuffle},
			whyIllegal: func() string { return e.whyNoShuffle(keys) },
		}, nil
	}}
}

// hasEach reports whether cols holds a column of each set.
func hasEach(cols props.ColSet, sets []props.ColSet) bool {
	return !slices.ContainsFunc(sets, func(set props.ColSet) bool { return !set.Intersects(cols) })
}

// spells reports whether keys are a column of each of the named sets, and no others.
func spells(keys []props.ColID, named []props.ColSet, l *props.Logical) bool {
	var all props.ColSet
	for _, set := range named {
		all = all.Union(set)
	}
	return hasEach(l.Equal.Closure(props.Cols(keys...)), named) && l.Equal.Closure(all).HasAll(keys)
}

// JoinOrder asks for tables to be joined in an order, with no other table in
// between. "a, b, c" joins a with b and then with c; "(a, b), (c, d)" joins two
// pairs. Either side of each join may be the build side. A name that holds a
// space, comma or parenthesis goes in double quotes.
func JoinOrder(order string) Constraint {
	return Constraint{func(e *Explainer) (*condition, error) {
		tree, err := parseOrder(order)
		if err != nil {
			return nil, fmt.Errorf("join order %q: %w", order, err)
		}
		if err := e.knownTables(tree.tables); err != nil {
			return nil, err
		}
		c := &condition{text: "joins " + tree.String(), whyIllegal: func() string { return e.whyNoOrder(tree) }}
		for _, pair := range tree.joins() {
			c.musts = append(c.musts, must{
				is: func(_ *memo.Goal, c *memo.Choice) bool {
					return c.Expr != nil && e.performs(c.Expr, pair)
				},
				within: func(s *source) bool { return assign(pair.tables, s.below) },
			})
		}
		return c, nil
	}}
}

// performs reports whether x is the join at the top of an order.
func (e *Explainer) performs(x *memo.Expr, o *order) bool {
	switch x.Op.(type) {
	case *plan.With, *plan.UnionAll:
		return false
	}
	if len(x.Inputs) != 2 {
		return false
	}
	a, b := e.sourceOf(x.Inputs[0]), e.sourceOf(x.Inputs[1])
	return a.is(o.left.tables) && b.is(o.right.tables) || a.is(o.right.tables) && b.is(o.left.tables)
}

// NoExchange asks that the rows which a fragment of the winning plan sends stay
// where they are computed. No exchange may move them, even from the other side
// of a filter or a projection.
func NoExchange(from fragmenter.FragmentID) Constraint {
	return Constraint{func(e *Explainer) (*condition, error) {
		x, err := e.exchangeFrom(from)
		if err != nil {
			return nil, err
		}
		return e.inPlace(x), nil
	}}
}

// inPlace forbids all exchanges of the rows that x moves.
func (e *Explainer) inPlace(x *placed) *condition {
	rows := e.sourceOf(x.node.Goal.Group())
	return &condition{
		text: "leaves the rows of " + e.subject(x.node.Goal.Group()) + " in place",
		forbids: func(g *memo.Goal, c *memo.Choice) bool {
			return routeOf(c).Kind != "" && e.sourceOf(g.Group()).stage == rows.stage
		},
		whyIllegal: func() string { return e.whyNeeded(x) },
	}
}

// without forbids x, but lets its rows be routed in any other way.
func (e *Explainer) without(x *placed) *condition {
	c, route := e.inPlace(x), routeOf(x.node.Goal.Winner())
	moves := c.forbids
	c.text = "has no " + e.phrase(x.node.Goal, x.node.Goal.Winner())
	c.forbids = func(g *memo.Goal, choice *memo.Choice) bool {
		other := routeOf(choice)
		return moves(g, choice) && other.Kind == route.Kind && other.Func.Equal(route.Func) && materialized(choice.Op) == materialized(x.node.Op) &&
			slices.EqualFunc(other.Keys, route.Keys, func(a, b props.ColID) bool {
				return g.Group().Logical().Equal.Same(a, b) || x.node.Logical.Equal.Same(a, b)
			})
	}
	return c
}

// routeOf returns the zero routing for a choice that is no exchange.
func routeOf(c *memo.Choice) plan.Routing {
	if remote, ok := c.Op.(plan.Remote); ok {
		return remote.Route()
	}
	return plan.Routing{}
}

func materialized(op memo.Operator) bool {
	exchange, ok := op.(*plan.Exchange)
	return ok && exchange.Materialized
}
