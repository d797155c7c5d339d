package fragmenter

import (
	"fmt"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// RemoteSource is a leaf that receives the rows of another fragment, routed as
// that fragment's Output says. Its node has the cost of the exchange.
type RemoteSource struct {
	Fragment FragmentID   `json:"fragment"`
	Cols     props.ColSet `json:"cols"`
}

// Name implements [plan.Operator].
func (*RemoteSource) Name() string { return "RemoteSource" }

// Derive implements [plan.Operator]. Whatever else is true of the root of the
// other fragment is true here too.
func (r *RemoteSource) Derive([]*props.Logical) props.Logical { return props.Logical{Cols: r.Cols} }

// Describe implements [plan.Describer].
func (r *RemoteSource) Describe(props.Namer) string { return fmt.Sprint("fragment ", r.Fragment) }

// TempWrite adds all rows and columns of its input to a temporary table. Each
// row stays on the worker that has it. It is the root of its fragment, and
// outputs no row.
type TempWrite struct {
	Table TableID `json:"table"`
	// Label is the name of the shared subplan, or empty for an exchange.
	Label string `json:"label,omitempty"`
}

// Name implements [plan.Operator].
func (*TempWrite) Name() string { return "TempWrite" }

// Uses implements [plan.Reader].
func (*TempWrite) Uses() props.ColSet { return props.ColSet{} }

// Derive implements [plan.Operator].
func (*TempWrite) Derive([]*props.Logical) props.Logical { return props.Logical{} }

// Describe implements [plan.Describer].
func (w *TempWrite) Describe(props.Namer) string { return tableName(w.Table, w.Label) }

// TempFinish commits a temporary table once all of its writers are done. It is
// the root of a section, runs on the coordinator over the [RemoteSource] of a
// [TempWrite], and outputs no row.
type TempFinish struct {
	Table TableID `json:"table"`
	// Label is as in [TempWrite].
	Label string `json:"label,omitempty"`
}

// Name implements [plan.Operator].
func (*TempFinish) Name() string { return "TempFinish" }

// Uses implements [plan.Reader].
func (*TempFinish) Uses() props.ColSet { return props.ColSet{} }

// Derive implements [plan.Operator].
func (*TempFinish) Derive([]*props.Logical) props.Logical { return props.Logical{} }

// Describe implements [plan.Describer].
func (f *TempFinish) Describe(props.Namer) string { return tableName(f.Table, f.Label) }

// TempScan is a leaf that reads, on each worker, the rows that a [TempWrite]
// left there. A materialized exchange is paid for by the writer's fragment.
type TempScan struct {
	Table TableID `json:"table"`
	// Label is as in [TempWrite].
	Label string `json:"label,omitempty"`
	// Cols map the table's columns (In) to the scan's (Out). A materialized
	// exchange maps each column to itself.
	Cols []plan.Mapping `json:"cols"`
	// Filter holds conjuncts over the scan's columns.
	Filter []*plan.Scalar `json:"filter,omitempty"`
	// Omit are the scan's columns that only Filter needs.
	Omit props.ColSet `json:"omit,omitzero"`
	// Stored says where the writer leaves the rows, in the table's columns.
	Stored props.Distribution `json:"stored"`
	// Grouped reads one bucket of Stored.Func, on Stored.Keys, at a time.
	Grouped bool `json:"grouped,omitempty"`
}

// Name implements [plan.Operator].
func (*TempScan) Name() string { return "TempScan" }

// Uses implements [plan.Reader].
func (s *TempScan) Uses() props.ColSet { return plan.ColsOf(s.Filter) }

// Derive implements [plan.Operator].
func (s *TempScan) Derive([]*props.Logical) props.Logical {
	shared := plan.SharedScan{SharedRead: plan.SharedRead{Cols: s.Cols, Filter: s.Filter, Omit: s.Omit}}
	l := shared.Derive(nil)
	l.Reads = 0
	return l
}

// Describe implements [plan.Describer].
func (s *TempScan) Describe(names props.Namer) string {
	text := tableName(s.Table, s.Label)
	if s.Stored.Keyed() {
		own := func(c props.ColID) string {
			if at := slices.IndexFunc(s.Cols, func(m plan.Mapping) bool { return m.In == c }); at >= 0 {
				c = s.Cols[at].Out
			}
			return names.Name(c)
		}
		text += ", stored " + s.Stored.Format(own)
	}
	if s.Grouped {
		text += ", grouped"
	}
	if len(s.Filter) > 0 {
		text += " where " + plan.AllOf(s.Filter...).Format(names)
	}
	return text
}

func tableName(table TableID, label string) string {
	if label == "" {
		return fmt.Sprint("table ", table)
	}
	return fmt.Sprintf("table %d (%s)", table, label)
}
