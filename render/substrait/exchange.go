package substrait

import (
	"encoding/json"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// exchange returns a fragment's rows, routed as its output says.
func (w *writer) exchange(f *fragmenter.Fragment) relation {
	in, route := w.node(f.Root), f.Output.Routing
	if w.source.Workers == 1 {
		return w.sorted(in, route.Order)
	}
	e := &pb.ExchangeRel{Common: direct(), Input: in.rel, PartitionCount: int32(w.source.Workers)}
	if estimate := f.Root.Logical.Estimate; estimate.Rows > 0 {
		e.Common.Hint = &pb.RelCommon_Hint{Stats: &pb.RelCommon_Hint_Stats{RowCount: estimate.Rows, RecordSize: estimate.Width}}
	}
	toWorker := func(target *plan.Scalar) *pb.ExchangeRel_SingleTarget {
		return &pb.ExchangeRel_SingleTarget{SingleTarget: &pb.ExchangeRel_SingleBucketExpression{Expression: w.expr(in.cols, target)}}
	}
	switch route.Kind {
	case plan.Gather:
		e.PartitionCount, e.ExchangeKind = 1, toWorker(plan.Literal("0", catalog.Integer.Type()))
	case plan.ByRange:
		// An ExchangeRel cannot sample, so one range gets all the rows.
		e.ExchangeKind = toWorker(plan.Literal("0", catalog.Integer.Type()))
	case plan.Computed:
		e.ExchangeKind = toWorker(convert(route.Target, catalog.Integer.Type()))
	case plan.Broadcast:
		e.ExchangeKind = &pb.ExchangeRel_Broadcast_{Broadcast: &pb.ExchangeRel_Broadcast{}}
	case plan.RoundRobin:
		e.ExchangeKind = &pb.ExchangeRel_RoundRobin_{RoundRobin: &pb.ExchangeRel_RoundRobin{}}
	case plan.Hash:
		// Hot and NULL keys are hashed like the others, on both sides of their join.
		fields := each(route.Keys, func(c props.ColID) *pb.Expression_FieldReference { return w.field(in.cols, c).GetSelection() })
		e.ExchangeKind = &pb.ExchangeRel_ScatterByFields{ScatterByFields: &pb.ExchangeRel_ScatterFields{Fields: fields}}
		if route.Func != nil || route.Nulls == props.NullsEverywhere {
			e.AdvancedExtension = &extensions.AdvancedExtension{Enhancement: w.detail(struct {
				Func  *props.Bucketing `json:"func,omitempty"`
				Nulls props.Nulls      `json:"nulls"`
			}{route.Func, route.Nulls})}
		}
	default:
		w.failf("Substrait has no exchange of the kind %s", route.Kind)
	}
	// An ExchangeRel keeps no order, so a merge is a sort.
	return w.sorted(relation{rel: &pb.Rel{RelType: &pb.Rel_Exchange{Exchange: e}}, cols: in.cols}, route.Order)
}

// layout says where a scan's rows are, unless they are scattered.
func (w *writer) layout(s *plan.Scan) *extensions.AdvancedExtension {
	if s.Layout.Kind == catalog.Scattered {
		return nil
	}
	return &extensions.AdvancedExtension{Optimization: []*anypb.Any{w.detail(struct {
		Layout catalog.Layout `json:"layout"`
		Place  props.Place    `json:"place"`
	}{s.Layout, s.Place})}}
}

// detail returns a google.protobuf.Struct with a value's JSON fields.
func (w *writer) detail(value any) *anypb.Any {
	fields, out := &structpb.Struct{}, &anypb.Any{}
	text, err := json.Marshal(value)
	if err == nil {
		err = fields.UnmarshalJSON(text)
	}
	if err == nil {
		err = anypb.MarshalFrom(out, fields, proto.MarshalOptions{Deterministic: true})
	}
	if err != nil {
		w.failf("%w", err)
	}
	return out
}

// tempScan refers to a temporary table, which joins the plan's relations on first use.
func (w *writer) tempScan(s *fragmenter.TempScan) relation {
	table, ok := w.tables[s.Table]
	if !ok {
		written := w.node(w.source.Written(s.Table))
		reference := &pb.ReferenceRel{SubtreeOrdinal: int32(len(w.plan.Relations))}
		w.plan.Relations = append(w.plan.Relations, &pb.PlanRel{RelType: &pb.PlanRel_Rel{Rel: written.rel}})
		table = relation{rel: &pb.Rel{RelType: &pb.Rel_Reference{Reference: reference}}, cols: written.cols}
		w.tables[s.Table] = table
	}
	out := w.project(table, each(s.Cols, func(m plan.Mapping) props.ColID { return m.In }))
	out.cols = each(s.Cols, func(m plan.Mapping) props.ColID {
		w.inherit(m.Out, m.In)
		w.require(m.Out, w.required.Has(m.In))
		return m.Out
	})
	return w.filter(out, s.Filter...)
}
