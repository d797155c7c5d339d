package rules

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// impliedLimit returns the limit to the first rows that conjuncts ask for without a rank, by
// the one call of w, or nil. The window returns rows.
func impliedLimit(w *plan.Window, conjuncts []*plan.Scalar, rows *props.Logical) *plan.GroupLimit {
	if len(w.Calls) != 1 {
		return nil
	}
	return cmp.Or(extremeLimit(w, conjuncts), endLimit(w, conjuncts, rows.NotNull), firstValueLimit(w, conjuncts, rows))
}

// extremeLimit returns the limit to the rows that have the least or the greatest value
// of a column, if that is what w computes and conjuncts keep no others. Else it is nil.
func extremeLimit(w *plan.Window, conjuncts []*plan.Scalar) *plan.GroupLimit {
	call := &w.Calls[0]
	if call.Func != "min" && call.Func != "max" || call.Declared != nil || len(call.Args) != 1 || call.Filter != nil || !readsPartition(w, call) {
		return nil
	}
	value := call.Args[0]
	reaches := func(s *plan.Scalar) bool {
		side := slices.IndexFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Col == call.Col })
		if side < 0 || len(s.Args) != 2 || s.Args[1-side].Col != value.Col {
			return false
		}
		atLeast := (side == 1) == (call.Func == "max")
		return s.Func == plan.Eq || s.Func == plan.NotDistinct || s.Func == plan.Ge && atLeast || s.Func == plan.Le && !atLeast
	}
	if value.Col == 0 || !sortsAsCompared(value.Type) || !slices.ContainsFunc(conjuncts, reaches) {
		return nil
	}
	return &plan.GroupLimit{Partition: w.Partition, Order: props.Ordering{{Col: value.Col, Descending: call.Func == "max"}}, Count: 1, Func: "rank"}
}

// endLimit returns the limit to each partition's first or last row, if w computes the lag or the
// lead of a value that is never NULL, and conjuncts keep only the rows that have none. Else it is nil.
func endLimit(w *plan.Window, conjuncts []*plan.Scalar, notNull props.ColSet) *plan.GroupLimit {
	call := &w.Calls[0]
	isNull := func(s *plan.Scalar) bool { return s.Func == plan.IsNull && s.Args[0].Col == call.Col }
	if call.Func != "lag" && call.Func != "lead" || call.Declared != nil || len(call.Args) != 1 || len(call.Order) > 0 ||
		!call.Args[0].NeverNull(notNull) || !slices.ContainsFunc(conjuncts, isNull) {
		return nil
	}
	order := slices.Clone(w.Order)
	if call.Func == "lead" {
		for i, key := range order {
			order[i].Descending, order[i].NullsFirst = !key.Descending, !key.NullsFirst
		}
	}
	return &plan.GroupLimit{Partition: w.Partition, Order: order, Count: 1, Func: "row_number"}
}

// firstValueLimit returns the limit to rank 1, if conjuncts keep only the rows that have their partition's
// first value of a column which no later row can have: a key, or the window's only sort key. Else it is nil.
func firstValueLimit(w *plan.Window, conjuncts []*plan.Scalar, rows *props.Logical) *plan.GroupLimit {
	call := &w.Calls[0]
	if call.Func != "first_value" || call.Declared != nil || call.IgnoreNulls || len(call.Order) > 0 || len(w.Order) == 0 || call.Frame != nil && !readsPartition(w, call) {
		return nil
	}
	value := call.Args[0]
	equals := func(s *plan.Scalar) bool {
		a, b, ok := s.Equates()
		return ok && props.Cols(a, b) == props.Cols(call.Col, value.Col)
	}
	if value.Col == 0 || !sortsAsCompared(value.Type) || !slices.ContainsFunc(conjuncts, equals) ||
		w.Order.Cols() != value.Cols() && !rows.Unique(value.Cols().With(w.Partition...)) {
		return nil
	}
	return &plan.GroupLimit{Partition: w.Partition, Order: w.Order, Count: 1, Func: "rank"}
}
