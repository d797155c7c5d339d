package substrait

import (
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
)

func (r *reader) set(s *pb.SetRel) relation {
	if len(s.Inputs) == 0 {
		r.failf("the set operation has no input")
	}
	var names []string
	branches := make([]lower.Branch, len(s.Inputs))
	for i, input := range s.Inputs {
		in := r.relation(input)
		branches[i].Node = lower.Trim(in.node, nil, in.fields)
		for _, f := range in.fields {
			if branches[i].Values = append(branches[i].Values, f.Read(r.columns)); i == 0 {
				names = append(names, r.columns.Get(f.ID).Name)
			}
		}
	}
	if r.err != nil {
		return nothing()
	}
	tables, err := lower.Align(r.columns, names, branches)
	if !r.check(err) {
		return nothing()
	}
	result := r.combine(s.Op, names, tables)
	return relation{node: result.Node, fields: sources(result.Cols)}
}

func (r *reader) combine(op pb.SetRel_SetOp, names []string, tables []lower.Table) lower.Table {
	union := func(tables []lower.Table) lower.Table {
		if len(tables) == 1 {
			return tables[0]
		}
		return lower.UnionAll(r.columns, names, tables)
	}
	// fold matches the first table with each of the others in turn.
	fold := func(kind plan.JoinKind, all bool, first lower.Table, others ...lower.Table) lower.Table {
		for _, other := range others {
			first = lower.Match(r.columns, kind, all, first, other)
		}
		return first
	}
	primary, others := tables[0], tables[1:]
	switch {
	case op == pb.SetRel_SET_OP_UNION_ALL:
		return union(tables)
	case len(others) == 0 || len(names) == 0:
		r.failf("the set operation needs two inputs with a field")
	case op == pb.SetRel_SET_OP_UNION_DISTINCT:
		return lower.Distinct(union(tables))
	case op == pb.SetRel_SET_OP_MINUS_PRIMARY || op == pb.SetRel_SET_OP_MINUS_PRIMARY_ALL:
		return fold(plan.Anti, op == pb.SetRel_SET_OP_MINUS_PRIMARY_ALL, primary, union(others))
	case op == pb.SetRel_SET_OP_MINUS_MULTISET:
		return fold(plan.Anti, false, primary, fold(plan.Semi, false, others[0], others[1:]...))
	case op == pb.SetRel_SET_OP_INTERSECTION_PRIMARY:
		return fold(plan.Semi, false, primary, union(others))
	case op == pb.SetRel_SET_OP_INTERSECTION_MULTISET || op == pb.SetRel_SET_OP_INTERSECTION_MULTISET_ALL:
		return fold(plan.Semi, op == pb.SetRel_SET_OP_INTERSECTION_MULTISET_ALL, primary, others...)
	default:
		r.failf("the set operation has no known op")
	}
	return primary
}
