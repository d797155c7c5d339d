package plan

import (
	"slices"

	"github.com/weir/weir/props"
)

// UnionAll returns the rows of all its inputs. UNION adds an [Aggregate], and
// INTERSECT and EXCEPT are null-safe semi and anti joins.
type UnionAll struct {
	// Cols are fresh columns. From[i][j] is the column of input i that becomes
	// Cols[j], and has its type.
	Cols []props.ColID   `json:"cols"`
	From [][]props.ColID `json:"from"`
}

// Name implements [Operator].
func (*UnionAll) Name() string { return "UnionAll" }

// Uses implements [Reader].
func (u *UnionAll) Uses() props.ColSet { return props.Cols(slices.Concat(u.From...)...) }

// Down returns the columns of input i that become cols.
func (u *UnionAll) Down(i int, cols []props.ColID) []props.ColID {
	out := make([]props.ColID, len(cols))
	for k, c := range cols {
		out[k] = u.From[i][slices.Index(u.Cols, c)]
	}
	return out
}

// layouts returns the ways to spell over the output a layout of input i, which in
// describes. Each key may have become several columns.
func (u *UnionAll) layouts(i int, in *props.Logical, p props.Partitioning) []props.Partitioning {
	var spelt []props.Partitioning
	for _, keys := range combinations(len(p.Keys), func(k int) (cols []props.ColID) {
		for at, from := range u.From[i] {
			if in.Equal.Same(from, p.Keys[k]) {
				cols = append(cols, u.Cols[at])
			}
		}
		return cols
	}) {
		spelt = append(spelt, props.Partitioning{Func: p.Func, Keys: keys, Nulls: p.Nulls})
	}
	return spelt
}

// Derive implements [Operator].
func (u *UnionAll) Derive(inputs []*props.Logical) props.Logical {
	l := combined(inputs...)
	l.Cols = props.Cols(u.Cols...)
	l.NotNull = l.Cols
	for i, in := range inputs {
		for j, c := range u.From[i] {
			if !in.NotNull.Has(c) && l.NotNull.Has(u.Cols[j]) {
				l.NotNull = l.NotNull.Without(u.Cols[j])
			}
		}
		for _, p := range in.Layouts {
			for _, p := range u.layouts(i, in, p) {
				if !slices.ContainsFunc(l.Layouts, p.Equal) {
					l.Layouts = append(l.Layouts, p)
				}
			}
		}
	}
	l.Equal = u.equalCols(inputs)
	return l
}

// equalCols returns the classes of output columns that are equivalent in every input.
func (u *UnionAll) equalCols(inputs []*props.Logical) props.Classes {
	if len(inputs) == 0 {
		return nil
	}
	var classes props.Classes
	first := each(u.From[0], inputs[0].Equal.Representative)
	for a := range u.Cols {
		for b := range a {
			same := first[a] == first[b]
			for i := 1; same && i < len(inputs); i++ {
				same = inputs[i].Equal.Same(u.From[i][a], u.From[i][b])
			}
			if same {
				classes = classes.Equate([2]props.ColID{u.Cols[a], u.Cols[b]})
			}
		}
	}
	return classes
}

// Describe implements [Describer].
func (u *UnionAll) Describe(names props.Namer) string { return names.List(u.Cols) }
