package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render"
	"github.com/weir/weir/search"
)

// Memo describes the groups that f picks. Their goals are those that have been
// asked of them, by the search or by a choice that is described.
func (e *Explainer) Memo(ctx context.Context, f Filter) (*Memo, error) {
	d, groups, err := e.describer(ctx, f)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		d.memo.Groups = append(d.memo.Groups, d.group(g))
	}
	return d.memo, nil
}

// describer numbers the goals that f picks, and returns the groups to describe.
func (e *Explainer) describer(ctx context.Context, f Filter) (*describer, []*memo.Group, error) {
	all := e.search.Memo.Groups()
	m := &Memo{
		Query: e.result.Plan.Query, Cost: e.search.Root.Cost(), Complete: e.search.Complete, Root: e.search.Root.Group().ID(),
		TotalGroups: len(all), Groups: []Group{}, ids: map[*memo.Goal]GoalID{},
	}
	for _, g := range all {
		m.TotalExprs += len(g.Exprs())
	}
	groups, err := e.pickGroups(all, f)
	if err != nil {
		return nil, nil, err
	}
	d := &describer{Explainer: e, filter: f, memo: m, wonGoals: map[*memo.Goal]bool{}, wonExprs: map[*memo.Expr]bool{}}
	for n := range e.search.Plan.All() {
		d.wonGoals[n.Goal], d.wonExprs[n.Goal.Winner().Expr] = true, true
	}
	if err := d.pickGoals(ctx, groups); err != nil {
		return nil, nil, err
	}
	// A group without goals is shown only where nothing is being left out.
	everyGroup := !f.Winner && !m.Truncated || len(f.Groups) > 0
	return d, slices.DeleteFunc(groups, func(g *memo.Group) bool { return !everyGroup && !d.hasGoal(g) }), nil
}

func (d *describer) hasGoal(g *memo.Group) bool {
	return slices.ContainsFunc(g.Goals(), func(goal *memo.Goal) bool { return d.memo.ids[goal] != 0 })
}

func (e *Explainer) pickGroups(all []*memo.Group, f Filter) ([]*memo.Group, error) {
	for _, id := range f.Groups {
		if !slices.ContainsFunc(all, func(g *memo.Group) bool { return g.ID() == id }) {
			return nil, fmt.Errorf("the memo has no group %v; its groups run from %v to %v", id, all[0].ID(), all[len(all)-1].ID())
		}
	}
	if err := e.relations.Known(f.Tables); err != nil {
		return nil, err
	}
	unlisted := func(t *table) bool { return !slices.ContainsFunc(f.Tables, t.called) }
	return slices.DeleteFunc(slices.Clone(all), func(g *memo.Group) bool {
		return len(f.Groups) > 0 && !slices.Contains(f.Groups, g.ID()) ||
			len(f.Tables) > 0 && slices.ContainsFunc(e.sourceOf(g).tables, unlisted)
	}), nil
}

// describer fills in a [Memo].
type describer struct {
	*Explainer
	filter   Filter
	memo     *Memo
	wonGoals map[*memo.Goal]bool
	wonExprs map[*memo.Expr]bool
	// picked are the goals that are described in full.
	picked []*memo.Goal
	// In a linked memo, brief has the other goals, and exprs what to list of each group.
	brief map[*memo.Goal]bool
	exprs map[*memo.Group][]*memo.Expr
}

// pickGoals numbers the goals to describe, nearest to the winning plan first,
// and prices their choices.
func (d *describer) pickGoals(ctx context.Context, groups []*memo.Group) error {
	picked := map[*memo.Group]bool{}
	var asked, queue []*memo.Goal
	for _, g := range groups {
		// A group that is asked for by name shows its plans even if the search pruned it.
		if len(g.Goals()) == 0 && len(d.filter.Groups) > 0 {
			d.search.Memo.Goal(g, props.Required{Distribution: props.SpreadOut()})
			d.search.Memo.Goal(g, props.Required{Distribution: props.OnSingleNode()})
		}
		picked[g], asked = true, append(asked, g.Goals()...)
	}
	// A constrained goal may be left from an earlier question, or from a hint that failed.
	asked = slices.DeleteFunc(asked, func(g *memo.Goal) bool { return g.Constraint() != nil })
	add := func(g *memo.Goal) {
		switch {
		case !picked[g.Group()] || d.memo.ids[g] != 0 || d.filter.Winner && !d.wonGoals[g]:
		case d.filter.MaxGoals > 0 && len(queue) == d.filter.MaxGoals:
			d.memo.Truncated = true
		default:
			queue = append(queue, g)
			d.memo.ids[g] = GoalID(len(queue))
		}
	}
	for n := range d.search.Plan.All() {
		add(n.Goal)
	}
	// A goal's choices are followed one at a time, in turn with those of others.
	type place struct {
		goal *memo.Goal
		rank int
	}
	var pending []place
	for priced := 0; priced < len(queue) || len(pending)+len(asked) > 0; {
		switch {
		case priced < len(queue):
			if _, err := d.optionsFor(ctx, queue[priced]); err != nil {
				return err
			}
			pending = append(pending, place{queue[priced], 0})
			priced++
		case len(pending) > 0:
			at := pending[0]
			if pending = pending[1:]; at.rank < len(d.shown(at.goal)) {
				for _, in := range d.shown(at.goal)[at.rank].Inputs {
					add(in)
				}
				pending = append(pending, place{at.goal, at.rank + 1})
			}
		default:
			add(asked[0])
			asked = asked[1:]
		}
	}
	d.picked = queue
	return nil
}

// shown returns the options of g that are to be described.
func (d *describer) shown(g *memo.Goal) []option {
	if d.brief[g] {
		return []option{{g.Winner(), g.Cost()}}
	}
	options := possible(d.options[g])
	if most := d.filter.MaxLosers; most > 0 && len(options)-1 > most {
		return options[:most+1]
	}
	return options
}

// possible drops the options that have no plan, which are last.
func possible(options []option) []option {
	for len(options) > 0 && !options[len(options)-1].possible() {
		options = options[:len(options)-1]
	}
	return options
}

func (d *describer) group(g *memo.Group) Group {
	l, s := g.Logical(), d.sourceOf(g)
	out := Group{
		ID: g.ID(), Subject: d.subject(g), Tables: tableNames(s.tables), Rows: l.Rows, Width: l.Width, Source: l.Source().String(), Goals: []Goal{},
		Columns: d.columnNames(l.Cols), Constant: d.columnNames(l.Constant), NotNull: d.columnNames(l.NotNull),
	}
	if first := g.Exprs()[0].Op; s.stage != g && leafOf(first, 1) == nil {
		out.Subject = first.Name() + " over " + out.Subject
	}
	for _, key := range l.Keys {
		out.Keys = append(out.Keys, d.columnNames(key))
	}
	for _, class := range l.Equal {
		out.Equal = append(out.Equal, d.columnNames(class))
	}
	for _, goal := range g.Goals() {
		if d.memo.ids[goal] != 0 {
			out.Goals = append(out.Goals, d.goal(goal))
		}
	}
	order := func(g Goal) GoalID {
		if g.InWinner {
			return g.ID - GoalID(len(d.memo.ids)) - 1
		}
		return 0
	}
	slices.SortFunc(out.Goals, func(a, b Goal) int {
		return cmp.Or(cmp.Compare(order(a), order(b)), strings.Compare(a.Required, b.Required), cmp.Compare(a.ID, b.ID))
	})
	exprs := g.Exprs()
	if d.exprs != nil {
		exprs, out.OmittedExprs = d.exprs[g], len(exprs)-len(d.exprs[g])
	}
	for _, x := range exprs {
		expr := d.expr(x)
		expr.InWinner = d.wonExprs[x]
		out.Exprs = append(out.Exprs, expr)
	}
	return out
}

func (v *vocabulary) columnNames(cols props.ColSet) []string {
	names := []string{}
	for c := range cols.All() {
		names = append(names, v.names.Name(c))
	}
	return names
}

func (v *vocabulary) expr(x *memo.Expr) Expr {
	out := Expr{ID: x.ID(), Operator: x.Op.Name(), Arguments: plan.Describe(x.Op, v.names), Rule: x.Rule}
	_, out.Physical = x.Op.(search.Physical)
	for _, in := range x.Inputs {
		out.Inputs = append(out.Inputs, in.ID())
	}
	return out
}

func (d *describer) goal(g *memo.Goal) Goal {
	all, shown := d.options[g], d.shown(g)
	out := Goal{ID: d.memo.ids[g], Required: d.required(g, g.Required), InWinner: d.wonGoals[g], Choices: []Choice{}}
	if out.Brief = d.brief[g]; !out.Brief {
		out.Omitted, out.Impossible = len(possible(all))-len(shown), len(all)-len(possible(all))
	}
	for i, o := range shown {
		c := Choice{Operator: o.Op.Name(), Arguments: plan.Describe(o.Op, d.names), Enforcer: o.Enforcer, Cost: o.Cost, Total: o.total}
		if constraint.JoinOf(o.Op) != nil {
			c.Method = joinDistribution(o.Choice)
		}
		if o.Expr != nil {
			c.Expr, c.Rule = new(o.Expr.ID()), o.Expr.Rule
		}
		for _, in := range o.Inputs {
			c.Inputs = append(c.Inputs, Input{in.Group().ID(), d.required(in, in.Required), d.memo.ids[in], in.Cost()})
		}
		if i > 0 {
			c.Lost = d.whyLost(g, o)
		}
		out.Choices = append(out.Choices, c)
	}
	return out
}

// whyLost names the operator on which a loser spends the most beyond the winner.
func (e *Explainer) whyLost(g *memo.Goal, o option) string {
	d := e.difference(&pick{goal: g, choice: o.Choice})
	switch {
	case d.empty():
		return "the same operators as the winner"
	case sameCost(o.total, g.Cost()):
		return "ties with the winner"
	case o.total < g.Cost() || len(d.Added) == 0:
		return "cheaper, but not tried before the budget ran out"
	}
	winnerPays := func(s Step) float64 {
		if at := slices.IndexFunc(d.Removed, s.alike); at >= 0 {
			return d.Removed[at].Cost
		}
		return 0
	}
	worst := slices.MaxFunc(d.Added, func(a, b Step) int { return cmp.Compare(a.Cost-winnerPays(a), b.Cost-winnerPays(b)) })
	price := render.Number(worst.Cost)
	if less := winnerPays(worst); less > 0 {
		price += ", not " + render.Number(less) + ","
	}
	return fmt.Sprintf("%s: pays %s for %s", margin(o.total, g.Cost()), price, worst.text())
}
