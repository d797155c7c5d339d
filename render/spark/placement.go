package spark

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// placement is what Spark can prove about where rows are. That is less than the
// planner can, and Spark shuffles wherever it falls short.
type placement struct {
	single bool
	// hashed has, for each key of a hash, the columns that are known to hold it.
	hashed []props.ColSet
}

func hashedOn(keys []props.ColID) placement {
	p := placement{single: len(keys) == 0}
	for _, c := range keys {
		p.hashed = append(p.hashed, props.Cols(c))
	}
	return p
}

// together reports whether rows that are equal on keys share a partition.
func (p placement) together(keys props.ColSet) bool {
	return p.single || len(p.hashed) > 0 && !slices.ContainsFunc(p.hashed, func(cols props.ColSet) bool { return !cols.Intersects(keys) })
}

// copied returns p once each Out column holds the value of its In.
func (p placement) copied(copies []plan.Mapping) placement {
	p.hashed = slices.Clone(p.hashed)
	for i, cols := range p.hashed {
		for _, m := range copies {
			if cols.Has(m.In) {
				p.hashed[i] = p.hashed[i].With(m.Out)
			}
		}
	}
	return p
}

// restricted returns p once only cols are left.
func (p placement) restricted(cols props.ColSet) placement {
	p.hashed = slices.Clone(p.hashed)
	for i := range p.hashed {
		if p.hashed[i] = p.hashed[i].Intersect(cols); p.hashed[i].Empty() {
			return placement{}
		}
	}
	return p
}

// plainKeys returns the keys that Spark compares as they are. It rewrites the
// others as expressions, by which no hint can shuffle.
func plainKeys(j *plan.Join, columns *plan.Columns) []plan.Mapping {
	var keys []plan.Mapping
	for _, k := range j.Keys {
		if !k.NullSafe && !floating(columns, k.Left) {
			keys = append(keys, plan.Mapping{In: k.Left, Out: k.Right})
		}
	}
	return keys
}

func floating(columns *plan.Columns, c props.ColID) bool {
	return columns.Get(c).Type.Floating()
}

// aligned reports whether rows that agree on keys meet.
func aligned(left, right placement, keys []plan.Mapping) bool {
	if left.single || right.single {
		return left.single && right.single
	}
	return len(left.hashed) > 0 && slices.EqualFunc(left.hashed, right.hashed, func(l, r props.ColSet) bool {
		return slices.ContainsFunc(keys, func(k plan.Mapping) bool { return l.Has(k.In) && r.Has(k.Out) })
	})
}

// renames returns the items of p that only copy a column.
func renames(p *plan.Project) []plan.Mapping {
	var copies []plan.Mapping
	for _, item := range p.Items {
		if item.Expr.Col != 0 {
			copies = append(copies, plan.Mapping{In: item.Expr.Col, Out: item.Col})
		}
	}
	return copies
}

// inEverySet returns the keys of e that no grouping set blanks.
func inEverySet(e *plan.Expand) []plan.Mapping {
	return slices.DeleteFunc(slices.Clone(e.Keys), func(k plan.Mapping) bool {
		return slices.ContainsFunc(e.Sets, func(set props.ColSet) bool { return !set.Has(k.Out) })
	})
}

// united returns the placement that all inputs of u share.
func united(u *plan.UnionAll, inputs []rows) placement {
	var common placement
	for i, in := range inputs {
		copies := make([]plan.Mapping, len(u.Cols))
		for j, c := range u.Cols {
			copies[j] = plan.Mapping{In: u.From[i][j], Out: c}
		}
		p := in.copied(copies).restricted(props.Cols(u.Cols...))
		if i > 0 && (p.single != common.single || !slices.Equal(p.hashed, common.hashed)) {
			return placement{}
		}
		common = p
	}
	return common
}
