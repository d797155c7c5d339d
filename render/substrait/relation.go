package substrait

import (
	"fmt"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// relation is a Rel and the column in each of its fields.
type relation struct {
	rel  *pb.Rel
	cols []props.ColID
	// order is what a SortRel has given the rows of each partition.
	order props.Ordering
}

// direct says that a relation emits all its fields. Some consumers take no default for that.
func direct() *pb.RelCommon {
	return &pb.RelCommon{EmitKind: &pb.RelCommon_Direct_{Direct: &pb.RelCommon_Direct{}}}
}

// node returns a relation with exactly the columns of n, in any order.
func (w *writer) node(n *plan.Node) relation {
	out := w.operator(n)
	if len(out.cols) == n.Logical.Cols.Len() {
		return out
	}
	return w.project(out, n.Logical.Cols.List())
}

func (w *writer) operator(n *plan.Node) relation {
	input := func() relation { return w.node(n.Inputs[0]) }
	switch op := n.Op.(type) {
	case *plan.Scan:
		return w.scan(op)
	case *plan.Values:
		return w.values(op)
	case *fragmenter.RemoteSource:
		return w.exchange(w.source.Fragments[op.Fragment])
	case *fragmenter.TempScan:
		return w.tempScan(op)
	case *plan.LocalExchange:
		return w.sorted(unordered(input()), op.Order)
	case *plan.ApplyFilter:
		return input() // The join drops those rows anyway.
	case *plan.Filter:
		return w.filter(input(), op.Conjuncts...)
	case *plan.Project:
		return w.project(input(), n.Logical.Cols.List(), op.Items...)
	case *plan.Sort:
		return w.sorted(input(), op.Order)
	case *plan.Limit:
		return w.limit(op, w.sorted(input(), op.Order))
	case *plan.UnionAll:
		return w.union(op, each(n.Inputs, w.node))
	case plan.Joiner:
		if j, ok := op.(*plan.HashJoin); ok && j.Pooled && j.Hot == nil {
			w.failf("Substrait has no join whose workers pool their matches: plan with skew_partitioning=false")
		}
		return w.join(op.AsJoin(), input(), w.node(n.Inputs[1]))
	case *plan.Aggregate:
		return w.aggregate(op, input())
	case *plan.Expand:
		return w.expand(op, input())
	case *plan.Window:
		return w.window(op, input())
	case *plan.MarkDistinct:
		return w.markDistinct(op, input())
	case *plan.GroupLimit:
		return w.groupLimit(op, input())
	}
	w.failf("Substrait has no relation for the operator %s", n.Op.Name())
	return relation{cols: n.Logical.Cols.List()}
}

// unordered returns the same rows with no promise of an order.
func unordered(in relation) relation { return relation{rel: in.rel, cols: in.cols} }

func (w *writer) schema(columns []catalog.Column) *pb.NamedStruct {
	s := &pb.NamedStruct{Struct: &pb.Type_Struct{Nullability: pb.Type_NULLABILITY_REQUIRED}}
	for _, c := range columns {
		s.Names, s.Struct.Types = append(s.Names, c.Name), append(s.Struct.Types, w.typeWith(c.Type, nullability(c.NotNull)))
	}
	return s
}

func (w *writer) scan(s *plan.Scan) relation {
	out, selected := relation{}, &pb.Expression_MaskExpression_StructSelect{}
	for _, c := range s.Cols {
		out.cols = append(out.cols, c.Col)
		w.require(c.Col, s.Table.Columns[c.Index].NotNull)
		selected.StructItems = append(selected.StructItems, &pb.Expression_MaskExpression_StructItem{Field: int32(c.Index)})
	}
	out.rel = &pb.Rel{RelType: &pb.Rel_Read{Read: &pb.ReadRel{
		Common: direct(), BaseSchema: w.schema(s.Table.Columns), Projection: &pb.Expression_MaskExpression{Select: selected, MaintainSingularStruct: true},
		ReadType:          &pb.ReadRel_NamedTable_{NamedTable: &pb.ReadRel_NamedTable{Names: []string{s.Table.Name}}},
		AdvancedExtension: w.layout(s),
	}}}
	return out
}

func (w *writer) values(v *plan.Values) relation {
	columns := each(v.Cols, func(c props.ColID) catalog.Column {
		return catalog.Column{Name: fmt.Sprint(w.columns.Get(c).Name, "_", c), Type: w.columns.Get(c).Type}
	})
	w.required = w.required.Without(v.Cols...)
	rows := each(v.Rows, func(row []*plan.Scalar) *pb.Expression_Nested_Struct {
		return &pb.Expression_Nested_Struct{Fields: w.exprs(nil, row)}
	})
	read := &pb.ReadRel{Common: direct(), BaseSchema: w.schema(columns), ReadType: &pb.ReadRel_VirtualTable_{VirtualTable: &pb.ReadRel_VirtualTable{Expressions: rows}}}
	return relation{rel: &pb.Rel{RelType: &pb.Rel_Read{Read: read}}, cols: v.Cols}
}

func (w *writer) filter(in relation, conjuncts ...*plan.Scalar) relation {
	if len(conjuncts) > 0 {
		in.rel = &pb.Rel{RelType: &pb.Rel_Filter{Filter: &pb.FilterRel{Common: direct(), Input: in.rel, Condition: w.expr(in.cols, plan.AllOf(conjuncts...))}}}
	}
	return in
}

// project returns the given columns, each from an item or else from the input.
func (w *writer) project(in relation, cols []props.ColID, items ...plan.Item) relation {
	if len(items) == 0 && slices.Equal(cols, in.cols) {
		return in
	}
	p, emit := &pb.ProjectRel{Input: in.rel}, &pb.RelCommon_Emit{}
	for i, c := range cols {
		value := w.columns.Ref(c)
		if at := slices.IndexFunc(items, func(item plan.Item) bool { return item.Col == c }); at >= 0 {
			value = items[at].Expr
			w.inherit(c, value.Col)
			w.require(c, w.isRequired(value))
		}
		p.Expressions, emit.OutputMapping = append(p.Expressions, w.expr(in.cols, value)), append(emit.OutputMapping, int32(len(in.cols)+i))
	}
	if len(cols) == 0 {
		// A ProjectRel must have an expression, even if it emits none.
		p.Expressions = w.exprs(nil, []*plan.Scalar{plan.Bool(true)})
	}
	p.Common = &pb.RelCommon{EmitKind: &pb.RelCommon_Emit_{Emit: emit}}
	return relation{rel: &pb.Rel{RelType: &pb.Rel_Project{Project: p}}, cols: cols, order: in.order}
}

// extend adds computed columns to a relation.
func (w *writer) extend(in relation, items ...plan.Item) relation {
	return w.project(in, slices.Concat(in.cols, each(items, func(item plan.Item) props.ColID { return item.Col })), items...)
}

func (w *writer) sortFields(cols []props.ColID, order props.Ordering) []*pb.SortField {
	return each(order, func(k props.SortKey) *pb.SortField {
		direction := pb.SortField_SORT_DIRECTION_ASC_NULLS_LAST
		switch {
		case k.Descending && k.NullsFirst:
			direction = pb.SortField_SORT_DIRECTION_DESC_NULLS_FIRST
		case k.Descending:
			direction = pb.SortField_SORT_DIRECTION_DESC_NULLS_LAST
		case k.NullsFirst:
			direction = pb.SortField_SORT_DIRECTION_ASC_NULLS_FIRST
		}
		return &pb.SortField{Expr: w.field(cols, k.Col), SortKind: &pb.SortField_Direction{Direction: direction}}
	})
}

// sorted returns the relation in an order, with a SortRel unless one has given it already.
func (w *writer) sorted(in relation, order props.Ordering) relation {
	if len(order) > len(in.order) || !slices.Equal(in.order[:len(order)], order) {
		in.rel, in.order = &pb.Rel{RelType: &pb.Rel_Sort{Sort: &pb.SortRel{Common: direct(), Input: in.rel, Sorts: w.sortFields(in.cols, order)}}}, order
	}
	return in
}

func (w *writer) limit(l *plan.Limit, in relation) relation {
	fetch := &pb.FetchRel{Common: direct(), Input: in.rel}
	if l.Count != plan.NoLimit {
		fetch.CountMode = &pb.FetchRel_CountExpr{CountExpr: w.expr(nil, plan.Int(l.Count))}
	}
	if l.Offset > 0 {
		fetch.OffsetMode = &pb.FetchRel_OffsetExpr{OffsetExpr: w.expr(nil, plan.Int(l.Offset))}
	}
	in.rel = &pb.Rel{RelType: &pb.Rel_Fetch{Fetch: fetch}}
	return in
}

func (w *writer) union(u *plan.UnionAll, inputs []relation) relation {
	set := &pb.SetRel{Common: direct(), Op: pb.SetRel_SET_OP_UNION_ALL}
	for i, in := range inputs {
		set.Inputs = append(set.Inputs, w.project(in, u.From[i]).rel)
	}
	for j, c := range u.Cols {
		w.inherit(c, u.From[0][j])
		w.require(c, !slices.ContainsFunc(u.From, func(from []props.ColID) bool { return !w.required.Has(from[j]) }))
	}
	if len(inputs) == 1 {
		return relation{rel: set.Inputs[0], cols: u.Cols}
	}
	return relation{rel: &pb.Rel{RelType: &pb.Rel_Set{Set: set}}, cols: u.Cols}
}

func (w *writer) join(j *plan.Join, left, right relation) relation {
	var terms []*plan.Scalar
	for _, k := range j.Keys {
		f := plan.Eq
		if k.NullSafe {
			f = plan.NotDistinct
		}
		terms = append(terms, plan.Test(f, w.columns.Ref(k.Left), w.columns.Ref(k.Right)))
	}
	terms = append(terms, j.Filter...)
	both := slices.Concat(left.cols, right.cols)
	out := relation{cols: both}
	switch {
	case j.Kind == plan.Inner && len(terms) == 0:
		return relation{rel: &pb.Rel{RelType: &pb.Rel_Cross{Cross: &pb.CrossRel{Common: direct(), Left: left.rel, Right: right.rel}}}, cols: both}
	case j.Kind == plan.Mark:
		// Substrait's mark is NULL if the condition is. Only the test may make it so.
		terms = each(terms, func(s *plan.Scalar) *plan.Scalar { return plan.Test(plan.NotDistinct, s, plan.Bool(true)) })
		terms, out.cols = append(terms, plan.Conjuncts(j.Test)...), append(slices.Clone(left.cols), j.Mark)
	case !j.Kind.Outputs(0):
		out.cols = right.cols
	case !j.Kind.Outputs(1):
		out.cols = left.cols
	}
	kind := map[plan.JoinKind]pb.JoinRel_JoinType{
		plan.Inner: pb.JoinRel_JOIN_TYPE_INNER, plan.Full: pb.JoinRel_JOIN_TYPE_OUTER, plan.Mark: pb.JoinRel_JOIN_TYPE_LEFT_MARK,
		plan.Left: pb.JoinRel_JOIN_TYPE_LEFT, plan.Right: pb.JoinRel_JOIN_TYPE_RIGHT,
		plan.Semi: pb.JoinRel_JOIN_TYPE_LEFT_SEMI, plan.RightSemi: pb.JoinRel_JOIN_TYPE_RIGHT_SEMI,
		plan.Anti: pb.JoinRel_JOIN_TYPE_LEFT_ANTI, plan.RightAnti: pb.JoinRel_JOIN_TYPE_RIGHT_ANTI,
	}[j.Kind]
	if kind == pb.JoinRel_JOIN_TYPE_UNSPECIFIED {
		w.failf("Substrait has no join of the kind %s", j.Kind)
	}
	out.rel = &pb.Rel{RelType: &pb.Rel_Join{Join: &pb.JoinRel{Common: direct(), Left: left.rel, Right: right.rel, Type: kind, Expression: w.expr(both, plan.AllOf(terms...))}}}
	if j.Kind == plan.Left || j.Kind == plan.Full {
		w.required = w.required.Without(right.cols...)
	}
	if j.Kind == plan.Right || j.Kind == plan.Full {
		w.required = w.required.Without(left.cols...)
	}
	return w.extend(out, each(j.Merged, func(m plan.Merged) plan.Item {
		return plan.Item{Col: m.Col, Expr: plan.Call(plan.Coalesce, w.columns.Get(m.Col).Type, w.columns.Ref(m.Left), w.columns.Ref(m.Right))}
	})...)
}
