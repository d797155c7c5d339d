package declared

import (
	"slices"

	"github.com/weir/weir/plan"
)

// overRows returns the value of an aggregate or window call, which it may change into
// one on ranks.
func (t *tracer) overRows(c *plan.AggCall, around *conversions) *value {
	all := t.either(c.Args...)
	if filter := t.of(c.Filter); filter != nil && filter.err != nil {
		return filter
	} else if all == nil || all.err != nil {
		return all
	}
	if refusal := all.grouped("DISTINCT"); refusal != nil && c.Distinct {
		return refusal
	}
	if c.Declared != nil {
		return nil
	}
	first := t.of(c.Args[0])
	switch name := c.Function().Bare(); name {
	case "count":
		return nil
	case "approx_count_distinct", "approx_distinct":
		return first.grouped("DISTINCT")
	case "any_value", "arbitrary", "first", "last", "first_value", "last_value", "nth_value":
		return first
	case "lag", "lead":
		return t.either(append(c.Args[:1:1], c.Args[min(2, len(c.Args)):]...)...)
	case "min", "max":
		if len(c.Args) > 1 || first.plain() {
			break
		}
		rank, refusal := t.ranked(c.Args[0], first, name)
		if refusal != nil {
			return refusal
		}
		ranked := t.columns.New(name+"_rank", rank.Type)
		around.labels = append(around.labels, plan.Item{Col: c.Col, Expr: first.labelled(t.columns.Ref(ranked))})
		c.Col, c.Args, c.Type = ranked, []*plan.Scalar{rank}, rank.Type
		return first
	case "arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by":
		rank, refusal := t.ranked(c.Args[1], t.of(c.Args[1]), name)
		if refusal != nil {
			return refusal
		}
		if c.Args = slices.Replace(slices.Clone(c.Args), 1, 2, rank); len(c.Args) > 2 {
			return first.holding()
		}
		return first
	}
	if all.plain() {
		return all
	}
	return all.passedTo(c.Function(), c.Type)
}
