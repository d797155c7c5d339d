package explain

import (
	"errors"
	"io"
	"reflect"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render"
)

// Comparison sets a plan beside the winner.
type Comparison struct {
	Cost       float64 `json:"cost"`
	WinnerCost float64 `json:"winner_cost"`
	// Winner is set if the plan is the winner itself.
	Winner bool `json:"winner"`
	// Difference is from the winner to the plan.
	Difference
}

// Compare takes another plan from the same memo, such as a sampled one.
func (e *Explainer) Compare(root *plan.Node) (*Comparison, error) {
	for n := range root.All() {
		if n.Goal == nil || root.Goal != e.search.Root {
			return nil, errors.New("the plan is not from this memo")
		}
	}
	return &Comparison{
		Cost: root.TotalCost(), WinnerCost: e.search.Root.Cost(),
		Winner: samePlan(root, e.search.Plan), Difference: e.difference(pickOf(root)),
	}, nil
}

func samePlan(a, b *plan.Node) bool {
	return reflect.DeepEqual(a.Op, b.Op) && slices.EqualFunc(a.Inputs, b.Inputs, samePlan)
}

func pickOf(n *plan.Node) *pick {
	p := &pick{goal: n.Goal, choice: &memo.Choice{Op: n.Op, Cost: n.Cost}}
	for _, in := range n.Inputs {
		p.choice.Inputs, p.inputs = append(p.choice.Inputs, in.Goal), append(p.inputs, pickOf(in))
	}
	return p
}

// WriteText prints the cost, and the largest changes from the winner.
func (c *Comparison) WriteText(w io.Writer) error {
	var p page
	if c.Winner {
		p.linef("", "cost %s, the winner", render.Number(c.Cost))
	} else {
		p.linef("", "cost %s (%s)", render.Number(c.Cost), margin(c.Cost, c.WinnerCost))
	}
	p.difference("  ", c.Difference, fewSteps)
	return p.writeTo(w)
}
