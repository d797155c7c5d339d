package explain

import (
	"context"
	"math/bits"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/search"
)

// mustSet holds positions in a list of musts.
type mustSet uint64

const maxMusts = 64

// obeyer finds the cheapest plan that obeys some conditions. It is the search
// again, with a goal for each set of musts that the plan below has yet to meet.
// What a goal costs when nothing is asked bounds what it can cost here.
type obeyer struct {
	*Explainer
	ctx        context.Context
	conditions []*condition
	musts      []must
	best       map[obeyed]*pick
	able       map[*memo.Group]mustSet
	err        error
}

type obeyed struct {
	goal *memo.Goal
	owed mustSet
}

// cheapest returns the cheapest plan that obeys all conditions, or nil.
func (e *Explainer) cheapest(ctx context.Context, conditions ...*condition) (*pick, error) {
	o := &obeyer{Explainer: e, ctx: ctx, conditions: conditions, best: map[obeyed]*pick{}, able: map[*memo.Group]mustSet{}}
	for _, c := range conditions {
		o.musts = append(o.musts, c.musts...)
	}
	return o.solve(e.search.Root, 1<<len(o.musts)-1), o.err
}

// solve takes a goal that has a plan.
func (o *obeyer) solve(g *memo.Goal, owed mustSet) *pick {
	best, known := o.best[obeyed{g, owed}]
	if known || o.err != nil || owed&^o.ableToMeet(g.Group()) != 0 {
		return best
	}
	if o.winnerObeys(g, owed) {
		best = &pick{goal: g, choice: g.Winner(), cost: g.Cost()}
	} else {
		var options []option
		options, o.err = o.optionsFor(o.ctx, g)
		for _, next := range possible(options) {
			if best != nil && next.total >= best.cost {
				break
			}
			if !o.forbidden(g, next.Choice) {
				p := &pick{goal: g, choice: next.Choice, cost: next.Cost}
				best = o.complete(p, owed&^o.met(g, next.Choice), best)
			}
		}
	}
	o.best[obeyed{g, owed}] = best
	return best
}

// complete tries each way to share what is owed among the inputs that p still
// lacks, and returns the cheapest, or best if none is cheaper.
func (o *obeyer) complete(p *pick, owed mustSet, best *pick) *pick {
	rest := p.choice.Inputs[len(p.inputs):]
	floor, later := p.cost, mustSet(0)
	for i, in := range rest {
		if floor += in.Cost(); i > 0 {
			later |= o.ableToMeet(in.Group())
		}
	}
	switch {
	case best != nil && floor >= best.cost, len(rest) == 0 && owed != 0:
		return best
	case len(rest) == 0:
		return p
	}
	either := owed & later & o.ableToMeet(rest[0].Group())
	for some := either; ; some = (some - 1) & either {
		share := owed&^later | some
		if input := o.solve(rest[0], share); input != nil {
			longer := &pick{p.goal, p.choice, append(slices.Clip(p.inputs), input), p.cost + input.cost}
			best = o.complete(longer, owed&^share, best)
		}
		if some == 0 || o.err != nil {
			return best
		}
	}
}

func (o *obeyer) forbidden(g *memo.Goal, c *memo.Choice) bool {
	return slices.ContainsFunc(o.conditions, func(k *condition) bool { return k.forbids != nil && k.forbids(g, c) })
}

// met returns the musts that a choice is.
func (o *obeyer) met(g *memo.Goal, c *memo.Choice) (met mustSet) {
	for rest := o.ableToMeet(g.Group()); rest != 0; rest &= rest - 1 {
		if i := bits.TrailingZeros64(uint64(rest)); o.musts[i].is(g, c) {
			met |= 1 << i
		}
	}
	return met
}

// ableToMeet returns the musts that some plan for a group might have.
func (o *obeyer) ableToMeet(g *memo.Group) mustSet {
	able, known := o.able[g]
	if !known {
		for i, m := range o.musts {
			if m.within(o.sourceOf(g)) {
				able |= 1 << i
			}
		}
		o.able[g] = able
	}
	return able
}

// winnerObeys reports whether the winning plan for g needs no change.
func (o *obeyer) winnerObeys(g *memo.Goal, owed mustSet) bool {
	var allowed func(g *memo.Goal) bool
	allowed = func(g *memo.Goal) bool {
		owed &^= o.met(g, g.Winner())
		return !o.forbidden(g, g.Winner()) && !slices.ContainsFunc(g.Winner().Inputs, func(in *memo.Goal) bool { return !allowed(in) })
	}
	return allowed(g) && owed == 0
}

// tree returns the plan of p, or the winner for g if p is nil.
func tree(g *memo.Goal, p *pick) (*memo.Node, error) {
	if p == nil {
		p = &pick{choice: g.Winner()}
	}
	inputs := make([]*memo.Node, len(p.choice.Inputs))
	for i, in := range p.choice.Inputs {
		var err error
		if inputs[i], err = tree(in, p.input(i)); err != nil {
			return nil, err
		}
	}
	return search.Node(g, p.choice, inputs)
}
