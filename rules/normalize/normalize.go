package normalize

import (
	"context"
	"errors"
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// Rule is a named rewrite of a whole plan. Most are made with [On].
type Rule struct {
	Name string
	// Rewrite returns a plan with the same rows and columns as root, or root
	// itself. It builds new nodes and changes none.
	Rewrite func(c *Context, root *plan.Node) (*plan.Node, error)
	// Alternative is set if the rewrite helps on some data only. [Run] leaves it
	// out, and [Forms] returns the query both with it and without.
	Alternative bool
}

// Context is what a rule works with.
type Context struct {
	// Columns hands out the ids of new columns.
	Columns  *plan.Columns
	Settings settings.Settings

	ctx context.Context
	// copied counts the values of the long lists that the running rule has copied.
	copied int
	// grown counts the terms of the large conditions that it has made by inlining.
	grown int
	// passed counts the joins, and their terms, that it has pushed conditions through.
	passed int
}

// Err returns an error once the caller has cancelled the work.
func (c *Context) Err() error { return c.ctx.Err() }

// Rules returns the built-in rules, in the order in which they run. A query
// with a subquery has no plan without Decorrelate, nor a recursive one without CloseLoops.
func Rules() []Rule {
	return []Rule{
		whole("ChooseSharing", chooseSharing),
		alternative(whole("ShareTotals", shareTotals)),
		alternative(whole("ShareRepeats", shareRepeats)),
		alternative(whole("InlineCTEs", inlineCTEs)),
		local("FoldConstants", foldConstants),
		alternative(whole("CountsAsExists", countsAsExists)),
		whole("GuardSubqueries", guardSubqueries),
		local("SearchArrays", searchArrays),
		local("UnnestSubqueries", unnest),
		whole("InlineParameters", inlineParameters),
		alternative(local("FilterByCalls", filterByCalls)),
		whole("PushPredicates", pushPredicates),
		alternative(whole("WindowSubqueries", windowSubqueries)),
		alternative(whole("WindowConditions", windowConditions)),
		alternative(whole("WindowExclusions", windowExclusions)),
		alternative(whole("WindowFirstRows", windowFirstRows)),
		alternative(whole("FactorSums", factorSums)),
		{Name: "Decorrelate", Rewrite: decorrelate},
		whole("KeyMarks", keyMarks),
		local("CountFirsts", countFirsts),
		alternative(local("SplitNotIn", splitNotIn)),
		local("FlattenUnions", flattenUnion),
		alternative(whole("MergeSiblings", mergeSiblings)),
		alternative(local("MergeBranches", mergeBranches)),
		alternative(whole("MergeSelfJoins", mergeSelfJoins)),
		alternative(local("MergeAggregates", mergeAggregates)),
		local("FilterByDependents", filterByDependents),
		local("InferPredicates", inferPredicates),
		local("PushLenientPredicates", pushLenient),
		local("NarrowShared", narrowShared),
		local("WidenJoinRegions", widenJoinRegion),
		whole("ComputeJoinKeys", computeJoinKeys),
		local("MergeFullJoinKeys", mergeFullJoinKeys),
		whole("ReduceGroupingKeys", reduceGroupingKeys),
		alternative(local("TotalBeforeLookups", totalBeforeLookups)),
		alternative(whole("ShareFinestGroups", shareFinestGroups)),
		alternative(whole("SeparateCalls", separateCalls)),
		alternative(local("DistinctInputs", distinctInputs)),
		alternative(forSets("MatchOnce", hasResidual, matchOnce)),
		alternative(forSets("GroupWindows", is[*plan.Window], groupWindows)),
		alternative(forSets("GroupPeers", is[*plan.Window], groupPeers)),
		alternative(local("AbsorbWindows", absorbWindows)),
		alternative(whole("PickFirsts", pickFirsts)),
		local("ZeroAfterSums", zeroAfterSums),
		local("GuardCalls", guardCalls),
		alternative(whole("LimitLists", limitLists)),
		alternative(local("TallyValues", tallyValues)),
		local("SplitDistinctAggregates", splitDistinct),
		whole("PushFields", pushFields),
		whole("PruneColumns", pruneColumns),
		alternative(whole("CountCopies", countCopies)),
		local("PrunePartitions", prunePartitions),
		{Name: "CloseLoops", Rewrite: closeLoops},
	}
}

func alternative(r Rule) Rule {
	r.Alternative = true
	return r
}

// whole returns a rule that cannot fail.
func whole(name string, rewrite func(*Context, *plan.Node) *plan.Node) Rule {
	return Rule{Name: name, Rewrite: func(c *Context, root *plan.Node) (*plan.Node, error) { return rewrite(c, root), nil }}
}

// local returns a rule that visits each node once, after its inputs. Unlike a
// rule made with On, it may leave a node with more columns than it had.
func local(name string, rewrite func(*Context, *plan.Node) *plan.Node) Rule {
	return whole(name, func(c *Context, root *plan.Node) *plan.Node {
		return bottomUp(root, func(n *plan.Node) *plan.Node { return rewrite(c, n) })
	})
}

// Run applies each rule once, in order, but for the alternative ones. It returns
// a new query, with its own clone of q.Columns, and leaves q untouched. An error
// names the rule at fault, unless it is the context's.
func Run(ctx context.Context, q *plan.Query, s settings.Settings, rules []Rule) (*plan.Query, error) {
	forms, err := forms(ctx, q, s, rules, 1)
	if err != nil {
		return nil, err
	}
	return forms[0], nil
}

// maxForms bounds the normal forms of one query.
const maxForms = 8

// Forms returns what [Run] does, and then a normal form for each combination of
// the alternative rules that change the query, up to eight in all, of which the last has
// them all. They share one set of columns, and are for a search to choose among.
func Forms(ctx context.Context, q *plan.Query, s settings.Settings, rules []Rule) ([]*plan.Query, error) {
	return forms(ctx, q, s, rules, maxForms)
}

func forms(ctx context.Context, q *plan.Query, s settings.Settings, all []Rule, most int) ([]*plan.Query, error) {
	if q == nil || q.Root == nil || q.Root.Logical == nil || q.Columns == nil {
		return nil, errors.New("a query needs its columns and a root made with plan.NewNode")
	}
	c := &Context{Columns: q.Columns.Clone(), Settings: s, ctx: ctx}
	var done []*plan.Query
	for forks := []fork{{q.Root, all}}; len(forks) > 0 && len(done) < most; forks = forks[1:] {
		root, rules := forks[0].root, forks[0].rules
		takesAll := len(done) == maxForms-1
		if takesAll {
			root, rules = q.Root, all
		}
		for i, rule := range rules {
			taken := i == 0 && len(done) > 0 && !takesAll
			if rule.Alternative && !taken && !takesAll {
				forks = append(forks, fork{root, rules[i:]})
				continue
			}
			next, err := rule.apply(c, root)
			if cancelled := ctx.Err(); cancelled != nil {
				return nil, cancelled
			}
			if err != nil {
				return nil, fmt.Errorf("rewrite %s: %w", rule.Name, err)
			}
			if taken && next == root {
				root = nil
				break
			}
			root = next
		}
		if root != nil {
			done = append(done, &plan.Query{Root: root, Columns: c.Columns})
		}
	}
	if len(done) > 1 {
		done = separateProducers(done)
	}
	return done, nil
}

// fork is a plan with the rules that it has yet to pass.
type fork struct {
	root  *plan.Node
	rules []Rule
}

func (r Rule) apply(c *Context, root *plan.Node) (*plan.Node, error) {
	if r.Rewrite == nil {
		return nil, errors.New("it has no Rewrite function")
	}
	c.copied, c.grown, c.passed = 0, 0, 0
	next, err := r.Rewrite(c, root)
	if err != nil {
		return nil, err
	}
	return next, c.sameColumns(root, next)
}

// sameColumns checks that after can stand for before.
func (c *Context) sameColumns(before, after *plan.Node) error {
	if after == nil || after.Logical == nil {
		return errors.New("it did not return a node made with plan.NewNode")
	}
	if was, is := before.Logical.Cols, after.Logical.Cols; was != is {
		names := c.Columns.Namer()
		return fmt.Errorf("it changed the columns of %s from (%s) to (%s)", before.Op.Name(), names.List(was.List()), names.List(is.List()))
	}
	return nil
}
