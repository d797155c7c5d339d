package plan

import (
	"errors"
	"slices"

	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Deliver implements [search.Physical]. The output is in no order.
func (j *HashJoin) Deliver(out *props.Logical, inputs []*Node) (d props.Delivered, err error) {
	switch {
	case j.Pooled && (!j.Kind.Tracks(1) || AnyVolatile(j.Filter...)):
		err = errors.New("it pools matches, which needs a kind that returns build rows by them, and no volatile condition")
	case j.Hot != nil:
		d, err = j.deliverHot(inputs)
	case j.Pooled:
		d, err = deliverPooled(inputs)
	default:
		d, err = j.deliver(out, inputs)
	}
	if err == nil && j.Makes != nil {
		err = j.Makes.check(j, inputs)
	}
	return d, err
}

// Deliver implements [search.Physical]. The output keeps the left input's order
// on the keys.
func (j *MergeJoin) Deliver(out *props.Logical, inputs []*Node) (props.Delivered, error) {
	if len(j.Keys) == 0 || inputs[0].Delivered.Lifespans != inputs[1].Delivered.Lifespans {
		return props.Delivered{}, errors.New("a merge join needs keys, and inputs with the same lifespans")
	}
	for side, in := range inputs {
		if order := props.Ascending(j.KeyCols(side)...); !in.Delivered.SortedBy(order, in.Logical) {
			return props.Delivered{}, &search.Unmet{Input: side, Need: props.Required{Order: order}}
		}
	}
	d, err := j.deliver(out, inputs)
	d.Order = j.order(inputs[0].Logical, inputs[1].Logical)
	return d, err
}

// order returns the order of the output, as far as that has the keys.
func (j *MergeJoin) order(left, right *props.Logical) props.Ordering {
	if j.Kind.Tracks(1) {
		return nil
	}
	wide, out := j.widen(left, right)
	return (&props.Delivered{Order: props.Ascending(j.KeyCols(0)...)}).Restrict(&wide, out).Order
}

func (j *Join) deliver(out *props.Logical, inputs []*Node) (props.Delivered, error) {
	probe, build := &inputs[0].Delivered, &inputs[1].Delivered
	d := props.Delivered{Placement: probe.Placement}
	if err := repeatable(inputs, AnyVolatile(j.Filter...) || AnyVolatile(j.Test)); err != nil {
		return d, err
	}
	if probe.Place != props.Spread {
		return d, search.Need(inputs, 1, needing(probe.Requirement()))
	}
	var lined alignment
	if build.Place != props.EveryWorker || j.Kind.Tracks(1) {
		var ok bool
		if lined, ok = j.align(inputs); !ok {
			return d, j.misaligned(inputs)
		}
	}
	for side, in := range inputs {
		for _, p := range in.Delivered.Partitionings {
			// A build side that is not grouped says nothing of the lifespans.
			if !j.Kind.Outputs(side) || in.Delivered.Lifespans != d.Lifespans && !p.Equal(lined.sides[1]) {
				continue
			}
			if j.Kind.Pads(side) {
				p.Nulls = props.NullsAnywhere
			} else {
				p, _ = p.Restrict(in.Logical, in.Logical.Cols.With(props.FixedKey))
			}
			d.Partitionings = append(d.Partitionings, p)
		}
	}
	if p, ok := j.mergedPartitioning(inputs, lined); ok {
		d.Partitionings = append(d.Partitionings, p)
	}
	// An input that a rule has taken out from under its [Ref] shows more than out does.
	wide, cols := j.widen(inputs[0].Logical, inputs[1].Logical)
	return spellOut(d.Restrict(&wide, cols), &wide, out), nil
}

// alignment is a partitioning of each input, with the join key behind each position.
type alignment struct {
	sides [2]props.Partitioning
	keys  []JoinKey
}

// align finds partitionings of the two inputs under which rows that can match meet.
func (j *Join) align(inputs []*Node) (alignment, bool) {
	probe, build := &inputs[0].Delivered, &inputs[1].Delivered
	if build.Lifespans != probe.Lifespans && (build.Lifespans != 0 || j.Kind.Tracks(1)) {
		return alignment{}, false
	}
	for _, p := range probe.Partitionings {
		for _, q := range build.Partitionings {
			a := alignment{sides: [2]props.Partitioning{p, q}}
			if p.Hot == nil && q.Hot == nil && p.Func.Equal(q.Func) && len(p.Keys) == len(q.Keys) && j.pair(inputs, &a) {
				return a, true
			}
		}
	}
	return alignment{}, false
}

// pair fills in the join key for each position of a, and reports whether each
// has one and the NULLs are where the join needs them.
func (j *Join) pair(inputs []*Node, a *alignment) bool {
	left, right := inputs[0].Logical, inputs[1].Logical
	keys, copied := j.Keys, a.sides[1].Nulls == props.NullsEverywhere
	if key, ok := j.NullAwareKey(left.Cols); ok && copied {
		keys = []JoinKey{key}
	}
	// Copies of a build row are harmless only where one match is as good as two.
	if copied && j.Kind.Outputs(1) {
		return false
	}
	for i, l := range a.sides[0].Keys {
		r := a.sides[1].Keys[i]
		// Of two keys on the same columns, the one under which NULL matches nothing decides.
		at := -1
		for k, key := range keys {
			if (at < 0 || keys[at].NullSafe && !key.NullSafe) && left.Equal.Same(key.Left, l) && right.Equal.Same(key.Right, r) {
				at = k
			}
		}
		if at < 0 {
			return false
		}
		a.keys = append(a.keys, keys[at])
	}
	for _, k := range a.keys {
		if k.NullSafe && !left.NotNull.Has(k.Left) && !right.NotNull.Has(k.Right) &&
			(a.sides[0].Nulls == props.NullsAnywhere || a.sides[1].Nulls == props.NullsAnywhere) {
			return false
		}
	}
	return true
}

// misaligned says what one input would need in order to line up with the other.
func (j *Join) misaligned(inputs []*Node) error {
	keys, nulls := j.Keys, props.NullsTogether
	if key, ok := j.NullAwareKey(inputs[0].Logical.Cols); ok {
		keys, nulls = []JoinKey{key}, props.NullsEverywhere
	}
	lifespans := inputs[0].Delivered.Lifespans
	for side, in := range inputs {
		for _, p := range in.Delivered.Partitionings {
			if p.Hot != nil {
				return ordinary(inputs, side)
			}
			other := props.Partitioning{Func: p.Func}
			for _, c := range p.Keys {
				if at := slices.IndexFunc(keys, func(k JoinKey) bool { return in.Logical.Equal.Same(k.Side(side), c) }); at >= 0 {
					other.Keys = append(other.Keys, keys[at].Side(1-side))
				}
			}
			if side == 0 {
				other.Nulls = nulls
			}
			if len(other.Keys) == len(p.Keys) {
				need := props.Exactly(other)
				need.Lifespans = lifespans
				return &search.Unmet{Input: 1 - side, Need: needing(need)}
			}
		}
	}
	if j.Kind.Tracks(1) {
		return &search.Unmet{Need: needing(props.TogetherOn(j.KeyCols(0)...))}
	}
	return &search.Unmet{Input: 1, Need: needing(props.OnEveryWorker())}
}

// mergedPartitioning returns the partitioning of a full join's output on its
// merged columns, if there is one for each aligned key.
func (j *Join) mergedPartitioning(inputs []*Node, a alignment) (props.Partitioning, bool) {
	p := props.Partitioning{Func: a.sides[0].Func}
	for _, k := range a.keys {
		at := slices.IndexFunc(j.Merged, func(m Merged) bool {
			return inputs[0].Logical.Equal.Same(m.Left, k.Left) && inputs[1].Logical.Equal.Same(m.Right, k.Right)
		})
		if at < 0 {
			return p, false
		}
		p.Keys = append(p.Keys, j.Merged[at].Col)
	}
	for side, q := range a.sides {
		if q.Nulls != props.NullsTogether && !inputs[side].Logical.NotNull.HasAll(q.Keys) {
			p.Nulls = props.NullsAnywhere
		}
	}
	return p, len(p.Keys) > 0
}
