package memo

import (
	"math"

	"github.com/weir/weir/props"
)

// State is what is known of a goal.
type State uint8

// The states of a goal.
const (
	// Untried goals have been asked for and no more.
	Untried State = iota
	// Bounded goals have no plan at or under [Goal.Cost], and may have a dearer one.
	Bounded
	// Solved goals have a cheapest plan.
	Solved
	// Impossible goals have no plan.
	Impossible
)

// String returns the state's name.
func (s State) String() string { return [...]string{"untried", "bounded", "solved", "impossible"}[s] }

// Choice is one way to meet a goal: an operator over the plans of other goals.
type Choice struct {
	Op     Operator
	Inputs []*Goal
	// Cost is the operator's own.
	Cost float64
	// Expr is the expression that offered the choice, or nil if an enforcer did.
	Expr *Expr
	// Enforcer names the enforcer that offered it.
	Enforcer string
}

// Goal is a group with a requirement on it.
type Goal struct {
	// Required is in canonical form. Do not change it.
	Required props.Required

	group  *Group
	state  State
	cost   float64
	winner Choice
	// filtered is made when a goal with a runtime filter is first described.
	filtered *props.Logical
	// next chains the goals with one hash.
	next *Goal
	// family is nil unless the goal has a constraint, or a variant that has.
	family *family
}

// Group returns the group that the goal is about.
func (g *Goal) Group() *Group { return g.group }

// Logical describes the rows of the goal's plans: those of the group, with the
// share that the required filter drops, and no NULL in its keys. Do not change it.
func (g *Goal) Logical() *props.Logical {
	if g.Required.Filter == nil {
		return g.group.Logical()
	}
	if g.filtered == nil {
		g.filtered = g.group.filteredBy(g.Required.Filter)
	}
	return g.filtered
}

// filteredBy describes the rows that pass f. Goals with one filter share the answer.
func (g *Group) filteredBy(f *props.RuntimeFilter) *props.Logical {
	for _, other := range g.goals[:min(len(g.goals), fewGoals)] {
		if other.filtered != nil && other.Required.Filter.Equal(f) {
			return other.filtered
		}
	}
	l := new(g.logical)
	l.Dropped, l.NotNull = f.Dropped, l.NotNull.Union(l.Equal.Closure(props.Cols(f.Keys...)))
	return l
}

// State returns what is known of the goal.
func (g *Goal) State() State { return g.state }

// Cost returns the cost of the whole winning plan of a solved goal, and the
// bound of a bounded one.
func (g *Goal) Cost() float64 { return g.cost }

// Winner returns the top of the cheapest plan, or nil unless the goal is solved.
func (g *Goal) Winner() *Choice {
	if g.state != Solved {
		return nil
	}
	return &g.winner
}

// Goal returns the one goal for a group and a requirement.
func (m *Memo) Goal(group *Group, want props.Required) *Goal { return m.GoalFor(group, &want) }

// GoalFor is [Memo.Goal] without a copy of the requirement, which it respells in
// canonical form.
func (m *Memo) GoalFor(group *Group, want *props.Required) *Goal {
	group = group.Current()
	slot := group.slotFor(want)
	if slot == nil {
		want.Canonicalize(&group.logical)
		slot = group.slotFor(want)
	}
	if slot != nil {
		if *slot == nil {
			want.Shared = nil
			*slot = m.newGoal(group, want, 0)
		}
		return *slot
	}
	hash := hashGoal(group, want)
	short := uint32(hash) | 1
	for i, known := range group.hashes {
		if known == short && group.goals[i].Required.Equal(want) {
			return group.goals[i]
		}
	}
	if len(group.goals) < fewGoals {
		return m.newGoal(group, want, short)
	}
	head, _ := m.goals.Get(hash)
	for g := head; g != nil; g = g.next {
		if g.group == group && g.Required.Equal(want) {
			return g
		}
	}
	g := m.newGoal(group, want, 0)
	g.next = head
	m.goals.Put(hash, g)
	return g
}

// fewGoals is how many goals of a group are found faster by looking at them all.
const fewGoals = 32

// slotFor returns where g keeps the goal for a requirement that asks only for a
// placement, as most do, or nil for any other.
func (g *Group) slotFor(want *props.Required) **Goal {
	if want.Kind > props.Replicated || want.Filter != nil || want.Spread != (want.Kind == props.Any) || want.AsFound || want.Lifespans != 0 ||
		len(want.Keys) > 0 || want.Func != nil || want.Nulls != 0 || want.Local() || want.Streams != nil ||
		len(want.Shared) > 0 && g.logical.Reads != 0 {
		return nil
	}
	at := 2 * int(want.Kind)
	if want.Bare {
		at++
	}
	return &g.placed[at]
}

// newGoal adds a goal. Its short hash is zero if it is found in another way.
func (m *Memo) newGoal(group *Group, want *props.Required, short uint32) *Goal {
	g := m.goalSlab.New()
	g.Required, g.group = *want, group
	if len(group.goals) < fewGoals {
		group.hashes = m.hashSlab.Append(group.hashes, short)
	}
	group.goals = m.goalRefs.Append(group.goals, g)
	return g
}

// Solve records the cheapest plan for g, whose whole cost is total.
func (m *Memo) Solve(g *Goal, winner Choice, total float64) {
	winner.Inputs = m.goalRefs.Clone(winner.Inputs)
	g.state, g.winner, g.cost = Solved, winner, total
}

// Bound records that g has no plan at or under a cost.
func (m *Memo) Bound(g *Goal, cost float64) { g.state, g.cost = Bounded, cost }

// RuleOut records that g has no plan.
func (m *Memo) RuleOut(g *Goal) { g.state = Impossible }

func hashGoal(group *Group, r *props.Required) uint64 {
	h := hashDistribution(uint64(group.id), &r.Distribution)
	if r.Bare {
		h = mix(h, 1)
	}
	if f := r.Filter; f != nil {
		h = mix(mix(h, math.Float64bits(f.Dropped)), uint64(f.Keys[0]))
	}
	for _, k := range r.Order {
		h = mix(h, uint64(k.Col))
	}
	for i := range r.Shared {
		h = hashDistribution(mix(h, uint64(r.Shared[i].ID)), &r.Shared[i].Stored)
	}
	return h
}

func hashDistribution(h uint64, d *props.Distribution) uint64 {
	h = mix(h<<8, uint64(d.Kind)|uint64(d.Nulls)<<4|uint64(d.Lifespans)<<40)
	for _, c := range d.Keys {
		h = mix(h, uint64(c))
	}
	return h
}
