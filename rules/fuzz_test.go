package rules_test

import (
	"flag"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/fuzz"
)

var cases = flag.Int("cases", 60, "the number of random queries on which rules are forced")

// optional are the rules that fire only on favourable estimates, or seldom win.
var optional = []string{
	"AggregateThroughUnion", "AggregateEarly", "SkipIntermediate", "LimitRanks", "LimitEarly", "ExpandDistinct", "MatchExtremes", "SplitOrJoin", "DistinctMatches", "ReduceBySemiJoin",
	"LimitGroups", "FilterRanks", "JoinTotals", "JoinTotalsLate", "AggregateInputs", "BinRanges", "CoverRanges", "JoinElements", "LimitWithTies", "KeepWitnessed", "KeepPartitions", "LimitPartitions", "LimitExtremes", "LimitEnds", "LimitByPilot",
}

// rare are those of them that a short run may not meet.
var rare = []string{"LimitEarly", "MatchExtremes", "ExpandDistinct", "LimitGroups", "FilterRanks", "JoinTotals", "JoinTotalsLate", "AggregateInputs", "BinRanges", "CoverRanges", "JoinElements", "LimitWithTies", "KeepWitnessed", "KeepPartitions", "LimitPartitions", "LimitExtremes", "LimitEnds", "LimitByPilot"}

// TestForcedRulesKeepTheAnswer makes the optional rules fire wherever they are
// allowed to, and their plans win.
func TestForcedRulesKeepTheAnswer(t *testing.T) {
	var lock sync.Mutex
	fired := map[string]int{}
	fuzz.Test(t, *cases, func(s settings.Settings) *weir.Optimizer {
		s.Pruning = settings.Off // The model's prices change as rules fire, so no bound would hold.
		o := weir.New(s)
		model := &partisan{CostModel: o.Model, rewritten: map[*props.Logical]bool{}, made: map[*props.Logical]bool{}}
		o.Estimator, o.Model = optimist{}, model
		// Without all the default rules, the plan may cost more than greedy's.
		o.Rules = slices.DeleteFunc(o.Rules, func(r rules.Rule) bool { return r.Name == "MergeJoin" })
		o.Observer = func(e search.Event) {
			if applied, ok := e.(search.RuleApplied); ok && len(applied.Added) > 0 && slices.Contains(optional, applied.Rule) {
				model.favour(applied)
				lock.Lock()
				defer lock.Unlock()
				fired[applied.Rule]++
			}
		}
		return o
	})
	t.Log(fired)
	for _, rule := range optional {
		if *cases >= 1000 || !slices.Contains(rare, rule) {
			assert.Positive(t, fired[rule], rule)
		}
	}
}

// optimist expects every filter, group limit, aggregate and semi join to drop rows, and every other join to repeat them.
type optimist struct{}

func (optimist) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	rows := 1e6 * float64(1+out.Cols.First()*7%11)
	if len(inputs) > 0 {
		rows = 0
	}
	for _, in := range inputs {
		rows += in.Rows
	}
	switch op := op.(type) {
	case *plan.Aggregate:
		rows /= 2
	case *plan.Filter, *plan.GroupLimit:
		rows /= 5
	case *plan.Join:
		if op.Kind == plan.Semi {
			rows = inputs[0].Rows / 2
		} else if op.Kind.Outputs(1) {
			rows += 2e7
		}
	}
	return props.Estimate{Rows: rows, Width: 8, Values: optimist{}}
}

func (optimist) Column(props.ColID) props.ColumnEstimate {
	return props.ColumnEstimate{Distinct: 1000, Bounded: true, Min: 1, Max: 300}
}

// Distinct gives some columns very many values, since rules wait for either.
func (optimist) Distinct(cols []props.ColID) float64 {
	if len(cols) == 1 && cols[0]%3 == 0 {
		return 1e9
	}
	return 1000
}

// partisan fines a step that computes a rewritten group in any way but the new one.
type partisan struct {
	search.CostModel
	rewritten, made map[*props.Logical]bool
}

func (p *partisan) favour(applied search.RuleApplied) {
	for _, e := range applied.Added {
		if g := e.Group(); g != nil && g == applied.Match.Group() {
			p.rewritten[g.Logical()] = true
		} else if g != nil {
			p.made[g.Logical()] = true
		}
	}
}

func (p *partisan) Cost(step *search.Step) float64 {
	const fine = 1e14
	welcome := func(in *props.Logical) bool { return in == step.Out || p.made[in] }
	if p.rewritten[step.Out] && !slices.ContainsFunc(step.Inputs, welcome) {
		return fine + p.CostModel.Cost(step)
	}
	return p.CostModel.Cost(step)
}
