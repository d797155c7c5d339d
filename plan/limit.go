package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/weir/weir/props"
)

// NoLimit is the Count of a [Limit] that has only an offset.
const NoLimit int64 = -1

// Limit skips Offset rows and keeps the next Count. With an Order it is a
// top-N, which sorts by itself.
type Limit struct {
	Count  int64          `json:"count"`
	Offset int64          `json:"offset,omitempty"`
	Order  props.Ordering `json:"order,omitempty"`
	// Partial limits each stream apart, ahead of a limit on them all.
	Partial bool `json:"partial,omitempty"`
}

// Name implements [Operator].
func (l *Limit) Name() string {
	if len(l.Order) > 0 {
		return "TopN"
	}
	return "Limit"
}

// PartialStep returns the limit that each stream can apply ahead of l, or nil.
func (l *Limit) PartialStep() *Limit {
	if l.Partial || l.Count == NoLimit || l.Count > math.MaxInt64-l.Offset {
		return nil
	}
	return &Limit{Count: l.Count + l.Offset, Order: l.Order, Partial: true}
}

// Uses implements [Reader].
func (l *Limit) Uses() props.ColSet { return l.Order.Cols() }

// Derive implements [Operator].
func (l *Limit) Derive(inputs []*props.Logical) props.Logical {
	out := inputs[0].Restrict(inputs[0].Cols)
	out.Replicable = false
	if l.Partial {
		return out
	}
	sorted := out.Closure(l.Order.Cols())
	out.Volatile = out.Volatile || !out.Unique(sorted) && !out.Cols.SubsetOf(sorted)
	out.Hints = props.Hints{}
	if l.Count == 0 || l.Count == 1 {
		out.Keys = []props.ColSet{{}}
	}
	return out
}

// Describe implements [Describer].
func (l *Limit) Describe(names props.Namer) string {
	text := fmt.Sprint(l.Count)
	if l.Count == NoLimit {
		text = "all"
	}
	if l.Partial {
		text = "partial " + text
	}
	if l.Offset > 0 {
		text += fmt.Sprint(" offset ", l.Offset)
	}
	return phrase(text, clause("by", l.Order.Format(names)))
}

// GroupLimit keeps, within each stream, the rows that rank among the first
// Count of their partition. It goes ahead of a [Window] whose rank is filtered.
type GroupLimit struct {
	Partition []props.ColID  `json:"partition,omitempty"`
	Order     props.Ordering `json:"order,omitempty"`
	Count     int64          `json:"count"`
	// Func is "row_number", "rank" or "dense_rank".
	Func Func `json:"func"`
	// Also holds further orders. A row is kept if it is among the first in any.
	Also []props.Ordering `json:"also,omitempty"`
	// Distinct, if set, has only the first row of each value of these columns ranked, and drops the others.
	Distinct []props.ColID `json:"distinct,omitempty"`
}

// Orders returns Order and those of Also.
func (g *GroupLimit) Orders() []props.Ordering { return append([]props.Ordering{g.Order}, g.Also...) }

// Steps returns the limit as one or two that have no Distinct, for the same stream.
func (g *GroupLimit) Steps() []*GroupLimit {
	if len(g.Distinct) == 0 {
		return []*GroupLimit{g}
	}
	return []*GroupLimit{
		{Partition: slices.Concat(g.Partition, g.Distinct), Order: g.Order, Count: 1, Func: "row_number"},
		{Partition: g.Partition, Order: g.Order, Count: g.Count, Func: g.Func, Also: g.Also},
	}
}

// Name implements [Operator].
func (*GroupLimit) Name() string { return "GroupLimit" }

// Uses implements [Reader].
func (g *GroupLimit) Uses() props.ColSet {
	return slices.Concat(g.Orders()...).Cols().With(g.Partition...).With(g.Distinct...)
}

// Derive implements [Operator].
func (g *GroupLimit) Derive(inputs []*props.Logical) props.Logical {
	l := inputs[0].Restrict(inputs[0].Cols)
	l.Replicable = false
	return l
}

// Describe implements [Describer].
func (g *GroupLimit) Describe(names props.Namer) string {
	return phrase(fmt.Sprintf("%s <= %d", g.Func, g.Count), clause("of distinct", names.List(g.Distinct)),
		clause("partition by", names.List(g.Partition)), join(g.Orders(), " or ", func(o props.Ordering) string { return clause("order by", o.Format(names)) }))
}
