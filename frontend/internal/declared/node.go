package declared

import (
	"slices"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// node returns n with the meaning of its declared types, and notes the values of its columns.
func (t *tracer) node(n *plan.Node) *plan.Node {
	if r, ok := n.Op.(*plan.Recursion); ok {
		t.anchors[r.ID] = r.From[0]
	}
	inputs := slices.Clone(n.Inputs)
	for i, in := range n.Inputs {
		inputs[i] = t.node(in)
		if _, ok := n.Op.(*plan.With); ok && i == 0 {
			t.producers[in] = inputs[i]
		}
	}
	var around conversions
	op := t.operator(t.mapScalars(n.Op), &around)
	if around.ranks.Empty() && len(around.labels) == 0 {
		if op == n.Op && slices.Equal(inputs, n.Inputs) {
			return n
		}
		return plan.NewNode(op, inputs...)
	}
	out := plan.NewNode(op, staged(&around.ranks, inputs[0]))
	if _, ok := op.(*plan.Output); ok {
		return out
	}
	return lower.Keep(lower.Finish(lower.Extend(out, around.labels...)), n.Logical.Cols)
}

// mapScalars rewrites an operator's expressions. The refusal of one that only
// computes a column waits until that is needed.
func (t *tracer) mapScalars(op plan.Operator) plan.Operator {
	m, ok := op.(plan.ScalarMapper)
	if !ok {
		return op
	}
	switch op.(type) {
	case *plan.Project, *plan.Aggregate, *plan.Window, *plan.Values:
		return m.MapScalars(t.scalar)
	}
	return m.MapScalars(func(s *plan.Scalar) *plan.Scalar {
		s = t.scalar(s)
		t.need(t.of(s))
		return s
	})
}

func (t *tracer) operator(op plan.Operator, around *conversions) plan.Operator {
	switch op := op.(type) {
	case *plan.Scan:
		t.scan(op)
	case *plan.Project:
		for _, item := range op.Items {
			t.cols[item.Col], t.constants[item.Col] = t.of(item.Expr), t.constant(item.Expr)
		}
	case *plan.Values:
		for i, col := range op.Cols {
			t.cols[col] = t.either(column(op.Rows, i)...)
		}
	case *plan.UnionAll:
		t.union(op.Cols, op.From)
	case *plan.Recursion:
		t.recursion(op)
	case *plan.WorkingTable:
		t.union(op.Cols, [][]props.ColID{t.anchors[op.ID]})
	case *plan.Expand:
		t.copy(op.Keys)
	case *plan.Unexpanded:
		t.copy(op.Cols)
		return &plan.Unexpanded{Producer: t.producers[op.Producer], Cols: op.Cols}
	case *plan.Unnest:
		for _, item := range op.Arrays {
			if v := t.of(item.Expr); !v.plain() && !v.held {
				t.need(v.refuse("UNNEST"))
			}
			t.cols[item.Col] = t.of(item.Expr)
		}
	case *plan.Aggregate:
		return t.aggregate(*op, around)
	case *plan.Window:
		return t.window(*op, around)
	case *plan.Limit:
		limit := *op
		limit.Order = t.ordering(&around.ranks, op.Order)
		return &limit
	case *plan.TableWriter:
		t.needAll(op.Cols)
	case *plan.Output:
		t.needAll(op.Cols)
		return &plan.Output{Cols: op.Cols, Names: op.Names, Order: t.ordering(&around.ranks, op.Order)}
	}
	return op
}

func (t *tracer) scan(op *plan.Scan) {
	var key props.ColSet
	for _, name := range op.Table.PrimaryKey {
		if op.Col(name) == 0 {
			key = props.ColSet{}
			break
		}
		key = key.With(op.Col(name))
	}
	for _, c := range op.Cols {
		t.cols[c.Col], t.rowKeys[c.Col] = columnValue(op.Table, &op.Table.Columns[c.Index]), key
	}
}

func (t *tracer) needAll(cols []props.ColID) {
	for _, col := range cols {
		t.need(t.cols[col])
	}
}

func (t *tracer) copy(cols []plan.Mapping) {
	for _, m := range cols {
		t.cols[m.Out] = t.cols[m.In]
	}
}

func column[T props.ColID | *plan.Scalar](rows [][]T, i int) []T {
	out := make([]T, len(rows))
	for j, row := range rows {
		out[j] = row[i]
	}
	return out
}

func (t *tracer) union(cols []props.ColID, from [][]props.ColID) {
	for i, col := range cols {
		var branches []*plan.Scalar
		for _, c := range column(from, i) {
			branches = append(branches, t.columns.Ref(c))
		}
		t.cols[col] = t.either(branches...)
	}
}

// recursion refuses a column that allows less than in the anchor, as the step was traced with that.
func (t *tracer) recursion(op *plan.Recursion) {
	t.union(op.Cols, op.From)
	for i, col := range op.Cols {
		v, anchor := t.cols[col], t.either(t.columns.Ref(op.From[0][i]))
		if !v.plain() && (anchor == nil || v.err != nil || v.kind != anchor.kind || v.mixed != anchor.mixed || v.held != anchor.held) {
			t.need(v.refuse("a recursive CTE that mixes it with other values"))
		}
	}
	if op.Distinct {
		t.group(op.Cols, "UNION")
	}
}

// group checks keys that divide rows. One that comes with its table's primary key divides no further.
func (t *tracer) group(keys []props.ColID, use string) {
	for _, col := range keys {
		if key := t.rowKeys[col]; key.Empty() || !key.SubsetOf(props.Cols(keys...)) {
			t.need(t.cols[col].grouped(use))
		}
	}
}

func (t *tracer) aggregate(op plan.Aggregate, around *conversions) plan.Operator {
	t.group(op.Keys, "GROUP BY, DISTINCT or a set operation")
	op.Calls = slices.Clone(op.Calls)
	for i := range op.Calls {
		c, result := &op.Calls[i], op.Calls[i].Col
		t.cols[result] = t.overRows(c, around)
		c.Order = t.ordering(&around.ranks, c.Order)
	}
	return &op
}

func (t *tracer) window(op plan.Window, around *conversions) plan.Operator {
	t.group(op.Partition, "PARTITION BY, DISTINCT ON or a set operation")
	op.Calls = slices.Clone(op.Calls)
	for i := range op.Calls {
		c := &op.Calls[i]
		call := plan.AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Type: c.Type, Declared: c.Declared}
		t.cols[c.Col] = t.overRows(&call, around)
		c.Col, c.Args, c.Type, c.Order = call.Col, call.Args, call.Type, t.ordering(&around.ranks, c.Order)
		if f := c.Frame; f != nil && (f.Start.Offset != nil || f.End.Offset != nil) {
			t.need(t.of(f.Start.Offset))
			t.need(t.of(f.End.Offset))
			if f.Unit == plan.Range && len(op.Order) > 0 && !t.cols[op.Order[0].Col].plain() {
				t.need(t.cols[op.Order[0].Col].refuse("a RANGE frame with an offset"))
			}
		}
	}
	op.Order = t.ordering(&around.ranks, op.Order)
	return &op
}
