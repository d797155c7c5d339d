package search

import (
	"fmt"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Cluster says what the engine that will run the plan can do.
type Cluster struct {
	Workers int
	// Streams is the number of streams inside each worker.
	Streams int
	// Hashes are the functions by which rows may be partitioned on any keys.
	// A nil entry is the system hash.
	Hashes []*props.Bucketing
	// Temporary, if set, is the bucketing of temporary tables, and lets
	// exchanges be materialized. AlwaysMaterialize has every bucketed one be.
	Temporary         *props.Bucketing
	AlwaysMaterialize bool
	// TooLarge, if set, keeps Temporary for the queries that may need it: those
	// with a result, as written, of which it reports true.
	TooLarge func(*props.Logical) bool
	// AlwaysSplit has an operator that can work in steps do so whenever rows must move for it.
	AlwaysSplit bool
	// Grouped lets fragments run one bucket at a time.
	Grouped bool
	// SpreadNulls lets a hash exchange deal out NULL keys, and Ranges lets a sort be
	// divided by ranges.
	SpreadNulls, Ranges bool
	// Common, if set, lets tables be read by other buckets than they have. It
	// returns a function by which data bucketed by a and by b can both be read.
	Common func(a, b props.Bucketing) (props.Bucketing, bool)
}

// settle drops the temporary bucketing unless a group of m is too large.
func (c *Cluster) settle(m *memo.Memo) {
	if c.TooLarge != nil && !slices.ContainsFunc(m.Groups(), func(g *memo.Group) bool { return c.TooLarge(g.Logical()) }) {
		c.Hashes = slices.DeleteFunc(slices.Clone(c.Hashes), func(f *props.Bucketing) bool { return f != nil && f == c.Temporary })
		c.Temporary = nil
	}
}

// Lifespans returns the bucket counts in which a fragment that computes l
// might run grouped.
func (c *Cluster) Lifespans(l *props.Logical) []int {
	switch {
	case !c.Grouped:
		return nil
	case c.Temporary == nil || slices.Contains(l.BucketCounts, c.Temporary.Buckets):
		return l.BucketCounts
	}
	return append(slices.Clip(l.BucketCounts), c.Temporary.Buckets)
}

// Enforcer offers operators that change only the physical properties of rows.
type Enforcer struct {
	// Name tells the enforcer from the others in traces and errors.
	Name string
	// Apply calls [Site.Offer] with each operator that meets want, and what
	// that needs of its one input, which is the same group. The need must be
	// weaker than want (see [props.Required.Weaker]).
	Apply func(site *Site, want *props.Required)
	// Filters marks an enforcer that applies a runtime filter. It is called for
	// the goals that have one, even Bare ones, and no other enforcer sees the filter.
	Filters bool
	// Streams marks the enforcer of [Site.Streams]. If workers have several streams,
	// it is given every offer: it sets the Streams of the needs so that the output
	// meets want, which may be nil, and reports whether that can be done.
	Streams func(site *Site, op Physical, want *props.Streams, needs []props.Required) bool
}

// Site is the place where an operator or an enforcer is being tried. It is
// valid only during the call that it is passed to.
type Site struct {
	// Out describes the output, and Inputs the inputs.
	Out     *props.Logical
	Inputs  []*props.Logical
	Cluster *Cluster

	s    *searcher
	goal *memo.Goal
	// One of expr and enforcer is what is being tried, and groups are its inputs.
	expr     *memo.Expr
	enforcer *Enforcer
	groups   []*memo.Group
	// asked is the candidate of expr.
	asked *candidate
	// state is that of the goal's group.
	state *groupState
	// needs, goals and step are reused from offer to offer.
	needs []props.Required
	goals []*memo.Goal
	step  Step
	// shares is set once an offer has stored a shared subplan.
	shares bool
	pendingFilter

	// listing collects the choices in list, where otherwise they compete in best.
	listing bool
	list    []memo.Choice
	best    contest
}

// Offer says that op meets the requirement if each input meets its need. The
// operator is usually the one being asked, but may be a variant of it with the
// same inputs and logical properties.
func (site *Site) Offer(op Physical, needs ...props.Required) {
	if len(needs) != len(site.groups) {
		site.s.fail(fmt.Errorf("%s offers %s with %d needs for %d inputs", site.offerer(), op.Name(), len(needs), len(site.groups)))
		return
	}
	if !site.carriesFilter(op, needs) || site.skipsSharing(needs) {
		return
	}
	site.goals = slices.Grow(site.goals[:0], len(needs))[:len(needs)]
	if divide := site.s.streams; divide == nil {
		site.resolve(op, needs, 0)
	} else if site.needs = append(site.needs[:0], needs...); divide(site, op, site.Streams(), site.needs) {
		site.resolve(op, site.needs, 0)
	}
}

// Streams returns what the goal asks of each worker's streams, or nil.
func (site *Site) Streams() *props.Streams { return site.goal.Required.Streams }

// skipsSharing bounds the search for a goal that has no plan. That would try
// every way of storing each shared subplan with every way for the others. Past
// the budget, a subplan is stored only if the group has no other
// expression, and then only in the first way offered.
func (site *Site) skipsSharing(needs []props.Required) bool {
	s, most := site.s, 0
	for i := range needs {
		most = max(most, len(needs[i].Shared))
	}
	if most <= len(site.goal.Required.Shared) {
		return false
	}
	again := site.shares
	site.shares = true
	return s.overBudget() && (again || len(s.survey(site.goal.Group()).candidates) > 1)
}

// resolve turns the needs from position i on into goals. An open need is tried
// both spread and on one node, since the price may differ.
func (site *Site) resolve(op Physical, needs []props.Required, i int) {
	for ; i < len(needs); i++ {
		need := needs[i]
		if need.Shared == nil {
			need.Shared = site.goal.Required.Shared
		}
		if len(site.filters) > 0 && site.filters[i] != nil {
			need.Filter = site.filters[i]
		}
		if need.Open() {
			spread := need
			spread.Spread = true
			if site.admit(i, &spread) {
				site.resolve(op, needs, i+1)
			}
			if need.Lifespans != 0 {
				return
			}
			need.Distribution = props.Distribution{Kind: props.Single, AsFound: need.AsFound}
		}
		if !site.admit(i, &need) {
			return
		}
	}
	site.try(op)
}

// admit sets the goal of input i, and reports whether the offer may go on.
func (site *Site) admit(i int, need *props.Required) bool {
	s := site.s
	site.goals[i] = s.memo.GoalFor(site.groups[i], need)
	s.spendOnKeys(len(need.Keys))
	if site.enforcer == nil {
		return site.listing || site.mayLead(i)
	}
	have, want := &site.goals[i].Required, &site.goal.Required
	if !have.Weaker(want) {
		s.fail(fmt.Errorf("enforcer %s would never end: to provide %q it asks for %q, which is no less",
			site.enforcer.Name, want.Format(nil), have.Format(nil)))
		return false
	}
	return !s.config.OnlyUnsatisfied || have.Distribution.Equal(want.Distribution) || !s.satisfiedNatively(site.goal)
}

// try prices op over the goals that resolve has set.
func (site *Site) try(op Physical) {
	s := site.s
	if s.err != nil {
		return
	}
	// Each goal holds and compares the shared subplans in scope.
	s.spend(1 + len(site.goal.Required.Shared))
	site.step.Op, site.step.Inputs, site.step.From = op, site.filteredInputs(), site.step.From[:0]
	for _, g := range site.goals {
		site.step.From = append(site.step.From, g.Required.Placement())
	}
	choice := memo.Choice{Op: op, Inputs: site.goals, Expr: site.expr}
	if site.enforcer != nil {
		choice.Enforcer = site.enforcer.Name
	}
	var err error
	if choice.Cost, err = price(s.config.Model, &site.step); err != nil {
		s.fail(err)
	} else if site.goal.Constraint() != nil {
		site.tryConstrained(choice)
	} else if site.listing {
		site.record(choice)
	} else {
		site.compete(choice)
	}
}

func (site *Site) offerer() string {
	if site.enforcer != nil {
		return "enforcer " + site.enforcer.Name
	}
	return "operator " + site.expr.Op.Name()
}

// askExpr collects the offers of a physical expression.
func (site *Site) askExpr(c *candidate) {
	site.expr, site.enforcer, site.asked = c.expr, nil, c
	site.groups = append(site.groups[:0], c.expr.Inputs...)
	site.Inputs = memo.Logicals(site.Inputs[:0], site.groups)
	if op, ok := c.expr.Op.(Physical); ok && site.passFilter(op) {
		op.Require(site, site.unfiltered())
	}
}

// askEnforcers collects the offers of every enforcer.
func (site *Site) askEnforcers() {
	want := &site.goal.Required
	if want.Bare && want.Filter == nil {
		return
	}
	site.expr = nil
	site.groups = append(site.groups[:0], site.goal.Group())
	site.Inputs = append(site.Inputs[:0], site.Out)
	rest := site.unfiltered()
	for i := range site.s.config.Enforcers {
		switch site.enforcer = &site.s.config.Enforcers[i]; {
		case site.enforcer.Filters && want.Filter != nil:
			site.enforcer.Apply(site, want)
		case !site.enforcer.Filters && !want.Bare:
			site.enforcer.Apply(site, rest)
		}
	}
}

// newSite returns a site with room for two inputs, in one allocation.
func (s *searcher) newSite() *Site {
	var all struct {
		site        Site
		inputs      [2]*props.Logical
		groups      [2]*memo.Group
		goals, best [2]*memo.Goal
		from        [2]props.Placement
	}
	site := &all.site
	site.s, site.Cluster, site.Inputs, site.groups = s, &s.config.Cluster, all.inputs[:0], all.groups[:0]
	site.goals, site.best.choice.Inputs, site.step.From = all.goals[:0], all.best[:0], all.from[:0]
	return site
}

// enter returns a site for g. Sites are kept on a stack and reused.
func (s *searcher) enter(g *memo.Goal) *Site {
	if s.depth == len(s.sites) {
		s.sites = append(s.sites, s.newSite())
	}
	site := s.sites[s.depth]
	s.depth++
	site.goal, site.Out, site.listing, site.shares = g, g.Group().Logical(), false, false
	site.state = s.state(g.Group())
	site.step.Out, site.step.Placement = g.Logical(), g.Required.Placement()
	return site
}

func (s *searcher) leave() { s.depth-- }
