package search

import (
	"fmt"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Physical is an operator that can run. It answers two questions, and answers
// them apart, so that each checks the other: the search goes down by Require,
// and every finished plan is derived upward again by Deliver.
type Physical interface {
	memo.Operator
	// Require calls [Site.Offer] once for each way in which the operator's
	// output can meet want. The distribution of want is never open.
	Require(site *Site, want *props.Required)
	// Deliver returns the physical properties of the output, described by out,
	// given the Logical and Delivered fields of the inputs. It fails, usually
	// with [*Unmet], if the operator would be wrong over those inputs.
	Deliver(out *props.Logical, inputs []*memo.Node) (props.Delivered, error)
}

// Placeholder is an operator with one input that may do nothing but give that
// input a group of its own. It is then left out of the finished plan, and asks
// for a Bare input, as an enforcer below it would only repeat one above.
type Placeholder interface {
	// HoldsPlace reports whether the operator does nothing to such an input.
	HoldsPlace(input *props.Logical) bool
}

// Unmet is the error of an operator whose input lacks a property.
type Unmet struct {
	// Input is the position of the input.
	Input int
	Need  props.Required
}

func (u *Unmet) Error() string {
	return fmt.Sprintf("input %d must be %s", u.Input, u.Need.Format(nil))
}

// Need returns an [*Unmet] error unless input i meets want.
func Need(inputs []*memo.Node, i int, want props.Required) error {
	if inputs[i].Delivered.Satisfies(&want, inputs[i].Logical) {
		return nil
	}
	return &Unmet{Input: i, Need: want}
}
