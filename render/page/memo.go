package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir/weir/explain"
	"github.com/weir/weir/memo"
)

// What a page holds of a memo: goals besides the winner's, losers of each goal,
// and expressions of each group besides those that a choice names.
const (
	mostGoals  = 600
	mostLosers = 12
	mostExprs  = 24
)

// bounded fills in the bounds that f leaves open.
func bounded(f explain.Filter, winner *memo.Node) explain.Filter {
	goals := mostGoals
	for range winner.All() {
		goals++
	}
	f.MaxGoals, f.MaxLosers = cmp.Or(f.MaxGoals, goals), cmp.Or(f.MaxLosers, mostLosers)
	return f
}

// excerpt is a described memo, less the expressions that there is no room for.
type excerpt struct {
	*explain.Memo
	OmittedExprs map[memo.GroupID]int `json:"omitted_exprs"`
}

func excerptOf(m *explain.Memo) excerpt {
	e := excerpt{m, map[memo.GroupID]int{}}
	for i := range m.Groups {
		g := &m.Groups[i]
		named := map[memo.ExprID]bool{}
		for _, goal := range g.Goals {
			for _, c := range goal.Choices {
				if c.Expr != nil {
					named[*c.Expr] = true
				}
			}
		}
		others := 0
		g.Exprs = slices.DeleteFunc(g.Exprs, func(x explain.Expr) bool {
			if named[x.ID] {
				return false
			}
			others++
			return others > mostExprs
		})
		if others > mostExprs {
			e.OmittedExprs[g.ID] = others - mostExprs
		}
	}
	return e
}

// links leads from a plan's operators into the memo.
type links struct {
	described *explain.Memo
	groups    []*memo.Group
}

func linksTo(m *memo.Memo, described *explain.Memo) links { return links{described, m.Groups()} }

// of returns where the rows of n are in the memo, or zeros. An operator that the
// search did not place, such as one of greedy's, has no goal. It goes with the
// group that has its columns and its estimate, which both planners share.
func (l links) of(n *memo.Node) (memo.GroupID, explain.GoalID) {
	if n.Goal != nil && slices.Contains(l.groups, n.Goal.Group()) {
		return n.Goal.Group().ID(), l.described.GoalID(n.Goal)
	}
	for _, g := range l.groups {
		if rows := g.Logical(); rows.Cols == n.Logical.Cols && !rows.Cols.Empty() && math.Abs(rows.Rows-n.Logical.Rows) <= 1e-6*rows.Rows {
			return g.ID(), 0
		}
	}
	return 0, 0
}
