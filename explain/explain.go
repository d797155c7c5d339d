// Package explain shows what a search considered, and why the winner won.
//
// An [Explainer] answers questions about one finished search:
//
//	e, err := explain.New(optimizer, result)
//	e.Memo(ctx, explain.Filter{Winner: true})      // winners and costed losers
//	e.Exchanges(ctx)                               // who needs each exchange
//	e.WhyNot(ctx, explain.Broadcast("lineitem"))   // the best plan that obeys
//
// [Record] plans a query while noting each rule that fires. [SweepWorkers] and
// [SweepRows] plan it many times, to find where the winner changes.
//
// Every answer is plain data with JSON tags, and has a WriteText method.
// Operators, enforcers and properties from other packages appear by their
// names and descriptions. To count, rank or sample plans, see package space.
package explain

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/search"
)

// Explainer explains a finished search. It prices in full the choices that
// pruning dropped, which is work in the memo, so it is not safe for concurrent use.
type Explainer struct {
	*vocabulary
	relations *constraint.Relations
	optimizer *weir.Optimizer
	result    *weir.Result
	search    *search.Result
	// winner is the search's plan, which the result lacks if greedy's was cheaper.
	winner *fragmenter.Plan

	// options caches the choices for each goal, and steps the top of its winner.
	options map[*memo.Goal][]option
	steps   map[*memo.Goal]Step
}

// New returns an explainer of r, which o.Optimize returned.
func New(o *weir.Optimizer, r *weir.Result) (*Explainer, error) {
	if r.Search == nil {
		return nil, errors.New("the greedy planner has no memo to explain")
	}
	// An explanation looks at the losers too. The budget has bounded their number.
	if err := r.Search.Expand(context.Background()); err != nil {
		return nil, err
	}
	winner, err := r.Cut(r.Search.Plan)
	if err != nil {
		return nil, err
	}
	return &Explainer{
		vocabulary: newVocabulary(r.Search.Root.Group(), winner.Columns), optimizer: o, result: r, search: r.Search, winner: winner,
		relations: constraint.RelationsIn(r.Search.Memo, winner.Columns),
		options:   map[*memo.Goal][]option{}, steps: map[*memo.Goal]Step{},
	}, nil
}

// option is a choice with its cost over its inputs' winners, which is infinite
// if an input has no plan.
type option struct {
	*memo.Choice
	total float64
}

func (o option) possible() bool { return !math.IsInf(o.total, 1) }

// optionsFor returns every choice for g: the winner, and then the others by cost.
func (e *Explainer) optionsFor(ctx context.Context, g *memo.Goal) ([]option, error) {
	if known, ok := e.options[g]; ok {
		return known, nil
	}
	if _, err := e.search.Solve(ctx, g); err != nil {
		return nil, err
	}
	choices, err := e.search.Choices(ctx, g)
	if err != nil {
		return nil, err
	}
	options := make([]option, len(choices))
	for i := range choices {
		options[i] = option{&choices[i], choices[i].Cost}
		for _, in := range choices[i].Inputs {
			solved, err := e.search.Solve(ctx, in)
			if err != nil {
				return nil, err
			}
			if options[i].total += in.Cost(); !solved {
				options[i].total = math.Inf(1)
			}
		}
	}
	rank := func(o option) float64 {
		if w := g.Winner(); w != nil && w.Expr == o.Expr && w.Enforcer == o.Enforcer && w.Cost == o.Cost && slices.Equal(w.Inputs, o.Inputs) {
			return -1
		}
		return o.total
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(rank(a), rank(b)) })
	e.options[g] = options
	return options, ctx.Err()
}
