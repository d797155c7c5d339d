package normalize

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// simplifyOuter stops a join from padding rows that are dropped above it:
//
//	Filter b.y > 1 (a LEFT JOIN b)   =>   Filter b.y > 1 (a JOIN b)
//
// A full join becomes a left or an inner one in the same way.
func (j *join) simplifyOuter(above []*plan.Scalar, rejected props.ColSet) {
	if j.kind != plan.Left && j.kind != plan.Full || len(j.merged) > 0 {
		return
	}
	rejected = rejected.Union(rejectedBy(above))
	pads := func(in *plan.Node) bool {
		cols := in.Logical.Cols
		return !rejected.Intersects(cols) && !slices.ContainsFunc(above, func(s *plan.Scalar) bool { return failsOnNulls(s, cols) })
	}
	switch left, right := j.kind == plan.Full && pads(j.left), pads(j.right); {
	case left && right:
	case left:
		j.kind, j.left, j.right, j.mirrored = plan.Left, j.right, j.left, true
	case right:
		j.kind = plan.Left
	default:
		j.kind = plan.Inner
	}
}

// failsOnNulls reports whether s is known not to be true when all of cols are NULL.
func failsOnNulls(s *plan.Scalar, cols props.ColSet) bool {
	return s.Cols().Intersects(cols) && neverTrue(fold(s.Substitute(func(ref *plan.Scalar) *plan.Scalar {
		if cols.Has(ref.Col) {
			return plan.Null(ref.Type)
		}
		return nil
	})))
}

// simplifyTests turns a join into a semi or an anti join, if a condition above
// only asks whether a row has a match. It returns the conditions that remain,
// and the values of the columns that the join no longer returns.
func (j *join) simplifyTests(columns *plan.Columns, above []*plan.Scalar) (rest []*plan.Scalar, constants []plan.Item) {
	switch j.kind {
	case plan.Mark:
		j.matchOnTest(above)
		constants = j.markToSemi(above)
	case plan.Left:
		constants = j.leftToAnti(columns, above)
	}
	if constants == nil {
		return above, nil
	}
	for _, s := range above {
		s, _ = inline(s, constants)
		rest = addConjuncts(rest, s)
	}
	return rest, constants
}

// matchOnTest moves the terms of a mark's test that are never NULL to the
// join's condition, where they can be keys. The marks of rows with a NULL that
// the conditions above reject do not matter.
func (j *join) matchOnTest(above []*plan.Scalar) {
	if j.test == nil {
		return
	}
	notNull := j.left.Logical.NotNull.Union(j.right.Logical.NotNull).Union(rejectedBy(j.on)).Union(rejectedBy(above).Intersect(j.left.Logical.Cols))
	certain, rest := partition(plan.Conjuncts(j.test), func(s *plan.Scalar) bool { return s.NeverNull(notNull) })
	if j.on, j.test = append(j.on, certain...), nil; len(rest) > 0 {
		j.test = plan.AllOf(rest...)
	}
}

// markToSemi rewrites
//
//	Filter m (a MARK JOIN b, m := any(t))       =>   a SEMI JOIN b on t
//	Filter NOT m (a MARK JOIN b, m := any(t))   =>   a ANTI JOIN b on t IS NOT FALSE
//
// A plain NOT IN stays a mark join, which can hash what the anti join could not.
func (j *join) markToSemi(above []*plan.Scalar) []plan.Item {
	mark := j.mark
	switch {
	case slices.ContainsFunc(above, func(s *plan.Scalar) bool { return s.Col == mark }):
		j.kind, j.on, j.exists = plan.Semi, addConjuncts(j.on, j.test), j.test == nil
	case !slices.ContainsFunc(above, func(s *plan.Scalar) bool { return s.Func == plan.Not && s.Args[0].Col == mark }):
		return nil
	case j.test == nil:
		j.kind = plan.Anti
	case j.test.Func == plan.Eq && len(j.on) == 0:
		return nil
	default:
		j.kind, j.on = plan.Anti, append(j.on, plan.Test(plan.Coalesce, j.test, plan.Bool(true)))
	}
	j.mark, j.test = 0, nil
	return []plan.Item{{Col: mark, Expr: plan.Bool(j.kind == plan.Semi)}}
}

// leftToAnti rewrites
//
//	Filter b.x IS NULL (a LEFT JOIN b)   =>   a ANTI JOIN b
//
// It would be wrong if b.x could be NULL in a match. A column of unknown type
// has no NULL to stand for it.
func (j *join) leftToAnti(columns *plan.Columns, above []*plan.Scalar) []plan.Item {
	right := j.right.Logical
	unmatched := func(s *plan.Scalar) bool {
		return s.Func == plan.IsNull && right.Cols.Has(s.Args[0].Col) && right.NotNull.Union(rejectedBy(j.on)).Has(s.Args[0].Col)
	}
	if !slices.ContainsFunc(above, unmatched) || !typed(columns, right.Cols) {
		return nil
	}
	j.kind = plan.Anti
	return nulls(columns, right.Cols)
}

// typed reports whether the type of each of cols is known.
func typed(columns *plan.Columns, cols props.ColSet) bool {
	for col := range cols.All() {
		if columns.Get(col).Type.Kind == catalog.Unknown {
			return false
		}
	}
	return true
}
