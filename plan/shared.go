package plan

import (
	"fmt"

	"github.com/weir/weir/props"
)

// With offers its first input, the producer, to the [Ref] operators in its
// second, and returns the second's rows. The planner either computes the
// producer once or lets each Ref run its own copy. A producer reads no column
// of an enclosing query.
type With struct {
	ID    props.SharedID `json:"id"`
	Label string         `json:"label"`
	// Once forbids the copies, because the producer is volatile or a setting says so.
	Once bool `json:"once,omitempty"`
	// Useful are lists of the producer's columns that consumers partition on.
	// They steer the search and mean nothing in a finished plan.
	Useful [][]props.ColID `json:"-"`
	// Stored, in a physical plan, says where the producer leaves its rows.
	Stored props.Distribution `json:"stored"`
}

// Name implements [Operator].
func (*With) Name() string { return "With" }

// Uses implements [Reader].
func (w *With) Uses() props.ColSet { return props.Cols(w.Stored.Keys...) }

// Derive implements [Operator].
func (w *With) Derive(inputs []*props.Logical) props.Logical {
	l := inputs[1].Restrict(inputs[1].Cols)
	l.Reads = (l.Reads | inputs[0].Reads).Without(w.ID)
	l.Replicable = false
	return l
}

// Describe implements [Describer].
func (w *With) Describe(props.Namer) string { return w.Label }

// SharedRead says what one consumer takes from a shared subplan.
type SharedRead struct {
	ID    props.SharedID `json:"id"`
	Label string         `json:"label"`
	// Cols map the producer's columns (In) to the consumer's (Out).
	Cols []Mapping `json:"cols"`
	// Filter holds conjuncts over the consumer's columns.
	Filter []*Scalar `json:"filter,omitempty"`
	// Omit are consumer's columns that only Filter needs.
	Omit props.ColSet `json:"omit,omitzero"`
}

// widen returns what the read alone shows about the consumer's columns, and
// which of them are output.
func (r *SharedRead) widen() (wide props.Logical, out props.ColSet) {
	for _, c := range r.Cols {
		wide.Cols = wide.Cols.With(c.Out)
	}
	assume(&wide, r.Filter)
	wide.Reads = wide.Reads.With(r.ID)
	return wide, wide.Cols.Minus(r.Omit)
}

// Describe implements [Describer].
func (r *SharedRead) Describe(names props.Namer) string {
	if len(r.Filter) == 0 {
		return r.Label
	}
	return fmt.Sprintf("%s where %s", r.Label, AllOf(r.Filter...).Format(names))
}

// Ref is one use of a [With]'s producer. Its input is a private copy of the
// producer that returns the same rows as the read does: Filter is applied in
// it, and it has the consumer's columns but those in Omit. A finished plan has
// either that copy or a [SharedScan] in its place.
type Ref struct {
	SharedRead
	// Once is as in [With].
	Once bool
}

// Name implements [Operator].
func (*Ref) Name() string { return "Ref" }

// Uses implements [Reader].
func (r *Ref) Uses() props.ColSet { _, out := r.widen(); return out }

// Derive implements [Operator]. Of the facts that decide whether a requirement
// is met, it claims only those that both the copy and a [SharedScan] show.
func (r *Ref) Derive(inputs []*props.Logical) props.Logical {
	wide, out := r.widen()
	l, copied := wide.Restrict(out), inputs[0].Restrict(out)
	l.Keys, l.Hints = copied.Keys, copied.Hints
	// The copy may hide what its filter shows, as when that is pushed into a union.
	l.Constant, l.NotNull = l.Constant.Intersect(copied.Constant), l.NotNull.Intersect(copied.NotNull)
	read := l.Equal
	l.Equal = nil
	for _, class := range read {
		l.Equal = append(l.Equal, copied.Equal.Restrict(class)...)
	}
	if !r.Once {
		l.Reads |= copied.Reads
	}
	return l
}

// SharedScan reads the rows of a [With]'s producer where it left them.
type SharedScan struct {
	SharedRead
	// Stored is the With's, in the producer's columns.
	Stored props.Distribution `json:"stored"`
	// Rows is the producer's estimated row count.
	Rows float64 `json:"rows"`
}

// Name implements [Operator].
func (*SharedScan) Name() string { return "SharedScan" }

// Derive implements [Operator].
func (s *SharedScan) Derive([]*props.Logical) props.Logical {
	wide, out := s.widen()
	return wide.Restrict(out)
}
