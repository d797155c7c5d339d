package normalize

import (
	"github.com/weir/weir/plan"
)

// mapScalars returns op with each of its expressions replaced by f of it, or op
// itself if none changes. It does not call f on nil.
func mapScalars(op plan.Operator, f func(*plan.Scalar) *plan.Scalar) plan.Operator {
	m := scalarMapper{f: f}
	switch op := op.(type) {
	case *plan.Filter:
		return changedTo(&m, op, plan.Filter{Conjuncts: m.list(op.Conjuncts)})
	case *plan.Project:
		items, _ := mapped(op.Items, func(item plan.Item) plan.Item { return plan.Item{Col: item.Col, Expr: m.one(item.Expr)} })
		return changedTo(&m, op, plan.Project{Pass: op.Pass, Items: items})
	case *plan.Join:
		j := *op
		j.Filter, j.Test = m.list(j.Filter), m.one(j.Test)
		return changedTo(&m, op, j)
	case *plan.Apply:
		return changedTo(&m, op, plan.Apply{Kind: op.Kind, Mark: op.Mark, Test: m.one(op.Test)})
	case *plan.Aggregate:
		a := *op
		a.Calls = each(a.Calls, func(call plan.AggCall) plan.AggCall {
			call.Args, call.Filter = m.list(call.Args), m.one(call.Filter)
			return call
		})
		return changedTo(&m, op, a)
	case *plan.Window:
		w := *op
		w.Calls = each(w.Calls, m.windowCall)
		return changedTo(&m, op, w)
	case *plan.Values:
		return changedTo(&m, op, plan.Values{Cols: op.Cols, Rows: each(op.Rows, m.list)})
	case *plan.Ref:
		r := *op
		r.Filter = m.list(r.Filter)
		return changedTo(&m, op, r)
	}
	return op
}

type scalarMapper struct {
	f       func(*plan.Scalar) *plan.Scalar
	changed bool
}

func changedTo[T any](m *scalarMapper, old *T, next T) *T {
	if !m.changed {
		return old
	}
	return new(next)
}

func (m *scalarMapper) one(s *plan.Scalar) *plan.Scalar {
	if s == nil {
		return nil
	}
	next := m.f(s)
	m.changed = m.changed || next != s
	return next
}

func (m *scalarMapper) list(list []*plan.Scalar) []*plan.Scalar {
	list, _ = mapped(list, m.one)
	return list
}

func (m *scalarMapper) windowCall(call plan.WindowCall) plan.WindowCall {
	call.Args, call.Filter = m.list(call.Args), m.one(call.Filter)
	if call.Frame != nil {
		frame := *call.Frame
		frame.Start.Offset, frame.End.Offset = m.one(frame.Start.Offset), m.one(frame.End.Offset)
		call.Frame = &frame
	}
	return call
}

// each returns f of each item, in a new slice.
func each[T, U any](list []T, f func(T) U) []U {
	if len(list) == 0 {
		return nil
	}
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}
