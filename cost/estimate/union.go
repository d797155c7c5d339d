package estimate

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// union is the rows of several results together.
type union struct {
	cols     []props.ColID
	branches []unionBranch
}

// unionBranch is one input of a union, with its column for each of the union's.
type unionBranch struct {
	*summary
	from []props.ColID
}

func unionOf(u *plan.UnionAll, inputs []*props.Logical) *union {
	out := &union{cols: u.Cols, branches: make([]unionBranch, len(inputs))}
	for i, in := range inputs {
		out.branches[i] = unionBranch{summaryOf(in), u.From[i]}
	}
	return out
}

// down returns the function that gives a branch's column for one of the union's.
func (u *union) down(b unionBranch) func(props.ColID) props.ColID {
	return func(id props.ColID) props.ColID { return b.from[slices.Index(u.cols, id)] }
}

// mixed returns the column that has, in each branch, the values that of returns.
func (u *union) mixed(of func(b unionBranch) column) column {
	parts, rows := make([]column, len(u.branches)), make([]float64, len(u.branches))
	for i, b := range u.branches {
		parts[i], rows[i] = of(b), b.rows
	}
	return mixture(parts, rows)
}

func (u *union) leaf() *leaf {
	total, source := 0.0, props.FromInjected
	for _, b := range u.branches {
		total, source = total+b.rows, max(source, b.Source(b.rows))
	}
	columns := make([]column, len(u.cols))
	for i, id := range u.cols {
		columns[i] = u.mixed(func(b unionBranch) column { return b.column(b.from[i]) }).named(id)
	}
	l := newLeaf(total, columns).sourced(source)
	l.union = u
	l.combinations = func(cols []props.ColID) float64 {
		sum := 0.0
		for _, b := range u.branches {
			from, down := make([]props.ColID, len(cols)), u.down(b)
			for i, id := range cols {
				from[i] = down(id)
			}
			sum += b.Distinct(from)
		}
		return sum
	}
	l.computes = func(e *plan.Scalar, depth int) column {
		return u.mixed(func(b unionBranch) column { return b.traced(e.Rename(u.down(b)), depth) })
	}
	return l.madeFrom(u, false)
}

// picked returns the branches whose rows pass s, if s tests a column that is a
// literal in each and leaves some out.
func (u *union) picked(s *plan.Scalar) (*union, bool) {
	passes := valueTest(s)
	if passes == nil || s.Cols().Len() != 1 || !slices.Contains(u.cols, s.Cols().First()) {
		return nil, false
	}
	out := &union{cols: u.cols}
	for _, b := range u.branches {
		v, ok := literalValue(b.values(u.down(b)(s.Cols().First())).literal)
		if !ok {
			return nil, false
		}
		if passes(v) {
			out.branches = append(out.branches, b)
		}
	}
	return out, len(out.branches) > 0 && len(out.branches) < len(u.branches)
}

// pickBranches applies a filter that only picks some branches of the union below the
// leaf. Such a filter stays above a window. The other branches' values go with their rows.
func (l *leaf) pickBranches(s *plan.Scalar) (*leaf, bool) {
	if l.below == nil || len(l.filters) > 0 {
		return nil, false
	}
	all := l.below.only()
	if all == nil || all.union == nil {
		return nil, false
	}
	picked, ok := all.union.picked(s)
	if !ok {
		return nil, false
	}
	below := picked.leaf()
	added := slices.DeleteFunc(l.resized(below.rows).columns, func(c column) bool { return l.belowCols.Has(c.id) })
	return below.summary().extended(l.belowCols, added...), true
}
