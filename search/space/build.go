package space

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/search"
)

// MaxChoices is the most choices, over all goals, that [New] surveys.
const MaxChoices = 10_000_000

// ErrTooLarge is the error of a memo with more than [MaxChoices] choices.
var ErrTooLarge = fmt.Errorf("the memo has more than %d choices, which is too many to survey", MaxChoices)

// builder turns goals into sets.
type builder struct {
	labeller
	ctx    context.Context
	result *search.Result
	// won holds the goals of the winning plan.
	won       map[*memo.Goal]bool
	goals     map[*memo.Goal]*survey
	divisions map[division]halves
	choices   int
	err       error
}

// survey is what is known of a goal.
type survey struct {
	// ways are those that have a plan, by label.
	ways  []way
	plans *set
}

func newBuilder(ctx context.Context, r *search.Result) *builder {
	b := &builder{
		labeller: newLabeller(r.Memo), ctx: ctx, result: r,
		won: map[*memo.Goal]bool{}, goals: map[*memo.Goal]*survey{}, divisions: map[division]halves{},
	}
	for n := range r.Plan.All() {
		b.won[n.Goal] = true
	}
	return b
}

// spend counts choices against the limit, and reports whether to go on.
func (b *builder) spend(choices int) bool {
	if b.choices += choices; b.choices > MaxChoices {
		b.err = cmp.Or(b.err, ErrTooLarge)
	}
	b.err = cmp.Or(b.err, b.ctx.Err())
	return b.err == nil
}

func (b *builder) plansFor(g *memo.Goal) *set { return b.survey(g).plans }

func (b *builder) survey(g *memo.Goal) *survey {
	s := b.goals[g]
	if s != nil {
		return s
	}
	s = &survey{}
	b.goals[g] = s
	if g.State() == memo.Impossible || b.err != nil {
		return s
	}
	// The winner goes first, so that it is plan 0 and keeps all of its plans.
	s.ways = b.waysTo(g)
	first := slices.IndexFunc(s.ways, func(w way) bool { return b.wins(&w) })
	var winning label
	if first >= 0 {
		winning = s.ways[first].label
		s.ways[0], s.ways[first] = s.ways[first], s.ways[0]
	}
	slices.SortStableFunc(s.ways, func(v, w way) int { return cmp.Compare(v.label, w.label) })

	parts := make([]part, 0, len(s.ways))
	for i := range s.ways {
		w := &s.ways[i]
		whole := part{w, make([]*set, len(w.choice.Inputs))}
		for k, in := range w.choice.Inputs {
			whole.inputs[k] = b.plansFor(in)
		}
		_, unclaimed := b.divideAmong(whole, withLabel(s.ways[:i], w.label))
		parts = append(parts, unclaimed...)
	}
	if at := slices.IndexFunc(parts, func(p part) bool { return p.label == winning }); at > 0 {
		parts[0], parts[at] = parts[at], parts[0]
	}
	s.plans = newSet(parts, g.Required.Placement())
	return s
}

// waysTo returns the ways to meet g whose inputs all have plans.
func (b *builder) waysTo(g *memo.Goal) []way {
	choices, err := b.result.Choices(b.ctx, g)
	if b.err = cmp.Or(b.err, err); !b.spend(len(choices)) {
		return nil
	}
	choices = slices.DeleteFunc(choices, func(c memo.Choice) bool {
		return slices.ContainsFunc(c.Inputs, func(in *memo.Goal) bool { return b.plansFor(in) == nil })
	})
	ways := make([]way, 0, len(choices))
	for i := range choices {
		s := step{g, &choices[i]}
		if inputs := s.choice.Inputs; len(inputs) != 1 || !holdsPlace(s.choice.Op, inputs[0].Group()) {
			ways = append(ways, way{step: s, label: b.labelOf(s)})
			continue
		}
		for _, below := range b.survey(s.choice.Inputs[0]).ways {
			below.placeholders = append(slices.Clip(below.placeholders), s)
			ways = append(ways, below)
		}
	}
	return ways
}

// wins reports whether the winning plan takes w.
func (b *builder) wins(w *way) bool {
	loses := func(s step) bool {
		if !b.won[s.goal] {
			return true
		}
		winner := s.goal.Winner()
		return winner.Expr != s.choice.Expr || !slices.Equal(winner.Inputs, s.choice.Inputs) ||
			b.labelOf(step{s.goal, winner}) != b.labelOf(s)
	}
	return !loses(w.step) && !slices.ContainsFunc(w.placeholders, loses)
}

// withLabel returns the ways that have l, from a list that is sorted by label.
func withLabel(ways []way, l label) []way {
	from, _ := slices.BinarySearchFunc(ways, l, func(w way, l label) int { return cmp.Compare(w.label, l) })
	to := from
	for to < len(ways) && ways[to].label == l {
		to++
	}
	return ways[from:to]
}
