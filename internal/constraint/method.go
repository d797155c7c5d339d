package constraint

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// method is a way to run a join.
type method struct {
	// name follows "a".
	name string
	is   func(c *memo.Choice) bool
	// limit says when it can be had.
	limit string
}

var (
	anyMethod = method{name: "join", is: func(*memo.Choice) bool { return true }}
	hashed    = method{"hash join", isHashed, "a hash join needs an equality between its sides"}
	merged    = method{
		"merge join", func(c *memo.Choice) bool { _, ok := c.Op.(*plan.MergeJoin); return ok },
		"a merge join is tried only for an inner or left join of tables whose buckets are sorted by its keys, a bucket at a time",
	}
	nestedLoop = method{
		"nested loop", func(c *memo.Choice) bool { return !hasKeys(c) },
		"a join is a nested loop only if it has no equality between its sides",
	}
	partitioned = method{"partitioned join", isPartitioned, "a partitioned join needs an equality between its sides, and several workers"}
	// shuffledHash is Spark's name.
	shuffledHash = method{
		"partitioned hash join", func(c *memo.Choice) bool { return isHashed(c) && isPartitioned(c) }, partitioned.limit,
	}
)

func hasKeys(c *memo.Choice) bool {
	j := JoinOf(c.Op)
	_, nullAware := j.NullAwareKey(c.Inputs[0].Group().Logical().Cols)
	return len(j.Keys) > 0 || nullAware
}

func isHashed(c *memo.Choice) bool {
	_, ok := c.Op.(*plan.HashJoin)
	return ok && hasKeys(c)
}

func isPartitioned(c *memo.Choice) bool {
	return c.Inputs[1].Required.Placement().Place == props.Spread
}

// makes reports whether a choice is a join by m that has just the relations of p.
func (r *Relations) makes(p *pattern, m method) func(*memo.Goal, *memo.Choice) bool {
	return func(g *memo.Goal, c *memo.Choice) bool {
		return queryJoin(c.Op) != nil && p.is(r.ofGoal(g).tables) && m.is(c)
	}
}

// joinBy asks for p to be joined with no other relation, the last join by m.
func (r *Relations) joinBy(p *pattern, m method) *Condition {
	reason := func(q *Inquiry) string {
		if why := q.whyApart(p); why != "" {
			return why
		}
		return q.whyNoMethod(m)
	}
	return &Condition{r.step(p, r.makes(p, m)), "makes " + p.String() + " by a " + m.name, reason}
}

// notBy forbids the last join of p to be by m.
func (r *Relations) notBy(p *pattern, m method) *Condition {
	never := &nowhere{r, r.makes(p, m), func(s *source) bool { return p.within(s.below) }}
	return &Condition{never, "does not make " + p.String() + " by a " + m.name, func(*Inquiry) string {
		return "no other method can run that join, and no other order avoids it"
	}}
}

// feeds asks for a join by m that has p alone on one side, or on its build side.
func (r *Relations) feeds(p *pattern, m method, build bool) *Condition {
	is := func(_ *memo.Goal, c *memo.Choice) bool {
		return queryJoin(c.Op) != nil && (p.is(r.ofGoal(c.Inputs[1]).tables) || !build && p.is(r.ofGoal(c.Inputs[0]).tables)) && m.is(c)
	}
	text := "gives " + p.String() + " to a " + m.name
	if build {
		text += " to build on"
	}
	return &Condition{r.step(p, is), text, func(q *Inquiry) string { return q.whyNotFed(p, m, build) }}
}
