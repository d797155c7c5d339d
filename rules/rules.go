// Package rules holds the rules that fill the memo with alternatives.
//
// Exploration rules add logical alternatives, such as other join orders or an
// aggregation in two steps. Implementation rules turn the operators that are
// only logical into physical ones. None decides a distribution: that follows
// from what each physical operator requires of its inputs. The rewrites that
// always help are in package normalize, and run before the memo.
//
// A rule of your own is a [Rule] value, most simply made with [On]. It sees a
// pattern and logical properties, never who made an expression, and leaves every
// price to the cost model. The joins that it adds are reordered like the query's.
package rules

import (
	"github.com/weir/weir/internal/slab"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/joingraph"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Default returns the built-in rules.
func Default() []Rule {
	rules := []Rule{
		EnumerateJoins(joingraph.Exhaustive),
		splitAggregate(),
		aggregateThroughUnion(),
		aggregateEarly(),
		aggregateInputs(),
		skipIntermediate(),
		splitLimit(),
		limitEarly(),
		limitWithTies(),
		limitByPilot(),
		limitGroups(),
		limitExtremes(),
		limitRanks(),
		filterRanks(),
		limitEnds(),
		keepWitnessed(),
		keepPartitions(),
		limitPartitions(),
		joinTotals(),
		joinTotalsLate(),
		expandDistinct(),
		matchExtremes(),
		splitOrJoin(),
		binRanges(),
		coverRanges(),
		joinElements(),
		distinctMatches(),
		reduceBySemiJoin(),
		hashJoin(),
		swapHashJoin(),
		mergeJoin(),
		runtimeFilter(),
		dropNullKeys(),
		spreadHotKeys(),
		poolMatches(),
		rangeWindow(),
		splitTies(),
		readShared(),
		inlineShared(),
	}
	for i := range rules {
		rules[i].ReadsInputs = true
	}
	return rules
}

// Rule is a [search.Rule] that also sees the query's columns and settings.
type Rule struct {
	Name    string
	Pattern search.Pattern
	// Apply is called once for each match. To fire, it calls Emit on c. Given
	// the same match again it must emit the same expressions, so it takes new
	// columns from [plan.Columns.Derived].
	Apply func(c *Context, match search.Binding)
	// Essential rules run even past the budget, since no plan exists without them.
	Essential bool
	// TopDown is as in [search.Rule].
	TopDown bool
	// ReadsInputs promises that whatever the rule adds for a join still computes
	// each input whose columns the join outputs,
	// and has no lower floor than a hash join. Join orders can then be
	// pruned before they are built. If a rule without it matches a join, every order
	// is built for that rule to see, which takes longer.
	ReadsInputs bool
}

// On returns a rule that is applied to each operator of type T.
func On[T plan.Operator](name string, apply func(c *Context, op T, inputs []*memo.Group)) Rule {
	return Rule{Name: name, Pattern: search.Match[T](), Apply: func(c *Context, match search.Binding) {
		if op, ok := match.Op.(T); ok {
			apply(c, op, match.Inputs)
		}
	}}
}

// either returns the pattern of an operator of one of two types.
func either[A, B plan.Operator]() search.Pattern {
	a, b := search.Match[A](), search.Match[B]()
	return search.Pattern{Accepts: func(op memo.Operator) bool { return a.Accepts(op) || b.Accepts(op) }}
}

// essential marks r as needed for any plan.
func essential(r Rule) Rule {
	r.Essential = true
	return r
}

// Context is what a rule works with.
type Context struct {
	*search.Context
	Columns  *plan.Columns
	Settings settings.Settings

	rules []Rule
	// groups is indexed by group id.
	groups []groupNotes
	parts  slab.Slab[part]
	// ordered holds the operators that regions have made or taken apart.
	ordered map[*plan.Join]orderedJoin
	// reserved is the work that is set aside for deferred orders.
	reserved int
	// rebuilt is the work that the joins above early aggregates have taken, unknown to the search.
	rebuilt int
	// ordering is the work of enumerators' own estimates: a unit for each relation of the graph, each time.
	ordering int
	scratch  floorScratch
	// copies holds the answers of copiesIn.
	copies map[*memo.Expr]int
	// covered are the keys that CoverRanges has made.
	covered props.ColSet
}

// groupNotes is what the rules have noted of a group.
type groupNotes struct {
	// part says which set of a region it is, if it is one of several relations.
	part *part
	// joined is the first region in which it was paid for as a relation.
	joined *region
	floors floors
}

// notes returns those of g. They are good until the next call.
func (c *Context) notes(g *memo.Group) *groupNotes {
	id := int(g.ID())
	if id >= len(c.groups) {
		c.groups = append(c.groups, make([]groupNotes, id+32)...)
	}
	return &c.groups[id]
}

// Prepare readies a normalised query for [search.Run]. It returns the plan to
// start from, and the rules bound to this one query. They add to q's columns.
func Prepare(q *plan.Query, s settings.Settings, rules []Rule) (*plan.Node, []search.Rule) {
	c := &Context{Columns: q.Columns, Settings: s, rules: rules, ordered: map[*plan.Join]orderedJoin{}, copies: map[*memo.Expr]int{}}
	root := withUsefulKeys(q.Root)
	if s.JoinReordering != settings.KeepJoinOrder {
		root = joingraph.Connect(root, q.Columns)
	}
	bound := make([]search.Rule, len(rules))
	for i, rule := range rules {
		bound[i] = search.Rule{Name: rule.Name, Pattern: rule.Pattern, Essential: rule.Essential, TopDown: rule.TopDown}
		if rule.Apply != nil {
			bound[i].Apply = func(inner *search.Context, match search.Binding) {
				c.Context = inner
				rule.Apply(c, match)
			}
		}
	}
	return root, bound
}
