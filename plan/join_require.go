package plan

import (
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Require implements [search.Physical]. A join is right in three cases: both
// inputs are whole in one place, the build side is whole wherever a probe row
// is, or both are partitioned alike on some of the keys.
func (j *HashJoin) Require(site *search.Site, want *props.Required) {
	if !unordered(site, want) {
		return
	}
	switch {
	case j.Makes != nil && (want.Lifespans != 0 || want.Kind == props.Replicated):
		return
	case j.Hot != nil:
		j.offerHot(site, want)
		return
	case j.Pooled:
		j.offerPooled(site, want)
		return
	case want.Kind == props.Single || want.Kind == props.Replicated:
		need := needing(want.Distribution)
		need.AsFound = false // The inputs move for the join's own sake.
		j.offer(site, [2]props.Required{need, need})
		return
	}
	a := aligner{site: site, op: j, drops: j.drops(site), join: &j.Join, keys: j.Keys, want: &want.Distribution}
	if j.Test != nil {
		if key, ok := j.NullAwareKey(site.Inputs[0].Cols); ok {
			a.keys, a.nullAware = []JoinKey{key}, true
		}
	}
	canBroadcast := !j.Kind.Tracks(1)
	a.asFound = j.Method == BroadcastOnly && canBroadcast
	if len(a.keys) > 0 || j.Kind == Full {
		a.offerAll()
	}
	// A probe side that stays where it is has no exchange to apply such a filter before.
	if f := j.Drops[0]; f != nil && f.AboveJoins {
		return
	}
	if canBroadcast && (j.Method != PartitionedOnly || len(a.keys) == 0) {
		j.offerBroadcast(site, want.Distribution)
	}
}

// offerBroadcast hands the requirement on to the probe side.
func (j *HashJoin) offerBroadcast(site *search.Site, need props.Distribution) {
	probe := site.Inputs[0]
	switch need.Kind {
	case props.Together:
		var cols props.ColSet
		for c := range site.Out.Closure(props.Cols(need.Keys...)).All() {
			if c = j.probeCol(site, c); c != 0 && !probe.Constant.Has(c) {
				cols = cols.With(c)
			}
		}
		lost := cols.Empty() && len(need.Keys) > 0
		if need.Keys = cols.List(); lost && !inOneBucket(&need, probe) {
			return
		}
	case props.Exact:
		if probe.Cols.HasAll(need.Keys) {
			break
		}
		wanted := need.Keys
		need.Keys = nil
		for _, c := range wanted {
			if c = j.probeCol(site, c); c == 0 {
				return
			}
			need.Keys = append(need.Keys, c)
		}
	default:
	}
	j.offer(site, [2]props.Required{needing(need), needing(props.OnEveryWorker())})
}

// offer offers the join with its filters added to the needs.
func (j *HashJoin) offer(site *search.Site, needs [2]props.Required) {
	drops := j.drops(site)
	needs[0].Filter, needs[1].Filter = drops[0], drops[1]
	site.Offer(j, needs[:]...)
}

// drops returns the filters to require of the inputs. A source that is itself
// filtered from above makes a filter that drops more, and so on along a chain.
func (j *HashJoin) drops(site *search.Site) [2]*props.RuntimeFilter {
	drops := j.Drops
	if f := j.Makes; f != nil && drops[1-f.Source] != nil {
		if keys := site.Inputs[f.Source].Rows * (1 - site.Dropped(f.Source)); keys < f.Distinct {
			finer := *drops[1-f.Source]
			finer.Dropped = props.RoundDropped(1 - (1-finer.Dropped)*keys/f.Distinct)
			drops[1-f.Source] = &finer
		}
	}
	return drops
}

// probeCol returns a column of the probe side that equals output column c, or zero.
func (j *Join) probeCol(site *search.Site, c props.ColID) props.ColID {
	if site.Inputs[0].Cols.Has(c) {
		return c
	}
	if j.Kind == Inner {
		for _, k := range j.Keys {
			if site.Inputs[1].Equal.Same(k.Right, c) {
				return k.Left
			}
		}
	}
	return 0
}

// Require implements [search.Physical]. A merge join is tried only a bucket at
// a time, where stored order can feed it.
func (j *MergeJoin) Require(site *search.Site, want *props.Required) {
	if !plain(site, want) || want.Lifespans == 0 {
		return
	}
	sorted := props.Delivered{Order: j.order(site.Inputs[0], site.Inputs[1])}
	if sorted.SortedBy(want.Order, site.Out) && sorted.GroupedOn(want.Grouped, site.Out) {
		a := aligner{site: site, op: j, join: &j.Join, keys: j.Keys, want: &want.Distribution, sorted: true}
		a.offerAll()
	}
}

// aligner offers the ways to partition both inputs of a join alike so that the
// output meets want. It names keys by their positions in keys.
type aligner struct {
	site *search.Site
	op   search.Physical
	join *Join
	keys []JoinKey
	want *props.Distribution
	// drops are the filters on the inputs.
	drops [2]*props.RuntimeFilter
	// nullAware copies the build side's NULLs to every worker.
	nullAware bool
	// asFound forbids moving the probe side.
	asFound bool
	// sorted asks for both inputs in key order.
	sorted bool
}

func (a *aligner) offerAll() {
	if a.want.Kind == props.Exact {
		a.offerWanted()
		return
	}
	var buffer [maxSingles]int
	usable := a.usableKeys(buffer[:0])
	if len(usable) == 0 && len(a.keys) > 0 {
		return
	}
	for _, f := range a.site.Cluster.Hashes {
		if len(usable) <= 1 {
			a.offer(f, usable)
			continue
		}
		for _, picked := range subsets(slices.Clone(usable)) {
			a.offer(f, picked)
		}
	}
	for side, in := range a.site.Inputs {
		for _, layout := range in.Layouts {
			if layout.Func == nil && len(usable) <= allSubsetsUpTo {
				continue
			}
			picked, ok := a.positions(side, layout.Keys)
			if !ok || slices.ContainsFunc(picked, func(i int) bool { return !slices.Contains(usable, i) }) {
				continue
			}
			for _, f := range functionsFor(a.site.Cluster, layout, a.site.Inputs[1-side].Layouts) {
				a.offer(f, picked)
			}
			if layout.Func == nil {
				a.offerAsSpelt(side, layout.Keys, picked, usable)
			}
		}
	}
	if len(a.keys) > 1 {
		a.offerColocated(usable)
	}
}

// offerColocated offers the keys on which both inputs are stored, where a stored column
// has several keys and its first is not the one that reaches the other input's.
func (a *aligner) offerColocated(usable []int) {
	for _, left := range a.site.Inputs[0].Layouts {
		if left.Func == nil {
			continue
		}
		first, _ := a.positions(0, left.Keys)
		for _, right := range a.site.Inputs[1].Layouts {
			if right.Func == nil || len(left.Keys) != len(right.Keys) {
				continue
			}
			var picked []int
			for k := range left.Keys {
				l, r := a.spelling(0, left.Keys[k]), a.spelling(1, right.Keys[k])
				both := func(i int) bool { return l.is(a.keys[i]) && r.is(a.keys[i]) }
				if at := slices.IndexFunc(usable, both); at >= 0 {
					picked = append(picked, usable[at])
				}
			}
			if len(picked) == len(first) && !slices.Equal(picked, first) {
				for _, f := range functionsFor(a.site.Cluster, left, []props.Partitioning{right}) {
					a.offer(f, picked)
				}
			}
		}
	}
}

// offerAsSpelt offers the keys that are the very columns of a hint, if an
// equivalent key was picked for one. They may differ on the other side.
func (a *aligner) offerAsSpelt(side int, cols []props.ColID, picked, usable []int) {
	spelt := slices.Clone(picked)
	for k, c := range cols {
		if at := slices.IndexFunc(usable, func(i int) bool { return a.keys[i].Side(side) == c }); at >= 0 {
			spelt[k] = usable[at]
		}
	}
	if !slices.Equal(spelt, picked) {
		for _, f := range a.site.Cluster.Hashes {
			a.offer(f, spelt)
		}
	}
}

// usableKeys appends the keys that a partitioning may use and still meet want.
func (a *aligner) usableKeys(out []int) []int {
	var within props.ColSet
	if a.want.Kind == props.Together {
		within = a.site.Out.Closure(props.Cols(a.want.Keys...))
		// Keys that share a column equate more than the output may show.
		if a.chainsKeys() {
			within = a.equated(within)
		}
	}
	for i := range a.keys {
		if a.want.Kind == props.Any || a.carried(i, within) {
			out = append(out, i)
		}
	}
	return out
}

// chainsKeys reports whether the join has several keys, which all hold in each row
// that it returns.
func (a *aligner) chainsKeys() bool {
	return len(a.keys) > 1 && (a.join.Kind == Inner || a.join.Kind == Semi || a.join.Kind == RightSemi)
}

// equated returns cols and the key columns that a chain of keys makes equal to one.
func (a *aligner) equated(cols props.ColSet) props.ColSet {
	left, right := a.site.Inputs[0].Equal, a.site.Inputs[1].Equal
	for before := (props.ColSet{}); before != cols; {
		before, cols = cols, right.Closure(left.Closure(cols))
		for _, k := range a.keys {
			if cols.Has(k.Left) != cols.Has(k.Right) {
				cols = cols.With(k.Left, k.Right)
			}
		}
	}
	return cols
}

// carried reports whether output rows that agree on cols agree on key i.
func (a *aligner) carried(i int, cols props.ColSet) bool {
	key, kind := a.keys[i], a.join.Kind
	for side, in := range a.site.Inputs {
		c := key.Side(side)
		if kind.Outputs(side) && !kind.Pads(side) && (in.Constant.Has(c) || in.Equal.Of(c).Intersects(cols)) {
			return true
		}
	}
	return slices.ContainsFunc(a.join.Merged, func(m Merged) bool {
		return m.Left == key.Left && m.Right == key.Right && cols.Has(m.Col)
	})
}

// offerWanted offers the partitioning that the parent names, if the join's keys spell it.
func (a *aligner) offerWanted() {
	kind, want := a.join.Kind, a.want
	if len(want.Keys) == 0 {
		if len(a.keys) == 0 {
			a.offer(want.Func, nil)
		}
		return
	}
	var buffer [maxSingles]int
	// In each view of the output, all the keys are read from one source.
	for _, view := range [...]int{0, 1, bothSides, mergedCols} {
		switch {
		case view == bothSides && kind != Inner, view == mergedCols && len(a.join.Merged) == 0:
			continue
		case view < bothSides && (kind == Inner || !kind.Outputs(view) || kind.Pads(view) && want.Nulls == props.NullsTogether):
			continue
		}
		picked := buffer[:0]
		for _, c := range want.Keys {
			picked = append(picked, a.position(view, c))
		}
		if !slices.Contains(picked, -1) {
			a.offer(want.Func, picked)
			a.offerVariants(view, picked)
			return
		}
	}
}

// offerVariants offers picked with one key replaced by another that has the
// same wanted column, as in a = x AND b = x. The inputs may be placed by either.
func (a *aligner) offerVariants(view int, picked []int) {
	for k, first := range picked[:min(len(picked), maxVaried)] {
		equal, wanted := props.ColSet{}, a.spelling(view, a.want.Keys[k])
		if a.chainsKeys() {
			equal = a.equated(props.Cols(a.keys[first].Left))
		}
		for i, key := range a.keys {
			if i != first && (equal.Has(key.Left) || wanted.is(key)) {
				picked[k] = i
				a.offer(a.want.Func, picked)
			}
		}
		picked[k] = first
	}
}

// The views of a join's keys, after those of input 0 and input 1.
const (
	bothSides = 2 + iota
	mergedCols
)

// spelling is a column in a view, with those that may stand for it in a key's two sides.
type spelling struct {
	col         props.ColID
	left, right props.ColSet
	merged      []Merged
}

func (a *aligner) spelling(view int, c props.ColID) spelling {
	s := spelling{col: c}
	if view == mergedCols {
		s.merged = a.join.Merged
	}
	if view == 0 || view == bothSides {
		s.left = a.site.Inputs[0].Equal.Of(c)
	}
	if view == 1 || view == bothSides {
		s.right = a.site.Inputs[1].Equal.Of(c)
	}
	return s
}

// is reports whether key is the column.
func (s *spelling) is(key JoinKey) bool {
	return s.left.Has(key.Left) || s.right.Has(key.Right) || slices.Contains(s.merged, Merged{Col: s.col, Left: key.Left, Right: key.Right})
}

// position returns the first key that is column c in a view, or -1.
func (a *aligner) position(view int, c props.ColID) int {
	s := a.spelling(view, c)
	return slices.IndexFunc(a.keys, s.is)
}

func (a *aligner) positions(side int, cols []props.ColID) ([]int, bool) {
	picked := make([]int, len(cols))
	for i, c := range cols {
		picked[i] = a.position(side, c)
	}
	return picked, !slices.Contains(picked, -1)
}

// offer asks both inputs to be partitioned by f on the picked keys.
func (a *aligner) offer(f *props.Bucketing, picked []int) {
	lifespans := a.want.Lifespans
	if lifespans != 0 && (f == nil || f.Buckets != int(lifespans)) {
		return
	}
	// NULL keys match nothing, so they may be anywhere, unless a key is
	// null-safe or they reach a parent that wants them together.
	nullSafe := slices.ContainsFunc(picked, func(i int) bool { return a.keys[i].NullSafe })
	parentCares := a.want.Keyed() && a.want.Nulls == props.NullsTogether
	cols := make([]props.ColID, 2*len(picked))
	var needs [2]props.Required
	for side := range needs {
		need := &needs[side]
		need.Kind, need.Func, need.Lifespans = props.Exact, f, lifespans
		need.Filter = a.drops[side]
		need.Streamed = a.site.Cluster.AlwaysMaterialize && (a.join.Kind == Semi || a.join.Kind == Mark)
		need.Keys = cols[side*len(picked):][:len(picked):len(picked)]
		for k, i := range picked {
			need.Keys[k] = a.keys[i].Side(side)
		}
		if !nullSafe && (!parentCares || !a.join.Kind.Tracks(side)) {
			need.Nulls = props.NullsAnywhere
		}
		if a.sorted {
			need.Order = props.Ascending(a.join.KeyCols(side)...)
		}
	}
	needs[0].AsFound = a.asFound
	if a.nullAware {
		needs[1].Nulls = props.NullsEverywhere
	} else {
		a.site.Offer(a.op, needs[:]...)
	}
	// A build side that arrives all at once can serve every lifespan.
	if a.nullAware || lifespans != 0 && !a.sorted && !a.join.Kind.Tracks(1) {
		needs[1].Lifespans = 0
		a.site.Offer(a.op, needs[:]...)
	}
}
