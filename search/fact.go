package search

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// FactRule derives a logical property that is defined outside package props. It
// is called once for each new group, with the group's first operator, and returns
// nil if it knows nothing of that. The inputs have their facts, and out has the
// built-in properties and the facts of earlier rules.
type FactRule func(op memo.Operator, out *props.Logical, inputs []*props.Logical) props.Fact

// WithFacts returns an estimator that first gives each result its facts, for plans that
// are made outside a search.
func WithFacts(e Estimator, rules []FactRule) Estimator {
	if len(rules) == 0 {
		return e
	}
	return deriving{e, rules}
}

type deriving struct {
	estimator Estimator
	rules     []FactRule
}

func (d deriving) Estimate(op memo.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	deriveFacts(d.rules, op, out, inputs)
	return d.estimator.Estimate(op, out, inputs)
}

func deriveFacts(rules []FactRule, op memo.Operator, out *props.Logical, inputs []*props.Logical) {
	if len(rules) == 0 {
		return
	}
	out.Facts = nil // An operator may have copied its input's.
	for _, rule := range rules {
		if fact := rule(op, out, inputs); fact != nil {
			out.Facts = append(out.Facts, fact)
		}
	}
}
