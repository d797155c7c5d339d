package substrait

import (
	"cmp"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// windowFunction is a window function of an expression or of a relation.
type windowFunction interface {
	invoker
	GetPhase() pb.AggregationPhase
	GetInvocation() pb.AggregateFunction_AggregationInvocation
	GetBoundsType() pb.Expression_WindowFunction_BoundsType
	GetLowerBound() *pb.Expression_WindowFunction_Bound
	GetUpperBound() *pb.Expression_WindowFunction_Bound
}

func (r *reader) window(w *pb.ConsistentPartitionWindowRel) relation {
	in := r.relation(w.Input)
	sc := newScope(in.fields)
	sc.windows, sc.beforeWindows = &lower.Windows{}, &lower.Stage{}
	out := relation{fields: slices.Clone(in.fields)}
	for i := 0; i < len(w.WindowFunctions) && r.narrow(i, "fields"); i++ {
		out.fields = append(out.fields, r.holding(sc, r.windowCall(sc, w.WindowFunctions[i], w.PartitionExpressions, w.Sorts)))
	}
	out.node = sc.stage.Over(sc.windows.Over(sc.beforeWindows.Over(in.node)))
	return out
}

func (r *reader) windowCall(sc *scope, f windowFunction, partitions []*pb.Expression, sorts []*pb.SortField) *plan.Scalar {
	if sc.windows == nil || yieldsState(f.GetPhase()) || takesState(f.GetPhase()) {
		r.failf("a window function must be in a project, in one phase and not in another")
	}
	if !r.narrow(len(partitions), "partition keys") {
		return placeholder()
	}
	before := &scope{fields: sc.fields, stage: sc.beforeWindows}
	inv := r.invocation(before, f)
	name, zero := inv.aggregateName()
	call, err := typing.Window(name, inv.args...)
	r.check(cmp.Or(inv.checkAggregate(), err))
	var partition []props.ColID
	for _, e := range partitions {
		partition = append(partition, r.key(before, e))
	}
	order := r.ordering(before, sorts)
	call.Distinct, call.Frame = f.GetInvocation() == pb.AggregateFunction_AGGREGATION_INVOCATION_DISTINCT, r.frame(f, len(order))
	if inv.truncates() {
		return r.wholeAverage(inv, func(name string) *plan.Scalar {
			part, err := typing.Window(name, inv.args...)
			r.check(err)
			part.Distinct, part.Frame = call.Distinct, call.Frame
			return r.columns.Ref(sc.windows.Add(r.columns, name, partition, order, part))
		})
	}
	return r.finished(inv, r.columns.Ref(sc.windows.Add(r.columns, string(call.Func), partition, order, call)), zero)
}

// frame returns the frame of a function, or nil if it is SQL's default.
func (r *reader) frame(f windowFunction, sortKeys int) *plan.Frame {
	frame := &plan.Frame{Unit: plan.Range, Start: r.bound(f.GetLowerBound(), plan.Preceding), End: r.bound(f.GetUpperBound(), plan.Following)}
	switch fromStart := frame.Start == (plan.Bound{Side: plan.Preceding}); {
	case fromStart && sortKeys == 0 && frame.End == (plan.Bound{Side: plan.Following}):
		return nil
	case f.GetBoundsType() == pb.Expression_WindowFunction_BOUNDS_TYPE_ROWS:
		frame.Unit = plan.Rows
	case fromStart && frame.End.Side == plan.CurrentRow:
		return nil
	case frame.Start.Offset == nil && frame.End.Offset == nil:
	case f.GetBoundsType() != pb.Expression_WindowFunction_BOUNDS_TYPE_RANGE || sortKeys != 1:
		r.failf("a window's offsets must count rows, or be a range over one sort field")
	}
	return frame
}

func (r *reader) bound(b *pb.Expression_WindowFunction_Bound, unbounded plan.BoundSide) plan.Bound {
	offset := func(side plan.BoundSide, n int64) plan.Bound {
		if n < 0 {
			r.failf("a window's offset cannot be negative")
		}
		return plan.Bound{Side: side, Offset: typing.Integer(n)}
	}
	switch v := b.GetKind().(type) {
	case *pb.Expression_WindowFunction_Bound_CurrentRow_:
		return plan.Bound{Side: plan.CurrentRow}
	case *pb.Expression_WindowFunction_Bound_Preceding_:
		return offset(plan.Preceding, v.Preceding.Offset)
	case *pb.Expression_WindowFunction_Bound_Following_:
		return offset(plan.Following, v.Following.Offset)
	}
	return plan.Bound{Side: unbounded}
}
