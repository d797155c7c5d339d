package estimate

import (
	"cmp"
	"slices"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// A sample that is whole, or drawn by a key, knows how many rows each of its values of that key has.
// So it can tell which groups a test of their count keeps, and a join with those can be measured.

// sampledGroup is one value of the key.
type sampledGroup struct {
	code uint16
	// rows is its count, and weight how many groups it stands for.
	rows, weight float64
}

// sampledGroups returns the groups that the sample shows, if a is a count of their rows and l has their key.
func (l *leaf) sampledGroups(a *aggregated) []sampledGroup {
	if a == nil || a.keepsRows || len(a.keys) != 1 || l.find(a.keys[0]) == nil || len(l.filters) > 0 ||
		plainName(a.call) != "count" || a.call.Filter != nil || a.call.Distinct || !a.countsRows() {
		return nil
	}
	input := a.input.only()
	if input == nil || !input.joinable() || input.unsampled < 1-slack {
		return nil
	}
	v := input.find(a.keys[0]).vector()
	if v == nil || v.Key == nil && !input.sampled.sample.Whole() {
		return nil
	}
	return input.sampled.groups(v)
}

// groups returns the values of a column in the selected rows. It must be sampled whole or by its hash.
func (s *selection) groups(v *stats.Vector) (groups []sampledGroup) {
	weights := s.sample.Weights()
	if v.Key != nil {
		weights = v.Key.Within
	}
	counts := make([]float64, len(v.Values))
	for _, row := range s.rows {
		counts[v.Codes[row]] += float64(weights[row])
	}
	for code := 1; code < len(counts); code++ {
		chance := 1.0
		if v.Key != nil {
			chance = float64(v.Key.Chance[code])
		}
		if counts[code] > 0 && chance > 0 {
			groups = append(groups, sampledGroup{uint16(code), counts[code], 1 / chance})
		}
	}
	return groups
}

// countsRows reports whether a count has no argument, or a column without NULLs.
func (a *aggregated) countsRows() bool {
	return len(a.call.Args) == 0 || a.call.Args[0].Col != 0 && a.values(a.call.Args[0].Col).NullFraction == 0
}

// bySize applies a test of the groups' count, if the sample can try it.
func (l *leaf) bySize(s *plan.Scalar) (*leaf, bool) {
	if s.Cols().Len() != 1 {
		return nil, false
	}
	a, passes := l.values(s.Cols().First()).aggregated, valueTest(s)
	groups := l.sampledGroups(a)
	if len(groups) == 0 || passes == nil {
		return nil, false
	}
	found := evidence{unit: l.rows/float64(len(groups)) - 1}
	groups = slices.DeleteFunc(groups, func(g sampledGroup) bool { return !passes(number(float64(int64(g.rows + 0.5))).Value) })
	for _, g := range groups {
		found.add(float32(g.weight), float32(1/g.weight))
	}
	out := l.narrowed([]*plan.Scalar{s})
	// Few of a value's rows are drawn, so after a filter its count is only rough.
	if input := a.input.only(); input.sampled.passes == nil || input.sampled.sample.Whole() {
		out = out.resized(min(l.rows, found.correct(out.rows))).sourced(props.FromSample)
	}
	return out.madeOfGroups(a, groups), true
}

// largestOf tells a new leaf, which has the groups of all that are greatest in a column, which those are.
func (l *leaf) largestOf(all *leaf, by props.ColID) {
	a := all.values(by).aggregated
	groups := all.sampledGroups(a)
	slices.SortStableFunc(groups, func(a, b sampledGroup) int { return cmp.Compare(b.rows, a.rows) })
	taken := 0
	for left := l.rows; taken < len(groups) && left > 0; taken++ {
		left -= groups[taken].weight
	}
	if taken > 0 && l.find(a.keys[0]) != nil {
		l.madeOfGroups(a, groups[:taken])
	}
}

// madeOfGroups gives a new leaf the sampled rows of some groups as its inside.
func (l *leaf) madeOfGroups(a *aggregated, groups []sampledGroup) *leaf {
	l.sampled, l.inside, l.find(a.keys[0]).Distinct = nil, nil, l.rows
	if len(groups) == 0 {
		return l.renew()
	}
	input := a.input.only()
	v := input.find(a.keys[0]).vector()
	taken, all, count := make([]bool, len(v.Values)), 0.0, 0.0
	for _, g := range groups {
		taken[g.code], all, count = true, all+g.rows*g.weight, count+g.weight
	}
	rows := input.resized(min(all, input.rows))
	rows.sampled = newSelection(input.sampled.sample, slices.DeleteFunc(slices.Clone(input.sampled.rows), func(row uint16) bool { return !taken[v.Codes[row]] }))
	rows.unsampled, rows.origin = 1, cmp.Or(input.origin, input)
	key := rows.find(a.keys[0])
	key.Distinct, key.NullFraction, key.shape, key.favoured = min(count, key.Domain), 0, nil, l.find(key.id).favoured
	return l.renew().madeFrom(rows.renew().summary().passing(a.keys, a.keys), true)
}
