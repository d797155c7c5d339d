package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
)

// picked returns the most values that a CASE has, where its conditions pick the values of its results,
// as in CASE WHEN id IN (SELECT ... LIMIT 10) THEN name ELSE 'Other' END.
func (s *summary) picked(e *plan.Scalar) (values float64) {
	if !e.Args[len(e.Args)-1].Constant() {
		return maxRows
	}
	for i := 1; i < len(e.Args); i += 2 {
		when, then := e.Args[i-1], e.Args[i]
		if then.Col == 0 {
			if !then.Constant() {
				return maxRows
			}
			values++
			continue
		}
		c := s.column(then.Col)
		if when.Cols().Len() == 1 && when.Cols().Has(then.Col) {
			narrow(&c, when)
		}
		values += min(c.Distinct, s.markedValues(when, then))
	}
	return values + 1
}

// markedValues returns the values of the right input of the join whose mark is when, if its key determines a column.
func (s *summary) markedValues(when, column *plan.Scalar) float64 {
	at := slices.IndexFunc(s.conditions, func(c *condition) bool { return when.Col != 0 && c.probe != nil && c.probe.mark == when.Col })
	if at < 0 || len(s.conditions[at].probe.keys) != 1 {
		return maxRows
	}
	p, l := s.conditions[at].probe, s.member(column.Col).leaf
	isKey := func(m member) bool { return m.leaf == l && m.Distinct >= l.rows*(1-slack) }
	if key := p.keys[0]; s.same(key.Left, column.Col) || slices.ContainsFunc(s.members(key.Left), isKey) {
		return p.right.values(key.Right).Distinct
	}
	return maxRows
}
