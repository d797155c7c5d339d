package normalize

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// substitution replaces the one way in which some columns are read, so that they need not be computed.
type substitution struct {
	cols props.ColSet
	// with returns what stands for a call whose first argument is one of cols, or nil.
	with func(call *plan.Scalar) *plan.Scalar
}

// narrow keeps the columns that the plan reads in that way and no other.
func (s *substitution) narrow(root *plan.Node) {
	var read props.ColSet
	for n := range root.All() {
		if is[*plan.With](n) {
			s.cols = s.cols.Minus(n.Inputs[0].Logical.Cols) // Its consumers read them under other ids.
		} else if _, says := n.Op.(plan.Reader); !says {
			for _, in := range n.Inputs {
				s.cols = s.cols.Minus(in.Logical.Cols)
			}
		} else if own := uses(n).Intersect(s.cols); !own.Empty() {
			s.cols, read = s.cols.Minus(uses(s.node(n))), read.Union(own)
		}
	}
	s.cols = s.cols.Intersect(read)
}

func (s *substitution) node(n *plan.Node) *plan.Node {
	if !uses(n).Intersects(s.cols) {
		return n
	}
	return plan.NewNode(mapScalars(n.Op, s.scalar), n.Inputs...)
}

func (s *substitution) scalar(e *plan.Scalar) *plan.Scalar {
	if len(e.Args) == 0 || !e.Cols().Intersects(s.cols) {
		return e
	}
	if s.cols.Has(e.Args[0].Col) {
		if other := s.with(e); other != nil {
			return other
		}
	}
	return e.WithArgs(each(e.Args, s.scalar)...)
}
