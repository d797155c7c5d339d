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

// explorer is the part of a search that fires rules.
type explorer struct {
	context Context
	// The rules, by when they fire.
	topDown, shallow, deep []*Rule
	// next is the first expression that no rule has seen, and seen is the version
	// up to which deep patterns have been matched.
	next int
	seen memo.Version
	// postponed marks expressions of the batch that rules are firing on, from batchStart.
	postponed  []bool
	batchStart memo.ExprID
	// descents is indexed by expression.
	descents []descent
	// opened are groups that a deep pattern looks into, and that have deferred work.
	opened []*memo.Group
}

func (s *searcher) sortRules() {
	s.context.s = s
	for i := range s.config.Rules {
		switch rule := &s.config.Rules[i]; {
		case len(rule.Pattern.Inputs) > 0:
			s.deep = append(s.deep, rule)
		case rule.TopDown:
			s.topDown = append(s.topDown, rule)
		default:
			s.shallow = append(s.shallow, rule)
		}
	}
}

// explore fires rules on the new expressions until there are no more. A rule that
// looks at one expression fires as that appears. Rules that look deeper fire in
// rounds, each on the matches that involve something new since the round before.
func (s *searcher) explore() {
	from := s.next
	for s.seen < s.memo.Version() && s.err == nil {
		for s.next < len(s.memo.Exprs()) && s.err == nil {
			batch := s.memo.Exprs()[s.next:]
			s.batchStart, s.next = batch[0].ID(), s.next+len(batch)
			s.postponed = append(s.postponed, make([]bool, len(batch))...)
			for _, e := range slices.Backward(batch) {
				s.fireAll(s.topDown, e)
			}
			for i, e := range batch {
				if !s.postponed[i] {
					s.fireAll(s.shallow, e)
				}
			}
			s.postponed = s.postponed[:0]
		}
		now := s.memo.Version()
		if from == 0 {
			s.adoptDeferred()
		}
		s.round(s.memo.Exprs()[from:], now)
		s.seen = now
		for _, g := range s.opened {
			s.runDeferred(g)
		}
		s.opened = s.opened[:0]
	}
}

func (s *searcher) fireAll(rules []*Rule, e *memo.Expr) {
	for _, rule := range rules {
		if s.fits(rule, e) {
			s.fire(rule, Binding{Expr: e})
		}
	}
}

// round fires the deep rules on each match whose newest part came after the last
// round, up to now.
func (s *searcher) round(exprs []*memo.Expr, now memo.Version) {
	for _, e := range exprs {
		for _, rule := range s.deep {
			if !s.fits(rule, e) {
				continue
			}
			for _, match := range s.bind(rule.Pattern, e) {
				if v := newest(match); s.seen < v && v <= now && s.fits(rule, e) {
					s.work++
					s.fire(rule, match)
				}
			}
		}
	}
}

// fits reports whether rule is to be tried on e.
func (s *searcher) fits(rule *Rule, e *memo.Expr) bool {
	return rule.Pattern.Accepts(e.Op) && s.err == nil && e.Group() != nil && (rule.Essential || s.mayExplore())
}

// bind returns the matches of p at e, whose operator p accepts.
func (s *searcher) bind(p Pattern, e *memo.Expr) []Binding {
	if len(p.Inputs) > len(e.Inputs) {
		return nil
	}
	matches := []Binding{{Expr: e}}
	for i, input := range p.Inputs {
		below := s.bindGroup(input, e.Inputs[i])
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

func (s *searcher) bindGroup(p Pattern, g *memo.Group) []Binding {
	if p.Accepts == nil {
		return []Binding{{}}
	}
	var matches []Binding
	accepted := false
	s.runPostponed(g)
	for _, e := range g.Exprs() {
		if p.Accepts(e.Op) {
			accepted, matches = true, append(matches, s.bind(p, e)...)
		}
	}
	if accepted && s.state(g).waiting > 0 {
		s.opened = append(s.opened, g)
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

func (s *searcher) fire(rule *Rule, match Binding) {
	step := s.begin(rule, match.Expr, match.Group())
	rule.Apply(&s.context, match)
	s.end(step, match)
}

// firing notes where a rule's work began.
type firing struct {
	exprs int
	start time.Time
}

// begin readies the context for a rule that emits into g.
func (s *searcher) begin(rule *Rule, match *memo.Expr, g *memo.Group) firing {
	s.context.rule, s.context.match, s.context.group = rule, match, g
	f := firing{exprs: len(s.memo.Exprs())}
	if s.config.Observer != nil {
		f.start = time.Now()
	}
	return f
}

// end accounts for what a rule has added since it began.
func (s *searcher) end(f firing, match Binding) {
	rule, added := s.context.rule, s.memo.Exprs()[f.exprs:]
	if len(added) > 0 {
		s.spend(len(added))
		s.descents = append(s.descents, make([]descent, f.exprs-len(s.descents))...)
		d := s.descentFrom(match)
		for range added {
			s.descents = append(s.descents, d)
		}
		if d.generation > maxGenerations {
			s.fail(fmt.Errorf("rule %s never ends: it still makes new expressions after %d steps on its own results", s.commonestRule(d), maxGenerations))
		}
	}
	if s.config.Observer != nil {
		s.config.Observer(RuleApplied{Rule: rule.Name, Match: match.Expr, Added: added, Elapsed: time.Since(f.start)})
	}
}

// descent is the longest chain of rules behind an expression: its length, and the
// expression that the last rule matched.
type descent struct {
	generation int32
	parent     memo.ExprID
}

// descentFrom returns the descent of what a rule makes of a match.
func (s *searcher) descentFrom(b Binding) descent {
	if b.Expr == nil {
		return descent{}
	}
	d := descent{s.descents[b.ID()].generation + 1, b.ID()}
	for _, below := range b.Below {
		if other := s.descentFrom(below); other.generation > d.generation {
			d = other
		}
	}
	return d
}

// commonestRule returns the rule that most of a chain is owed to. Others only follow it.
func (s *searcher) commonestRule(d descent) (name string) {
	steps := map[string]int{}
	for ; d.generation > 1; d = s.descents[d.parent] {
		rule := s.memo.Exprs()[d.parent].Rule
		if steps[rule]++; steps[rule] > steps[name] {
			name = rule
		}
	}
	return name
}
