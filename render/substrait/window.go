package substrait

import (
	"slices"
	"strconv"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

func (w *writer) window(op *plan.Window, in relation) relation {
	rel := &pb.ConsistentPartitionWindowRel{
		Common: direct(), Input: in.rel, Sorts: w.sortFields(in.cols, op.Order),
		PartitionExpressions: each(op.Partition, func(c props.ColID) *pb.Expression { return w.field(in.cols, c) }),
	}
	out := relation{rel: &pb.Rel{RelType: &pb.Rel_Window{Window: rel}}, cols: slices.Clone(in.cols)}
	for i := range op.Calls {
		rel.WindowFunctions, out.cols = append(rel.WindowFunctions, w.windowCall(&op.Calls[i], in.cols, len(op.Order) > 0)), append(out.cols, op.Calls[i].Col)
	}
	return out
}

func (w *writer) windowCall(c *plan.WindowCall, cols []props.ColID, ordered bool) *pb.ConsistentPartitionWindowRel_WindowRelFunction {
	frame := plan.Frame{Unit: plan.Range, Start: plan.Bound{Side: plan.Preceding}, End: plan.Bound{Side: plan.CurrentRow}}
	if c.Frame != nil {
		frame = *c.Frame
	} else if !ordered { // A range needs an order.
		frame.Unit, frame.End.Side = plan.Rows, plan.Following
	}
	if frame.Unit == plan.Groups || frame.Exclude != "" {
		w.failf("Substrait has no window frame with GROUPS or EXCLUDE")
	}
	unit := pb.Expression_WindowFunction_BOUNDS_TYPE_RANGE
	if frame.Unit == plan.Rows {
		unit = pb.Expression_WindowFunction_BOUNDS_TYPE_ROWS
	}
	w.require(c.Col, c.Func == "count" || c.Func == "approx_count_distinct")
	w.known(c.Func)
	args := aggregateArgs(c.Func, w.filtered(c))
	function, options := aggregateFunction(c.Func, typesOf(args))
	return &pb.ConsistentPartitionWindowRel_WindowRelFunction{
		FunctionReference: w.anchor(function), Arguments: w.arguments(cols, args), Options: options, OutputType: w.typeWith(c.Type, nullability(w.required.Has(c.Col))),
		Phase: phase(plan.Whole), Invocation: invocation(c.Distinct), BoundsType: unit, LowerBound: w.bound(frame.Start), UpperBound: w.bound(frame.End),
	}
}

// filtered returns the arguments of a call, NULL in the rows that its FILTER
// leaves out. That is the same to a function that skips NULLs.
func (w *writer) filtered(c *plan.WindowCall) []*plan.Scalar {
	if c.IgnoreNulls || len(c.Order) > 0 {
		w.failf("Substrait has neither IGNORE NULLS nor ORDER BY in a call of the window function %s", c.Func)
	}
	if c.Filter == nil {
		return c.Args
	}
	if !c.Function().SkipsNulls || len(c.Args) > 1 {
		w.failf("Substrait has no FILTER on the window function %s", c.Func)
	}
	arg := append(slices.Clone(c.Args), plan.Bool(true))[0]
	return []*plan.Scalar{plan.Call(plan.Case, arg.Type, c.Filter, arg, plan.Null(arg.Type))}
}

func (w *writer) bound(b plan.Bound) *pb.Expression_WindowFunction_Bound {
	out := &pb.Expression_WindowFunction_Bound{Kind: &pb.Expression_WindowFunction_Bound_CurrentRow_{CurrentRow: &pb.Expression_WindowFunction_Bound_CurrentRow{}}}
	if b.Side == plan.CurrentRow {
		return out
	}
	if b.Offset == nil {
		out.Kind = &pb.Expression_WindowFunction_Bound_Unbounded_{Unbounded: &pb.Expression_WindowFunction_Bound_Unbounded{}}
		return out
	}
	switch n, err := strconv.ParseInt(b.Offset.Value, 10, 64); {
	case err != nil || n < 0 || !b.Offset.Type.Integral():
		w.failf("Substrait needs a whole number for the offset of a window frame, not %s", b.Offset.Format(w.columns.Namer()))
	case n == 0:
	case b.Side == plan.Preceding:
		out.Kind = &pb.Expression_WindowFunction_Bound_Preceding_{Preceding: &pb.Expression_WindowFunction_Bound_Preceding{Offset: n}}
	default:
		out.Kind = &pb.Expression_WindowFunction_Bound_Following_{Following: &pb.Expression_WindowFunction_Bound_Following{Offset: n}}
	}
	return out
}

// ranked adds each row's rank in its partition, and returns that column too.
func (w *writer) ranked(in relation, f plan.Func, partition []props.ColID, order props.Ordering) (relation, *plan.Scalar) {
	call := plan.WindowCall{Col: w.columns.New(string(f), catalog.BigInt.Type()), Func: f, Type: catalog.BigInt.Type()}
	return w.window(&plan.Window{Partition: partition, Order: order, Calls: []plan.WindowCall{call}}, in), w.columns.Ref(call.Col)
}

func (w *writer) markDistinct(m *plan.MarkDistinct, in relation) relation {
	numbered, number := w.ranked(in, "row_number", m.Keys, nil)
	return w.project(numbered, append(slices.Clone(in.cols), m.Marker), plan.Item{Col: m.Marker, Expr: plan.Test(plan.Eq, number, plan.Int(1))})
}

func (w *writer) groupLimit(g *plan.GroupLimit, in relation) relation {
	for _, step := range g.Steps() {
		var first []*plan.Scalar
		for _, order := range step.Orders() {
			ranked, rank := w.ranked(in, step.Func, step.Partition, order)
			in, first = ranked, append(first, plan.Test(plan.Le, rank, plan.Int(step.Count)))
		}
		in = w.filter(in, plan.AnyOf(first...))
	}
	return in
}
