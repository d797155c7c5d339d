package rules

import (
	"iter"
	"math"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// leastDropped is the fewest rows that a filter must be expected to drop in order
// to be in the plan space. It must also drop a share: see [props.RoundDropped].
const leastDropped = 1000

// tiny is how many times smaller than a worker's share of the target a source must
// be for its broadcast to stand in for a filter, and spare the shuffle too.
const tiny = 32

// RuntimeFilter has a join filter either input by the keys of the other:
//
//	HashJoin(a, b)   =>   HashJoin(a filtered by the keys of b, b)
//
// The filter is a requirement on that input, so the search finds where to apply
// it. An input whose unmatched rows matter is never filtered.
func runtimeFilter() Rule {
	return On("RuntimeFilter", func(c *Context, j *plan.HashJoin, in []*memo.Group) {
		if !filtersAtRunTime(&c.Settings) || j.Hot != nil || j.Pooled || j.Drops != [2]*props.RuntimeFilter{} {
			return
		}
		for side := range in {
			target, source := in[side].Logical(), in[1-side].Logical()
			// A source that is the larger input is not built on, where it need not be.
			if !j.Kind.Discards(side) || target.Rows < leastDropped || side == 0 && source.Rows > target.Rows && maySwap(&c.Settings, &j.Join) {
				continue
			}
			keys := strictKeys(j.Keys)
			for _, keys := range [...][]plan.JoinKey{keys, groupingKeys(in[side], side, keys)} {
				if filtering := withFilter(c, j, keys, side, in[side], source); filtering != nil {
					c.Emit(filtering, in...)
				}
			}
		}
	})
}

// filtersAtRunTime reports whether joins may make filters. One cannot reach the
// rows of a materialized exchange, which are written before its join starts.
func filtersAtRunTime(s *settings.Settings) bool {
	return s.RuntimeFilters != settings.Off && s.ExchangeMaterialization != settings.MaterializeAll
}

// groupingKeys returns those of the keys on which a filter can pass the first aggregate or
// window in g, unless that is all of them. The others are its results, as max(t) is in
// (k, t) IN (SELECT k, max(t) ... GROUP BY k).
func groupingKeys(g *memo.Group, side int, keys []plan.JoinKey) (passing []plan.JoinKey) {
	if len(keys) < 2 {
		return nil
	}
	for _, k := range keys {
		f := &props.RuntimeFilter{Keys: []props.ColID{k.Side(side)}}
		for range groupsPassed(g, f) {
			passing = append(passing, k)
			break
		}
	}
	if len(passing) == len(keys) {
		return nil
	}
	return passing
}

// groupsPassed yields the input of each aggregate or window that f can pass at the top
// of g, with the form that f has there.
func groupsPassed(g *memo.Group, f *props.RuntimeFilter) iter.Seq2[*props.Logical, *props.RuntimeFilter] {
	return func(yield func(*props.Logical, *props.RuntimeFilter) bool) {
		for e := written(g); len(e.Inputs) == 1; e = written(e.Inputs[0]) {
			in := e.Inputs[0].Logical()
			if f = search.FilterBelow(e.Op, f, 0, []*props.Logical{in}); f == nil {
				return
			}
			if _, ok := e.Op.(plan.GroupWise); ok && !yield(in, f) {
				return
			}
		}
	}
}

// withFilter returns j with a filter on some keys for one side, or nil if that drops too little.
func withFilter(c *Context, j *plan.HashJoin, keys []plan.JoinKey, side int, filtered *memo.Group, source *props.Logical) *plan.HashJoin {
	if len(keys) == 0 {
		return nil
	}
	target, workers := filtered.Logical(), float64(c.Settings.Workers)
	// A plain region pads several relations only in a long chain, which has the unpadded order too.
	p := c.notes(c.Group()).part
	onTop := !worthEntering(filtered, c.Settings.JoinReordering.ByCost() && j.Kind.Outputs(side) && (!j.Kind.Pads(side) || p != nil && p.region.plain))
	if onTop && side == 0 && j.Method != plan.PartitionedOnly && !j.Kind.Tracks(1) && tiny*workers*source.Rows <= target.Rows {
		return nil
	}
	f := plan.JoinFilter{Source: 1 - side, Keys: keys}
	if cols := f.Cols(f.Source); source.Unique(props.Cols(cols...)) {
		f.Distinct = source.Rows
	} else {
		f.Distinct = source.Distinct(cols)
	}
	matched := matchedShare(c, &j.Join, &f, target, source)
	unmatched := target.Rows * (1 - matched)
	if props.RoundDropped(1-matched) == 0 || unmatched < leastDropped {
		return nil
	}
	// A source that is the smaller input even then is not probed with, where it need not be.
	if kept := target.Rows - unmatched; side == 1 && source.Rows < kept && maySwap(&c.Settings, &j.Join) {
		return nil
	}
	f.BitsPerKey = bloomBits(unmatched / (f.Distinct * workers))
	f.MaxBytes = int64(min(target.Rows*plan.RowOverhead/workers, plan.MaxFilterBytes))
	f.Span = span(c, source, f.Cols(f.Source))
	dropped := props.RoundDropped((1 - matched) * (1 - math.Exp(-bloomRate*float64(f.BitsPerKey))))
	if dropped == 0 {
		return nil
	}
	filtering := *j
	filtering.Makes = new(f)
	filtering.Drops[side] = &props.RuntimeFilter{Keys: f.Cols(side), Dropped: dropped, AboveJoins: onTop}
	if below, key := heavyBelowGroups(filtered, filtering.Drops[side]); below != nil {
		kept := 1 - props.RoundDropped(1-semiShare(c, []plan.JoinKey{{Left: key, Right: f.Cols(f.Source)[0]}}, below, source))
		if kept > 1-dropped {
			filtering.Drops[side].Ungrouped = kept
		}
	}
	return &filtering
}

// heavyBelowGroups returns the input of the lowest aggregate or window in g that f can
// pass, and the key of f there, if that is one column and has heavy values.
func heavyBelowGroups(g *memo.Group, f *props.RuntimeFilter) (below *props.Logical, key props.ColID) {
	if len(f.Keys) > 1 {
		return nil, 0
	}
	for in, there := range groupsPassed(g, f) {
		below, key = in, there.Keys[0]
	}
	if below == nil || len(below.Heavy(key)) == 0 {
		return nil, 0
	}
	return below, key
}

// worthEntering reports whether a filter can gain by going below the top of g. It
// cannot in a scan without partitions, nor in joins whose order can put the source there itself.
func worthEntering(g *memo.Group, reordered bool) bool {
	e := written(g)
	switch op := e.Op.(type) {
	case *plan.Filter, *plan.Project:
		return worthEntering(e.Inputs[0], false)
	case *plan.Scan:
		return !op.PartitionCols().Empty()
	case *plan.Join:
		return !reordered || len(op.Merged) > 0
	default:
		return len(e.Inputs) > 0
	}
}

// strictKeys returns the keys under which NULL matches nothing.
func strictKeys(keys []plan.JoinKey) []plan.JoinKey {
	nullSafe := func(k plan.JoinKey) bool { return k.NullSafe }
	if !slices.ContainsFunc(keys, nullSafe) {
		return keys
	}
	return slices.DeleteFunc(slices.Clone(keys), nullSafe)
}

// matchedShare returns the share of the target's rows whose keys the source has.
func matchedShare(c *Context, j *plan.Join, f *plan.JoinFilter, target, source *props.Logical) float64 {
	// An inner join returns each of them once for each source row with its keys.
	if j.Kind == plan.Inner && len(j.Filter) == 0 && len(f.Keys) == len(j.Keys) {
		return min(1, c.Group().Logical().Rows/target.Rows*f.Distinct/max(1, source.Rows))
	}
	keys := f.Keys
	if f.Source == 0 {
		keys = (&plan.Join{Kind: plan.Semi, Keys: keys}).Mirror().Keys
	}
	return semiShare(c, keys, target, source)
}

// semiShare returns the share of the left rows that have a match on the keys.
func semiShare(c *Context, keys []plan.JoinKey, left, right *props.Logical) float64 {
	return min(1, estimate(c, &plan.Join{Kind: plan.Semi, Keys: keys}, left, right).Rows/left.Rows)
}

// bloomRate is how fast false positives fall: b bits for each key give e^(-b × rate).
const bloomRate = math.Ln2 * math.Ln2

// bloomBits returns the bits for each key at which one more takes as many bytes as
// the false positives that it saves, given the unmatched rows for each copy of a key.
func bloomBits(unmatched float64) int {
	const least, most = 4, 24
	return int(max(least, min(most, math.Round(math.Log(8*plan.RowOverhead*bloomRate*unmatched)/bloomRate))))
}

// span returns the number of values from the least key to the greatest, or zero
// if the keys cannot be counted off.
func span(c *Context, source *props.Logical, keys []props.ColID) float64 {
	if len(keys) > 1 || source.Values == nil || !plan.Countable(c.Columns.Get(keys[0]).Type) {
		return 0
	}
	if values := source.Values.Column(keys[0]); values.Bounded && values.Max-values.Min < 8*plan.MaxFilterBytes {
		return max(1, values.Max-values.Min+1)
	}
	return 0
}
