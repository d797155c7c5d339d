package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// An alias is spelt out where it is used. A large one is computed once, as a column,
// where that evaluates it on no more rows.

// largeAlias is the most terms of an alias that is always spelt out.
const largeAlias = 200

// aliasUse is an alias that is being spelt out in an expression.
type aliasUse struct {
	name string
	in   *pg.Node
}

// aliased binds a use of an entry's alias in an expression.
func (b *binder) aliased(sc *scope, it *item) (*plan.Scalar, error) {
	if sc.clause == qualifyClause && sc.windows && it.node.GetFuncCall().GetOver() != nil {
		return it.value, nil
	}
	use, enclosing := aliasUse{it.name, sc.condition}, sc.aliasUses
	if sc.item != nil {
		use.in = sc.item.node
	}
	sc.aliasUses = append(enclosing, use)
	defer func() { sc.aliasUses = enclosing }()
	if it.stage == sc.stage && b.shares(sc) {
		return it.column, nil
	}
	before := b.volatiles
	s := b.entry(sc, it)
	if b.volatiles > before {
		return nil, fmt.Errorf("%q has a volatile value, so it cannot be used in an expression; compute it in a subquery", it.name)
	}
	if isLarge(s) && b.shares(sc) {
		it.stage, it.column = sc.stage, b.columns.Ref(b.materialize(sc, it.name, sc.lift(s)))
		return it.column, nil
	}
	return s, nil
}

func isLarge(s *plan.Scalar) bool { return lower.Size(s) > largeAlias }

// shares reports whether the alias that is being bound may be a column.
func (b *binder) shares(sc *scope) bool {
	inList := sc.clause == "SELECT" && sc.windows
	switch {
	case !inList && sc.clause != "WHERE" && sc.clause != "HAVING", len(sc.variables) > 0:
		return false
	case inList && sc.block.sortsDistinct, slices.ContainsFunc(sc.block.keys, isLarge):
		return false // Expressions must still match those that are spelt out.
	case inList && sc.block.outermost:
		return true
	}
	return !slices.ContainsFunc(sc.aliasUses, func(use aliasUse) bool { return !b.alwaysReads(use.in, use.name) })
}

// alwaysReads reports whether n cannot be evaluated without the value of a bare name.
func (b *binder) alwaysReads(n *pg.Node, name string) bool {
	var parts []*pg.Node
	switch b.terms++; v := n.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return sameName(name, bareName(n))
	case *pg.Node_AExpr:
		if parts = append(parts, v.AExpr.Lexpr); v.AExpr.Kind == pg.A_Expr_Kind_AEXPR_OP && lastWord(v.AExpr.Name) != "->" {
			parts = append(parts, v.AExpr.Rexpr)
		}
	case *pg.Node_TypeCast:
		parts = append(parts, v.TypeCast.Arg)
	case *pg.Node_NullTest:
		parts = append(parts, v.NullTest.Arg)
	case *pg.Node_CaseExpr:
		parts = append(parts, v.CaseExpr.Arg, v.CaseExpr.Args[0].GetCaseWhen().Expr)
	case *pg.Node_BoolExpr:
		parts = v.BoolExpr.Args[:1]
	case *pg.Node_CoalesceExpr:
		parts = v.CoalesceExpr.Args[:1]
	case *pg.Node_MinMaxExpr:
		parts = v.MinMaxExpr.Args
	case *pg.Node_FuncCall:
		if f := b.callee(lastWord(v.FuncCall.Funcname)); f.Kind == function.Scalar && f.declared == nil && (f.Strict || f.name == "if") {
			parts = append(parts, first(v.FuncCall.Args))
		}
	}
	return slices.ContainsFunc(parts, func(part *pg.Node) bool { return b.alwaysReads(part, name) })
}
