package explain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/render"
)

// Alternative is the cheapest plan that obeys some constraints, beside the winner.
type Alternative struct {
	// Constraint completes "a plan that ...".
	Constraint string `json:"constraint"`
	// Illegal says why no plan obeys. If it is set, the fields below are not.
	Illegal string  `json:"illegal,omitempty"`
	Cost    float64 `json:"cost,omitempty"`
	// Difference is from the winner to this plan.
	Difference
}

// Answer is what [Explainer.WhyNot] found.
type Answer struct {
	Query string `json:"query"`
	// WinnerCost is the cost without the constraints.
	WinnerCost float64 `json:"winner_cost"`
	// Complete is false if the budget cut the search short.
	Complete bool `json:"complete"`
	Alternative
	// Plan is the alternative, or nil if it is illegal.
	Plan *fragmenter.Plan `json:"plan,omitempty"`
}

// WhyNot finds the cheapest plan in the memo that obeys all the constraints, or
// says why there is none. An unknown name is an error.
func (e *Explainer) WhyNot(ctx context.Context, constraints ...Constraint) (*Answer, error) {
	conditions, err := e.bind(constraints)
	if err != nil {
		return nil, err
	}
	alternative, best, err := e.alternative(ctx, conditions...)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Query: e.result.Plan.Query, WinnerCost: e.search.Root.Cost(), Complete: e.search.Complete, Alternative: alternative}
	if best == nil {
		return answer, nil
	}
	root, err := tree(e.search.Root, best)
	if err != nil {
		return nil, err
	}
	if answer.Plan, err = e.result.Cut(root); err != nil {
		return nil, err
	}
	answer.Plan.Query = answer.Query
	return answer, nil
}

func (e *Explainer) bind(constraints []Constraint) ([]*condition, error) {
	if len(constraints) == 0 || slices.ContainsFunc(constraints, func(c Constraint) bool { return c.bind == nil }) {
		return nil, errors.New("a constraint is missing")
	}
	conditions, musts := make([]*condition, len(constraints)), 0
	for i, c := range constraints {
		var err error
		if conditions[i], err = c.bind(e); err != nil {
			return nil, err
		}
		if musts += len(conditions[i].musts); musts > maxMusts {
			return nil, fmt.Errorf("the constraints may ask for at most %d joins and exchanges", maxMusts)
		}
	}
	return conditions, nil
}

func (e *Explainer) alternative(ctx context.Context, conditions ...*condition) (Alternative, *pick, error) {
	a := Alternative{Constraint: allOf(conditions)}
	best, err := e.cheapest(ctx, conditions...)
	switch {
	case err != nil:
	case best == nil:
		a.Illegal, err = e.whyIllegal(ctx, conditions)
	default:
		a.Cost, a.Difference = best.cost, e.difference(best)
	}
	return a, best, err
}

// whyIllegal drops each condition that the others are illegal without, and
// explains what is left.
func (e *Explainer) whyIllegal(ctx context.Context, conditions []*condition) (string, error) {
	asked := len(conditions)
	for i := len(conditions) - 1; i >= 0 && len(conditions) > 1; i-- {
		others := slices.Delete(slices.Clone(conditions), i, i+1)
		best, err := e.cheapest(ctx, others...)
		if err != nil {
			return "", err
		}
		if best == nil {
			conditions = others
		}
	}
	if len(conditions) == 1 && asked > 1 {
		return "even alone, no plan " + conditions[0].text + ": " + conditions[0].whyIllegal(), nil
	}
	if len(conditions) == 1 {
		return conditions[0].whyIllegal(), nil
	}
	return "the constraints conflict. A plan that " + allOf(conditions[1:]) + " is never one that " + conditions[0].text, nil
}

func allOf(conditions []*condition) string {
	texts := make([]string, len(conditions))
	for i, c := range conditions {
		texts[i] = c.text
	}
	return strings.Join(texts, " and ")
}

func (d *Difference) empty() bool { return len(d.Added)+len(d.Removed) == 0 }

// WriteText prints the verdict, the difference by operator, and the plan.
func (a *Answer) WriteText(w io.Writer) error {
	var p page
	p.title("Winner", a.Query, "cost "+render.Number(a.WinnerCost), a.Complete)
	switch {
	case a.Illegal != "":
		p.linef("", "No plan %s.", a.Constraint)
		p.linef("", "Reason: %s.", a.Illegal)
	case a.empty():
		p.linef("", "The winner already %s.", a.Constraint)
	default:
		p.linef("", "Cheapest plan that %s: cost %s (%s)", a.Constraint, render.Number(a.Cost), margin(a.Cost, a.WinnerCost))
		p.gap()
		p.line("", "It pays for (+) and saves (-):")
		p.difference("  ", a.Difference, math.MaxInt)
		p.gap()
		if err := render.Text(&p, a.Plan); err != nil {
			return err
		}
	}
	return p.writeTo(w)
}
