package search

import (
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/memo"
)

// maxGenerations bounds how often rules may fire on one another's output in a
// row. Real rule sets settle within a few dozen steps.
const maxGenerations = 500

// explorer fires rules until the memo stops growing.
type explorer struct {
	*searcher
	context Context
	// generation holds, by expression, the length of the chain of rules behind it.
	generation []int
}

// explore fires a rule that looks at one expression as that expression
// appears. Rules that look deeper are fired in rounds, each on the matches that
// involve something new since the round before.
func (s *searcher) explore() {
	x := explorer{searcher: s, context: Context{s: s}, generation: make([]int, len(s.memo.Exprs()))}
	var shallow, deep []*Rule
	for i := range s.config.Rules {
		if rule := &s.config.Rules[i]; len(rule.Pattern.Inputs) == 0 {
			shallow = append(shallow, rule)
		} else {
			deep = append(deep, rule)
		}
	}
	next := 0
	for seen := memo.Version(0); seen < s.memo.Version() && s.err == nil; {
		for ; next < len(s.memo.Exprs()) && s.err == nil; next++ {
			e := s.memo.Exprs()[next]
			for _, rule := range shallow {
				if x.fits(rule, e) {
					x.fire(rule, Binding{Expr: e})
				}
			}
		}
		now := s.memo.Version()
		x.round(deep, seen, now)
		seen = now
	}
}

// round fires rules on each match whose newest part came after seen, up to now.
func (x *explorer) round(rules []*Rule, seen, now memo.Version) {
	for _, e := range x.memo.Exprs() {
		for _, rule := range rules {
			if !x.fits(rule, e) {
				continue
			}
			for _, match := range bind(rule.Pattern, e) {
				if v := newest(match); seen < v && v <= now && x.fits(rule, e) {
					x.work++
					x.fire(rule, match)
				}
			}
		}
	}
}

// fits reports whether rule is to be tried on e.
func (x *explorer) fits(rule *Rule, e *memo.Expr) bool {
	if x.err != nil || e.Group() == nil || !rule.Pattern.Accepts(e.Op) {
		return false
	}
	if !rule.Essential && x.remaining() <= 0 {
		x.incomplete = true
		return false
	}
	return true
}

// bind returns the matches of p at e, whose operator p accepts.
func bind(p Pattern, e *memo.Expr) []Binding {
	if len(p.Inputs) > len(e.Inputs) {
		return nil
	}
	matches := []Binding{{Expr: e}}
	for i, input := range p.Inputs {
		below := bindGroup(input, e.Inputs[i])
		if len(below) == 0 {
			return nil
		}
		longer := make([]Binding, 0, len(matches)*len(below))
		for _, m := range matches {
			for _, b := range below {
				longer = append(longer, Binding{Expr: e, Below: append(slices.Clip(m.Below), b)})
			}
		}
		matches = longer
	}
	return matches
}

func bindGroup(p Pattern, g *memo.Group) []Binding {
	if p.Accepts == nil {
		return []Binding{{}}
	}
	var matches []Binding
	for _, e := range g.Exprs() {
		if p.Accepts(e.Op) {
			matches = append(matches, bind(p, e)...)
		}
	}
	return matches
}

func newest(b Binding) memo.Version {
	if b.Expr == nil {
		return 0
	}
	v := b.Version()
	for _, below := range b.Below {
		v = max(v, newest(below))
	}
	return v
}

func (x *explorer) fire(rule *Rule, match Binding) {
	var start time.Time
	if x.config.Observer != nil {
		start = time.Now()
	}
	before := len(x.memo.Exprs())
	x.context.rule, x.context.group = rule, match.Group()
	rule.Apply(&x.context, match)

	added := x.memo.Exprs()[before:]
	x.spend(len(added))
	generation := x.generationOf(match) + 1
	for range added {
		x.generation = append(x.generation, generation)
	}
	if len(added) > 0 && generation > maxGenerations {
		x.fail(fmt.Errorf("rule %s never ends: it still makes new expressions after %d steps on its own results", rule.Name, maxGenerations))
	}
	if x.config.Observer != nil {
		x.config.Observer(RuleApplied{Rule: rule.Name, Match: match.Expr, Added: added, Elapsed: time.Since(start)})
	}
}

func (x *explorer) generationOf(b Binding) int {
	if b.Expr == nil {
		return 0
	}
	generation := x.generation[b.ID()]
	for _, below := range b.Below {
		generation = max(generation, x.generationOf(below))
	}
	return generation
}
