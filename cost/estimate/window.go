package estimate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

func (s *summary) window(w *plan.Window, cols props.ColSet) *summary {
	g := &grouping{input: s, keys: w.Partition, groups: s.Distinct(w.Partition), keepsRows: true, order: w.Order}
	results := make([]column, len(w.Calls))
	var uniform, tied props.ColSet
	for i := range w.Calls {
		call := &w.Calls[i]
		same := sameInPartition(w, call)
		if results[i] = g.describe(call, same).named(call.Col); same {
			uniform = uniform.With(call.Col)
		} else if sameInPeers(call) {
			tied = tied.With(call.Col)
			results[i].shareAmong(g.ties(), call)
		}
	}
	if s.overgrown() {
		return s.withColumns(results)
	}
	l := s.extended(cols, results...)
	if at := slices.IndexFunc(w.Calls, func(c plan.WindowCall) bool { return c.Function().Bare() == "row_number" }); at >= 0 {
		l.numbered = append(slices.Clip(w.Partition), w.Calls[at].Col)
	}
	below, belowCols, rows := l.below, l.belowCols, l.rows
	l.combinations = func(wanted []props.ColID) float64 {
		set := props.Cols(wanted...)
		if set.Intersects(uniform) {
			set = set.Minus(uniform).With(w.Partition...)
		}
		if set.Intersects(tied) {
			set = set.Minus(tied).With(w.Partition...).Union(w.Order.Cols())
		}
		switch {
		case set.SubsetOf(belowCols):
			return below.Distinct(set.List())
		case set.SubsetOf(cols):
			return s.Distinct(set.List())
		}
		return rows
	}
	// A partial step may have thinned the rows, but only for a filter on the results.
	if len(s.leaves) == 1 && len(s.bare)+len(s.equated)+len(s.conditions) == 0 && s.leaves[0].sampled != nil {
		l.keepSample(s.leaves[0])
		l.unsampled = l.unsampled * l.rows / s.leaves[0].rows
	}
	return l.summary()
}

// sameInPartition reports whether a call gives all the rows of a partition one value.
func sameInPartition(w *plan.Window, call *plan.WindowCall) bool {
	fromFirst, toLast := w.Spans(call)
	framed := call.Function().Kind != function.Window || call.Func == "last_value" || call.Func == "nth_value"
	return fromFirst && (call.Func == "first_value" || framed && toLast)
}

// sameInPeers reports whether a call gives one value to the rows that tie in the window's order.
func sameInPeers(call *plan.WindowCall) bool {
	if f := call.Function(); f.Kind == function.Window {
		return slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist"}, f.Bare())
	}
	return call.Frame == nil || call.Frame.Unit != plan.Rows && call.Frame.Exclude == ""
}

// ties returns how many rows of a partition share a place in the window's order, or 1 if
// hardly any do. The extremes of a total seldom tie, however many of the others do.
func (g *grouping) ties() float64 {
	const several = 1.5
	s := g.input
	if len(g.order) == 0 || s.values(g.order[0].Col).aggregated != nil {
		return 1
	}
	if ties := s.unthinned / s.Distinct(g.order.Cols().With(g.keys...).List()); ties >= several {
		return ties
	}
	return 1
}

// shareAmong describes the results of a call if so many rows have each.
func (c *column) shareAmong(ties float64, call *plan.WindowCall) {
	if ties == 1 || call.Function().Selects {
		return
	}
	c.Distinct, c.Domain = max(1, c.Distinct/ties), max(1, c.Domain/ties)
	if call.Function().Bare() == "dense_rank" {
		c.Max = math.Ceil(c.Domain)
	}
}

// describe returns the values of a call over the partitions, each of which may have the same in all its rows.
func (g *grouping) describe(call *plan.WindowCall, same bool) column {
	if call.Func == "count" && len(call.Args) == 0 && call.Filter == nil && !same && (call.Frame == nil || *call.Frame == upToRow(call.Frame.Unit)) {
		call = &plan.WindowCall{Func: "row_number", Type: call.Type}
	}
	s, width := g.input, call.Type.Width()
	values, each := s.rows, math.Ceil(s.rows/g.groups)
	if same {
		values = g.groups
	}
	whole := &plan.AggCall{Func: call.Func, Args: call.Args, Distinct: call.Distinct, Filter: call.Filter, Type: call.Type}
	c, skipsNulls := plainColumn(values, width), call.IgnoreNulls || call.Function().SkipsNulls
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
		if c = g.picked(whole, values, skipsNulls); len(call.Args) < 3 {
			c = c.padded(min(1, g.groups/s.rows)) // Each partition has a first row, and a last.
		}
		return c
	case picksRow(whole):
		c = g.picked(whole, values, skipsNulls)
	case call.Function().Selects && len(call.Args) == 1:
		// The extremes are not spread as the values are.
		if c = g.picked(whole, values, skipsNulls); values == 1 && call.Filter == nil {
			c.narrowToExtreme(plainName(whole))
		}
		c.shape = nil
	}
	if len(g.keys) > 0 && (same || call.Function().Ranks) {
		c.aggregated = g.result(whole)
	}
	return c
}

// upToRow returns the frame of a running total.
func upToRow(unit plan.FrameUnit) plan.Frame {
	return plan.Frame{Unit: unit, Start: plan.Bound{Side: plan.Preceding}, End: plan.Bound{Side: plan.CurrentRow}}
}

// picksRow reports whether a call returns its first argument in one of the rows,
// and does not pick that row for being least or greatest in it.
func picksRow(call *plan.AggCall) bool {
	switch strings.TrimPrefix(plainName(call), function.TrinoPrefix) {
	case "first_value", "last_value", "nth_value", "first", "last", "any_value", "arbitrary", "mode":
		return true
	case "arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by", "arg_min_null", "arg_max_null", "arg_min_nulls_last", "arg_max_nulls_last":
		return len(call.Args) == 2 // With a third it returns a list.
	}
	return false
}

// picked describes the first argument of a call in so many rows, drawn at random.
// A call that skips NULLs gives one only if it finds nothing else.
func (g *grouping) picked(call *plan.AggCall, rows float64, skipsNulls bool) column {
	c := describe(call.Args[0], g)
	c.Distinct, c.cells, c.literal, c.favoured = min(c.Distinct, rows), nil, nil, 0
	if skipsNulls && c.NullFraction > 0 && c.NullFraction < 1 {
		present := c.present()
		c.NullFraction = math.Pow(c.NullFraction, g.result(call).apart()(g.input.rows/g.groups))
		c.truth *= c.present() / present
	}
	return c
}

// rankBelow gives the share of a partition's rows that rank before the constant of t,
// or at it too.
func (a *aggregated) rankBelow(t test, orEqual bool) func(size) float64 {
	v, ok := constantValue(t.against[0])
	if !ok {
		return nil
	}
	rows := math.Floor(between(v.Number, orEqual))
	switch name := a.call.Function().Bare(); {
	case name == "dense_rank":
		rows *= a.ties()
	case name == "rank" && rows >= 1:
		rows = max(rows, a.ties())
	}
	return func(s size) float64 { return clampShare(rows / s.rows) }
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
		if l.key = g.keys; l.sampled == nil && len(g.keys) > 0 && len(g.keys) <= mostLinks && len(g.input.partials) == 0 {
			l.madeFrom(g.input.passing(g.keys, g.keys), true)
		}
	}
}

// placeRanked says where the values of a window's first sort key lie, if a leaf has only
// a few rows from the start of each partition.
func (l *leaf) placeRanked(rank *aggregated) {
	const few = 0.125
	if len(rank.order) == 0 || rank.high.rows > few {
		return
	}
	if c := l.find(rank.order[0].Col); c != nil {
		if c.place = rank.high.rows; rank.order[0].Descending {
			c.place = 1 - c.place
		}
	}
}
