package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// This file says why no plan obeys a constraint, once that is known.

// exprs returns the expressions that pass a test, oldest first.
func (e *Explainer) exprs(test func(x *memo.Expr) bool) []*memo.Expr {
	return slices.DeleteFunc(slices.Clone(e.search.Memo.Exprs()), func(x *memo.Expr) bool { return x.Group() == nil || !test(x) })
}

func (e *Explainer) hasEnforcer(name string) bool {
	return slices.ContainsFunc(e.optimizer.Enforcers, func(f search.Enforcer) bool { return f.Name == name })
}

// otherwise is the reason when no other is found.
func (e *Explainer) otherwise() string {
	if e.optimizer.Settings.EnforcerPolicy == settings.Unsatisfied {
		return "enforcer_policy is unsatisfied, which offers no exchange where the rows can be had without one"
	}
	return "the rules and enforcers that are enabled make no such plan"
}

func (e *Explainer) whyNoBroadcast(tables []string) string {
	name := braced(tables)
	feeds := func(x *memo.Expr, side int) bool { return joinOf(x.Op) != nil && e.sourceOf(x.Inputs[side]).is(tables) }
	joins := e.exprs(func(x *memo.Expr) bool { return feeds(x, 0) || feeds(x, 1) })
	switch {
	case len(joins) == 0 && len(tables) > 1:
		if reason := e.whyApart(tables); reason != "" {
			return reason
		}
		fallthrough
	case len(joins) == 0:
		return fmt.Sprintf("only the build side of a join is broadcast, and no join has %s alone on one side", name)
	case !e.hasEnforcer("Broadcast"):
		return "the Broadcast enforcer is disabled"
	}
	var builds []*memo.Expr
	for _, x := range joins {
		if _, hashed := x.Op.(*plan.HashJoin); hashed && feeds(x, 1) {
			builds = append(builds, x)
		}
	}
	for _, x := range builds {
		if j := x.Op.(*plan.HashJoin); !j.Kind.Tracks(1) {
			return e.whyPartitioned(j, x.Inputs[1], name)
		}
	}
	x := joins[0]
	kind, side := joinOf(x.Op).Kind, 1
	if !feeds(x, 1) {
		side = 0
	}
	if kind.Tracks(side) {
		return fmt.Sprintf("the %s join with %s returns a row of %s by whether it has a match anywhere. A worker with a copy sees only its own matches, so rows would be repeated or wrong",
			kind, e.subject(x.Inputs[1-side]), name)
	}
	if s := &e.optimizer.Settings; s.JoinDistribution.Forced() && !s.JoinReordering.ByCost() {
		return fmt.Sprintf("%s is on the probe side, and join_distribution_type and join_reordering_strategy together pin the sides", name)
	}
	return fmt.Sprintf("only the build side of a join is broadcast, and no enabled rule builds on %s", name)
}

// whyPartitioned says why a join that could have its build side broadcast does not.
func (e *Explainer) whyPartitioned(j *plan.HashJoin, build *memo.Group, name string) string {
	s := &e.optimizer.Settings
	switch {
	case j.Method != plan.PartitionedOnly:
		return e.otherwise()
	case s.JoinDistribution == settings.Partitioned:
		return "join_distribution_type is PARTITIONED"
	}
	return fmt.Sprintf("%s is about %s, and join_max_broadcast_table_size is %s",
		name, humanize.IBytes(uint64(min(build.Logical().Bytes(), math.MaxInt64))), humanize.IBytes(uint64(s.MaxBroadcastSize)))
}

func (e *Explainer) whyNoShuffle(keys []props.ColSet) string {
	const mostListed = 8
	together, wanted := false, false
	var offered []string
	for _, g := range e.search.Memo.Groups() {
		l := g.Logical()
		together = together || hasEach(l.Cols, keys)
		for _, goal := range g.Goals() {
			if want := &goal.Required; slices.ContainsFunc(keys, l.Equal.Closure(props.Cols(want.Keys...)).Intersects) {
				wanted = wanted || spells(want.Keys, keys, l)
				offered = append(offered, "("+e.names.List(want.Keys)+")")
			}
		}
	}
	switch {
	case !together:
		return "no result in the memo has those columns together"
	case wanted && !e.hasEnforcer("Hash"):
		return "the Hash enforcer is disabled"
	case wanted && e.optimizer.Settings.JoinDistribution == settings.Broadcast:
		return "join_distribution_type is BROADCAST"
	case wanted:
		return e.otherwise()
	}
	reason := "no operator asks for rows partitioned on just those columns"
	slices.Sort(offered)
	if offered = slices.Compact(offered); len(offered) > 0 {
		reason += ". Keys that are asked for include " + strings.Join(offered[:min(len(offered), mostListed)], ", ")
	}
	return reason
}

func (e *Explainer) whyNoOrder(tree *order) string {
	for _, pair := range tree.joins() {
		if len(e.exprs(func(x *memo.Expr) bool { return e.performs(x, pair) })) > 0 {
			continue
		}
		reason := e.whyApart(pair.tables)
		if reason == "" {
			reason = e.whyNotReordered(e.exprs(func(x *memo.Expr) bool { return e.sourceOf(x.Group()).is(pair.tables) })[0].Group(), pair.tables)
		}
		return fmt.Sprintf("%s cannot be joined directly with %s, because %s", braced(pair.left.tables), braced(pair.right.tables), reason)
	}
	return e.otherwise()
}

// whyApart says why no group combines just those tables, or nothing if one does.
func (e *Explainer) whyApart(tables []string) string {
	var smallest *memo.Group
	for _, g := range e.search.Memo.Groups() {
		s := e.sourceOf(g)
		if s.is(tables) {
			return ""
		}
		if assign(tables, s.tables) && (smallest == nil || len(s.tables) < len(e.sourceOf(smallest).tables)) {
			smallest = g
		}
	}
	switch {
	case !assign(tables, e.everything().below):
		return "the query does not read a table as often as it is named"
	case smallest == nil:
		return "a CTE holds some of those tables and not the others"
	}
	return e.whyNotReordered(smallest, tables)
}

// whyNotReordered says what keeps the joins that compute g from combining tables as asked.
func (e *Explainer) whyNotReordered(g *memo.Group, tables []string) string {
	named := func(t *table) bool { return slices.ContainsFunc(tables, t.called) }
	unnamed := func(t *table) bool { return !named(t) }
	var barrier, rigid *memo.Expr
	var walk func(g *memo.Group)
	walk = func(g *memo.Group) {
		x, s := g.Exprs()[0], e.sourceOf(g)
		if len(s.tables) < 2 || !slices.ContainsFunc(s.tables, named) {
			return
		}
		if j := joinOf(x.Op); j == nil && slices.ContainsFunc(s.tables, unnamed) {
			barrier = x
			return
		} else if j != nil && j.Kind != plan.Inner {
			rigid = x
		}
		for _, in := range x.Inputs {
			walk(in)
		}
	}
	walk(g)
	switch s := &e.optimizer.Settings; {
	case barrier != nil:
		return fmt.Sprintf("joins are not moved across the %s over %s", operatorName(barrier.Op), e.set(e.sourceOf(barrier.Group()).tables))
	case !s.JoinReordering.ByCost():
		return fmt.Sprintf("join_reordering_strategy is %s", s.JoinReordering)
	case !e.linked(tables):
		return "no join condition links them, and a cross join is tried only where the query has no other way"
	case rigid != nil:
		return fmt.Sprintf("the %s join of %s with %s would have to move, which could change the result",
			joinOf(rigid.Op).Kind, e.subject(rigid.Inputs[0]), e.subject(rigid.Inputs[1]))
	case !e.search.Complete:
		return "the budget ran out before that order was added to the memo"
	}
	return "no enabled rule adds that order"
}

// linked reports whether join conditions on the named tables alone connect them all.
func (e *Explainer) linked(tables []string) bool {
	// parts holds the columns of each set of tables that is known to be connected.
	parts := make([]props.ColSet, len(tables))
	for _, g := range e.search.Memo.Groups() {
		for i := range tables {
			if e.sourceOf(g).is(tables[i : i+1]) {
				parts[i] = parts[i].Union(g.Logical().Cols)
			}
		}
	}
	link := func(cols props.ColSet) {
		var joined props.ColSet
		var others []props.ColSet
		for _, part := range parts {
			if part.Intersects(cols) {
				joined = joined.Union(part)
			} else {
				others = append(others, part)
			}
		}
		if !cols.Empty() && cols.SubsetOf(joined) {
			parts = append(others, joined)
		}
	}
	for _, x := range e.exprs(func(x *memo.Expr) bool { return joinOf(x.Op) != nil }) {
		j := joinOf(x.Op)
		for _, k := range j.Keys {
			link(props.Cols(k.Left, k.Right))
		}
		for _, term := range append(slices.Clip(j.Filter), j.Test) {
			link(term.Cols())
		}
	}
	return len(parts) == 1
}
