package constraint

import (
	"cmp"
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

// Inquiry is a finished search with what it ran under. It says why no plan obeys a
// condition, once that is known.
type Inquiry struct {
	*Relations
	Search    *search.Result
	Settings  settings.Settings
	Enforcers []search.Enforcer
}

// exprs returns the expressions that pass a test, oldest first.
func (q *Inquiry) exprs(test func(x *memo.Expr) bool) []*memo.Expr {
	return slices.DeleteFunc(slices.Clone(q.Search.Memo.Exprs()), func(x *memo.Expr) bool { return x.Group() == nil || !test(x) })
}

func (q *Inquiry) hasEnforcer(name string) bool {
	return slices.ContainsFunc(q.Enforcers, func(f search.Enforcer) bool { return f.Name == name })
}

// Otherwise is the reason when no other is found.
func (q *Inquiry) Otherwise() string {
	if q.Settings.EnforcerPolicy == settings.Unsatisfied {
		return "enforcer_policy is unsatisfied, which offers no exchange where the rows can be had without one"
	}
	return "the rules and enforcers that are enabled make no such plan"
}

// fedBy returns the joins that have p alone on one side, or else why there are none.
func (q *Inquiry) fedBy(p *pattern) (joins []*memo.Expr, reason string) {
	if joins = q.exprs(func(x *memo.Expr) bool { return q.onSide(p, x, 0) || q.onSide(p, x, 1) }); len(joins) > 0 {
		return joins, ""
	}
	return nil, cmp.Or(q.whyApart(p), fmt.Sprintf("no join has %v alone on one side", p))
}

func (q *Inquiry) onSide(p *pattern, x *memo.Expr, side int) bool {
	return JoinOf(x.Op) != nil && p.is(q.ofGroup(x.Inputs[side]).tables)
}

func (q *Inquiry) whyNotFed(p *pattern, m method, build bool) string {
	joins, reason := q.fedBy(p)
	if reason != "" {
		return reason
	}
	if build && !slices.ContainsFunc(joins, func(x *memo.Expr) bool { return q.onSide(p, x, 1) }) {
		return q.whyNotSwapped(JoinOf(joins[0].Op))
	}
	return q.whyNoMethod(m)
}

func (q *Inquiry) whyNoMethod(m method) string {
	if m.limit == partitioned.limit && q.Settings.JoinDistribution == settings.Broadcast {
		return "join_distribution_type is BROADCAST"
	}
	return cmp.Or(m.limit, q.Otherwise())
}

// whyNotSwapped says why a join has the sides that it was written with.
func (q *Inquiry) whyNotSwapped(j *plan.Join) string {
	switch s := &q.Settings; {
	case j.Kind.Mirror() == "":
		return fmt.Sprintf("a %s join cannot swap its sides", j.Kind)
	case s.JoinDistribution.Forced() && !s.JoinReordering.ByCost():
		return "join_distribution_type and join_reordering_strategy together pin the sides"
	case s.JoinDistribution == settings.Broadcast && j.Kind != plan.Inner:
		return fmt.Sprintf("join_distribution_type is BROADCAST, which the %s join could not obey with its sides swapped", j.Kind)
	}
	return "no enabled rule swaps the sides of the join"
}

func (q *Inquiry) whyNoBroadcast(p *pattern) string {
	name := p.String()
	feeds := func(x *memo.Expr, side int) bool { return q.onSide(p, x, side) }
	joins, reason := q.fedBy(p)
	switch {
	case reason != "":
		return "only the build side of a join is broadcast, and " + reason
	case !q.hasEnforcer("Broadcast"):
		return "the Broadcast enforcer is disabled"
	}
	var builds []*memo.Expr
	for _, x := range joins {
		if _, hashed := x.Op.(*plan.HashJoin); hashed && feeds(x, 1) {
			builds = append(builds, x)
		}
	}
	for _, x := range builds {
		if j := x.Op.(*plan.HashJoin); !j.Kind.Tracks(1) || j.Pooled {
			return q.whyPartitioned(j, x.Inputs[1], name)
		}
	}
	x := joins[0]
	kind, side := JoinOf(x.Op).Kind, 1
	if !feeds(x, 1) {
		side = 0
	}
	if kind.Tracks(side) {
		return fmt.Sprintf("the %s join with %s returns a row of %s by whether it has a match anywhere. A worker with a copy sees only its own matches, "+
			"so rows would be repeated or wrong. PoolMatches has the workers share them, but only for a side that is tiny or faces a hot key",
			kind, q.subject(x.Inputs[1-side]), name)
	}
	if s := &q.Settings; s.JoinDistribution.Forced() && !s.JoinReordering.ByCost() {
		return fmt.Sprintf("%s is on the probe side, and join_distribution_type and join_reordering_strategy together pin the sides", name)
	}
	return fmt.Sprintf("only the build side of a join is broadcast, and no enabled rule builds on %s", name)
}

// whyPartitioned says why a join that could have its build side broadcast does not.
func (q *Inquiry) whyPartitioned(j *plan.HashJoin, build *memo.Group, name string) string {
	s := &q.Settings
	switch {
	case j.Method != plan.PartitionedOnly:
		return q.Otherwise()
	case s.JoinDistribution == settings.Partitioned:
		return "join_distribution_type is PARTITIONED"
	}
	return fmt.Sprintf("%s is about %s, and join_max_broadcast_table_size is %s",
		name, humanize.IBytes(uint64(min(build.Logical().Bytes(), math.MaxInt64))), humanize.IBytes(uint64(s.MaxBroadcastSize)))
}

func (q *Inquiry) whyNoShuffle(keys []props.ColSet) string {
	const mostListed = 8
	together, wanted := false, false
	var offered []string
	for _, g := range q.Search.Memo.Groups() {
		l := g.Logical()
		together = together || hasEach(l.Cols, keys)
		for _, goal := range g.Goals() {
			if want := &goal.Required; slices.ContainsFunc(keys, l.Equal.Closure(props.Cols(want.Keys...)).Intersects) {
				wanted = wanted || spells(want.Keys, keys, l)
				offered = append(offered, "("+q.columns.Namer().List(want.Keys)+")")
			}
		}
	}
	switch {
	case !together:
		return "no result in the memo has those columns together"
	case wanted && !q.hasEnforcer("Hash"):
		return "the Hash enforcer is disabled"
	case wanted && q.Settings.JoinDistribution == settings.Broadcast:
		return "join_distribution_type is BROADCAST"
	case wanted:
		return q.Otherwise()
	}
	reason := "no operator asks for rows partitioned on just those columns"
	slices.Sort(offered)
	if offered = slices.Compact(offered); len(offered) > 0 {
		reason += ". Keys that are asked for include " + strings.Join(offered[:min(len(offered), mostListed)], ", ")
	}
	return reason
}

func (q *Inquiry) whyNoOrder(tree *order, sided bool) string {
	for _, o := range tree.parts() {
		if o.left == nil {
			if reason := q.whyApart(o.pattern); reason != "" {
				return fmt.Sprintf("%v cannot be joined on their own, because %s", o.pattern, reason)
			}
			continue
		}
		has := func(x *memo.Expr, left int) bool {
			return queryJoin(x.Op) != nil && o.has(q.ofGroup(x.Inputs[left]), q.ofGroup(x.Inputs[1-left]))
		}
		joins := q.exprs(func(x *memo.Expr) bool { return has(x, 0) || has(x, 1) })
		runs := func(x *memo.Expr) bool { _, physical := x.Op.(search.Physical); return physical && has(x, 0) }
		switch {
		case len(joins) == 0:
			reason := q.whyApart(o.pattern)
			if reason == "" {
				reason = q.whyNotReordered(q.exprs(func(x *memo.Expr) bool { return o.is(q.ofGroup(x.Group()).tables) })[0].Group(), o.pattern)
			}
			return fmt.Sprintf("%v cannot be joined directly with %v, because %s", o.left.pattern, o.right.pattern, reason)
		case sided && !slices.ContainsFunc(joins, runs):
			return fmt.Sprintf("%v cannot be the build side against %v, because %s", o.right.pattern, o.left.pattern, q.whyNotSwapped(JoinOf(joins[0].Op)))
		}
	}
	return q.Otherwise()
}

// whyApart says why no group combines just the relations of p, or nothing if one does.
func (q *Inquiry) whyApart(p *pattern) string {
	var smallest *memo.Group
	var all set
	for _, g := range q.Search.Memo.Groups() {
		s := q.ofGroup(g).tables
		if all = all.Union(s); p.is(s) {
			return ""
		}
		if p.within(s) && (smallest == nil || s.Len() < q.ofGroup(smallest).tables.Len()) {
			smallest = g
		}
	}
	switch {
	case !p.within(all):
		return "the query does not read a table as often as it is named"
	case smallest == nil:
		return "a CTE holds some of those tables and not the others"
	}
	return q.whyNotReordered(smallest, p)
}

// whyNotReordered says what keeps the joins that compute g from combining p as asked.
func (q *Inquiry) whyNotReordered(g *memo.Group, p *pattern) string {
	named, _ := p.choose(q.ofGroup(g).tables, 0)
	var barrier, rigid *memo.Expr
	var inputs []*memo.Group
	var walk func(g *memo.Group)
	walk = func(g *memo.Group) {
		x, s := g.Exprs()[0], q.ofGroup(g).tables
		switch j := JoinOf(x.Op); {
		case !s.Intersects(named):
			return
		case j == nil && s.SubsetOf(named) && s != named:
			inputs = append(inputs, g)
			return
		case j == nil && !s.SubsetOf(named):
			barrier = x
			return
		case j != nil && j.Kind != plan.Inner:
			rigid = x
		}
		for _, in := range x.Inputs {
			walk(in)
		}
	}
	walk(g)
	switch s := &q.Settings; {
	case barrier != nil:
		return fmt.Sprintf("joins are not moved across the %s over %s",
			cmp.Or(plan.Stage(barrier.Op), barrier.Op.Name()), braced(q.names(q.ofGroup(barrier.Group()).tables)))
	case !s.JoinReordering.ByCost():
		return fmt.Sprintf("join_reordering_strategy is %s", s.JoinReordering)
	case !q.linked(inputs):
		return "no join condition links them, and a cross join is tried only where the query has no other way"
	case rigid != nil:
		return fmt.Sprintf("the %s join of %s with %s would have to move, which could change the result",
			JoinOf(rigid.Op).Kind, q.subject(rigid.Inputs[0]), q.subject(rigid.Inputs[1]))
	case !q.Search.Complete:
		return "the budget ran out before that order was added to the memo"
	}
	return "no enabled rule adds that order"
}

// linked reports whether join conditions on some groups alone connect them all.
func (q *Inquiry) linked(inputs []*memo.Group) bool {
	// parts holds the columns of each set of them that is known to be connected.
	parts := make([]props.ColSet, len(inputs))
	for i, g := range inputs {
		parts[i] = g.Logical().Cols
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
	for _, x := range q.exprs(func(x *memo.Expr) bool { return JoinOf(x.Op) != nil }) {
		j := JoinOf(x.Op)
		for _, k := range j.Keys {
			link(props.Cols(k.Left, k.Right))
		}
		for _, term := range append(slices.Clip(j.Filter), j.Test) {
			link(term.Cols())
		}
	}
	return len(parts) <= 1
}
