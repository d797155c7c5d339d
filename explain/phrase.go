package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// operatorName tells the steps of an operator from the whole.
func operatorName(op memo.Operator) string { return cmp.Or(plan.Stage(op), op.Name()) }

func holdsPlace(c *memo.Choice) bool {
	op, ok := c.Op.(search.Placeholder)
	return ok && op.HoldsPlace(c.Inputs[0].Group().Logical())
}

// phrase says what a choice for g does and to which rows, leaving out the
// arguments that every plan shares.
func (v *vocabulary) phrase(g *memo.Goal, c *memo.Choice) string {
	input := func(i int) string { return v.subject(c.Inputs[i].Group()) }
	if j := constraint.JoinOf(c.Op); j != nil {
		return fmt.Sprintf("%s [%s] %s of %s with %s", c.Op.Name(), joinDistribution(c), j.Kind, input(0), input(1))
	}
	name := operatorName(c.Op) + placementTag(g.Required.Placement())
	switch op := c.Op.(type) {
	case *plan.Exchange:
		return op.Describe(v.names) + " of " + input(0)
	case *plan.With:
		return fmt.Sprintf("sharing of %s, stored %s", op.Label, op.Stored.Format(v.names))
	case *plan.Sort:
		return fmt.Sprintf("%s by (%s) of %s", name, op.Describe(v.names), input(0))
	case *plan.ApplyFilter:
		return fmt.Sprintf("runtime filter on (%s) of %s", v.names.List(op.Keys), input(0))
	case *plan.SharedScan:
		return name + " " + op.Label
	case *plan.Aggregate:
		if op.Streaming {
			name = "streaming " + name
		}
	}
	switch {
	case len(c.Inputs) == 0:
		return call(name, plan.Describe(c.Op, v.names))
	case len(c.Inputs) > 1:
		return name + " of " + v.set(v.sourceOf(g.Group()).tables)
	case c.Inputs[0].Group() == g.Group():
		name = call(name, plan.Describe(c.Op, v.names))
	}
	// A final step is always over its partial one.
	return name + " of " + strings.TrimPrefix(input(0), "partial "+c.Op.Name()+" over ")
}

func placementTag(p props.Placement) string {
	switch {
	case p.Lifespans != 0:
		return " [grouped]"
	case p.Place == props.EveryWorker:
		return " [on every worker]"
	case p.Place == props.OneNode:
		return " [single node]"
	}
	return ""
}

// required spells what a goal asks. Where no key can be NULL, it leaves NULLs out.
func (v *vocabulary) required(g *memo.Goal, want props.Required) string {
	if want.Nulls == props.NullsAnywhere && g.Group().Logical().NotNull.HasAll(want.Keys) {
		want.Nulls = props.NullsTogether
	}
	if g.Constraint() != nil {
		return want.Format(v.names) + ", under hints"
	}
	return want.Format(v.names)
}

// joinDistribution names what a join asks of its inputs.
func joinDistribution(c *memo.Choice) string {
	probe, build := &c.Inputs[0].Required, &c.Inputs[1].Required
	text := "partitioned"
	switch build.Kind {
	case props.Single:
		text = "single node"
	case props.Replicated:
		text = "broadcast"
	case props.Skewed:
		text = "partitioned, hot keys spread"
	default:
	}
	if j, ok := c.Op.(*plan.HashJoin); ok {
		if j.Pooled {
			text += ", pooling matches"
		}
		if j.Makes != nil {
			text += ", filtering its " + inputName(j, 1-j.Makes.Source, 2)
		}
	}
	if probe.Lifespans != 0 {
		text += ", grouped"
	}
	return text
}

// inputName names input i of op, which has that many.
func inputName(op memo.Operator, i, inputs int) string {
	switch {
	case constraint.JoinOf(op) != nil:
		return []string{"probe side", "build side"}[i]
	case inputs == 1:
		return "input"
	}
	return fmt.Sprint("input ", i+1)
}
