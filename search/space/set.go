package space

import (
	"math"
	"math/big"
	"reflect"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// set is some of the plans for a goal, or all. The empty set is nil.
type set struct {
	// parts have no plan in common.
	parts []part
	count big.Int
	// least is the cost of the cheapest plan.
	least     float64
	placement props.Placement
}

// part is one operator over every combination of plans from its inputs.
type part struct {
	*way
	inputs []*set
}

// way is a choice for a goal.
type way struct {
	goal   *memo.Goal
	choice *memo.Choice
	label  label
}

// newSet returns the union of parts.
func newSet(parts []part, placement props.Placement) *set {
	if len(parts) == 0 {
		return nil
	}
	s := &set{parts: parts, least: math.Inf(1), placement: placement}
	var size big.Int
	for _, p := range parts {
		s.count.Add(&s.count, p.size(&size))
		s.least = min(s.least, p.least())
	}
	return s
}

// size returns the number of plans in p, which it may store in scratch.
func (p part) size(scratch *big.Int) *big.Int {
	if len(p.inputs) == 0 {
		return scratch.SetInt64(1)
	}
	size := &p.inputs[0].count
	for _, in := range p.inputs[1:] {
		size = scratch.Mul(size, &in.count)
	}
	return size
}

// least adds in the order of [search.Price], to agree with it to the last bit.
func (p part) least() float64 {
	total := 0.0
	for _, in := range p.inputs {
		total += in.least
	}
	return total + p.choice.Cost
}

// plan returns the set's plan number n, and uses n up. Within a part, the
// inputs' numbers are the digits of n, the first input's the lowest.
func (s *set) plan(n *big.Int) (*memo.Node, error) {
	var p part
	var scratch, digit big.Int
	for _, p = range s.parts {
		size := p.size(&scratch)
		if n.Cmp(size) < 0 {
			break
		}
		n.Sub(n, size)
	}
	inputs := make([]*memo.Node, len(p.inputs))
	for i, in := range p.inputs {
		n.QuoRem(n, &in.count, &digit)
		var err error
		if inputs[i], err = in.plan(&digit); err != nil {
			return nil, err
		}
	}
	return search.Node(p.goal, p.choice, inputs)
}

// finder remembers the number of each subplan in each set. Several parts may begin as a
// plan does, so a search without it would take exponential time.
type finder map[subplan]*big.Int

type subplan struct {
	set  *set
	node *memo.Node
}

// find returns the number of a plan, or nil if the set lacks it.
func (f finder) find(s *set, n *memo.Node) *big.Int {
	number, known := f[subplan{s, n}]
	if !known {
		number = f.search(s, n)
		f[subplan{s, n}] = number
	}
	return number
}

func (f finder) search(s *set, n *memo.Node) *big.Int {
	for at, p := range s.parts {
		if p.goal.Group() != n.Goal.Group() || len(p.inputs) != len(n.Inputs) || !reflect.DeepEqual(p.choice.Op, n.Op) {
			continue
		}
		var digits []*big.Int
		for i, in := range p.inputs {
			digit := f.find(in, n.Inputs[i])
			if digit == nil {
				break
			}
			digits = append(digits, digit)
		}
		if len(digits) == len(p.inputs) {
			return s.number(at, digits)
		}
	}
	return nil
}

// number is the inverse of plan, given the part and the inputs' numbers.
func (s *set) number(at int, digits []*big.Int) *big.Int {
	n := new(big.Int)
	for i, in := range slices.Backward(s.parts[at].inputs) {
		n.Mul(n, &in.count).Add(n, digits[i])
	}
	var scratch big.Int
	for _, p := range s.parts[:at] {
		n.Add(n, p.size(&scratch))
	}
	return n
}
