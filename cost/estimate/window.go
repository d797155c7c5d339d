package estimate

import (
	"math"
	"strconv"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

func (s *summary) window(w *plan.Window, cols props.ColSet) *summary {
	g := &grouping{input: s, keys: w.Partition, groups: s.Distinct(w.Partition), keepsRows: true}
	results := make([]column, len(w.Calls))
	for i := range w.Calls {
		results[i] = g.describe(&w.Calls[i], len(w.Order) > 0).named(w.Calls[i].Col)
	}
	l := s.extended(cols, results...)
	// A partial step may have thinned the rows, but only for a filter on the results.
	if len(s.leaves) == 1 && len(s.bare)+len(s.equated)+len(s.conditions) == 0 && s.leaves[0].sampled != nil {
		l.keepSample(s.leaves[0])
		l.unsampled = l.unsampled * l.rows / s.leaves[0].rows
	}
	return l.summary()
}

// describe returns the values of a call over the partitions.
func (g *grouping) describe(call *plan.WindowCall, ordered bool) column {
	s, width := g.input, call.Type.Width()
	c, each := plainColumn(s.rows, width), math.Ceil(s.rows/g.groups)
	switch name := call.Func; {
	case call.Function().Ranks:
		c = countingColumn(1, each, width)
	case name == "percent_rank" || name == "cume_dist":
		c.Min, c.Max, c.Bounded = 0, 1, true
		return c
	case name == "ntile" && call.Args[0].IsLiteral():
		tiles, _ := strconv.ParseFloat(call.Args[0].Value, 64) // NULL gives one value
		return countingColumn(1, max(1, min(tiles, each)), width)
	case name == "lag" || name == "lead":
		c = newColumn(describe(call.Args[0], result{s}).ColumnEstimate)
		if len(call.Args) < 3 {
			c = c.padded(min(1, g.groups/s.rows)) // Each partition has a first row, and a last.
		}
		return c
	case !ordered && call.Frame == nil:
		c = plainColumn(g.groups, width)
	default:
		return c
	}
	if len(g.keys) > 0 {
		c.aggregated = g.result(&plan.AggCall{Func: call.Func, Args: call.Args, Distinct: call.Distinct, Filter: call.Filter, Type: call.Type})
	}
	return c
}

// rankBelow gives the share of a partition's rows that rank before the constant of t,
// or at it too.
func rankBelow(t test, orEqual bool) func(size) float64 {
	v, ok := constantValue(t.against[0])
	if !ok {
		return nil
	}
	return func(s size) float64 { return clampShare(math.Floor(between(v.Number, orEqual)) / s.rows) }
}

// keepFirst describes the keys of a leaf that has only the first rows of each partition:
// all their values are left, and none is common any more.
func (l *leaf) keepFirst(g *grouping) {
	for _, id := range g.keys {
		if c := l.find(id); c != nil && c.kept == 1 {
			all := g.input.column(id)
			c.Distinct, c.shape = min(all.Distinct, l.rows), g.input.groupedShape(&all, g.keys, g.groups)
			c.NullFraction = min(c.NullFraction, g.input.groupedNulls(&all, g.keys, g.groups))
		}
	}
	if l.rows < 1.01*g.groups && l.has(props.Cols(g.keys...)) {
		l.key = g.keys
	}
}
