package rules

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// coarsened returns s with columns for its functions of one column of a relation, such as
// the day of a time, which may have far fewer groups.
func (r *regrouping) coarsened(s *plan.Scalar, inputs []*memo.Group) *plan.Scalar {
	if len(s.Args) == 0 || s.Func == plan.Try { // TRY also catches the overflows that CanFail leaves out.
		return s
	}
	s = byCoarseValues(s)
	col := s.Cols().First()
	if s.Cols().Len() == 1 && slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Col == col }) &&
		slices.ContainsFunc(inputs, func(g *memo.Group) bool { return ofRelation(g, col) }) {
		switch {
		case s.Func == plan.IsNull:
			// A join may pad the relation, which makes its columns NULL and not true.
			return s.WithArgs(r.coarseValue(plan.Call(plan.Case, s.Type, s, plan.Null(s.Type), plan.Bool(true))))
		case s.NullOn().Has(col) && !s.CanFail() && s.Closed() && plan.Interchangeable(s.Type):
			return r.coarseValue(s)
		}
	}
	return s.WithArgs(r.allCoarsened(s.Args, inputs)...)
}

func (r *regrouping) allCoarsened(list []*plan.Scalar, inputs []*memo.Group) []*plan.Scalar {
	list = slices.Clone(list)
	for i, s := range list {
		list[i] = r.coarsened(s, inputs)
	}
	return list
}

// coarseValue returns a column for s, which the relation that it reads is to compute.
func (r *regrouping) coarseValue(s *plan.Scalar) *plan.Scalar {
	value := r.Columns.Keyed("expr", "grouped "+s.String(), s.Type)
	if !slices.ContainsFunc(r.coarse, func(item plan.Item) bool { return item.Col == value }) {
		r.coarse = append(r.coarse, plan.Item{Col: value, Expr: s})
	}
	return r.Columns.Ref(value)
}

// withCoarse returns a relation with the values that it is to compute.
func (r *regrouping) withCoarse(g *memo.Group) *memo.Group {
	cols := g.Logical().Cols
	return projected(r.Context, g, cols, slices.DeleteFunc(slices.Clone(r.coarse), func(item plan.Item) bool { return !item.Expr.Cols().SubsetOf(cols) }))
}

// byCoarseValues returns a count of the days, months, quarters or years that begin between two
// timestamps as one between the starts of their days, months or years. It returns any other expression as it is.
func byCoarseValues(s *plan.Scalar) *plan.Scalar {
	if s.Func != "date_diff" || s.Declared != nil || len(s.Args) != 3 || !slices.Contains([]string{"day", "month", "quarter", "year"}, s.Args[0].Value) {
		return s
	}
	args, unit := slices.Clone(s.Args), s.Args[0]
	if unit.Value == "quarter" {
		unit = plan.Literal("month", unit.Type) // Before year 1, date_diff's quarters start in other months.
	}
	for i, arg := range args {
		if arg.Col != 0 && arg.Type == catalog.Timestamp.Type() {
			args[i] = plan.Call("date_trunc", arg.Type, unit, arg)
		}
	}
	return s.WithArgs(args...)
}

// ofRelation reports whether g passes on a column from one of its relations.
func ofRelation(g *memo.Group, col props.ColID) bool {
	return g.Logical().Cols.Has(col) && (!hasJoin(g) || slices.ContainsFunc(written(g).Inputs, func(in *memo.Group) bool { return ofRelation(in, col) }))
}
