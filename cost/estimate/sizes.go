package estimate

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// grouping is the groups of an aggregate, or the partitions of a window.
type grouping struct {
	input  *summary
	keys   []props.ColID
	groups float64
	// keepsRows is set for a window, whose results are in every row and not one for each group.
	keepsRows bool
	// order is that of a window.
	order props.Ordering

	once  sync.Once
	sized []size
}

// grouping returns the groups of an aggregate over s, and the calls that its steps stand
// for. Those are nil if the first step is not known.
func (s *summary) grouping(a *plan.Aggregate, groups float64) (*grouping, []plan.AggCall) {
	g := &grouping{input: s, keys: a.Keys, groups: groups}
	if a.Step == plan.Whole {
		return g, a.Calls
	}
	for _, p := range s.partials {
		if p.startsWith(a) {
			g.input = p.input
			return g, p.op.Calls
		}
	}
	return g, nil
}

// startsWith reports whether p is the first step of a, and its last but one.
func (p *partial) startsWith(a *plan.Aggregate) bool {
	merges := func(first, last plan.AggCall) bool { return last.Args[0].Col == first.Col }
	return p.op != nil && p.op.Step == plan.Partial && !p.op.Early && slices.EqualFunc(p.op.Calls, a.Calls, merges)
}

// values implements scope for the arguments of the calls. It forgets what earlier aggregates
// were computed from, or a chain of them would take exponential time.
func (g *grouping) values(id props.ColID) column {
	c := g.input.column(id)
	c.aggregated = nil
	return c
}

// size is the number of rows that a share of the groups have.
type size struct {
	rows, share float64
	// variance is that of the logarithm of rows, among those groups.
	variance float64
}

// sizes describes how many rows the groups have. The rows are taken to fall on the keys'
// combinations at random, each as often as its values are common.
func (g *grouping) sizes() []size {
	// Groups with up to so many rows on average are counted one size at a time.
	const small, withinBand = 12, 0.04
	g.once.Do(func() {
		var exact [3 * small]float64
		bands, rows := g.bands(), g.input.unthinned
		all := drawnWith(bands, 1, rows)
		for _, b := range bands {
			mean := b.share * rows
			if mean > small {
				g.sized = append(g.sized, size{mean, b.values / all, 1/mean + withinBand})
				continue
			}
			share := b.values / all * math.Exp(-mean)
			for n := 1; n < len(exact); n++ {
				share *= mean / float64(n)
				exact[n] += share
			}
		}
		for n, share := range exact {
			if share > leastShare {
				g.sized = append(g.sized, size{rows: float64(n), share: share})
			}
		}
	})
	return g.sized
}

// bands describes how common the keys' combinations are. They are as many as leave the
// expected number of groups.
func (g *grouping) bands() []band {
	s, bands := g.input, []band{{1, 1}}
	for _, key := range g.keys {
		bands = crossBands(bands, s.frequencies(key))
	}
	if slices.ContainsFunc(s.equated, func(b binding) bool { return b.class.multiplies() && !s.among(g.keys, b.id) }) {
		// A join on other keys repeats some groups' rows far more than others'. This
		// guess gives a tenth of the groups seven tenths of the rows.
		bands = crossBands(bands, []band{{60, 0.001}, {30, 0.008}, {9, 0.04}, {1, 0.34}})
	}
	total := 0.0
	for _, b := range bands {
		total += b.values * b.share
	}
	const widest, halvings = 1e15, 16
	multiple, step := 1.0, widest
	for range halvings {
		if step = math.Sqrt(step); drawnWith(bands, multiple, s.unthinned/total) < g.groups {
			multiple *= step
		} else {
			multiple /= step
		}
	}
	for i, b := range bands {
		bands[i] = band{b.values * multiple, b.share / total / multiple}
	}
	return bands
}

// multiplies reports whether c is a class whose members' common values meet, and so
// at least double the rows.
func (c *class) multiplies() bool { return c != nil && c.lift > factorUnit }

// frequencies describes how common the values of a column are, or returns nil if all
// are alike. A sample that was drawn by them knows best, if it is of the member of
// their class that repeats them most.
func (s *summary) frequencies(id props.ColID) []band {
	c, members := s.values(id), s.members(id)
	if members == nil || s.classOf(id).multiplies() {
		return c.bands()
	}
	m := slices.MaxFunc(members, func(a, b member) int { return cmp.Compare(a.leaf.rows/a.Distinct, b.leaf.rows/b.Distinct) })
	stored, ok := m.cells.(*stats.Column)
	if !ok || m.kept < 1 || m.vector() == nil || m.vector().Key == nil && !stored.Sample().Whole() {
		return c.bands()
	}
	return append([]band{{1, c.NullFraction}}, stats.Remember(stored.Sample(), stored, func() []band { return sampledBands(stored) })...)
}

// sampledBands describes the values of a column that was sampled whole or by their hash.
func sampledBands(c *stats.Column) []band {
	var sums banding
	for _, g := range selectAll(c.Sample()).groups(c.Vector()) {
		share := g.rows / c.Sample().Population()
		sums.add(1/share, g.weight, share*g.weight)
	}
	return sums.appendTo(nil, 1)
}
