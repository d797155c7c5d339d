package estimate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

func (s *summary) aggregate(a *plan.Aggregate, shares float64) *summary {
	groups := s.groups(a.Keys)
	if !a.Step.Partial() {
		groups = min(groups, s.rows) // A limit may have dropped the rows of the others.
	}
	rows := groups
	if a.Step.Partial() {
		rows = s.partialGroups(a.Keys, groups, shares)
	}
	results := make([]column, len(a.Calls))
	for i := range a.Calls {
		results[i] = s.describeAggregate(&a.Calls[i], a.Step, groups, rows).named(a.Calls[i].Col)
	}
	if a.Step.Partial() {
		out := s.thinned(rows, a.Keys, shares)
		out.partials[len(out.partials)-1].op = a
		out.attach(extraLeaf(out.rows, results))
		return out
	}
	g, calls := s.grouping(a, groups)
	for i := range calls {
		if picksRow(&calls[i]) {
			results[i] = g.picked(&calls[i], groups, calls[i].Function().SkipsNulls).named(a.Calls[i].Col)
			results[i].selected = true
		}
		if len(a.Keys) > 0 {
			results[i].aggregated = g.result(&calls[i])
			if calls[i].Type.Kind == catalog.Boolean {
				results[i].weighTruth()
			}
		} else if calls[i].Filter == nil && len(calls[i].Args) > 0 {
			results[i].narrowToStatistic(g.result(&calls[i]))
		}
	}
	for _, id := range a.Keys {
		c := s.column(id)
		c.Distinct, c.aggregated, c.opaque = min(c.Distinct, groups), nil, false
		c.shape = s.groupedShape(&c, a.Keys, groups)
		c.NullFraction = s.groupedNulls(&c, a.Keys, groups)
		results = append(results, c)
	}
	l := newLeaf(groups, results)
	l.grouped = true
	if l.key, l.source = a.Keys, max(s.Source(s.rows), props.FromUniform); len(a.Keys) == 0 {
		l.source = props.FromCatalog
	} else if only := s.only(); only != nil && len(a.Keys) == 1 && len(only.filters) == 0 && only.computes == nil && !l.values(a.Keys[0]).guessed {
		l.source = only.source
	}
	l.combinations = func(cols []props.ColID) float64 {
		if slices.ContainsFunc(cols, func(id props.ColID) bool { return !slices.Contains(a.Keys, id) }) {
			return groups
		}
		return s.Distinct(cols)
	}
	if !l.sampleGroups(s.only(), a) && len(a.Keys) > 0 && len(a.Keys) <= mostLinks && len(s.partials) == 0 {
		l.madeFrom(s.passing(a.Keys, a.Keys), true)
	}
	return l.summary()
}

// groups is Distinct for the keys of an aggregate. Whoever groups by a function expects it
// to lump values together, as whoever joins on one does not.
func (s *summary) groups(keys []props.ColID) float64 {
	opaque := func(id props.ColID) bool { m := s.member(id); return m.leaf != nil && m.opaque }
	if !slices.ContainsFunc(keys, opaque) {
		return s.Distinct(keys)
	}
	return max(guessColumn(s.Distinct(keys), 0).Distinct, s.Distinct(slices.DeleteFunc(slices.Clone(keys), opaque)))
}

func (s *summary) describeAggregate(call *plan.AggCall, step plan.Step, groups, rows float64) column {
	typ := call.Type
	if state, ok := call.StateType(); ok && step.Partial() {
		typ = state
	}
	c := plainColumn(groups, typ.Width())
	switch {
	case call.Function().OnEmpty == function.EmptyZero:
		c = plainColumn(min(groups, 2*s.unthinned/groups), typ.Width())
	case len(call.Args) == 0:
	case step == plan.Partial && call.Function().Steps.Grows:
		c.Width = describe(call.Args[0], result{s}).Width * max(1, s.rows/rows)
	case len(call.Args) == 1 && call.Function().Selects:
		if step == plan.Final || step == plan.Intermediate {
			c = s.values(call.Args[0].Col)
		} else {
			c = describe(call.Args[0], result{s})
		}
		if groups == 1 && call.Filter == nil {
			c.narrowToExtreme(plainName(call))
		}
		c.Distinct, c.shape, c.aggregated, c.selected = min(c.Distinct, groups), nil, nil, true
	}
	return c
}

// narrowToExtreme leaves only the bound that a function picks, if it is min or max and the
// column has kept so many of its values that the bound is likely among them.
func (c *column) narrowToExtreme(name string) {
	switch {
	case !c.Bounded || c.Distinct < c.Domain/2:
	case name == "min":
		c.Max, c.Domain = c.Min, 1
	case name == "max":
		c.Min, c.Domain = c.Max, 1
	}
}

// narrowToStatistic leaves only the value of a mean, a deviation or a quantile of all the rows, if statistics tell it.
func (c *column) narrowToStatistic(a *aggregated) {
	var value float64
	ok, share := false, 0.5
	switch name := strings.TrimPrefix(plainName(a.call), function.TrinoPrefix); name {
	case "avg", "stddev", "stddev_samp", "stddev_pop":
		x, known := a.terms("avg")
		if value, ok = x.sum/x.present, known && x.present > 0; name != "avg" {
			value = math.Sqrt(max(0, x.squares/x.present-value*value))
		}
	case "quantile", "quantile_cont", "quantile_disc", "approx_quantile", "approx_percentile":
		v, known := constantValue(a.call.Args[len(a.call.Args)-1])
		if share = v.Number; !known || share < 0 || share > 1 || len(a.call.Order) > 0 && a.call.Order[0].Descending {
			break
		}
		fallthrough
	case "median":
		if of := describe(a.call.Args[0], a.grouping); of.Bounded && !a.call.Type.Nested() {
			value, ok = of.valueAt(share), true
		}
	}
	if ok {
		c.Min, c.Max, c.Bounded = value, value, true
	}
}

// narrowToPlace leaves only the value of the row that follows a share of all the rows in an order.
func (c *column) narrowToPlace(by props.SortKey, share float64) {
	if by.NullsFirst {
		share -= c.NullFraction
	}
	if share /= c.present(); c.aggregated != nil && !c.selected || !(share > 0 && share < 1) {
		return
	}
	if by.Descending {
		share = 1 - share
	}
	switch {
	case c.Bounded:
		value := c.valueAt(share)
		c.Min, c.Max, c.shape = value, value, nil
	case c.shape != nil && len(c.shape.bounds)+len(c.shape.common) > 0:
		c.place, c.shape = share, c.shape.at(share)
	default:
		c.place, c.shape = share, nil
	}
	c.Domain, c.NullFraction = 1, 0
}

// valueAt returns about the value of a bounded column below which a share of its rows lie, common values included.
func (c *column) valueAt(share float64) float64 {
	low, high := c.Min, c.Max
	for range 30 {
		if middle := (low + high) / 2; c.shareBeyond(middle, false, true) < share {
			low = middle
		} else {
			high = middle
		}
	}
	// An equality finds a common value only at its very place.
	if s := c.shape; s != nil && s.scale != stats.Text {
		if i := s.search(stats.Value{Number: low}, false); i < len(s.common) && s.common[i].Number <= high {
			return s.common[i].Number
		}
	}
	return high
}

func (s *summary) markDistinct(m *plan.MarkDistinct, cols props.ColSet) *summary {
	marker := boolColumn(min(1, s.Distinct(m.Keys)/s.rows)).named(m.Marker)
	if s.overgrown() {
		return s.withColumns([]column{marker})
	}
	return s.extended(cols, marker).summary()
}

func (s *summary) expand(e *plan.Expand) *summary {
	sets := float64(max(1, len(e.Sets)))
	columns := []column{countingColumn(0, sets-1, catalog.Integer.Type().Width()).named(e.SetID)}
	if e.Present != 0 {
		columns = append(columns, boolColumn(1).named(e.Present))
	}
	for _, k := range e.Keys {
		lacking := 0.0
		for _, set := range e.Sets {
			if !set.Has(k.Out) {
				lacking++
			}
		}
		columns = append(columns, s.column(k.In).padded(lacking/sets).named(k.Out))
	}
	for id := range e.Pass.All() {
		columns = append(columns, s.column(id))
	}
	l := newLeaf(s.rows*sets, columns).sourced(s.Source(s.rows))
	l.combinations = func(cols []props.ColID) float64 {
		wanted, lists := props.Cols(cols...), make([][]props.ColID, len(e.Sets))
		for i, set := range e.Sets {
			lists[i] = wanted.Intersect(e.Pass).List()
			for _, k := range e.Keys {
				if wanted.Has(k.Out) && set.Has(k.Out) {
					lists[i] = append(lists[i], k.In)
				}
			}
		}
		// The more columns each list may have, the fewer are counted.
		const least, budget = 8, 512
		return max(1, s.summedDistinct(lists, max(least, budget/max(1, len(cols)))))
	}
	return l.summary()
}

// summedDistinct adds up the combinations of each list of columns, of which it counts about
// so many. Any other falls as far short of its bound as the next larger one that is counted.
func (s *summary) summedDistinct(lists [][]props.ColID, most int) (total float64) {
	if len(lists) <= most {
		for _, cols := range lists {
			total += s.Distinct(cols)
		}
		return total
	}
	type bounded struct {
		cols  []props.ColID
		bound float64
	}
	sorted := make([]bounded, len(lists))
	for i, cols := range lists {
		sorted[i] = bounded{slices.Sorted(slices.Values(cols)), 1}
		for _, id := range sorted[i].cols {
			sorted[i].bound = min(s.unthinned, sorted[i].bound*s.Distinct([]props.ColID{id}))
		}
	}
	slices.SortFunc(sorted, func(a, b bounded) int { return cmp.Or(cmp.Compare(b.bound, a.bound), slices.Compare(a.cols, b.cols)) })
	for run := range slices.Chunk(sorted, len(lists)/most+1) {
		share := s.Distinct(run[0].cols) / run[0].bound
		for _, b := range run {
			total += max(1, share*b.bound)
		}
	}
	return total
}

func (s *summary) limit(l *plan.Limit, cols props.ColSet, shares float64) *summary {
	if l.Partial {
		return s.thinned(max(1, float64(l.Count)*shares), nil, 0)
	}
	rows := s.unthinned - float64(l.Offset)
	if l.Count != plan.NoLimit {
		rows = min(rows, float64(l.Count))
	}
	whole := s
	if len(s.partials) > 0 {
		whole = s.copied()
		whole.thinning, whole.partials = 0, nil
		whole.multiply()
	}
	out := whole.collapse(cols)
	if out.rows = clampRows(rows); rows == float64(l.Count) {
		out.source = props.FromCatalog
	}
	for i := range out.columns {
		c := &out.columns[i]
		c.Distinct = max(1, surviving(c.Distinct, whole.rows, out.rows))
	}
	if l.Count == 1 && len(l.Order) > 0 {
		out.find(l.Order[0].Col).narrowToPlace(l.Order[0], (float64(l.Offset)+0.5)/whole.rows)
	}
	if len(l.Order) > 0 && l.Order[0].Descending {
		out.favourLargest(l.Order[0].Col, (out.rows+float64(l.Offset))/whole.rows)
	}
	switch only := whole.only(); {
	case only != nil && len(l.Order) > 0 && l.Order[0].Descending && l.Offset == 0 && only.values(l.Order[0].Col).aggregated != nil:
		out.largestOf(only, l.Order[0].Col)
	case only == nil || !only.joinable():
	case out.rows >= only.rows*(1-slack):
		out.keepSample(only)
	case len(l.Order) > 0 && l.Offset == 0:
		if out.sampled = only.first(l.Order[0], out.rows/only.unsampled); out.sampled != nil {
			out.unsampled, out.origin = out.rows/out.sampled.weight, cmp.Or(only.origin, only)
			out.renew()
		}
	}
	return out.summary()
}

func (s *summary) groupLimit(g *plan.GroupLimit, shares float64) *summary {
	met := surviving(s.Distinct(g.Partition), s.rows, s.rows/shares)
	kept := float64(g.Count)
	// The extremes of a total seldom tie, however many of the others do.
	if g.Func != "row_number" && (len(g.Order) == 0 || s.column(g.Order[0].Col).aggregated == nil) {
		ties := max(1, s.rows/shares/max(1, s.Distinct(g.Order.Cols().With(g.Partition...).List())))
		if g.Func == "rank" && len(g.Order) == 1 && len(g.Partition) == 0 {
			ties = max(ties, s.rows/shares*s.leading(g.Order[0]))
		}
		if kept = max(kept, ties); g.Func == "dense_rank" {
			kept = float64(g.Count) * ties
		}
	}
	kept *= float64(1 + len(g.Also))
	rows := shares * met * kept
	if len(g.Distinct) > 0 { // No final step brings the other groups back.
		return s.corrected(min(s.rows, rows))
	} else if len(g.Partition) > 0 {
		// Most partitions of an uneven key have fewer rows. To keep two of each is about to keep one in each half.
		rows = min(rows, s.partialGroups(g.Partition, s.Distinct(g.Partition), shares*kept))
	}
	return s.thinned(max(1, rows), g.Partition, shares*kept)
}

// leading returns the share of the rows that tie for the first place by a key, if its common values show that.
func (s *summary) leading(key props.SortKey) float64 {
	switch c := s.column(key.Col); {
	case key.NullsFirst && c.NullFraction > 0:
		return c.NullFraction
	case !c.Bounded || !c.shape.uneven():
		return 0
	case key.Descending:
		return c.present() * c.shareBeyond(c.Max, true, true)
	default:
		return c.present() * c.shareBeyond(c.Min, false, true)
	}
}
