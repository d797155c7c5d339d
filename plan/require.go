package plan

import (
	"errors"
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// This file holds what the Require and Deliver methods of many operators share.

var errNotRepeatable = errors.New("its input is on every worker, and the copies of its output could differ")

// plain reports whether want is something that an ordinary operator might
// deliver. Rows with copied NULLs or hot keys come only from an exchange, and an
// operator runs on every worker only if all below it can.
func plain(site *search.Site, want *props.Required) bool {
	return len(want.Extra) == 0 && want.Nulls != props.NullsEverywhere && want.Kind != props.Skewed &&
		(want.Kind != props.Replicated || site.Out.Replicable)
}

// unordered is [plain] for an operator that keeps no order.
func unordered(site *search.Site, want *props.Required) bool {
	return !want.Local() && plain(site, want)
}

// needing returns the requirement that asks for d alone.
func needing(d props.Distribution) props.Required { return props.Required{Distribution: d} }

// passThrough offers op as an operator that leaves each row where and in the
// order it was. wide describes the columns of its input and output together.
func passThrough(site *search.Site, op search.Physical, want *props.Required, wide *props.Logical) {
	if plain(site, want) {
		passKeeping(site, op, want, wide, nil)
	}
}

// passRows is [passThrough] for an operator that only drops rows, or drops and adds
// columns. It keeps portable properties too.
func passRows(site *search.Site, op search.Physical, want *props.Required, wide *props.Logical) {
	if len(want.Extra) == 0 {
		passThrough(site, op, want, wide)
		return
	}
	rest := *want
	rest.Extra = nil
	if plain(site, &rest) && len(props.Kept(want.Extra, site.Inputs[0].Cols.Intersect(site.Out.Cols))) == len(want.Extra) {
		passKeeping(site, op, &rest, wide, want.Extra)
	}
}

// keptRows is the Deliver of an operator that requires by [passRows] and outputs cols.
func keptRows(in *Node, wide *props.Logical, cols props.ColSet) props.Delivered {
	d := in.Delivered.Restrict(wide, cols)
	d.Extra = props.Kept(in.Delivered.Extra, cols)
	return d
}

func passKeeping(site *search.Site, op search.Physical, want *props.Required, wide *props.Logical, extra []props.Property) {
	in := site.Inputs[0]
	need := props.Required{Distribution: want.Distribution, Extra: extra}
	if p, ok := op.(search.Placeholder); ok {
		need.Bare = p.HoldsPlace(in)
	}
	var ok bool
	if need.Grouped, ok = respell(want.Grouped, wide, in.Cols); !ok {
		return
	}
	if need.Order, ok = respellOrder(want.Order, wide, in.Cols); !ok {
		return
	}
	switch want.Kind {
	case props.Together:
		if need.Keys, ok = determined(want.Keys, wide, in); ok || inOneBucket(&need.Distribution, in) {
			site.Offer(op, need)
		}
	case props.Exact:
		for _, keys := range spellings(want.Keys, wide, in) {
			need.Keys = keys
			site.Offer(op, need)
		}
	default:
		site.Offer(op, need)
	}
}

// inOneBucket is for a need to be together that has no key left in the input.
// Rows are still together if a filter has fixed their bucket, or they were hashed on
// a constant, so it asks for them as they are found. It fails if neither can be so.
func inOneBucket(need *props.Distribution, in *props.Logical) bool {
	need.AsFound = true
	return len(in.BucketCounts) > 0 || in.ConstantKey
}

// determined returns the columns of in on which rows agree if they agree on
// keys. It fails if keys vary and none of those does.
func determined(keys []props.ColID, wide, in *props.Logical) ([]props.ColID, bool) {
	cols := wide.Closure(props.Cols(keys...)).Intersect(in.Cols).Minus(in.Constant)
	return cols.List(), !cols.Empty() || len(keys) == 0
}

// spellings returns the lists of columns of in that are equivalent to keys.
// There are several if the operator itself equates columns.
func spellings(keys []props.ColID, wide, in *props.Logical) [][]props.ColID {
	if len(wide.Equal)+len(in.Equal) == 0 && in.Cols.HasAll(keys) {
		return [][]props.ColID{keys}
	}
	return combinations(len(keys), func(k int) (cols []props.ColID) {
		if keys[k] == props.FixedKey {
			return keys[k : k+1]
		}
		for c := range wide.Equal.Of(keys[k]).Intersect(in.Cols).All() {
			if in.Equal.Representative(c) == c {
				cols = append(cols, c)
			}
		}
		return cols
	})
}

// combinations returns the first few lists of n items that have one of
// choices(k) at each position k.
func combinations[T any](n int, choices func(k int) []T) [][]T {
	const most = 4
	lists := [][]T{make([]T, 0, n)}
	for k := range n {
		var longer [][]T
		for _, c := range choices(k) {
			for _, list := range lists {
				longer = append(longer, append(slices.Clip(list), c))
			}
		}
		lists = longer[:min(len(longer), most)]
	}
	return lists
}

// spellOut adds the spellings of d's partitionings that wide shows to be
// equivalent, and that out, which knows less of the same rows, does not. A key that
// only wide shows to be constant is also spelt as [props.FixedKey].
func spellOut(d props.Delivered, wide, out *props.Logical) props.Delivered {
	hidden := wide.Constant.Intersect(out.Cols).Minus(out.Constant)
	for _, p := range d.Partitionings {
		if fixed, ok := p.Restrict(wide, out.Cols.Minus(hidden)); ok && !fixed.Equal(p) && !hidden.Empty() {
			d.Partitionings = append(slices.Clip(d.Partitionings), fixed)
		}
	}
	for _, p := range d.Partitionings {
		for _, keys := range spellings(p.Keys, wide, out) {
			if !slices.EqualFunc(keys, p.Keys, out.Equal.Same) {
				other := p
				other.Keys = keys
				d.Partitionings = append(slices.Clip(d.Partitionings), other)
			}
		}
	}
	return d
}

// respell replaces each of cols by an equivalent one in within.
func respell(cols []props.ColID, wide *props.Logical, within props.ColSet) ([]props.ColID, bool) {
	if within.HasAll(cols) {
		return cols, true
	}
	out := make([]props.ColID, len(cols))
	for i, c := range cols {
		if out[i] = wide.Equal.Within(c, within); out[i] == 0 {
			return nil, false
		}
	}
	return out, true
}

func respellOrder(order props.Ordering, wide *props.Logical, within props.ColSet) (props.Ordering, bool) {
	order = slices.Clone(order)
	for i, k := range order {
		if order[i].Col = wide.Equal.Within(k.Col, within); order[i].Col == 0 {
			return nil, false
		}
	}
	return order, true
}

// keyed returns what an operator that needs rows together on keys, and leaves
// them where they are, must ask of its input in order to deliver want.
func keyed(site *search.Site, want props.Distribution, keys []props.ColID) (props.Distribution, bool) {
	if want.Kind == props.Single || want.Kind == props.Replicated {
		// With no keys, the rows are gathered for the operator's own sake.
		want.AsFound = want.AsFound && len(keys) > 0
		return want, true
	}
	if len(keys) == 0 {
		return want, false
	}
	in := site.Inputs[0]
	own := in.Closure(props.Cols(keys...))
	need := want
	need.AsFound, need.Streamed, need.Nulls = false, false, props.NullsTogether
	switch want.Kind {
	case props.Exact:
		return need, own.HasAll(want.Keys)
	case props.Together:
		shared := in.Closure(props.Cols(want.Keys...)).Intersect(own).Minus(in.Constant)
		need.Keys = shared.List()
		ok := !shared.Empty() || own.SubsetOf(in.Constant) || inOneBucket(&need, in)
		return need, ok
	default:
		need.Kind, need.Keys = props.Together, keys
		return need, true
	}
}

// ordinary returns an error unless each row of input i exists once, or once on
// every worker.
func ordinary(inputs []*Node, i int) error {
	if d := &inputs[i].Delivered; d.CopiesNulls() || d.Skewed() {
		return &search.Unmet{Input: i, Need: needing(props.Distribution{Lifespans: d.Lifespans})}
	}
	return nil
}

// repeatable is [ordinary] for an operator that may be volatile.
func repeatable(inputs []*Node, volatile bool) error {
	if volatile && inputs[0].Delivered.Place == props.EveryWorker {
		return errNotRepeatable
	}
	return ordinary(inputs, 0)
}

// together returns an error unless every stream of the input that has a row
// has all rows equal to it on keys.
func together(inputs []*Node, keys []props.ColID) error {
	d := &inputs[0].Delivered
	if d.Place == props.EveryWorker {
		return nil
	}
	need := props.TogetherOn(keys...)
	need.Lifespans = d.Lifespans
	if len(keys) == 0 {
		need = props.OnSingleNode()
	}
	return search.Need(inputs, 0, needing(need))
}

// placed returns where the rows of in are, in terms of cols, without any order.
func placed(in *Node, cols props.ColSet) props.Delivered {
	d := props.Delivered{Placement: in.Delivered.Placement, Partitionings: in.Delivered.Partitionings}
	return d.Restrict(in.Logical, cols)
}
