package estimate

import (
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

func (s *summary) unnest(u *plan.Unnest, cols props.ColSet) *summary {
	fanout := 1.0
	for _, a := range u.Arrays {
		fanout = max(fanout, s.length(a))
	}
	if u.Left {
		fanout = max(1, fanout)
	}
	rows := clampRows(s.rows * fanout)
	var added []column
	for _, a := range u.Arrays {
		if a.Col != 0 {
			added = append(added, s.elements(a.Expr, fanout).named(a.Col))
		}
	}
	if u.Ordinality != 0 {
		added = append(added, countingColumn(1, math.Ceil(fanout), catalog.BigInt.Type().Width()).named(u.Ordinality))
	}
	l := s.collapse(cols, added...).sourced(props.FromGuess)
	l.rows, l.population, l.combinedRows, l.key, l.numbered = rows, max(rows, l.population*fanout), rows, nil, nil
	for _, a := range u.Arrays {
		if g := s.undone(a.Expr); g != nil && !u.Left {
			l.ungroup(g)
		}
	}
	l.combinations = func(wanted []props.ColID) float64 {
		if !cols.HasAll(wanted) {
			return rows
		}
		return s.Distinct(wanted)
	}
	return l.summary()
}

// elements describes those of an array of some length.
func (s *summary) elements(array *plan.Scalar, length float64) column {
	c := plainColumn(length, array.Type.Elem().Width())
	if array.Func == "generate_series" && len(array.Args) > 1 {
		if from, to := describe(array.Args[0], result{s}), describe(array.Args[1], result{s}); from.single() && to.single() {
			c.Min, c.Max, c.Bounded = min(from.Min, to.Min), max(from.Min, to.Min), true
			return c
		}
	}
	if array.Func == "list_value" && len(array.Args) > 0 && !array.Constant() {
		parts := make([]column, len(array.Args))
		for i, element := range array.Args {
			parts[i] = s.described(element)
		}
		return mixture(parts, slices.Repeat([]float64{s.rows}, len(parts)))
	}
	if array.Constant() {
		return c
	}
	if _, distinct := s.pieces(array); distinct > 0 {
		return plainColumn(distinct, c.Width)
	}
	return guessColumn(clampRows(s.rows*length), c.Width)
}

// length returns how many elements an array has, on average.
func (s *summary) length(array plan.Item) float64 {
	if g := s.undone(array.Expr); g != nil {
		if counted := describe(array.Expr.Args[1], result{s}).aggregated.call.Filter; counted != nil {
			return selectivity(counted, g) * g.input.unthinned / g.groups
		}
		return g.input.unthinned / g.groups
	}
	if e := array.Expr; e.Function().Length != nil && len(e.Args) == 3 && e.Args[0].Type.HasDate() && e.Args[2].Type.Kind == catalog.Interval {
		from, to, step := describe(e.Args[0], result{s}), describe(e.Args[1], result{s}), describe(e.Args[2], result{s})
		if from.single() && to.single() && step.single() && step.Min != 0 {
			return math.Floor((to.Min-from.Min)/step.Min+slack) + 1
		}
	}
	if each, _ := s.pieces(array.Expr); each > 0 {
		return each
	}
	return (&plan.Unnest{Arrays: []plan.Item{array}}).Fanout()
}

// pieces returns into how many the sample shows a column of text to be split, on average, and how
// many different ones there are. Both are zero if it cannot tell.
func (s *summary) pieces(array *plan.Scalar) (each, distinct float64) {
	splits := slices.Contains([]string{"string_split", "str_split", "string_to_array", "split"}, array.Function().Bare())
	if !splits || len(array.Args) != 2 || array.Args[0].Col == 0 || !array.Args[1].IsLiteral() {
		return 0, 0
	}
	own := s.member(array.Args[0].Col)
	if own.leaf == nil {
		return 0, 0
	}
	text := own.leaf.find(array.Args[0].Col)
	v := text.vector()
	if v == nil || len(v.Values) < 2 {
		return 0, 0
	}
	seen, lengths := map[string]int{}, make([]float64, len(v.Values))
	for code := 1; code < len(v.Values); code++ {
		for piece := range strings.SplitSeq(v.Values[code].Text, array.Args[1].Value) {
			seen[piece]++
			lengths[code]++
		}
	}
	for _, code := range v.Codes {
		each += lengths[code] / float64(len(v.Codes))
	}
	// A piece that was seen once stands for others, by the root of how many texts each sampled one does.
	unseen := math.Sqrt(max(1, text.Domain/float64(len(v.Values)-1)))
	for _, times := range seen {
		if distinct++; times == 1 {
			distinct += unseen - 1
		}
	}
	return each, min(distinct, max(1, s.rows*each))
}

// undone returns the grouping whose rows an array brings back, if it counts up to their number.
func (s *summary) undone(array *plan.Scalar) *grouping {
	if array.Func != "generate_series" || len(array.Args) != 2 || array.Args[0].Value != "1" {
		return nil
	}
	if n := describe(array.Args[1], result{s}).aggregated; n != nil && n.call.Func == "count" && len(n.call.Args) == 0 && !n.keepsRows {
		return n.grouping
	}
	return nil
}

// ungroup makes the values of the keys of g as common in a new leaf as they were before it.
func (l *leaf) ungroup(g *grouping) {
	for _, id := range g.keys {
		if c, before := l.find(id), g.input.column(id); c != nil {
			c.shape, c.NullFraction = before.shape, before.NullFraction
		}
	}
	l.renew()
}
