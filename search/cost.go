package search

import (
	"fmt"
	"math"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Estimator predicts the size of results.
type Estimator interface {
	// Estimate returns the size of the output of op, whose other logical
	// properties are in out. Every expression of one result should get the same
	// answer, since a group keeps that of its first.
	Estimate(op memo.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate
}

// CostModel prices the steps of a plan. A plan costs the sum of its steps.
type CostModel interface {
	// Cost returns a finite price that is not negative. It must not keep step.
	Cost(step *Step) float64
}

// Floor is an optional method of a [CostModel] that lets the search prune more.
type Floor interface {
	// Floor returns a price no higher than that of step under any placements. It must
	// not fall as the rows of an input or the output grow. A plan that has a step below
	// its floor is not complete.
	Floor(step *Step) float64
}

// Step is all that the price of one operator may depend on.
type Step struct {
	Op memo.Operator
	// Out describes the output, and Placement says where it is.
	Out       *props.Logical
	Placement props.Placement
	// Inputs describe the inputs, and From says where each is.
	Inputs []*props.Logical
	From   []props.Placement
}

// StepOf returns the step at the top of a physical plan.
func StepOf(n *memo.Node) *Step {
	step := &Step{Op: n.Op, Out: n.Logical, Placement: n.Delivered.Placement, Inputs: n.InputLogicals()}
	for _, in := range n.Inputs {
		step.From = append(step.From, in.Delivered.Placement)
	}
	return step
}

// NewNode returns op over inputs with its logical properties and its estimate.
func NewNode(estimator Estimator, op memo.Operator, inputs ...*memo.Node) *memo.Node {
	n := memo.NewNode(op, inputs...)
	n.Logical.Estimate = estimator.Estimate(op, n.Logical, n.InputLogicals())
	return n
}

// Price sets Delivered and Cost on every node of a physical plan, from the
// leaves up, and returns the total. It fails if an operator's need is unmet.
func Price(root *memo.Node, model CostModel) (float64, error) {
	total := 0.0
	for _, in := range root.Inputs {
		cost, err := Price(in, model)
		if err != nil {
			return 0, err
		}
		total += cost
	}
	op, ok := root.Op.(Physical)
	if !ok {
		return 0, fmt.Errorf("%s is not a physical operator", root.Op.Name())
	}
	var err error
	if root.Delivered, err = op.Deliver(root.Logical, root.Inputs); err != nil {
		return 0, fmt.Errorf("%s: %w", op.Name(), err)
	}
	root.Cost, err = price(model, StepOf(root))
	return total + root.Cost, err
}

// price asks the model, and refuses an answer that would mislead the search.
func price(model CostModel, step *Step) (float64, error) {
	cost := model.Cost(step)
	if cost >= 0 && cost <= math.MaxFloat64 {
		return cost, nil
	}
	return 0, fmt.Errorf("cost model %T prices %s at %v: a cost must be finite and not negative", model, step.Op.Name(), cost)
}
