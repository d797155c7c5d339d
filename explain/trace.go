package explain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
)

// Trace tells what each rule did while a query was planned.
type Trace struct {
	// Query is for the caller to set.
	Query string  `json:"query"`
	Cost  float64 `json:"cost"`
	// Complete is false if the budget cut the search short.
	Complete bool `json:"complete"`
	// Firings are in the order in which they happened.
	Firings []Firing `json:"firings"`
	// Rules has every rewrite, rule and enforcer, in the optimizer's order.
	Rules []Tally `json:"rules"`
	// Elapsed is the time for all of planning, which tracing slows.
	Elapsed time.Duration `json:"elapsed_ns"`
}

// Kind is the part of an optimizer that a rule belongs to.
type Kind string

// The kinds of rule, which are the fields of [weir.Optimizer] that hold them.
const (
	Rewrite  Kind = "rewrite"
	Rule     Kind = "rule"
	Enforcer Kind = "enforcer"
)

// Firing is a rewrite that changed the query, or a rule that added to the memo.
type Firing struct {
	// Step counts the firings from 1.
	Step int    `json:"step"`
	Rule string `json:"rule"`
	Kind Kind   `json:"kind"`
	// Match is the expression that a rule was given.
	Match string `json:"match,omitempty"`
	// Removed and Added are a rewrite's operators. A rule only adds, expressions.
	Removed []string `json:"removed,omitempty"`
	Added   []string `json:"added,omitempty"`
}

// Tally sums up the work of one rule.
type Tally struct {
	Rule string `json:"rule"`
	Kind Kind   `json:"kind"`
	// Tried counts a rewrite's runs, a rule's matches, or the choices of an
	// enforcer that were priced. Fired counts those that changed the query, added
	// to the memo, or survived pruning.
	Tried int `json:"tried"`
	Fired int `json:"fired"`
	// Added counts a rule's expressions.
	Added int `json:"added"`
	// InWinner counts the operators of the winning plan that a rule or enforcer made.
	InWinner int `json:"in_winner"`
	// Elapsed is zero for an enforcer, whose work is part of costing.
	Elapsed time.Duration `json:"elapsed_ns"`
}

// Record plans q as o.Optimize does, and returns what the rules did.
func Record(ctx context.Context, o *weir.Optimizer, q *plan.Query) (*Trace, error) {
	r := &recorder{tallies: map[ruleKey]*Tally{}}
	traced := r.watch(*o)
	start := time.Now()
	result, err := traced.Optimize(ctx, q)
	if err != nil {
		return nil, err
	}
	t := &Trace{Elapsed: time.Since(start), Cost: result.Plan.Cost, Complete: result.Plan.Complete, Firings: []Firing{}}
	e, err := New(o, result)
	if err != nil {
		return nil, err
	}
	for _, step := range r.rewritten {
		if f := step.firing(); len(f.Added)+len(f.Removed) > 0 {
			t.Firings = append(t.Firings, f)
			step.tally.Fired++
		}
	}
	for _, applied := range r.applied {
		t.Firings = append(t.Firings, e.firing(applied))
	}
	for i := range t.Firings {
		t.Firings[i].Step = i + 1
	}
	for n := range result.Search.Plan.All() {
		if c := n.Goal.Winner(); c.Expr == nil {
			r.tally(Enforcer, c.Enforcer).InWinner++
		} else if c.Expr.Rule != "" {
			r.tally(Rule, c.Expr.Rule).InWinner++
		}
	}
	for _, key := range r.order {
		t.Rules = append(t.Rules, *r.tallies[key])
	}
	return t, nil
}

type ruleKey struct {
	kind Kind
	name string
}

// recorder keeps what happens, to be put into words once the clock has stopped.
type recorder struct {
	tallies   map[ruleKey]*Tally
	order     []ruleKey
	rewritten []rewritten
	applied   []search.RuleApplied
	// searching is set once the search has begun. Rewrites that run after that
	// are the greedy planner's.
	searching bool
}

func (r *recorder) tally(kind Kind, name string) *Tally {
	key := ruleKey{kind, name}
	if r.tallies[key] == nil {
		r.tallies[key], r.order = &Tally{Rule: name, Kind: kind}, append(r.order, key)
	}
	return r.tallies[key]
}

// watch returns o with its rewrites and its search reporting to r.
func (r *recorder) watch(o weir.Optimizer) *weir.Optimizer {
	o.Rewrites = slices.Clone(o.Rewrites)
	for i, rule := range o.Rewrites {
		tally := r.tally(Rewrite, rule.Name)
		o.Rewrites[i].Rewrite = func(c *normalize.Context, root *plan.Node) (*plan.Node, error) {
			start := time.Now()
			next, err := rule.Rewrite(c, root)
			if r.searching || next == nil {
				return next, err
			}
			tally.Tried, tally.Elapsed = tally.Tried+1, tally.Elapsed+time.Since(start)
			if next != root {
				r.rewritten = append(r.rewritten, rewritten{tally, c.Columns, root, next})
			}
			return next, err
		}
	}
	for _, rule := range o.Rules {
		r.tally(Rule, rule.Name)
	}
	for _, enforcer := range o.Enforcers {
		r.tally(Enforcer, enforcer.Name)
	}
	observer := o.Observer
	o.Observer = func(event search.Event) {
		if r.observe(event); observer != nil {
			observer(event)
		}
	}
	return &o
}

func (r *recorder) observe(event search.Event) {
	r.searching = true
	switch event := event.(type) {
	case search.RuleApplied:
		t := r.tally(Rule, event.Rule)
		t.Tried, t.Added, t.Elapsed = t.Tried+1, t.Added+len(event.Added), t.Elapsed+event.Elapsed
		if len(event.Added) > 0 {
			t.Fired++
			r.applied = append(r.applied, event)
		}
	case search.ChoiceCosted:
		if event.Choice.Expr == nil {
			t := r.tally(Enforcer, event.Choice.Enforcer)
			if t.Tried++; (option{total: event.Total}).possible() {
				t.Fired++
			}
		}
	}
}

func (e *Explainer) firing(applied search.RuleApplied) Firing {
	spell := func(x *memo.Expr) string {
		expr, group := e.expr(x), "merged"
		if x.Group() != nil {
			group = x.Group().ID().String()
		}
		return fmt.Sprintf("%s e%d %s", group, expr.ID, expr.text())
	}
	f := Firing{Rule: applied.Rule, Kind: Rule, Match: spell(applied.Match)}
	for _, x := range applied.Added {
		f.Added = append(f.Added, spell(x))
	}
	return f
}
