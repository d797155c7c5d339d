package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file binds SEMI, ANTI and ASOF joins as the subqueries that they abbreviate.

// joinForm returns what a join stands for, and its left side.
func (b *binder) joinForm(j *pg.JoinExpr) (syntax.Form, *pg.Node) {
	crossed := j.Larg.GetJoinExpr()
	if table := crossed.GetRarg().GetRangeVar(); table != nil && b.sql.Form(table.Location) != syntax.Plain {
		return b.sql.Form(table.Location), crossed.Larg
	}
	return syntax.Plain, j.Larg
}

// matched keeps the rows of left for which a subquery has rows, or for an anti join none.
func (b *binder) matched(form syntax.Form, left, matches *plan.Node) *plan.Node {
	exists := &plan.Apply{Kind: plan.Mark, Mark: b.columns.New("exists", catalog.Boolean.Type())}
	return lower.Filter(lower.Draft(exists, left, matches), negatedIf(form == syntax.Anti, b.columns.Ref(exists.Mark)))
}

// nearest returns the row of right that meets the condition of an ASOF join, and comes
// nearest to failing its inequality. With USING, that is >= on the last column.
func (b *binder) nearest(sc *scope, right relation, condition *plan.Scalar, j *pg.JoinExpr) *plan.Node {
	terms, own := slices.Clone(plan.Conjuncts(condition)), right.side().Cols
	if last := len(terms) - 1; len(j.UsingClause) > 0 && last >= 0 {
		terms[last] = plan.Test(plan.Ge, terms[last].Args...)
	}
	var order props.Ordering
	for _, term := range terms {
		side := sideOf(term, own)
		switch f := term.Func; {
		case side >= 0 && (f == plan.Eq || f == plan.NotDistinct):
		case side >= 0 && (f == plan.Lt || f == plan.Le || f == plan.Gt || f == plan.Ge):
			key := b.materialize(sc, "expr", b.grouped(term.Args[side]))
			order = append(order, props.SortKey{Col: key, Descending: (f == plan.Lt || f == plan.Le) == (side == 0)})
		default:
			b.failf(location(j.Quals), "each term of an ASOF join must compare its two sides by =, <, <=, > or >=; filter a side in a subquery")
		}
	}
	if len(order) != 1 {
		b.failf(location(j.Rarg), "an ASOF join needs exactly one inequality")
	}
	return lower.Draft(&plan.Limit{Count: 1, Order: order}, sc.stage.Over(lower.Filter(right.node, plan.AllOf(terms...))))
}

// sideOf returns the operand of a comparison that reads only the given columns, if the other reads only others, or else -1.
func sideOf(s *plan.Scalar, cols props.ColSet) int {
	if len(s.Args) != 2 || s.Volatile || s.Args[0].Constant() || s.Args[1].Constant() {
		return -1
	}
	for side, arg := range s.Args {
		if arg.Cols().SubsetOf(cols) && !s.Args[1-side].Cols().Intersects(cols) {
			return side
		}
	}
	return -1
}
