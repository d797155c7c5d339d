package constraint

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/weir/weir/memo"
)

// maxOrdered is the most tables that one order may name, as many as a join graph holds.
const maxOrdered = 128

// order is a tree of joins. A leaf may have several tables, in any order.
type order struct {
	*pattern
	// left and right are nil in a leaf.
	left, right *order
}

// String spells the order with every join in parentheses.
func (o *order) String() string {
	if o.left == nil {
		return o.pattern.String()
	}
	return fmt.Sprintf("(%v, %v)", o.left, o.right)
}

// parts returns the nodes of the tree, each after those below it.
func (o *order) parts() []*order {
	if o.left == nil {
		return []*order{o}
	}
	return slices.Concat(o.left.parts(), o.right.parts(), []*order{o})
}

// JoinOrder asks for the order in a text such as "a, b, c" or "(a, b), (c, d)".
// Either side of each join may be the build side.
func (r *Relations) JoinOrder(text string) (*Condition, error) {
	terms, err := parseTerms(text)
	if err == nil {
		err = checkOrder(terms)
	}
	if err != nil {
		return nil, fmt.Errorf("join order %q: %w", text, err)
	}
	return r.leading(terms, false)
}

func checkOrder(terms []term) error {
	switch names := len(namesIn(terms...)); {
	case names < 2:
		return errors.New("it needs at least two tables, as in a,b,c or (a,b),(c,d)")
	case names > maxOrdered:
		return fmt.Errorf("it may name at most %d tables", maxOrdered)
	}
	return nil
}

// leading asks for the terms to be joined from left to right. If sided is set, the
// left of each join is its probe side.
func (r *Relations) leading(terms []term, sided bool) (*Condition, error) {
	tree, err := r.orderOf(terms)
	if err != nil {
		return nil, err
	}
	if tree.left == nil {
		return r.joinBy(tree.pattern, anyMethod), nil
	}
	s := r.inOrder(tree, sided)
	for _, part := range tree.parts() {
		s.joins = append(s.joins, part.pattern)
	}
	return &Condition{s, "joins " + tree.String(), func(q *Inquiry) string { return q.whyNoOrder(tree, sided) }}, nil
}

func (r *Relations) orderOf(terms []term) (tree *order, err error) {
	for _, t := range terms {
		next := &order{}
		if t.bracket == '(' {
			next, err = r.orderOf(t.items)
		} else {
			next.pattern, err = r.pattern(namesIn(t))
		}
		if err == nil && tree != nil {
			next = &order{left: tree, right: next}
			next.pattern, err = r.pattern(slices.Concat(tree.names, next.right.names))
		}
		if tree = next; err != nil {
			return nil, err
		}
	}
	if tree == nil || len(tree.names) == 0 {
		return nil, errors.New("a pair of brackets is empty")
	}
	return tree, nil
}

// inOrder asks for the top join of o, and of its inputs for those below.
func (r *Relations) inOrder(o *order, sided bool) *somewhere {
	var below [2]memo.Constraint
	for i, side := range []*order{o.left, o.right} {
		if side.left != nil {
			below[i] = r.inOrder(side, sided)
		}
	}
	return &somewhere{
		Relations: r,
		is: func(_ *memo.Goal, c *memo.Choice) ([]memo.Constraint, bool) {
			if queryJoin(c.Op) == nil {
				return nil, false
			}
			a, b := r.ofGoal(c.Inputs[0]), r.ofGoal(c.Inputs[1])
			if o.has(a, b) {
				return below[:], true
			}
			return []memo.Constraint{below[1], below[0]}, !sided && o.has(b, a)
		},
		within: func(s *source) bool { return o.within(s.below) },
	}
}

// has reports whether the top join of o has those inputs.
func (o *order) has(left, right *source) bool {
	return o.left.is(left.tables) && o.right.is(right.tables)
}

// JoinKey returns a hash of the tables that a choice joins with each other, whichever
// is the build side, or zero if it is no join. Tables go by their names, so the sum
// over a plan tells join orders apart in any normal form.
func (r *Relations) JoinKey(c *memo.Choice) uint64 {
	if queryJoin(c.Op) == nil {
		return 0
	}
	side := func(i int) string { return strings.Join(r.names(r.ofGoal(c.Inputs[i]).tables), "\x00") }
	h := fnv.New64a()
	fmt.Fprint(h, min(side(0), side(1)), "\x01", max(side(0), side(1)))
	// FNV's last steps are nearly linear, and a sum must not cancel.
	x := h.Sum64()
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}
