package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// ErrNoPlan is the error of a query that the rules and enforcers cannot plan.
var ErrNoPlan = errors.New("no plan")

// Config is all that a search depends on, besides the query.
type Config struct {
	Rules     []Rule
	Enforcers []Enforcer
	Estimator Estimator
	Model     CostModel
	Cluster   Cluster
	// Budget bounds the work: a unit is an expression added, a match of a deep
	// pattern tried, a goal searched or a choice priced. A new group, and a choice under many shared
	// subplans, take several. Once the search cannot be complete, only a quarter
	// of it is used. Rules stop when they have made a group or four expressions for every 64
	// units, or in such a search one expression. Zero is no bound.
	Budget int
	// NoPruning solves every goal in full. The winner costs the same.
	NoPruning bool
	// OnlyUnsatisfied considers an enforcer that changes the distribution only
	// if no expression can deliver it over its inputs' own best plans.
	OnlyUnsatisfied bool
	// Equivalent are other logical plans for the query, with the same root columns.
	// They join the root's group, and are tried before the plan given to [Run].
	Equivalent []*memo.Node
	// Seed, if set, is called once if the budget cuts the search short. It returns
	// a physical plan for the query with its estimates, or nil. That plan enters the
	// memo, and wins unless the search has found one as cheap.
	Seed func() (*memo.Node, error)
	// Constraints are for the winner to obey. Those that it cannot are left out, and
	// [Result.Refusals] says why. A search that keeps one takes no seed.
	Constraints []memo.Constraint
	// Facts derive logical properties that are defined elsewhere.
	Facts []FactRule
	// Observer may be nil.
	Observer Observer
}

// Run returns the cheapest plan for a logical one whose root returns its rows
// on a single node. It stops with the context's error if that is cancelled.
func Run(ctx context.Context, root *memo.Node, config Config) (*Result, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	s := &searcher{config: config, done: ctx.Err, native: map[*memo.Goal]bool{}, winners: map[*memo.Goal]*memo.Node{}, conjunctions: conjunctions{}}
	s.floor, _ = config.Model.(Floor)
	for _, enforcer := range config.Enforcers {
		if enforcer.Streams != nil && config.Cluster.Streams > 1 {
			s.streams = enforcer.Streams
		}
	}
	s.memo = memo.New(s.estimate)
	top := s.memo.AddTree("", root)
	for _, other := range config.Equivalent {
		s.memo.Merge(top, s.memo.AddTree("", other))
	}
	s.made, s.given = 0, len(s.memo.Exprs())
	s.config.Cluster.settle(s.memo)
	s.fail(ctx.Err())
	s.sortRules()
	if s.explore(); s.err != nil {
		return nil, s.err
	}

	s.seal(top)
	r := &Result{Memo: s.memo, Root: s.memo.Goal(top, rootRequirement()), s: s}
	if len(config.Constraints) > 0 {
		r.Root, r.s.refusals = s.obey(r.Root)
	}
	s.solve(r.Root, math.Inf(1))
	if len(s.limits) > 0 && config.Seed != nil && r.Root.Constraint() == nil && s.err == nil {
		s.addSeed(r.Root)
	}
	if r.Root.State() == memo.Solved {
		r.Plan = s.extractChoice(r.Root, r.Root.Winner())
	}
	if r.Plan == nil && s.err == nil {
		s.fail(s.blame(top))
	}
	if s.checkFloors(r.Plan); s.err != nil {
		return nil, s.err
	}
	r.Complete, r.Work = len(s.limits) == 0, s.work
	return r, nil
}

// seal ends merging and readies the memo for costing. The plans of the root are
// tried newest first, whatever their floors: the first may take the whole budget.
func (s *searcher) seal(top *memo.Group) {
	s.memo.Seal()
	s.adoptDeferred()
	if state := s.survey(top); len(s.config.Equivalent) > 0 {
		place := func(c *candidate) int { return slices.Index(top.Exprs(), c.expr) }
		slices.SortStableFunc(state.candidates, func(a, b *candidate) int { return place(b) - place(a) })
		for i := range state.candidates {
			state.candidates[i].floor = state.floor
		}
	}
}

func (c *Config) validate() error {
	if c.Estimator == nil || c.Model == nil {
		return errors.New("a search needs an estimator and a cost model")
	}
	for _, rule := range c.Rules {
		if rule.Pattern.Accepts == nil || rule.Apply == nil {
			return fmt.Errorf("rule %s needs a pattern and an Apply function", rule.Name)
		}
	}
	for _, enforcer := range c.Enforcers {
		if enforcer.Apply == nil {
			return fmt.Errorf("enforcer %s needs an Apply function", enforcer.Name)
		}
	}
	return nil
}

// searcher is the state of one search.
type searcher struct {
	config Config
	floor  Floor
	// streams is that of the enforcer which has one, if workers have several.
	streams func(*Site, Physical, *props.Streams, []props.Required) bool
	memo    *memo.Memo
	// groups is indexed by group id.
	groups []*groupState
	surveys
	// solved counts those that have candidates.
	solved int
	// native caches satisfiedNatively, and winners the plans that it has read.
	native  map[*memo.Goal]bool
	winners map[*memo.Goal]*memo.Node
	explorer
	deferrals
	seed

	// done reports whether the caller has given up, and err is the first failure.
	done     func() error
	err      error
	work     int
	spared   int
	nextPoll int
	// made counts the groups that rules have made, and given the expressions before theirs.
	made, given int
	// attemptEnd is the work at which the present attempt to obey constraints is given up.
	attemptEnd int
	// limits are the ways in which the budget has cut the search short.
	limits []string
	// refusals are the constraints that could not be obeyed.
	refusals     []Refusal
	conjunctions conjunctions

	// sites[:depth] are in use. logicals and step are scratch space.
	sites    []*Site
	depth    int
	logicals []*props.Logical
	step     Step
}

func (s *searcher) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// resume readies a finished search for more work, with no budget or observer.
// After a failure, which may have left goals wrongly settled, it stays failed.
func (s *searcher) resume(ctx context.Context) {
	s.done, s.config.Budget, s.config.Observer = ctx.Err, 0, nil
}

// estimate asks the estimator, and refuses an answer that would mislead the search.
func (s *searcher) estimate(op memo.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	// Groups take far more time and memory than the work that they are counted as.
	const workPerGroup = 4
	n := breadth(op, inputs)
	s.spend(n * workPerGroup)
	s.made += n
	deriveFacts(s.config.Facts, op, out, inputs)
	e := s.config.Estimator.Estimate(op, out, inputs)
	if !(e.Rows >= 0 && e.Width >= 0 && e.Bytes() <= math.MaxFloat64) {
		s.fail(fmt.Errorf("estimator %T gives %s %v rows of %v bytes: both must be finite and not negative",
			s.config.Estimator, op.Name(), e.Rows, e.Width))
	}
	return e
}
