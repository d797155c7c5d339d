package near

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Comparison is the condition Own Func Other, of two values of one known type.
type Comparison struct {
	Func       plan.Func
	Own, Other *plan.Scalar
	// Ties, if set, is the condition under which equal values pass a < or a > too.
	Ties *Comparison
}

// Compared reads a comparison of a value of the columns own with one that reads none of them.
// It also reads b.t < a.t OR b.t = a.t AND b.id <= a.id, and the same with >.
func Compared(s *plan.Scalar, own props.ColSet) (c Comparison, ok bool) {
	switch s.Func {
	case plan.Or:
		return inTurn(s, own)
	case plan.Eq, plan.Ne, plan.NotDistinct, plan.Lt, plan.Le, plan.Gt, plan.Ge:
	default:
		return c, false
	}
	if c = (Comparison{Func: s.Func, Own: s.Args[0], Other: s.Args[1]}); c.Other.Cols().Intersects(own) {
		c = Comparison{Func: Mirrored(s.Func), Own: c.Other, Other: c.Own}
	}
	return c, !s.Volatile && c.Own.Type == c.Other.Type && c.Own.Type.Kind != catalog.Unknown && !c.Own.Type.Nested() &&
		!c.Own.CanFail() && !c.Own.Cols().Empty() && c.Own.Cols().SubsetOf(own) && !c.Other.Cols().Intersects(own)
}

// Mirrored returns the comparison that holds of b and a where f holds of a and b.
func Mirrored(f plan.Func) plan.Func {
	switch f {
	case plan.Lt:
		return plan.Gt
	case plan.Le:
		return plan.Ge
	case plan.Gt:
		return plan.Lt
	case plan.Ge:
		return plan.Le
	}
	return f
}

// Above reports whether the comparison is a > or a >=.
func (c Comparison) Above() bool { return c.Func == plan.Gt || c.Func == plan.Ge }

// Below reports whether the comparison is a < or a <=.
func (c Comparison) Below() bool { return c.Func == plan.Lt || c.Func == plan.Le }

// Strict reports whether the comparison is a < or a >.
func (c Comparison) Strict() bool { return c.Func == plan.Lt || c.Func == plan.Gt }

func inTurn(or *plan.Scalar, own props.ColSet) (Comparison, bool) {
	for i := 0; i < 2 && len(or.Args) == 2 && !or.CanFail(); i++ {
		first, ok := Compared(or.Args[i], own)
		tied := plan.Conjuncts(or.Args[1-i])
		if !ok || !first.Strict() || first.Ties != nil || len(tied) != 2 {
			continue
		}
		for k := range tied {
			same, equates := Compared(tied[k], own)
			then, orders := Compared(tied[1-k], own)
			if equates && same.Func == plan.Eq && same.Own.Equal(first.Own) && same.Other.Equal(first.Other) &&
				orders && then.Ties == nil && then.Above() == first.Above() && then.Below() == first.Below() {
				first.Ties = &then
				return first, true
			}
		}
	}
	return Comparison{}, false
}
