package normalize

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// join pushes conditions into a join's inputs, and its own condition too.
//
// A condition from above passes to an input that the join does not pad. One of
// the join's own passes to an input whose unmatched rows the join drops.
func (p pusher) join(n *plan.Node, above []*plan.Scalar, rejected props.ColSet) *plan.Node {
	j := p.open(n)
	p.passed += 1 + len(j.on)
	if terms, changed := mapped(j.on, withoutCase); changed {
		j.on = conjuncts(terms...)
	}
	above = slices.Clone(above)
	j.simplifyOuter(above, rejected)
	above, constants := j.simplifyTests(p.Columns, above)
	// The terms of its own that can fail wait above an inner join, and in any other.
	var late []*plan.Scalar
	if slices.ContainsFunc(j.on, canFail) {
		late, j.on = partition(j.on, func(s *plan.Scalar) bool { return s.CanFail() && !s.Volatile && !j.equatesInputs(s) })
	}
	if j.kind == plan.Inner {
		j.on, above = append(j.on, above...), nil
	}

	var down [2][]*plan.Scalar
	if j.kind == plan.Full || j.kind == plan.Left {
		down, above = j.onEitherKey(above)
	}
	var strict [2]props.ColSet
	copies := p.copiesAcrossKeys(&j, above)
	inputs := [2]*plan.Node{j.left, j.right}
	for side, in := range inputs {
		if j.kind.Outputs(side) && !j.kind.Pads(side) {
			down[side], above = descend(down[side], above, in)
			strict[side] = rejected.Union(rejectedBy(above))
		}
		if dropsUnmatched(j.kind, side) {
			down[side], j.on = descend(down[side], j.on, in)
			down[side] = append(down[side], copies[side]...)
		}
	}
	matched := rejectedBy(j.on).Union(rejectedBy(late))
	for side, in := range inputs {
		if dropsUnmatched(j.kind, side) {
			strict[side] = strict[side].Union(matched)
		}
		inputs[side] = p.push(in, down[side], strict[side].Intersect(in.Logical.Cols))
	}
	j.left, j.right = inputs[0], inputs[1]
	if j.kind == plan.Inner {
		above = late
	} else {
		j.on = append(j.on, late...)
	}

	out := j.withoutEmptyInput(p.Columns)
	if isEmpty(out) {
		return noRows(n.Logical.Cols)
	}
	return filter(extend(out, constants...), above...)
}

// dropsUnmatched reports whether a row of input 0 or 1 that has no match leaves no trace.
func dropsUnmatched(kind plan.JoinKind, side int) bool {
	return !kind.Tracks(side) || kind == plan.Semi
}

// descend moves the conditions that read in alone from list to down, and adds
// to down what the others imply for the relations of in. It reuses list.
func descend(down, list []*plan.Scalar, in *plan.Node) (moved, rest []*plan.Scalar) {
	rest = list[:0]
	for _, s := range list {
		if !s.Volatile && s.Cols().SubsetOf(in.Logical.Cols) {
			down = append(down, s)
			continue
		}
		if rest = append(rest, s); s.Func == plan.Or {
			down = addImplied(down, s, in)
		}
	}
	return down, rest
}

// addImplied appends what s implies for each relation that n joins without padding.
func addImplied(list []*plan.Scalar, s *plan.Scalar, n *plan.Node) []*plan.Scalar {
	j, ok := n.Op.(*plan.Join)
	if !ok {
		return addConjuncts(list, implied(s, n.Logical.Cols))
	}
	for side, in := range n.Inputs {
		if !j.Kind.Pads(side) && s.Cols().Intersects(in.Logical.Cols) {
			list = addImplied(list, s, in)
		}
	}
	return list
}

// maxCopies bounds the conditions that one join copies to one input.
const maxCopies = 16

// affords reports whether a condition may be copied once more. Each copy of a long
// list is estimated and printed apart, so one rule copies only so many of their values.
func (c *Context) affords(s *plan.Scalar) bool {
	const short, most = 100, 200_000
	if len(s.Args) <= short {
		return true
	}
	c.copied += len(s.Args)
	return c.copied <= most
}

// copiesAcrossKeys returns for each input what the keys make of the conditions
// on the other:
//
//	a.x = b.x AND a.x < 5   implies   b.x < 5
func (c *Context) copiesAcrossKeys(j *join, above []*plan.Scalar) (copies [2][]*plan.Scalar) {
	keys := j.keys()
	if len(keys) == 0 {
		return copies
	}
	equal := [2]props.Classes{j.left.Logical.Equal, j.right.Logical.Equal}
	for _, list := range [2][]*plan.Scalar{j.on, above} {
		for _, s := range list {
			if !comparesWithLiterals(s) {
				continue
			}
			col, from := s.Cols().First(), 0
			if j.right.Logical.Cols.Has(col) {
				from = 1
			}
			// A condition above does not hold of the matches of a padded input.
			if from == 1 && j.kind.Pads(1) {
				continue
			}
			for _, k := range keys {
				if to := &copies[1-from]; len(*to) < maxCopies && equal[from].Same(col, k.Side(from)) {
					if copied := about(s, k.Side(1-from)); !has(*to, copied) && !has(list, copied) && c.affords(s) {
						*to = append(*to, copied)
					}
				}
			}
		}
	}
	return copies
}

// withoutEmptyInput puts the join together, or what is left of it if an input has no rows.
func (j join) withoutEmptyInput(columns *plan.Columns) *plan.Node {
	switch {
	case j.kind == plan.Full || !isEmpty(j.left) && !isEmpty(j.right):
		return j.node()
	case isEmpty(j.left) || j.kind == plan.Anti:
		return j.left
	case j.kind == plan.Left && !typed(columns, j.right.Logical.Cols):
		return j.node()
	case j.kind == plan.Left:
		return extend(j.left, nulls(columns, j.right.Logical.Cols)...)
	case j.kind == plan.Mark:
		return extend(j.left, plan.Item{Col: j.mark, Expr: plan.Bool(false)})
	}
	return j.right
}

// nulls defines each of cols as NULL.
func nulls(columns *plan.Columns, cols props.ColSet) []plan.Item {
	return each(cols.List(), func(col props.ColID) plan.Item { return plan.Item{Col: col, Expr: plan.Null(columns.Get(col).Type)} })
}
